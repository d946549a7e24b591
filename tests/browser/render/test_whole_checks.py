"""Whole checks with a real browser: what a page's own requests say about its content."""

from dataclasses import replace

import pytest

from pagewatch.check import retrieve
from pagewatch.service.jobs import actions
from tests.browser.render.visitor import data, named, script
from tests.support.site import Reply
from tests.support.world import World

HISTORY = "".join(f"<p>In {year} we built boats, and trained those who build them.</p>" for year in range(1900, 2000))


@pytest.fixture
def world(tmp_path, visitor, monkeypatch):
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 100)
    monkeypatch.setattr(retrieve, "RENDER_SECONDS", 60)
    made = World(tmp_path)
    made.engine = replace(made.engine, fetcher=visitor.fetcher)
    yield made
    made.database.close()


def board(source, options="{}"):
    """Code that lists the jobs from `source`, and makes a joke if it cannot."""
    return f"""fetch('{source}?at=' + Math.random(), {options}).then(r => r.json())
    .then(d => openings.textContent = d.jobs.join()).catch(() => openings.textContent = 'Gremlins again!');"""


def watched(world, url, **settings):
    return world.ask("create", url=url, interval_seconds=3600, **settings)["job"]


@pytest.mark.parametrize(
    ("fault", "reason", "options"),
    [
        (Reply("", 503), "HTTP 503", "{}"),
        (Reply("", 403), "HTTP 403", "{method: 'POST', body: 'query'}"),
        (Reply("", 302, {"Location": "http://127.0.0.1:1234/"}), "127.0.0.1", "{}"),
        (Reply(delay=120), "did not answer in time", "{signal: AbortSignal.timeout(window.limit)}"),
        (Reply(delay=120), "did not answer in time", "{}"),
        (Reply("<!DOCTYPE html><h1>Sign in</h1>"), "in the place of data", "{}"),
    ],
)
def test_a_page_whose_data_fails_is_a_failed_check_whatever_it_says(world, site, fault, reason, options):
    def publish(limit):
        site.put("/", f"<h1>Jobs</h1><p id=openings></p><script>limit = {limit}; {board('/jobs', options)}</script>")

    publish(60_000)
    site.put("/jobs", data({"jobs": ["Rigger"]}))
    job = watched(world, site.url, render="always")["id"]
    publish(500)
    site.put("/jobs", fault)
    report = world.check(job)
    assert (report["error_code"], reason in report["error"]) == ("page_request_failed", True)
    publish(60_000)
    site.put("/jobs", data({"jobs": ["Welder"]}))
    assert "Rigger → Welder" in world.check(job)["diff_summary"]


def test_another_sites_widget_counts_but_a_tracker_and_a_missing_record_do_not(world, site, other_site):
    other = named(other_site, "shop.test")
    other_site.put("/widget.js", script(board(f"{other}/jobs") + f"fetch('{other}/seen')"))
    other_site.put("/jobs", data({"jobs": ["Rigger"]}))
    other_site.put("/seen", data({}))
    site.put("/report", data({}))
    page = f"<p id=openings></p><script src={other}/widget.js></script>"
    page += "<script>fetch('/report', {method: 'POST'})</script>"
    job = watched(world, site.put("/", page), render="always")["id"]

    other_site.put("/jobs", data({}, 500))
    assert world.check(job)["error_code"] == "page_request_failed"
    other_site.put("/seen", data({}, 500))
    site.put("/report", data({}, 500))
    other_site.put("/jobs", data({}, 404))
    assert world.check(job)["changed"]


def test_a_long_page_with_one_empty_spot_is_watched_whole(world, site):
    site.put("/jobs", data({"jobs": ["Rigger"]}))
    site.put("/app.js", script(board("/jobs").replace("Math.random()", "1")))
    job = watched(world, site.put("/", f"<h1>Jobs</h1>{HISTORY}<div id=openings></div><script src=/app.js></script>"))
    assert job["fetched_by"] == "browser"
    site.put("/jobs", data({"jobs": ["Welder"]}))
    assert "Rigger → Welder" in world.check(job["id"])["diff_summary"]


@pytest.mark.parametrize(
    ("markup", "code", "first", "then", "told"),
    [
        ("<ul id=out></ul>", "out.innerHTML = d.map(each => `<li>${each}`).join('')", [], ["Rigger"], "Rigger"),
        ("<p>Price: <b id=out>$49</b>", "out.textContent = d.price", {"price": "$49"}, {"price": "$39"}, "$39"),
        ("<p id=up hidden>Open<p id=down hidden>No sailing", "(d ? up : down).hidden = false", 1, 0, "No sailing"),
    ],
)
def test_data_that_added_nothing_in_the_trial_is_told_when_it_does(world, site, markup, code, first, then, told):
    site.put(
        "/", f"<h1>Yard</h1>{HISTORY}{markup}<script>fetch('/data').then(r => r.json()).then(d => {code})</script>"
    )
    site.put("/data", data(first))
    job = watched(world, site.url)["id"]
    assert world.check(job)["type"] == "watch.unchanged"
    site.put("/data", data(then))
    report = world.check(job)
    assert (report["type"], told in report["diff_summary"]) == ("watch.changed", True)


def test_data_that_keeps_changing_and_adds_nothing_costs_one_more_trial(world, site):
    site.put("/", f"<h1>Yard</h1>{HISTORY}<script src=/app.js></script>")
    site.put("/app.js", script("fetch('/data').then(r => r.json())"))
    site.put("/data", data({"build": 0}))
    job = watched(world, site.url)["id"]
    of_one_trial = site.hits("/app.js")
    for build in (0, 1, 2, 3):
        site.put("/data", data({"build": build}))
        assert world.check(job)["type"] == "watch.unchanged"
    assert site.hits("/app.js") == 2 * of_one_trial > 0
