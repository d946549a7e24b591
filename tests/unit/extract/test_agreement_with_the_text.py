"""Text and fields are read from one model, so they agree on what a page shows."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.domain.reading import ReadSettings
from pagewatch.page.parsed import Page
from pagewatch.values import money

PRICE = {"type": "object", "properties": {"price": {"type": "number"}}}
PLANS = {
    "type": "array",
    "items": {"type": "object", "properties": {"name": {"type": "string"}, **PRICE["properties"]}},
}

WRITINGS = [
    "${whole}.{cents}",
    "$<span>{whole}</span><span class=cents>{cents}</span>",
    "<span>$</span><span>{whole}</span><span>{cents}</span>",
    "${whole}<sup>{cents}</sup>",
    "<b>${whole}</b> <small>.{cents}</small>",
    "<span>${whole}.</span>\n<span>{cents}</span>",
    "<span>${whole}</span><span>.</span><span>{cents}</span>",
    "<div>${whole}</div><div class=fraction>{cents}</div>",
    "<div>${whole}</div><div>.{cents}</div>",
    "<x-whole>${whole}</x-whole><x-part>.{cents}</x-part>",
    "$<!-- -->{whole}<!-- -->.<!-- -->{cents}",
    "${whole}\u200b.{cents}",
    "${digits}.{cents}",
    "${whole}<span hidden>0</span>.{cents}",
]
SETTINGS = [
    "{}",
    "<x-price><template shadowrootmode=open>{}</template></x-price>",
    "<x-a><template shadowrootmode=open><x-b><template shadowrootmode=closed>{}</template></x-b></template></x-a>",
    "<div class='hidden md:block'>{}</div>",
    "<div class=hidden style='display:block'>{}</div>",
    "<div hidden id='S:1'>{}</div>",
    "<noscript>{}</noscript>",
]
DECOYS = [
    "",
    "<template><p class=price>$7.25</p></template>",
    "<dialog><p class=price>$7.25</p></dialog>",
    "<del><span class=price>$7.25</span></del>",
    "<p class=price hidden>$7.25</p>",
    "<div style='VISIBILITY : hidden'><div><p class=price>$7.25</p></div></div>",
    "<p class=price style='text-decoration: line-through'>$7.25</p>",
    *(
        f"<p class='price {name}'>$7.25</p>"
        for name in ("invisible", "d-none", "tw-hidden", "price--hidden", "line-through", "price-strikethrough")
    ),
]


def shown_amounts(body):
    text = Page(Document("https://shop.example/", body.encode(), "text/html; charset=utf-8")).html.exact(ReadSettings())
    return [float(amount.number) for amount in money.amounts(re.sub(r"\{hidden: .*?\}|~~.*?~~", "", text.text))]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(100, 99_999), *map(st.sampled_from, (WRITINGS, SETTINGS, DECOYS, DECOYS)))
def test_the_price_is_the_amount_that_the_text_shows(read, total, writing, setting, before, after):
    whole, cents = divmod(total, 100)
    digits = "".join(f"<span>{digit}</span>" for digit in str(whole))
    price = f"<div class=price>{writing.format(whole=whole, cents=f'{cents:02}', digits=digits)}</div>"
    body = f"<main><h1>Steel kettle</h1>{before}{setting.format(price)}{after}<button>Add to cart</button></main>"
    assert shown_amounts(body) == [total / 100]
    assert read(body, "product")["price"] == total / 100
    assert read(body, "product", selector="main")["price"] == total / 100
    assert read(body, PRICE, fields={"price": "main"}) == {"price": total / 100}
    if "shadowroot" not in setting:
        assert read(body, "product", fields={"price": ".price"})["price"] == total / 100


def test_cents_that_are_selected_alone_are_a_whole_number(read):
    assert read("<p class=price>$49<sup>99</sup></p>", fields={"cents": "sup"}) == {"cents": "99"}


def test_a_number_after_a_sentence_is_not_its_cents():
    assert shown_amounts("<p>It costs $59.</p><p>30</p>") == [59]


def test_a_list_in_a_shadow_tree(read):
    cards = "".join(f"<div class=plan><h2>Plan {name}</h2><p>${n}9</p></div>" for n, name in enumerate("ABC", 1))
    rows = read(f"<x-plans><template shadowrootmode=open>{cards}</template></x-plans>", PLANS)
    assert [row["price"] for row in rows] == [19, 29, 39]


@pytest.mark.parametrize("state", ["disabled", "class=is-unavailable", "style='pointer-events:none'"])
def test_a_button_that_the_text_marks_as_unusable_does_not_show_stock(read, state):
    body = f"<h1>Steel kettle</h1><p class=price>$49</p><button {state}>Add to cart</button>"
    assert read(body, "product")["availability"] is None
