"""Both providers at the wire, against a server on loopback."""

import json
import socket
import traceback
from dataclasses import dataclass

import pytest

from pagewatch.errors import BadRequest, ModelFailed
from pagewatch.llm import calls
from pagewatch.llm.bedrock import Bedrock
from pagewatch.llm.openai import MAX_RESPONSE_BYTES, OpenAICompatible
from pagewatch.llm.provider import Question
from tests.support.site import Reply, raw_server

KEY = "sk-very-secret"
QUESTION = Question("Decide.", "Page text", {"type": "object"}, 100)


def reply(body, status=200, delay=0):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json"}, delay)


def completion(text="{}", cut=False):
    return {"choices": [{"message": {"content": text}, "finish_reason": "length" if cut else "stop"}]}


def conversation(text="{}", cut=False):
    content = [{"reasoningContent": {"reasoningText": {"text": "Hmm."}}}, {"text": text}]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "max_tokens" if cut else "end_turn",
    }


@dataclass
class Provider:
    connect: object
    path: str
    answer: object


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(calls, "RETRY_PAUSES", (0.01, 0.01))


@pytest.fixture
def bedrock(monkeypatch):
    def connect(url, timeout=20):
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", url)
        model = Bedrock("small", timeout)
        # Made now, so that a call which outlives its test cannot look up another endpoint.
        assert model._client.meta.endpoint_url == url
        return model

    return Provider(connect, "/model/small/converse", conversation)


@pytest.fixture
def openai():
    return Provider(
        lambda url, timeout=20: OpenAICompatible(url, "small", KEY, timeout), "/v1/chat/completions", completion
    )


@pytest.fixture(params=["openai", "bedrock"])
def provider(request):
    return request.getfixturevalue(request.param)


def complete(site, provider, *replies, timeout=20):
    queue = list(replies)
    site.put(provider.path, lambda _: queue.pop(0) if len(queue) > 1 else queue[0])
    return provider.connect(site.url).complete(QUESTION, timeout)


def test_the_chat_completion_request(site, openai):
    assert complete(site, openai, reply(completion("é"))) == "é"
    [request] = site.requests
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert json.loads(request.body) == {
        "model": "small",
        "messages": [{"role": "system", "content": "Decide."}, {"role": "user", "content": "Page text"}],
        "temperature": 0,
        "max_tokens": 100,
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": {"type": "object"}}},
    }


def test_the_converse_request(site, bedrock):
    assert complete(site, bedrock, reply(conversation("é"))) == "é"
    [request] = site.requests
    assert "/us-east-1/bedrock/aws4_request" in request.headers["authorization"]
    assert json.loads(request.body) == {
        "system": [{"text": "Decide."}],
        "messages": [{"role": "user", "content": [{"text": "Page text"}]}],
        "inferenceConfig": {"maxTokens": 100},
    }


def test_a_marketplace_model_that_needs_a_subscription_is_not_blamed_on_permissions(site, bedrock):
    denial = {"message": "Not authorized to perform: aws-marketplace:Subscribe"}
    with pytest.raises(ModelFailed, match="has not subscribed") as caught:
        complete(site, bedrock, reply(denial, 403))
    assert "InvokeModel" not in caught.value.message


def test_passing_throttling_is_retried(site, provider):
    assert complete(site, provider, reply({}, 429), reply({}, 503), reply(provider.answer("ok"))) == "ok"


def test_lasting_throttling_fails_after_three_tries(site, provider):
    with pytest.raises(ModelFailed, match="throttled"):
        complete(site, provider, reply({"message": "Slow down"}, 429))
    assert len(site.requests) == 3


def test_no_retry_starts_that_the_time_limit_has_no_room_for(site, provider, monkeypatch):
    monkeypatch.setattr(calls, "RETRY_PAUSES", (60,))
    with pytest.raises(ModelFailed, match="throttled"):
        complete(site, provider, reply({}, 429))
    assert len(site.requests) == 1


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_names_the_remedy_and_no_secret(site, provider, status):
    with pytest.raises(ModelFailed, match=rf"HTTP {status}.*PAGEWATCH_MODEL") as caught:
        complete(site, provider, reply({"message": f"Wrong key {KEY}"}, status))
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(site.requests) == 1


def test_a_truncated_answer_fails_even_if_it_parses(site, provider):
    with pytest.raises(ModelFailed, match="cut off"):
        complete(site, provider, reply(provider.answer("{}", cut=True)))


@pytest.mark.parametrize(
    "body",
    [
        "<html>Sign in</html>",
        "[1]",
        '{"choices": [{"message": {"cont',
        '{"choices": [], "output": {}, "stopReason": "end_turn"}',
        '{"choices": [{"message": {"content": null}}], "stopReason": "guardrail_intervened"}',
        '{"choices": "x", "output": {"message": {"content": [{"text": 5}]}}, "stopReason": "end_turn"}',
    ],
)
def test_a_malformed_answer_fails(site, provider, body):
    with pytest.raises(ModelFailed):
        complete(site, provider, Reply(body))


@pytest.mark.parametrize(("configured", "asked"), [(20, 0.3), (0.3, 20), (20, 0)])
def test_the_shorter_time_limit_holds(site, provider, configured, asked):
    site.put(provider.path, reply(provider.answer(), delay=10))
    model = provider.connect(site.url, configured)
    with pytest.raises(ModelFailed, match="in time"):
        model.complete(QUESTION, asked)


def test_an_answer_that_trickles_cannot_outlast_the_time_limit(provider):
    body = json.dumps(provider.answer()).encode()
    pieces = [b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (len(body) + 40), *[b" "] * 40, body]
    with raw_server(*pieces, pause=0.05) as port, pytest.raises(ModelFailed, match="in time"):
        provider.connect(f"http://127.0.0.1:{port}").complete(QUESTION, 0.4)


def test_a_connection_that_drops_mid_answer_fails(provider):
    with raw_server(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", pause=0.01) as port, pytest.raises(ModelFailed):
        provider.connect(f"http://127.0.0.1:{port}").complete(QUESTION, 20)


def test_a_server_that_is_down_fails_without_its_address(provider):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ModelFailed, match="Connect") as caught:
            provider.connect(f"http://127.0.0.1:{closed.getsockname()[1]}").complete(QUESTION, 20)
    assert "127.0.0.1" not in caught.value.message


def test_a_server_that_refuses_the_options_is_asked_plainly(site, openai):
    assert complete(site, openai, reply({}, 400), reply(completion("ok"))) == "ok"
    assert set(json.loads(site.requests[1].body)) == {"model", "messages"}


def test_a_prompt_that_is_too_long_for_llama_cpp_is_named_as_that_and_sent_once(site, openai):
    error = {"code": 400, "type": "exceed_context_size_error", "n_prompt_tokens": 5301, "n_ctx": 2048}
    with pytest.raises(ModelFailed, match="longer than the model's context"):
        complete(site, openai, reply({"error": error}, 400))
    assert len(site.requests) == 1


def test_a_prompt_that_the_server_cut_without_a_word_fails(site, openai):
    def ask(tokens_read):
        site.put(openai.path, reply(completion("ok") | {"usage": {"prompt_tokens": tokens_read}}))
        return openai.connect(site.url).complete(Question("Decide.", "word " * 4000, {}, 100), 20)

    assert ask(4500) == ask(0) == "ok"
    for tokens_read in (2050, 4096):
        with pytest.raises(ModelFailed, match="only part"):
            ask(tokens_read)


def test_an_endless_answer_is_refused(site, openai):
    with pytest.raises(ModelFailed, match="bytes"):
        complete(site, openai, reply(completion("x" * MAX_RESPONSE_BYTES)))


@pytest.mark.parametrize("typed", ["", "/", "/v1", "/v1/ ", "/v1/chat/completions", "/v1?api-version=1"])
def test_the_url_may_be_the_server_its_base_or_the_route(site, typed):
    site.put("/v1/chat/completions", reply(completion("ok")))
    assert OpenAICompatible(site.url + typed, "small", None, 20).complete(QUESTION, 20) == "ok"
    assert "authorization" not in site.requests[0].headers


@pytest.mark.parametrize(
    ("url", "key"), [("localhost:11434", None), ("http://a:b", None), ("http://127.0.0.1", "sk-é")]
)
def test_a_wrong_setting_is_refused_at_once(url, key):
    with pytest.raises(BadRequest, match=r"PAGEWATCH_MODEL_URL|key"):
        OpenAICompatible(url, "small", key, 20)
