"""The renderer function's answer, which is a rendering or an error, within Lambda's limit on its size."""

from __future__ import annotations

import zlib
from base64 import b64decode, b64encode

from pagewatch import errors
from pagewatch.domain.base import Json
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.browser.devtools import page_too_large
from pagewatch.fetch.browser.rendering import RenderFailed, Rendering

MAX_ANSWER_BYTES = 6_000_000
MAX_UNPACKED_BYTES = 64 * 2**20

# The function runs strangers' scripts with no sandbox, so its answer may name only errors that are a page's fault.
_ERRORS = {
    kind.__name__: kind
    for kind in (
        errors.AddressRefused,
        errors.BadRequest,
        errors.NeedsBrowser,
        errors.SiteFailed,
        errors.SiteTimedOut,
        errors.TooLarge,
        errors.Unreadable,
    )
}


def rendering_answer(rendering: Rendering) -> Json:
    """Where not all fits, the screenshot is left out, and then the document that the server sent.

    A job that watches the page's look needs the screenshot more.
    """
    less = rendering.but(original=None) if rendering.look else rendering.but(screenshot=None)
    for attempt in (rendering, less, rendering.but(screenshot=None, original=None)):
        packed = b64encode(zlib.compress(attempt.model_dump_json(exclude_defaults=True).encode(), 3)).decode()
        if len(packed) <= MAX_ANSWER_BYTES:
            return {"rendering": packed}
    return error_answer(page_too_large())


def error_answer(error: PagewatchError) -> Json:
    answer: Json = {"error": type(error).__name__, "message": error.message, "code": error.code}
    if error.page_text:
        answer["page_text"] = error.page_text
    if isinstance(error, SiteFailed):
        answer |= {"site_status": error.site_status, "retry_after": error.retry_after}
    return answer


def read_answer(answer: Json) -> Rendering:
    if "rendering" in answer:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(b64decode(answer["rendering"]), MAX_UNPACKED_BYTES)
        if not unpacker.eof:
            raise page_too_large()
        return Rendering.model_validate_json(text)
    error = _ERRORS.get(answer["error"], RenderFailed)(answer["message"], code=answer["code"])
    error.page_text = answer.get("page_text")
    if isinstance(error, SiteFailed):
        error.site_status, error.retry_after = answer.get("site_status"), answer.get("retry_after")
    raise error
