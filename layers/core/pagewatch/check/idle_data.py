"""Watch the data that a page asked for in its trial render, although it added nothing to the page then.

A list of vacancies may be empty for now, and a script may fetch the very price that the server has printed. The page
is read without a browser, and gets another trial as soon as such an answer changes.

An answer that changes to no effect, as one with a time stamp does, is from then on compared by its outline, which has
no numbers. If that changes to no effect too, the answer is left alone until the next regular trial.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from http import HTTPStatus

from pagewatch.check.shared_fetch import FetchPage
from pagewatch.domain.document import PageRequest
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.errors import PagewatchError, SiteFailed
from pagewatch.fetch.browser.origins import trusted_origins, web_origin
from pagewatch.fetch.browser.rendering import body_digest
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER

_SECONDS = 4
"""For all of a page's requests together."""
_SHARE_OF_TIME = 0.2
_OF_OUTLINE = "~"
_LONGEST_OUTLINE = 50_000
_WORD = re.compile(rb"[\w.-]+")
_DIGIT = re.compile(rb"\d")


def changed_answers(job: Job, known: Mapping[str, str], fetch: FetchPage, deadline: Deadline) -> dict[str, bytes]:
    """By address, the answers that no longer have the known digest. One that cannot be read just now is left out."""
    deadline, changed = Deadline(min(_SECONDS, deadline.left * _SHARE_OF_TIME)), {}
    for url, digest in known.items():
        body = _answer(_request(job, url), fetch, deadline) if deadline.left else None
        if body is not None and (_outline if digest.startswith(_OF_OUTLINE) else body_digest)(body) != digest:
            changed[url] = body
    return changed


def after_idle_changes(known: Mapping[str, str], changed: Mapping[str, bytes]) -> dict[str, str]:
    """The digests to compare with from now on, if these answers have changed and the page has not."""
    return {
        url: _outline(changed[url]) if url in changed else digest
        for url, digest in known.items()
        if not (url in changed and digest.startswith(_OF_OUTLINE))
    }


def _outline(body: bytes) -> str:
    words = _WORD.sub(lambda word: b"0" if _DIGIT.search(word[0]) else word[0], body[:_LONGEST_OUTLINE])
    return _OF_OUTLINE + body_digest(words)


def _answer(request: PageRequest, fetch: FetchPage, deadline: Deadline) -> bytes | None:
    try:
        return fetch(request, deadline.left).body
    except SiteFailed as error:
        return b"" if error.site_status == HTTPStatus.NOT_FOUND else None
    except PagewatchError:
        return None


def _request(job: Job, url: str) -> PageRequest:
    """The job's secrets go only to its own origin."""
    settings = job.settings
    is_home = web_origin(url) in trusted_origins(settings.url)
    headers = tuple(each for each in settings.request_headers() if is_home or PUBLIC_HEADER.fullmatch(each[0].title()))
    cookies = job.site_cookies if is_home else ""
    return PageRequest(url, headers, proxy=settings.proxy, site_cookies=cookies, as_sent=True)
