"""A watch on how a page looks, together with its text. `check/looking.py` settles what its differences are worth."""

from __future__ import annotations

from dataclasses import dataclass, replace

import xxhash

from pagewatch.check.difference import Difference
from pagewatch.check.kinds.protocol import Watched
from pagewatch.check.kinds.text import Text
from pagewatch.check.reading import Reading
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.document import Document
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.look import MAX_CHANGES
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.llm.provider import ModelSource
from pagewatch.look.findings import Finding
from pagewatch.look.telling import as_texts, summary_of, tell
from pagewatch.page.parsed import Page

_NOT_A_PAGE = "This address gives a file and not a web page, so its content is watched, and not how it looks."


@dataclass(frozen=True)
class TextAndLook(Text):
    def fingerprint(self, page: Page, plan: ExtractionPlan | None, like: str | None) -> str:
        return super().fingerprint(page, plan, like) + (look_hash(page.document) or "")

    def is_decided_by_text(self, plan: ExtractionPlan | None) -> bool:
        return False

    def read(self, reading: Reading, job: Job, model: ModelSource, deadline: Deadline) -> Watched:
        """A page or a part that has only pictures is still there to be looked at."""
        snapshot, document = PageSnapshot.of(reading, reading.text), reading.page.document
        if snapshot.look and reading.error and reading.error.code == "empty_body" and snapshot.look.shows_pictures:
            return Watched(snapshot, doubt=snapshot.look.warning)
        watched = super().read(reading, job, model, deadline)
        is_a_file = not document.rendered and not document.content_type.startswith("image/")
        doubt = snapshot.look.warning if snapshot.look else _NOT_A_PAGE if is_a_file else None
        return replace(watched, snapshot=snapshot, doubt=watched.doubt or doubt)


def look_hash(document: Document) -> str | None:
    return xxhash.xxh3_64_hexdigest(document.look) if document.look else None


def look_difference(before: PageSnapshot, after: PageSnapshot, findings: list[Finding]) -> Difference | None:
    """Its diff has a line for each part as it was, and one as it is."""
    if not (findings and before.look and after.look and (told := tell(findings, before.look, after.look))):
        return None
    visual = [one.visual(before.look, after.look) for one in told[:MAX_CHANGES]]
    return Difference(before, after, as_texts(told), lambda *_: summary_of(told), visual=visual)


def together(text: Difference, look: Difference) -> Difference:
    """One difference, with the text's diff. Where the whole page looks different, that is said first."""
    assert look.visual
    summaries = [text.summary, look.summary][:: -1 if look.visual[0].kind in ("styling", "covered") else 1]
    rules = None if text.rules is None or look.rules is None else list(dict.fromkeys(text.rules + look.rules))
    return replace(text, describe=lambda *_: "; ".join(summaries), visual=look.visual, rules=rules, lone_place=None)
