import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.formats.text_of import text_of
from pagewatch.page.parsed import Page

FOG = "<item><title>Fog</title><link>/fog</link></item>"


def feed(inside="", after=FOG):
    return f"<rss><channel><item><title>Pier</title>{inside}</item>{after}</channel></rss>"


def read(markup, dropped=None, **settings):
    page = Page(Document("https://a.test/", markup.encode(), "application/rss+xml"))
    return text_of(page, TextSettings(**settings), dropped).split("\n")


@pytest.mark.parametrize("junk", ['<script src="/a.js"></script>', "\nWarning: no cache <b>on line 4", "</rss>", "\0"])
def test_what_a_server_appends_is_passed_over(junk):
    assert read(feed() + junk) == ["- Pier", "- [Fog](/fog)"]
    assert read("<urlset><url><loc>/a</loc></url></urlset>" + junk) == ["- /a"]


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        ("<thumb><640x480>a.png</640x480></thumb>", "thumb: <640x480>a.png</640x480>"),
        ("<description>Shut<br>today</description>", "Shut today"),
        ("<description><p>Shut <b>today</description>", "Shut today"),
        ("<description>Shut</b> today</description>", "Shut today"),
        ("<description>Boats < 5 m ]]> free</description>", "Boats < 5 m ]]> free"),
        ("<description><a href=/map>Map</a></description>", "(/map) Map"),
        ('<a x="1" x="2"/>', 'item: <a x="1" x="2"/>'),
        ("<description>Shut&#0;&#55357;&#56832;</description>", "Shut 😀"),
    ],
)
def test_one_bad_tag_costs_no_item_and_no_text(inside, shown):
    assert read(feed(inside)) == [f"- Pier · {shown}", "- [Fog](/fog)"]


def test_an_item_without_its_end_tag_does_not_swallow_the_next():
    assert read(feed().replace("</item>", "", 1)) == ["- Pier", "- [Fog](/fog)"]


@given(st.integers(5, 130), st.sampled_from(["", "<script></script>"]))
def test_a_feed_that_is_cut_off_is_an_error(length, junk):
    with pytest.raises(Unreadable, match="not valid XML"):
        read(feed("<description><![CDATA[</rss>]]></description>")[:length] + junk)


def test_items_after_the_end_are_an_error_since_they_would_go_unwatched():
    with pytest.raises(Unreadable, match="not valid XML"):
        read(feed() + feed())


@pytest.mark.parametrize("attributes", ['type="application/octet-stream"', 'type="text/html" mode="base64"'])
def test_base64_text_is_decoded(attributes):
    encoded = base64.encodebytes("<b>Café</b> shut".encode()).decode()
    assert read(f"<feed><entry><content {attributes}>{encoded}</content></entry></feed>") == ["- Café shut"]


def test_base64_that_is_no_text_stays_as_it_is():
    assert read('<feed><entry><content type="image/png">iVBORw0K</content></entry></feed>') == ["- iVBORw0K"]


@pytest.mark.parametrize(
    ("tag", "rule"),
    [("pubDate", "item-dates"), ("dc:date", "item-dates"), ("guid", "item-ids"), ("slash:comments", "counter")],
)
def test_what_a_rule_leaves_out_is_reported_and_shows_without_the_rule(tag, rule):
    markup, dropped = feed(f"<{tag}>7</{tag}>"), []
    assert read(markup, dropped)[0] == "- Pier"
    assert dropped == [(rule, f"[Pier] {tag}: 7")]
    assert read(markup, rules_off=[rule])[0] == read(markup, noise="off")[0] == f"- Pier · {tag}: 7"


def test_dates_and_ids_that_are_the_news_stay():
    assert read(feed("<event:date>4 May</event:date>"))[0] == "- Pier · event:date: 4 May"
    assert read(feed("<guid>https://a.test/1</guid>"))[0] == "- [Pier](https://a.test/1)"
    assert read(feed(after="<item><guid>7</guid></item>"))[1] == "- guid: 7"
    assert read(feed("<pubDate>Monday</pubDate>"), selector="pubDate") == ["pubDate: Monday"]


def test_a_feed_with_too_many_tags_is_not_repaired(monkeypatch):
    monkeypatch.setattr("pagewatch.formats.xml_repair.MAX_REPAIRED_TAGS", 10)
    with pytest.raises(Unreadable, match="not valid XML"):
        read(feed() + "junk")
