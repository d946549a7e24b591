"""Compare a page's look with the stored one, load it again to be sure, and join the result with that of its text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pagewatch.check.difference import Difference
from pagewatch.check.kinds.look import look_difference, together
from pagewatch.check.observe import Observation
from pagewatch.check.quiet import may_keep
from pagewatch.check.retrieve import Retrieval
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.domain.job import JobOptions
from pagewatch.domain.rows import Job
from pagewatch.edits.judge import DISMISSED
from pagewatch.look.findings import Finding, are_comparable, find
from pagewatch.look.keeping import is_clearer, to_keep
from pagewatch.look.model import Look
from pagewatch.look.places import is_dismissed
from pagewatch.look.variants import PER_REQUEST, Retrial

Compared = tuple[Observation, Difference | None]


def with_the_look(
    job: Job,
    retrieval: Retrieval,
    seen: Observation,
    in_text: Compared,
    judged: Callable[[Difference], Difference],
    now: int,
) -> Compared:
    """`in_text` is what comparing the text of `seen` came to. `job` is as it was before the check."""
    (kept, text), before = in_text, retrieval.stored.snapshot
    seen = kept if kept.snapshot else seen
    after = seen.snapshot
    assert job.baseline and after
    if after.look is None:
        return in_text
    if not (before and before.look and are_comparable(before.look, after.look)):
        return seen, text  # As after an update of the browser, this look is the new baseline.

    findings = _findings(job.settings, before.look, after.look)
    after = _retried(job.settings, retrieval, before.look, after, findings)
    assert after.look
    news, held_back = ([each for each in findings if bool(each.rule) == is_quiet] for is_quiet in (False, True))
    look = look_difference(before, after, news or held_back)
    if look and news:
        look = judged(look)
    elif look:
        rules = sorted({each.rule for each in held_back if each.rule})
        look = replace(look, withheld=True, rules=rules, in_words=DISMISSED in rules)
        look = look if kept.snapshot or may_keep(job, now, in_words=look.in_words) else None

    if look or kept.snapshot or is_clearer(after.look, than=before.look):
        kept, found = replace(seen, snapshot=after), _joined(text, look)
    else:
        found = text
    if any(each.rule == PER_REQUEST for each in findings):  # It may be a change that not all servers had yet.
        unsure = {"look_hash": "", "markup_hash": "", "sources": None}
        kept = replace(kept, baseline=kept.baseline.but(**unsure))
    return kept, found


def news_in_looks(options: JobOptions, before: PageSnapshot, after: PageSnapshot) -> Difference | None:
    """For any two stored versions."""
    if not (before.look and after.look and are_comparable(before.look, after.look)):
        return None
    return look_difference(
        before, after, [each for each in _findings(options, before.look, after.look) if not each.rule]
    )


def _findings(options: JobOptions, old: Look, new: Look) -> list[Finding]:
    """Each with the rule that holds it back, as far as that is known without another load."""
    findings = find(old, new)
    for finding in findings if options.applies(DISMISSED) else ():
        if finding.rule is None and is_dismissed(finding, options.dismissed):
            finding.rule = DISMISSED
    return findings


def _retried(
    options: JobOptions, retrieval: Retrieval, old: Look, after: PageSnapshot, findings: list[Finding]
) -> PageSnapshot:
    """Holds back the findings that further loads do not bear out, and returns the version as it is to be stored."""
    assert after.look
    document, look, variants = after.document, after.look, old.variants
    if options.applies(PER_REQUEST) and options.method == "GET":
        retrial, loads = Retrial(old, findings), retrieval.other_loads(document)
        while retrial.wants_a_load() and (again := next(loads, None)):
            later = Look.unpacked(again.look)
            assert later
            if not retrial.see(later):
                document, look, findings = replace(document, screenshot=again.screenshot), later, []
        variants = retrial.variants
    look = to_keep(old, look, [each for each in findings if each.rule == PER_REQUEST]).but(variants=variants)
    return replace(after, document=replace(document, look=look.packed()))


def _joined(text: Difference | None, look: Difference | None) -> Difference | None:
    """An alert tells only the news."""
    if not (text and look):
        return text or look
    return together(text, look) if text.withheld == look.withheld else look if text.withheld else text
