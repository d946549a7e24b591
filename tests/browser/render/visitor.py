"""The browser's fetcher as these tests use it. The guard admits 127.0.0.1 and nothing else."""

import json
from ipaddress import ip_network

from pagewatch.domain.browser import BrowserOptions, Step
from pagewatch.domain.document import PageRequest
from pagewatch.fetch.browser.browser_fetcher import BrowserFetcher
from pagewatch.fetch.http.http_client import HttpClient
from pagewatch.markup.tree import parse
from tests.support.site import Reply

NAMES = {"shop.test": ["127.0.0.1"], "tracker.test": ["127.0.0.1"], "internal.test": ["127.0.0.2"]}

KEEP_WAITING = {"wait_for": "#never"}
"""A step that keeps the page open until something else ends the render."""
LOADED = "<script>onload = () => document.body.append(document.createElement('hr'))</script>"
UNTIL_LOADED = {"wait_for": "hr"}
"""With `LOADED` in the page, this step waits for its images too."""


class Visitor:
    def __init__(self, program=None, browsers=1, resolver=lambda host: NAMES.get(host, []), proxies=None):
        self.program = program
        self.http = HttpClient([ip_network("127.0.0.1/32")], resolver=resolver, proxies=proxies)
        self.fetcher = BrowserFetcher.local(self.http, program=program, browsers=browsers)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.fetcher.close()
        self.http.close()

    def fetch(self, url, *steps, timeout=60, wait_ms=0, timezone=None, tests_clock=False, headers=None, **fields):
        options = BrowserOptions(tuple(Step(**step) for step in steps), wait_ms, timezone, tests_clock)
        return self.fetcher.fetch(PageRequest(url, tuple((headers or {}).items()), browser=options, **fields), timeout)

    def text(self, url, *steps, **fields):
        return text_of(self.fetch(url, *steps, **fields))


def text_of(document):
    tree = parse(document)
    tree.strip_tags(["script"])
    return " ".join(tree.body.text(separator=" ").split())


def data(value, status=200, delay=0, **headers):
    headers = {"Content-Type": "application/json", "Access-Control-Allow-Origin": "*", **headers}
    return Reply(json.dumps(value), status, headers, delay)


def script(code, **headers):
    return Reply(code, headers={"Content-Type": "text/javascript", **headers})


def redirect(location):
    return Reply("", 302, {"Location": location})


def shows(source, options="{}", before=""):
    """A page that shows the `price` that it fetches."""
    load = f"fetch('{source}', {options}).then(r => r.json()).then(d => out.textContent = d.price)"
    return f"<h1>Plans</h1><p id=out></p><script>{before}; {load}</script>"


def named(site, name):
    return site.url.replace("127.0.0.1", name)
