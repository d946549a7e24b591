"""Judge a change in a page's text edit by edit, with what the job has learnt and, in doubt, a second fetch."""

from __future__ import annotations

from dataclasses import replace

from pagewatch.check.asking_again import MAX_VARYING_PLACES, SecondFetch, is_worth_asking
from pagewatch.check.difference import Difference
from pagewatch.check.observe import Observation
from pagewatch.check.quiet import may_keep
from pagewatch.check.retrieve import Retrieval
from pagewatch.domain.ids import blob_time
from pagewatch.domain.job import JobOptions
from pagewatch.domain.places import Place
from pagewatch.domain.time import SECOND
from pagewatch.edits.judge import DISMISSED, PER_REQUEST, TICKING_RULES, Verdict
from pagewatch.errors import PagewatchError

_TRIES_FOR_A_KNOWN_PLACE = 3
"""One of a handful of quotations often comes twice running by chance."""


def apply_rules(verdict: Verdict, options: JobOptions, kind: str, since: int, now: int) -> None:
    """`since` and `now` are when the two versions were fetched. No rule applies to a selection, or to data."""
    if kind == "html" and not options.selector:
        verdict.apply_rules(options, (now - since) / SECOND, now / SECOND)


def judge_edits(
    retrieval: Retrieval, verdict: Verdict, seen: Observation, found: Difference, now: int
) -> tuple[Observation, Difference]:
    """`retrieval.job` takes on what is learnt."""
    job, options = retrieval.job, retrieval.job.settings
    assert job.baseline
    apply_rules(verdict, options, found.after.kind, blob_time(job.baseline.version), now)
    if options.applies(DISMISSED):
        verdict.hold_back_places(DISMISSED, options.dismissed)
    in_words = seen.baseline.words_hash != job.baseline.words_hash or bool(set(verdict.rules) - TICKING_RULES)
    may_vary = found.after.kind == "html" and not (options.selector or options.steps) and options.method == "GET"
    if may_vary and options.applies(PER_REQUEST):
        seen = _without_what_varies(retrieval, verdict, seen, will_be_kept=may_keep(job, now, in_words=in_words))
    if verdict.is_quiet:
        return seen, replace(found, withheld=True, rules=verdict.rules, in_words=in_words)
    return seen, replace(
        found, news=verdict.texts_of_the_news() if verdict.rules else None, lone_place=verdict.lone_place
    )


def _without_what_varies(
    retrieval: Retrieval, verdict: Verdict, seen: Observation, *, will_be_kept: bool
) -> Observation:
    job, memory = retrieval.job, retrieval.job.noise
    doubted = verdict.news
    verdict.hold_back_places(PER_REQUEST, memory.varying)
    is_test = verdict.is_quiet and PER_REQUEST in verdict.rules and (will_be_kept or memory.is_unconfirmed)
    if is_test:
        for edit in doubted:
            edit.rule = None
    elif not is_worth_asking(verdict) or memory.is_known_to_be_steady(verdict.lone_place):
        return seen
    tested = [place for place in memory.varying if is_test and verdict.touches(place, doubted)]
    second = SecondFetch(verdict, memory.varying)
    try:
        second.ask(
            lambda: retrieval.ask_again(seen), _TRIES_FOR_A_KNOWN_PLACE if is_test and not job.uses_browser else 1
        )
    except PagewatchError:  # Nothing has been found out, so the change stands as it was.
        verdict.hold_back_places(PER_REQUEST, memory.varying)
        return seen
    varying = _each_once([*(place for place in memory.varying if place not in tested), *second.places])
    has_new_place = any(place not in memory.varying for place in second.places)
    learnt = memory.but(varying=varying[-MAX_VARYING_PLACES:], is_unconfirmed=has_new_place and not is_test)
    retrieval.job = retrieval.job.but(noise=learnt)
    return second.as_it_was or seen


def _each_once(places: list[Place]) -> list[Place]:
    return list({place.id: place for place in places}.values())
