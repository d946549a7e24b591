"""XPath, `:contains` and JSONPath, applied to a parsed page."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagewatch.errors import BadRequest, TooLarge, Unreadable
from pagewatch.selectors import match, xpath
from pagewatch.selectors.copied_path import follow
from pagewatch.selectors.syntax import any_of, split_attribute
from pagewatch.selectors.tree_query import TreeQuery
from pagewatch.selectors.validation import validate_selectors

BOOT = {"@type": "Product", "name": "Boot", "offers": [{"price": "31.00"}, {"price": 45, "gift": True}]}
PAGE = f"""<!doctype html><html><head><title>Fees</title>
<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "WebSite"}, BOOT]})}</script>
<script>window.state = {{"track": {{"price": 1}}, "seats": 14}};</script></head>
<body @click="x"><table id="fees"><tr><th>Item</th><th>Fee</th></tr>
<tr><td><b>Winter&nbsp;
  mooring</b></td><td id="m">$40</td></tr><tr><td>Crane, large</td><td>$70</td></tr></table>
<table><tbody id="rows"><tr><td>7</td></tr></tbody></table>
<p>Depth: <!-- -->12<i>m</i> today</p><a id="dl" href="/tariff.pdf">Tariff</a>
<svg viewBox="0 0 1 1"><linearGradient id="g"/><text>Chart</text></svg><og:note>Tide</og:note></body></html>"""


def texts(selector, markup=PAGE):
    return [" ".join(node.text(separator=" ").split()) for node in TreeQuery(LexborHTMLParser(markup)).select(selector)]


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ('//*[@id="m"]', ["$40"]),
        ("/html/body/table[1]/tbody/tr[3]/td[2]", ["$70"]),
        ("xpath:/html/body/table[1]/tr[3]/td[2]", ["$70"]),
        ("xpath1://*[@id='fees']/tr[2]/td[2]/text()", ["$40"]),
        ("//*[@id='rows']/tr/td", ["7"]),
        ("//a | //table[1]/tr[last()]/td[2]", ["$70", "Tariff"]),
        ("//A/@HREF", ["/tariff.pdf"]),
        ("//p/text()[2]", ["12"]),
        ("(//table//td)[4]", ["$70"]),
        ("//td[. > 5]", ["7"]),
        ("//td[contains(., 'Crane, large')]/following-sibling::td", ["$70"]),
        ("normalize-space(//p)", ["Depth: 12m today"]),
        ("count(//td)", ["5"]),
        ("string(//video)", []),
        ("//*[name()='linearGradient']/@id", ["g"]),
        ("//svg/@viewBox", ["0 0 1 1"]),
        ("//og:note", ["Tide"]),
        ("//*:note", ["Tide"]),
        ("//td[matches(lower-case(.), '^crane')]", ["Crane, large"]),
        ("//td[re:test(., '^CRANE', 'i')]", ["Crane, large"]),
        ("//a[ends-with(@href, '.pdf')]", ["Tariff"]),
        ("string-join(//th, '+')", ["Item+Fee"]),
        ("replace(//*[@id='m'], '\\$(\\d+)', '$1 USD')", ["40 USD"]),
        ("tokenize(//tr[3]/td, ', ')", ["Crane", "large"]),
        ('tr:contains("Winter mooring") td:last-child', ["$40"]),
        ("td:contains(Crane) + td", ["$70"]),
        ("td:-soup-contains('Crane, large', \"$4\")", ["$40", "Crane, large"]),
        ("td:-soup-contains-own(Winter), b:-soup-contains-own(Winter)", ["Winter mooring"]),
        ("#fees tr:not(:contains('$'))", ["Item Fee"]),
        ("tr:has(td:contains('Crane')) > :last-child", ["$70"]),
        ("td:contains('crane')", []),
        ("td:text-is('Winter mooring') + td", ["$40"]),
        ("td:text-is(Crane), td:text-is(mooring)", []),
        ("a[href=':contains(x)']", []),
        ("$.offers[0].price", ["31.00"]),
        ("json:$..price", ["31.00", "45"]),
        ("json:name", ["Boot"]),
        ("$['@graph'][1].offers[1]", ["gift: true price: 45"]),
        ("$.seats", ["14"]),
        ("$.nothing", []),
        ("#m, //a, $.name", ["$40", "Tariff", "Boot"]),
    ],
)
def test_what_a_selector_finds(selector, found):
    validate_selectors("selector", [selector])
    assert texts(selector) == found


MARKUP = [
    "<div>",
    "<div id=a class=''>",
    "</div>",
    "<table>",
    "<table id=a>",
    "<tbody id=b>",
    "<tr>",
    "<td>",
    "x",
    "<!---->",
]
STEPS = ["/div", "/div[1]", "/div[2]", "/table", "/tbody", "/tr", "/tr[2]", "/td", "/td[1]"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(MARKUP), min_size=6, max_size=14).map("".join),
    st.sampled_from(["/html/body", '//*[@id="a"]', "//*[@id='b']"]),
    st.lists(st.sampled_from(STEPS), max_size=2).map("".join),
    st.sampled_from(["", "/text()", "/@class"]),
)
def test_a_copied_path_finds_what_libxml2_would(markup, start, steps, end):
    top = LexborHTMLParser(markup).root
    quick = follow(top, start + steps + end)
    full = xpath.XPathDocument(top, match.SelectorBudget()).find(start + steps + end, None)
    assert quick is None or [(m.node.mem_id, *m[1:]) for m in quick] == [(m.node.mem_id, *m[1:]) for m in full]


def test_rows_inside_a_record_that_is_a_tbody():
    query = TreeQuery(LexborHTMLParser("<table><tbody><tr><td>a<tbody><tr><td>b</table>"))
    assert [[row.text() for row in query.select("./tr", body)] for body in query.select("tbody")] == [["a"], ["b"]]


def test_the_page_is_left_as_it_was():
    tree = LexborHTMLParser(PAGE)
    before = tree.html
    assert TreeQuery(tree).select("tr:contains(Crane), //a/@href, $.offers")
    assert tree.html == before


@pytest.mark.parametrize("selector", ["./td[2]", "xpath:td[2]", "//td[2]", "//table/tr/td[2]", "string(//td[2])"])
def test_inside_a_record_only_its_own_matches_count(selector):
    query = TreeQuery(LexborHTMLParser(PAGE))
    rows = query.select("//*[@id='fees']/tr[td]")
    assert [[node.text() for node in query.select(selector, row)] for row in rows] == [["$40"], ["$70"]]


@pytest.mark.parametrize("selector", ["$.price", "$.offers[*].price"])
def test_inside_a_json_record(selector):
    query = TreeQuery(LexborHTMLParser(PAGE))
    offers = query.select("$.offers[*]")
    assert [[node.text() for node in query.select(selector, offer)] for offer in offers] == [["31.00"], ["45"]]


def test_what_is_cut_is_not_found_again():
    query = TreeQuery(LexborHTMLParser(PAGE))
    query.cut(query.ignored(["//p/i", "//p/text()[1]", "$.offers[0]"]))
    assert [node.text() for node in query.select("normalize-space(//p), $..price")] == ["12 today", "45"]


def test_an_attribute_cannot_be_left_out_of_html():
    with pytest.raises(Unreadable, match="Select the element"):
        TreeQuery(LexborHTMLParser(PAGE)).ignored(["//a/@href"])


@pytest.mark.parametrize(
    ("selector", "fault"),
    [
        ("//a[", "not a valid XPath"),
        ("xpath:", "not a valid XPath"),
        ("//a\0", "not a valid XPath"),
        ("//a[doc('notes.xml')]", r"doc\(\) is not offered"),
        ("document('notes.xml')", r"document\(\) is not offered"),
        ("xpath:unparsed-text('notes.txt')", "is not offered"),
        ("matches('a', '(')", "not a valid XPath"),
        ("ends-with('a')", "wrong arguments"),
        ("td:contains(", r"'td:contains\(' is not a valid CSS"),
        ("json:$.[", "not a valid JSONPath"),
    ],
)
def test_a_selector_that_cannot_work_is_refused(selector, fault):
    with pytest.raises(BadRequest, match=f"selector: .*{fault}"):
        validate_selectors("selector", [selector])


def test_an_xpath_that_takes_too_long_is_stopped_and_the_next_one_works(monkeypatch):
    monkeypatch.setattr(xpath, "MAX_SELECTOR_SECONDS", 0.2)
    xpath._WORKER.stop()
    with pytest.raises(TooLarge, match="selectors take over"):
        texts("//*[count(//*[count(//*[count(//*) = 1]) = 1]) = 1]", "<p>a" * 1000)
    monkeypatch.undo()
    assert texts("//a") == ["Tariff"]


@pytest.mark.parametrize("selector", ["//td", "td:contains(Crane)", "$..price"])
def test_the_selectors_of_a_document_share_one_budget(monkeypatch, selector):
    monkeypatch.setattr(match, "MAX_SELECTOR_SECONDS", -1)
    with pytest.raises(TooLarge):
        texts(selector)
    assert texts("#m") == ["$40"]


def test_plain_css_loads_no_other_language():
    program = (
        "import sys; from pagewatch.selectors.validation import validate_selectors as v; v('selector', ['a, b > c']);"
        "assert not {'lxml', 'jsonpath', 'pagewatch.selectors.xpath'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("selector", "parts"),
    [
        ("a@href", ("a", "href")),
        ("//a[@id='x']/@href", ("//a[@id='x']", "href")),
        ("./@id", (".", "id")),
        ("//a/@href | //img/@src", ("//a/@href | //img/@src", None)),
        ("$.@type", ("$.@type", None)),
    ],
)
def test_the_attribute_of_a_field(selector, parts):
    assert split_attribute(selector) == parts


def test_selectors_in_several_languages_make_one():
    assert texts(any_of(["xpath://a", "#m"])) == ["Tariff", "$40"]
    assert texts(any_of(["json:name", "$.offers[0].price"])) == ["Boot", "31.00"]
