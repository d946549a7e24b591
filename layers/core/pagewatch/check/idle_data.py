"""Watch the data that a page asked for in its trial render, although it added nothing to the page then.

A list of vacancies may be empty for now, and a script may fetch the very price that the server has printed. The page
is read without a browser, and gets another trial as soon as such an answer changes.
"""

from __future__ import annotations

from collections.abc import Mapping

from pagewatch.check.shared_fetch import FetchPage
from pagewatch.domain.document import PageRequest
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.errors import PagewatchError
from pagewatch.fetch.browser.origins import trusted_origins, web_origin
from pagewatch.fetch.browser.rendering import body_digest
from pagewatch.fetch.http.request_chain import PUBLIC_HEADER

_SECONDS = 4
"""For all of a page's requests together."""
_SHARE_OF_TIME = 0.2


def compare_answers(job: Job, known: Mapping[str, str], fetch: FetchPage, deadline: Deadline) -> dict[str, bool]:
    """By address, whether the answer still has the known digest. Those that cannot be read just now are left out."""
    deadline, results = Deadline(min(_SECONDS, deadline.left * _SHARE_OF_TIME)), {}
    for url, digest in known.items():
        try:
            results[url] = body_digest(fetch(_request(job, url), deadline.left).body) == digest
        except PagewatchError:
            if not deadline.left:
                break
    return results


def _request(job: Job, url: str) -> PageRequest:
    """The job's secrets go only to its own origin."""
    settings = job.settings
    is_home = web_origin(url) in trusted_origins(settings.url)
    headers = tuple(each for each in settings.request_headers() if is_home or PUBLIC_HEADER.fullmatch(each[0].title()))
    return PageRequest(
        url, headers, proxy=settings.proxy, site_cookies=job.site_cookies if is_home else "", as_sent=True
    )
