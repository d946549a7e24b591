"""Quiet changes: what they are, and how many of them history keeps. Pure.

A page that never holds still must cost little, and must not crowd out the trace of a change in words. So history keeps
one quiet change a day for values that tick along, and several a day for others.
"""

from __future__ import annotations

from dataclasses import replace

from pagewatch.check.difference import Difference
from pagewatch.check.reading import Reading
from pagewatch.check.snapshot import OUTSIDE_THE_FIELDS, PageSnapshot
from pagewatch.domain.rows import Job
from pagewatch.formats.rule_names import ITEM_ORDER


def may_keep(job: Job, now: int, *, in_words: bool) -> bool:
    return job.may_keep_ticking_change(now) or (in_words and not job.noise.is_at_its_limit(now))


def quiet_difference(before: PageSnapshot, after: PageSnapshot, old: Reading) -> Difference | None:
    """For two versions that are the same in all that the job watches. `old` is read only if `before` must be."""
    was = before if before.exact is not None else PageSnapshot.of(old, before.text, has_fields=before.data is not None)
    if (found := Difference.between(before, after, was.exact or "", after.exact or "")) is None:
        return None
    rules = [rule for rule in was.left_out | after.left_out if was.left_out.get(rule) != after.left_out.get(rule)]
    rules.sort(key=lambda rule: (rule != OUTSIDE_THE_FIELDS, rule))
    # With the same parts left out of both, only their order can differ.
    return replace(found, withheld=True, rules=rules or ([ITEM_ORDER] if after.kind not in ("html", "fields") else []))
