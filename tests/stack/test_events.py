"""Each file in events/, against its built function, under AWS's runtime emulator."""

import hashlib
import json

import httpx
import pytest
from standardwebhooks import Webhook

from pagewatch.aws.dispatch import decode
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.event import Event
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import HistoryEntry, Job
from pagewatch.fetch.browser.lambda_payloads import read_answer
from pagewatch.notify.signing import new_secret
from tests.browser.namespace import loopback_only
from tests.stack.tools import ROOT, aws_variables, eventually, runtime_emulator
from tests.support.aws import aws_store
from tests.support.site import Site

EVENTS = ROOT / "events"


@pytest.fixture
def state(stack):
    """A table that the stack's own schedule does not look at."""
    with stack.as_default():
        return aws_store()[0]


@pytest.fixture
def invoke(stack, state, site, tmp_path):
    """Sends a sample, with its page moved to loopback. With `logs`, it waits until the function's log has that text."""
    site.put("/", "<main><h1>Example</h1><p>A page that is here to be watched.</p></main>")

    def send(function, name, *, request=None, logs="", **overrides):
        variables = stack.variables(function) | aws_variables(stack.endpoint)
        variables |= {
            "PAGEWATCH_API_KEY_HASHES": hashlib.sha256(b"example-key").hexdigest(),
            "PAGEWATCH_TABLE": state._table,
            "AWS_LAMBDA_LOG_FORMAT": "JSON",
        }
        event = (EVENTS / name).read_text().replace("https://example.com", site.url)
        if request:
            event = json.dumps(json.loads(event) | {"body": json.dumps(request)})
        with runtime_emulator(stack.build, function, variables | overrides, tmp_path / "log") as address:
            answer = httpx.post(address, content=event, timeout=120).json()
            eventually(lambda: logs in (tmp_path / "log").read_text())
            return answer

    return send


def body(answer):
    assert answer.get("statusCode") == 200, answer
    return json.loads(answer["body"])


def sample_due(name):
    [record] = json.loads((EVENTS / name).read_text())["Records"]
    [due] = decode(record.get("body") or record["Sns"]["Message"])
    return due


def sample_job(site, due=None):
    settings = JobSettings(url=f"{site.url}/", interval_seconds=3600, notification=site.put("/hook", ""))
    job_id = sample_due("checks.json").job_id
    return Job(job_id=job_id, settings=settings, secret=new_secret(), created_at=0, anchor=0, due=due)


def test_every_sample_has_a_test_here_and_a_command_in_the_docs():
    manual = (ROOT / "CONTRIBUTING.md").read_text()
    for path in EVENTS.iterdir():
        assert f"test_{path.stem}" in globals()
        assert f"events/{path.name}" in manual


def test_diff(invoke):
    assert body(invoke("DiffFunction", "diff.json"))["data"]["diff"]["text"].endswith("+Pro plan: $49/mo")


def test_scrape(invoke):
    assert body(invoke("DiffFunction", "scrape.json"))["data"]["markdown"].startswith("# Example")


def test_render(stack, tmp_path):
    variables = stack.variables("RendererFunction") | {"TMPDIR": str(tmp_path)}
    with (
        loopback_only(),
        Site() as site,
        runtime_emulator(stack.build, "RendererFunction", variables, tmp_path / "log") as address,
    ):
        site.put("/", "<body><script>document.write('<h1>Ex' + 'ample</h1>')</script>")
        event = (EVENTS / "render.json").read_text().replace("https://example.com", site.url)
        rendering = read_answer(httpx.post(address, content=event, timeout=90).json())
    assert "<h1>Example</h1>" in rendering.html
    assert rendering.screenshot.startswith(b"\xff\xd8\xff")


def test_health(invoke):
    assert body(invoke("JobsFunction", "health.json")) == {"status": "ok"}


def test_watch(invoke, state):
    assert state.get(Job, body(invoke("JobsFunction", "watch.json"))["job"]["id"]).baseline


def test_tick(invoke, state, site, stack):
    state.commit([sample_job(site, due=1)])
    queue = stack.client("sqs").create_queue(QueueName="sample")["QueueUrl"]
    assert invoke("CheckerFunction", "tick.json", PAGEWATCH_QUEUE_URL=queue)["checks"] == 1
    [message] = stack.client("sqs").receive_message(QueueUrl=queue)["Messages"]
    assert decode(message["Body"]) == list(state.due(Job, 1))


def test_a_tick_does_not_repeat_a_batchs_first_checks(invoke, site, stack):
    """Nothing reads this queue, so the checks stay due and stay out."""
    queue = stack.client("sqs").create_queue(QueueName="unread")["QueueUrl"]
    batch = {"action": "create", "urls": [f"{site.url}/{number}" for number in range(3)], "interval_seconds": 3600}
    assert len(body(invoke("JobsFunction", "watch.json", request=batch, PAGEWATCH_QUEUE_URL=queue))["created"]) == 3
    assert invoke("CheckerFunction", "tick.json", PAGEWATCH_QUEUE_URL=queue)["checks"] == 0
    [message] = stack.client("sqs").receive_message(QueueUrl=queue, MaxNumberOfMessages=10)["Messages"]
    assert len(decode(message["Body"])) == 3


def test_checks(invoke, state, site):
    due = sample_due("checks.json")
    state.commit([sample_job(site, due.at)])
    assert invoke("CheckerFunction", "checks.json") == {"batchItemFailures": []}
    assert state.get(Job, due.job_id).baseline


def test_delivery(invoke, state, site):
    due, job = sample_due("delivery.json"), sample_job(site)
    delivery = Delivery(job_id=due.job_id, id=due.id, due=due.at, target=job.settings.notification[0], started_at=0)
    event = Event(type="watch.test", id=delivery.event_id, job_id=job.job_id, url=site.url, checked_at="2027-01-01")
    state.commit([job, delivery, HistoryEntry(job_id=job.job_id, id=event.id, at=0, event=event)])

    assert invoke("NotifierFunction", "delivery.json") == {"delivered": 1}

    request = site.posts.get_nowait()
    assert Webhook(job.secret).verify(request.body, request.headers)["id"] == event.id


def test_work_that_crashes_logs_what_the_errors_alarm_counts(invoke, tmp_path):
    answer = invoke("CheckerFunction", "checks.json", logs='"checked"', PAGEWATCH_TABLE="missing")
    assert answer == {"batchItemFailures": []}
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines() if line.startswith("{")]
    assert [line["message"] for line in lines if line.get("level") == "ERROR"] == [
        "The job of job_0123456789abcdef went wrong, and stays due"
    ]
