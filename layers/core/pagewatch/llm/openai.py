"""Any server that speaks OpenAI's chat completions, Ollama and llama.cpp included."""

from __future__ import annotations

import json
import re
import time
from typing import Any

import httpx

from pagewatch.errors import BadRequest, ModelFailed
from pagewatch.llm.calls import call_within, cut_off, refused, timed_out
from pagewatch.llm.provider import Question

MAX_RESPONSE_BYTES = 2_000_000
_NEVER_CUT_TOKENS = 1_024
_PROMPT_TOO_LONG = b"exceed_context_size_error"
"""The type of llama.cpp's error."""
_ROUTE = "/chat/completions"
_REMEDY = "Check PAGEWATCH_MODEL_URL, PAGEWATCH_MODEL and PAGEWATCH_MODEL_KEY, and the model's context length."


class OpenAICompatible:
    """The URL is the operator's, never a caller's, so it skips the address guard. `timeout` caps every call."""

    def __init__(self, url: str, model: str, key: str | None, timeout: float) -> None:
        self._url = _endpoint(url)
        self._model = model
        self._timeout = timeout
        # Uncompressed, so that the size limit holds for what is kept in memory.
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        if key := (key or "").strip():
            if not (key.isascii() and key.isprintable()):
                raise BadRequest(
                    "The model's key has characters that no key has. Copy it again.", code="invalid_setting"
                )
            headers["Authorization"] = f"Bearer {key}"
        self._client = httpx.Client(headers=headers)

    def complete(self, question: Question, timeout: float) -> str:
        return call_within(min(timeout, self._timeout), lambda deadline: self._attempt(question, deadline))

    def _attempt(self, question: Question, deadline: float) -> str:
        plain = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.data},
            ],
        }
        options = {
            "temperature": 0,
            "max_tokens": question.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": question.shape}},
        }
        status, body = self._post(plain | options, deadline)
        if status == 400 and _PROMPT_TOO_LONG in body:
            raise ModelFailed(
                "The prompt is longer than the model's context. Raise its context length "
                "(--ctx-size for llama.cpp), or narrow the page with `selector`."
            )
        if status in (400, 422):
            # Each of the options is refused by some server or model, and the answer is checked here anyway.
            status, body = self._post(plain, deadline)
        if status != 200:
            raise refused(status, _REMEDY)
        return _answer(body, question)

    def _post(self, request: dict[str, Any], deadline: float) -> tuple[int, bytearray]:
        body = bytearray()
        left = deadline - time.monotonic()
        if left <= 0:
            raise timed_out()
        try:
            with self._client.stream("POST", self._url, content=json.dumps(request), timeout=left) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise timed_out()
                    if len(body) > MAX_RESPONSE_BYTES:
                        raise ModelFailed(f"The model's server sent over {MAX_RESPONSE_BYTES:,} bytes. {_REMEDY}")
        except httpx.TimeoutException:
            raise timed_out() from None
        except httpx.HTTPError as error:
            raise ModelFailed(
                f"The connection to the model's server failed ({type(error).__name__}). "
                "Check that it is running at PAGEWATCH_MODEL_URL."
            ) from None
        return response.status_code, body


def _endpoint(address: str) -> httpx.URL:
    """The chat completions address, whether the user gave the bare server, its base URL or the whole route."""
    try:
        url = httpx.URL(address.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BadRequest(
            "PAGEWATCH_MODEL_URL must be an http or https URL, such as http://127.0.0.1:11434/v1.",
            code="invalid_setting",
        )
    return url.copy_with(path=(url.path.rstrip("/") or "/v1").removesuffix(_ROUTE) + _ROUTE)


def _answer(body: bytearray, question: Question) -> str:
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        text, ending = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ModelFailed(f"The model's server did not answer with a chat completion. {_REMEDY}") from None
    if _was_cut(question, completion.get("usage")):
        raise ModelFailed(
            "The model's server read only part of the prompt. Raise its context length "
            "(OLLAMA_CONTEXT_LENGTH for Ollama), or narrow the page with `selector`."
        )
    if ending == "length":
        raise cut_off()
    if ending == "content_filter" or not isinstance(text, str):
        raise ModelFailed("The model declined to answer. Choose another model.")
    return text


def _was_cut(question: Question, usage: object) -> bool:
    """Ollama cuts a long prompt silently, and then reports fewer tokens than words or exactly a full context."""
    tokens = usage.get("prompt_tokens") if isinstance(usage, dict) else None
    if not isinstance(tokens, int) or tokens <= _NEVER_CUT_TOKENS:
        return False
    return tokens.bit_count() == 1 or tokens < len(re.findall(r"[^\W_]+", question.data))
