"""`schema: "product"`, and the offer lines in a page's watched text."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from pagewatch.page.offers import offer_lines

KETTLE = {"name": "Steel kettle", "price": 49.9, "currency": "EUR", "availability": "InStock", "sku": "KT-100"}
TITLE = "<title>Steel kettle | Shop</title>"
H1 = "<h1>Steel kettle</h1>"
TOP = "<header><a href=/>Shop</a><p>Free delivery over €30</p><div class='minicart'>€0,00</div></header>"
OTHERS = "<div>{}</div>".format(
    "".join(
        f"<div class='c'><a href='/p/{n}'><img src='{n}.jpg'></a><p>Cup {n}</p><p>SKU: CUP-{n}</p>"
        f"<span class='price'>€{n},00</span><p>Sold out</p><button>Add to cart</button></div>"
        for n in (5, 6, 7)
    )
)


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def offer(**more):
    stated = {"price": "49.90", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    return {"@type": "Offer", **stated, "priceValidUntil": "2027-01-03", **more}


def product(name="Steel kettle", **more):
    return {"@type": "Product", "name": name, "sku": "KT-100", "offers": offer(), **more}


def microdata(name, price, prop=""):
    return f"""<div {prop} itemscope itemtype="http://schema.org/Product"><meta itemprop=name content="{name}">
    <meta itemprop=sku content=KT-100><div itemprop=offers itemscope itemtype="http://schema.org/Offer">
    <meta itemprop=price content="{price}"><meta itemprop=priceCurrency content=EUR>
    <link itemprop=availability href="http://schema.org/InStock"></div>"""


SPECIFIED = [{"price": 60, "priceType": "https://schema.org/ListPrice"}, {"price": 49.9, "priceCurrency": "EUR"}]
STATED = {
    "json-ld": ld(product()),
    "graph": ld({"@graph": [{"@type": "WebSite"}, product(offers={"@id": "#o"}), offer() | {"@id": "#o"}]}),
    "aggregate": ld(product(offers=offer(price=None, lowPrice="49,90"))),
    "specification": ld(product(offers=offer(price=None, priceSpecification=SPECIFIED))),
    "beside others": ld([product("Blue cup", offers=offer(price=5)), product(isRelatedTo=product("Lid"))]),
    "reviewed": ld({"@type": "Product", "name": "Steel kettle Shop"}) + ld(product()),
    "sloppy": ld(product()).replace("}}", "},\n}").replace(">{", ">/*<![CDATA[*/{"),
    "microdata": microdata("Steel kettle", 49.9) + microdata("Lid", 3, "itemprop=isRelatedTo") + "</div></div>",
}


@pytest.mark.parametrize("syntax", STATED)
def test_structured_data(read, syntax):
    assert read(H1 + STATED[syntax] + OTHERS, "product", head=TITLE) == KETTLE
    assert offer_lines(LexborHTMLParser(TITLE + STATED[syntax])) == ["Offer: Steel kettle, 49.90 EUR, in stock"]


def test_open_graph(read):
    tags = {"price:amount": "49.90", "price:currency": "EUR", "availability": "instock", "retailer_item_id": "KT-100"}
    head = "".join(f'<meta property="product:{name}" content="{value}">' for name, value in tags.items())
    assert read(H1, "product", head=head) == KETTLE
    assert offer_lines(LexborHTMLParser(head)) == ["Offer: 49.90 EUR, in stock"]


def test_a_change_among_very_many_offers_shows():
    def lines(last_price):
        offers = [offer(name=f"{size:03} l") for size in range(300)] + [offer(name="999 l", price=last_price)]
        return offer_lines(LexborHTMLParser(TITLE + ld(product(offers=offers))))

    assert len(lines(60)) == 201
    assert lines(60) != lines(70)


def test_offer_lines_do_not_depend_on_order_or_spelling():
    small, large = offer(name="1 l"), offer(name="2 l", price=60, availability="OutOfStock")
    lines = ["Offer: Steel kettle 1 l, 49.90 EUR, in stock", "Offer: Steel kettle 2 l, 60.00 EUR, out of stock"]
    for offers in ([small, large], [large | {"price": "60.000"}, small, small]):
        assert offer_lines(LexborHTMLParser(TITLE + ld(product(offers=offers)))) == lines


@pytest.mark.parametrize(
    "markup",
    [
        "",
        ld({"@type": "ItemList", "itemListElement": [{"item": product("Cup")}]}),
        ld([product("Cup"), product("Lid")]),
        '<script type="application/ld+json">{"offers": </script>',
        ld(product(offers=[None, 5, {"price": {}, "@id": []}], hasVariant=7, **{"@type": [{}]})),
    ],
)
def test_no_offer_lines_for_other_products_or_broken_data(markup):
    assert offer_lines(LexborHTMLParser(TITLE + H1 + markup)) == []


@pytest.mark.parametrize(
    "details",
    [
        "<p>SKU: KT-100</p><p><del>€59,90</del> <ins>€49,90</ins></p><button>Add to cart</button>",
        "<p>Art.-Nr.: KT-100</p><p>UVP 59,90 €</p><div>49<sup>90</sup> €</div><p>Sofort lieferbar</p>",
        "<p>Réf. KT-100</p><div class='price'>49<span>€90</span></div><p>dont 0,50 €</p><a>Ajouter au panier</a>",
        "<span class='sku'>KT-100</span><p class='old-price'>€59.90</p><p>€49.90</p><input type=submit value=Buy>",
        "<p>or 3 x €16.63</p><p>From <b class='price'>€49.90</b></p><p>Save €10</p><p>In stock</p><p>Item #KT-100</p>",
        "<table><tr><th>Артикул<td>KT-100</table><div class='price'><i>49,</i><i>90</i> €</div><p>В наличии</p>",
        "<p>41,58 € excl. VAT</p><p>49,90 € incl. VAT</p><button class=add-to-cart></button><p>Product code KT-100",
        "<div class='prices'><span>€59.90</span> <span>€49.90</span></div><p>SKU KT-100</p><button>Add to bag</button>",
        "<p>(Cód. KT-100)</p><p>10x de <b>€4,99</b></p><p><span>€49,90</span> à vista</p><button>Comprar</button>",
        "<table><tr><td>Cena bez DPH<td>41,58 €<tr><td>Cena s DPH<td>49,90 €<tr><td>Kód<td>KT-100</table><a>Koupit</a>",
        "<p>Part Number: KT-100</p><p>MRP: €69</p><p>Offer Price: €49.90</p><p>EMI from €5</p><button>Buy now</button>",
        "<p>SKU: KT-100</p><p>41,58 € + VAT</p><p>49,90 €</p><button>Add to cart</button>",
        "<aside><p class='price'>€49.90</p><button>Add to cart</button><p>SKU: KT-100</p></aside>",
    ],
)
def test_a_page_with_no_structured_data(read, details):
    assert read(f"{TOP}<div>{H1}{details}</div>{OTHERS}", "product", head=TITLE) == KETTLE


def test_a_product_that_only_scripts_hold(read):
    own = {"title": "Steel kettle", "price": {"value": 49.9}, "currency": "EUR", "inStock": True, "sku": "KT-100"}
    state = json.dumps({"page": {"others": [{"title": "Cup", "price": 5}], "product": own}})
    assert read(f"<script type='application/json'>{state}</script>", "product", head=TITLE) == KETTLE


@pytest.mark.parametrize(
    ("markup", "availability"),
    [
        ("", None),
        ("<p>Delivery is not available on Sundays</p>", None),
        ("<button disabled>Add to cart</button>", None),
        ("<p>Out of stock</p><button disabled>Add to cart</button>", "OutOfStock"),
        ("<button name='add-to-cart' disabled>Sold out</button>", "OutOfStock"),
        ("<button>Email me when available</button>", "OutOfStock"),
        ("<p>Nicht auf Lager</p>", "OutOfStock"),
        ("<p>Back in stock soon</p>", "OutOfStock"),
        ("<p>Bald wieder verfügbar</p>", "OutOfStock"),
        ("<p>Available soon</p><button>Pre-order</button>", "InStock"),
        ("<p>Only 3 left in stock, order soon</p>", "InStock"),
        ("<p>在庫切れ</p>", "OutOfStock"),
        ("<p hidden>Out of stock</p><p>Only 2 left</p>", "InStock"),
        ("<span class='badge'>Sold out</span><button>Add to cart</button>", "InStock"),
        ("<label>XL sold out</label><label>S</label>", None),
        ("<p>Availability: Out Of Stock</p><button>Add to cart</button>", "OutOfStock"),
        ("<p id='availability_value'>Ce produit n'est plus en stock</p><a>Ajouter au panier</a>", "OutOfStock"),
        ("<p class='stock out-of-stock'>Uppselt</p>", "OutOfStock"),
        ("<p>Disponibilità: <b>Non disponibile</b></p>", "OutOfStock"),
        ("<p><b>In stock:</b> 0</p>", "OutOfStock"),
        ("<p>Verfügbarkeit</p>", None),
        ("<p>There are not enough products in stock</p>", "OutOfStock"),
        ("<img src='x.gif' alt='Out of stock'>", "OutOfStock"),
        ("<input type='submit' value='Sold out' disabled>", "OutOfStock"),
        ("<p>This item is out of stock. Please check again soon.</p>", "OutOfStock"),
        (ld(product()) + "<button disabled>Add to cart</button><a>Notify me when available</a>", "InStock"),
        (ld(product(offers=None, Offers={"Price": 49.9, "Availability": "OutOfStock"})), "OutOfStock"),
        (ld(product()) + "<p>Out of stock</p>", "OutOfStock"),
        (ld(product(offers=offer(availability="PreOrder"))), "InStock"),
        (ld(product(offers=offer(availability="Discontinued"))) + "<button>Add to cart</button>", "OutOfStock"),
    ],
)
def test_availability_needs_evidence(read, markup, availability):
    found = read(f"<div>{H1}<p class='price'>€49.90</p>{markup}</div>{OTHERS}", "product", head=TITLE)
    assert (found["price"], found["availability"]) == (49.9, availability)


TILE = (
    "<div class='c'><a href='/p/{0}'><p>Cup {0}</p></a><p class='price'>€{0},00</p><button>Add to cart</button></div>"
)
TILES = "".join(map(TILE.format, (5, 6, 7)))


@pytest.mark.parametrize("others", [OTHERS, f"<div>{TILES}</div>", f"<div><h3>You may also like</h3>{TILES}</div>"])
def test_a_product_that_is_gone_does_not_take_anothers_price(read, others):
    page = f"{TOP}<div>{H1}<p>Currently unavailable.</p></div>{others}"
    found = read(page, "product", head=TITLE)
    assert found == dict.fromkeys(KETTLE) | {"name": "Steel kettle", "availability": "OutOfStock"}
    schema = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
    assert read(page, schema, head=TITLE) == {"name": "Steel kettle", "price": None}


def test_another_product_that_is_gone_says_nothing_of_this_one(read):
    gone = "<div class='c'><a href='/p/4'>Cup 4</a><p>Sold out</p></div>"
    assert read(f"{H1}<p class='price'>€49.90</p><div>{gone}{TILES}</div>", "product")["availability"] is None


def test_a_class_on_the_product_says_that_it_is_gone(read):
    page = f"<div class='product outofstock'>{H1}<p class='price'>€49.90</p></div>"
    assert read(page, "product")["availability"] == "OutOfStock"


def test_a_logo_is_not_the_title(read):
    page = "<h1><a href='/'>Shop</a></h1><h2>Steel kettle</h2><p class='price'>€49.90</p>"
    assert read(page, "product", head=TITLE)["name"] == "Steel kettle"


@pytest.mark.parametrize(
    ("shown", "price", "currency"),
    [("<b class='price'>34<sup>99</sup></b>", 34.99, None), ("<b class='price'>2 490,- Kč</b>", 2490, "CZK")],
)
def test_a_price_in_parts(read, shown, price, currency):
    found = read(f"{H1}{shown}<button>Add to cart</button>", "product")
    assert (found["price"], found["currency"]) == (price, currency)


@pytest.mark.parametrize(
    "shown", ["<del>€49.90</del> <b class='price'>€39.90</b>", "<b class='price'>€39.90</b>", "Was €49.90 Now €39.90"]
)
def test_the_shown_price_wins_over_stale_data(read, shown):
    assert read(f"{H1}<p>{shown}</p><button>Add to cart</button>{ld(product())}", "product")["price"] == 39.9


def test_the_address_chooses_a_variant(read):
    large = offer(price=60, url="/kettle?variant=2", sku="KT-200", availability="OutOfStock")
    page = H1 + ld(product(offers=[offer(url="/kettle?variant=1"), large]))
    assert read(page, "product") == KETTLE
    chosen = read(page, "product", url="https://shop.example/kettle?variant=2")
    assert chosen == KETTLE | {"price": 60, "sku": "KT-200", "availability": "OutOfStock"}


@pytest.mark.parametrize(("lang", "currency"), [("en", None), ("en-US", "USD"), ("fr-CA", "CAD")])
def test_a_dollar_sign_alone_names_no_currency(read, lang, currency):
    assert read(f"{H1}<p class='price'>$49.90</p>", "product", lang=lang)["currency"] == currency


@pytest.mark.parametrize(
    ("markup", "url", "sku"),
    [
        ("<p>Use code SAVE10</p><p>Model number: X1000</p>", "https://shop.example/kettle", None),
        ("<p class='product__sku'>KT-RED</p>", "https://shop.example/kettle", "KT-RED"),
        ("<p>Part number: X1000</p>" + ld(product()), "https://shop.example/kettle", "KT-100"),
        ("", "https://shop.example/steel-kettle-p4711003.html", "4711003"),
        ("<p>471/1003</p>" + ld(product(sku="4711003")), "https://shop.example/kettle", "471/1003"),
    ],
)
def test_sku(read, markup, url, sku):
    assert read(f"{H1}<p class='price'>$49.90</p>{markup}", "product", url=url)["sku"] == sku


def test_a_selector_corrects_one_field(read):
    page = H1 + ld(product()) + "<p id='trade'>Trade: 40 €</p>"
    assert read(page, "product", fields={"price": "#trade"}) == KETTLE | {"price": 40}


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<h1>Kettles are dearer</h1><p>A good one now costs about $49.90, say the shops that we asked about it.</p>",
        f"{TOP}<h1>Page not found</h1>{OTHERS}",
        "<h1>Service unavailable</h1><p>The site is temporarily unavailable.</p>",
    ],
)
def test_a_page_with_no_product_fails(refusal, body):
    assert "product" in refusal(body, "product")


def test_a_price_in_a_heading_is_not_the_products_name(read):
    page = "<p>Boils a litre in two minutes.</p><h1>€49.90</h1><button>Add to cart</button>"
    found = read(page, "product", head=TITLE)
    assert (found["name"], found["price"]) == ("Steel kettle", 49.9)
