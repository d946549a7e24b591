"""Jobs of every kind as format 2 stored them, on both back ends. The browser here is a stand-in."""

import base64
import json

import pytest

from pagewatch.domain.browser import PageLoads
from pagewatch.domain.document import Document
from pagewatch.domain.job import Target
from pagewatch.errors import NeedsBrowser
from tests.support.released import BACK_ENDS, FIXTURES, opened
from tests.support.world import HOOK

WEB = json.loads((FIXTURES / "format-2-web.json").read_text())
SHOP = "https://shop.example"
REFUSING_HOOK = "https://down.example/secret-path"
DIGEST_HOOK = "https://digest.example/secret-path"
OLD_DIGEST_MASK = "https://digest.example/***8794"
HOUR = 3600


@pytest.fixture(params=BACK_ENDS)
def world(request, tmp_path):
    """The pages are as they were at the last check before the upgrade. Those not in `rendered` find no browser."""
    with opened("format-2", request.param, tmp_path) as world:
        files = {url: Document(url, base64.b64decode(body), kind) for url, (kind, body) in WEB["files"].items()}
        world.web.pages, world.rendered = WEB["pages"] | files, dict(WEB["rendered"])
        fetch = world.web.fetch

        def fetch_or_render(request, *more):
            if not request.browser:
                return fetch(request, *more)
            if request.url not in world.rendered:
                raise NeedsBrowser("Install Chromium.")
            loads = PageLoads(fed_by=["api"])
            return Document(request.url, world.rendered[request.url].encode(), "text/html", rendered=True, loads=loads)

        world.web.fetch = fetch_or_render
        yield world


def jobs_of(world):
    return {job["name"]: job for job in world.ask("list")["jobs"]}


def run_checks(world, after):
    """A site's round and a move to the browser take more than one tick."""
    for seconds in (after, 5, 5, 5, 60):
        world.tick(seconds)


def test_an_earlier_export_keeps_its_digests_address(world):
    [job] = (job for job in jobs_of(world).values() if "digest" in json.dumps(job["notification"]))
    world.ask("update", job_id=job["id"], notification=[{"url": OLD_DIGEST_MASK, "digest": "0 7 * * *"}])
    assert [target.url for target in world.engine.job(job["id"]).settings.notification] == [DIGEST_HOOK]


def test_jobs_and_their_history_open_whole(world):
    jobs = jobs_of(world)
    assert jobs.keys() == WEB["jobs"].keys()
    for name, stored in WEB["jobs"].items():
        job, events = jobs[name], world.history(jobs[name]["id"])
        # A digest's mask depended on its schedule then, and no longer does.
        settings = json.dumps(stored["settings"]).replace(OLD_DIGEST_MASK, Target(url=DIGEST_HOOK).label)
        assert job.items() >= (json.loads(settings) | {"status": "active"}).items()
        assert [event["type"] for event in events] == stored["events"]
        past = [event[side] for event in events for side in ("before", "after") if side in event]
        for version in past:
            shown = world.ask("version", job_id=job["id"], version=version, raw=True)["version"]
            assert shown["body_base64"]
    assert dict(world.engine.job(jobs["text"]["id"]).settings.request_headers())["cookie"] == "session=abc"
    assert (jobs["browser"]["fetched_by"], jobs["site"]["site_pages"]) == ("browser", 4)
    assert "JavaScript" in jobs["browser-warning"]["warning"]
    assert len(world.ask("page_versions", job_id=jobs["site"]["id"])["versions"]) == 6
    assert [event["name"] for event in world.ask("activity", tag="rivals")["events"]] == ["text"]


def test_what_was_owed_is_sent_once(world):
    assert jobs_of(world)["owed"]["undelivered"] == 1
    run_checks(world, after=12 * HOUR)
    [owed], [digest] = world.received(REFUSING_HOOK), world.received(DIGEST_HOOK)
    inline, _ = world.ask("check", job_id=jobs_of(world)["inline"]["id"])["changes_since_last"]
    told = [owed, *digest["events"], inline]
    assert [(event["name"], "$25" in event["diff_summary"]) for event in told] == [
        ("owed", True),
        ("digest", True),
        ("inline", True),
    ]
    assert "undelivered" not in jobs_of(world)["owed"]


def test_the_first_checks_alert_no_one(world):
    alerts, upgraded_at = world.ask("activity")["events"], world.now
    for after in (HOUR, 24 * HOUR):
        run_checks(world, after)
    assert world.received(HOOK) == []
    assert [event["id"] for event in world.ask("activity")["events"]] == [event["id"] for event in alerts]
    for name, job in jobs_of(world).items():
        assert (job["status"], job["last_check_at"] > upgraded_at) == ("active", True), name


def test_a_change_made_during_the_upgrade_alerts(world):
    edits = {
        f"{SHOP}/text": ("$25", "$30"),
        f"{SHOP}/product": ("£115", "£105"),
        f"{SHOP}/list": ('/news/5">Notice 5', '/news/6">Notice 6'),
        "https://docs.example/manual/p2": ("22 litres", "40 litres"),
    }
    for url, (old, new) in edits.items():
        world.web.pages[url] = world.web.pages[url].replace(old, new)
    world.rendered[f"{SHOP}/browser"] = world.rendered[f"{SHOP}/browser"].replace("4.6", "5.2")
    run_checks(world, after=HOUR)
    assert sorted(event["name"] for event in world.received(HOOK)) == ["browser", "list", "product", "site", "text"]


def test_a_sites_pages_are_listed_before_and_after_its_next_round(world):
    site = jobs_of(world)["site"]["id"]

    def listed():
        first = world.ask("site_pages", job_id=site, status="watched", limit=3)
        rest = world.ask("site_pages", job_id=site, status="watched", cursor=first["next_cursor"])
        return [page["url"] for page in first["pages"] + rest["pages"]]

    before = listed()
    while world.engine.job(site).progress.has_unlisted_pages:
        assert world.scheduled_check(site) != "error"
    assert listed() == before == sorted(before)
    assert len(before) == 4
