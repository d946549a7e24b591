"""What changed across all jobs, and the original bytes as evidence."""

import base64
import hashlib

from pagewatch.domain.document import Document
from pagewatch.domain.time import iso
from pagewatch.service.jobs import activity
from pagewatch.service.records import versions
from tests.support.world import URL, http_error, pricing


def two_jobs_change(world, hours):
    jobs = [world.create(pricing(0, "Posted 2 hours ago"), name=tag, tags=[tag]) for tag in ("rivals", "legal")]
    for hour in range(1, hours + 1):
        for job in jobs:
            world.now += 1_800_000
            world.check(job, pricing(hour, "Posted 2 hours ago"))
    return jobs


def names(world, **filters):
    return [event["name"] for event in world.ask("activity", **filters)["events"]]


def test_activity_is_newest_first_and_narrowed_by_time_and_tag(world):
    start = world.now
    rivals, _ = two_jobs_change(world, 2)
    assert names(world) == ["legal", "rivals"] * 2
    assert names(world, since=iso(start + 3_600_000), until=iso(start + 7_200_000)) == ["rivals", "legal"]
    assert (names(world, tag="Legal"), names(world, tag="none")) == (["legal"] * 2, [])
    world.ask("update", job_id=rivals, tags=["new"])
    assert names(world, tag="new") == ["rivals"] * 2
    world.ask("delete", job_id=rivals)
    assert names(world) == ["legal"] * 2


def test_quiet_changes_come_only_when_asked_for_and_pages_lose_nothing(world):
    rivals, legal = two_jobs_change(world, 3)
    world.now += 1000
    world.check(rivals, pricing(3, "Posted 3 hours ago"))
    world.now += 1000
    world.check(legal, pricing(4))
    assert len(names(world)) == 7
    request, seen = {"types": ["watch.changed", "watch.suppressed"], "limit": 3}, []
    while request:
        page = world.ask("activity", **request)
        seen += [event["changed"] for event in page["events"]]
        request = "next_cursor" in page and request | {"cursor": page["next_cursor"]}
    assert seen == [True, False, *[True] * 6]


def test_the_original_comes_back_byte_for_byte_in_parts(world, monkeypatch):
    body = "<p>Gebühr: 20 €</p><!-- x -->".encode("cp1252")
    job = world.create(Document(f"{URL}?from=redirect", body, "text/html; charset=cp1252", screenshot=b"JPEG"))
    monkeypatch.setattr(versions, "RAW_PART_BYTES", 16)
    first = world.ask("version", job_id=job, raw=True, screenshot=True)
    second = world.ask("version", job_id=job, raw=True, cursor=first["next_cursor"])
    assert b"".join(base64.b64decode(part["version"]["body_base64"]) for part in (first, second)) == body
    version = first["version"]
    assert (version["sha256"], version["url"]) == (hashlib.sha256(body).hexdigest(), f"{URL}?from=redirect")
    assert (version["fetched_at"], base64.b64decode(version["screenshot_base64"])) == (iso(world.now), b"JPEG")


def one_failure_under_many_changes(world):
    job = world.create()
    for _ in range(3):
        world.check(job, http_error(500))
    world.now += 1000
    two_jobs_change(world, 4)


def test_a_rare_type_is_found_without_reading_the_other_events(world, monkeypatch):
    one_failure_under_many_changes(world)
    read, listing = [], world.engine.state.listing

    def noting(*arguments, **query):
        rows, after = listing(*arguments, **query)
        read.extend(rows)
        return rows, after

    monkeypatch.setattr(world.engine.state, "listing", noting)
    [found] = world.ask("activity", types=["watch.failing"])["events"]
    assert (found["type"], len(read)) == ("watch.failing", 1)


def test_events_that_were_stored_without_a_label_are_found_by_type(world):
    one_failure_under_many_changes(world)
    world.database.query("UPDATE rows SET labels = '' WHERE kind = 'entry'")
    assert [each["type"] for each in world.ask("activity", types=["watch.failing"])["events"]] == ["watch.failing"]


def test_a_search_that_matches_nothing_for_long_stops_in_time_and_goes_on_from_there(world, monkeypatch):
    world.check(world.create(name="old", tags=["old"]), pricing(49))
    two_jobs_change(world, 2)
    listing = world.engine.state.listing

    def slow(kind, *, job_ids=None, **query):
        """Like DynamoDB over a long list, it gives up after a stretch of the index, with whatever matched."""
        rows, after = listing(kind, **query | {"limit": 2})
        return [row for row in rows if job_ids is None or row.job_id in job_ids], after

    monkeypatch.setattr(world.engine.state, "listing", slow)
    monkeypatch.setattr(activity, "SEARCH_SECONDS", 0)
    pages = [world.ask("activity", tag="old")]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(world.ask("activity", tag="old", cursor=cursor))
    assert [[event["name"] for event in page["events"]] for page in pages] == [[], [], ["old"], []]
