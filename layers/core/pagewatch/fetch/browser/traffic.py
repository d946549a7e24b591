"""The requests that a page makes while it is rendered: which are unfinished, and which may have fed it."""

from __future__ import annotations

import contextlib
import re
import time
from base64 import b64decode
from collections import deque
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urlsplit

from pagewatch.domain.base import Json
from pagewatch.domain.ids import fingerprint
from pagewatch.fetch.browser.devtools import CommandRefused, DevTools
from pagewatch.fetch.browser.origins import are_related, web_origin
from pagewatch.fetch.browser.rendering import RenderFailed, text_digest
from pagewatch.fetch.browser.shown_values import has_word, shown_text, shown_values

MAX_REQUESTS = 5000
MAX_FED_BY = 100
MAX_OWN_ANSWERS = 3
OWN_SECONDS = 12
"""How long one of the site's own requests is waited for, unless the page says that it is loading."""
OTHERS_SECONDS = 5

_MAX_SHOWN_VALUES = 300
_MAX_MESSAGES, _MESSAGE_CHARACTERS = 20, 20_000
_LONGEST_SHOWN_ANSWER, _LONGEST_BARE_ANSWER = 20_000, 500
_LONGEST_ADDRESS = 300
_HANGING_SECONDS = 3
_PASSING_STATUSES = (401, 403, 408, 429)
"""With the 5xx ones. Any other status, such as 404, is the site's word on what was asked for."""
_DATA = ("XHR", "Fetch")
_STREAM = "EventSource"
_AWAITED = {*_DATA, _STREAM, "Document", "Script", "Stylesheet"}
_ENDS = {
    "Network.loadingFinished",
    "Network.loadingFailed",
    "Network.webSocketFrameReceived",
    "Network.webSocketFrameError",
    "Network.webSocketClosed",
}
_ABORTED = "net::ERR_ABORTED"
_FUNCTION = re.compile(r"\bfunction\s*\w*\(|\)\s*=>")
_JSONP = re.compile(r"""\s*(?:/\*\*/\s*)?(?:typeof \S+ ===? ["']function["'] && )?[\w$.]+\(\s*(?=[{\["\d])""")


@dataclass
class Exchange:
    """One request with its redirects. A stream counts as finished once its first message has come."""

    session: str | None
    kind: str
    frame: str | None
    request: Json
    loader: str | None
    is_own: bool
    """It goes to the page's own site, or that site's code made it. Others may be trackers, or may be widgets."""
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    finished: bool = False
    error: str | None = None
    of_earlier_page: bool = False
    is_repeat: bool = False
    """The same request has been answered before, so this is a poll."""
    started_at: float = field(default_factory=time.monotonic)
    active_at: float = field(default_factory=time.monotonic)
    text: str | None = None
    """The answer, once the page has been read."""
    body: bytes = b""
    """The answer, if the browser did not take it for text."""
    shown_values: list[str] = field(default_factory=list)
    shown_headers: list[str] = field(default_factory=list)
    caller: str = ""
    """The origin of the script that made the request."""
    redirected_to: str | None = None

    def name(self, *, as_html: bool) -> str:
        """It leaves out the query and the numbers, which may differ at each visit. A host's scripts share one.

        It says whether the answer is HTML, since a sign-in or error page in the place of other data is a failure too.
        """
        parts = urlsplit(self.request["url"])
        segments = ["" if any(map(str.isdigit, each)) else each for each in parts.path.split("/")]
        return fingerprint([parts.hostname, [] if self.kind == "Script" else segments, as_html])[:6]

    @property
    def asked(self) -> tuple[str, str | None]:
        return self.request["url"], self.request.get("postData")

    @property
    def url(self) -> str:
        """Where the answer came from."""
        return self.redirected_to or str(self.request["url"])

    @property
    def was_redirected(self) -> bool:
        return bool(self.url != self.request["url"])

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA

    @property
    def is_head(self) -> bool:
        return bool(self.request.get("method") == "HEAD")

    @property
    def is_jsonp(self) -> bool:
        """A bundle may start with a call too, but passes it code."""
        text = self.text or ""
        call = _JSONP.match(text) if self.kind == "Script" else None
        return call is not None and not _FUNCTION.search(text, call.end())

    @property
    def got_html(self) -> bool:
        """Some servers call all that they send HTML, so the answer must start like it."""
        return (self.text or "").lstrip()[:15].lower().startswith(("<!doctype html", "<html"))

    @property
    def is_outage(self) -> bool:
        """Healthy pages are refused things too, such as who is signed in."""
        asks_for_data = self.is_own and self.kind in _DATA and self.request["method"] == "GET"
        return asks_for_data and self.failed and self.status not in (401, 403)

    @property
    def was_given_up(self) -> bool:
        """By the page, as when its own time limit has passed."""
        return self.error == _ABORTED

    @property
    def succeeded(self) -> bool:
        return self.finished and not self.error and (self.status or 0) < 400

    @property
    def failed(self) -> bool:
        if self.status and self.status >= 400:
            return self.status >= 500 or self.status in _PASSING_STATUSES
        if self.was_given_up:
            return self.status is None and self.kind in _DATA
        is_hanging = not self.finished and self.kind != _STREAM and time.monotonic() - self.active_at > _HANGING_SECONDS
        return bool(self.error) or is_hanging

    @property
    def may_feed_page(self) -> bool:
        """A report that the page sends about its visitor is a POST, or gets an empty answer."""
        is_fetched = self.kind not in _DATA or (self.request["method"] == "GET" and bool(self.text))
        return self.is_shown or (self.is_own and is_fetched)

    @property
    def is_shown(self) -> bool:
        """A tracker's answer is often one character, which a page may show by chance."""
        return any(self.is_own or len(value) > 1 for value in self.shown_values)

    @property
    def may_hold_news(self) -> bool:
        """Whether it is a small answer that can be asked for again. A large one is an index or a set of labels."""
        text, url = self.text, self.request["url"]
        if text is None or self.request["method"] != "GET" or len(url) > _LONGEST_ADDRESS:
            return False
        if len(text) > (_LONGEST_SHOWN_ANSWER if self.shown_values else _LONGEST_BARE_ANSWER):
            return False
        if self.kind == "Script":  # One with no function in it only states values.
            is_fixed = "immutable" in self.headers.get("cache-control", "")
            return self.succeeded and bool(text) and not (is_fixed or _FUNCTION.search(text) or "=>" in text)
        is_answered = self.succeeded or self.status in (204, 404)
        return self.is_data and is_answered and not (self.got_html or text.startswith(("<svg", "<?xml")))

    def is_ignored_by_page(self) -> bool:
        """No end is reported for an error whose body the page does not read, or for a shared worker's script."""
        is_workers_script = self.kind == "Script" and not self.loader
        return (is_workers_script or (self.status or 0) >= 400) and time.monotonic() - self.active_at > 1


class Traffic:
    def __init__(self, page_url: str) -> None:
        self.page_url = page_url
        self.exchanges: dict[str, Exchange] = {}
        self.last_activity = self._last_own_activity = time.monotonic()
        self.own_requests = self._count = 0
        self._messages: deque[str] = deque(maxlen=_MAX_MESSAGES)
        self._answered: set[tuple[str, str | None]] = set()
        self._left_out: set[str] = set()

    @property
    def silence(self) -> float:
        return time.monotonic() - self.last_activity

    @property
    def own_silence(self) -> float:
        return time.monotonic() - self._last_own_activity

    @property
    def is_polling(self) -> bool:
        return any(each.is_own and each.is_repeat and each.kind in _DATA for each in self.exchanges.values())

    @property
    def has_own_stream(self) -> bool:
        return any(each.kind == _STREAM and each.is_own and not each.error for each in self.exchanges.values())

    @property
    def has_stream(self) -> bool:
        return any(each.kind == _STREAM and not each.error for each in self.exchanges.values())

    def note(self, event: str, details: Json, session: str | None) -> None:
        if event == "Network.requestWillBeSent":
            self._note_request(details, session)
        elif event == "Network.webSocketCreated":
            self._note_request(details | {"type": _STREAM, "request": {"url": details["url"]}}, session)
        elif exchange := self.exchanges.get(details.get("requestId")):
            exchange.active_at = time.monotonic()
            self._note_activity(exchange)
            exchange.session = session  # A worker's script is asked for by the page, and arrives in the worker.
            if event in ("Network.webSocketFrameReceived", "Network.eventSourceMessageReceived"):
                self._messages.append(
                    details.get("response", {}).get("payloadData", details.get("data", ""))[:_MESSAGE_CHARACTERS]
                )
            if event == "Network.responseReceived":
                exchange.status = details["response"]["status"]
                exchange.headers = {name.lower(): value for name, value in details["response"]["headers"].items()}
                if details["response"]["mimeType"] == "text/event-stream":
                    exchange.kind = _STREAM
            elif event in _ENDS or (event == "Network.dataReceived" and exchange.kind == _STREAM):
                if not exchange.finished:
                    exchange.error = details.get("errorText") or details.get("errorMessage")
                exchange.finished = True
                if exchange.succeeded:
                    self._answered.add(exchange.asked)

    def _note_activity(self, exchange: Exchange) -> None:
        self.last_activity = time.monotonic()
        if exchange.is_own and not exchange.is_repeat and exchange.kind != _STREAM:
            self._last_own_activity = self.last_activity

    def _note_request(self, details: Json, session: str | None) -> None:
        self._count += 1
        if self._count > MAX_REQUESTS:
            raise RenderFailed(f"The page made more than {MAX_REQUESTS:,} requests. Watch its API, or a simpler page.")
        kind, request = details.get("type", "Other"), details["request"]
        if kind == "Other" and not details.get("loaderId"):  # This is how a worker imports a script.
            kind = "Script"
        if redirected := self.exchanges.get(details["requestId"]):
            redirected.redirected_to = request["url"]
        is_sent = details["requestId"] not in self._left_out
        if not (is_sent and kind in _AWAITED and request["url"].startswith(("http", "ws"))):
            return
        stack = details.get("initiator", {}).get("stack", {}).get("callFrames", []) if kind in _DATA else []
        callers = [each for each in stack if each["url"]]  # The agent's own wrapper of `fetch` has no address.
        is_own = any(
            are_related(url, self.page_url) for url in [request["url"], *(each["url"] for each in callers[:1])]
        )
        exchange = Exchange(session, kind, details.get("frameId"), request, details.get("loaderId"), is_own)
        exchange.caller = web_origin(callers[0]["url"]) if callers else ""
        exchange.is_repeat = kind in _DATA and exchange.asked in self._answered
        self.own_requests += is_own and not exchange.is_repeat
        self._note_activity(self.exchanges.setdefault(details["requestId"], exchange))

    def leave_out(self, number: str) -> None:
        """A request that was not sent has neither fed the page nor failed. It may not have been noted yet."""
        self._left_out.add(number)
        self.exchanges.pop(number, None)

    def abandon(self, frame: str, *, but: str | None = None) -> None:
        """The browser does not always report the end of the requests of a document that has gone."""
        for number, exchange in self.exchanges.items():
            if exchange.frame == frame and number != but:
                _give_up(exchange)

    def move_on(self, url: str, document: str) -> None:
        """The tab now shows another page. `document` is the id of the request for it."""
        self.page_url = url
        self._answered.clear()
        for number, exchange in self.exchanges.items():
            if number == document:
                exchange.is_own = True
            else:
                exchange.of_earlier_page = True
                _give_up(exchange)

    def is_waiting(self, *, for_own: bool = False) -> bool:
        """Whether a request is open that is still worth waiting for."""
        now = time.monotonic()
        return any(
            now - each.started_at < OWN_SECONDS
            if each.is_own and each.kind != _STREAM and not each.is_repeat
            else now - each.started_at < OTHERS_SECONDS and not for_own
            for each in self._open()
        )

    def is_unanswered(self) -> bool:
        """Whether one of the page's own requests is open, for however long."""
        return any(each.is_own and each.kind != _STREAM for each in self._open())

    def _open(self) -> list[Exchange]:
        return [each for each in self.exchanges.values() if not each.finished and not each.is_ignored_by_page()]

    def is_content(self, origins: str) -> bool:
        """Whether scripts from any of these origins may draw the page: the site's own, or those that fetch its data."""
        fetchers = {each.caller for each in self.exchanges.values() if each.is_data and each.is_shown}
        return not origins or any(are_related(each, self.page_url) or each in fetchers for each in origins.split())

    def has_fed(self, texts: list[str]) -> bool:
        """Whether any of these texts shows a value that a request or a stream has brought."""
        shown = escape(" ".join(texts), quote=False)
        answers = [each.text or "" for each in self.exchanges.values() if each.is_data or each.is_jsonp]
        values = {value for text in (*answers, *self._messages) for value in shown_values(text, shown, code=False)}
        # A clock shows every short number sooner or later.
        return any(has_word(shown, value) if len(value) > 4 else value == texts[0] for value in values)

    def own_data(self, devtools: DevTools) -> list[str]:
        """The page's own documents and data, as far as they have come."""
        wanted = [(number, each) for number, each in self.exchanges.items() if each.is_own and each.succeeded]
        for number, exchange in wanted:
            if exchange.kind in (*_DATA, "Document"):
                _read_answer(devtools, number, exchange)
        return [each.text for _, each in wanted if each.text and each.kind != "Stylesheet"]

    def failed_source(self) -> Exchange | None:
        """One of the page's own requests for data or code that failed, and did not succeed on a later try."""
        latest = {each.request["url"]: each for each in self.exchanges.values() if each.kind in (*_DATA, "Script")}
        return next(
            (
                each
                for each in latest.values()
                if each.is_own and not each.of_earlier_page and ((each.status or 0) >= 400 or _never_answered(each))
            ),
            None,
        )

    def read_answers(self, devtools: DevTools, html: str) -> None:
        """Note each answer, and what the finished page shows of it. The methods below rest on this."""
        shown = shown_text(html)
        for number, exchange in list(self.exchanges.items()):
            if exchange.kind == _STREAM:
                continue
            _read_answer(devtools, number, exchange)
            text = exchange.text or ""
            if exchange.is_data or exchange.is_jsonp:
                start = _JSONP.match(text) if exchange.is_jsonp else None
                exchange.shown_values = shown_values(text[start.end() if start else 0 :], shown, code=False)
            elif not exchange.is_own and exchange.kind != "Stylesheet":
                exchange.shown_values = shown_values(text, shown, code=exchange.kind == "Script")
            if exchange.is_data and exchange.is_own:
                headers = exchange.headers.items()
                exchange.shown_headers = [name for name, value in headers if _is_news(name, value, shown)]

    def failures(self) -> dict[str, Exchange]:
        """By name: the requests that failed and did not succeed on another try, or got a page in the place of data."""
        answered = {each.asked for each in self._of_this_page() if each.succeeded}
        failed = [each for each in self._of_this_page() if each.failed and each.asked not in answered]
        got_pages = {
            each.name(as_html=False): each for each in self._of_this_page() if each.kind in _DATA and each.got_html
        }
        return got_pages | {each.name(as_html=as_html): each for each in failed for as_html in (False, True)}

    def fed_by(self) -> list[str]:
        """The names of the requests that may have fed the page, apart from those that have failed too."""
        failed = self.failures()
        surest_first = sorted(self._of_this_page(), key=lambda each: not each.shown_values)
        names = (each.name(as_html=each.got_html) for each in surest_first if each.succeeded and each.may_feed_page)
        return sorted([name for name in dict.fromkeys(names) if name not in failed][:MAX_FED_BY])

    def shown_values(self) -> list[str]:
        """Those that came as data or in a frame, since a script holds labels."""
        shown = (each for each in self._of_this_page() if each.is_shown and (each.is_jsonp or each.kind != "Script"))
        values = (value for each in shown for value in each.shown_values)
        return list(dict.fromkeys(values))[:_MAX_SHOWN_VALUES]

    def own_answers(self) -> dict[str, str]:
        """By address, the digests of a few answers to the page's own requests: those that it shows, and bare ones."""
        answers = [each for each in self._of_this_page() if each.is_own and each.may_hold_news]
        likeliest = sorted(answers, key=lambda each: (not each.shown_values, not each.is_data, not each.text))
        digests = {each.request["url"]: text_digest(each.text or "") for each in likeliest}
        return dict(list(digests.items())[:MAX_OWN_ANSWERS])

    def _of_this_page(self) -> list[Exchange]:
        return [each for each in self.exchanges.values() if not each.of_earlier_page and each.kind != "Stylesheet"]


def _give_up(exchange: Exchange) -> None:
    if not exchange.finished:
        exchange.finished, exchange.error = True, _ABORTED


def _is_news(header: str, value: str, shown: str) -> bool:
    """Whether the page shows a header's value. Timings and counts of a word or two are there by chance too often."""
    return len(value) > 3 and not header.startswith(("content-", "access-")) and has_word(shown, value)


def _never_answered(exchange: Exchange) -> bool:
    return exchange.status is None and exchange.error not in (None, _ABORTED)


def _read_answer(devtools: DevTools, number: str, exchange: Exchange) -> None:
    """Its text stays None if no whole answer came, or the browser no longer has it."""
    if exchange.text is not None:
        return
    if exchange.status is not None and (exchange.status >= 400 or exchange.status == 204 or exchange.is_head):
        exchange.text = ""
    elif exchange.finished and not exchange.error:
        with contextlib.suppress(CommandRefused):
            answer = devtools.call("Network.getResponseBody", exchange.session, requestId=number)
            exchange.body = b64decode(answer["body"]) if answer["base64Encoded"] else b""
            exchange.text = exchange.body.decode(errors="replace") if exchange.body else str(answer["body"])
