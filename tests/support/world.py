"""The real engine on SQLite, with a clock that tests move and a web that opens no socket."""

import json
from collections import Counter
from dataclasses import replace

from pagewatch.check.shared_fetch import SharedFetch
from pagewatch.domain.document import Document
from pagewatch.domain.rows import Job
from pagewatch.domain.time import SECOND
from pagewatch.domain.watch_api import parse_request
from pagewatch.engine import Engine
from pagewatch.errors import SiteFailed
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.notify.channels import Channels
from pagewatch.scheduler.runner import Runner, WorkGroup
from pagewatch.scheduler.work import KINDS
from pagewatch.service.jobs.actions import watch
from pagewatch.store.sqlite import Database, SqliteBlobs, SqliteState

URL = "https://shop.example/pricing"
HOOK = "https://hooks.example/secret-path"
START = 1_800_000_000_000


def pricing(price, news="Spring sale"):
    return f"<title>Pricing</title><h1>Pricing</h1><p id=news>{news}</p><p id=plan>Pro plan: ${price}/mo</p>"


def http_error(status, retry_after=None):
    return SiteFailed(f"HTTP {status}", code="http_error", site_status=status, retry_after=retry_after)


class FakeWeb:
    """`pages` maps a URL to HTML, a Document, an error, or a list of those to serve in turn."""

    def __init__(self):
        self.pages, self.hooks, self.requests, self.posts = {}, {}, [], []

    def check_address(self, url):
        pass

    def check_proxy(self, name):
        pass

    def check_browser(self):
        pass

    def fetch(self, request, timeout, reserve=None):
        self.requests.append(request)
        page = self.pages.get(request.url, http_error(404))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        if isinstance(page, Exception):
            raise page
        document = Document(request.url, page.encode(), "text/html") if isinstance(page, str) else page
        if document.etag and document.etag == request.etag:
            return replace(document, body=b"", status=304)
        return document

    def post(self, url, body, headers, timeout):
        url = url.removesuffix("?wait=true")  # Added for Discord.
        self.posts.append((url, body, headers))
        answer = self.hooks.get(url, WebhookResponse(200))
        if isinstance(answer, Exception):
            raise answer
        return answer


class World:
    def __init__(self, folder, store=None):
        self.now, self.web, self.model = START, FakeWeb(), None
        self.database = Database(folder)
        state, blobs = store or (SqliteState(self.database), SqliteBlobs(self.database))
        self._state = state
        self.engine = Engine(
            state=state,
            blobs=blobs,
            fetcher=self.web,
            webhooks=self.web,
            channels=Channels(lambda: ""),
            model=lambda: self.model,
            dispatch=lambda dues: None,
            clock=lambda: self.now,
            sleep=self._sleep,
            in_parallel=lambda function, items: list(map(function, items)),
        )
        self.runner = Runner(self.engine)

    def _sleep(self, seconds):
        self.now += round(seconds * SECOND)

    def ask(self, action, **fields):
        return watch(self.engine, parse_request({"action": action, **fields})).plain()

    def create(self, page=None, **settings):
        settings = {"url": URL} | ({} if "cron" in settings else {"interval_seconds": 3600}) | settings
        self.web.pages[settings["url"]] = page or pricing(39)
        return self.ask("create", **settings)["job"]["id"]

    def fetch(self):
        return SharedFetch(self.web, conditional=True)

    def show(self, page):
        self.web.pages[URL] = page

    def check(self, job_id, page=None):
        if page is not None:
            self.show(page)
        return self.ask("check", job_id=job_id)["changes_since_last"][-1]

    def scheduled_check(self, job_id, page=None):
        """Move the clock to the job's next check and make it, as the scheduler would. Returns the result's name."""
        if page is not None:
            self.show(page)
        due = self._state.get(Job, job_id).reference
        self.now, group = max(self.now, due.at), WorkGroup(self.engine)
        group.members.append(due)
        return Runner(self.engine).run(due, group).name

    def job(self, job_id):
        return self.ask("get", job_id=job_id)["jobs"][0]

    def history(self, job_id):
        """Oldest first."""
        return self.ask("history", job_id=job_id, limit=100)["events"][::-1]

    def tick(self, seconds=0):
        """Move the clock, then do what is due, and the deliveries that this causes."""
        self.now += int(seconds * SECOND)
        results = Counter()
        for kind in (*KINDS, KINDS[0], KINDS[0]):
            groups = {}
            dues = list(self.engine.state.due(kind, self.now))
            for due in dues:
                groups.setdefault(due.group, WorkGroup(self.engine)).members.append(due)
            for due in dues:
                if kind is not KINDS[0] or due == groups[due.group].members[0]:
                    result = self.runner.run(due, groups[due.group])
                    results += result.deliveries or Counter([result.name])
        return results

    def received(self, url=HOOK):
        return [json.loads(body) for to, body, _ in self.web.posts if to == url]
