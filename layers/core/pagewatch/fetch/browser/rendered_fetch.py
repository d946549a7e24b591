"""One fetch of a page that needs a browser: from its sources if they are unchanged, and else by rendering it."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from pagewatch.domain.browser import BrowserOptions
from pagewatch.domain.document import Document, PageRequest
from pagewatch.errors import BadRequest
from pagewatch.fetch.browser.rendering import Renderer, RenderRequest
from pagewatch.fetch.browser.sources import Sources
from pagewatch.fetch.fetcher import ReserveMemory
from pagewatch.fetch.http.http_client import HttpClient
from pagewatch.fetch.http.proxies import basic_auth
from pagewatch.fetch.http.request_chain import RequestChain, save_cookies
from pagewatch.fetch.urls import parse_url

SOURCES_SHARE = 0.3
"""The part of the time that repeating the sources may take, which leaves the rest for a render."""

# These are the browser's own business, and are often among headers that were copied from one.
_SET_BY_BROWSER = ("accept-encoding", "sec-", "if-", "keep-alive")
_NOT_POSSIBLE = ("range", "proxy-", "trailer", "cookie2", "set-cookie")


def fetch_rendered(
    http: HttpClient, renderer: Callable[[], Renderer], request: PageRequest, timeout: float, reserve: ReserveMemory
) -> Document:
    started = time.monotonic()
    deadline = started + timeout
    wanted = _render_request(request)
    sources = Sources(http, request, wanted, reserve)
    if sources.are_unchanged(started + SOURCES_SHARE * timeout):
        cookies = save_cookies(request, sources.cookies)
        return Document(wanted.url, b"", status=304, site_cookies=cookies, rendered=True, sources=request.sources)

    http.check_address(request.url)
    http.proxy_url(request.proxy)  # An unknown proxy is refused before a browser starts.
    if not wanted.steps:  # Steps start as a new visitor, or the form to sign in with would be gone the second time.
        wanted = wanted.but(cookies=sources.cookies)
    wanted = wanted.but(tests_clock=wanted.tests_clock and not sources.page_moves_with_clock)
    rendering = renderer().render(wanted, deadline - time.monotonic())
    if rendering.html is None:
        if wanted.steps:
            raise BadRequest("steps: the address gives a file and not a web page, so there is nothing to do them on.")
        return http.fetch(replace(request, browser=None, sources=None), deadline - time.monotonic(), reserve)

    body = rendering.html.encode()
    sent = rendering.original
    reserve(len(body) + (len(sent.body) if sent else 0))
    sources.cookies = rendering.cookies
    noting_ends = min(deadline, time.monotonic() + SOURCES_SHARE * timeout)
    noted = sources.note(rendering, noting_ends)
    return Document(
        rendering.url,
        body,
        "text/html; charset=utf-8",
        redirected=rendering.redirected,
        site_cookies=save_cookies(request, sources.cookies),
        rendered=True,
        sources=noted,
        screenshot=rendering.screenshot,
        look=rendering.look.packed() if rendering.look else None,
        loads=rendering.loads,
        original=Document(rendering.url, sent.body, sent.content_type, sent.status) if sent else None,
        headers=sent.headers if sent else {},
    )


def _render_request(request: PageRequest) -> RenderRequest:
    url, options = parse_url(request.url), request.browser or BrowserOptions()
    headers = {name.strip().lower(): value.strip() for name, value in request.headers}
    if refused := next((name for name in headers if name.startswith(_NOT_POSSIBLE)), None):
        raise BadRequest(f"headers: a browser cannot send {refused.title()}. Remove it, or do not render the page.")
    if url.userinfo:
        headers.setdefault("authorization", basic_auth(url.username, url.password))
    if request.body and request.method != "GET":
        chain = RequestChain(request, None, 0)
        headers["content-type"] = chain.request(chain.first, {}).headers["Content-Type"]
    return RenderRequest(
        url=str(url.copy_with(userinfo=b"", raw_path=url.raw_path)),
        headers={name: value for name, value in headers.items() if not name.startswith(_SET_BY_BROWSER)},
        method=request.method,
        body=request.body,
        proxy=request.proxy,
        steps=options.steps,
        wait_ms=options.wait_ms,
        timezone=options.timezone,
        tests_clock=options.tests_clock,
        look=options.look,
        guard=request.guard,
    )
