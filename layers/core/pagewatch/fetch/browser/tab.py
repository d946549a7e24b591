"""One page in a browser context of its own: opening it, reacting to what it does, and reading it."""

from __future__ import annotations

import contextlib
import re
import time
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping

from pagewatch.domain.base import Json
from pagewatch.domain.browser import PageLoads
from pagewatch.domain.echoes import TypedValue
from pagewatch.errors import PagewatchError, SiteFailed, SiteTimedOut
from pagewatch.fetch.browser import originals, page_scripts
from pagewatch.fetch.browser.credentials import JobCredentials, is_cookie_for
from pagewatch.fetch.browser.devtools import CommandRefused, DevTools, OutOfTime, page_too_large
from pagewatch.fetch.browser.flatten import STYLES, Movement, flatten
from pagewatch.fetch.browser.gate import Gate
from pagewatch.fetch.browser.origins import endpoint, web_origin
from pagewatch.fetch.browser.readiness import Readiness, shows_a_route
from pagewatch.fetch.browser.rendering import RenderFailed, RenderRequest
from pagewatch.fetch.browser.replay import Replay
from pagewatch.fetch.browser.restraint import Restraint
from pagewatch.fetch.browser.traffic import Exchange, Traffic
from pagewatch.fetch.http.cookie_jar import Cookie
from pagewatch.fetch.http.status_errors import http_error
from pagewatch.fetch.http.unpack import MAX_PAGE_BYTES

WIDTH, HEIGHT = 1280, 900
PHONE = 390, 844
MAX_SCREENSHOT_HEIGHT = 3000
JPEG_QUALITY = 60

MAX_ELEMENTS = 150_000
MAX_FRAMES = 20
MAX_DIALOGS = 20
MAX_POP_UPS = 10
MAX_NAVIGATIONS = 20

_WORLD = "pagewatch"
_PAGE_TYPES = {"text/html", "application/xhtml+xml"}


class NotAWebPage(Exception):
    """The address gives a file to download, or a document that is not HTML."""


class Tab:
    """The context is in memory only, and takes its cookies, storage and cache with it when it is closed."""

    def __init__(self, devtools: DevTools, gate: Gate, request: RenderRequest, replay: Replay | None = None) -> None:
        self._replay, self._is_recording = replay, True
        self.opened_at = time.time()
        self.devtools, self.request, self._gate = devtools, request, gate
        self.is_phone = request.look is not None and request.look.width == "phone"
        self.window = PHONE if self.is_phone else (WIDTH, HEIGHT)
        self.on_network: Callable[[str, Json, str | None], None] | None = None
        self.traffic = Traffic(request.url)
        self.originals = originals.Originals(devtools)
        self.typed: list[TypedValue] = []
        self.url = request.url
        self.session: str | None = None
        self.main_frame = ""
        self._subframes: list[str] = []
        self._worlds: dict[str, str] = {}
        self._own_worlds: dict[str, str] = {}
        self._missing_url = ""
        self._credentials, self._restraint = JobCredentials(request), Restraint(request)
        self.has_worker = self._tried_download = False
        self._dialogs = self._pop_ups = self.navigations = 0
        self._destination = request.url
        # Chromium goes round its proxy for loopback and link-local addresses, unless it is told not to.
        made = devtools.call("Target.createBrowserContext", proxyServer=gate.url, proxyBypassList="<-loopback>")
        self._context: str = made["browserContextId"]

    @property
    def not_found(self) -> bool:
        """Whether a page on the way here was sent with the status 404."""
        return bool(self._missing_url)

    def open(self, user_agent: str) -> None:
        call, send, headers = self.devtools.call, self.devtools.send, self.request.headers
        call("Browser.setDownloadBehavior", behavior="deny", browserContextId=self._context)
        self.main_frame = call("Target.createTarget", url="about:blank", browserContextId=self._context)["targetId"]
        self.session = session = call("Target.attachToTarget", targetId=self.main_frame, flatten=True)["sessionId"]
        self.devtools.on_event = self._on_event
        send("Target.setDiscoverTargets", discover=True)
        send("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
        # A shared worker belongs to no one page, so only the browser reports it. It then holds up pop-ups too.
        shared = [{"type": "shared_worker"}, {"type": "page"}]
        send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=shared)
        send("Inspector.enable", session)
        send("Page.enable", session)
        shift = self._replay.clock_shift * 1000 if self._replay else 0
        send("Page.addScriptToEvaluateOnNewDocument", session, source=f"({page_scripts.AGENT})({shift})")
        # A script, even an empty one, is how the protocol asks for a separate world in every frame.
        send("Page.addScriptToEvaluateOnNewDocument", session, source=self._restraint.script, worldName=_WORLD)
        send("Runtime.enable", session)
        self._record_requests(session)
        send("Network.setBypassServiceWorker", session, bypass=True)
        self.resize(self.window[1])
        if self.is_phone:
            send("Emulation.setTouchEmulationEnabled", session, enabled=True)
            user_agent = _on_a_phone(user_agent)
        send("Emulation.setFocusEmulationEnabled", session, enabled=True)
        if self.request.timezone:
            send("Emulation.setTimezoneOverride", session, timezoneId=self.request.timezone)
        # Chromium adds the weights itself.
        languages = ",".join(part.partition(";")[0].strip() for part in headers.get("accept-language", "").split(","))
        call(  # Its answer shows that the commands before it have been carried out too.
            "Emulation.setUserAgentOverride",
            session,
            userAgent=headers.get("user-agent", user_agent),
            acceptLanguage=languages or "en-US,en",
        )
        for cookie in self._credentials.first_cookies():
            with contextlib.suppress(CommandRefused):  # A browser would not have taken it from the site either.
                call("Network.setCookie", session, **cookie)
        patterns = [*self._credentials.patterns(), *self._restraint.patterns(), originals.PATTERN]
        call("Fetch.enable", session, patterns=[{"urlPattern": "*"}] if self._replay else patterns)
        referrer = {"referrer": headers["referer"], "referrerPolicy": "unsafeUrl"} if "referer" in headers else {}
        self.navigate(self.request.url, **referrer)

    def resize(self, height: int) -> None:
        size = {"width": self.window[0], "height": height, "deviceScaleFactor": 1, "mobile": self.is_phone}
        self.devtools.send("Emulation.setDeviceMetricsOverride", self.session, **size)

    def stop_recording(self) -> None:
        """From now on the page's requests fail at once, and are not noted."""
        for session in {self.session, *(each.session for each in self.traffic.exchanges.values())}:
            self.devtools.send("Network.setBlockedURLs", session, urls=["*"])
        self._is_recording = False

    def close(self) -> None:
        self.devtools.on_event = None
        self.devtools.send("Target.setDiscoverTargets", discover=False)
        self.devtools.send("Target.setAutoAttach", autoAttach=False, waitForDebuggerOnStart=False, flatten=True)
        self.devtools.call("Target.disposeBrowserContext", browserContextId=self._context)

    def navigate(self, url: str, **options: Json) -> None:
        self._destination = url
        result = self.devtools.call("Page.navigate", self.session, url=url, **options)
        if result.get("isDownload") or result.get("errorText") == "net::ERR_ABORTED":
            raise NotAWebPage
        if "errorText" in result:
            raise self._load_error(self._destination, result["errorText"])

    def refuse_unfinished(self, html: str) -> None:
        """A page that never showed its content must fail, or it would be watched as it is, or alert as emptied."""
        page = Readiness(html)
        if self.not_found and not self._shows_route(html):
            raise http_error(404, {})
        if failed := self.traffic.failed_source():
            # Healthy pages are refused things too, such as who is signed in, so a refusal takes surer signs.
            is_refusal = failed.status in (401, 403, 404)
            if page.says_it_is_loading or page.shows_nothing if is_refusal else page.may_be_loading:
                raise self._content_error(failed)
        if page.shows_nothing and not (self.request.look and page.has_only_drawings):
            if self._tried_download:
                raise RenderFailed("The page only starts a download. Watch the address of that file.")
            raise RenderFailed(
                "In the browser, the page never got past a blank screen or its word about loading. "
                "Its scripts may have failed, or it may need steps."
            )

    def _shows_route(self, html: str) -> bool:
        """Whether a page that was sent as "not found" shows what was asked for after all."""
        asked = self._missing_url.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]
        failed, sent = self.traffic.failed_source(), self.originals.latest
        if sent is None or (failed and failed.status == 404 and not self.traffic.shown_values()):
            return False
        # Some of these pages hand the route to another one, and others just send the visitor to the home page.
        return asked in self.url and shows_a_route(sent.body, html)

    def loads(self, html: str) -> PageLoads:
        """`html` is the page as it was read."""
        self.traffic.read_answers(self.devtools, html)
        failed = self.traffic.failures()
        reasons = {name: self._content_error(each).message for name, each in failed.items()}
        outage = next((reasons[name] for name, each in failed.items() if each.is_outage), None)
        return PageLoads(
            fed_by=self.traffic.fed_by(),
            failures=reasons,
            outage=outage,
            shown_values=self.traffic.shown_values(),
            own_answers={} if self.typed else self.traffic.own_answers(),
        )

    def _content_error(self, failed: Exchange) -> SiteFailed:
        url, status = failed.request["url"], failed.status or 0
        error: PagewatchError = SiteTimedOut("It did not answer in time.")
        if status >= 400:
            error = http_error(status, failed.headers)
        elif failed.succeeded:
            error = SiteFailed("It sent a web page in the place of data, as for a sign-in or an error.")
        elif failed.error and not failed.was_given_up:
            error = self._load_error(url, failed.error)
        message = f"The page could not load its content from {endpoint(url)[0]}. {error.message}"
        return SiteFailed(message, code=error.code, retry_after=getattr(error, "retry_after", None))

    def frames(self) -> Iterator[str]:
        yield self.main_frame
        yield from [frame for frame in self._subframes if frame in self._worlds][:MAX_FRAMES]

    def evaluate(self, frame: str, function: str, *arguments: Json, **options: Json) -> Json:
        """Call a function in a frame, and return the protocol's description of its result."""
        if frame not in self._worlds:
            raise CommandRefused("The frame has no document.")
        return self.call_function(function, arguments, uniqueContextId=self._worlds[frame], **options)

    def ask_agent(self, frame: str, name: str, *arguments: Json) -> Json:
        """Call a method of scripts/agent.js. None if the frame has no document just now, or may run no scripts."""
        with contextlib.suppress(CommandRefused):
            return self.in_page(frame, page_scripts.ASK_AGENT, name, *arguments, returnByValue=True).get("value")
        return None

    def ask_scroller(self, frame: str, name: str) -> Json:
        return self.evaluate(frame, page_scripts.ASK_SCROLLER, name).get("value")

    def in_page(self, frame: str, function: str, *arguments: Json, **options: Json) -> Json:
        """As `evaluate`, but among the page's own scripts."""
        if frame not in self._own_worlds:
            raise CommandRefused("The frame has no document.")
        return self.call_function(function, arguments, uniqueContextId=self._own_worlds[frame], **options)

    def call_function(self, function: str, arguments: tuple[Json, ...], **where: Json) -> Json:
        values = [{"value": value} for value in arguments]
        call = {"functionDeclaration": function, "arguments": values, "awaitPromise": True}
        answer = self.devtools.call("Runtime.callFunctionOn", self.session, **call, **where)
        if "exceptionDetails" in answer:
            raise CommandRefused(answer["result"].get("description", ""))
        return answer["result"]

    def elements_with_values(self, answer: Json) -> Iterator[tuple[int, str]]:
        """From a script's flat list of elements, each followed by a text. An element is given by its number."""
        call = self.devtools.call
        parts = call("Runtime.getProperties", self.session, objectId=answer["objectId"], ownProperties=True)
        values = [part["value"] for part in parts["result"] if part["name"].isdigit()]
        for element, text in zip(values[::2], values[1::2], strict=True):
            node = call("DOM.describeNode", self.session, objectId=element["objectId"])["node"]
            yield node["backendNodeId"], text["value"]

    def html(self) -> str:
        return self.written(self.snapshot(), {})

    def restore_rows(self) -> None:
        """Put back the rows of virtual lists that have been scrolled past. The page can then no longer be used."""
        for frame in self.frames():
            with contextlib.suppress(CommandRefused):
                self.ask_scroller(frame, "restoreRows")

    def snapshot(self) -> Json:
        with contextlib.suppress(CommandRefused):
            if self.evaluate(self.main_frame, page_scripts.PREPARE_TO_READ)["value"] > MAX_ELEMENTS:
                raise page_too_large()
        return self.devtools.call("DOMSnapshot.captureSnapshot", self.session, computedStyles=STYLES)

    def written(self, snapshot: Json, moving: Mapping[int, Movement]) -> str:
        html = flatten(snapshot, self.window[1], {each.value for each in self.typed}, moving)
        if len(html) > MAX_PAGE_BYTES:
            raise page_too_large()
        return html

    def screenshot(self) -> bytes | None:
        """The top of the page. None if the browser cannot draw it, which is no reason to lose the check."""
        call = self.devtools.call
        try:
            height = call("Page.getLayoutMetrics", self.session)["cssContentSize"]["height"]
            clip = {"x": 0, "y": 0, "width": WIDTH, "height": min(height, MAX_SCREENSHOT_HEIGHT), "scale": 1}
            options = {"clip": clip, "captureBeyondViewport": True} if height > HEIGHT else {}
            answer = call("Page.captureScreenshot", self.session, format="jpeg", quality=JPEG_QUALITY, **options)
        except (CommandRefused, OutOfTime):
            return None
        return b64decode(answer["data"])

    def cookie_jar(self) -> list[Json]:
        return list(self.devtools.call("Storage.getCookies", browserContextId=self._context)["cookies"])

    def cookies_to_keep(self, jar: list[Json]) -> list[Cookie]:
        """Trackers' cookies would only crowd out the site's own."""
        exchanges = self.traffic.exchanges.values()
        urls = {self.request.url, self.url, *(each.url for each in exchanges if each.is_own or each.is_shown)}
        origins = set(map(web_origin, urls))
        cookies = self._credentials.set_by_site(jar)
        return [cookie for cookie in cookies if any(is_cookie_for(cookie, origin) for origin in origins)]

    def _record_requests(self, session: str | None) -> None:
        self.devtools.send(
            "Network.enable", session, maxTotalBufferSize=4 * MAX_PAGE_BYTES, maxResourceBufferSize=MAX_PAGE_BYTES
        )

    def _on_event(self, event: str, details: Json, session: str | None) -> None:
        domain = event.partition(".")[0]
        if domain == "Network" and self._is_recording:
            self.traffic.note(event, details, session)
            self._follow_main_document(event, details)
            if self.on_network:
                self.on_network(event, details, session)
        elif domain == "Page":
            self._on_page_event(event, details)
        elif event == "Runtime.executionContextCreated":
            context = details["context"]
            worlds = self._worlds if context["name"] == _WORLD else self._own_worlds
            worlds[context["auxData"]["frameId"]] = context["uniqueId"]
        elif event == "Fetch.requestPaused":
            self._on_paused(details, session)
        elif event == "Inspector.targetCrashed" and session == self.session:
            raise crashed()
        elif event == "Target.attachedToTarget" and details["targetInfo"]["type"] == "page":
            self.devtools.send("Runtime.runIfWaitingForDebugger", details["sessionId"])
        elif event == "Target.attachedToTarget":
            self.has_worker = True
            if not session and (patterns := self._credentials.patterns()):
                self.devtools.send("Fetch.enable", details["sessionId"], patterns=patterns)
            self._record_requests(details["sessionId"])
            self.devtools.send("Runtime.runIfWaitingForDebugger", details["sessionId"])
        elif event == "Target.targetCreated":
            self._close_pop_up(details["targetInfo"])

    def _on_paused(self, paused: Json, session: str | None) -> None:
        number = paused["requestId"]
        if paused.keys() & {"responseStatusCode", "responseErrorReason"}:
            self.originals.on_response(paused, session, self.main_frame)
        elif self._restraint.refuses(paused):
            # The page that tried to leave stays. If there is none yet, plain HTTP is asked, and says why it stopped.
            self.traffic.leave_out(paused.get("networkId", ""))
            self.devtools.send("Fetch.failRequest", session, requestId=number, errorReason="Aborted")
        elif self._replay:
            command, answer = self._replay.answer(paused["request"])
            self.devtools.send(command, session, requestId=number, **answer)
        else:
            changes = self._credentials.changes_to(paused["request"])
            self.devtools.send("Fetch.continueRequest", session, requestId=number, **changes)

    def _on_page_event(self, event: str, details: Json) -> None:
        if event == "Page.javascriptDialogOpening":
            self._dialogs += 1
            if self._dialogs > MAX_DIALOGS:
                raise RenderFailed("The page keeps opening dialogs, so it cannot be read.")
            # To accept a question could agree to anything, while to refuse to leave a page would stop a step.
            self.devtools.send("Page.handleJavaScriptDialog", self.session, accept=details["type"] == "beforeunload")
        elif event == "Page.downloadWillBegin":
            self._tried_download = True
        elif event == "Page.frameAttached":
            self._subframes.append(details["frameId"])
        elif event == "Page.frameDetached" and details["frameId"] in self._subframes:
            self._subframes.remove(details["frameId"])
            self.traffic.abandon(details["frameId"])
        elif event == "Page.frameNavigated":
            frame = details["frame"]
            self.traffic.abandon(frame["id"], but=frame["loaderId"])
            if frame["id"] == self.main_frame and frame["url"].startswith("http"):
                self._arrive(frame)

    def _arrive(self, frame: Json) -> None:
        if frame["mimeType"] not in _PAGE_TYPES:
            raise NotAWebPage
        self.traffic.move_on(frame["url"], frame["loaderId"])
        self._subframes.clear()
        self.url = frame["url"]
        self.navigations += 1
        if self.navigations > MAX_NAVIGATIONS:
            raise SiteFailed("The page keeps reloading or redirecting itself.", code="too_many_redirects")

    def _follow_main_document(self, event: str, details: Json) -> None:
        exchange = self.traffic.exchanges.get(details.get("requestId"))
        if not exchange or exchange.kind != "Document" or exchange.frame != self.main_frame:
            return
        if event == "Network.requestWillBeSent":
            self._destination = details["request"]["url"]
        elif event == "Network.responseReceived" and exchange.status and exchange.status >= 400:
            # A static host answers each route of an application with its 404 page, which is the application.
            if exchange.status != 404 or details["response"]["mimeType"] not in _PAGE_TYPES:
                raise http_error(exchange.status, exchange.headers)
            self._missing_url = details["response"]["url"]
        elif event == "Network.loadingFailed" and exchange.error != "net::ERR_ABORTED":
            raise self._load_error(self._destination, details["errorText"])

    def _load_error(self, url: str, reason: str) -> PagewatchError:
        host, port = endpoint(url)
        reason = reason.removeprefix("net::")
        if self.not_found and reason == "ERR_HTTP_RESPONSE_CODE_FAILURE":
            return http_error(404, {})
        if "SOCKS" in reason and (failure := self._gate.failures.get((host, port))):
            return failure
        if reason.startswith(("ERR_CERT", "ERR_SSL")):
            return SiteFailed(
                f"The browser could not connect securely to {host} ({reason}). "
                "For a private authority, add it to the browser's own certificates.",
                code="tls_failed",
            )
        if reason == "ERR_TOO_MANY_REDIRECTS":
            return SiteFailed(
                "The site redirected too many times. It may want a cookie in headers.", code="too_many_redirects"
            )
        return RenderFailed(f"The browser could not load the page from {host} ({reason}).")

    def _close_pop_up(self, target: Json) -> None:
        if (
            target["type"] == "page"
            and target.get("browserContextId") == self._context
            and target["targetId"] != self.main_frame
        ):
            self._pop_ups += 1
            if self._pop_ups > MAX_POP_UPS:
                raise RenderFailed("The page keeps opening windows, so it cannot be read.")
            self.devtools.send("Target.closeTarget", targetId=target["targetId"])


def _on_a_phone(user_agent: str) -> str:
    return re.sub(r"\(.*?\)", "(Linux; Android 10; K)", user_agent, count=1).replace(" Safari/", " Mobile Safari/")


def crashed() -> RenderFailed:
    return RenderFailed("The page crashed the browser, or ran it out of memory. Watch its API, or a simpler page.")
