"""Pages that only refresh to their content, or hold it in frames."""

import pytest

from pagewatch.domain.document import PageRequest
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import SiteFailed, TooLarge, Unreadable
from pagewatch.fetch.http.frames import MAX_FRAMES
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.site import Reply, Site

HTML = {"Content-Type": "text/html"}
PROSE = "<p>" + "The club has six courts, and members may book them a week ahead. " * 8 + "</p>"
MENU = "<nav>" + "<a href=/x>Another part of the site</a>" * 40 + "</nav>"


def refresh(content):
    return f'<meta http-equiv="refresh" content="{content}">'


@pytest.fixture
def fetch(web, site):
    site.put("/inner", "<p>Court 2 is free.</p>")

    def fetch(markup, headers=None, **options):
        url = site.put("/", Reply(markup, 200, {**HTML, "ETag": "v1", **(headers or {})}))
        return web.fetch(PageRequest(url, **options), 5)

    return fetch


def text_of(document):
    return read(Page(document), TextSettings()).text


@pytest.mark.parametrize(
    "markup",
    [
        refresh("0; url=/inner") + PROSE,
        refresh("5;URL='inner#top'") + MENU + "<p>We have moved.</p>",
        refresh("0.5, /inner"),
        "<META CONTENT='1 ; Url = /inner' HTTP-EQUIV=Refresh>",
        '<base href="/inner/">' + refresh("0;url=../inner"),
    ],
)
def test_a_stub_is_followed(fetch, site, markup):
    document = fetch(markup)
    assert (document.url, document.redirected, document.etag) == (site.url + "/inner", True, None)


def test_a_refresh_header_is_followed(fetch):
    assert text_of(fetch("", {"Refresh": "0;url=/inner"})) == "Court 2 is free."


@pytest.mark.parametrize(
    "markup",
    [
        refresh("30"),
        refresh("0; url=/"),
        refresh("5; url=/?t=123") + "<p>Queue: 4</p>",
        refresh("900; url=/inner") + "<p>Balance: $10</p>",
        refresh("5; url=/inner") + PROSE,
        refresh("0; url=myapp://open"),
        f"<head><noscript><img src=/pixel>{refresh('0; url=/inner')}</noscript></head><p>Open</p>",
        f"<!--[if IE]>{refresh('0; url=/inner')}<![endif]--><p>Open</p>",
        f"<script>document.write('{refresh('0; url=/inner')}')</script>",
        PROSE + "<iframe src=/inner></iframe>",
        "<p>$10</p><noscript><iframe src=/inner></iframe></noscript>",
        "<p>$10</p><iframe src=/inner width=300 height=250></iframe>",
        "<p>$10</p><iframe src=/inner style='display: none'></iframe>",
        "<p>$10</p><div class=d-none><iframe src=/inner></iframe></div>",
        "<p>$10</p><iframe src=/inner class=ad-slot></iframe>",
        "<p>$10</p><footer><iframe src=/inner></iframe></footer>",
        "<h1>Tour</h1><iframe src=/embed/123 width=800 height=450></iframe>",
        "<p>Open</p><iframe src=/></iframe>",
    ],
)
def test_a_page_in_its_own_right_is_returned_as_it_was_sent(fetch, site, markup):
    document = fetch(markup)
    assert (document.body.decode(), document.etag, len(site.requests)) == (markup, "v1", 1)


def test_pages_that_refresh_to_one_another_are_read_at_the_first(fetch, site):
    site.put("/inner", refresh("10; url=/") + "<p>Slide 2</p>")
    assert text_of(fetch(refresh("10; url=/inner") + "<p>Slide 1</p>")) == "Slide 1"


SETS_COOKIE = {"Set-Cookie": "seen=1; Path=/"}


def behind(stub, headers):
    def answer(request):
        if "seen=1" in request.headers.get("cookie", ""):
            return Reply("<p>Court 2 is free.</p>", 200, HTML)
        return Reply(stub, 200, HTML | headers)

    return answer


@pytest.mark.parametrize(
    ("stub", "headers"),
    [
        (refresh("0") + "<p>One moment.</p>", SETS_COOKIE),
        (refresh("3; url=/") + "<p>Egy pillanat.</p>", SETS_COOKIE),
        (refresh("1; url=/?ok=1"), SETS_COOKIE),
        ("", SETS_COOKIE | {"Refresh": "1"}),
        ("<script>window.location.reload(true)</script>", SETS_COOKIE),
        ("<body onload='location.href = location.href'>Hetki.", SETS_COOKIE),
        ("<script>document.cookie = 'seen=1; path=/'; setTimeout(() => location.reload(), 500)</script>Wait", {}),
        ('<script>document.cookie="seen=1;expires="+d.toUTCString();location.replace("/")</script>', {}),
        (refresh("1") + "<script>document.cookie = 'seen=1'</script>", {}),
        (refresh("0; url=/check"), {}),
    ],
)
def test_a_stub_that_sets_a_cookie_is_loaded_again(web, site, stub, headers):
    site.put("/check", Reply(refresh("0; url=/"), 200, HTML | SETS_COOKIE))
    document = web.fetch(PageRequest(site.put("/", behind(stub, headers))), 5)
    assert text_of(document) == "Court 2 is free."


@pytest.mark.parametrize(
    ("stub", "headers"),
    [
        (refresh("0") + "<p>Egy kis türelmet.</p>", SETS_COOKIE),
        (refresh("2") + "<p>One moment.</p>", {}),
        ("<p>Egy kis türelmet.</p>", {"Refresh": "0"}),
        ("<p>Hetki.</p><script>document.cookie = 'key=' + solve(7); location.reload()</script>", {}),
    ],
)
def test_a_stub_that_stays_is_never_read_as_the_page(fetch, stub, headers):
    with pytest.raises(Unreadable, match="only loads itself again"):
        text_of(fetch(stub, headers))


def test_a_short_page_that_reloads_and_renews_its_cookie_is_read(web, site):
    def answer(request):
        return Reply(refresh("5") + "<p>Queue: 4</p>", 200, HTML | {"Set-Cookie": f"n={len(site.requests)}"})

    assert text_of(web.fetch(PageRequest(site.put("/", answer)), 5)) == "Queue: 4"
    assert len(site.requests) == 3


def test_a_script_that_waits_for_the_visitor_is_not_followed(fetch, site):
    script = "<script>function agree() { document.cookie = 'ads=1'; location.reload() }</script>"
    document = fetch(f"<p>Court 2 is free.</p><button onclick=agree()>Fine</button>{script}")
    assert (document.site_cookies, len(site.requests)) == ("", 1)
    assert "Court 2 is free." in text_of(document)


def test_endless_refreshes_end(fetch, site):
    site.put("/inner", lambda request: Reply(refresh(f"0; url=/inner?{len(site.requests)}")))
    with pytest.raises(SiteFailed, match="redirected more than"):
        fetch(refresh("0; url=/inner"))


def test_as_sent_follows_nothing(fetch, site):
    fetch(refresh("0; url=/inner") + "<frameset><frame src=/inner>", as_sent=True)
    assert len(site.requests) == 1


def test_a_frameset_reads_as_one_page_with_each_frames_own_links_and_encoding(fetch, site):
    latin = {"Content-Type": "text/html; charset=iso-8859-1"}
    site.put("/club/top", Reply("<p>Café <a href=menu.html>menu</a></p>".encode("latin-1"), 200, latin))
    site.put("/nested", "<frameset><frame src=inner><frame src=/></frameset>")
    document = fetch("<title>Club</title><FRAMESET><FRAME SRC=club/top><FRAME SRC=nested><NOFRAMES>No</NOFRAMES>")
    assert text_of(document).split("\n\n") == [f"Café [menu]({site.url}/club/menu.html)", "Court 2 is free."]
    assert (document.etag, Page(document).html.title) == (None, "Club")


@pytest.mark.parametrize(
    "markup",
    [
        "<iframe src=/inner></iframe>",
        f"{MENU}<main><h1>Courts</h1><IFRAME src='inner' style='width:100%;height:90vh'></IFRAME></main>",
        f"<style>{'p{}' * 20_000}</style><p>Today:</p><iframe src=/inner height=900></iframe><footer>{PROSE}</footer>",
    ],
    ids=["bare", "with a menu", "in a large theme"],
)
def test_a_frame_that_is_the_content_is_read_in_place(fetch, markup):
    document = fetch(markup)
    assert "Court 2 is free." in text_of(document)
    assert (document.etag, document.body) == (None, fetch(markup).body)


def test_a_frame_may_be_another_kind_of_document(fetch, site):
    site.put("/inner", Reply("Court <b>2</b> is free", 200, {"Content-Type": "text/plain"}))
    assert "Court <b>2</b> is free" in Page(fetch("<iframe src=/inner></iframe>")).html.tree.text()


def test_another_origins_frame_gets_no_secret(web, site):
    with Site() as other:
        url = site.put("/", f"<frameset><frame src={site.put('/a', 'A')}><frame src={other.put('/b', 'B')}>")
        web.fetch(PageRequest(url, (("x-key", "k"),), method="POST", body="q=1"), 5)
    frames = [site.requests[1], *other.requests]
    assert [(r.method, r.body, r.headers.get("x-key")) for r in frames] == [("GET", b"", "k"), ("GET", b"", None)]


def test_a_frame_that_is_gone_is_a_change_and_one_that_fails_is_an_error(fetch, site):
    markup = "<frameset><frame src=/inner><frame src=/other>"
    assert "not found (HTTP 404)" in text_of(fetch(markup))
    with pytest.raises(SiteFailed, match=r"A frame of the page.*404"):
        fetch("<iframe src=/other></iframe>")
    site.put("/other", Reply(status=503))
    with pytest.raises(SiteFailed, match=r"A frame of the page.*503"):
        fetch(markup)


def test_frames_are_limited_in_number_and_in_total_size(fetch, site):
    def frames(count):
        return "<frameset>" + "".join(f"<frame src=/inner?{n}>" for n in range(count))

    with pytest.raises(TooLarge, match="frames"):
        fetch(frames(MAX_FRAMES + 1))
    site.put("/inner", "<!--" + "x" * 6_000_000 + "-->")
    with pytest.raises(TooLarge, match="16 MB"):
        fetch(frames(3))
