import json
import time

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from pagewatch.domain.rows import Job
from pagewatch.domain.watch_api import parse_request
from pagewatch.errors import BadRequest, Conflict, NotFound
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.service.jobs.destination_edit import update_destination
from pagewatch.store.queries import listed
from tests.support import released
from tests.support.world import HOOK, URL, pricing

OTHER = "https://other.example/hook"
DAILY = {"url": HOOK, "digest": "0 9 * * *"}


@pytest.fixture
def world(world):
    """Signatures are verified against the real clock."""
    world.now = int(time.time() * 1000)
    return world


def destinations(world, **fields):
    return world.ask("destinations", **fields)["destinations"]


def create(world, name, notification):
    world.show(pricing(39))
    return world.ask("create", url=URL, name=name, interval_seconds=3600, notification=notification)


def verifies(world, secret, job, url=HOOK):
    world.ask("test", job_id=job)
    world.tick()
    _, body, headers = [post for post in world.web.posts if post[0] == url][-1]
    try:
        return bool(Webhook(secret).verify(body, headers))
    except WebhookVerificationError:
        return False


def test_a_schedule_or_format_changes_neither_the_id_nor_the_mask(world):
    create(world, "a", HOOK)
    [first] = destinations(world)
    create(world, "b", [DAILY | {"url": first["name"]}])
    create(world, "c", [{"url": first["name"], "format": "slack"}, first["name"]])
    [only] = destinations(world)
    assert (only["id"], only["name"], only["jobs"], len(only["targets"])) == (first["id"], first["name"], 3, 3)
    assert "secret-path" not in json.dumps(only)


def test_one_secret_verifies_a_receivers_jobs_however_they_came_by_it(world):
    first, second, late = create(world, "a", HOOK), create(world, "b", [OTHER, HOOK]), create(world, "c", "inline")
    [(mask, secret)] = first["destination_secrets"].items()
    edited = world.ask("update", job_id=late["job"]["id"], notification=HOOK)
    assert first["webhook_secret"] == secret == second["destination_secrets"][mask]
    assert edited["destination_secrets"] == {mask: secret}
    for made in (first, second, late):
        assert verifies(world, secret, made["job"]["id"])
        assert verifies(world, made["webhook_secret"], made["job"]["id"])


def test_a_masked_webhook_or_a_chat_shows_no_secret(world):
    mask = create(world, "a", HOOK)["job"]["notification"]
    job = world.create(notification="https://hooks.slack.com/services/T/B/x")
    assert "destination_secrets" not in world.ask("update", job_id=job, notification=mask)
    assert "whsec_" not in json.dumps(destinations(world))


def test_a_destinations_new_secret_ends_the_old_one_for_all_its_jobs(world):
    first, second = create(world, "a", HOOK), create(world, "b", HOOK)
    old, jobs = first["webhook_secret"], [first["job"]["id"], second["job"]["id"]]
    new = world.ask("rotate_secret", destination_id=destinations(world)[0]["id"], overlap_seconds=60)["webhook_secret"]
    assert all(verifies(world, secret, job) for secret in (old, new) for job in jobs)
    world.tick(61)
    assert [verifies(world, secret, job) for secret in (old, new) for job in jobs] == [False, False, True, True]
    assert create(world, "a", HOOK)["webhook_secret"] == new


def test_a_jobs_new_secret_leaves_the_other_jobs_signatures_as_they_were(world):
    first, second = create(world, "a", HOOK), create(world, "b", HOOK)
    new = world.ask("rotate_secret", job_id=first["job"]["id"], overlap_seconds=0)["webhook_secret"]
    assert all(verifies(world, secret, second["job"]["id"]) for secret in (second["webhook_secret"], new))


def test_what_waits_for_a_digest_is_counted_and_listed_without_quiet_changes(world):
    job = world.create(pricing(39, "Posted 2 hours ago"), notification=[DAILY])
    world.check(job, pricing(39, "Posted 3 hours ago"))
    event = world.check(job, pricing(49, "Posted 3 hours ago"))
    [delivery] = world.history(job)[-1]["deliveries"]
    [found] = destinations(world, destination_id=destinations(world)[0]["id"])
    assert delivery["in_digest"]
    assert (found["targets"][0]["waiting"], found["targets"][0]["next_at"]) == (1, delivery["next_attempt_at"])
    assert [alert["id"] for alert in found["waiting_alerts"]] == [event["id"]]
    world.tick(86400)
    [found] = destinations(world)
    assert (found["targets"][0]["waiting"], found["delivered_at"]) == (0, world.now)


def test_a_new_address_keeps_the_id_name_secret_and_schedules_and_gets_what_was_missed(world):
    world.web.hooks[HOOK] = WebhookResponse(500)
    first, second = create(world, "a", HOOK), create(world, "b", [DAILY])
    world.check(first["job"]["id"], pricing(49))
    world.tick()
    [before] = destinations(world)
    world.ask("update_destination", destination_id=before["id"], name="Billing", url=OTHER)
    world.tick()
    [after] = destinations(world)
    assert (after["id"], after["name"], "error" in before, "error" in after) == (before["id"], "Billing", True, False)
    assert world.engine.job(second["job"]["id"]).settings.notification[0].plain() == DAILY | {"url": OTHER}
    assert [event["type"] for event in world.received(OTHER)] == ["watch.changed"]
    assert verifies(world, first["webhook_secret"], second["job"]["id"], OTHER)
    create(world, "c", HOOK)
    assert len({each["id"] for each in destinations(world)}) == 2


def test_an_edit_that_runs_out_of_time_is_finished_by_the_same_request(world):
    class Short:
        """It has time for two jobs."""

        times = iter([20, 20, 0])
        left = property(lambda self: next(self.times))

    for name in "abc":
        create(world, name, HOOK)
    request = {"destination_id": destinations(world)[0]["id"], "url": OTHER}
    first = update_destination(world.engine, parse_request({"action": "update_destination", **request}), Short())
    assert first.jobs_left == 1
    world.ask("update_destination", **request)
    assert [(each["id"], each["jobs"]) for each in destinations(world)] == [(request["destination_id"], 3)]


def test_a_digest_that_is_ended_sends_what_waited(world):
    job = world.create(notification=[DAILY, OTHER])
    world.check(job, pricing(49))
    [found] = (each for each in destinations(world) if "hooks.example" in each["name"])
    world.ask("update_destination", destination_id=found["id"], digest=None)
    world.tick()
    assert [len(world.received(url)) for url in (HOOK, OTHER)] == [1, 1]


@pytest.mark.parametrize("edit", [{"digest": "soon"}, {"url": "https://a.example/***0000"}, {"timezone": "UTC"}])
def test_a_bad_edit_changes_nothing(world, edit):
    create(world, "a", HOOK)
    before = destinations(world)
    with pytest.raises(BadRequest):
        world.ask("update_destination", destination_id=before[0]["id"], name="Billing", **edit)
    assert destinations(world) == before


def test_a_test_reaches_that_destination_alone(world):
    create(world, "a", [DAILY, OTHER])
    [found] = (each for each in destinations(world) if "hooks.example" in each["name"])
    world.ask("test_destination", destination_id=found["id"])
    world.tick()
    assert [url for url, *_ in world.web.posts] == [HOOK]
    with pytest.raises(NotFound):
        world.ask("test_destination", destination_id="dst_000000000000")


def test_destinations_come_in_pages_with_the_most_used_first(world):
    for name, hook in (("a", HOOK), ("b", OTHER), ("c", OTHER)):
        create(world, name, hook)
    first = world.ask("destinations", limit=1)
    second = world.ask("destinations", limit=1, cursor=first["next_cursor"])
    assert [page["destinations"][0]["jobs"] for page in (first, second)] == [2, 1]
    assert "next_cursor" not in second


@pytest.mark.parametrize("back_end", released.BACK_ENDS)
@pytest.mark.parametrize("fixture", ["format-1-owed", "format-2"])
def test_released_jobs_are_listed_and_keep_their_signatures(tmp_path, fixture, back_end):
    with released.opened(fixture, back_end, tmp_path) as world:
        jobs = [job for job in listed(world.engine.state, Job) if job.settings.notification]
        found = destinations(world)
        assert {each["name"] for each in found} == {to.label for job in jobs for to in job.settings.notification}
        for number, each in enumerate(found):
            if not each["name"].startswith("channel:"):
                world.create(url=f"{URL}/{number}", notification=[each["target"]])
        job, url = next((job, to.url) for job in jobs for to in job.settings.notification if to.url)
        world.now = int(time.time() * 1000)
        assert verifies(world, job.secret, job.job_id, url)


def test_an_update_with_an_old_revision_is_refused_and_a_check_does_not_move_it(world):
    job = world.create()
    read = world.job(job)["revision"]
    world.check(job, pricing(49))
    world.ask("update", job_id=job, revision=read, selector="#plan")
    with pytest.raises(Conflict) as refusal:
        world.ask("update", job_id=job, revision=read, selector="#news")
    assert (refusal.value.code, world.job(job)["selector"]) == ("stale_revision", "#plan")


def test_a_secret_can_be_renamed_but_not_sent_to_other_sites(world):
    steps = [{"click": "a"}, {"fill": "#pin", "value": "1234"}]
    job = world.create(headers={"X-Old": "hidden"}, steps=steps)
    world.ask("update", job_id=job, headers={"X-New": "***:X-Old"}, steps=[{"fill": "#code", "value": "***:2"}])
    settings = world.engine.job(job).settings
    assert (settings.headers, settings.steps[0].value) == ({"X-New": "hidden"}, "1234")
    for edit in (
        {"headers": {"User-Agent": "***:X-New"}},
        {"headers": {"X-New": "***:X-Gone"}},
        {"steps": [{"fill": "#code", "value": "***:1", "origin": OTHER}]},
        {"url": OTHER, "headers": {"X-Key": "***:X-New"}, "steps": None},
    ):
        with pytest.raises(BadRequest):
            world.ask("update", job_id=job, **edit)
