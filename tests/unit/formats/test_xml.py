import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats.text_of import text_of
from tests.support.pages import page_of_kind

STOCK = """<stock xmlns:x="urn:x">
  <part sku="B-1"><x:price unit="EUR">4</x:price><link>/b1</link></part>
  <part><name>Nut</name><note>Fits <b>M4</b> only</note></part>
</stock>"""

RSS = """<rss><channel><title>Harbour news</title><lastBuildDate>Monday</lastBuildDate>
<item><title>Fish &amp; chips&nbsp;& more</title><link>https://a.test/2?a=1&b=2</link>
  <description><![CDATA[<p>Was <del>5</del>, see <a class=x href="/menu">the menu</a> &amp; more.</p>]]></description>
  <slash:comments>4</slash:comments><pubDate>Sunday</pubDate><enclosure url="/2.mp3"/></item>
<item><title>Vec&lt;T&gt; tips</title><category>code</category></item>
</channel></rss>"""

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Releases</title><updated>now</updated>
<entry><title type="html">v2 &lt;b&gt;final&lt;/b&gt;</title><link href="/v2"/><author><name>Kit</name></author>
<content type="xhtml"><div><p>Fas<em>ter</em></p><img src="/chart.png"/></div></content></entry></feed>"""


def read(markup, selector=None, ignore=(), kind="xml", noise="on"):
    body = markup if isinstance(markup, bytes) else markup.encode()
    scope = TextSettings(selector=selector, ignore=Ignore(selectors=list(ignore)), noise=noise)
    return text_of(page_of_kind(kind, body), scope).split("\n")


def test_each_element_has_a_line_under_its_records_name():
    assert read(STOCK) == [
        "stock",
        'stock/part[B-1] sku="B-1"',
        'stock/part[B-1]/x:price unit="EUR": 4',
        "stock/part[B-1]/link: /b1",
        "stock/part[Nut]",
        "stock/part[Nut]/name: Nut",
        "stock/part[Nut]/note: Fits M4 only",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "Shift_JIS", "EUC-JP"])
def test_encoding_layout_and_attribute_order_are_no_change(encoding):
    saved = (
        f'<?xml version="1.0" encoding="{encoding}"?>\r\n<a y=\'2\' x="1">\r\n <b><![CDATA[在庫]]></b><!-- c --></a>'
    )
    assert read(saved.encode(encoding)) == ['a x="1" y="2"', "a/b: 在庫"]


@pytest.mark.parametrize(
    ("selector", "ignore", "lines"),
    [
        ("part > link", [], ["link: /b1"]),
        (r"[sku='B-1'] x\:price", [], ['x:price unit="EUR": 4']),
        ("note, b", ["b", "absent"], ["note: Fits only"]),
        ("part:has(name)", ["note"], ["part[Nut]", "part[Nut]/name: Nut"]),
    ],
)
def test_selectors_are_css(selector, ignore, lines):
    assert read(STOCK, selector, ignore) == lines


@pytest.mark.parametrize("selector", ["absent", "body", "$.stock"])
def test_a_selector_that_finds_nothing_is_an_error(selector):
    with pytest.raises(Unreadable) as error:
        read(STOCK, selector)
    assert error.value.code == "selector_no_match"


def test_a_sitemap_is_its_addresses_in_no_order():
    sitemap = "<urlset><url><loc>/b</loc><lastmod>2031-01-02</lastmod></url><url><loc>/a</loc></url></urlset>"
    assert read(sitemap) == ["- /a", "- /b · lastmod: 2031-01-02"]
    assert read(sitemap, ignore=["lastmod"], noise="off") == ["- /b", "- /a"]


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert read(doctype + "<a><b>&e12; &file;</b></a>")[1] == "a/b: &e12; &file;"


@pytest.mark.parametrize("markup", [STOCK[:-9], "<a><b></a>", "<a/><a/>", '<!DOCTYPE a SYSTEM "[" ><a/>'])
def test_damaged_xml_is_an_error(markup):
    with pytest.raises(Unreadable, match="not valid XML"):
        read(markup)


def test_deep_nesting_is_refused():
    assert len(read("<a>" * 200 + "</a>" * 200, "a")) == 200
    with pytest.raises(TooLarge, match="nests"):
        read("<a>" * 100_000 + "</a>" * 100_000)


@pytest.mark.parametrize(
    ("inside", "times", "selector"), [("<b/>", 500_001, None), ("&", 2_000_001, None), ("<b/>", 60_000, "b ~ c")]
)
def test_too_much_markup_is_refused(inside, times, selector):
    with pytest.raises(TooLarge):
        read(f"<a>{inside * times}</a>", selector)


def test_a_feed_is_one_item_a_line():
    assert read(RSS, kind="feed") == [
        "# Harbour news",
        "- [Fish & chips & more](https://a.test/2?a=1&b=2) · Was ~~5~~, see (/menu) the menu & more."
        ' · enclosure url="/2.mp3"',
        "- Vec<T> tips · category: code",
    ]
    assert read(ATOM, kind="feed") == ["# Releases", "- [v2 final](/v2) · Faster (/chart.png) · name: Kit"]


def test_build_dates_and_counters_count_only_with_noise_off():
    rebuilt = RSS.replace("Monday", "Tuesday").replace(">4<", ">5<")
    assert read(rebuilt, kind="feed") == read(RSS, kind="feed")
    assert len(set(read(rebuilt, kind="feed", noise="off")) - set(read(RSS, kind="feed", noise="off"))) == 2


def test_selectors_apply_to_feeds():
    assert read(RSS, "item:has(category)", ["category"], kind="feed") == ["- Vec<T> tips"]
    assert read(RSS, "item > title", kind="feed") == ["title: Fish & chips & more", "title: Vec<T> tips"]


@given(
    st.sampled_from([STOCK, RSS, ATOM]), st.integers(0, 400), st.integers(0, 9), st.text('<>&;#x/![]"=\0a1', max_size=5)
)
def test_any_damage_gives_text_or_one_of_our_errors(markup, at, length, junk):
    try:
        assert read(markup[:at] + junk + markup[at + length :], "*", kind="xml" if markup is STOCK else "feed")
    except Unreadable as error:
        assert error.code == "invalid_xml"
