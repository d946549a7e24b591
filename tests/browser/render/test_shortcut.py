"""Small applications of many kinds. The shortcut by sources spares their renders, and hides none of their changes."""

import itertools
import time
from datetime import UTC, datetime
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from pagewatch.fetch.browser import sources
from tests.browser.render.visitor import Visitor, data, named, script, shows, text_of
from tests.support.site import Reply

YEAR = {"Cache-Control": "public, max-age=31536000"}
OUT = "<h1>Plans</h1><p id=out></p>"


def style(rules, **headers):
    return Reply(rules, headers={"Content-Type": "text/css", **headers})


def runs(code):
    return f"{OUT}<script>{code}</script>"


def tagged(reply, etag):
    """Answers conditional requests as a static host does."""
    whole = Reply(reply.body, headers=reply.headers | {"ETag": f'"{etag}"'})
    return lambda request: Reply(status=304) if request.headers.get("if-none-match") == f'"{etag}"' else whole


def loads(path):
    return f"{OUT}<script src='{path}'></script>"


def writes(price, **headers):
    return script(f"out.textContent = {price}", **headers)


BOTH = "<h1>Plans</h1><p class=n39>39</p><p class=n49>49</p>"
WORKER = script("fetch('/price').then(r => r.json()).then(d => postMessage(d.price))")
SHARED = script("onconnect = e => fetch('/price').then(r => r.json()).then(d => e.ports[0].postMessage(d.price))")

# Each gives the site's pages for a price. OTHER stands for the address of another site, which serves the same pages.
APPLICATIONS = {
    "a dated script": lambda n: {"/": loads("/prices-2027.js"), "/prices-2027.js": writes(n)},
    "a script that looks hashed": lambda n: {"/": loads("/a.3f9a81c2.js"), "/a.3f9a81c2.js": tagged(writes(n), n)},
    "a script that is cached for a year": lambda n: {"/": loads("/a.js"), "/a.js": writes(n, **YEAR)},
    "a script with the time of its release": lambda n: {"/": loads(f"/a.js?v={START}"), "/a.js": writes(n)},
    "another site's script": lambda n: {"/": loads("OTHER/a.js"), "/a.js": writes(n, **YEAR)},
    "JSONP": lambda n: {
        "/": runs("show = d => out.textContent = d.price") + "<script src='OTHER/p?callback=show'></script>",
        "/p": script(f'show({{"price": {n}}})', **{"Cache-Control": "private"}),
    },
    "an imported module": lambda n: {
        "/": runs("import('/m.js').then(m => out.textContent = m.default)"),
        "/m.js": script(f"export default {n}", **YEAR),
    },
    "a style sheet": lambda n: {"/": f"<link rel=stylesheet href=/a.css>{BOTH}", "/a.css": hides_other(n)},
    "an imported style sheet": lambda n: {
        "/": f"<style>@import 'OTHER/a.css';</style>{BOTH}",
        "/a.css": hides_other(n),
    },
    "a worker's request": lambda n: {
        "/": runs("new Worker('/w.js').onmessage = e => out.append(e.data)"),
        "/w.js": WORKER,
        "/price": data({"price": n}),
    },
    "a worker's import": lambda n: {
        "/": runs("new Worker('/w.js').onmessage = e => out.append(e.data)"),
        "/w.js": script("importScripts('/a.js')"),
        "/a.js": script(f"postMessage({n})"),
    },
    "a shared worker's request": lambda n: {
        "/": runs("new SharedWorker('/w.js').port.onmessage = e => out.append(e.data)"),
        "/w.js": SHARED,
        "/price": data({"price": n}),
    },
    "a header": lambda n: {
        "/": runs("fetch('/p').then(r => out.textContent = r.headers.get('X-Total-Count'))"),
        "/p": tagged(data([], **{"X-Total-Count": n}), "same"),
    },
    "a header of a HEAD request": lambda n: {
        "/": runs("fetch('/p', {method: 'HEAD'}).then(r => out.textContent = r.headers.get('left') / 10)"),
        "/p": Reply("", headers={"Left": n * 10}),
    },
    "a cookie": lambda n: {
        "/": runs("fetch('/p').then(() => out.textContent = document.cookie.split('price=')[1])"),
        "/p": data([], **{"Set-Cookie": f"price={n}"}),
    },
    "the page's own date": lambda n: {
        "/": Reply(
            runs("out.textContent = document.lastModified.slice(14, 16)"),
            headers={"Content-Type": "text/html", "Last-Modified": formatdate(n * 60, usegmt=True)},
        )
    },
    "what a 404 says": lambda n: {"/": shows("/p"), "/p": data({"price": n}, 404)},
    "a status": lambda n: {
        "/": runs("fetch('/p').then(r => out.textContent = r.status - 200 ? 49 : 39)"),
        "/p": Reply("", 200 if n == 39 else 202),
    },
    "a redirect": lambda n: {
        "/": runs("fetch('/p').then(r => out.textContent = r.url.slice(-2))"),
        "/p": Reply("", 302, {"Location": f"/{n}"}),
        f"/{n}": "",
    },
    "a late request": lambda n: {
        "/": runs("setTimeout(() => fetch('/p').then(r => r.text()).then(t => out.textContent = t), 9000)"),
        "/p": str(n),
    },
    "sixty files": lambda n: {
        "/": OUT + "".join(f"<script src=/assets/part-{hash(str(k)) % 10**8:x}.js?{k}></script>" for k in range(60)),
        **{
            f"/assets/part-{hash(str(k)) % 10**8:x}.js": tagged(writes(n if k == 59 else 0), hash((k, k == 59 and n)))
            for k in range(60)
        },
    },
}
START = int(time.time()) - 600


def hides_other(price):
    return style(f"p:not(.n{price}) {{ display: none }}", **YEAR)


def check_by_sources(url, last):
    with Visitor("no-such-browser") as without_browser:
        return without_browser.fetch(url, sources=last.sources, site_cookies=last.site_cookies)


@pytest.mark.parametrize("kind", APPLICATIONS)
def test_a_change_is_rendered_and_nothing_else_is(visitor, site, kind):
    def publish(price):
        for path, page in APPLICATIONS[kind](price).items():
            site.put(path, page.replace("OTHER", named(site, "shop.test")) if isinstance(page, str) else page)

    publish(39)
    first = visitor.fetch(site.url)
    assert text_of(first) == "Plans 39"
    assert check_by_sources(site.url, first).status == 304
    publish(49)
    assert visitor.text(site.url, sources=first.sources, site_cookies=first.site_cookies) == "Plans 49"


def test_files_cost_a_conditional_request_each_and_an_immutable_one_none(visitor, site):
    site.put("/a.js", tagged(writes(39), "a"))
    site.put("/b.js", script("", **{"Cache-Control": "max-age=600, immutable"}))
    first = visitor.fetch(site.put("/", loads("/a.js") + "<script src=/b.js></script>"))
    site.requests.clear()
    check_by_sources(site.url, first)
    assert [(each.path, each.headers.get("if-none-match")) for each in site.requests] == [("/", None), ("/a.js", '"a"')]
    assert len(first.sources) < 400


def test_a_header_that_differs_each_time_matters_only_if_the_page_shows_it(visitor, site):
    numbers = itertools.count(1000)
    site.put("/p", lambda _request: data([], **{"X-Request-Id": next(numbers)}))
    code = "fetch('/p').then(r => out.textContent = r.headers.get('x-request-id')%s)"
    assert check_by_sources(site.url, visitor.fetch(site.put("/", runs(code % ".length")))).status == 304
    assert visitor.fetch(site.put("/", runs(code % ""))).sources is None


def test_too_many_sources_end_only_the_shortcut(visitor, site):
    site.put("/p", data({"price": 39}, **{"Set-Cookie": "region=eu"}))
    many = "for (let n = 0; n < 120; n++) fetch('/p?' + n)"
    document = visitor.fetch(site.put("/", shows("/p", before=many)))
    assert (document.sources, document.loads.shown_values) == (None, ["39"])
    assert document.loads.fed_by
    assert "region" in document.site_cookies


def minutes_that_sources_last(visitor, site, monkeypatch, code, answer):
    site.put("/p", data(answer))
    url = site.put("/", runs(f"fetch('/p').then(r => r.json()).then(d => out.textContent = {code})"))
    first, start = visitor.fetch(url, tests_clock=True), time.time()
    assert sum("sec-fetch-dest" in each.headers and each.path == "/p" for each in site.requests) == 1
    for minutes in (1, 6, 16, 59, 61, 24 * 60):
        clock = SimpleNamespace(time=lambda later=start + minutes * 60: later, monotonic=time.monotonic)
        monkeypatch.setattr(sources, "time", clock)
        if visitor.fetch(url, sources=first.sources).status != 304:
            return minutes
    return None


@pytest.mark.parametrize(
    ("code", "written", "ended_by"),
    [
        # A sale that lasts an hour looks the same a day later, so only its moment gives it away.
        ("Math.abs(Date.now() - new Date(d) - 18e5) < 18e5", lambda moment: moment.isoformat(), 61),
        ("Math.abs(Date.now() - d * 1000 - 18e5) < 18e5", lambda moment: int(moment.timestamp()), 61),
        ("Math.abs(Date.now() - Date.parse(d) - 18e5) < 18e5", lambda moment: f"{moment:%B %d, %Y %H:%M:%S}", 61),
        ("Date.now() - d * 1000 > 72e5", lambda moment: int(moment.timestamp()) - 7200, 6),
        ("Math.floor(Date.now() / 864e5)", lambda _moment: "Word of the day", 6),
        ("new Date().getHours() > 30", lambda _moment: "Opening hours", 16),
        ("(Date.now(), d)", lambda _moment: "Only reads it", None),
        ("(new Date(Date.now() + 6e5), d)", lambda _moment: "Sets the end of a cookie", None),
        ("d", lambda moment: moment.isoformat(), None),
    ],
)
def test_sources_expire_when_the_clock_may_change_the_page(visitor, site, monkeypatch, code, written, ended_by):
    answer = written(datetime.fromtimestamp(time.time() + 3600, UTC))
    lasted = minutes_that_sources_last(visitor, site, monkeypatch, code, answer)
    assert lasted <= ended_by if "getHours" in code else lasted == ended_by
