"""An import against a stand-in for an API whose gateway refuses some requests."""

from types import SimpleNamespace

import pytest

from pagewatch.errors import PagewatchError, Unauthorized
from pagewatch.transfer import apply, retrying
from pagewatch.transfer.plan import Step

BUSY = PagewatchError("api.test answered with status 503.", code="api_unreachable")


class Api:
    url = "https://api.test"

    def __init__(self, *failures):
        self.failures = list(failures)

    def watch(self, request):
        if self.failures:
            raise self.failures.pop(0)
        # As after a first attempt that was carried out although its answer was lost.
        jobs = [SimpleNamespace(id="job_1")]
        return SimpleNamespace(jobs=jobs, created=[], webhook_secret="whsec_1", destination_secrets=None)


def run(api, monkeypatch):
    monkeypatch.setattr(retrying, "RETRY_PAUSES_SECONDS", (0, 0, 0))
    step = Step("line 1", [], send={"url": "https://a.example/", "notification": ["https://hook.example/"]})
    apply.carry_out(api, [step], lambda *_: None)
    return step


def test_a_busy_gateway_is_waited_out_and_the_signing_secret_is_still_shown(monkeypatch):
    step = run(Api(BUSY, BUSY, BUSY), monkeypatch)
    assert (step.action, step.job_id, step.webhook_secret) == ("create", "job_1", "whsec_1")


@pytest.mark.parametrize("failures", [[BUSY] * 4, [Unauthorized("The key is wrong.")]])
def test_a_lasting_failure_stops_the_import(monkeypatch, failures):
    with pytest.raises(PagewatchError, match="Import again"):
        run(Api(*failures), monkeypatch)
