"""Pacing, merged backlogs, digests, and trouble that shows."""

import json
import time
from dataclasses import replace
from itertools import pairwise
from unittest import mock

import pytest
from standardwebhooks import Webhook

from pagewatch.domain.truncate import ALERT_BYTES
from pagewatch.errors import BadRequest, SiteTimedOut
from pagewatch.fetch.fetcher import WebhookResponse
from tests.support.world import HOOK, URL, pricing

OTHER = "https://hooks.example/other"
CHAT = {"url": HOOK, "format": "discord"}
DAILY = {"url": HOOK, "digest": "0 18 * * *", "timezone": "Europe/Oslo"}


def changed_pages(world, count, notification, news="Berth b{}x is free"):
    urls = [f"{URL}/{n}" for n in range(count)]
    world.web.pages.update(dict.fromkeys(urls, pricing(39)))
    jobs = world.ask("create", urls=urls, interval_seconds=7 * 86400, notification=notification)["jobs"]
    world.tick()
    for n, job in enumerate(jobs):
        world.web.pages[job["url"]] = pricing(39, news.format(n))
        world.check(job["id"])
    return [job["id"] for job in jobs]


def limited(world, messages, seconds):
    """Make the receiver refuse all but so many messages in so many seconds. Returns those that it takes."""
    taken = []

    def post(url, body, headers, timeout):
        if sum(at > world.now - seconds * 1000 for at, _ in taken) >= messages:
            return WebhookResponse(429, seconds)
        taken.append((world.now, body.decode()))
        return WebhookResponse(204)

    world.web.post = post
    return taken


@pytest.mark.parametrize(("alerts", "seconds"), [(60, 15), (1000, 120)])
def test_a_chats_backlog_is_merged_and_paced_and_none_is_lost(world, alerts, seconds):
    changed_pages(world, alerts, [CHAT])
    taken, start = limited(world, 5, 2), world.now
    assert world.tick()["delivered"] == alerts
    text = "".join(body for _, body in taken)
    assert [text.count(f"b{n}x") for n in range(alerts)] == [1] * alerts
    assert world.now - start < seconds * 1000
    assert min(b - a for (a, _), (b, _) in pairwise(taken)) >= 1000
    assert max(len(json.loads(body)["embeds"][0]["description"]) for _, body in taken) <= 4096


def test_a_429_is_a_wait_and_uses_up_no_attempt(world):
    jobs = changed_pages(world, 40, HOOK)
    taken = limited(world, 5, 2)
    world.tick()
    assert len(taken) == 40
    deliveries = [world.history(job)[0]["deliveries"][0] for job in jobs]
    assert {(each["status"], each["tries"]) for each in deliveries} == {("delivered", 1)}
    assert not any("undelivered" in world.job(job) for job in jobs)


@pytest.mark.parametrize("retry_after", [None, 120])
def test_a_target_that_says_429_for_ever_shows_as_trouble(world, retry_after):
    start = world.now
    [job] = changed_pages(world, 1, HOOK)
    world.web.hooks[HOOK] = WebhookResponse(429, retry_after)
    while world.now < start + 3_600_000:
        world.tick(30)
    assert (world.job(job)["undelivered"], len(world.web.posts) < 250) == (1, True)


def test_a_target_that_does_not_answer_is_not_waited_for_once_for_each_alert(world):
    changed_pages(world, 50, HOOK)
    world.web.hooks[HOOK] = SiteTimedOut("No answer.")
    assert (world.tick(), len(world.web.posts)) == ({"retrying": 50}, 6)


def test_undelivered_alerts_show_and_the_other_targets_are_told_once(world, caplog):
    job = world.create(notification=[HOOK, OTHER])
    world.web.hooks[HOOK] = WebhookResponse(500)
    for price in (49, 59):
        world.check(job, pricing(price))
    world.tick()
    assert (world.job(job)["undelivered"], len(world.received(OTHER))) == (2, 2)
    assert [each["id"] for each in world.ask("list", trouble=True)["jobs"]] == [job]
    for _ in range(40):
        world.tick(300)
    [notice] = world.received(OTHER)[2:]
    assert (notice["type"], "HTTP 500" in notice["error"]) == ("watch.undelivered", True)
    assert "undelivered alert" in caplog.text
    assert "secret-path" not in caplog.text + notice["error"]


@pytest.mark.parametrize("answer", [WebhookResponse(500), WebhookResponse(410)], ids=["exhausted", "disabled"])
def test_a_destination_that_works_again_gets_all_that_every_job_missed(world, answer):
    world.web.hooks[HOOK] = answer
    jobs = changed_pages(world, 3, HOOK)
    for _ in range(12):
        world.tick(86400)
    assert {world.history(job)[0]["deliveries"][0]["status"] for job in jobs} <= {"exhausted", "disabled"}
    assert "HTTP" in world.ask("destinations")["destinations"][0]["error"]
    world.web.hooks.clear()
    world.web.posts.clear()
    newcomer = world.create(notification=HOOK)
    world.check(newcomer, pricing(49))
    world.tick()
    assert sorted(event["job_id"] for event in world.received()) == sorted([*jobs, newcomer])
    assert world.ask("list", trouble=True)["jobs"] == []
    assert "error" not in world.ask("destinations")["destinations"][0]


def test_one_alert_that_a_working_target_refuses_does_not_come_again_with_every_other(world):
    job, post = world.create(notification=HOOK), world.web.post
    world.web.post = lambda *sent: (post(*sent), WebhookResponse(400 if b"+Pro plan: $13/" in sent[1] else 200))[1]
    for price in range(13, 23):
        world.check(job, pricing(price))
        world.tick(1)
    assert (len(world.received()), world.job(job)["undelivered"]) == (11, 1)


def test_a_saved_destination_can_be_given_to_another_job_in_its_masked_form(world):
    world.create(notification=[CHAT | {"digest": "@daily"}])
    [saved] = world.ask("destinations")["destinations"]
    assert "secret-path" not in json.dumps(saved)
    other = world.create(url=f"{URL}/2", notification=[saved["target"]])
    assert [(target.url, target.digest) for target in world.engine.job(other).settings.notification] == [
        (HOOK, "@daily")
    ]


def test_a_digest_holds_every_jobs_events_by_page_with_the_most_important_first(world):
    world.now = 1_800_000_000_000  # 09:00 in Oslo.
    jobs = changed_pages(world, 3, [DAILY], news="A note was reworded here")
    world.web.pages[f"{URL}/1"] = pricing(99, "Posted 2 hours ago")
    world.check(jobs[1])
    world.web.pages[f"{URL}/1"] = pricing(99, "Posted 3 hours ago")
    world.check(jobs[1])
    world.now = 1_800_000_000_000
    world.tick(9 * 3600 - 1)
    assert world.received() == []
    world.tick(1)
    [digest] = world.received()
    assert (digest["type"], digest["quiet_changes"]) == ("watch.digest", 1)
    assert [event["job_id"] for event in digest["events"]][:2] == [jobs[1], jobs[1]]
    assert len(digest["events"]) == 4
    world.tick(3 * 86400)
    assert len(world.received()) == 1


def test_a_digest_verifies_with_the_secret_of_any_of_its_jobs(world):
    world.now = int(time.time() * 1000) - 61_000
    jobs = [world.create(name=name, notification=[{"url": HOOK, "digest": "* * * * *"}]) for name in "ab"]
    for job in jobs:
        world.check(job, pricing(49))
    world.tick(61)
    [(_, body, headers)] = world.web.posts
    assert [len(Webhook(world.engine.job(job).secret).verify(body, headers)["events"]) for job in jobs] == [2, 2]


def test_quiet_changes_alone_send_no_digest(world):
    job = world.create(pricing(39, "Posted 2 hours ago"), notification=[DAILY])
    world.check(job, pricing(39, "Posted 3 hours ago"))
    for _ in range(3):
        world.tick(86400)
    assert world.received() == []


@pytest.mark.parametrize(("format", "limit"), [("json", ALERT_BYTES), ("slack", 12_000)])
def test_a_long_digest_comes_in_parts_that_fit(world, format, limit):
    changed_pages(world, 300, [DAILY | {"format": format}])
    world.tick(86400)
    bodies = [body for _, body, _ in world.web.posts]
    assert [any(f"b{n}x".encode() in body for body in bodies) for n in range(300)] == [True] * 300
    assert max(map(len, bodies)) <= limit


def test_a_test_does_not_wait_for_the_digest_and_a_bad_schedule_is_refused(world):
    world.ask("test", job_id=world.create(notification=[DAILY]))
    world.tick()
    assert [event["type"] for event in world.received()] == ["watch.test"]
    with pytest.raises(BadRequest, match=r"notification\.digest"):
        world.create(notification=[{"url": HOOK, "digest": "daily at 9"}])


def test_an_alert_links_to_its_entry_in_the_dashboard(world):
    job = world.create(notification=[OTHER, CHAT])
    event = world.check(job, pricing(49))
    world.runner = type(world.runner)(replace(world.engine, public_url="https://watch.example/"))
    world.tick()
    link = f"https://watch.example/#/jobs/{job}/{event['id']}"
    assert (world.received(OTHER)[0]["dashboard_url"], link in world.received()[0]["content"]) == (link, True)


@pytest.mark.parametrize(
    ("settings", "is_offered"),
    [
        ({}, True),
        ({"noise": "off"}, False),
        ({"rules_off": ["dismissed"]}, False),
        ({"fields": {"tip": "b"}}, False),
        ({"text_appears": "spokes"}, False),
    ],
)
def test_an_alert_links_to_not_a_change_where_its_job_can_learn(world, settings, is_offered):
    job = world.create("<h1>Workshop</h1><p>Tip: <b>Oil the chain</b>", notification=[CHAT], **settings)
    event = world.check(job, "<h1>Workshop</h1><p>Tip: <b>Check your spokes</b>")
    world.runner = type(world.runner)(replace(world.engine, public_url="https://watch.example/"))
    world.tick()
    link = f"Not a change: <https://watch.example/#/jobs/{job}/{event['id']}?dismiss>"
    assert (link in world.received()[0]["content"]) == is_offered


def test_an_exhausted_alert_outlasts_a_blip_just_after_its_target_came_back(world):
    job = world.create(notification=HOOK)
    world.web.hooks[HOOK] = WebhookResponse(500)
    missed = world.check(job, pricing(49))
    for _ in range(12):
        world.tick(86400)
    answers, post = [200, 503], world.web.post
    world.web.post = lambda *sent: (post(*sent), WebhookResponse(answers.pop(0) if answers else 200))[1]
    world.ask("test", job_id=job)
    world.tick()
    world.tick(60)
    assert (world.received()[-1]["id"], "undelivered" in world.job(job)) == (missed["id"], False)


def test_a_fault_of_our_own_in_a_message_is_a_failed_attempt_and_blocks_no_other(world):
    first, second = changed_pages(world, 2, [CHAT])
    payloads = [ValueError("secret"), {"content": "sent"}, ValueError("secret")]  # The success wakes the first again.
    with mock.patch("pagewatch.notify.send.chat_payload", side_effect=payloads):
        assert world.tick() == {"retrying": 2, "delivered": 1}
    assert sorted(world.job(job).get("undelivered", 0) for job in (first, second)) == [0, 1]
