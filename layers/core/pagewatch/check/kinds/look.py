"""A watch on how a page looks, together with its text. `check/looking.py` settles what its differences are worth."""

from __future__ import annotations

from dataclasses import dataclass, replace

import xxhash

from pagewatch.check.difference import Difference
from pagewatch.check.kinds.protocol import Watched
from pagewatch.check.kinds.text import Text
from pagewatch.check.reading import Reading
from pagewatch.check.renamed_pictures import with_pictures_renamed
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.document import Document
from pagewatch.domain.extraction import ExtractionPlan
from pagewatch.domain.look import MAX_CHANGES
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.edits import wording
from pagewatch.edits.judge import Verdict
from pagewatch.errors import NeedsBrowser
from pagewatch.llm.provider import ModelSource
from pagewatch.look.findings import Finding, are_comparable
from pagewatch.look.model import Look
from pagewatch.look.telling import as_texts, summary_of, tell
from pagewatch.page.parsed import Page

_NO_TEXT = ("empty_body", "selector_no_match", NeedsBrowser.code)
_LARGEST_SPINNER = 100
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
        if snapshot.look and reading.error and reading.error.code in _NO_TEXT and self._is_enough(snapshot.look):
            return Watched(snapshot, doubt=snapshot.look.warning)
        watched = super().read(reading, job, model, deadline)
        is_a_file = not document.rendered and not document.content_type.startswith("image/")
        doubt = snapshot.look.warning if snapshot.look else _NOT_A_PAGE if is_a_file else None
        return replace(watched, snapshot=snapshot, doubt=watched.doubt or doubt)

    def edits(self, found: Difference, old: Reading, new: Reading) -> Verdict | None:
        verdict, was, now = super().edits(found, old, new), found.before.look, found.after.look
        if verdict and was and now and are_comparable(was, now) and self.options.applies(wording.RULE):
            verdict.hold_back(wording.RULE, with_pictures_renamed(verdict.in_doubt, was, now))
        return verdict

    def _is_enough(self, look: Look) -> bool:
        """A page that shows only a spinner has not loaded."""
        if self.options.selector:
            return look.shows_something
        return any(
            part.kind == "picture" and not part.rule and min(part.rect[2:]) > _LARGEST_SPINNER for part in look.parts
        )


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
