"""Keep a tab's main document as the server sent it. The browser's record of requests has it only as decoded text."""

from __future__ import annotations

from base64 import b64decode

from pagewatch.domain.base import Json
from pagewatch.fetch.browser.devtools import DevTools
from pagewatch.fetch.browser.rendering import SentDocument
from pagewatch.fetch.http.unpack import MAX_PAGE_BYTES

PATTERN = {"urlPattern": "*", "resourceType": "Document", "requestStage": "Response"}
"""The responses that the browser must pause."""


class Originals:
    def __init__(self, devtools: DevTools) -> None:
        self._devtools = devtools
        self.latest: SentDocument | None = None

    def on_response(self, paused: Json, session: str | None, main_frame: str) -> None:
        """Read a paused response if it is the tab's next page, and let it go on."""
        number, status = paused["requestId"], paused.get("responseStatusCode", 0)
        headers = {each["name"].lower(): each["value"] for each in paused.get("responseHeaders", [])}
        headers.pop("set-cookie", None)
        content_type = headers.get("content-type", "")

        def go_on(answer: Json) -> None:
            if answer:
                body = b64decode(answer["body"]) if answer["base64Encoded"] else answer["body"].encode()
                sent = SentDocument(body=body, content_type=content_type, status=status, headers=headers)
                self.latest = sent if len(body) <= MAX_PAGE_BYTES else None
            self._devtools.send("Fetch.continueRequest", session, requestId=number)

        has_page = (
            status not in (0, 204, 205) and not 300 <= status < 400 and "html" in (content_type or "html").lower()
        )
        if has_page and paused["frameId"] == main_frame:
            self._devtools.ask(go_on, "Fetch.getResponseBody", session, requestId=number)
        else:
            go_on(None)
