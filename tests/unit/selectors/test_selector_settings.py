"""Each setting that takes a selector takes every language."""

import json

import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.reading import ReadSettings
from pagewatch.extract.structure import extract_by_structure, validate_field_settings
from pagewatch.page.parsed import Page
from pagewatch.reading.scrape_formats import views
from tests.support.pages import INTRO, URL, html, watched

DATA = {"plans": [{"name": "Solo", "price": 9, "token": "a1"}, {"name": "Team", "price": 29.5, "token": "b2"}]}
PAGE = f"""{INTRO}<table><tr><td><a href="/solo">Solo</a><td>$9<tr><td><a href="/team">Team</a><td>$29.50</table>
<p id="note">Seen 14 times <b>Open</b></p><script type="application/json">{json.dumps(DATA)}</script>"""
FEED = Document(
    URL,
    b"""<rss xmlns:media="http://search.yahoo.com/mrss/"><channel><title>Notices</title>
<item><title>Dredging</title><pubDate>Monday</pubDate><media:content url="/a.jpg" stamp="17"/></item>
<item><title>Regatta</title><pubDate>Friday</pubDate><media:content url="/b.jpg" stamp="18"/></item></channel></rss>""",
    "application/rss+xml",
)
RATES = Document(URL, b'<rates at="9:01"><rate code="EUR">1.08</rate><rate code="GBP">1.27</rate></rates>', "text/xml")
SITE = "https://shop.example"
PLANS = [{"name": "Solo", "price": 9}, {"name": "Team", "price": 29.5}]
PLAN = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}


def extracted(document, **settings):
    validate_field_settings(settings := ReadSettings(**settings))
    return extract_by_structure(Page(document), settings)


@pytest.mark.parametrize(
    ("selector", "ignored", "text"),
    [
        ("//table/tr[2]/td[2]/text()", [], "$29.50"),
        ("//a/@href", [], "/solo\n\n/team"),
        ("td:contains(Team) + td", [], "$29.50"),
        ("json:$.plans[1].price", [], "29.5"),
        ("$.plans[0]", ["$..token"], "- name: Solo\n- price: 9"),
        ("#note", ["//*[@id='note']/text()"], "Open"),
        ("#note", ["xpath://b"], "Seen 14 times"),
    ],
)
def test_the_text_of_a_page(selector, ignored, text):
    assert watched(PAGE, selector=selector, ignore={"selectors": ignored}, noise="off").replace("**", "") == text


@pytest.mark.parametrize(
    "settings",
    [
        {"records": "//table/tr", "fields": {"name": ".//a/text()", "price": "./td[2]"}},
        {"records": "tr:contains('$')", "fields": {"name": "//a", "price": "td:contains('$')"}},
        {"fields": {"name": "//td/a", "price": "//tr/td[2]/text()"}},
        {"records": "$.plans[*]", "fields": {"name": "$.name", "price": "json:price"}},
        {"records": "$.plans[*]"},
        {"fields": {"name": "$.plans[*].name", "price": "$.plans[*].price"}},
    ],
)
def test_the_records_of_a_page(settings):
    assert extracted(html(PAGE), schema=PLAN, **settings) == PLANS


def test_a_link_that_an_xpath_reads_is_absolute():
    assert extracted(html(PAGE), fields={"link": "(//td/a)[2]/@href"}) == {"link": "https://shop.example/team"}


def test_the_tags_of_a_scrape():
    tags = {"include_tags": ["//table/tr/td[2]", "#note"], "exclude_tags": ["b:contains(Open)", "//tr[1]"]}
    page = views(Page(html(PAGE)), only_main_content=False, noise=False, **tags)
    assert "$29.50" in page.markdown and "Seen" in page.markdown and "Open" not in page.markdown + page.html


@pytest.mark.parametrize(
    ("document", "selector", "ignored", "text"),
    [
        (FEED, "//item/pubDate/text()", [], "pubDate: Monday\npubDate: Friday"),
        (FEED, "/rss/channel/item[2]/media:content/@url", [], "url: /b.jpg"),
        (FEED, "item:contains(Regatta) > title", [], "title: Regatta"),
        (RATES, "//rate[@code='GBP']", ["//@code"], "rate: 1.27"),
        (Document(URL, json.dumps(DATA).encode(), "application/json"), "json:plans[0].price", [], "plans[].price: 9"),
    ],
)
def test_the_text_of_other_documents(document, selector, ignored, text):
    assert watched(document, selector=selector, ignore={"selectors": ignored}, noise="off") == text


def test_the_fields_of_xml():
    pictures = [{"title": "Dredging", "picture": f"{SITE}/a.jpg"}, {"title": "Regatta", "picture": f"{SITE}/b.jpg"}]
    assert extracted(FEED, fields={"title": "title", "picture": "./media:content/@url"}) == pictures
    assert extracted(RATES, fields={"pound": "//rate[@code='GBP']"}) == {"pound": "1.27"}
    rates = extracted(RATES, records="//rate", fields={"code": "./@code", "rate": "./text()"})
    assert rates == [{"code": "EUR", "rate": "1.08"}, {"code": "GBP", "rate": "1.27"}]
