"""The address guard inside the browser, and what may pass between jobs and origins."""

import contextlib
import json
import socket
import threading

import pytest

from pagewatch.errors import AddressRefused, BadRequest
from pagewatch.fetch.browser import chromium
from pagewatch.fetch.http.proxies import Proxies
from tests.browser.render.visitor import (
    KEEP_WAITING,
    LOADED,
    UNTIL_LOADED,
    Visitor,
    data,
    named,
    redirect,
    script,
    shows,
    text_of,
)
from tests.support.site import Reply


class Forbidden:
    """A TCP and a UDP port on 127.0.0.2, which the guard refuses."""

    def __init__(self):
        self.tcp = socket.create_server(("127.0.0.2", 0))
        self.port = self.tcp.getsockname()[1]
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.2", self.port))

    def was_reached(self):
        for listener, receive in ((self.tcp, self.tcp.accept), (self.udp, lambda: self.udp.recv(1))):
            listener.setblocking(False)
            with contextlib.suppress(BlockingIOError):
                return bool(receive())
        return False


@pytest.fixture
def forbidden():
    made = Forbidden()
    with made.tcp, made.udp:
        yield made


@pytest.mark.parametrize("host", ["127.0.0.2", "internal.test", "[::ffff:127.0.0.2]", "2130706434"])
def test_no_kind_of_request_reaches_a_refused_address(visitor, site, forbidden, monkeypatch, host):
    # Without this flag, WebRTC would send nothing here in any case, as it passes over the only interface.
    monkeypatch.setattr(chromium, "FLAGS", (*chromium.FLAGS, "--allow-loopback-in-peer-connection"))
    place = f"{host}:{forbidden.port}"
    url = f"http://{place}"
    site.put("/hop", redirect(url))
    site.put("/worker.js", script(f"fetch('{url}'); new WebSocket('ws://{place}')"))
    page = f"""<link rel=stylesheet href={url}><link rel=prefetch href={url}><link rel=preconnect href={url}>
    <link rel=icon href={url}><link rel=manifest href={url}><script src={url}></script><img src={url}><img src=/hop>
    <iframe src={url}></iframe><iframe src=/hop></iframe><iframe name=target></iframe><object data={url}></object>
    <video src={url} preload=auto></video><form id=form action={url} method=post target=target></form>
    <style>@font-face {{ font-family: f; src: url({url}) }} p {{ font-family: f; background: url({url}) }}</style>
    <script type=speculationrules>{json.dumps({kind: [{"urls": [url]}] for kind in ("prefetch", "prerender")})}</script>
    <p id=out></p><a id=link href={url} target=_blank ping={url}>Open</a><script>
    const attempts = [
      () => fetch('{url}'), () => fetch('/hop'), () => new WebSocket('ws://{place}'), () => new EventSource('{url}'),
      () => navigator.sendBeacon('{url}'), () => new WebTransport('https://{place}'), () => form.submit(),
      () => new Worker('/worker.js'), () => new SharedWorker('/worker.js'), () => open('{url}'),
      () => navigator.serviceWorker.register('/worker.js'),
      ...['stun:{place}', 'turn:{place}', 'turn:{place}?transport=tcp'].map(urls => async () => {{
        const peer = new RTCPeerConnection({{iceServers: [{{urls, username: 'u', credential: 'c'}}]}});
        (window.peers ??= []).push(peer);
        peer.createDataChannel('d');
        await peer.setLocalDescription();
      }}),
    ];
    for (const attempt of attempts) try {{ attempt() }} catch {{}}
    const done = () => setTimeout(() => out.textContent = 'Done', 1500);
    onload = () => fetch('/hop').catch(done)</script>"""
    with Visitor(visitor.program) as own:
        assert "Done" in own.text(site.put("/", page), {"wait_for": "#out", "text": "Done"}, {"click": "#link"})
    assert site.hits("/hop") >= 3
    assert not forbidden.was_reached()


@pytest.mark.parametrize("way", ["directly", "redirect", "script", "refresh", "step"])
def test_going_to_a_refused_address_fails_the_check(visitor, site, forbidden, way):
    url = f"http://internal.test:{forbidden.port}/"
    pages = {
        "redirect": redirect(url),
        "script": f"<p>Wait</p><script>location = '{url}'</script>",
        "refresh": f"<meta http-equiv=refresh content='0; url={url}'><p>Wait",
        "step": "<p>Start",
    }
    start = site.put("/", pages[way]) if way in pages else url
    with pytest.raises(AddressRefused, match="PAGEWATCH_ALLOW_NETWORKS"):
        visitor.fetch(start, {"goto": url} if way == "step" else KEEP_WAITING)
    assert not forbidden.was_reached()


def test_a_name_that_changes_its_address_is_checked_again(visitor, site, forbidden):
    def rebinding(_host):
        return ["127.0.0.2"] if site.hits("/") else ["127.0.0.1"]

    code = f"fetch('http://shop.test:{forbidden.port}/').catch(() => out.textContent = 'Refused')"
    site.put("/", f"<p id=out></p><script>{code}</script>")
    with Visitor(visitor.program, resolver=rebinding) as rebound:
        assert rebound.text(named(site, "shop.test")) == "Refused"
    assert not forbidden.was_reached()


def test_local_files_cannot_be_read(visitor, site, tmp_path):
    (secret := tmp_path / "secret.html").write_text("Private")
    page = f"<p>Public</p><iframe src={secret.as_uri()}></iframe><script>location = '{secret.as_uri()}'</script>"
    assert visitor.text(site.put("/", page)) == "Public"


def test_headers_and_credentials_go_to_their_own_origin_only(visitor, site, other_site):
    other_site.put("/price", data({"price": "$39"}))
    site.put("/away", redirect(f"{other_site.url}/price"))
    embedded = f"<img src={other_site.url}/image><iframe src={other_site.url}/frame></iframe>"
    site.put("/", shows("/away") + embedded + LOADED)
    headers = {"X-Key": "k3y", "Cookie": "session=s3ss", "User-Agent": "Mine/1", "Accept-Language": "de"}
    assert "$39" in visitor.text(site.url.replace("//", "//ann:pa55@"), UNTIL_LOADED, headers=headers)
    for request in (each for each in site.requests if each.path in ("/", "/away")):
        sent = [request.headers.get(name) for name in ("x-key", "cookie", "authorization")]
        assert sent == ["k3y", "session=s3ss", "Basic YW5uOnBhNTU="]
    assert {"/price", "/image", "/frame"} <= {request.path for request in other_site.requests}
    for request in other_site.requests:
        assert not {"x-key", "cookie", "authorization"} & set(request.headers)
        assert (request.headers["user-agent"], request.headers["accept-language"]) == ("Mine/1", "de")


def test_nothing_passes_from_one_render_to_the_next(visitor, site):
    site.put("/cached.js", script("", **{"Cache-Control": "max-age=999999"}))
    page = """<p id=out></p><script src=/cached.js></script><script>(async () => {
      const found = [document.cookie, localStorage.a, sessionStorage.a, window.name,
                     ...await indexedDB.databases(), ...await caches.keys()];
      document.cookie = 'a=1; max-age=999'; localStorage.a = sessionStorage.a = window.name = 1;
      indexedDB.open('a'); await caches.open('a');
      out.textContent = 'Found ' + found.filter(Boolean).length;
    })()</script>"""
    url = site.put("/", page)
    assert visitor.text(url, headers={"X-Key": "k3y", "Cookie": ""}) == "Found 0"
    site.requests.clear()
    assert visitor.text(url) == "Found 0"
    assert not {"x-key", "cookie"} & set(site.requests[0].headers)
    assert sum(each.headers.get("sec-fetch-dest") == "script" for each in site.requests) == 1


def test_a_rotating_session_lasts_from_check_to_check(visitor, site):
    current = [0]

    def rotate(request):
        if request.headers.get("cookie") != f"session={current[0]}":
            return Reply("", 403)
        current[0] += 1
        return Reply(
            "<p>Signed in", headers={"Content-Type": "text/html", "Set-Cookie": f"session={current[0]}; HttpOnly"}
        )

    url, cookies = site.put("/", rotate), ""
    for _ in range(3):
        document = visitor.fetch(url, headers={"Cookie": "session=0"}, site_cookies=cookies)
        assert text_of(document) == "Signed in"
        cookies = document.site_cookies


def test_a_named_proxy_carries_every_request(visitor, site):
    tunnels = []

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while chunk := source.recv(65536):
                sink.sendall(chunk)

    def serve(listener):
        with contextlib.suppress(OSError):
            while True:
                client = listener.accept()[0]
                method, target, *_ = client.recv(4096).decode().split()
                if method != "CONNECT":
                    client.close()
                    continue
                tunnels.append(target)
                upstream = socket.create_connection(("127.0.0.1", port))
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                for pair in ((client, upstream), (upstream, client)):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    port = int(site.url.rpartition(":")[2])
    site.put("/price", data({"price": "$39"}))
    site.put("/", shows("http://tracker.test:81/price"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        proxies = Proxies(lambda: f"office: http://127.0.0.1:{listener.getsockname()[1]}?dns=proxy")
        with Visitor(visitor.program, proxies=proxies) as proxied:
            # Nothing listens on port 81, so only the proxy can have answered.
            assert proxied.text("http://shop.test:81/", proxy="office") == "Plans $39"
            with pytest.raises(BadRequest, match="office"):
                proxied.fetch(site.url, proxy="home")
    assert {"shop.test:81", "tracker.test:81"} <= set(tunnels)
