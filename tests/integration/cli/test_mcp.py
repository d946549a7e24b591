import asyncio
import json
import os
import signal
import subprocess
import sys
import time

import jsonschema
import mcp

from pagewatch.client import Client
from pagewatch.domain.watch_api import Content, WatchAnswer
from pagewatch.mcp import make_server
from tests.support.server import eventually


def test_an_agent_creates_and_checks_a_watch(anywhere, site):
    async def converse():
        command = mcp.StdioServerParameters(
            command=sys.executable, args=["-m", "pagewatch", "mcp"], env=dict(os.environ)
        )
        async with mcp.Client(command) as agent:
            schemas = {tool.name: tool.input_schema for tool in (await agent.list_tools()).tools}

            async def call(tool, **arguments):
                jsonschema.validate(arguments, schemas[tool])
                result = await agent.call_tool(tool, arguments)
                assert json.loads(result.content[0].text) == result.structured_content
                assert result.is_error == ("errorCode" in result.structured_content)
                return result.structured_content

            url = site.put("/p", "<p id='pro'>Pro plan: $39/mo</p>")
            made = await call(
                "watch", action="create", url=url, interval_seconds=3600, selector="#pro", notification="inline"
            )
            site.put("/p", "<p id='pro'>Pro plan: $49/mo</p>")
            for changed in (True, False):
                checked = await call("watch", action="check", job_id=made["job"]["id"])
                assert [event["changed"] for event in checked["changes_since_last"]] == [changed]
            [event] = (await call("activity", since="2020-01-01T00:00:00Z", types=["watch.changed"]))["events"]
            assert "$49" in event["diff_summary"]
            assert "since" in (await call("activity", since="last week"))["error"]
            assert "interval_seconds" in (await call("watch", action="create", url=url))["error"]

            assert (await call("scrape", url=url, formats=["markdown"]))["data"]["markdown"] == "Pro plan: $49/mo"
            compared = await call("diff", current={"markdown": "b"}, previous={"markdown": "a"}, modes=["gitDiff"])
            assert compared["data"]["diff"]["text"] == "@@ -1,1 +1,1 @@\n-a\n+b"

    asyncio.run(converse())


def test_an_agent_lists_a_changes_places_dismisses_one_and_undoes_that(site):
    def publish(chef, queue):
        return site.put("/p", f"<h1>Menu</h1><p>Chef: {chef}</p><p>Soup</p><p>Guests waiting: {queue}</p>")

    async def converse(client, job_id):
        async with mcp.Client(make_server(client)) as agent:
            [tool] = [tool for tool in (await agent.list_tools()).tools if tool.name == "watch"]
            assert "- dismiss:" in tool.description

            async def call(**arguments):
                jsonschema.validate(arguments, tool.input_schema)
                return (await agent.call_tool("watch", arguments | {"job_id": job_id})).structured_content

            publish("Bruno", 2)
            event = (await call(action="check"))["changes_since_last"][-1]["id"]
            chef, _ = (await call(action="dismiss", event_id=event, dry_run=True))["dismissal"]["places"]
            [job] = (await call(action="dismiss", event_id=event, places=[chef["id"]]))["jobs"]
            assert [place["description"] for place in job["dismissed"]] == [chef["description"]]
            assert "dismissed" not in (await call(action="dismiss", places=[chef["id"]], undo=True))["jobs"][0]

    with Client() as client:
        job = client.watch({"action": "create", "url": publish("Ana", 1), "interval_seconds": 3600}).job
        asyncio.run(converse(client, job.id))


def test_any_tool_call_runs_overdue_checks_and_the_next_check_uses_up_what_they_found(site, monkeypatch):
    async def converse(client, job_id):
        async with mcp.Client(make_server(client)) as agent:
            await agent.call_tool("diff", {"current": {"markdown": "a"}})
            eventually(lambda: list(client.history(job_id)))
            for expected in (["watch.changed", "watch.unchanged"], ["watch.unchanged"]):
                checked = await agent.call_tool("watch", {"action": "check", "job_id": job_id})
                assert [event["type"] for event in checked.structured_content["changes_since_last"]] == expected

    with Client() as client:
        job = client.watch({"action": "create", "url": site.put("/p", "<p>Open</p>"), "interval_seconds": 60}).job
        site.put("/p", "<p>Closed</p>")
        real = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: real() + 120 * 10**9)
        asyncio.run(converse(client, job.id))


def test_ctrl_c_ends_a_server_that_is_waiting_for_input():
    command = [sys.executable, "-m", "pagewatch", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + "\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT


def test_a_screenshot_comes_as_an_image_and_not_as_text(monkeypatch):
    async def ask(client):
        async with mcp.Client(make_server(client)) as agent:
            return await agent.call_tool(
                "watch", {"action": "version", "job_id": "job_" + "1" * 16, "screenshot": True}
            )

    with Client() as client:
        answer = WatchAnswer(version=Content(markdown="Plans", screenshot_base64="/9j/"))
        monkeypatch.setattr(client, "watch", lambda _request: answer)
        text, image = asyncio.run(ask(client)).content
    assert (json.loads(text.text), image.data) == ({"version": {"markdown": "Plans"}}, "/9j/")


def talk(conversation):
    """Runs `conversation(call)`, where each call's arguments must fit the tool's schema."""

    async def converse(client):
        async with mcp.Client(make_server(client)) as agent:
            schemas = {tool.name: tool.input_schema for tool in (await agent.list_tools()).tools}

            async def call(action, **arguments):
                tool, arguments = (
                    (action, arguments) if action in schemas else ("watch", arguments | {"action": action})
                )
                jsonschema.validate(arguments, schemas[tool])
                return (await agent.call_tool(tool, arguments)).structured_content

            await conversation(call)

    with Client() as client:
        asyncio.run(converse(client))


def test_an_agent_names_things_as_the_command_line_does(anywhere, site):
    async def conversation(call):
        url, hook = site.put("/p", "<p>Pro: $39</p>"), site.put("/hook", "")
        settings = {"name": "Rival", "tags": ["rivals"], "interval_seconds": "15m", "retention_days": "1y"}
        targets = [f"slack:{hook}", {"url": hook, "digest": "friday 17:00", "timezone": "Europe/Oslo"}]
        job = (await call("create", url=url.removeprefix("http://"), notification=targets, **settings))["job"]
        assert (job["url"], job["interval_seconds"], job["retention_days"]) == (url, 900, 366)
        assert (job["notification"][0]["format"], job["notification"][1]["digest"]) == ("slack", "0 17 * * FRI")
        for price, name in ((49, "rival"), (59, url), (69, job["id"][:10])):
            site.put("/p", f"<p>Pro: ${price}</p>")
            assert (await call("check", job_id=name, since="now"))["changes_since_last"][-1]["changed"]

        assert len((await call("activity", since="7d", until="today", tag="rivals", types=["changed"]))["events"]) == 3
        assert (await call("activity", until="yesterday"))["events"] == []
        assert (await call("history", job_id="Rival", until="1d"))["events"] == []
        newest = await call("history", job_id="Rival", since="1h", limit=2)
        oldest = await call("history", job_id="Rival", since="1h", limit=2, cursor=newest["next_cursor"])
        assert (len(newest["events"]), len(oldest["events"]), oldest.get("next_cursor")) == (2, 1, None)

        compared = await call("compare", job_id="Rival", before="30d", after=oldest["events"][0]["id"])
        assert "$39 → $49" in compared["comparison"]["diff_summary"]
        assert "so that one is used" in compared["lookup_notes"][0]
        assert (await call("version", job_id="Rival", version="first"))["version"]["markdown"] == "Pro: $39"
        assert (await call("resend", job_id="Rival"))["events"][0]["id"] == newest["events"][0]["id"]

        [destination] = (await call("destinations"))["destinations"]
        await call("update_destination", destination_id=destination["id"], name="Sales")
        assert (await call("destinations", destination_id="sales"))["destinations"][0]["id"] == destination["id"]

    talk(conversation)


def test_a_name_that_is_unclear_changes_nothing_and_is_explained_in_an_agents_terms(site):
    async def conversation(call):
        url = site.put("/p", "<h1>Plans</h1><p>Pro</p>")
        for name, selector in (("Heading", "h1"), ("Plans", "p")):
            await call("create", url=url, name=name, selector=selector, interval_seconds="1h")
        refusals = {
            "fits 2 jobs": await call("delete", job_id=url),
            'Did you mean "Heading"': await call("delete", job_id="Headnig"),
            "The action list shows": await call("get", job_id="zzz"),
            "No job has the tag": await call("activity", tag="rivls"),
            "since: give 7 a unit": await call("activity", since="7"),
            "since must be earlier than until": await call("history", job_id="Plans", since="1d", until="7d"),
            "interval_seconds: ": await call("update", job_id="Plans", interval_seconds="often"),
            "page is for a site": await call("version", job_id="Plans", page="/docs"),
            "has no change yet": await call("dismiss", job_id="Plans"),
        }
        for words, refusal in refusals.items():
            assert words in refusal["error"]
            assert "--" not in refusal["error"]
        assert len((await call("list"))["jobs"]) == 2

    talk(conversation)
