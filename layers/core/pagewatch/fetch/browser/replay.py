"""Answer a tab's requests with what another render received, so that a page is shown again with no traffic."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.traffic import Traffic

_FOR_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding", "content-type")


@dataclass(frozen=True)
class Replay:
    recorded: Traffic
    clock_shift: int
    """In seconds."""

    def answer(self, request: Json) -> tuple[str, dict[str, Json]]:
        """The command that answers a paused request, with its parameters."""
        if request["method"] == "OPTIONS":  # The first render has shown that the site allows what follows.
            asked = {name.lower(): value for name, value in request["headers"].items()}
            allowed = {
                "origin": asked.get("origin", "*"),
                "methods": asked.get("access-control-request-method", "*"),
                "headers": asked.get("access-control-request-headers", "*"),
                "credentials": "true",
            }
            return _response(204, {f"access-control-allow-{name}": value for name, value in allowed.items()}, b"")
        for each in self.recorded.exchanges.values():
            if each.asked == (request["url"], request.get("postData")) and each.was_redirected:
                return _response(307, {"location": each.url}, b"")
            is_it = each.url == request["url"] and each.request.get("postData") == request.get("postData")
            if is_it and each.status and each.text is not None:
                headers = {name: value for name, value in each.headers.items() if name not in _FOR_THE_WIRE}
                kind = each.headers.get("content-type", "")
                headers["content-type"] = kind if each.body else f"{kind.partition(';')[0]}; charset=utf-8"
                return _response(each.status, headers, each.body or each.text.encode(errors="replace"))
        return "Fetch.failRequest", {"errorReason": "Failed"}


def _response(status: int, headers: dict[str, str], body: bytes) -> tuple[str, dict[str, Json]]:
    lines = [{"name": name, "value": line} for name, value in headers.items() for line in value.split("\n")]
    return "Fetch.fulfillRequest", {"responseCode": status, "responseHeaders": lines, "body": b64encode(body).decode()}
