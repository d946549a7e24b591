"""Pages on which one sign alone tells the right value from a rival. A rule that no such page needs can go."""

import json

import pytest

TITLE = "<h1>Steel kettle</h1>"
BUY = "<button>Add to cart</button>"
TILE = "<a href=/cup><img src=cup.png></a><p class=price>$12</p>"
FILLER = "<p>Holds a litre</p>" * 8


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Kettle with a voucher for <span class=price>$12</span></h1><p>$49</p>",
        f"{TITLE}<p class=price>$52</p><p>or</p><p class=current-price>$49</p>",
        f"{TITLE}<p>$12</p><p><b>$49</b></p>",
        f"{TITLE}<p class=warranty-price>$12</p><p class=price>$49</p>",
        f"{TITLE}<p class=price>12</p><p class=price>$49</p>",
        f"{TITLE}<p>Lid</p><p>$12</p><p>Price</p><p>$49</p>",
        f"{TITLE}<p>The lid alone is sold at <i>$12</i></p><p>$49</p>",
        f"{TITLE}<p><i>$12</i> buys a spare lid, which fits each of the kettles that we make</p><p>$49</p>",
        f"{TITLE}<div><i>$49</i><button>Delivery options</button></div><p>Lid</p><p>$12</p>",
        f"{TITLE}<div class=carousel>{TILE}</div><p>$49</p>",
        f"{TITLE}<div class=modal><p class=price>$12</p></div><p>$49</p>",
        f"<p class=price>$12</p><p>Kitchen<p>Kettles</p>{TITLE}<p>Steel<p>Large<p>Blue<p class=price>$49</p>",
    ],
)
def test_price(read, body):
    assert read(body + FILLER + BUY, "product", head="<meta property=og:type content=product>")["price"] == 49


@pytest.mark.parametrize(
    ("details", "availability"),
    [
        ("<p>Sold out</p><button class=inactive>Add to cart</button>", "OutOfStock"),
        (f"<p>Sold out</p><div class=pointer-events-none>{BUY}</div>", "OutOfStock"),
        ("<div class=swatch><span>Sold out</span></div>", None),
        ("<ul><li>M</li><li>XL - sold out</li></ul>", None),
    ],
)
def test_stock(read, details, availability):
    assert read(f"{TITLE}<p class=price>$49</p>{details}", "product")["availability"] == availability


def test_the_word_sku_outranks_a_nearer_label(read):
    assert read(f"{TITLE}<p class=price>$49</p><p>Style no. 7701</p><p>SKU: KT-100</p>", "product")["sku"] == "KT-100"


def test_a_link_to_the_product_is_not_its_title(read):
    recent = f"<h2><a href=/kettle>Steel kettle</a></h2><p class=price>$12</p>{FILLER}"
    body = f"{recent}<h2>Steel kettle</h2><p class=price>$49</p>{BUY}"
    assert read(body, "product", head="<title>Steel kettle</title>")["price"] == 49


def test_of_several_offers_the_one_that_is_shown_counts(read):
    offers = [{"@type": "Offer", "price": price, "sku": f"KT-{price}"} for price in (12, 49)]
    data = json.dumps({"@type": "Product", "name": "Steel kettle", "offers": offers})
    found = read(f"{TITLE}<p class=price>$49</p><script type=application/ld+json>{data}</script>", "product")
    assert (found["price"], found["sku"]) == (49, "KT-49")
