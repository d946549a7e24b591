"""Invented pages."""

import pytest

from pagewatch.domain.document import Document
from pagewatch.errors import Unreadable
from pagewatch.page.parsed import Page
from pagewatch.walls.substitutes import refuse_substitute
from tests.support.pages import URL, html

MENU = "<nav><a href=/a>Boats</a><a href=/b>Crews</a><a href=/c>Races</a></nav>"
STORY = "".join(f"<p>In week {n} the club rowed from the old bridge to the weir and back again.</p>" for n in range(9))
SIGN_IN = "<form><input name=u><input type=password><button>Tovább</button></form>"


def site(content, title="Rowing club"):
    return f"<html><head><title>{title}</title></head><body>{MENU}<div><h1>Log</h1>{content}</div></body></html>\n"


def bare(words):
    return f"<html><head><title>Notice</title></head><body><h2>Nem elérhető</h2><p>{words}</p></body></html>"


def verdict(before, now):
    try:
        refuse_substitute(Page(html(before)), Page(html(now)))
    except Unreadable as error:
        return error.code
    return "page"


def test_a_page_that_is_cut_off_anywhere_in_its_content_is_refused():
    before, now = site(STORY), site(STORY.replace("week 0", "week X"))
    assert {verdict(before, now[:end]) for end in range(7, now.index("</body>"))} == {"incomplete_response"}


def test_a_fragment_that_is_cut_off_is_refused():
    assert verdict(f"<div>{STORY}</div>", f"<div>{STORY[:120]}") == "incomplete_response"


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (site(STORY), site("<p>No races this year.</p>")),
        (site(STORY), site(STORY[:150]) + "<script>" + "go();" * 40 + "</script>"),
        (site(STORY), f"<!doctype html><title>Rowing club</title>{MENU}<div><p>No races.</div><p>Come in May"),
        ("<p>One<p>Two", "<p>One"),
        ("<div><p>Tickets on sale", "<div><p>Sold out"),
    ],
)
def test_a_page_that_only_gets_shorter_or_omits_closing_tags_is_the_page(before, now):
    assert verdict(before, now) == "page"


def test_a_password_form_in_the_place_of_the_content_is_refused_in_any_language():
    assert verdict(site(STORY), site("<p>Csak tagoknak.</p>" + SIGN_IN)) == "login_wall"


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (STORY, STORY + SIGN_IN),
        (STORY + SIGN_IN, "<p>No races this year.</p>" + SIGN_IN),
        (STORY, f"<p>No races this year.</p><aside>{SIGN_IN}</aside>"),
        (STORY, "<p>Entry now costs £12.</p>" + SIGN_IN),
        (STORY, "<p>Entries are open.</p><form><input type=password><input type=password></form>"),
        ("<p>Booking opens soon.</p>", SIGN_IN),
    ],
)
def test_news_that_comes_with_a_password_form_is_the_page(before, now):
    assert verdict(site(before), site(now)) == "page"


@pytest.mark.parametrize(
    "reference", ["203.0.113.9", "2001:db8:0:1:2:3:4:5", "ID: 7f3a91", "18.5c1f2e17.1900000000.9ab"]
)
def test_a_bare_page_with_a_reference_in_the_place_of_the_site_is_a_block_page(reference):
    assert verdict(site(STORY), bare(f"Hivatkozás {reference}")) == "block_page"


@pytest.mark.parametrize(
    "words",
    [
        f"Nem tölthető le: <a href={URL}>{URL}</a>",
        "A proxy nem válaszol.",
        "Készítette: relay/3.1",
        "Error 503",
        "a.php on line 3",
    ],
)
def test_a_bare_page_in_a_servers_words_is_a_block_page_and_is_quoted(words):
    before = site(STORY + f"<a href={URL}>This page</a>")
    with pytest.raises(Unreadable, match=r"in place of the site.* It said: Nem elérhető"):
        refuse_substitute(Page(html(before)), Page(html(bare(words))))


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (site(STORY), bare("We have moved to https://rowing.example and host our races there.")),
        (site(STORY), site("<p>Our server is being replaced.</p>", title="Pause")),
        (site(STORY), bare("The club has closed after 90 years. Call 0131 555 0100.")),
        (site(STORY), site("<p>The server moves to 203.0.113.9.</p>", title="Moved")),
        (bare(STORY + "203.0.113.9").replace("Notice", "Addresses"), bare("203.0.113.10")),
    ],
)
def test_a_short_page_that_is_the_sites_own_is_the_page(before, now):
    assert verdict(before, now) == "page"


@pytest.mark.parametrize(
    ("now", "code"),
    [
        (site("<p>Sivua ei löytynyt.</p>", title="404 | Rowing club"), "page_not_found"),
        (site("<p>Palaa etusivulle.</p>").replace("Log", "404 - Sivua ei löytynyt"), "page_not_found"),
        (site("<p>Yritä myöhemmin.</p>").replace("Log", "503"), "outage_notice"),
        (site("<p>Bring a bottle.</p>").replace("Log", "500 homes have no water"), "page"),
        (site("<p>Take the train.</p>", title="Route 404 is closed"), "page"),
        (site(STORY).replace("Log", "500"), "page"),
    ],
)
def test_a_lone_status_in_the_place_of_the_content_is_an_error_in_any_language(now, code):
    assert verdict(site(STORY), now) == code


@pytest.mark.parametrize(
    ("before", "now", "code"),
    [
        (site(STORY), site("<div class=spinner></div>").replace("<h1>Log</h1>", ""), "incomplete_response"),
        (site(f"<main>{STORY}</main>"), site("<main></main>"), "incomplete_response"),
        (site(f"<main>{STORY}</main>"), site("<main><img src=/closed.png></main>"), "page"),
        (site(STORY), site(""), "page"),
        (site(STORY), site("<p>Closed.</p>").replace("<h1>Log</h1>", ""), "page"),
        (site("<p>Sold out.</p>"), site("").replace("<h1>Log</h1>", ""), "page"),
    ],
)
def test_a_page_that_has_kept_only_its_menus_is_incomplete(before, now, code):
    assert verdict(before, now) == code


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b'{"status": 500, "error": "No upstream"}', "application/json"),
        (b'<?xml version="1.0"?><Error><Code>No upstream</Code></Error>', "application/xml"),
    ],
)
def test_an_error_in_json_or_xml_in_the_place_of_html_is_refused_and_quoted(body, content_type):
    with pytest.raises(Unreadable, match=r"It said: .*No upstream"):
        refuse_substitute(Page(html(site(STORY))), Page(Document(URL, body, content_type)))


def test_any_other_document_in_the_place_of_html_is_the_page():
    refuse_substitute(Page(html(site(STORY))), Page(Document(URL, b'{"id": "203.0.113.9"}', "application/json")))
