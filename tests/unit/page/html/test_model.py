import pytest

from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.page.html import flags, html_page
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.parsed import Page
from pagewatch.reading.read import exact_text, read, without_rules
from tests.support.pages import html

EVERYTHING = without_rules(TextSettings())


def model(markup):
    return HtmlPage(html(markup)).model


def lines_of(markup, settings=EVERYTHING):
    reading = read(Page(html(markup)), settings)
    return reading, {text: reading.line(number) for number, text in enumerate(reading.text.split("\n"))}


def test_elements_know_their_family_and_their_totals():
    page = model("<main><h1>Tides</h1><script>x()</script><p>See <a href=/t>the <b>table</b></a>.</p></main><p>End")
    body, main, title, paragraph, link, _, last = page.elements
    assert (main.parent, main.children, body.children) == (body, [title, paragraph], [main, last])
    assert (last.previous, paragraph.previous, title.previous, link.previous) == (main, title, None, None)
    assert (main.text, main.links, main.linked_size) == ("Tides See the table.", [link], len("thetable"))
    assert main.holds(link)
    assert link.within & flags.MAIN
    assert not last.within & flags.MAIN


def test_blocks_have_text_links_an_element_and_a_kind():
    page = model("<h2>Fees</h2><div>Pay <a href=/p>here</a> now<ul><li><p>Dogs</ul>Thanks<br>Bye</div>")
    assert [(block.text, block.element.tag, block.kind, len(block.links)) for block in page.blocks] == [
        ("Fees", "h2", "heading", 0),
        ("Pay here now", "div", "paragraph", 1),
        ("Dogs", "p", "item", 0),
        ("Thanks", "div", "paragraph", 0),
        ("Bye", "div", "paragraph", 0),
    ]
    assert page.blocks[1].unlinked_text == "Pay now"


@pytest.mark.parametrize(
    ("markup", "state"),
    [
        ("<p class='price invisible'><b>x", flags.HIDDEN),
        ("<p class=displaynone><b>x", flags.HIDDEN),
        ("<dialog><b>x", flags.HIDDEN),
        ("<div role=tabpanel hidden><b>x", flags.OFFSTAGE),
        ("<div class='slide slick-cloned'><b>x", flags.OFFSTAGE),
        ("<div hidden id=S:1><b>x", 0),
        ("<del><b>x", flags.STRUCK),
        ("<p class=line-through><b>x", flags.STRUCK),
        ("<button aria-disabled=true><b>x", flags.DISABLED),
        ("<input id=m disabled><label for=m><b>x", flags.DISABLED),
        ("<li class=sold-out><b>x", flags.UNAVAILABLE),
        ("<div class=sold-out>" + "<p>" * 50 + "<b>x", 0),
    ],
)
def test_a_state_holds_for_all_that_is_inside(markup, state):
    assert model(markup).elements[-1].within & flags.STATES == state


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$<span>49</span><span class=cents>99</span>", "$49.99"),
        ("$49<sup>99</sup> a month", "$49.99 a month"),
        ("<sup>$</sup><b>1,249</b>\n <sup> 50 </sup>", "$1,249.50"),
        ("1.249<sup>90</sup> €", "1.249,90 €"),
        ("<b>49</b><sup>90 €</sup>", "49.90 €"),
        ("<b>£7</b> <small>.50</small>", "£7.50"),
        ("<b>£7<i>.</i></b> <span class=fraction>50</span>", "£7.50"),
        ("<div class=price><div>49</div><div class=price-decimal>99</div></div>", "49.99"),
        ("10<sup>12</sup> watts", "10^12 watts"),
        ("$4.50<sup>12</sup>", "$4.50^12"),
        ("<b>$49</b> <b>99</b> left", "$49 99 left"),
        ("<s>$49</s><b>39</b>", "~~$49~~39"),
        ("$1<!-- -->20", "$120"),
        ("<ul><li>$49<li class=cents>99</ul>", "- $49\n- 99"),
    ],
)
def test_cents_in_their_own_element(markup, text):
    assert lines_of(markup)[0].text == text


def test_a_shadow_tree_is_in_place_and_its_cents_are_joined_for_every_reader():
    page = model("<p>Now <x-price><template shadowrootmode=open>$49<sup>99</sup></template></x-price>")
    assert [block.text for block in page.blocks] == ["Now $49.99"]


def test_each_line_knows_its_element():
    markup = "<h2 id=h><div>Fees</div><div>2027</div></h2><ul><li id=a>One<li><p id=b><img src=/a.png></ul>"
    reading, lines = lines_of(markup + "<pre id=c>x\n\ny</pre><div id=d><p hidden>z</p>Last</div>", TextSettings())
    assert {text: line and line.element.get("id") for text, line in lines.items()} == {
        "## Fees 2027": "h",
        "": None,
        "- One": "a",
        "- ![](https://shop.example/a.png)": "b",
        **dict.fromkeys(["```", "x", "y"], "c"),
        "Last": "d",
    }
    assert reading.line(99) is None


def test_a_row_knows_its_cells_and_their_headers():
    _, lines = lines_of("<table><tr><td><th colspan=2>Fee<th>Note<tr id=r><th>Dog<td>$5<td>$9<td>On a lead</table>")
    row = lines["| Dog | $5 | $9 | On a lead |"]
    assert row.element.get("id") == "r"
    assert [(cell.header, cell.text) for cell in row.cells] == [
        ("", "Dog"),
        ("Fee", "$5"),
        ("Fee", "$9"),
        ("Note", "On a lead"),
    ]


def test_a_selected_line_knows_what_is_around_the_selection():
    reading, _ = lines_of("<main><section><p>One</p></section></main>", TextSettings(selector="p"))
    assert [around.tag for around in reading.line(0).element.ancestors()] == ["section", "main"]


def test_text_nodes_can_be_ignored_though_they_are_alike_or_are_cents():
    settings = TextSettings(ignore=Ignore(selectors=["//p/text()[2]", "//sup/text()"]))
    assert lines_of("<p>ha<!---->ha<!----> <b>$4<sup>99</sup></b>", settings)[0].text == "ha $4"


def test_one_walk_serves_every_reading_of_a_page(monkeypatch):
    walks, walk = [], html_page.model_of
    monkeypatch.setattr(html_page, "model_of", lambda *given: walks.append(given) or walk(*given))
    page = Page(html("<h1>Tides</h1><p hidden>srv-7</p><p>High at six"))
    exact_text(page, TextSettings())
    assert read(page, TextSettings()).text != read(page, EVERYTHING).text
    assert len(walks) == 1


@pytest.mark.parametrize(
    ("edit", "is_same"),
    [
        (("class=a", "class=b id=c"), True),
        (("<i>9</i>", "<i>10</i>"), True),
        (("Ref 7", "Ref 8"), True),
        (("class=a", "class=hidden"), False),
        (("/home", "/start"), False),
        (("six", "ten"), False),
    ],
)
def test_the_fingerprint_covers_the_exact_text_but_not_what_is_ignored(edit, is_same):
    markup = "<nav><a href=/home>Home</a></nav><p class=a>High at six <i>9</i><p>Ref 7"
    settings = TextSettings(ignore=Ignore(selectors=["i"], patterns=[r"Ref \d"]))
    old, new = (exact_text(Page(html(one)), settings) for one in (markup, markup.replace(*edit)))
    assert (old == new) is is_same
