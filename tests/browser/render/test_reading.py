"""What a render returns, and when."""

import pytest

from pagewatch.errors import BadRequest, SiteFailed
from pagewatch.markup.tree import parse
from tests.browser.render.visitor import data, named, redirect, script, shows, text_of
from tests.support.site import Reply


def test_a_render_is_utf8_html_with_a_screenshot(visitor, site):
    page = "<meta charset=windows-1252><title>Café</title><body><script>document.write('<p>Thé: 5 €')</script>"
    document = visitor.fetch(site.put("/", Reply(page.encode("cp1252"), headers={"Content-Type": "text/html"})))
    assert (document.rendered, document.status, document.redirected) == (True, 200, False)
    assert "<title>Café</title>" in document.body.decode()
    assert text_of(document) == "Thé: 5 €"
    assert document.screenshot.startswith(b"\xff\xd8\xff")


def test_a_page_that_declares_no_encoding_is_utf8(visitor, site):
    page = Reply("<p>Le thé coûte 5 €, et le café coûte 4 €.", headers={"Content-Type": "text/html"})
    assert visitor.text(site.put("/", page)) == "Le thé coûte 5 €, et le café coûte 4 €."


def test_shadow_trees_and_frames_are_read_in_place(visitor, site, other_site):
    other_site.put("/jobs/board", "<title>Board</title><a href=1>Welder</a><iframe srcdoc='<p>Nested'></iframe>")
    page = f"""<p>Before</p><price-tag id=tag><b slot=amount>$39</b><i slot=nowhere>Unused</i></price-tag>
    <iframe src="{named(other_site, "shop.test")}/jobs/board"></iframe>
    <iframe width=1 height=1 srcdoc="Pixel"></iframe><iframe sandbox srcdoc="Boxed"></iframe><p>After</p>
    <script>tag.attachShadow({{mode: 'closed'}}).innerHTML = 'Pro: <slot name=amount></slot> a month'</script>"""
    document = visitor.fetch(site.put("/", page))
    assert text_of(document) == "Before Pro: $39 a month Welder Nested Boxed After"
    assert parse(document).css_first("a").attrs["href"] == f"{named(other_site, 'shop.test')}/jobs/1"


def test_a_frameset_is_read_as_one_page(visitor, site):
    site.put("/left", "Menu")
    site.put("/right", "Timetable")
    page = '<frameset cols="20%,80%"><frame src=/left><frame src=/right></frameset>'
    assert visitor.text(site.put("/", page)) == "Menu Timetable"


def test_what_css_hides_is_left_out_but_collapsed_panels_are_kept(visitor, site):
    page = """<style>.off, .tab-pane, #second, .body { display: none } .ghost { visibility: hidden }</style>
    <p>Shown</p><p class=off>Sold out</p><p class=ghost>Ghost <b style="visibility: visible">Peeks</b></p>
    <div style="display: contents">Contents</div><noscript>Enable scripts</noscript><dialog>Closed dialog</dialog>
    <div class="modal off"><div role=tabpanel>Tab of a dialog</div></div>
    <div class=tab-pane>Reviews</div><a href=#second>More</a><div id=second>Details</div>
    <button aria-expanded=false>Why?</button><div class=body>Because</div>
    <button aria-expanded=false aria-haspopup=true>Account</button><div class=body>Sign out</div>
    <details><summary>Terms</summary>Thirty days</details><select><option>S<option>M</select>"""
    expected = "Shown Peeks Contents Reviews More Details Why? Because Account Terms Thirty days S M"
    assert visitor.text(site.put("/", page)) == expected


def test_content_that_waits_for_the_visitor_to_scroll_is_read(visitor, site):
    site.put("/frame", "Lazy")
    page = """<p style="height: 9000px">Top</p><div style="visibility: hidden"><p>Fades</p></div>
    <div style="visibility: hidden; position: absolute"><p>Tooltip</p></div>
    <section style="content-visibility: auto"><p>Deferred</p><p hidden>Unused</p></section>
    <iframe loading=lazy src=/frame></iframe>"""
    assert visitor.text(site.put("/", page)) == "Top Fades Deferred Lazy"


def test_headers_that_were_copied_from_a_browser_work(visitor, site):
    site.put("/price", data({"price": "$39"}))
    headers = {"Referer": "https://search.example/?q=1", "Origin": "https://search.example", "Accept": "text/html"}
    others = {"Accept-Encoding": "gzip", "Sec-Fetch-Mode": "navigate", "Priority": "u=0, i", "Keep-Alive": "300"}
    document = visitor.fetch(site.put("/", shows("/price")), headers=headers | others)
    assert text_of(document) == "Plans $39"
    assert {name: site.requests[0].headers.get(name.lower()) for name in headers} == headers
    with pytest.raises(BadRequest, match="cannot send Range"):
        visitor.fetch(site.url, headers={"Range": "bytes=0-9"})


def test_data_for_extraction_and_struck_prices_survive(visitor, site):
    page = """<meta property=og:title content=Kettle><style>.was { text-decoration: line-through }</style>
    <span class=was>$49</span><div hidden><meta itemprop=sku content=K1><span itemprop=price>39</span></div>
    <script>const tag = Object.assign(document.createElement('script'), {type: 'application/ld+json'});
    tag.text = JSON.stringify({name: '</' + 'script><h1>Kettle'}); document.head.append(tag)</script>"""
    tree = parse(visitor.fetch(site.put("/", page)))
    assert tree.css_first("[type='application/ld+json']").text() == '{"name":"\\u003c/script><h1>Kettle"}'
    assert [node.attrs["content"] for node in tree.css("meta")] == ["Kettle", "K1"]
    assert tree.css_first("[itemprop=price][hidden]").text() == "39"
    assert "line-through" in tree.css_first(".was").attrs["style"]


@pytest.mark.parametrize(
    "code",
    [
        "setTimeout(load, 1500)",
        "setTimeout(() => setTimeout(load, 600), 600)",
        "out.textContent = 'Loading…'; setTimeout(load, 6000)",
        "setInterval(load, 1000)",
        "import('/late.js').then(load)",
        "new Worker('/worker.js').onmessage = event => out.textContent = event.data",
        "setInterval(() => document.title = Math.random(), 50); load()",
        "fetch('/never'); load()",
    ],
)
def test_content_is_waited_for(visitor, site, code):
    site.put("/price", data({"price": "$39"}, delay=0.6))
    site.put("/never", Reply(delay=120))
    site.put("/late.js", Reply("", headers={"Content-Type": "text/javascript"}, delay=1))
    site.put("/worker.js", script("fetch('/price').then(r => r.json()).then(d => postMessage(d.price))"))
    load = "const load = () => fetch('/price').then(r => r.json()).then(d => out.textContent = d.price)"
    assert visitor.text(site.put("/", f"<h1>Plans</h1><p id=out></p><script>{load}; {code}</script>")) == "Plans $39"


def test_a_blank_page_is_given_time_for_work_that_shows_no_activity(visitor, site):
    code = "AbortSignal.timeout(1000).onabort = () => document.body.append('Ready')"
    assert visitor.text(site.put("/", f"<body><script>{code}</script>")) == "Ready"


def test_a_caller_can_ask_for_a_longer_wait(visitor, site):
    site.put("/slow.js", Reply("", headers={"Content-Type": "text/javascript"}, delay=2))
    code = "setTimeout(() => out.textContent = 'Late', 3500)"
    url = site.put("/", f"<p id=out>Early</p><script src=/slow.js></script><script>{code}</script>")
    assert visitor.text(url, wait_ms=3600) == "Late"


def test_a_page_whose_data_never_comes_fails_and_is_not_read_as_loading(visitor, site):
    site.put("/price", Reply(delay=120))
    with pytest.raises(SiteFailed, match="loading") as caught:
        visitor.fetch(site.put("/", shows("/price", before="out.textContent = 'Loading...'")), timeout=8)
    assert caught.value.code == "timeout"


@pytest.mark.parametrize("status", [403, 503])
def test_a_page_left_waiting_by_a_failed_request_fails_with_that_status(visitor, site, status):
    site.put("/price", Reply("", status))
    with pytest.raises(SiteFailed, match=f"HTTP {status}"):
        visitor.fetch(site.put("/", shows("/price", before="out.textContent = 'Loading...'")))


def test_a_page_that_shows_only_a_placeholder_is_not_a_version(visitor, site):
    with pytest.raises(SiteFailed, match="never got past"):
        visitor.fetch(site.put("/", "<div id=root>Loading…</div><footer>Open daily</footer><script>null.x</script>"))


def test_redirects_by_the_site_and_by_scripts_are_followed(visitor, site):
    site.put("/middle", "<script>location.replace('/end')</script>")
    site.put("/end", "<p>Arrived")
    document = visitor.fetch(site.put("/", redirect("/middle")))
    assert (text_of(document), document.url, document.redirected) == ("Arrived", f"{site.url}/end", True)


def test_a_fragment_reaches_the_page(visitor, site):
    url = site.put("/", "<body><script>document.write(location.hash)</script>")
    document = visitor.fetch(url + "#/pricing")
    assert (text_of(document), document.redirected) == ("#/pricing", False)


@pytest.mark.parametrize("body", ["", "<h1>Slow down</h1>"])
def test_an_error_status_fails_as_it_does_without_a_browser(visitor, site, body):
    url = site.put("/", Reply(body, 429, {"Retry-After": "120", "Content-Type": "text/html"}))
    with pytest.raises(SiteFailed, match="HTTP 429 Too Many Requests") as caught:
        visitor.fetch(url)
    assert (caught.value.code, caught.value.site_status, caught.value.retry_after) == ("http_error", 429, 120)


def test_a_demand_for_a_password_is_an_error_status(visitor, site):
    with pytest.raises(SiteFailed, match="HTTP 401"):
        visitor.fetch(site.put("/", Reply("No", 401, {"WWW-Authenticate": 'Basic realm="x"'})))


@pytest.mark.parametrize(
    ("url", "code"), [("http://nowhere.test/", "dns_failed"), ("http://127.0.0.1:1234/", "connect_failed")]
)
def test_a_site_that_cannot_be_reached_names_the_cause(visitor, url, code):
    with pytest.raises(SiteFailed) as caught:
        visitor.fetch(url)
    assert caught.value.code == code


@pytest.mark.parametrize(
    "headers",
    [{"Content-Type": "application/json"}, {"Content-Type": "text/csv", "Content-Disposition": "attachment"}],
)
def test_a_file_is_fetched_as_it_is(visitor, site, headers):
    document = visitor.fetch(site.put("/", Reply("[1,2]", headers=headers)))
    assert (document.body, document.rendered) == (b"[1,2]", False)


def test_a_method_and_body_go_with_the_first_request_only(visitor, site):
    site.put("/price", data({"price": "$39"}))
    assert visitor.text(site.put("/", shows("/price")), method="POST", body="q=kettle") == "Plans $39"
    first, second = (next(each for each in site.requests if each.path == path) for path in ("/", "/price"))
    assert (first.method, first.body, second.method) == ("POST", b"q=kettle", "GET")
    assert first.headers["content-type"] == "application/x-www-form-urlencoded"


def test_the_original_is_the_last_page_as_the_server_sent_it(visitor, site):
    sent, kind = "<p>Thé</p><iframe src=/frame></iframe>".encode("cp1252"), "text/html; charset=windows-1252"
    site.put("/frame", "Inner")
    site.put("/end", Reply(sent, headers={"Content-Type": kind}))
    site.put("/middle", "<script>location.replace('/end')</script>")
    original = visitor.fetch(site.put("/", redirect("/middle"))).original
    assert (original.body, original.content_type, original.url) == (sent, kind, f"{site.url}/end")


@pytest.mark.parametrize(("zone", "hour"), [("Asia/Tokyo", "21"), ("America/Lima", "7")])
def test_the_page_sees_the_jobs_time_zone(visitor, site, zone, hour):
    url = site.put("/", "<body><script>document.write(new Date('2030-01-01T12:00Z').getHours())</script>")
    assert visitor.text(url, timezone=zone) == hour
