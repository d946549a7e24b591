"""The requests of a rendered page that are not sent, because they might do something in the name of the job's owner."""

from __future__ import annotations

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.rendering import RenderRequest
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER
from pagewatch.sites.action_guard import refusal

_KINDS_OF_PREFETCH = ("Other", "Fetch", "XHR")
# What these rules prefetch cannot be paused, and a headless shell has no setting against it. Taking the element out
# withdraws them. It is put back with another type, since the page's framework may expect to find it.
_WITHDRAW_SPECULATION_RULES = """
new MutationObserver(() => {
  for (const rules of [...document.scripts].filter(each => each.type.trim().toLowerCase() === "speculationrules")) {
    const {parentNode, nextSibling} = rules;
    rules.remove();
    rules.type = "text/plain";
    parentNode.insertBefore(rules, nextSibling);
  }
}).observe(document, {childList: true, subtree: true});
"""


class Restraint:
    """Speed plug-ins fetch every link in view, "Log out" among them, and a page shows nothing of what they get."""

    def __init__(self, request: RenderRequest) -> None:
        self._guard = request.guard
        has_credentials = any(not PUBLIC_HEADER.fullmatch(name.title()) for name in request.headers)
        # A step may click a link, and its page may then be drawn from what was prefetched.
        self._refuses_prefetches = bool(request.guard or has_credentials) and not request.steps

    @property
    def script(self) -> str:
        """To run in each document before the page's own scripts."""
        return _WITHDRAW_SPECULATION_RULES if self._refuses_prefetches else ""

    def patterns(self) -> list[Json]:
        """The requests that the browser must pause, so that `refuses` can see them."""
        kinds = ("Document",) * bool(self._guard) + _KINDS_OF_PREFETCH * self._refuses_prefetches
        return [{"urlPattern": "*", "resourceType": kind} for kind in kinds]

    def refuses(self, paused: Json) -> bool:
        request = paused["request"]
        if paused["resourceType"] == "Document":
            return refusal(self._guard, request["url"]) is not None
        return self._refuses_prefetches and any(map(_says_prefetch, request["headers"].items()))


def _says_prefetch(header: tuple[str, str]) -> bool:
    """As `Sec-Purpose: prefetch` does, and `Next-Router-Prefetch: 1`."""
    name, value = (part.lower() for part in header)
    return name.endswith("prefetch") or (name.endswith("purpose") and value.startswith("prefetch"))
