"""HTTP/2, for the sites that refuse HTTP/1.1."""

import contextlib
import gzip
import logging
import random
import socket
import ssl
import time
from unittest.mock import Mock

import pytest
import trustme

from pagewatch.domain.document import PageRequest
from pagewatch.errors import AddressRefused, SiteFailed, SiteTimedOut, TooLarge
from pagewatch.fetch.http.http2 import Http2Connection
from pagewatch.fetch.http.sockets import ConnectionBroken
from pagewatch.fetch.http.transport import new_request
from pagewatch.fetch.urls import parse_url
from tests.support.http2_site import Answer, Http2Site, frame

DATA, HEADERS, SETTINGS, PING, GOAWAY = 0, 1, 4, 6, 7
OVER_HTTP1 = b"HTTP/1.1 200 OK\r\n\r\nold"
FORBIDDEN = b"HTTP/1.1 403 No\r\n\r\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    authority.issue_cert("site.test").configure_cert(context)
    with Http2Site(context) as site:
        yield site


def fetch(web, site, timeout=20, **options):
    return web.fetch(PageRequest(site.url + "/page?q=1", **options), timeout)


def failure_of(web, site, **options):
    with pytest.raises(SiteFailed) as failure:
        fetch(web, site, **options)
    return failure.value


@pytest.mark.parametrize(
    "refusal", [b"HTTP/1.1 505 \r\n\r\n", b"HTTP/1.1 426 \r\n\r\n", FORBIDDEN, frame(SETTINGS), b""]
)
def test_a_site_that_refuses_http1_is_read_over_http2_from_then_on(web, site, dialled, refusal):
    site.to_http1 = refusal
    assert [fetch(web, site).body for _ in range(3)] == [b"ok"] * 3
    assert (site.http1_requests, len(site.requests), len(dialled)) == (1, 3, 2)


def test_a_refusal_in_the_handshake_leads_to_http2_too(web, site, monkeypatch):
    shake_hands = ssl.SSLSocket.do_handshake

    def refuse_once(sock):
        """Python's server cannot send this alert."""
        if sock.server_side:
            return shake_hands(sock)
        monkeypatch.setattr(ssl.SSLSocket, "do_handshake", shake_hands)
        raise ssl.SSLError(1, "[SSL] tlsv1 alert no application protocol (_ssl.c:1006)")

    monkeypatch.setattr(ssl.SSLSocket, "do_handshake", refuse_once)
    assert (fetch(web, site).body, site.http1_requests) == (b"ok", 0)


def test_a_site_that_serves_http1_is_read_over_it(web, site):
    site.to_http1 = OVER_HTTP1
    assert (fetch(web, site).body, site.requests) == (b"old", [])


def test_a_refusal_stands_and_no_request_is_repeated_where_there_is_no_http2(web, site, dialled):
    site.tls.set_alpn_protocols(["http/1.1"])
    site.to_http1 = FORBIDDEN
    assert [failure_of(web, site).site_status for _ in range(2)] == [403, 403]
    assert (site.http1_requests, len(dialled)) == (2, 3)


def test_a_site_whose_http2_stops_working_is_read_over_http1_again(web, site):
    fetch(web, site)
    site.to_http1, site.respond = OVER_HTTP1, lambda answer: answer.raw(frame(HEADERS, b"\xff", answer.stream_id, 4))
    assert fetch(web, site).body == b"old"


def test_a_failure_over_http2_is_not_hidden_by_the_refusal_of_http1(web, site):
    fetch(web, site)
    site.respond = lambda answer: answer.sock.shutdown(socket.SHUT_RDWR)
    assert failure_of(web, site).code == "invalid_response"


def test_headers_cookies_compression_and_validators_work_as_over_http1(web, site, caplog):
    headers = [("content-encoding", "gzip"), ("etag", '"1"'), ("set-cookie", "a=hunter2"), ("set-cookie", "b=2")]
    site.respond = lambda answer: (answer.head(103), answer.page(gzip.compress(b"hello"), 200, headers))
    own = (("X-Key", "hunter2"), ("TE", "gzip"), ("Keep-Alive", "5"), ("Accept-Language", "dé"))
    with caplog.at_level(logging.DEBUG):
        first = fetch(web, site, headers=own)
        site.respond = lambda answer: answer.head(304, [("content-length", "25")], end=True)
        second = fetch(web, site, headers=own, etag=first.etag, site_cookies=first.site_cookies)
    assert (first.body, second.status) == (b"hello", 304)
    sent = site.requests[1].headers
    assert (sent[":authority"], sent[":path"]) == (site.url.removeprefix("https://"), "/page?q=1")
    assert (sent["cookie"], sent["if-none-match"], sent["x-key"]) == ("a=hunter2; b=2", '"1"', "hunter2")
    assert sent["accept-language"] == "dé"
    assert not {"host", "te", "keep-alive"} & set(sent)
    assert "hunter2" not in caplog.text


def test_a_body_larger_than_the_servers_window_is_sent_whole(web, site):
    fetch(web, site)
    body = random.Random(1).randbytes(300_000)
    assert web.post(site.url + "/hook", body, {"webhook-id": "1"}, 20).status == 200
    assert [(r.body, r.headers["webhook-id"]) for r in site.requests if r.method == "POST"] == [(body, "1")]


def test_a_response_that_follows_goaway_is_read_and_its_connection_is_not_kept(web, site, dialled):
    site.respond = lambda answer: (answer.raw(frame(GOAWAY, answer.stream_id.to_bytes(4) + bytes(4))), answer.page())
    assert [fetch(web, site).body for _ in range(2)] == [b"ok", b"ok"]
    assert (len(site.requests), len(dialled)) == (2, 3)


def test_a_request_that_goaway_leaves_out_is_sent_again(web, site):
    fetch(web, site)
    goodbye = frame(GOAWAY, (1).to_bytes(4) + bytes(4))
    site.respond = lambda answer: answer.page() if answer.stream_id == 1 else answer.raw(goodbye)
    assert fetch(web, site).body == b"ok"


def flood(answer):
    for _ in range(100):
        answer.raw(frame(99, bytes(16_000)))


@pytest.mark.parametrize(
    ("headers", "end"),
    [
        ([], lambda answer: (answer.state.reset_stream(answer.stream_id), answer.raw())),
        ([], lambda answer: answer.sock.shutdown(socket.SHUT_RDWR)),
        ([], flood),
        ([("content-length", "99")], lambda answer: answer.body(b"")),
        ([("content-length", "99")], lambda answer: answer.state.send_headers(1, [("a", "b")], end_stream=True)),
    ],
    ids=["reset", "hang-up", "endless frames", "short", "short with trailers"],
)
def test_a_broken_answer_is_never_a_shorter_page(web, site, headers, end):
    site.respond = lambda answer: (answer.head(200, headers), answer.body(b"half", end=False), end(answer))
    site.to_http1 = b""
    assert failure_of(web, site).code in ("incomplete_response", "invalid_response")  # It may come with the head.


def test_the_limits_on_size_and_time_hold(web, site):
    site.respond = lambda answer: answer.page(bytes(3 << 20))
    assert len(fetch(web, site).body) == 3 << 20
    with pytest.raises(TooLarge):
        fetch(web, site, max_bytes=2 << 20)

    def drip(answer):
        for _ in range(500):
            answer.raw(frame(PING, bytes(8)))
            time.sleep(0.02)

    site.respond = drip
    assert isinstance(failure_of(web, site, timeout=0.3), SiteTimedOut)


def test_a_redirect_passes_the_guard(web, site):
    site.respond = lambda answer: Answer.page(answer, b"", 302, [("location", "https://inside.test/")])
    with pytest.raises(AddressRefused):
        fetch(web, site)


def test_any_frames_give_a_response_or_a_broken_connection():
    chance, statuses = random.Random(1), set()
    request = new_request("GET", parse_url("https://site.test/"), {}, None, None, 0)
    payloads = [
        b"",
        b"\x88",
        b"\x88\x5c\x012",
        b"\x88\x5c\x02-1",
        b"\x48\x03103",
        b"\x3f\xe1\xff\x7f",
        bytes(4),
        bytes(8),
    ]
    for _ in range(3000):
        frames = [
            frame(
                chance.choice([DATA, HEADERS, HEADERS, chance.randrange(12)]),
                chance.choice([*payloads, chance.randbytes(chance.randrange(12)), b"\x88" + chance.randbytes(5)]),
                chance.choice([0, 1, 1, 1, 2, 3]),
                chance.choice([0, 1, 4, 5, 5, chance.randrange(256)]),
            )
            for _ in range(chance.randrange(1, 4))
        ]
        stream = Mock(spec=["read", "write"], read=iter([frame(SETTINGS), *frames, b""]).__next__, write=len)
        with contextlib.suppress(ConnectionBroken):
            exchange = Http2Connection(stream).exchange(request, b"")
            list(exchange.pieces())
            statuses.add(exchange.status)
    assert 200 in statuses
