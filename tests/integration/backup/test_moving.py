"""A backup of one engine, restored into another."""

import random
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import pytest
from pydantic_core import from_json

from pagewatch.backup import reading
from pagewatch.backup.job_restore import HOLD
from pagewatch.backup.kinds import LEFT_OUT
from pagewatch.backup.parts import Damaged, pack, unpack
from pagewatch.domain.backup_api import BackupRequest, RestoreRequest
from pagewatch.domain.ids import blob_name
from pagewatch.domain.recipients import Recipient
from pagewatch.domain.roles import LOCAL, Caller
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, SECOND
from pagewatch.errors import BadRequest, Conflict, Forbidden, StoreFailed
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.notify.channels import Channels
from pagewatch.service import backups
from tests.support.aws import aws_store, mock_aws
from tests.support.backups import backed_up, restored, restoring
from tests.support.released import opened
from tests.support.world import HOOK, URL, World, pricing

SITE = "https://docs.example/"


@pytest.fixture
def old(tmp_path):
    return World(tmp_path / "old")


@pytest.fixture
def new(tmp_path, old):
    return beside(old, tmp_path / "new")


@pytest.fixture
def small_parts(monkeypatch):
    """Each line is a part of its own, and each version is several pieces."""
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    monkeypatch.setattr(reading, "PIECE_BYTES", 150)


def beside(world, folder, store=None):
    other = World(folder, store)
    other.now, other.web.pages = world.now, world.web.pages
    return other


def with_history(world, changes=2, **settings):
    job = world.create(notification=HOOK, headers={"X-Token": "tidemark"}, **settings)
    for number in range(changes):
        world.check(job, pricing(40 + number))
        world.tick()
    return job


def with_owed_alert(world):
    job = with_history(world)
    world.web.hooks[HOOK] = WebhookResponse(500)
    event = world.check(job, pricing(99))
    world.tick()
    return job, event["id"]


def everything(world):
    """All that is stored, but for revisions and the audit log, to which a backup and a restore each add."""
    state, blobs, found, after = world.engine.state, world.engine.blobs, {}, None
    while owners := state.owners(after):
        for after in owners:
            found |= {(after, name): blobs.get(after, name) for name in blobs.names(after)}
            for row in state.contents(after, limit=10_000):
                if row.kind not in (*LEFT_OUT, "audit"):
                    found[after, row.kind, row.id] = from_json(row.text)["row"] | {"revision": ""}
    return found


def with_site(world):
    world.web.pages |= {
        SITE: "<h1>Docs</h1><a href=/a>Setting up</a>",
        f"{SITE}a": "<h1>Setup</h1><p>Use 3 screws.</p>",
    }
    job = world.ask("create", url=SITE, site={}, interval_seconds=3600)["job"]["id"]
    world.tick()
    world.web.pages[f"{SITE}a"] = "<h1>Setup</h1><p>Use 4 screws.</p>"
    world.ask("check", job_id=job)
    world.tick()
    assert world.history(job)
    return job


def test_everything_arrives_through_dynamodb_and_back(old, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PART_WORK", 30)
    monkeypatch.setattr("pagewatch.store.dynamodb._SCAN_PAGE", 3)
    with_site(old)
    job, _ = with_owed_alert(old)
    old.ask("feed")
    old.ask("create_key", name="Auditor", role="viewer")
    old.engine.blobs.put(job, blob_name("ver", old.now), random.Random(1).randbytes(2_500_000))
    with mock_aws():
        stack = beside(old, tmp_path / "stack", aws_store())
        assert restored(stack, backed_up(old)).plain() == restored(beside(old, tmp_path / "a"), backed_up(old)).plain()
        assert everything(stack) == everything(old)
        home = beside(old, tmp_path / "home")
        assert restored(home, backed_up(stack)).restored == 2
    assert everything(home) == everything(old)
    assert "create_key" in [entry["action"] for entry in home.ask("audit")["entries"]]


def test_a_restore_alerts_no_one_and_sends_what_was_owed(old, new):
    site = with_site(old)
    job, owed = with_owed_alert(old)
    new.now = old.now
    restored(new, backed_up(old))
    assert new.job(job)["undelivered"] == 1

    new.tick(2 * 3600)

    assert [event["id"] for event in new.received()] == [owed]
    assert "undelivered" not in new.job(job)
    assert [len(new.history(each)) for each in (job, site)] == [len(old.history(each)) for each in (job, site)]
    assert [dict(request.headers) for request in new.web.requests if request.url == URL] == [{"x-token": "tidemark"}]


def test_a_restore_can_fail_at_any_write_while_the_schedule_runs(old, tmp_path, small_parts):
    job, owed = with_owed_alert(old)
    file = backed_up(old)
    for failing in count():
        new, writes = beside(old, tmp_path / str(failing)), count()
        sound = new.engine

        class LosesAnAnswer:
            def __getattr__(self, name, state=sound.state):
                return getattr(state, name)

            def commit(self, put=(), remove=(), state=sound.state, writes=writes, failing=failing):
                written = state.commit(put, remove)
                if next(writes) == failing:
                    raise StoreFailed("The answer was lost.")
                return written

        new.engine = replace(sound, state=LosesAnAnswer())
        with suppress(StoreFailed):
            restored(new, file)
            break
        new.engine = sound
        new.tick(120)
        report = restored(new, file)
        new.tick(120)
        assert (report.restored + report.kept, report.differing) == (1, 0)
        assert [event["id"] for event in new.received()] == [owed]
        assert "undelivered" not in new.job(job)
        assert sorted(new.engine.blobs.names(job)) == sorted(old.engine.blobs.names(job))
        assert [event["id"] for event in new.history(job)] == [event["id"] for event in old.history(job)]
    assert failing > 20


def test_a_restore_goes_on_from_where_it_stopped(old, new, small_parts):
    with_history(old)
    file = backed_up(old)
    assert list(islice(restoring(new, file), 8))[-1].next_part == 7
    assert next(restoring(new, file)).next_part == 7
    assert restored(new, file).restored == 1
    assert everything(new) == everything(old)


@pytest.mark.parametrize("moment", range(0, 17, 2))
def test_a_change_in_mid_backup_is_not_lost(old, new, small_parts, moment):
    job, parts = with_history(old), count()
    old.web.hooks[HOOK] = WebhookResponse(500)

    def meanwhile():
        if next(parts) == moment:
            old.check(job, pricing(77))
            old.tick()

    restored(new, backed_up(old, meanwhile))
    assert next(parts) > moment
    new.tick(2 * 3600)

    assert {"77" in event["diff_summary"] for event in new.received()} == {True}
    numbers = [event["id"][:14] for event in new.history(job)]
    assert len(set(numbers)) == len(numbers)
    assert "undelivered" not in new.job(job)


def test_a_job_that_is_here_keeps_its_newer_history(old):
    job = with_history(old)
    file = backed_up(old)
    old.check(job, pricing(80))
    old.ask("update", job_id=job, name="Renamed")
    before = everything(old)
    report = restored(old, file)
    assert (report.restored, report.kept, report.differing, everything(old)) == (0, 1, 0, before)


def test_a_newer_backup_is_reported_and_replaces_only_when_asked(old, new):
    job = with_history(old, name="Prices")
    restored(new, backed_up(old))
    new.check(job, pricing(60))
    old.check(job, pricing(70))
    file, before = backed_up(old), everything(new)

    report = restored(new, file)
    assert (report.kept, report.differing_jobs, everything(new)) == (1, {job: "Prices"}, before)
    assert restored(new, file, replace=True).restored == 1
    assert everything(new) == everything(old)


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_job_that_was_just_deleted_comes_back_and_stays(old, is_purged):
    job, other = with_history(old), old.create(url="https://other.example/")
    file, history = backed_up(old), old.history(job)
    old.ask("delete", job_id=job), old.ask("delete", job_id=other)
    if is_purged:
        old.tick()

    assert restored(old, file, job_ids=[job]).restored == 1
    old.tick(20 * 60)

    assert ([each["id"] for each in old.ask("list")["jobs"]], old.history(job)) == ([job], history)
    assert "$39" in old.ask("version", job_id=job, version=history[0]["before"])["version"]["markdown"]


def test_an_abandoned_restore_holds_its_id_and_is_cleared_away(old, new, small_parts):
    job = with_history(old)
    steps = restoring(new, backed_up(old))
    while not new.engine.blobs.names(job):
        next(steps)
    made = new.create(notification=HOOK, headers={"X-Token": "tidemark"})
    assert (made != job, new.history(made)) == (True, [])
    new.tick((HOLD + DAY) / SECOND)
    assert [key for key in everything(new) if key[0] == job] == []


def test_a_job_deleted_in_mid_restore_is_reported(old, new, small_parts):
    job = with_history(old)
    steps = restoring(new, backed_up(old))
    while not new.engine.state.get(Job, job):
        next(steps)
    new.ask("delete", job_id=job)
    report = list(steps)[-1].report
    assert (report.restored, report.differing, new.ask("list")["jobs"]) == (0, 1, [])


def test_a_second_restore_stops_the_first(old, new, small_parts):
    with_history(old)
    first = restoring(new, backed_up(old))
    list(islice(first, 8))
    assert restored(new, backed_up(old)).restored == 1
    with pytest.raises(Conflict, match="another has begun"):
        next(first)
    assert everything(new) == everything(old)


def test_keys_are_added_and_a_revoked_one_never_comes_back(old, new):
    for world, name in ((old, "Stays"), (old, "Leaves"), (new, "Own")):
        world.ask("create_key", name=name, role="editor")
    file = backed_up(old)
    restored(new, file)
    old.ask("revoke_key", name="Leaves")

    assert "Leaves" in restored(old, file).notes[0]
    restored(new, backed_up(old))

    assert [[key["name"] for key in each.ask("keys")["keys"]] for each in (old, new)] == [["Stays"], ["Own", "Stays"]]


def test_an_unsubscription_holds_whichever_side_has_it(old, new):
    def store(world, address, at):
        key = Recipient.key(address)
        assert world.engine.state.commit([Recipient(job_id=key, address=address, token="t", unsubscribed_at=at)])

    store(old, "a@example.org", 5), store(new, "a@example.org", None)
    store(old, "b@example.org", None), store(new, "b@example.org", 6)
    [note] = restored(new, backed_up(old)).notes
    assert "a@example.org unsubscribed" in note
    assert {row.unsubscribed_at for row in new.engine.state.listing(Recipient, limit=9)[0]} == {5, 6}


@pytest.mark.parametrize("format", ["format-1-owed", "format-2"])
def test_what_an_earlier_release_stored_moves_whole(tmp_path, format):
    def shown(world):
        jobs = world.ask("list")["jobs"]
        return [(job | {"undelivered": None}, world.history(job["id"])) for job in jobs]

    with opened(format, "sqlite", tmp_path) as old:
        new = beside(old, tmp_path / "new")
        restored(new, backed_up(old))
        assert shown(new) == shown(old) != []
        for world in (old, new):
            for job in world.ask("list")["jobs"]:
                world.ask("pause", job_id=job["id"])
            world.tick(120), world.tick(24 * 3600)
        assert sorted(post[:2] for post in new.web.posts) == sorted(post[:2] for post in old.web.posts) != []


def test_what_the_new_deployment_lacks_is_named(old, new):
    old.engine = replace(old.engine, channels=Channels(lambda: "ops: json://127.0.0.1/x"))
    old.create(name="Prices", notification=[{"channel": "ops"}])
    [note] = restored(new, backed_up(old)).notes
    assert "Prices" in note and "no channel ops" in note


def test_only_an_admin_may_and_each_is_logged_once(old, new, small_parts):
    with_history(old)
    with pytest.raises(Forbidden):
        backups.backup(old.engine, BackupRequest(), Caller("Ed", "editor"))
    restored(new, backed_up(old))
    logged = [entry["action"] for entry in new.ask("audit")["entries"]]
    assert (logged.count("backup"), logged.count("restore")) == (1, 1)


def test_going_on_with_the_cursor_of_another_key_is_logged(old, small_parts):
    with_history(old)
    cursor = backups.backup(old.engine, BackupRequest(), LOCAL).header.next_cursor
    backups.backup(old.engine, BackupRequest(cursor=cursor), Caller("Other", "admin"))
    assert [(each["key"], each["action"]) for each in old.ask("audit", limit=2)["entries"]] == [
        ("Other", "backup"),
        ("local", "backup"),
    ]
    with pytest.raises(BadRequest, match="cursor"):
        backups.backup(old.engine, BackupRequest(cursor=cursor[:-5]), LOCAL)


@pytest.mark.parametrize("newer", [{"format": 99}, {"kinds": ["job", "hologram"]}])
def test_a_newer_release_s_backup_is_refused_before_anything_is_written(old, new, newer):
    with_history(old)
    header = unpack(backed_up(old)).header.but(**newer)
    with pytest.raises(StoreFailed, match="Upgrade pagewatch"):
        backups.restore(new.engine, RestoreRequest(last_header=header), LOCAL)
    assert new.engine.state.owners(None) == []


def test_a_part_with_a_bad_line_writes_nothing(old, new):
    with_history(old)
    part = unpack(backed_up(old))
    request = RestoreRequest(last_header=part.header)
    backups.restore(new.engine, request, LOCAL)
    bad = pack(part.header, [*part.records.splitlines(), b'{"kind":"entry","stored":{"format":3,"row":{}}}'])
    with pytest.raises(Damaged):
        backups.restore(new.engine, request.but(part_base64=b64encode(bad).decode()), LOCAL)
    assert everything(new) == {}
