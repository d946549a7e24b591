"""Whole checks of jobs that watch how a page looks."""

import itertools
from base64 import b64decode
from dataclasses import replace

import pytest

from pagewatch.check import retrieve
from pagewatch.errors import BadRequest
from pagewatch.fetch.browser import chromium
from pagewatch.fetch.browser.look import capture
from pagewatch.service.jobs import actions
from tests.browser.render.looks import css, font, grain, in_turn, page, photo
from tests.browser.render.visitor import Visitor
from tests.support.site import Reply
from tests.support.world import World

PROSE = "".join(
    f"<p>In {year} the harbour was dredged, and the north quay was repaired.</p>" for year in range(1990, 1996)
)
BODY = f"""<link rel=stylesheet href=/site.css><img src=/hero.png alt="The quay" width=360 height=180>
<ul id=services><li>Payments <span class="dot pay"></span><li>Search <span class=dot></span></ul>
<div class=panel><h2>History</h2>{PROSE}</div><div class=panel><h2>Visits</h2><p>Call at the office.</p></div>"""
STYLE = ".dot {background: #2a4} .panel {background: #def; padding: 20px; font: 20px serif; color: #246}"
RED = ".pay {background: #e43}"
CONSENT = """<div style="position: fixed; inset: 0; background: rgba(0, 0, 0, .6); backdrop-filter: blur(3px)"></div>
<div role=dialog aria-label="Cookie consent" style="position: fixed; inset: 20% 10%; background: #fff">
<p>We use cookies to measure our audience.</p><button>Accept all</button><button>Reject all</button></div>"""


@pytest.fixture
def world(tmp_path, visitor, monkeypatch, site):
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 200)
    monkeypatch.setattr(retrieve, "RENDER_SECONDS", 100)
    made = World(tmp_path)
    made.engine = replace(made.engine, fetcher=visitor.fetcher)
    site.put("/", page(BODY))
    site.put("/site.css", css(STYLE))
    site.put("/hero.png", photo(1))
    yield made
    made.database.close()


def watched(world, site, **settings):
    job = world.ask("create", url=site.url + "/", interval_seconds=3600, visual=True, **settings)["job"]
    assert job.get("error") is None
    return job["id"]


def said(report):
    assert report.get("error") is None
    return [part["summary"] for part in report.get("visual", [])] if report["changed"] else None


def renders(site):
    return sum(request.headers.get("sec-fetch-dest") == "document" for request in site.requests)


def test_the_text_and_the_look_make_one_event_with_both_pictures(world, site):
    job = watched(world, site)
    site.put("/site.css", css(STYLE + RED))
    site.put("/", page(BODY.replace("the office", "the lighthouse")))
    report = world.check(job)
    assert said(report) == ["Payments › dot: green → red"]
    assert "lighthouse" in report["diff_summary"] and "green → red" in report["diff_summary"]
    assert (report["visual"][0]["box"]["width"], report["visual"][0]["kind"]) == (12, "colour")

    pictures = world.ask("pictures", job_id=job, event_id=report["id"])["pictures"]
    before, after = (b64decode(pictures[side]["body_base64"]) for side in ("before", "after"))
    assert before[:2] == after[:2] == b"\xff\xd8" and before != after
    assert (pictures["visual"], pictures["after"]["width"]) == (report["visual"], 1280)
    compared = world.ask("compare", job_id=job, before=pictures["before"]["version"])["comparison"]
    assert compared["visual"] == report["visual"]


def test_an_unchanged_check_needs_no_browser_and_a_replaced_file_is_seen(world, site):
    job = watched(world, site)
    world.scheduled_check(job)
    assert renders(site) == 1
    site.put("/hero.png", photo(2))
    world.scheduled_check(job)
    [event] = world.ask("history", job_id=job)["events"]
    assert event["diff_summary"] == "Picture 'The quay' has changed"
    before = renders(site)
    world.scheduled_check(job)
    assert renders(site) == before


def test_a_style_sheet_and_a_font_are_sources_too(world, site):
    site.put("/site.css", css("@import '/more.css'; " + STYLE))
    site.put("/more.css", css("@font-face {font-family: Own; src: url(/own.ttf)} h1 {font-family: Own, monospace}"))
    site.put("/own.ttf", font())
    job = watched(world, site)

    def next_alert():
        world.scheduled_check(job)
        return world.ask("history", job_id=job)["events"][0]["diff_summary"]

    world.scheduled_check(job)
    assert renders(site) == 1
    site.put("/own.ttf", Reply("", 404))
    assert next_alert() == "'Harbour office' is in another font"
    site.put("/own.ttf", font())
    assert next_alert() == "'Harbour office' is in another font"
    site.put("/more.css", css(site.pages["/more.css"].body + "ul .pay {background: #e43}"))
    assert next_alert() == "Payments › dot: green → red"
    assert len(world.history(job)) == 3


def test_a_file_that_fails_once_is_no_change_even_at_the_first_check(world, site):
    site.put("/hero.png", in_turn(Reply("", 503), photo(1)))
    job = watched(world, site)
    site.put("/site.css", in_turn(Reply("", 503), css(STYLE)))
    assert said(world.check(job)) is None
    site.put("/site.css", Reply("", 404))
    assert said(world.check(job)) == ["The page has lost its styling: site.css does not load"]


def test_a_renamed_picture_is_quiet_and_history_has_it(world, site):
    job = watched(world, site)
    site.put("/hero.81f3.png", photo(1, 240, 120))
    site.put("/", page(BODY.replace("hero.png", "hero.81f3.png") + CONSENT))
    report = world.check(job)
    assert (report["type"], report["rules"]) == ("watch.suppressed", ["no-word-changed"])


def test_a_change_behind_a_consent_dialog_and_a_cover_are_seen(world, site):
    job = watched(world, site)
    site.put("/", page(BODY + CONSENT, RED + ".dot.pay {background: #e43}"))
    assert said(world.check(job)) == ["Payments › dot: green → red"]
    site.put("/", page(BODY, "html::after {content: ''; position: fixed; inset: 0; background: #fff}"))
    assert said(world.check(job))[0] == "The whole page is covered"


def test_a_page_that_turns_invisible_alerts(world, site):
    job = watched(world, site)
    site.put("/site.css", css(STYLE + "body {opacity: 0}"))
    assert said(world.check(job)) == ["The page is blank"]


def test_a_picture_that_differs_at_each_load_is_held_back_until_it_stays(world, site):
    seeds = itertools.cycle(range(1, 5))
    site.put("/hero.png", lambda _: photo(next(seeds)))
    job = watched(world, site)
    reports = [world.check(job) for _ in range(2)]
    assert [said(report) for report in reports] == [None, None]
    [event] = world.ask("history", job_id=job, types=["watch.suppressed"])["events"]
    assert (event["rules"], event["visual"][0]["near"]) == (["per-request"], "Picture 'The quay'")
    site.put("/hero.png", photo(7))
    assert said(world.check(job)) == ["Picture 'The quay' has changed"]


def test_a_change_that_only_one_server_had_alerts_at_the_next_check(world, site):
    job = watched(world, site)
    site.put("/site.css", in_turn(*[css(STYLE + RED)] * 2, css(STYLE), css(STYLE + RED)))
    assert said(world.check(job)) is None
    world.scheduled_check(job)
    assert world.ask("history", job_id=job)["events"][0]["diff_summary"] == "Payments › dot: green → red"


def test_a_dismissed_part_is_quiet_unless_it_breaks(world, site):
    job = watched(world, site)
    site.put("/hero.png", photo(2))
    [place] = world.ask("dismiss", job_id=job, event_id=world.check(job)["id"])["dismissal"]["places"]
    assert (place["description"], place["box"]["width"]) == ("The look of Picture 'The quay'", 360)
    site.put("/hero.png", photo(3))
    assert world.check(job)["rules"] == ["dismissed"]
    site.put("/hero.png", Reply("", 404))
    assert said(world.check(job)) == ["Picture 'The quay' is broken"]


def test_another_browser_takes_a_new_baseline_and_still_reports_the_text(world, site, monkeypatch):
    job = watched(world, site)
    monkeypatch.setattr(capture, "_SYSTEM_FONTS", capture._SYSTEM_FONTS[::-1])
    site.put("/site.css", css(STYLE + RED))
    site.put("/", page(BODY.replace("the office", "the lighthouse")))
    report = world.check(job)
    assert said(report) == [] and "lighthouse" in report["diff_summary"]
    site.put("/site.css", css(STYLE))
    assert said(world.check(job)) == ["Payments › dot: red → green"]


def test_another_browser_alone_is_no_alert(world, site, monkeypatch):
    job = watched(world, site)
    monkeypatch.setattr(capture, "_SYSTEM_FONTS", capture._SYSTEM_FONTS[::-1])
    site.put("/site.css", css(STYLE + RED))
    assert said(world.check(job)) is None
    site.put("/site.css", css(STYLE))
    assert said(world.check(job)) == ["Payments › dot: red → green"]


def test_with_no_browser_the_job_is_refused_and_told_how_to_get_one(world, site, monkeypatch):
    plain = world.ask("create", url=site.url + "/", interval_seconds=3600)["job"]["id"]
    monkeypatch.setattr(chromium, "_PROGRAMS", ())
    with Visitor() as without:
        world.engine = replace(world.engine, fetcher=without.fetcher)
        for action, fields in (("create", {"url": site.url, "interval_seconds": 60}), ("update", {"job_id": plain})):
            with pytest.raises(BadRequest, match=r"^visual: .*none is installed\. Run `.*chrom"):
                world.ask(action, visual=True, **fields)
    assert [job["id"] for job in world.ask("list")["jobs"]] == [plain]


def test_a_selector_watches_only_its_part_which_needs_no_text(world, site):
    job = watched(world, site, selector=".pay")
    site.put("/hero.png", photo(2))
    assert said(world.check(job)) is None
    site.put("/site.css", css(STYLE + RED))
    report = world.check(job)
    assert said(report) == ["Dot: green → red"]
    assert report["visual"][0]["box"] == {"x": 8, "y": 8, "width": 12, "height": 12}
    site.put("/", page(BODY.replace("dot pay", "")))
    assert world.check(job)["error_code"] == "selector_no_match"


def test_a_page_that_is_only_a_drawing_is_watched(world, site):
    drawing = "<canvas id=c></canvas><script>c.getContext('2d').fillRect(0, 0, 90, 40)</script>"
    site.put("/", drawing)
    job = watched(world, site)
    site.put("/", drawing.replace("90", "200"))
    assert said(world.check(job)) == ["Drawing has changed"]


def test_a_phone_sees_what_only_a_phone_is_shown(world, site):
    job = watched(world, site, visual_width="phone")
    assert "Mobile" in site.requests[0].headers["user-agent"]
    site.put("/site.css", css(STYLE + "@media (max-width: 500px) {.pay {background: #e43} .panel {min-width: 700px}}"))
    assert {"Payments › dot: green → red", "The page is wider than the window"} <= set(said(world.check(job)))


def test_a_site_names_the_page_and_the_part(world, site):
    site.put("/", page("<p><a href=/status>Status</a> of the harbour's services, as it is now.</p>"))
    site.put("/status", page(BODY))
    job = world.ask("create", url=site.url + "/", interval_seconds=3600, visual=True, site=True)["job"]["id"]
    finish_round(world, job)
    site.put("/site.css", css(STYLE + RED))
    finish_round(world, job)
    [event] = world.ask("history", job_id=job)["events"]
    assert [(part["url"], part["near"]) for part in event["visual"]] == [(site.url + "/status", "Payments › dot")]
    pictures = world.ask("pictures", job_id=job, event_id=event["id"], page="/status")["pictures"]
    assert pictures["before"]["version"] == event["pages"][0]["before"] and len(pictures["visual"]) == 1


def finish_round(world, job):
    rounds = world.engine.job(job).progress.rounds
    for _ in range(20):
        world.scheduled_check(job)
        if world.engine.job(job).progress.rounds > rounds:
            return
    raise AssertionError("The round does not end.")


def test_a_page_past_the_limit_is_watched_as_far_as_that_with_a_warning(world, site):
    site.put("/", page(f"{BODY}<div style='height: 900000px; background: linear-gradient(red, blue)'></div><p>End"))
    job = world.ask("get", job_id=watched(world, site))["jobs"][0]
    assert job["warning"].startswith("Only the first 20,000 of the page's 900,")


def test_a_wide_page_full_of_detail_is_watched_up_to_the_limit_of_pixels(world, site):
    """The browser's cap on memory holds here, and would fail the check."""
    site.put("/grain.png", grain())
    site.put("/", page(f"{BODY}<div style='width: 9000px; height: 30000px; background: url(/grain.png)'></div>"))
    job = watched(world, site)
    assert world.job(job)["warning"].startswith("Only the first 10,000 of the page's 30,")
    site.put("/site.css", css(STYLE + RED))
    report = world.check(job)
    assert said(report) == ["Payments › dot: green → red"]
    picture = world.ask("pictures", job_id=job, event_id=report["id"])["pictures"]["after"]
    assert (picture["width"], picture["height"]) == (2560, 10_000)
    assert len(b64decode(picture["body_base64"])) <= capture.MAX_SCREENSHOT_BYTES


def test_a_page_with_too_many_parts_has_a_warning(world, site):
    site.put("/", page(BODY + "<i class=dot></i>" * 13_000))
    assert world.job(watched(world, site))["warning"].startswith("Only the page's first 12,000 parts")
