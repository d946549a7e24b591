"""When a job moves to the browser, and what that does and does not alert on. The browser here is a stand-in."""

from base64 import b64decode
from dataclasses import replace
from unittest import mock

import pytest

from pagewatch.check import shortcuts
from pagewatch.domain.browser import BrowserBusy, PageLoads
from pagewatch.domain.document import Document
from pagewatch.errors import NeedsBrowser, SiteFailed, SiteTimedOut
from tests.support.world import URL, pricing

SHELL = (
    "<title>Pricing</title><div id=root></div><footer>Harbour Tools, 4 Quay Road</footer><script src=/a.js></script>"
)
WAITING = "<h1>Jobs</h1><p>We hire all year.</p><div id=jobs>Loading...</div><script src=/a.js></script>"
LONG = (
    "<h1>Jobs</h1>"
    + "".join(f"<p>In {year} we built boats, and trained those who build them." for year in range(1900, 2000))
    + "<div id=openings></div><script src=/a.js></script>"
)
SCRIPT = "<script src=/a.js></script>"
DAY = 86400


def filled(text):
    return LONG.replace("<div id=openings>", f"<div id=openings>{text}")


@pytest.fixture
def browser(world):
    """`shows` is what a render gives, or an error."""
    fetch = world.web.fetch

    class Browser:
        shows, renders, is_steady = pricing(39), 0, True
        loads = PageLoads(fed_by=["api"], shown_values=["Rigger"])

    def fetch_or_render(request, *more):
        if not request.browser:
            return fetch(request, *more)
        if isinstance(Browser.shows, Exception):
            raise Browser.shows
        if request.sources == str(hash(Browser.shows)):
            return Document(URL, b"", status=304, sources=request.sources)
        Browser.renders += 1
        sources = str(hash(Browser.shows)) if Browser.is_steady else None
        Browser.options = request.browser
        sent = world.web.pages[URL]
        original = Document(URL, sent.encode(), "text/html") if isinstance(sent, str) else None
        shown = Document(URL, Browser.shows.encode(), "text/html", rendered=True, sources=sources, loads=Browser.loads)
        return replace(shown, original=original)

    world.web.fetch = fetch_or_render
    return Browser


def test_a_shell_is_rendered_once_and_then_watched_by_its_sources(world, browser):
    job = world.create(SHELL)
    assert (world.job(job)["fetched_by"], world.job(job)["status"]) == ("browser", "active")
    assert ([world.scheduled_check(job) for _ in range(3)], browser.renders) == (["unchanged"] * 3, 1)
    browser.shows = pricing(49)
    assert world.scheduled_check(job) == "changed"


@pytest.mark.parametrize(
    ("shows", "result"),
    [(pricing(39), "unchanged"), (pricing(39) + "<p>Now in stock</p>", "changed"), (pricing(129), "changed")],
)
def test_a_page_that_turns_into_a_shell_moves_over_and_alerts_only_on_news(world, browser, shows, result):
    job = world.create(pricing(39))
    browser.shows = shows
    assert [world.scheduled_check(job, SHELL) for _ in range(2)] == ["moved", result]
    assert world.job(job)["fetched_by"] == "browser"


def test_with_no_browser_a_page_that_empties_fails_and_a_part_that_waits_warns_until_there_is_one(world, browser):
    browser.shows = NeedsBrowser("Install Chromium.")
    once_plain = world.create(pricing(39), name="a")
    assert "Install Chromium" in world.check(once_plain, "<div id=root></div>" + SCRIPT)["error"]
    job = world.create(WAITING)
    assert "Install Chromium" in world.job(job)["warning"]
    browser.shows = WAITING.replace("Loading...", "Rigger")
    assert world.scheduled_check(job) == "suppressed"
    assert (world.job(job)["fetched_by"], "warning" in world.job(job)) == ("browser", False)


def test_a_page_that_a_browser_adds_nothing_to_stays_with_plain_http(world, browser):
    browser.shows = WAITING
    job = world.create(WAITING)
    world.scheduled_check(job)
    assert (world.job(job)["fetched_by"], "warning" in world.job(job), browser.renders) == ("http", False, 1)


def test_render_never_starts_no_browser_and_says_what_it_misses(world, browser):
    assert (
        world.job(world.create(SHELL.replace("footer", "title"), render="never", name="a"))["error_code"]
        == "javascript_shell"
    )
    assert ("JavaScript" in world.job(world.create(WAITING, render="never"))["warning"], browser.renders) == (True, 0)


@pytest.mark.parametrize("settings", [{"render": "never"}, {}])
def test_without_a_browser_a_page_that_still_has_text_is_read_with_a_warning(world, browser, settings):
    browser.shows = NeedsBrowser("Install Chromium.")
    job = world.create(LONG, **settings)
    assert world.check(job, WAITING)["changed"]
    assert "JavaScript" in world.job(job)["warning"]


def test_a_long_page_that_is_down_to_its_labels_fails_for_a_day_and_is_then_believed(world, browser):
    job = world.create(LONG * 2, render="never")
    menus = "<h2>Jobs</h2><p>Boats</p><p>Our yard</p><div id=root></div>" + SCRIPT
    assert world.check(job, menus)["error_code"] == "incomplete_response"
    world.now += DAY * 1000
    assert world.check(job)["changed"]


def test_news_in_the_plain_page_alerts_by_itself_when_it_comes_with_the_first_trial(world, browser):
    world.show(LONG)
    [job] = world.ask("create", urls=[URL], interval_seconds=DAY)["created"]
    world.tick()
    browser.shows = filled("Rigger") + "<p>Open day on 4 May.</p>"
    diff = world.check(job, LONG + "<p>Open day on 4 May.</p>")["diff"]["text"]
    assert ("+Open day on 4 May." in diff, "Rigger" in diff) == (True, False)
    assert world.check(job)["type"] == "watch.unchanged"


def test_what_scripts_begin_to_add_is_found_within_a_month_and_is_news(world, browser):
    browser.shows = LONG
    job = world.create(LONG, interval_seconds=DAY)
    browser.shows = filled("Rigger")
    results = [world.scheduled_check(job) for _ in range(32)]
    assert (results.count("changed"), results.index("changed") > 28, world.job(job)["fetched_by"]) == (
        1,
        True,
        "browser",
    )


def test_a_page_that_gets_its_first_script_is_tried_at_once(world, browser):
    job = world.create(LONG.replace(SCRIPT, ""))
    browser.shows = filled("Rigger")
    assert "Rigger" in world.check(job, LONG + "<p>")["diff_summary"]


@pytest.mark.parametrize("settings", [{}, {"schema": "product"}, {"selector": "#price"}])
def test_a_price_that_moves_into_a_script_stays_watched(world, browser, settings):
    page = "<h1>Saw</h1><p id=price class=price>Price: %s</p><button>Add to cart</button>" + LONG
    browser.shows = page % "$49"
    job = world.create(browser.shows, **settings)
    assert not world.check(job, page % "")["changed"]
    browser.shows = page % "$39"
    assert "49" in world.check(job)["diff_summary"]


def test_a_plain_page_is_not_rendered_again_at_each_change(world, browser):
    browser.shows = WAITING
    job = world.create(WAITING)
    assert [world.check(job, f"{WAITING}<p>{n} places are left.")["changed"] for n in range(5)] == [True] * 5
    assert browser.renders == 1


def test_a_check_that_is_asked_for_and_an_edit_both_render(world, browser):
    job = world.create(SHELL)
    world.check(job)
    world.ask("update", job_id=job, ignore={"selectors": [".advert"]})
    assert browser.renders == 3


def test_a_typed_value_in_a_version_of_an_earlier_release_is_no_change_and_is_not_shown(world, browser):
    browser.shows = pricing(39) + "<a href=/next?pin=rowan-4471>Next</a>"
    with mock.patch.object(shortcuts, "RULES_VERSION", 2):
        job = world.create(SHELL, steps=[{"fill": "#pin", "value": "rowan-4471"}])
    browser.shows = pricing(49) + "<a href=/next?pin=***>Next</a>"
    report = world.check(job)
    assert ("rowan" in str(report), "Next" in report["diff_summary"], report["changed"]) == (False, False, True)


def test_the_browser_is_given_the_jobs_time_zone(world, browser):
    world.create(SHELL, cron="0 9 * * *", timezone="Asia/Tokyo")
    assert browser.options.timezone == "Asia/Tokyo"


def test_the_original_is_what_the_server_sent_and_the_rendered_page_is_kept_beside_it(world, browser):
    job = world.create(SHELL)
    raw, rendered = (world.ask("version", job_id=job, **{part: True})["version"] for part in ("raw", "rendered"))
    assert (b64decode(raw["body_base64"]).decode(), "rendered" in raw) == (SHELL, False)
    assert (b64decode(rendered["body_base64"]).decode(), rendered["rendered"]) == (pricing(39), True)


@pytest.mark.parametrize(("has_scripts", "status"), [(True, "active"), (False, "errored")])
def test_an_application_that_is_served_with_a_404_is_found(world, browser, has_scripts, status):
    job = world.create(SiteFailed("HTTP 404", code="http_error", site_status=404, has_scripts=has_scripts))
    assert (world.job(job)["status"], browser.renders) == (status, has_scripts)


@pytest.mark.parametrize(("news", "result"), [("", "watch.suppressed"), ("<p>Open day.", "watch.changed")])
def test_a_paused_job_that_is_told_to_render_alerts_only_on_news(world, browser, news, result):
    job = world.create(LONG, render="never")
    world.ask("pause", job_id=job)
    world.ask("update", job_id=job, render="always")
    browser.shows = filled("Rigger") + news
    assert world.check(job, LONG + news)["type"] == result


def test_a_page_is_not_whole_while_a_request_that_fed_it_fails(world, browser):
    job, healthy = world.create(SHELL), browser.loads
    browser.shows, browser.loads = "<p>The gremlins are at it again.", PageLoads(failures={"api": "HTTP 503"})
    assert world.check(job)["error_code"] == "page_request_failed"
    browser.shows, browser.loads = pricing(49), healthy
    assert "$39/mo → $49/mo" in world.check(job)["diff_summary"]


def test_a_request_that_the_page_does_without_holds_no_alert_back(world, browser):
    browser.is_steady = False
    job = world.create(SHELL)
    browser.shows, browser.loads = pricing(49), PageLoads(fed_by=["api"], failures={"new": "HTTP 503"})
    assert world.check(job)["changed"]
    browser.loads = PageLoads(failures={"api": "HTTP 503"})
    assert world.check(job)["type"] == "watch.unchanged"
    browser.shows = pricing(59)
    assert world.check(job)["changed"]


def test_a_change_is_held_back_for_a_day_at_most(world, browser):
    job = world.create(SHELL)
    browser.shows, browser.loads = pricing(49), PageLoads(failures={"api": "HTTP 503"})
    assert [world.check(job)["type"] for _ in range(3)] == ["watch.error"] * 3
    world.now += DAY * 1000
    assert "$39/mo → $49/mo" in world.check(job)["diff_summary"]


@pytest.mark.parametrize(
    ("text", "fetched_by"),
    [
        ("Rigger", "browser"),
        ("From $1,200", "browser"),
        ("Closed", "browser"),
        ("1950", "browser"),
        ("<button>Sold out</button>", "browser"),
        ("<select><option>Rigger</select>", "browser"),
        ("", "http"),
        ("<button>Copy link</button>", "http"),
        ("<div role=dialog><p>Type to start searching</div>", "http"),
        ("<div role=search><p>Search for a job, such as Rigger</div>", "http"),
        ("<p>In 1950 we built boats, and trained those who build them.", "http"),
        ("<img src=/late.png alt='Our yard'>", "http"),
        ("<ul><li><a href='#jobs'>Jobs</a></ul>", "http"),
        ("<ins class=adsbygoogle>Rigger</ins>", "http"),
    ],
)
def test_one_render_shows_whether_scripts_add_content(world, browser, text, fetched_by):
    browser.shows = filled(text)
    job = world.create(LONG)
    assert (world.job(job)["fetched_by"], "warning" in world.job(job)) == (fetched_by, False)
    assert ([world.scheduled_check(job) for _ in range(3)], browser.renders) == (["unchanged"] * 3, 1)


def test_a_script_that_cuts_a_list_into_pages_does_not_take_the_rest_out_of_sight(world, browser):
    browser.shows = LONG[:500] + "<p>Showing 1 to 10 of 100 entries"
    assert world.job(world.create(LONG))["fetched_by"] == "http"


def test_a_state_that_a_script_reveals_needs_the_browser(world, browser):
    browser.shows = filled("<p>In stock</p>")
    assert world.job(world.create(filled("<p>Sold out</p><p hidden>In stock</p>")))["fetched_by"] == "browser"


def test_a_preview_shows_what_the_job_would_watch_and_waits_for_one_trial_only(world, browser):
    world.show(LONG)
    browser.shows = filled("Rigger")
    assert "Rigger" in world.ask("preview", url=URL)["preview"]["markdown"]
    browser.shows = LONG
    for selector in (None, "h1", "p"):
        world.ask("preview", url=URL, selector=selector)
    assert browser.renders == 2


@pytest.mark.parametrize("error", [NeedsBrowser("Install one."), SiteTimedOut("Slow."), BrowserBusy("Busy.")])
def test_a_trial_render_that_fails_costs_the_job_nothing_and_is_made_again(world, browser, error):
    browser.shows = error
    job = world.create(LONG, interval_seconds=100 * DAY)
    assert (world.job(job)["status"], "warning" in world.job(job)) == ("active", False)
    browser.shows = filled("Rigger")
    assert (world.scheduled_check(job), world.job(job)["fetched_by"]) == ("suppressed", "browser")


@pytest.mark.parametrize("page", [LONG, WAITING])
def test_a_render_during_an_outage_does_not_settle_that_the_page_needs_no_browser(world, browser, page):
    healthy, browser.shows, browser.loads = browser.loads, page, PageLoads(outage="HTTP 503")
    job = world.create(page, interval_seconds=DAY)
    assert ("HTTP 503" in world.job(job).get("warning", "")) == (page is WAITING)
    browser.shows, browser.loads = page.replace("</div>", "<p>Rigger</div>"), healthy
    for _ in range(2):
        world.scheduled_check(job)
    assert world.job(job)["fetched_by"] == "browser"


def test_a_batch_gets_its_baselines_first_and_its_trials_a_minute_later(world, browser):
    browser.shows = filled("Rigger")
    world.show(LONG)
    [job] = world.ask("create", urls=[URL], interval_seconds=DAY)["created"]
    assert (world.tick(), browser.renders) == ({"unchanged": 1}, 0)
    assert (world.tick(60), world.job(job)["fetched_by"], browser.renders) == ({"suppressed": 1}, "browser", 1)


def test_a_part_that_is_awaited_is_looked_for_in_the_browser_if_scripts_add_to_the_page(world, browser):
    browser.shows = filled("<p>We have no openings.")
    job = world.create(LONG, selector="#openings li")
    browser.shows = filled("<li>Welder")
    assert "Welder" in world.check(job)["diff_summary"]


def test_a_selector_for_what_scripts_add_to_a_long_page_finds_it(world, browser):
    browser.shows = filled("<li>Welder")
    world.show(LONG)
    assert "Welder" in world.ask("preview", url=URL, selector="#openings li")["preview"]["markdown"]
    assert world.job(world.create(LONG, selector="#openings li"))["fetched_by"] == "browser"
    browser.shows = LONG
    missing = world.create(LONG, selector="#nothing")
    renders = browser.renders
    assert (world.check(missing)["error_code"], browser.renders) == ("selector_no_match", renders)
