"""Render pages in the stack's renderer function."""

from __future__ import annotations

import json
import random
import threading
import time
from functools import cache
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ConnectionClosedError, ReadTimeoutError
from botocore.exceptions import ConnectionError as NotConnected

from pagewatch.domain.browser import BrowserBusy
from pagewatch.errors import NeedsBrowser, SiteTimedOut
from pagewatch.fetch.browser.lambda_payloads import read_answer
from pagewatch.fetch.browser.rendering import RenderFailed, Rendering, RenderRequest
from pagewatch.fetch.http.http_client import HttpClient

SHORTEST_RENDER_SECONDS = 8
"""A render that Lambda has throttled is postponed rather than tried again with less than this."""
RETURN_SECONDS = 1
"""The time that is kept back for the answer to arrive."""

_THROTTLED = "TooManyRequestsException"


class LambdaRenderer:
    """A `Renderer`. It calls one function at a time, so each caller adds at most one to the account's concurrency."""

    def __init__(self, function: str | None, http: HttpClient) -> None:
        if not function:
            raise NeedsBrowser(
                "The page needs a browser, and this stack was deployed without one. "
                "Run `sam deploy --parameter-overrides Renderer=true`."
            )
        self._function, self._http = function, http
        self._turn = threading.Lock()

    def render(self, request: RenderRequest, timeout: float) -> Rendering:
        deadline = time.monotonic() + timeout
        request = request.but(proxy=self._http.proxy_url(request.proxy))
        if not self._turn.acquire(timeout=max(0, timeout - SHORTEST_RENDER_SECONDS)):
            raise BrowserBusy("The browser is busy with another page. Try again shortly.")
        try:
            while (rendering := self._invoke(request, deadline - time.monotonic())) is None:
                if deadline - time.monotonic() < SHORTEST_RENDER_SECONDS:
                    raise BrowserBusy(
                        "The AWS account has no free Lambda concurrency for a browser. Try again shortly."
                    )
                time.sleep(random.uniform(0.3, 1))
            return rendering
        finally:
            self._turn.release()

    def check(self) -> None:
        """In a stack that has no renderer function, this object cannot be made."""

    def close(self) -> None:
        """There is nothing to end: Lambda ends the function."""

    def _invoke(self, request: RenderRequest, timeout: float) -> Rendering | None:
        """None if Lambda throttled the call."""
        # A time on the clock and not a duration, so that the function's cold start counts.
        seconds = max(1, int(timeout))
        event = {"request": request.model_dump(mode="json"), "deadline": time.time() + seconds - RETURN_SECONDS}
        try:
            answer = self._call(_client(seconds), json.dumps(event))
            payload = json.load(answer["Payload"])
        except ReadTimeoutError:
            raise SiteTimedOut("The page did not finish loading in the browser in the time allowed.") from None
        except ClientError as error:
            if (code := error.response.get("Error", {}).get("Code")) == _THROTTLED:
                return None
            raise _refused(str(code)) from None
        except BotoCoreError as error:
            raise RenderFailed(f"The renderer function could not be reached ({type(error).__name__}).") from None
        if "FunctionError" in answer:
            raise RenderFailed("The renderer function crashed or ran out of memory on this page. See the stack's log.")
        return read_answer(payload)

    def _call(self, client: Any, payload: str) -> Any:
        """AWS drops idle connections. One that fails at once has carried no call, so no step is done twice."""
        started = time.monotonic()
        try:
            return client.invoke(FunctionName=self._function, Payload=payload)
        except (ConnectionClosedError, NotConnected):
            if time.monotonic() - started > RETURN_SECONDS:
                raise
            return client.invoke(FunctionName=self._function, Payload=payload)


@cache
def _client(timeout: int) -> Any:
    """botocore fixes the timeout for each client. A retry would do the job's steps twice."""
    config = Config(connect_timeout=2, read_timeout=timeout, retries={"total_max_attempts": 1}, tcp_keepalive=True)
    return boto3.client("lambda", config=config)


def _refused(cause: str) -> RenderFailed:
    return RenderFailed(f"The renderer function could not be called ({cause}). Check the stack's permissions.")
