"""The audit log."""

import json

import pytest

from pagewatch.domain.team_rows import AuditRecord
from pagewatch.domain.time import DAY, iso
from pagewatch.errors import PagewatchError, StoreFailed
from pagewatch.service.jobs import actions
from pagewatch.service.team import audit
from tests.integration.team.conftest import Member
from tests.support.world import HOOK, URL, pricing


def log(world, **filters):
    entries, request = [], filters
    while request is not None:
        answer = world.ask("audit", **request)
        entries += answer["entries"]
        request = filters | {"cursor": answer["next_cursor"]} if "next_cursor" in answer else None
    return entries


def test_it_says_who_changed_what_holds_no_secret_and_outlives_the_job(either):
    editor, url = Member(either, "Bo", "editor"), f"{URL}?api_key=canary1"
    either.web.pages[url] = pricing(39)
    job = editor.ask("create", url=url, interval_seconds=60, notification=f"{HOOK}-canary")["job"]["id"]
    editor.ask("update", job_id=job, headers={"X-Canary": "canary"}, name=None, judgeEnabled=False)
    editor.ask("rotate_secret", job_id=job)
    at = iso(either.now)
    either.ask("delete", job_id=job)
    for _ in range(2):
        either.tick(400 * DAY / 1000)
    about = {"at": at, "job_id": job, "url": f"{URL}?api_key=***"}
    assert log(either, job_id=job) == [
        about | {"key": "local", "action": "delete"},
        about | {"key": "Bo", "action": "rotate_secret"},
        about | {"key": "Bo", "action": "update", "fields": ["headers", "judgeEnabled", "name"]},
        about | {"key": "Bo", "action": "create", "fields": ["interval_seconds", "notification", "url"]},
    ]
    assert [entry["action"] for entry in log(either, key="bo")] == ["rotate_secret", "update", "create"]
    assert not any(secret in json.dumps(log(either)).lower() for secret in ("canary", "whsec_", editor.key.lower()))


def test_reads_checks_trials_and_refusals_leave_no_entry(world):
    job = world.create()
    world.check(job, pricing(49))
    world.ask("feed")
    world.ask("preview", job_id=job)
    world.ask("update", job_id=job, name="Plans", dry_run=True)
    for fields in ({"job_id": "job_none"}, {"job_id": job, "revision": 7}, {"job_id": job, "selector": "[["}):
        with pytest.raises(PagewatchError):
            world.ask("update", **fields)
    assert [entry["action"] for entry in log(world)] == ["create"]


@pytest.mark.parametrize("limit", [1, 3, 4, 100])
def test_a_batch_has_an_entry_for_each_job_and_pages_lose_nothing(either, limit, monkeypatch):
    monkeypatch.setattr(audit, "_ROWS_AT_ONCE", 2)
    jobs = either.ask("create", urls=[f"{URL}/{n}" for n in range(4)], interval_seconds=60)["created"]
    for job in jobs:
        either.ask("pause", job_id=job)
    found = [(entry["action"], entry["job_id"]) for entry in log(either, limit=limit)]
    assert found[:4] == [("pause", job) for job in reversed(jobs)]
    assert sorted(found[4:]) == sorted(("create", job) for job in jobs)
    assert [entry["action"] for entry in log(either, job_id=jobs[1], limit=limit)] == ["pause", "create"]


def test_nothing_is_changed_while_the_log_cannot_be_written(world, monkeypatch):
    job, commit = world.create(), world.engine.state.commit

    def refusing(put=(), remove=()):
        if any(isinstance(row, AuditRecord) for row in put):
            raise StoreFailed("The disk is full.")
        return commit(put, remove)

    monkeypatch.setattr(world.engine.state, "commit", refusing)
    with pytest.raises(StoreFailed):
        world.ask("delete", job_id=job)
    assert world.job(job)


def test_work_that_broke_off_is_in_the_log(world, monkeypatch):
    job, delete = world.create(), actions._SMALL_ACTIONS["delete"]

    def answer_is_lost(engine, request):
        delete(engine, request)
        raise StoreFailed("No answer came.")

    monkeypatch.setitem(actions._SMALL_ACTIONS, "delete", answer_is_lost)
    with pytest.raises(StoreFailed):
        world.ask("delete", job_id=job)
    entry = log(world)[0]
    assert (entry["action"], entry["url"], entry["unfinished"]) == ("delete", URL, True)
