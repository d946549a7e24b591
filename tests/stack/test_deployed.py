"""The deployed stack, used as a caller would, with each function held to its role.

The stack's own schedule may tick at any moment, and work is done at least once. So these tests wait for a state, and
count no requests.
"""

import itertools
import json
import time
from base64 import b64decode

import httpx
import pytest
from standardwebhooks import Webhook

from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.domain.site_rows import SitePage
from pagewatch.domain.time import iso, now
from tests.stack.deployed import NAME, undeployed
from tests.stack.tools import PATIENCE_SECONDS, eventually
from tests.support.office_files import docx
from tests.support.redlines import word_lines
from tests.support.site import Reply


def page(price):
    return f"<html><body><main><h1>Pricing</h1><p>Pro plan: ${price}/mo</p></main></body></html>"


def watched(stack, site, notification=None, **settings):
    """A job whose page has changed since its baseline, and its webhook secret."""
    url, hook = site.put("/pricing", page(39)), notification or site.put("/hook", "")
    made = stack.watch("create", url=url, interval_seconds=3600, notification=hook, **settings)
    assert made["job"]["status"] == "active", made
    site.put("/pricing", page(49))
    return made["job"]["id"], made["webhook_secret"]


def attempted(stack, job_id, *statuses):
    """A delivery of the job that has been attempted, and has one of these statuses."""
    found = stack.state.rows(Delivery, job_id, limit=9)
    return next((row for row in found if row.attempts and row.status in statuses), None)


def posts_to(site, path):
    return [request for request in site.requests if (request.method, request.path) == ("POST", path)]


def test_the_schedule_finds_a_change_and_the_webhook_verifies(stack, site):
    job_id, secret = watched(stack, site)
    stack.make_due(job_id)

    request = site.posts.get(timeout=PATIENCE_SECONDS)

    event = Webhook(secret).verify(request.body, request.headers)
    assert (event["type"], event["job_id"]) == ("watch.changed", job_id)
    assert "-Pro plan: $39/mo\n+Pro plan: $49/mo" in event["diff"]["text"]
    eventually(lambda: attempted(stack, job_id, "delivered"))
    [entry] = stack.watch("history", job_id=job_id)["events"]
    assert (entry["id"], entry["deliveries"][0]["status"]) == (request.headers["webhook-id"], "delivered")
    eventually(lambda: any('"attempted"' in line and job_id in line for line in stack.log()))
    eventually(lambda: any('"checked"' in line and '"changed":1' in line for line in stack.log()))
    assert not [line for line in stack.log() if secret in line or stack.key in line or "/hook" in line]


def test_the_tick_retries_a_delivery_under_the_same_id(stack, site):
    statuses = itertools.chain([503], itertools.repeat(200))
    job_id, _ = watched(stack, site, site.put("/hook", lambda _request: Reply(status=next(statuses))))
    stack.watch("check", job_id=job_id)
    delivery = eventually(lambda: attempted(stack, job_id, "pending", "delivered"))
    if delivery.status == "pending":  # Its retry would otherwise take a minute.
        stack.state.commit([delivery.but(due=now())])

    delivered = stack.ticking(lambda: attempted(stack, job_id, "delivered"))

    assert (delivered.attempts[0].status, delivered.attempts[-1].status) == (503, 200)
    assert {request.headers["webhook-id"] for request in posts_to(site, "/hook")} == {delivered.event_id}


def test_the_notifier_hands_an_alert_over_to_a_new_target(stack, site):
    job_id, _ = watched(stack, site, site.put("/hook", Reply(status=503)))
    stack.watch("check", job_id=job_id)
    waiting = eventually(lambda: attempted(stack, job_id, "pending"))
    stack.watch("update", job_id=job_id, notification=site.put("/new", Reply(status=410)))

    stack.ticking(lambda: attempted(stack, job_id, "disabled"))

    assert {request.headers["webhook-id"] for request in posts_to(site, "/new")} == {waiting.event_id}


def test_a_batch_gets_its_baselines_through_the_queue(stack, site):
    urls = [site.put(f"/{number}", page(number)) for number in range(30)]
    stack.watch("create", urls=urls, interval_seconds=86400, tags=["batch"])

    def checked():
        return [job for job in stack.watch("list", tag="batch")["jobs"] if job.get("last_content_hash")]

    eventually(lambda: len(checked()) == 30)


def test_a_linked_documents_change_alerts_and_has_a_redline(stack, site):
    def put(month):
        site.put("/rules.docx", Reply(docx(f"<w:p><w:r><w:t>Apply by {month}.</w:t></w:r></w:p>")))

    put("May")
    url = site.put("/rules", '<h1>Rules</h1><p><a href="/rules.docx">The rules</a>')
    settings = {"documents": True, "interval_seconds": 86400, "notification": site.put("/hook", "")}
    job_id = stack.watch("create", url=url, **settings)["job"]["id"]
    stack.ticking(lambda: stack.watch("get", job_id=job_id)["jobs"][0].get("linked_documents") == 1)
    put("June")
    stack.watch("check", job_id=job_id)
    stack.ticking(lambda: site.hits("/hook"))

    [change] = json.loads(posts_to(site, "/hook")[0].body)["pages"]
    redline = stack.watch("compare", job_id=job_id, before=change["before"], after=change["after"], format="docx")
    assert word_lines(b64decode(redline["comparison"]["body_base64"]), accept=True) == ["Apply by June."]
    assert stack.watch("version", job_id=job_id, version=change["before"])["version"]["last_seen_at"]
    assert stack.watch("version", job_id=job_id, page="rules.docx", at=iso(now()))["version"]["headers"]


def test_a_site_runs_round_after_round_and_is_deleted_whole(stack, site):
    site.put("/docs/", "<h1>Manual</h1>" + "".join(f"<p><a href=p{n}>Page {n}</a>" for n in range(3)))
    for n in range(3):
        site.put(f"/docs/p{n}", page(n))
    settings = {"site": {}, "interval_seconds": 86400, "notification": site.put("/hook", ""), "tags": ["site"]}
    job_id = stack.watch("create", url=f"{site.url}/docs/", **settings)["job"]["id"]
    stack.ticking(lambda: stack.watch("get", job_id=job_id)["jobs"][0].get("site_pages") == 4)

    site.put("/docs/p1", page(49))
    site.put("/docs/p2", Reply(status=404))
    stack.watch("check", job_id=job_id)
    stack.ticking(lambda: site.hits("/hook"))

    event = json.loads(posts_to(site, "/hook")[0].body)
    assert {each["url"][-2:]: each["change_type"] for each in event["pages"]} == {"p1": "modified", "p2": "removed"}
    assert [each["id"] for each in stack.watch("activity", tag="site")["events"]] == [event["id"]]
    stack.watch("delete", job_id=job_id)
    stack.ticking(lambda: not stack.state.rows(SitePage, job_id, limit=1))


def test_sixty_alerts_reach_a_chat_that_takes_five_in_two_seconds(stack, site):
    taken = []

    def chat(request):
        if sum(at > time.monotonic() - 2 for at, _ in taken) >= 5:
            return Reply(status=429, headers={"Retry-After": "2"})
        taken.append((time.monotonic(), request.body.decode()))
        return Reply()

    target = {"url": site.put("/chat", chat), "format": "discord"}
    urls = [site.put(f"/{number}", page(0)) for number in range(60)]
    jobs = stack.watch("create", urls=urls, interval_seconds=86400, notification=[target])["created"]
    stack.ticking(lambda: all(stack.state.get(Job, job_id).baseline for job_id in jobs))
    for number, job_id in enumerate(jobs):
        site.put(f"/{number}", page(f"{number + 1}.25"))
        stack.make_due(job_id)

    stack.ticking(lambda: all(any(f"${n + 1}.25" in body for _, body in taken) for n in range(60)))


def test_deleting_a_job_removes_its_rows_and_snapshots(stack, site):
    job_id, _ = watched(stack, site)
    stack.watch("check", job_id=job_id)
    eventually(lambda: attempted(stack, job_id, "delivered"))

    def snapshots():
        return stack.client("s3").list_objects_v2(Bucket=stack.ids["Bucket"], Prefix=job_id)["KeyCount"]

    assert snapshots() >= 2
    stack.watch("delete", job_id=job_id)
    stack.ticking(lambda: not snapshots())
    assert [stack.state.rows(kind, job_id, limit=1) for kind in (Job, HistoryEntry, Delivery)] == [[], [], []]


def test_the_stateless_routes(stack, site):
    scraped = stack.post("/v1/scrape", {"url": site.put("/", page(49))}).json()["data"]["markdown"]
    body = {"previous": {"markdown": scraped.replace("49", "39")}, "current": {"markdown": scraped}}
    assert stack.post("/v1/change-tracking/diff", body).json()["data"]["status"] == "changed"


@pytest.mark.parametrize("path", ["/v1/change-tracking/diff", "/v1/scrape", "/v1/watch"])
def test_a_key_is_needed(stack, path):
    assert httpx.post(stack.url + path, json={}, timeout=60).status_code == 401


@pytest.mark.parametrize("path", ["/health", "/openapi.json", "/", "/static/app.js"])
def test_no_key_is_needed(stack, path):
    assert httpx.get(stack.url + path, timeout=60).status_code == 200


def test_the_feed(stack):
    assert "<feed" in httpx.get(f"{stack.url}/{stack.watch('feed')['feed_path'].lstrip('/')}", timeout=60).text


def test_the_tick_reports_the_metric_that_two_alarms_watch(stack):
    stack.tick()
    line = json.loads(eventually(lambda: [line for line in stack.log() if '"LagSeconds"' in line])[0])
    [declared] = line["_aws"]["CloudWatchMetrics"]
    emitted = declared["Namespace"], [{"Name": name, "Value": line[name]} for name in declared["Dimensions"][0]]
    alarms = stack.client("cloudwatch").describe_alarms()["MetricAlarms"]
    assert [(a["Namespace"], a["Dimensions"]) for a in alarms if a["MetricName"] == "LagSeconds"] == [emitted] * 2


def test_a_stack_with_a_model_and_channels_reads_its_secrets_and_keeps_its_data_when_deleted(site):
    judgment = {"meaningful": True, "confidence": "high", "reason": "The price rose.", "meaningfulChanges": []}
    answer = {"choices": [{"finish_reason": "stop", "message": {"content": json.dumps(judgment)}}]}
    site.put("/v1/chat/completions", json.dumps(answer))
    channels = f"team: {site.put('/team', '').replace('http', 'json')}"
    with undeployed() as stack:
        create = stack.client("secretsmanager").create_secret
        stack.deploy(
            ModelProvider="openai",
            ModelId="stand-in",
            ModelUrl=f"{site.url}/v1",
            ModelKeySecretArn=create(Name="key", SecretString="model-key")["ARN"],
            ChannelsSecretArn=create(Name="channels", SecretString=channels)["ARN"],
            AlarmEmail="alarms@example.com",
            Renderer="false",
        )
        assert not [name for name in stack.ids if name.startswith("Render")]
        refusal = stack.post("/v1/scrape", {"url": site.put("/app", "<p>App"), "renderJs": True}).json()
        assert "Renderer=true" in refusal["error"]
        job_id, _ = watched(stack, site, "channel:team", goal="Alert when the price changes")
        stack.make_due(job_id)

        told = stack.ticking(lambda: posts_to(site, "/team"))
        assert b"The price rose." in told[0].body
        assert posts_to(site, "/v1/chat/completions")[0].headers["authorization"] == "Bearer model-key"

        stack.client("cloudformation").delete_stack(StackName=NAME)
        eventually(lambda: not stack.client("lambda").list_functions()["Functions"])
        assert stack.state.get(Job, job_id)
        assert stack.client("s3").list_objects_v2(Bucket=stack.ids["Bucket"])["KeyCount"] >= 2
