import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.errors import BadRequest, TooLarge, Unreadable
from pagewatch.markup.tree import MAX_ATTRIBUTES, MAX_DEPTH, MAX_TAGS
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read, validate_text_settings
from tests.support.pages import EDITS, INTRO, URL, edited, html, watched

OFFER = """<script type="application/ld+json">
{"@type": "Product", "name": "Saw", "offers": {"@type": "Offer", "price": "%s", "priceCurrency": "EUR"}}</script>"""
VARIED = [
    "<h1>Fees for 2031</h1><table><tr><td>Mooring, 12 metres<td>£340"
    "<tr><td><a href=/fees/a.pdf>Full list</a><td>7</table>"
    "<p>Boats that stay for more than 14 nights pay the monthly rate.",
    "<h1>Änderungen</h1><ul><li>Version 4.2 behebt 17 Fehler in der Suche und im Export"
    "<li><a href=/dl?id=9>Laden</a></ul>"
    "<pre>sha256 9f31c07b</pre>",
    "<h1>営業案内</h1><p>営業時間は10時から18時までですが、"
    "年末年始と棚卸しの日は休業とさせていただきます。<a href=/map>地図</a>",
    "<main><h2>Политика</h2><blockquote>Мы храним данные заказов 6 лет и не передаём их третьим лицам</blockquote>"
    "<dl><dt>Связь<dd><a href=https://help.example/ru/contact>Форма 3</a></dl></main>",
]


def test_a_page_has_its_title_and_description():
    document = html("<title> Saws\n</title><meta name=Description content='All saws'>" + INTRO)
    reading = read(Page(document), TextSettings())
    assert (reading.kind, reading.title, HtmlPage(document).description) == ("html", "Saws", "All saws")


def test_all_matches_count_once_in_page_order():
    page = "<div class=a>one<p class=b>two</p></div><p>no</p><span class='a b'>three</span><span class=b>four</span>"
    assert watched(page, selector=".b, .a") == "one\n\ntwo\n\nthree\n\nfour"


def test_selected_rows_and_cells_are_read():
    page = "<table><tr><td>a<td>b<tr><td>c<td>d</table>"
    assert watched(page, selector="tr") == "| a | b |\n| --- | --- |\n| c | d |"
    assert watched(page, selector="td:last-child") == "b\n\nd"


@pytest.mark.parametrize(
    ("selector", "expected"), [("title", "Saws"), ("meta[name=v]", "4.2"), ("#n", "7"), ("script", "n = 3")]
)
def test_what_is_otherwise_skipped_is_read_when_selected(selector, expected):
    page = f"<title>Saws</title><meta name=v content=4.2>{INTRO}<input id=n value=7><script>n = 3</script>"
    assert watched(page, selector=selector) == expected


def test_ignored_selectors_are_dropped_and_reported():
    reading = read(
        Page(html("<p>Tide <b>9</b> high<p class=x>Sunny")), TextSettings(ignore=Ignore(selectors=["b", ".x", ".none"]))
    )
    assert reading.text == "Tide high"
    assert reading.dropped == [("ignore.selectors", text) for text in ("9", "Sunny")]


def test_structured_prices_count_unless_a_part_is_selected():
    assert "71.25" in watched(OFFER % "71.25" + INTRO)
    assert "71.25" not in watched(OFFER % "71.25" + INTRO, selector="p")


@pytest.mark.parametrize(
    ("page", "selector", "code"),
    [
        (" \n", None, "empty_body"),
        ("<html><body><div></div>", None, "empty_body"),
        (INTRO, "#gone", "selector_no_match"),
        (INTRO + "<p id=price> </p>", "#price", "selector_no_match"),
        (INTRO, "$.price", "selector_no_match"),
        ("<title>Just a moment...</title><p>Checking your browser before you go on.", "#price", "bot_challenge"),
    ],
)
def test_nothing_to_watch_is_an_error(page, selector, code):
    with pytest.raises(Unreadable) as caught:
        read(Page(html(page)), TextSettings(selector=selector))
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("encoding", "declared", "head"),
    [
        ("utf-8-sig", "text/html; charset=latin1", ""),
        ("utf-16", "text/html", ""),
        ("shift_jis", "text/html", "<META CHARSET=Shift_JIS>"),
        ("euc_jp", "TEXT/HTML; Charset=EUC-JP", ""),
    ],
)
def test_encodings(encoding, declared, head):
    assert watched(Document(URL, f"<html>{head}<p>販売中".encode(encoding), declared)) == "販売中"


def test_bytes_that_are_not_utf8_are_replaced():
    assert watched(Document(URL, b"<p>a\xff<a href='/\xfe'>b</a>", "text/html; charset=utf-8")).startswith("a\ufffd[b]")


@pytest.mark.parametrize(
    "page",
    [
        "<div>" * 100_000,
        "<span>" * (MAX_DEPTH + 1),
        "<br>" * (MAX_TAGS + 1),
        "<p " + " ".join(f"a{n}" for n in range(2 * MAX_ATTRIBUTES)) + ">a",
        "<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>a" * 3000,
        "<p>Row" * 100_001,
    ],
    ids=len,
)
def test_past_the_limits_a_page_is_refused(page):
    with pytest.raises(TooLarge, match="Watch a"):
        read(Page(html(page)), TextSettings())


def test_a_script_that_looks_like_a_crowded_tag_is_read():
    assert watched("<script>a<b " + "c " * 5 * MAX_ATTRIBUTES + "</script><p>Ferry at 9") == "Ferry at 9"


def test_long_pages_that_only_look_deep_are_read():
    script = "<script>" + r"'<div>a<\/div>'," * 15_000 + "</script>"
    assert watched(script + "<table>" + "<tr><td><div>a</td></tr>" * 6000).count("a") == 6000


@pytest.mark.parametrize(
    ("scope", "setting"),
    [
        (TextSettings(selector="div["), "selector"),
        (TextSettings(selector="$.a["), "selector"),
        (TextSettings(ignore=Ignore(selectors=["p", ">>"])), "ignore.selectors"),
        (TextSettings(ignore=Ignore(patterns=["(?<=a)b"])), "ignore.patterns"),
        (TextSettings(ignore=Ignore(patterns=[r"\pL{900}"])), "ignore.patterns"),
    ],
)
def test_a_bad_scope_names_its_setting(scope, setting):
    with pytest.raises(BadRequest, match=f"^{setting}: "):
        validate_text_settings(scope)


@pytest.mark.parametrize("kind", EDITS[:3])
@pytest.mark.parametrize("page", VARIED, ids=range(len(VARIED)))
def test_every_seeded_edit_changes_one_line(page, kind):
    for seed in range(15):
        before, after, edit = edited(html(page), kind, seed)
        pairs = zip(watched(before).split("\n"), watched(after).split("\n"), strict=True)
        assert sum(old != new for old, new in pairs) == 1, edit


def test_a_page_is_read_once_under_each_of_its_settings():
    page = Page(html("<h1>Hours</h1><p id=open>Open daily</p>"))
    whole = read(page, TextSettings())
    assert read(page, TextSettings(selector="#open")).text == "Open daily"
    assert read(page, TextSettings()) is whole
