"""A site that a test describes page by page, watched by one job on the engine with a fake clock."""

from dataclasses import replace

from pagewatch.domain.document import Document
from pagewatch.sites.action_guard import refusal
from tests.support.world import HOOK, http_error

ROOT = "https://marina.example"


def page(text, links=(), head="", extra=""):
    """The links stand in a menu, so that a new one is no change of this page."""
    menu = " ".join(link if "<" in link else f'<a href="{link}">Section {n}</a>' for n, link in enumerate(links))
    return f"<html><head>{head}</head><body><nav>{menu}</nav><main><h1>Marina</h1><p>{text}</p>{extra}</main></body>"


def sitemap(paths, tag="url", root="urlset"):
    entries = "".join(f"<{tag}><loc>{path if '//' in path else ROOT + path}</loc></{tag}>" for path in paths)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'.encode()


class Moved(str):
    """The path that an address redirects to."""

    __slots__ = ()


class WatchedSite:
    """`pages` maps a path to HTML, XML as bytes, a status, a `Moved`, or a function of the request that gives one.

    `scripts` gives what a browser makes of a path and its HTML.
    """

    def __init__(self, world, pages, start="/", otherwise=404, first_round=True, scripts=None, **settings):
        self.world, self.pages, self.otherwise, self.asked = world, pages, otherwise, []
        self.scripts, self.rendered = scripts or (lambda _, html: html), []
        world.web.fetch = self.fetch
        settings = {"site": {}, "notification": HOOK, "interval_seconds": 3600} | settings
        self.id = world.ask("create", url=ROOT + start, **settings)["job"]["id"]
        assert not first_round or self.round() == {}

    def fetch(self, request, *_):
        self.asked.append(path := request.url.removeprefix(ROOT))
        answer = self.pages.get(path, 404 if path.endswith((".txt", ".xml")) else self.otherwise)
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, int):
            raise http_error(answer)
        if isinstance(answer, Moved):
            if refused := refusal(request.guard, ROOT + answer):
                raise refused
            return replace(self.fetch(replace(request, url=ROOT + answer)), redirected=True)
        if isinstance(answer, bytes):
            return Document(request.url, answer, "application/xml" if answer[:1] == b"<" else "text/plain")
        sent = Document(request.url, answer.encode(), "text/html; charset=utf-8")
        if not request.browser:
            return sent
        self.rendered.append(path)
        return replace(sent, body=self.scripts(path, answer).encode(), rendered=True, original=sent)

    def round(self):
        """Run the next round to its end. Returns what the target was told, by path."""
        self.world.web.posts.clear()
        self.asked.clear()
        self.rendered.clear()
        while self.world.scheduled_check(self.id) in ("started", "moved"):
            pass
        self.world.tick()
        pages = [each for event in self.world.received() for each in event.get("pages", [])]
        return {
            url.removeprefix(ROOT): each["change_type"]
            for each in pages
            for url in [each["url"], *each.get("other_urls", [])]
        }

    def update(self, **settings):
        self.world.ask("update", job_id=self.id, **settings)

    @property
    def job(self):
        return self.world.job(self.id)

    @property
    def told(self):
        return [event["type"] for event in self.world.received()]
