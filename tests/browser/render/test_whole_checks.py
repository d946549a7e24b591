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


LISTS = "out.innerHTML = d.map(each => `<li>${each}`).join('')"


def fed_page(markup, code, source="/data"):
    fetches = f"fetch('{source}').then(r => r.json()).then(d => {code}).catch(() => 0)"
    return f"<h1>Yard</h1>{HISTORY}{markup}<script>{fetches}</script>"


def assert_told(world, job, words):
    report = world.check(job)
    assert (report["type"], words in report.get("diff_summary", "")) == ("watch.changed", True), report


@pytest.mark.parametrize(
    ("markup", "code", "first", "then", "told"),
    [
        ("<ul id=out></ul>", LISTS, data([]), ["Rigger"], "Rigger"),
        ("<ul id=out></ul>", LISTS, Reply("", 404), ["Rigger"], "Rigger"),
        ("<p>Price: <b id=out>$49</b>", "out.textContent = d.now", data({"now": "$49"}), {"now": "$39"}, "$39"),
        (
            "<p id=up hidden>Open<p id=down hidden>No sailing",
            "(d ? up : down).hidden = false",
            data(1),
            0,
            "No sailing",
        ),
        ("<p id=out>Entries are taken.", "d || out.remove()", data(1), 0, "Entries"),
        ("<button id=out>Add to cart</button>", "out.disabled = !d", data(0), 1, "Add to cart"),
    ],
    ids=["empty", "missing", "same", "revealed", "removed", "disabled"],
)
def test_data_that_added_nothing_in_the_trial_is_told_when_it_does(world, site, markup, code, first, then, told):
    site.put("/", fed_page(markup, code))
    site.put("/data", first)
    job = watched(world, site.url)["id"]
    assert world.check(job)["type"] == "watch.unchanged"
    site.put("/data", data(then))
    assert_told(world, job, told)


def test_idle_data_may_come_from_another_host_and_fill_a_part_that_the_job_awaits(world, site):
    site.put("/data", data([]))
    site.put("/", fed_page("<ul id=out></ul>", LISTS, named(site, "shop.test") + "/data"))
    job = watched(world, site.url, selector="#out li")["id"]
    world.check(job)
    site.put("/data", data(["Rigger"]))
    assert_told(world, job, "Rigger")


def test_idle_data_may_be_a_script_that_only_states_values(world, site):
    site.put("/", f"<h1>Yard</h1>{HISTORY}<ul id=out></ul><script src=/jobs.js></script><script>{LISTS}</script>")
    site.put("/jobs.js", script("var d = []"))
    job = watched(world, site.url)["id"]
    site.put("/jobs.js", script("var d = ['Rigger']"))
    assert_told(world, job, "Rigger")


def test_a_time_stamp_in_idle_data_costs_one_more_trial_and_hides_nothing(world, site):
    site.put("/", fed_page("<ul id=out></ul><script src=/app.js></script>", LISTS.replace("d.map", "d.jobs.map")))
    site.put("/app.js", script("function unused() {}"))
    site.put("/data", data({"at": 0, "jobs": []}))
    job = watched(world, site.url)["id"]
    of_one_trial = site.hits("/app.js")
    for time in (0, 1, 20, 300):
        site.put("/data", data({"at": time, "jobs": []}))
        assert world.check(job)["type"] == "watch.unchanged"
    assert site.hits("/app.js") == 2 * of_one_trial > 0
    site.put("/data", data({"at": 4000, "jobs": ["Rigger"]}))
    assert_told(world, job, "Rigger")


def test_a_page_whose_only_code_is_a_handler_gets_a_trial(world, site):
    site.put("/", f"<body onload=\"out.textContent = 'Diesel: $' + 2\"><h1>Yard</h1>{HISTORY}<p id=out>")
    assert watched(world, site.url)["fetched_by"] == "browser"
