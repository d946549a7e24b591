"""From one machine to the deployed stack and back, through the gateway and the function's own role."""

import random

from pagewatch.cli.app import execute
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.rows import Job
from pagewatch.domain.time import DAY, now
from pagewatch.fetch.fetcher import WebhookResponse
from tests.support.world import World

PADDING = f"<!-- {random.Random(1).randbytes(6_000_000).hex()} -->"
"""A version with this is larger, even compressed, than a request or an answer may be."""


def page(price):
    return f"<html><body><main><h1>Pricing</h1><p>Pro plan: ${price}/mo</p></main></body></html>"


def test_a_restore_alerts_no_one_and_sends_what_was_owed(stack, site, tmp_path, monkeypatch):
    url, hook, file = site.put("/moved", page(59)), site.put("/moved-hook", ""), str(tmp_path / "all.backup")
    old = World(tmp_path / "old")
    old.now = now() - DAY
    job = old.create(page(39) + PADDING, url=url, notification=hook, headers={"X-Token": "tidemark"})
    for price, status in ((49, 200), (59, 500)):
        old.web.pages[url], old.web.hooks[hook] = page(price), WebhookResponse(status)
        old.check(job)
        old.tick()
    sent, owed = old.history(job)
    monkeypatch.setenv("PAGEWATCH_DATA_DIR", str(tmp_path / "old"))
    assert execute(["backup", file]) == 0

    monkeypatch.setenv("PAGEWATCH_URL", stack.url)
    monkeypatch.setenv("PAGEWATCH_API_KEY", stack.key)
    assert execute(["restore", file]) == 0

    def has_caught_up():
        deliveries = stack.state.rows(Delivery, job, limit=9)
        is_checked = stack.state.get(Job, job).last_check_at > old.now
        return is_checked and {delivery.status for delivery in deliveries} == {"delivered"}

    stack.ticking(has_caught_up)
    assert {each.headers["webhook-id"] for each in site.requests if each.path == "/moved-hook"} == {owed["id"]}
    assert {each.headers["x-token"] for each in site.requests if each.path == "/moved"} == {"tidemark"}
    assert [event["id"] for event in stack.watch("history", job_id=job)["events"]] == [owed["id"], sent["id"]]
    assert "undelivered" not in stack.watch("get", job_id=job)["jobs"][0]
    assert not [line for line in stack.log() if "tidemark" in line]

    assert execute(["backup", file]) == 0
    stack.watch("delete", job_id=job)
    monkeypatch.delenv("PAGEWATCH_URL")
    monkeypatch.setenv("PAGEWATCH_DATA_DIR", str(tmp_path / "home"))
    assert execute(["restore", file, "--job", job]) == 0
    home = World(tmp_path / "home")
    assert home.engine.blobs.get(job, sent["before"]) == old.engine.blobs.get(job, sent["before"])
    assert [event["deliveries"][0]["status"] for event in home.history(job)] == ["delivered"] * 2
