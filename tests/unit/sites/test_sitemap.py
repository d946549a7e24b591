import pytest

from pagewatch.domain.document import Document
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import xml_tree
from pagewatch.sites import sitemap
from pagewatch.sites.sitemap import Sitemap, read_sitemap

PAGES = ["https://a.test/a?b=1&c=2", "https://a.test/d"]
XML = b"""<urlset><url><image:image><image:loc>/a.png</image:loc></image:image><loc>
 https://a.test/a?c=2&b=1 </loc></url><url><loc><![CDATA[/d]]></loc></url><url><loc>/d#top</loc></url><url/></urlset>"""
TEXT = "\ufeff" + "\r\n\r\n".join(PAGES)
FEED = f'<feed><link href="/"/><entry><link href="{PAGES[0]}"/></entry><entry><link href="/d"/></entry></feed>'


def read(body):
    return read_sitemap(Document("https://a.test/sitemap", body, "text/html"))


@pytest.mark.parametrize("body", [XML, XML + b"<script></script>", TEXT.encode(), FEED.encode()])
def test_every_form_gives_the_same_pages(body):
    assert read(body) == Sitemap(PAGES, [])


def test_an_index_and_an_empty_sitemap():
    assert read(b"<sitemapindex><sitemap><loc>/d</loc></sitemap></sitemapindex>") == Sitemap([], PAGES[1:])
    assert read(b"<urlset/>") == Sitemap([], [])


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"Not found",
        b"<html><a href='https://a.test/'>Home</a></html>",
        b'<?xml version="1.0"?><Error>AccessDenied</Error>',
        b"<urlset><url/></urlset>",
        XML[:-9],
    ],
)
def test_a_broken_sitemap_is_an_error_and_never_an_empty_site(body):
    with pytest.raises(Unreadable):
        read(body)


def test_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_SITEMAP_ENTRIES", 1)
    with pytest.raises(TooLarge):
        read(XML)


@pytest.mark.parametrize(
    "extra",
    [
        '<xhtml:link rel="alternate" hreflang="de" href="https://a.test/de"/>',
        '<link xmlns="http://www.w3.org/1999/xhtml" hreflang="de" href="https://a.test/de"></link>',
        "<image:image><image:loc><![CDATA[/a.png]]></image:loc></image:image>",
    ],
)
def test_translations_and_pictures_do_not_count_towards_the_limit_on_elements(monkeypatch, extra):
    monkeypatch.setattr(xml_tree, "MAX_ELEMENTS", 10)
    assert read(f"<urlset><url>{extra * 20}<loc>/d</loc></url></urlset>".encode()).pages == PAGES[1:]
