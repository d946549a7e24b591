"""Fetching and posting over real sockets on loopback."""

import gzip
import logging
import ssl
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import httpx
import pytest
import trustme

from pagewatch.domain.document import PageRequest
from pagewatch.errors import BadRequest, SiteFailed, SiteTimedOut, TooLarge
from pagewatch.fetch.http.http_client import HttpClient, WebhookResponse
from pagewatch.fetch.http.sockets import dial
from pagewatch.fetch.http.unpack import MAX_PAGE_BYTES
from tests.support.site import Reply, Site, raw_server

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
THEN = "Wed, 21 Oct 2015 07:28:00 GMT"


def failure_of(web, url, timeout=5, **options):
    with pytest.raises(SiteFailed) as failure:
        web.fetch(PageRequest(url, **options), timeout)
    return failure.value


def moved(location, **headers):
    return Reply("moved", 302, {"Location": location, **headers})


def test_a_page_comes_unpacked_with_its_validators(web, site):
    headers = {"Content-Type": "text/html", "Content-Encoding": "gzip", "ETag": '"é"', "Last-Modified": THEN}
    document = web.fetch(PageRequest(site.put("/", Reply(gzip.compress(b"hello"), 200, headers))), 5)
    assert (document.body, document.content_type, document.redirected) == (b"hello", "text/html", False)
    assert "pagewatch" in site.requests[0].headers["user-agent"]

    site.put("/", Reply(status=304))
    again = web.fetch(PageRequest(document.url, etag=document.etag, last_modified=document.last_modified), 5)
    assert (again.status, again.etag) == (304, '"é"')
    assert (site.requests[1].headers["if-none-match"], site.requests[1].headers["if-modified-since"]) == ('"é"', THEN)


@pytest.mark.parametrize("status", [206, 302, 304, 401, 404, 500])
def test_an_answer_that_is_not_the_whole_page_is_an_error(web, site, status):
    failure = failure_of(web, site.put("/", Reply(status=status)))
    assert (failure.code, failure.site_status) == ("http_error", status)


def test_a_date_from_this_very_second_is_no_validator(web):
    with raw_server(f"HTTP/1.1 200 OK\r\nDate: {THEN}\r\nLast-Modified: {THEN}\r\n\r\nok".encode()) as port:
        assert web.fetch(PageRequest(f"http://site.test:{port}/"), 5).last_modified is None


def test_validators_do_not_cross_a_redirect_whose_target_may_move(web, site):
    site.put("/v2", Reply("two", 200, {"ETag": '"1"', "Last-Modified": THEN}))
    document = web.fetch(PageRequest(site.put("/latest", moved("v2")), etag='"1"'), 5)
    assert (document.url, document.redirected, document.etag) == (site.url + "/v2", True, None)
    assert "if-none-match" not in site.requests[1].headers


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Wed, 21 Oct 2015 07:29:30 GMT", 90), ("Wed Oct 21 07:00:00 2015", 0), ("9" * 400, 86400)]
    + [(nonsense, None) for nonsense in ("soon", "-5", "nan")],
)
def test_retry_after_in_either_form(web, header, seconds):
    with raw_server(f"HTTP/1.1 429 \r\nDate: {THEN}\r\nRetry-After: {header}\r\n\r\n".encode()) as port:
        assert failure_of(web, f"http://site.test:{port}/").retry_after == seconds
        assert web.post(f"http://site.test:{port}/", b"", {}, 5) == WebhookResponse(429, seconds)


def test_headers_and_credentials_stay_with_their_origin(web, site):
    with Site() as other:
        site.put("/start", moved("/next"))
        site.put("/next", moved(other.put("/end", "done")))
        url = site.url.replace("//", "//me:p%40ss@") + "/start"
        document = web.fetch(PageRequest(url, (("x-key", " k "), ("Cookie", "a=1"), ("user-agent", "mine"))), 5)
    assert document.url == other.url + "/end"
    for request in site.requests:
        sent = [request.headers[name] for name in ("authorization", "x-key", "cookie", "user-agent")]
        assert sent == ["Basic bWU6cEBzcw==", "k", "a=1", "mine"]
    assert set(other.requests[0].headers) == {"host", "user-agent", "accept", "accept-encoding"}


def test_a_cookie_goes_to_its_own_job_and_host_only(web, site):
    here, elsewhere = (site.url.replace("127.0.0.1", name) for name in ("one.test", "two.test"))
    site.put("/start", moved("/gate", **{"Set-Cookie": "visit=new; Path=/"}))
    site.put("/gate", moved(elsewhere + "/end"))
    site.put("/end", "done")
    web.fetch(PageRequest(here + "/start", (("Cookie", "mine=1; visit=old"),)), 5)
    web.fetch(PageRequest(here + "/end"), 5)
    cookies = [request.headers.get("cookie") for request in site.requests]
    assert cookies == ["mine=1; visit=old", "mine=1; visit=new", None, None]


def test_a_header_cannot_smuggle_another(web, site):
    with pytest.raises(BadRequest, match="headers") as refusal:
        web.fetch(PageRequest(site.put("/", "page"), (("X-Key", "hunter2\r\nX-Other: 1"),)), 5)
    assert "hunter2" not in refusal.value.message
    assert site.requests == []


def test_nothing_secret_is_logged(web, site, caplog):
    site.put("/hunter2", Reply("", 200, {"Set-Cookie": "a=hunter2"}))
    url = site.url.replace("//", "//me:hunter2@") + "/hunter2"
    with caplog.at_level(logging.DEBUG):
        web.fetch(PageRequest(url, (("X-Key", "hunter2"),)), 5)
        web.post(url, b"", {"X-Key": "hunter2"}, 5)
    assert "hunter2" not in caplog.text


def test_proxy_variables_are_ignored(web, site, monkeypatch):
    with Site() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert web.fetch(PageRequest(site.put("/", "page")), 5).body == b"page"
    assert proxy.requests == []


def test_a_redirect_loop_ends(web, site):
    assert failure_of(web, site.put("/", moved("/"))).code == "too_many_redirects"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_the_timeout_covers_a_dripping_answer(web, start):
    with raw_server(start, *[b"x"] * 200, pause=0.02) as port:
        assert isinstance(failure_of(web, f"http://site.test:{port}/", timeout=0.15), SiteTimedOut)


def test_the_timeout_covers_all_redirects_together(web, site):
    url = site.put("/", Reply("", 302, {"Location": "/"}, delay=0.05))
    assert isinstance(failure_of(web, url, timeout=0.2), SiteTimedOut)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf", "incomplete_response"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n", "incomplete_response"),
        (
            b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"page", mtime=0)[:-4],
            "incomplete_response",
        ),
        (b"220 mail ready\r\n\r\n", "invalid_response"),
        (b"", "invalid_response"),
    ],
)
def test_a_broken_answer_is_never_a_shorter_page(web, answer, code):
    with raw_server(answer) as port:
        assert failure_of(web, f"http://site.test:{port}/").code == code


@pytest.mark.parametrize(("header", "megabytes"), [(b"Content-Length: %d" % (MAX_PAGE_BYTES + 1), 0), (b"X: y", 99)])
def test_a_page_past_the_limit_is_refused(web, header, megabytes):
    pieces = [b"HTTP/1.1 200 OK\r\n%s\r\n\r\n" % header, *[bytes(2**20)] * megabytes]
    with raw_server(*pieces) as port, pytest.raises(TooLarge):
        web.fetch(PageRequest(f"http://site.test:{port}/"), 5)


@pytest.mark.parametrize("path", ["/sitemap.xml.gz", "/server.log.gz", "/download?id=3"])
def test_gzipped_text_is_opened_and_an_archive_is_not(web, site, path):
    def fetched(content):
        site.put(
            path.partition("?")[0], Reply(gzip.compress(content, mtime=0), 200, {"Content-Type": "application/gzip"})
        )
        return web.fetch(PageRequest(site.url + path), 5).body

    assert fetched(b"<urlset/>") == b"<urlset/>"
    assert fetched(tar := b"a.txt".ljust(512, b"\0")) == gzip.compress(tar, mtime=0)


def test_a_gzipped_file_is_held_to_the_size_limit_which_a_sitemap_may_raise(web, site):
    url = site.put("/a.gz", gzip.compress(b"a" * (17 << 20), 1))
    with pytest.raises(TooLarge, match="16 MB"):
        web.fetch(PageRequest(url), 5)
    assert len(web.fetch(PageRequest(url, max_bytes=50 << 20), 5).body) == 17 << 20


def test_a_gzipped_file_that_is_cut_short_is_an_error(web, site):
    assert failure_of(web, site.put("/a.gz", gzip.compress(b"Fees " * 99)[:-5])).code == "incomplete_response"


def test_one_connection_serves_pages_errors_redirects_and_posts(web, site, dialled):
    url = site.put("/", "page")
    web.fetch(PageRequest(site.put("/old", moved("/"))), 5)
    failure_of(web, site.url + "/missing")
    web.post(url, b"{}", {}, 5)
    web.fetch(PageRequest(url), 5)
    assert len(dialled) == 1


def test_a_site_that_hangs_up_between_checks_fails_none(web):
    with raw_server(OK) as port:
        assert {web.fetch(PageRequest(f"http://site.test:{port}/"), 5).body for _ in range(20)} == {b"ok"}


def test_threads_get_their_own_answers(web, site):
    site.put("/", lambda request: Reply(request.path + request.headers["x-n"]))

    def fetch(n):
        return web.fetch(PageRequest(f"{site.url}/?{n}", (("X-N", f" is {n}"),)), 20).body.decode()

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(fetch, range(200))) == [f"/?{n}is {n}" for n in range(200)]


def test_a_post_follows_no_redirect(web, site):
    assert web.post(site.put("/hook", moved("/other")), b"{}", {"webhook-id": "1"}, 5) == WebhookResponse(302, None)
    assert [(r.method, r.body, r.headers["webhook-id"]) for r in site.requests] == [("POST", b"{}", "1")]


def test_a_post_that_was_accepted_succeeds_however_the_body_drags_on(web):
    with raw_server(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n", *[b"x"] * 500, pause=0.02) as port:
        assert web.post(f"http://site.test:{port}/", b"", {}, 5).status == 200


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test", "127.0.0.1").configure_cert(context)
    return context


def test_tls_is_verified_against_the_name_not_the_address(web, tls):
    with raw_server(OK, tls=tls) as port:
        assert [web.fetch(PageRequest(f"https://site.test:{port}/"), 5).body for _ in range(2)] == [b"ok", b"ok"]
        assert failure_of(web, f"https://other.test:{port}/").code == "tls_failed"


def test_an_unknown_authority_or_a_plain_port_fails_tls(web, tls, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with raw_server(OK, tls=tls) as secure, raw_server(OK) as plain:
        assert {failure_of(web, f"https://site.test:{port}/").code for port in (secure, plain)} == {"tls_failed"}


def test_headers_follow_an_upgrade_to_https_but_not_the_way_back(tls):
    with Site() as plain, Site() as secure:
        secure._server.socket = tls.wrap_socket(secure._server.socket, server_side=True)
        ports = {80: int(plain.url.rpartition(":")[2]), 443: int(secure.url.rpartition(":")[2])}
        web = HttpClient(
            [ip_network("127.0.0.1")],
            resolver=lambda _: ["127.0.0.1"],
            dialler=lambda _, port, timeout: dial("127.0.0.1", ports[port], timeout),
        )
        plain.put("/up", moved("https://site.test/end"))
        secure.put("/down", moved("http://site.test/end"))
        for site, url in [(secure, "http://site.test/up"), (plain, "https://site.test/down")]:
            site.put("/end", lambda request: Reply(request.headers.get("x-key", "withheld")))
            body = web.fetch(PageRequest(url, (("X-Key", "sent"),)), 5).body
            assert body == (b"sent" if site is secure else b"withheld")
        web.close()


@pytest.mark.parametrize(
    "head",
    [
        b"X-Frame-Options : DENY\r\nContent-Length : 2",
        b"Cache Control: no-cache",
        b": no name",
        b"no colon at all",
        b"X-Folded: one\r\n two\r\nX-Odd: \x00\x01\xff",
        b"Transfer-Encoding: identity\r\nContent-Length: 2",
        b"Content-Length: 2\r\nContent-Length: 2",
        b"Content-Length: many",
    ],
)
@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
def test_a_malformed_header_is_passed_over_as_in_browsers(web, head, line_end):
    answer = b"HTTP/1.1 200\r\n%s\r\nETag: v1\r\n\r\nok" % head
    with raw_server(answer.replace(b"\r\n", line_end)) as port:
        document = web.fetch(PageRequest(f"http://site.test:{port}/"), 5)
    assert (document.body, document.etag) == (b"ok", "v1")


@pytest.mark.parametrize(
    "coding",
    [b"chunked", b"chunked, chunked", b"chunked\r\nTransfer-Encoding: Chunked", b"chunked\r\nContent-Length: 1"],
)
def test_chunks_are_read_however_they_are_declared_and_split(web, coding):
    answer = b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: %s\r\n\r\n" % coding
    answer += b"2;x=y\r\nhe\r\n3 \r\nllo\r\n0\r\nTrailer: t\r\n\r\n"
    for pieces in ([answer], [answer + b"junk"], [answer[at : at + 3] for at in range(0, len(answer), 3)]):
        with raw_server(*pieces, pause=0.001) as port:
            assert web.fetch(PageRequest(f"http://site.test:{port}/"), 5).body == b"hello"


@pytest.mark.parametrize(
    ("start", "code"),
    [
        (b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n", "invalid_response"),
        (b"X-Endless: ", "invalid_response"),
        (b"Transfer-Encoding: chunked\r\n\r\n0\r\nX-Endless: ", "incomplete_response"),
    ],
)
def test_contradictory_or_endless_framing_is_refused(web, start, code):
    with raw_server(b"HTTP/1.1 200 OK\r\n" + start, b"x" * 2**20, b"\r\n\r\n") as port:
        assert failure_of(web, f"http://site.test:{port}/").code == code


def test_headers_that_are_no_secrets_follow_a_redirect_to_another_host(web, site):
    site.put("/end", "done")
    url = site.put("/", moved(site.url.replace("127.0.0.1", "www.site.test") + "/end"))
    web.fetch(PageRequest(url, (("user-agent", "mine"), ("accept-language", "de"), ("referer", "/?key=1"))), 5)
    sent = site.requests[1].headers
    assert (sent["user-agent"], sent["accept-language"], sent.get("referer")) == ("mine", "de", None)


@pytest.mark.parametrize(
    ("host", "encoded"),
    [
        ("Bücher.test", "xn--bcher-kva.test"),
        ("b%C3%BCcher.test", "xn--bcher-kva.test"),
        ("xn--i-7iq.test", "xn--i-7iq.test"),
    ],
)
def test_a_redirect_may_name_an_international_host(web, site, host, encoded):
    site.put("/%C3%A9", Reply("done", 200, {"Set-Cookie": "b=2"}))
    location = site.url.replace("127.0.0.1", host) + "/é"
    url = site.put("/", moved(location.encode().decode("latin-1"), **{"Set-Cookie": "a=1"}))
    assert web.fetch(PageRequest(url), 5).url == site.url.replace("127.0.0.1", encoded) + "/%C3%A9"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (' {"query": "{ größe }"}', "application/json"),
        ("q=tents&page=1", "application/x-www-form-urlencoded"),
        ("<query/>", "application/xml"),
        ("just words", "text/plain; charset=utf-8"),
    ],
)
def test_a_body_is_sent_with_the_type_that_it_looks_like_and_no_validators(web, site, body, content_type):
    url = site.put("/", Reply("found", 200, {"ETag": '"2"'}))
    assert web.fetch(PageRequest(url, method="POST", body=body, etag='"1"'), 5).etag is None
    web.fetch(PageRequest(url, (("content-type", "mine"),), method="PUT", body=body), 5)
    sent = [(r.method, r.body.decode(), r.headers["content-type"], "if-none-match" in r.headers) for r in site.requests]
    assert sent == [("POST", body, content_type, False), ("PUT", body, "mine", False)]


@pytest.mark.parametrize(
    ("method", "status", "target", "repeated"),
    [
        *[("POST", status, "/result", False) for status in (301, 302, 303)],
        *[("POST", status, "/result", True) for status in (307, 308)],
        ("POST", 301, "/search/", True),
        ("PUT", 302, "/result", True),
        ("PUT", 303, "/result", False),
    ],
)
def test_a_redirect_repeats_the_body_or_leads_to_a_get(web, site, method, status, target, repeated):
    site.put(target, "found")
    url = site.put("/search", Reply("", status, {"Location": target}))
    web.fetch(PageRequest(url, (("content-type", "mine"),), method=method, body="q=1"), 5)
    last = site.requests[-1]
    expected = (method, b"q=1", "mine") if repeated else ("GET", b"", None)
    assert (last.method, last.body, last.headers.get("content-type")) == expected


@pytest.mark.parametrize("status", [301, 307, 308])
def test_a_body_never_goes_to_another_origin(web, site, status):
    with Site() as other:
        url = site.put("/search", Reply("", status, {"Location": other.put("/search", "found")}))
        failure = failure_of(web, url, method="POST", body="password=hunter2")
    assert (failure.code, other.requests) == ("bad_redirect", [])
    assert other.url in failure.message


@pytest.mark.parametrize(
    ("body", "headers", "excerpt"),
    [
        ('{"db":\n  "down"}', {"Content-Type": "application/json"}, '{"db": "down"}'),
        ("<html><style>p{}</style><nav>Home</nav><h1>Down</h1><script>x</script><p>Back at 9", {}, "Down Back at 9"),
        (gzip.compress("Störung".encode(), mtime=0), {"Content-Encoding": "gzip"}, "Störung"),
        ("a\x1b[2J\u202eb", {}, "a[2Jb"),
        ("word " * 100_000, {}, "word " * 39 + "word…"),
        (bytes(range(256)), {"Content-Type": "image/png"}, ""),
        ("Bad key hunter2! for /?token=s3cr3t-value", {}, "Bad key ***! for /?token=***"),
    ],
    ids=["json", "html", "gzip", "control characters", "long", "binary", "secrets"],
)
def test_an_error_carries_the_start_of_its_body_as_plain_text(web, site, body, headers, excerpt):
    url = site.put("/", Reply(body, 503, headers)) + "?token=s3cr3t-value"
    assert failure_of(web, url, headers=(("Authorization", "Bearer hunter2"),)).excerpt == excerpt


def test_the_requests_of_a_program_that_embeds_pagewatch_stay_logged(web, site, caplog):
    with caplog.at_level(logging.INFO):
        web.fetch(PageRequest(site.put("/ours", "page")), 5)
        httpx.get(site.put("/theirs", "page"), trust_env=False)
    assert ("/ours" in caplog.text, "/theirs" in caplog.text) == (False, True)


def test_a_netrc_file_is_ignored(web, site, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login me password hunter2")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
    web.fetch(PageRequest(site.put("/", "page")), 5)
    assert "authorization" not in site.requests[0].headers


def test_of_two_locations_the_first_is_followed(web, site):
    first = site.put("/first", "page").encode()
    with raw_server(b"HTTP/1.1 302 \r\nLocation: %s\r\nLocation: http://[oops/\r\n\r\n" % first) as port:
        assert web.fetch(PageRequest(f"http://site.test:{port}/"), 5).body == b"page"
