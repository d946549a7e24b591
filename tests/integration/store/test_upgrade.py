"""Jobs of format 1 with deliveries still owed, on both back ends. Never edit or regenerate the fixtures."""

import pytest

from pagewatch.fetch.fetcher import WebhookResponse
from tests.support.released import BACK_ENDS, opened
from tests.support.world import HOOK, URL, pricing

NAMES = ["disabled", "exhausted", "retrying", "untried"]
MENU = "<nav><a href=/a>Boats</a> <a href=/b>Berths</a> <a href=/c>%s</a></nav>"


@pytest.fixture(params=BACK_ENDS)
def upgraded(request, tmp_path):
    with opened("format-1-owed", request.param, tmp_path) as world:
        yield world


def test_everything_that_was_owed_is_delivered(upgraded):
    upgraded.tick()
    assert sorted(event["name"] for event in upgraded.received()) == NAMES
    assert upgraded.ask("list", trouble=True)["jobs"] == []


def test_what_is_still_refused_shows_and_goes_out_when_the_target_works(upgraded):
    upgraded.web.hooks[HOOK] = WebhookResponse(500)
    upgraded.tick()
    assert [(job["name"], job["undelivered"]) for job in upgraded.ask("list")["jobs"]] == [(name, 1) for name in NAMES]
    upgraded.web.hooks.clear()
    upgraded.web.posts.clear()
    upgraded.tick(60)
    assert sorted(event["name"] for event in upgraded.received()) == NAMES


def test_the_new_rules_raise_no_alert_and_old_events_are_in_the_activity(upgraded):
    first, second, *_ = upgraded.ask("list")["jobs"]
    upgraded.web.pages[f"{URL}/disabled"] = MENU % "About" + pricing(49)
    upgraded.web.pages[f"{URL}/exhausted"] = MENU % "Contact" + pricing(49)
    assert [upgraded.check(job["id"])["type"] for job in (first, second)] == ["watch.unchanged", "watch.suppressed"]
    assert sorted(event["name"] for event in upgraded.ask("activity")["events"]) == NAMES
