"""Render once, then watch the sources."""

import base64
import hashlib
import itertools
import socket
import threading

import pytest

from tests.browser.render.visitor import Visitor, data, named, script, shows, text_of
from tests.support.site import Reply


def assert_watched_by_sources(visitor, url, change, *steps, **fields):
    """An unchanged check needs no browser at all, and a change is rendered."""
    first = visitor.fetch(url, *steps, **fields)
    assert "$39" in text_of(first)
    assert 0 < len(first.sources) <= 2000
    fields |= {"sources": first.sources, "site_cookies": first.site_cookies}
    with Visitor("no-such-browser") as without_browser:
        same = without_browser.fetch(url, *steps, **fields)
    assert (same.status, same.sources) == (304, first.sources)
    change()
    assert "$49" in visitor.text(url, *steps, **fields)


@pytest.mark.parametrize("options", ["{}", "{method: 'POST', body: '{\"query\": 1}', headers: {'X-Client': 'web'}}"])
def test_a_data_request(visitor, site, options):
    site.put("/price", data({"price": "$39"}))
    url = site.put("/", shows("/price", options))
    assert_watched_by_sources(visitor, url, lambda: site.put("/price", data({"price": "$49"})))
    sent = {(each.method, each.body, each.headers.get("x-client")) for each in site.requests if each.path == "/price"}
    assert len(sent) == 1


def test_a_script_that_holds_the_data(visitor, site):
    site.put("/price.js", script("document.write('$39 é')"))
    url = site.put("/", "<body><script src=/price.js></script>")
    assert_watched_by_sources(visitor, url, lambda: site.put("/price.js", script("document.write('$49')")))


def test_a_frame_from_another_site(visitor, site, other_site):
    other_site.put("/", "$39")
    url = site.put("/", f"<iframe src={named(other_site, 'shop.test')}></iframe>")
    assert_watched_by_sources(visitor, url, lambda: other_site.put("/", "$49"))


def test_a_request_by_a_worker(visitor, site):
    site.put("/price", data({"price": "$39"}))
    site.put("/worker.js", script("fetch('/price').then(r => r.json()).then(d => postMessage(d.price))"))
    url = site.put("/", "<p id=out></p><script>new Worker('/worker.js').onmessage = e => out.append(e.data)</script>")
    assert_watched_by_sources(visitor, url, lambda: site.put("/price", data({"price": "$49"})))


def test_a_file_that_is_missing_at_first(visitor, site):
    url = site.put("/", shows("/sale", before="out.textContent = '$39'"))
    assert_watched_by_sources(visitor, url, lambda: site.put("/sale", data({"price": "$49"})))


def test_a_page_that_a_script_moved_on_to(visitor, site):
    site.put("/en", "$39")
    url = site.put("/", "<script>location = '/en'</script>")
    assert_watched_by_sources(visitor, url, lambda: site.put("/en", "$49"))


def test_a_request_after_a_click(visitor, site):
    site.put("/price", data({"price": "$39"}))
    load = "fetch('/price').then(r => r.json()).then(d => this.textContent = d.price)"
    url = site.put("/", f'<button onclick="{load}">Show</button>')
    assert_watched_by_sources(visitor, url, lambda: site.put("/price", data({"price": "$49"})), {"click": "button"})


def test_a_request_that_needs_a_header_and_a_cookie(visitor, site):
    price = ["$39"]

    def answer(request):
        allowed = (request.headers.get("x-key"), request.headers.get("cookie")) == ("k3y", "region=eu")
        return data({"price": price[0]}) if allowed else Reply("", 403)

    site.put("/price", answer)
    url = site.put("/", shows("/price", before="document.cookie = 'region=eu'"))
    assert_watched_by_sources(visitor, url, lambda: price.insert(0, "$49"), headers={"X-Key": "k3y"})


def test_security_tokens_do_not_spoil_the_shortcut(visitor, site):
    numbers = itertools.count()
    tokens = '<meta name="csrf-token" content="{0}"><script nonce="{0}"></script>'
    site.put("/price", data({"price": "$39"}))
    url = site.put("/", lambda _request: Reply(tokens.format(next(numbers)) + shows("/price")))
    assert_watched_by_sources(visitor, url, lambda: site.put("/price", data({"price": "$49"})))


def test_trackers_and_bundles_do_not_spoil_the_shortcut(visitor, site, other_site):
    numbers, tracker = itertools.count(1000), named(other_site, "tracker.test")
    other_site.put("/id", lambda _request: data({"visitor": f"v{next(numbers)}"}))
    other_site.put("/tag.js", lambda _request: script(f"fetch('{tracker}/id'); // {next(numbers)}"))
    site.put("/main.3f9a81c2.js", script("", **{"Cache-Control": "max-age=31536000, immutable"}))
    site.put("/price", data({"price": "$39"}))
    url = site.put(
        "/", f"<script src={tracker}/tag.js></script><script src=/main.3f9a81c2.js></script>" + shows("/price")
    )
    assert_watched_by_sources(visitor, url, lambda: site.put("/price", data({"price": "$49"})))
    assert site.hits("/main.3f9a81c2.js") == 2


def test_sources_hold_only_for_the_settings_that_they_were_noted_under(visitor, site):
    url = site.put("/", "<p>Text")
    sources = visitor.fetch(url).sources
    assert visitor.fetch(url, sources=sources, wait_ms=1).status == 200
    assert visitor.fetch(url, sources="damaged").status == 200


@pytest.mark.parametrize("host", ["127.0.0.1", "shop.test"])
@pytest.mark.parametrize("fault", ["changes each time", "holds the time"])
def test_a_page_with_an_unsteady_source_has_none(visitor, site, host, fault):
    numbers = itertools.count()
    answers = {
        "changes each time": lambda _request: data({"price": 39, "served": next(numbers)}),
        "holds the time": data({"price": 39}),
    }
    site.put("/price", answers[fault])
    source = f"{named(site, host)}/price" + ("?at=' + Date.now() + '" if fault == "holds the time" else "")
    document = visitor.fetch(site.put("/", shows(source)))
    assert (text_of(document), document.sources) == ("Plans 39", None)


def test_a_page_fed_by_a_socket_is_read_and_has_no_sources(visitor, site):
    def serve(listener):
        with listener.accept()[0] as client:
            key = client.recv(4096).split(b"Sec-WebSocket-Key: ")[1].split()[0]
            accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept
            threading.Event().wait(1)
            client.sendall(head + b"\r\n\r\n\x81\x03$39")
            client.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        code = f"new WebSocket('ws://127.0.0.1:{listener.getsockname()[1]}').onmessage = e => out.append(e.data)"
        document = visitor.fetch(site.put("/", f"<h1>Plans</h1><p id=out></p><script>{code}</script>"))
    assert (text_of(document), document.sources) == ("Plans $39", None)
