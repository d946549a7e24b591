"""A link to one change, for someone with no key."""

import pytest

from pagewatch.errors import BadRequest, NotFound
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.service.public.share import shared_page
from tests.support.mail_server import part
from tests.support.world import HOOK, pricing

DAY = 86_400


def opened(world, link):
    return shared_page(world.engine, *link.split("/")[-3:])


def is_dead(world, link):
    try:
        opened(world, link)
    except NotFound:
        return True
    return False


def change(world, **settings):
    job = world.create(**settings)
    return {"job_id": job, "event_id": world.check(job, pricing(49))["id"]}


def test_a_link_shows_its_change_and_nothing_else(world):
    url = "https://user:tidemark77@shop.example/pricing?api_key=tidemark88"
    job = world.create(url=url, name="Takeover target", tags=["secret-project"], notification=HOOK)
    events = []
    for price in (49, 59):
        world.web.pages[url] = pricing(price)
        events.append(world.check(job)["id"])
    answer = world.ask("share", job_id=job, event_id=events[0])
    page = opened(world, answer["share_path"])
    assert answer["share_url"] == "https://watch.example" + answer["share_path"]
    assert "$39/mo</del>" in page and "$49/mo</ins>" in page
    for private in ("$59", "tidemark", "Takeover", "secret-project", "hooks.example", "Spring sale", "<script"):
        assert private not in page
    assert is_dead(world, answer["share_path"].replace(*events))


def test_asking_again_gives_the_same_link_until_it_has_ended(world):
    which = change(world)
    first = world.ask("share", **which, days=2)
    assert world.ask("share", **which) == first
    assert world.history(which["job_id"])[0]["shared_until"] == first["shared_until"]
    assert first["share_path"].rpartition("/")[2] not in str(world.history(which["job_id"]))
    world.now += 2 * DAY * 1000
    assert is_dead(world, first["share_path"]) and "shared_until" not in world.history(which["job_id"])[0]
    second = world.ask("share", **which)["share_path"]
    assert not is_dead(world, second) and is_dead(world, first["share_path"])
    world.ask("share", **which, undo=True)
    assert is_dead(world, second) and is_dead(world, second.rpartition("/")[0] + "/None")
    assert world.ask("share", **which)["share_path"] != second and is_dead(world, second)


def test_a_link_ends_with_its_job(world):
    which = change(world)
    link = world.ask("share", **which)["share_path"]
    world.ask("delete", job_id=which["job_id"])
    assert is_dead(world, link)


def test_history_keeps_a_change_while_its_link_lasts(world):
    which = change(world, retention_days=1, notification=HOOK)
    link = world.ask("share", **which, days=10)["share_path"]
    world.tick()
    world.tick(5 * DAY)
    assert not is_dead(world, link)
    for _ in range(2):
        world.tick(5 * DAY)
    assert world.history(which["job_id"]) == []


def test_only_a_change_can_be_shared(world):
    job = world.create(notification=HOOK)
    with pytest.raises(BadRequest, match="only a change"):
        world.ask("share", job_id=job, event_id=world.ask("test", job_id=job)["events"][0]["id"])
    with pytest.raises(NotFound):
        world.ask("share", job_id=job, event_id="evt_0000000009")


def test_only_the_targets_that_ask_get_a_link(world, mailbox):
    asking, chat = "https://hooks.example/asking", "https://hooks.example/chat"
    targets = [{"url": asking}, {"url": chat, "format": "slack"}, {"url": "mailto:legal@example.org"}]
    change(world, notification=[HOOK, *(target | {"share": True} for target in targets)])
    world.tick()
    link = world.received(asking)[0]["share_url"]
    assert "$49" in opened(world, link) and "share_url" not in world.received()[0]
    assert link in str(world.received(chat)) and link in part(mailbox.letters[0], "plain")


def test_by_default_no_link_is_made(world):
    which = change(world, notification=[{"url": HOOK, "share": False}])
    world.tick()
    assert "shared_until" not in world.history(which["job_id"])[0]


def test_a_retry_does_not_bring_back_a_withdrawn_link(world):
    world.web.hooks[HOOK] = WebhookResponse(500)
    which = change(world, notification=[{"url": HOOK, "share": True}])
    world.tick()
    world.ask("share", **which, undo=True)
    world.tick(61)
    first, second = world.received()
    assert is_dead(world, first["share_url"]) and "share_url" not in second


def test_the_option_can_be_changed_while_alerts_wait(world):
    change(world, notification=[{"url": HOOK, "digest": "0 9 * * *"}])
    destination = world.ask("destinations")["destinations"][0]["id"]
    assert world.ask("update_destination", destination_id=destination, share=True)["destinations"][0]["target"]["share"]
    world.tick()
    world.tick(DAY)
    [digest] = world.received()
    assert "$49" in opened(world, digest["events"][0]["share_url"])
    edited = world.ask("update_destination", destination_id=destination, share=False)
    assert "share" not in edited["destinations"][0]["target"]


def test_the_option_needs_a_public_address(world):
    world.configure(public_url=None)
    with pytest.raises(BadRequest, match="PAGEWATCH_PUBLIC_URL"):
        world.create(notification=[{"url": HOOK, "share": True}])
