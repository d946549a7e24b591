import base64
import zlib

import pytest

from pagewatch.domain.dashboard_api import PickPart
from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.markup.tree import parse
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.service.dashboard.picker.visible_parts import MAX_PARTS
from pagewatch.service.dashboard.picking import clickable, pick


def document(html, encoding="utf-8"):
    return Document("http://shop.example/", html.encode(encoding), f"text/html; charset={encoding}")


def click(html, text, **fields):
    page = clickable(document(html))
    part = next(part.parent for part in page.parts if part.text.strip() == text)
    return pick(PickPart(packed=page.packed, part=part, **fields))


def card(number, extra=""):
    return f'<div class="card {extra}"><h3>Item {number}</h3><p>First {number}</p><p>Second {number}</p></div>'


def test_only_what_shows_is_a_part_whatever_the_encoding():
    html = "<p>Café <b>au</b> <i>lait</i><script>x</script></p><div><span></span></div><img alt=Cup>"
    parts = clickable(document(html, "windows-1252")).parts
    assert [part.tag for part in parts if part.tag] == ["body", "p", "b", "i", "img"]
    assert [part.text for part in parts if not part.tag] == ["Café ", "au", "lait"]


@pytest.mark.parametrize("text", ["Item 2", "Second 4"])
def test_a_click_anywhere_in_a_card_takes_the_cards_of_every_row(text):
    rows = f'<div class="row">{card(1)}{card(2, "featured")}</div><div class="row">{card(3)}{card(4)}</div>'
    items = click(f"<main>{rows}</main><aside>{card(5)}</aside>", text).items
    assert (len(items.parts), items.by_position) == (4, False)
    assert items.selector.endswith("div.card")


def test_a_lone_part_has_no_list_and_one_with_no_name_says_so():
    assert click("<h1>Title</h1><p>Text</p>", "Title").items is None
    assert click("<p>One</p><p>Two</p>", "Two").alone.by_position


def test_a_field_reads_the_same_part_of_each_record():
    html = card(1) + card(2) + card(3)
    field = click(html, "Second 2", records=".card").field
    assert [node.text() for node in parse(document(html)).css(field.selector)] == ["Second 1", "Second 2", "Second 3"]


def test_a_field_in_a_sentence_follows_its_words_in_each_record():
    html = "<ul><li>Adults pay <b>$9</b>, children pay <b>$4</b><li>Just now, children pay <b>$5</b></ul>"
    field = click(html, "$4", records="li").field
    assert [node.text() for node in HtmlPage(document(html)).query.select(field.selector)] == ["$4", "$5"]


@pytest.mark.parametrize("records", ["p", "body", "html", "*", "title", "//p/text()", "p["])
def test_any_element_can_be_picked_with_any_records(records):
    page = clickable(document("<title>T</title><p>One <b>two</b></p><p>Three</p>"))
    for number, part in enumerate(page.parts):
        if part.tag:
            assert pick(PickPart(packed=page.packed, part=number, records=records)).alone.parts == [number]


def test_a_click_in_a_shadow_tree_picks_its_host():
    html = "<h1>Kettle</h1><x-price><template shadowrootmode=open><p>$49</p><p>$59</p></template></x-price>"
    assert click(html, "$49").alone.selector.endswith("x-price")


def test_items_that_are_hidden_until_asked_for_belong_to_their_list():
    assert len(click(card(1) + card(2) + card(3, "hidden"), "Item 1").items.parts) == 3


def test_a_selector_that_is_half_typed_matches_nothing():
    assert [len(parts) for parts in click(card(1), "Item 1", selectors=["p", "p["]).matches] == [2, 0]


@pytest.mark.parametrize(
    "fields", [{"packed": "not packed"}, {"packed": base64.b64encode(zlib.compress(b"<p>a")).decode(), "part": 9}]
)
def test_a_request_that_the_server_did_not_prepare_is_refused(fields):
    with pytest.raises(BadRequest):
        pick(PickPart(**fields))


def test_a_page_with_too_many_parts_is_refused():
    with pytest.raises(TooLarge, match="too many to click on"):
        clickable(document("<p>a</p>" * (MAX_PARTS // 2 + 1)))


@pytest.mark.parametrize("html", ["<p>One</p><p>Two</p>", "<p>One</p>", "Bare text", "<div><p>One</p></div><p>Two"])
@pytest.mark.parametrize("records", ["p", "body", "html", "*", "//p/text()", "p >"])
@pytest.mark.parametrize("purpose", ["part", "price", "step"])
def test_every_element_can_be_picked_whatever_the_records_are(html, records, purpose):
    page = clickable(document(html), for_steps=purpose == "step")
    for number in (number for number, part in enumerate(page.parts) if part.tag):
        picked = pick(PickPart(packed=page.packed, part=number, records=records, purpose=purpose))
        assert picked.step.selector if purpose == "step" else picked.alone.parts == [number]


def step_at(html, tag, index=0):
    page = clickable(document(html), for_steps=True)
    part = [number for number, part in enumerate(page.parts) if part.tag == tag][index]
    step = pick(PickPart(packed=page.packed, part=part, purpose="step")).step
    return step.action, step.selector, step.text


def test_a_step_has_a_selector_only_where_words_do_not_tell_its_control_from_others():
    html = """<a href=/in>Sign in</a><form id=news><input name=to placeholder=E-mail></form>
        <form id=account><label>E-mail: <input name=user></label><input type=password aria-label=PIN>
        <label>Land <select><option>Peru</select></label><input type=submit value="Sign in"></form>
        <button aria-label=Close><svg></svg></button>"""
    assert step_at(html, "label") == step_at(html, "input", 1) == ("fill", 'input[name="user"]', "E-mail")
    assert step_at(html, "input", 2) == ("fill", None, "PIN")
    assert step_at(html, "select") == ("select", None, "Land")
    assert step_at(html, "submit") == ("click", 'input[type="submit"]', "Sign in")
    assert step_at(html, "button") == ("click", None, "Close")
