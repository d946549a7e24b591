"""One typed client for a running API or the local data folder."""

from __future__ import annotations

import hashlib
import random
import threading
import time
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import PydanticSerializationError, to_json

from pagewatch import errors
from pagewatch.domain.base import FROM_A_SERVER
from pagewatch.domain.request import host_of, mask_secrets
from pagewatch.domain.roles import LOCAL
from pagewatch.domain.time import REQUEST_SECONDS
from pagewatch.domain.watch_api import (
    Content,
    HistoryEvent,
    JobView,
    SitePageView,
    VersionView,
    WatchAnswer,
    WatchRequest,
    parse_request,
)
from pagewatch.errors import BadRequest, PagewatchError
from pagewatch.settings import Settings

if TYPE_CHECKING:
    import httpx

    from pagewatch.domain.backup_api import BackupAnswer, BackupRequest, RestoreAnswer, RestoreRequest
    from pagewatch.domain.diff_api import DiffRequest
    from pagewatch.domain.event import PageChange
    from pagewatch.domain.scrape_api import ScrapeRequest
    from pagewatch.domain.team_api import AuditEntry
    from pagewatch.service.local import LocalService

__all__ = ["Client"]

_Answer = TypeVar("_Answer", bound=BaseModel)

TIMEOUT_SECONDS = 35
MAX_ATTEMPTS = 8
MAX_PAUSE_SECONDS = 10
_READING_ACTIONS = (
    "list",
    "get",
    "history",
    "activity",
    "audit",
    "keys",
    "destinations",
    "version",
    "site_pages",
    "changed_pages",
    "page_versions",
    "compare",
    "pictures",
    "preview",
)


class Client:
    """Calls the API at `url`, or at PAGEWATCH_URL; with neither, works on the local data folder.

    A request is a model or the API's JSON body. Failures are pagewatch.errors classes. Threads may share a client.
    Use it in a `with` block: on the local folder, leaving the block waits for the deliveries that it caused.
    """

    def __init__(self, url: str | None = None, api_key: str | None = None, *, settings: Settings | None = None) -> None:
        settings = settings or Settings.from_environment()
        self.url = url or settings.url
        key = SecretStr(api_key) if api_key else settings.api_key
        self._transport = _Remote(self.url, key) if self.url else _Local(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._transport.opened.__exit__(*failure)

    def watch(self, request: WatchRequest | Mapping[str, Any]) -> WatchAnswer:
        """Any action of /v1/watch."""
        action = {"action": request.action} if isinstance(request, BaseModel) else {}
        return self._transport.watch(_body(request) | action)

    def diff(self, request: DiffRequest | Mapping[str, Any]) -> dict[str, Any]:
        """The answer of /v1/change-tracking/diff."""
        return self._transport.diff(_body(request))

    def scrape(self, request: ScrapeRequest | Mapping[str, Any]) -> dict[str, Any]:
        """The answer of /v1/scrape."""
        return self._transport.scrape(_body(request))

    def backup(self, request: BackupRequest) -> BackupAnswer:
        """One part of a backup, from /v1/backup."""
        return self._transport.backup(request)

    def restore(self, request: RestoreRequest) -> RestoreAnswer:
        """One step of a restore, through /v1/restore."""
        return self._transport.restore(request)

    @property
    def place(self) -> str:
        """What tells this deployment from others: the API's address, or the data folder."""
        return self._transport.place

    def jobs(
        self, search: str | None = None, tag: str | None = None, status: str | None = None, *, trouble: bool = False
    ) -> Iterator[JobView]:
        """Every job that matches, in the order of their URLs.

        With `trouble`, only those that fail, have a warning or have undelivered alerts.
        """
        for page in self._pages(action="list", limit=1000, search=search, tag=tag, status=status, trouble=trouble):
            yield from page.jobs or []

    def history(
        self, job_id: str, page_size: int = 100, types: Sequence[str] | None = None, cursor: str | None = None
    ) -> Iterator[HistoryEvent]:
        """A job's events, newest first. With `cursor`, only those that are older than that event."""
        for page in self._pages(action="history", job_id=job_id, limit=page_size, types=types, cursor=cursor):
            yield from page.events or []

    def activity(self, **filters: object) -> Iterator[HistoryEvent]:
        """The events of all jobs, newest first. `filters` are `since`, `until`, `tag`, `types`, `job_id`,
        `query` and `handled`.
        """
        for page in self._pages(action="activity", **filters):
            yield from page.events or []

    def audit(self, **filters: object) -> Iterator[AuditEntry]:
        """Which key changed what and when, newest first. `filters` are `key` and `job_id`."""
        for page in self._pages(action="audit", **filters):
            yield from page.entries or []

    def site_pages(self, job_id: str, **filters: str | None) -> Iterator[SitePageView]:
        """A site's pages, in the order of their addresses. `filters` are `search`, `status` and `page`."""
        for answer in self._pages(action="site_pages", job_id=job_id, limit=1000, **filters):
            yield from answer.pages or []

    def changed_pages(self, job_id: str, event_id: str, page: str | None = None) -> Iterator[PageChange]:
        """Every page that a site's event is about, or those that share the edit of this page."""
        for answer in self._pages(action="changed_pages", job_id=job_id, event_id=event_id, page=page, limit=1000):
            yield from answer.changed_pages or []

    def page_versions(self, job_id: str, page: str | None = None) -> Iterator[VersionView]:
        """The kept versions of all that a job watches, or of the page with this address or path."""
        for answer in self._pages(action="page_versions", job_id=job_id, page=page):
            yield from answer.versions or []

    def original(self, job_id: str, version: str = "current", *, rendered: bool = False) -> tuple[Content, bytes]:
        """A stored version's address, time and SHA-256, and the whole of its original bytes or of its rendered page."""
        request: dict[str, object] = {"action": "version", "job_id": job_id, "version": version}
        request["rendered" if rendered else "raw"] = True
        body = bytearray()
        while True:
            answer = self.watch(request)
            assert answer.version
            body += b64decode(answer.version.body_base64 or "")
            if not answer.next_cursor:
                break
            # The rest is asked for by its id, since "current" may be another version by now.
            request |= {"version": answer.version.id, "cursor": answer.next_cursor}
        if hashlib.sha256(body).hexdigest() != answer.version.sha256:
            raise PagewatchError(f"The bytes received for {answer.version.id} do not match its SHA-256. Try again.")
        return answer.version.but(body_base64=None, url=mask_secrets(answer.version.url or "")), bytes(body)

    def start_due(self) -> None:
        """Start overdue checks and deliveries in the background. A running API does that by itself."""
        if isinstance(self._transport, _Local):
            self._transport.app.scheduler.tick()

    def wait(self, progress: Callable[[int, int], None] | None = None) -> Counter[str]:
        """Wait for this client's background work, and count its outcomes. With a running API there is none."""
        return (
            self._transport.app.scheduler.wait(progress=progress) if isinstance(self._transport, _Local) else Counter()
        )

    def run_due(self, progress: Callable[[int, int], None] | None = None) -> Counter[str]:
        """Do one whole round of checks and deliveries on the local folder, and count its outcomes."""
        if not isinstance(self._transport, _Local):
            raise BadRequest("The API at PAGEWATCH_URL runs its own due checks. Unset it to use the local data folder.")
        return self._transport.app.scheduler.run_due(progress)

    def _pages(self, **request: object) -> Iterator[WatchAnswer]:
        # An older server knows fewer fields. Only `handled` means something when it is false.
        request = {name: value for name, value in request.items() if value or (name, value) == ("handled", False)}
        page = self.watch(request)
        yield page
        while page.next_cursor:
            page = self.watch(request | {"cursor": page.next_cursor})
            yield page


class _Local:
    """Opens the data folder at the first request that needs it; `diff` and `scrape` do not."""

    def __init__(self, settings: Settings) -> None:
        self.opened = ExitStack()
        self._settings = settings
        self._lock = threading.Lock()
        self._app: LocalService | None = None

    @property
    def app(self) -> LocalService:
        from pagewatch import bootstrap

        with self._lock:
            self._app = self._app or self.opened.enter_context(bootstrap.local(self._settings))
            return self._app

    def watch(self, body: dict[str, Any]) -> WatchAnswer:
        request = parse_request(body)  # First, so that a bad request does not create the data folder.
        return self.app.watch(request)

    @property
    def place(self) -> str:
        from pagewatch import bootstrap

        return str(bootstrap.data_dir(self._settings).resolve())

    def backup(self, request: BackupRequest) -> BackupAnswer:
        from pagewatch.service.backups import backup
        from pagewatch.store.sqlite import FILE_NAME

        if not Path(self.place, FILE_NAME).exists():  # An empty backup must not take the place of a good one.
            raise errors.NotFound(f"There is no data in {self.place}. Set PAGEWATCH_DATA_DIR or PAGEWATCH_URL.")
        return backup(self.app.engine, request, LOCAL)

    def restore(self, request: RestoreRequest) -> RestoreAnswer:
        from pagewatch.service.backups import restore

        return restore(self.app.engine, request, LOCAL)

    def diff(self, body: dict[str, Any]) -> dict[str, Any]:
        from pagewatch import bootstrap
        from pagewatch.domain.diff_api import DiffRequest
        from pagewatch.service.stateless.compare import compare

        return compare(DiffRequest.from_caller(body), bootstrap.model_source(self._settings), REQUEST_SECONDS)

    def scrape(self, body: dict[str, Any]) -> dict[str, Any]:
        from pagewatch import bootstrap
        from pagewatch.domain.scrape_api import ScrapeRequest
        from pagewatch.service.stateless.scrape import scrape

        with bootstrap.local_fetcher(self._settings) as (fetcher, _):
            return scrape(
                ScrapeRequest.from_caller(body), fetcher, bootstrap.model_source(self._settings), REQUEST_SECONDS
            )


class _Remote:
    def __init__(self, url: str, key: SecretStr | None) -> None:
        import httpx

        token = key.get_secret_value() if key else ""
        if not (token and token.isascii() and token.isprintable()):
            raise errors.Unauthorized("Set PAGEWATCH_API_KEY to the key of the API at PAGEWATCH_URL.")
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise BadRequest(
                "PAGEWATCH_URL must be the API's whole address, such as http://127.0.0.1:8787.", code="invalid_setting"
            )
        self.opened = ExitStack()
        self.place = url.rstrip("/")
        self._host = host_of(url)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._http = self.opened.enter_context(httpx.Client(base_url=base, headers=headers, timeout=TIMEOUT_SECONDS))

    def watch(self, body: dict[str, Any]) -> WatchAnswer:
        answer = self._post("v1/watch", body, only_reads=body.get("action") in _READING_ACTIONS)
        return self._parsed(WatchAnswer, answer)

    def backup(self, request: BackupRequest) -> BackupAnswer:
        from pagewatch.domain.backup_api import BackupAnswer

        return self._parsed(BackupAnswer, self._post("v1/backup", request.plain(), only_reads=True))

    def restore(self, request: RestoreRequest) -> RestoreAnswer:
        from pagewatch.domain.backup_api import RestoreAnswer

        return self._parsed(RestoreAnswer, self._post("v1/restore", request.plain(), only_reads=False))

    def _parsed(self, model: type[_Answer], answer: dict[str, Any]) -> _Answer:
        try:  # A newer server may answer with fields and words that this version does not know.
            return model.model_validate(answer, extra="allow", context=FROM_A_SERVER)
        except ValidationError:
            raise self._not_the_api(200) from None

    def diff(self, body: dict[str, Any]) -> dict[str, Any]:
        return self._post("v1/change-tracking/diff", body, only_reads=True)

    def scrape(self, body: dict[str, Any]) -> dict[str, Any]:
        return self._post("v1/scrape", body, only_reads=True)

    def _post(self, path: str, body: dict[str, Any], *, only_reads: bool) -> dict[str, Any]:
        try:
            response = self._send(path, to_json(body), only_reads)
        except PydanticSerializationError:
            raise BadRequest("The request holds text that is not Unicode, or a value that JSON cannot hold.") from None
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if isinstance(answer, dict) and response.is_success:
            return answer
        if isinstance(answer, dict) and "errorCode" in answer:
            raise _rebuilt(response.status_code, answer["errorCode"], answer["error"])
        raise self._not_the_api(response.status_code)

    def _send(self, path: str, body: bytes, only_reads: bool) -> httpx.Response:
        """Send the request, and send it again where that cannot do its work twice.

        A throttled request has done nothing. API Gateway answers it with 429 at its own limit, and with a 503 that has
        no errorCode when Lambda has no concurrency left. Its own 500 and 502 may come after the work was done, so
        only a request that stores nothing is repeated after those.
        """
        import httpx

        gateway_failures = (500, 502, 503) if only_reads else (503,)
        for attempt in range(MAX_ATTEMPTS):
            try:
                response = self._http.post(path, content=body)
            except httpx.HTTPError as error:
                raise PagewatchError(
                    f"No answer from {self._host} ({error or 'timed out'}). Is it running at PAGEWATCH_URL?",
                    code="api_unreachable",
                ) from None
            is_from_gateway = response.status_code in gateway_failures and b"errorCode" not in response.content
            if response.status_code != 429 and not is_from_gateway:
                return response
            if attempt + 1 < MAX_ATTEMPTS:
                asked = response.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else random.uniform(0.2, 0.4) * 2**attempt
                time.sleep(min(pause, MAX_PAUSE_SECONDS))
        if response.status_code in (429, 503):
            raise PagewatchError(f"{self._host} is still throttling requests. Try again later.", code="throttled")
        return response

    def _not_the_api(self, status: int) -> PagewatchError:
        """The error for an answer that came from a gateway, a proxy or some other site."""
        if status == 413:
            return errors.TooLarge(f"The request is larger than {self._host} takes. Send less at a time.")
        remedy = "Try again later." if status >= 500 else "Check PAGEWATCH_URL, with its scheme and path."
        return PagewatchError(
            f"{self._host} answered with status {status}, and not as pagewatch does. {remedy}", code="api_unreachable"
        )


def _rebuilt(status: int, code: str, message: str) -> PagewatchError:
    """The error that the server raised: of the class with its code, or else the most general with its status."""
    classes = [kind for kind in vars(errors).values() if isinstance(kind, type) and issubclass(kind, PagewatchError)]
    kinds = [kind for kind in classes if kind.status == status and kind is not errors.Postponed]
    kind = next((kind for kind in kinds if kind.code == code), kinds[0] if kinds else PagewatchError)
    return kind(message, code=code)


def _body(request: BaseModel | Mapping[str, Any]) -> dict[str, Any]:
    """The request's JSON body. Defaults are left out, since in an update they would overwrite the job's settings."""
    return request.model_dump(mode="json", exclude_unset=True) if isinstance(request, BaseModel) else dict(request)
