import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.domain.reading import ReadSettings
from pagewatch.errors import Unreadable
from pagewatch.page.hashes import markup_hash
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.pages import INTRO, URL, html


def same(markup, **recipe):
    first, second = (markup_hash(Page(html(INTRO + markup.replace("@", n))), ReadSettings(**recipe)) for n in "12")
    return first == second


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- served by web-@ -->",
        "\n<script nonce='@'>if (a < @) go('<b>')</script><style>.a@ {}</style>",
        '<link rel="stylesheet" href="/a.css?v=@"><meta name="csrf-token" content="@"/>',
        '<form><input value="@" type="hidden"></form>',
    ],
)
def test_what_is_never_read_does_not_count(markup):
    assert same(markup)
    assert same(markup, selector=".link p")


@pytest.mark.parametrize(
    "markup",
    [
        "<p>@</p>",
        '<script type="application/ld+json">{"price": @}</script>',
        '<meta name="product:price:amount" content="@">',
        '<link itemprop="availability" href="@">',
        '<input type="submit" value="@">',
        "<!-->@<!-- -->",
        "<!-- --!>@ -->",
        "<script></SCRIPT>@<script></script>",
        "<svg><script /></svg>@<script></script>",
        '<img alt="<!--"><p>@</p><!-- -->',
        "<xmp><!-- @ --></xmp>",
        "<textarea readonly>@</textarea>",
        '<script type="application&#x2F;ld&#x2B;json">{"price": @}</script>',
        '<meta name="&#112;rice" content="@">',
        '<input readonly value="@ type=hidden">',
        '<input type=text type=hidden readonly value="@">',
        '<img src=/a alt="<b><!--@-->">',
        "<title><b><!--@--></title>",
        "<svg><script><p>@</p></script></svg>",
        "<script><!--<script></script><!--</script>@-->",
    ],
)
def test_what_may_be_read_counts(markup):
    assert not same(markup)


@pytest.mark.parametrize(
    "selector",
    ["script", "#data", ".data", "body > *", ":last-child", "[id] + p", "//*[2]", "json:$.a", "p:contains(1)"],
)
def test_a_script_counts_if_a_selector_may_read_it(selector):
    assert not same("<script id=data class=data>@</script>", selector=selector)
    assert not same("<script id=data class=data>@</script>", ignore={"selectors": [selector]})


def test_a_script_counts_if_fields_are_tracked():
    assert not same("<script>@</script>", schema="product")


def test_a_script_does_not_count_under_a_selector_that_cannot_reach_it():
    assert same("<svg><title>a</title></svg><script>go('<b>', @)</script>", selector="main > div:nth-child(2) .price")


def test_the_encoding_counts():
    first, second = (
        Document(URL, b'<meta name=a charset="%b"><p>caf\xe9 \xe8</p>' % name, "text/html")
        for name in (b"latin2", b"koi8-r")
    )
    assert markup_hash(Page(first), ReadSettings()) != markup_hash(Page(second), ReadSettings())


def test_all_of_other_kinds_counts():
    first, second = (Document(URL, b'{"a": "<b><!-- %d -->"}' % n, "application/json") for n in (1, 2))
    assert markup_hash(Page(first), ReadSettings()) != markup_hash(Page(second), ReadSettings())


# The two versions of a page differ at each "@". The other parts change the context in which the parser meets them.
EDITED = [
    *("<script>@</script>", "<script id=a>@</script>", "<script class=b><p>@</p></script>", "<style>@</style>"),
    *("<!--@-->", "<!--<p>@-->", "<input type=hidden id=a value=@>", "<meta name=c class=b content=@>"),
    *("<link href=/@>", "<input readonly value=@>", "<SCRIPT/>@", '<script>{"a": @}</script>'),
    '<script type="application&#47;ld+json">{"\\u0040type": "Offer", "price": @}</script>',
]
CONTEXTS = [
    *(
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "<p>",
        "<p id=a>",
        "<div class=b>",
        "</div>",
        "<svg>",
        "</svg>",
        "<math>",
    ),
    *("<svg><text>", "<textarea readonly>", "<textarea id=a>", "<title>", "<select><option>", "<button disabled>"),
    *(
        "<noscript>",
        "<xmp>",
        "<iframe>",
        "<table><tr><td>",
        "<img src=/a alt='",
        "'>",
        "<![CDATA[",
        "]]>",
        "<b",
        "words",
    ),
    *("<div hidden>", "<div class=ad-slot>", "<nav><a href=/a>", "<template shadowrootmode=open>", "<label for=a>"),
]
SELECTORS = [None, "#a", ".b", "div", "p + *", "body > :nth-child(3)", "p:last-child", "[id]", "//*[@id]", "json:$.a"]


def reading(document, recipe):
    try:
        return read(Page(document), recipe)
    except Unreadable as error:
        return error.code


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(CONTEXTS), max_size=4),
    st.lists(st.sampled_from(EDITED), min_size=1, max_size=2),
    st.lists(st.sampled_from(CONTEXTS), max_size=2),
    st.sampled_from(SELECTORS),
    st.booleans(),
)
def test_equal_hashes_give_equal_readings(before, edited, after, selector, is_ignored):
    recipe = (
        ReadSettings(ignore={"selectors": [selector]}) if selector and is_ignored else ReadSettings(selector=selector)
    )
    first, second = (html(INTRO + "".join([*before, *edited, *after]).replace("@", n)) for n in "12")
    if markup_hash(Page(first), recipe) == markup_hash(Page(second), recipe):
        assert reading(first, recipe) == reading(second, recipe)


def test_a_comment_before_the_doctype_does_not_count():
    first, second = (
        markup_hash(Page(html(f"<!-- cached at {n} -->\n<!doctype html>{INTRO}")), ReadSettings()) for n in "12"
    )
    assert first == second
