import io
import json
import random
import time

import boto3
import pytest
from botocore.exceptions import ConnectionClosedError
from botocore.stub import Stubber

from pagewatch.errors import AddressRefused, NeedsBrowser, Postponed, SiteFailed, StoreFailed, TooLarge, Unreadable
from pagewatch.fetch.browser import lambda_payloads, lambda_renderer
from pagewatch.fetch.browser.lambda_payloads import error_answer, read_answer, rendering_answer
from pagewatch.fetch.browser.lambda_renderer import LambdaRenderer
from pagewatch.fetch.browser.rendering import RenderFailed, Rendering, RenderRequest, SentDocument
from pagewatch.fetch.http.cookie_jar import Cookie
from pagewatch.fetch.http.http_client import HttpClient
from pagewatch.fetch.http.proxies import Proxies
from pagewatch.fetch.http.status_errors import http_error

REQUEST = RenderRequest(url="https://example.com/", proxy="office")
COOKIE = Cookie("session", "1", "example.com", "/", True, None)
PAGE = Rendering(url=REQUEST.url, html="<p>Thé</p>", screenshot=b"\xff\xd8\xff", cookies=[COOKIE])


@pytest.fixture
def aws(monkeypatch):
    client = boto3.client("lambda", endpoint_url="http://127.0.0.1:9")
    monkeypatch.setattr(lambda_renderer, "_client", lambda _timeout: client)
    monkeypatch.setattr(lambda_renderer.time, "sleep", lambda _seconds: None)
    with Stubber(client) as stubber:
        stubber.events = []
        client.meta.events.register("provide-client-params", lambda params, **_: stubber.events.append(params))
        yield stubber


def render(timeout=20):
    http = HttpClient([], proxies=Proxies(lambda: "office: http://proxy.example:3128"))
    return LambdaRenderer("renderer", http).render(REQUEST, timeout)


def answer(payload, **fields):
    return {"StatusCode": 200, "Payload": io.BytesIO(json.dumps(payload).encode()), **fields}


def test_a_throttled_call_is_tried_again_and_carries_the_proxys_url(aws):
    aws.add_client_error("invoke", "TooManyRequestsException")
    aws.add_response("invoke", answer(rendering_answer(PAGE)))
    assert render() == PAGE
    assert json.loads(aws.events[-1]["Payload"])["request"]["proxy"] == "http://proxy.example:3128"


def test_a_dropped_connection_is_tried_once_more(monkeypatch):
    class Client:
        def invoke(self, **_):
            if drops and drops.pop():
                raise ConnectionClosedError(endpoint_url="")
            return answer(rendering_answer(PAGE))

    monkeypatch.setattr(lambda_renderer, "_client", lambda _timeout: Client())
    drops = [True]
    assert render() == PAGE
    drops = [True, True]
    with pytest.raises(RenderFailed, match="could not be reached"):
        render()


def test_the_function_must_answer_a_second_before_the_caller_stops_waiting(aws):
    aws.add_response("invoke", answer(rendering_answer(PAGE)))
    render(timeout=20.9)
    assert json.loads(aws.events[-1]["Payload"])["deadline"] <= time.time() + 19


def test_a_call_that_stays_throttled_is_postponed(aws):
    aws.add_client_error("invoke", "TooManyRequestsException")
    with pytest.raises(Postponed):
        render(timeout=5)


def test_a_function_that_crashes_fails_the_check(aws):
    aws.add_response("invoke", answer({"errorMessage": "Runtime exited"}, FunctionError="Unhandled"))
    with pytest.raises(RenderFailed, match="crashed"):
        render()


def test_a_stack_without_a_renderer_names_the_command():
    with pytest.raises(NeedsBrowser, match=r"`sam deploy .*Renderer=true`"):
        LambdaRenderer(None, HttpClient([]))


def test_an_error_arrives_as_it_was_raised_unless_it_is_no_fault_of_a_page():
    with pytest.raises(SiteFailed, match="HTTP 429") as caught:
        read_answer(error_answer(http_error(429, {"retry-after": "9"})))
    assert (caught.value.code, caught.value.site_status, caught.value.retry_after) == ("http_error", 429, 9)
    with pytest.raises(AddressRefused):
        read_answer(error_answer(AddressRefused("No.")))
    with pytest.raises(RenderFailed):
        read_answer(error_answer(StoreFailed("No.")))


def test_a_failed_step_arrives_with_the_page_that_it_failed_on():
    error = Unreadable("Step 1 failed.", code="step_failed")
    error.page_text = "Sign in"
    with pytest.raises(Unreadable) as caught:
        read_answer(error_answer(error))
    assert caught.value.page_text == "Sign in"


def test_an_answer_that_is_too_large_loses_its_screenshot_before_it_fails(monkeypatch):
    monkeypatch.setattr(lambda_payloads, "MAX_ANSWER_BYTES", 1000)
    noise = random.Random(1).randbytes(2000)
    assert read_answer(rendering_answer(PAGE.but(screenshot=noise))) == PAGE.but(screenshot=None)
    with pytest.raises(TooLarge):
        read_answer(rendering_answer(PAGE.but(html=noise.hex())))
    sent = SentDocument(body=b"<p>Th\xe9", content_type="text/html", status=200)
    assert read_answer(rendering_answer(PAGE.but(original=sent))).original == sent
    assert read_answer(rendering_answer(PAGE.but(original=sent.but(body=noise)))).original is None
