import pytest

from pagewatch.domain.document import Document
from pagewatch.page.parsed import Page
from pagewatch.sites.page_links import canonical_address, find_links

BODY = """<nav hidden><a href="../b">B</a></nav><a href="c?utm_source=x#top">C</a><a href="c/">C</a>
<a href="#top">Top</a><a href="a?v=1">Here</a><a href>None</a><a href="/x" rel="noopener NoFollow">X</a>
<a href="/big.JPG?w=2">Photo</a><a href="/fees.pdf">Fees</a><a href="mailto:a@a.test">Mail</a>
<iframe src="/e"></iframe>"""


def page(head=""):
    return Page(Document("https://a.test/docs/a?v=1", f"<html><head>{head}</head><body>{BODY}".encode(), "text/html"))


def links_to_follow(page):
    return find_links(page).plain


def test_each_other_page_is_listed_once():
    assert links_to_follow(page()) == [f"https://a.test/{path}" for path in ("b", "docs/c", "fees.pdf", "e")]
    assert "https://a.test/new/c" in links_to_follow(page('<base href="/new/">'))
    assert links_to_follow(Page(Document("https://a.test/", b'{"a": "https://a.test/b"}'))) == []


@pytest.mark.parametrize(
    ("name", "content", "follows"),
    [
        ("ROBOTS", "noindex,NOFOLLOW", False),
        ("pagewatch", "none", False),
        ("robots", "noindex, max-image-preview: none", True),
        ("otherbot", "nofollow", True),
    ],
)
def test_the_robots_meta_tag(name, content, follows):
    assert bool(links_to_follow(page(f'<meta name="{name}" content="{content}">'))) == follows


@pytest.mark.parametrize(
    ("targets", "canonical"),
    [
        (["a"], "https://a.test/docs/a"),
        (["/manual/a"], "https://a.test/manual/a"),
        ([], None),
        (["/"], None),
        (["/docs/"], None),
        (["a", "b"], None),
        (["https://staging.a.test/docs/a"], None),
    ],
)
def test_a_canonical_link_counts_only_where_it_can_be_believed(targets, canonical):
    assert canonical_address(page("".join(f'<link rel="canonical" href="{to}">' for to in targets))) == canonical


@pytest.mark.parametrize(
    ("encoding", "href", "address"),
    [
        ("windows-1251", "/ц?tag=цены", "/%D1%86?tag=%F6%E5%ED%FB"),
        ("shift_jis", "?q=価格#価格", "/?q=%89%BF%8Ai"),
        ("iso-8859-1", "/a?q=é€&amp;r=%C3%A9", "/a?q=%E9%80&r=%C3%A9"),
        ("windows-1252", "/a?q=&#1094;", "/a?q=%26%231094%3B"),
        ("utf-16", "/a?q=é", "/a?q=%C3%A9"),
    ],
)
def test_a_query_is_escaped_in_the_encoding_of_its_page(encoding, href, address):
    body = f'<p><a href="{href}">A</a>'.encode("cp1252" if encoding == "iso-8859-1" else encoding)
    document = Document("https://a.test/", body, f"text/html; charset={encoding}")
    assert links_to_follow(Page(document)) == [f"https://a.test{address}"]
