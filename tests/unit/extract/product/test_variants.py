"""The variant that the user or the address names, from each place where shops keep their variants."""

import json
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagewatch.errors import Unreadable
from pagewatch.page.offers import offer_lines

URL = "https://shop.example/shirt"
HEAD = "<title>Linen shirt | Shop</title>"
# Number, colour, size, price and stock. The page opens with the first.
SHIRTS = [
    (70011, "Blue", "S", 30, True),
    (70012, "Blue", "M", 34.5, False),
    (70013, "Blue", "XL", 45, True),
    (70014, "Light Blue", "S", 28, True),
]


def page(more, stock="<button>Add to cart</button>"):
    return f"<div><h1>Linen shirt</h1><p class='price' id='product-price-9'>€30.00</p>{more}{stock}</div>"


def script(data, kind="application/ld+json"):
    return f'<script type="{kind}">{json.dumps(data)}</script>'


def offer(number, price, stocked, **more):
    availability = "https://schema.org/" + ("InStock" if stocked else "OutOfStock")
    return {"@type": "Offer", "price": price, "availability": availability, "url": f"/shirt?variant={number}", **more}


def stated(**more):
    return script({"@type": "Product", "name": "Linen shirt", **more})


def shopify(number, colour, size, price, stocked):
    title = f"{colour} / {size}"
    names = {"title": title, "public_title": title, "name": f"Linen shirt - {title}"}
    return {"id": number, **names, "option1": colour, "option2": size, "price": int(price * 100), "available": stocked}


def magento(product_id, factor):
    def attribute(at):
        labels = dict.fromkeys(shirt[at] for shirt in SHIRTS)
        having = ([str(shirt[0]) for shirt in SHIRTS if shirt[at] == label] for label in labels)
        return {"options": [{"label": label, "products": ids} for label, ids in zip(labels, having, strict=True)]}

    table = {
        "productId": product_id,
        "attributes": {"93": attribute(1), "142": attribute(2)},
        "optionPrices": {str(n): {"finalPrice": {"amount": price * factor}} for n, _, _, price, _ in SHIRTS},
        "salable": {"93": {"5": [str(shirt[0]) for shirt in SHIRTS if shirt[4]]}},
    }
    return script({"#form": {"spConfig": table}}, "text/x-magento-init")


GROUP = [{"color": c, "size": s, "offers": offer(n, price, stocked)} for n, c, s, price, stocked in SHIRTS]
WOO = [
    {"attributes": {"attribute_pa_colour": c.lower().replace(" ", "-"), "attribute_pa_size": s.lower()}}
    | {"variation_id": n, "display_price": price, "is_in_stock": stocked}
    for n, c, s, price, stocked in SHIRTS
]
META = [{key: shopify(*shirt)[key] for key in ("id", "name", "public_title", "price")} for shirt in SHIRTS]
STATE = [
    {"id": n, "selectedOptions": [{"name": "Colour", "value": c}, {"name": "Size", "value": s}]}
    | {"price": {"amount": str(price)}, "availableForSale": stocked}
    for n, c, s, price, stocked in SHIRTS
]
ENTRIES = "".join(
    f"<option value={n} {'' if stocked else 'disabled'}>{c} / {s} - €{price:.2f}</option>"
    for n, c, s, price, stocked in SHIRTS
)
SOURCES = {
    "offers": stated(offers=[offer(n, price, stocked, name=f"{c} / {s}") for n, c, s, price, stocked in SHIRTS]),
    "group": script({"@type": "ProductGroup", "name": "Linen shirt", "hasVariant": GROUP}),
    "side by side": script(
        [
            {"@type": "Product", "name": f"Linen shirt - {c}, {s}", "inProductGroupWithID": "7"}
            | {"offers": offer(n, price, stocked)}
            for n, c, s, price, stocked in SHIRTS
        ]
    ),
    "shopify": stated(offers={"price": 30})
    + script({"title": "Linen shirt", "variants": [shopify(*shirt) for shirt in SHIRTS]}, "application/json"),
    "shopify in parts": f"<script>var meta = {json.dumps({'product': {'variants': META}})};</script>"
    + f"<select name=id>{ENTRIES}</select>",
    "woocommerce": f'<form data-product_variations="{escape(json.dumps(WOO))}"><select name=attribute_pa_size>'
    "<option value=''>Choose</option><option value=s>S</option><option value=m>M</option></select></form>",
    "magento": magento("8", 2) + magento("9", 1),
    "state": script({"product": {"title": "Linen shirt", "variants": {"nodes": STATE}}}, "application/json"),
    "select": f"<select name=quantity><option>1<option>2</select><select name=id>{ENTRIES}</select>",
}


@pytest.fixture
def shirt(read):
    def shirt(markup, variant=None, query="", **more):
        found = read(page(markup, **more), "product", head=HEAD, url=URL + query, variant=variant)
        return found["price"], found["availability"]

    return shirt


@pytest.mark.parametrize("source", SOURCES)
def test_a_variant_by_name(shirt, source):
    assert shirt(SOURCES[source], "M") == shirt(SOURCES[source], "size m, blue") == (34.5, "OutOfStock")
    assert shirt(SOURCES[source], " xl ") == (45, "InStock")
    assert shirt(SOURCES[source], "Blue / S") == (30, "InStock")
    assert shirt(SOURCES[source], "light blue") == (28, "InStock")


@pytest.mark.parametrize("source", SOURCES)
def test_the_variant_that_the_address_names(shirt, source):
    assert shirt(SOURCES[source], query="?utm_source=mail&variant=70012") == (34.5, "OutOfStock")
    assert shirt(SOURCES[source], query="#variationId=70013") == (45, "InStock")
    assert shirt(SOURCES[source], query="?colour=blue&size=xl") == (45, "InStock")
    assert shirt(SOURCES[source], query="?page=2") == (30, "InStock")


@pytest.mark.parametrize("source", SOURCES)
def test_an_unknown_variant_is_an_error_that_lists_them(shirt, source):
    with pytest.raises(Unreadable, match=r"(?i)no variant 'L'. The variants are: 'Blue / S', 'Blue / M'") as raised:
        shirt(SOURCES[source], "L")
    assert raised.value.code == "variant_not_found"


def test_a_page_with_no_variants_says_so(shirt):
    with pytest.raises(Unreadable, match="shows no variants"):
        shirt(stated(offers={"price": 30}), "M")


def test_of_several_that_fit_the_cheapest_counts_unless_the_address_chooses(shirt):
    assert shirt(SOURCES["group"], "S") == (28, "InStock")
    assert shirt(SOURCES["group"], "S", "?variant=70011") == (30, "InStock")


def test_a_variant_is_not_gone_because_the_one_shown_is(shirt):
    assert shirt(SOURCES["group"], "XL", stock="<button disabled>Sold out</button>") == (45, "InStock")


def test_a_sale_on_the_variant_that_the_address_names(read):
    body = f"<h1>Linen shirt</h1><p class=price><del>€45.00</del> €41.00</p><button>Buy</button>{SOURCES['group']}"
    assert read(body, "product", url=URL + "?variant=70013")["price"] == 41


@pytest.mark.parametrize(
    ("names", "variant"), [(("M", "L"), "L"), (("Light Blue / M", "Light Blue / L"), "light blue l")]
)
def test_options_that_are_only_in_the_names_of_offers(shirt, names, variant):
    offers = [offer(n, price, True, name=name) for n, price, name in zip((1, 2), (30, 35), names, strict=True)]
    assert shirt(stated(offers=offers), variant) == (35, "InStock")


def test_a_variant_by_its_sku(read):
    offers = [offer(n, price, stocked, sku=f"LS-{n}") for n, _, _, price, stocked in SHIRTS]
    found = read(page(stated(offers=offers)), "product", variant="ls-70013")
    assert (found["price"], found["sku"]) == (45, "LS-70013")


RADIOS = """<fieldset><input type=radio name=size id=s value=1 hidden><label for=s>S</label>
<input type=radio name=size id=m value=2 class=disabled>
<label for=m>M<span>Variant sold out or unavailable</span></label>
<label><input type=radio name=size value=3>XL (+€5.00)</label></fieldset>
<select name=colour><option value="">Choose a colour<option>Blue<option>Red - out of stock</select>"""


@pytest.mark.parametrize(
    ("variant", "found"),
    [("S", (30, "InStock")), ("M", (30, "OutOfStock")), ("XL", (35, "InStock")), ("XL red", (35, "OutOfStock"))],
)
def test_radio_buttons_and_a_list(shirt, variant, found):
    assert shirt(RADIOS, variant) == found


def test_controls_that_are_not_the_products_offer_no_variants(shirt):
    dialog = "<div hidden><form><p><span><select name=day><option>1<option>2</select></span></p></form></div>"
    sizes = "<select><option>Tamanho: S - Em stock<option>Tamanho: M - Esgotado</select>"
    with pytest.raises(Unreadable, match=r"are: 'S', 'M'\.$"):
        shirt(dialog + sizes + sizes, "L")


def test_stock_that_passes_between_variants_of_one_name_shows_in_the_text():
    lines = offer_lines(LexborHTMLParser(HEAD + SOURCES["group"]))
    assert "Offer: Linen shirt Blue M, 34.50, out of stock" in lines


KEYS = "variants attributes optionPrices options price public_title name offers hasVariant size edges salable sku"
ANY = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | st.sampled_from(["Linen shirt", "M", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS.split()), ANY, max_size=5))
def test_data_of_any_shape_gives_a_variant_or_the_error(read, data):
    data = {"title": "Linen shirt", "price": 30, "@type": "Product"} | data
    form = f'<form data-product_variations="{escape(json.dumps([data]))}"></form>'
    try:
        assert read(page(script(data) + script(data, "application/json") + form), "product", variant="M")["name"]
    except Unreadable as error:
        assert error.code == "variant_not_found"
