"""Carry over which part of the page a watch reads."""

from __future__ import annotations

import re

from pagewatch.domain.imported import ImportedJob
from pagewatch.transfer.changedetection.watch import Watch
from pagewatch.transfer.expressions import ignore_pattern, ignore_selector, phrase_pattern, select_parts

REGEX_RULE = re.compile(r"/(.*)/([a-z]*)")
"""A rule between slashes is a regular expression, with its flags after it."""

_OFFERS = ["json:$..offers", "json:$..Offers"]


def carry_filters(entry: ImportedJob, watch: Watch) -> None:
    if not watch.is_restock:
        entry.set(scope="page")
    follows_offers = watch.own.get("track_ldjson_price_data") == "accepted" and not watch.is_restock
    select_parts(entry, watch.rules("include_filters") + (_OFFERS if follows_offers else []), "include_filters")
    for rule in watch.rules("subtractive_selectors"):
        ignore_selector(entry, rule, f"subtractive_selectors {rule}")
    for rule in watch.rules("ignore_text"):
        _carry_ignored_text(entry, rule)


def _carry_ignored_text(entry: ImportedJob, rule: str) -> None:
    regex = REGEX_RULE.fullmatch(rule)
    if regex and ("s" in regex[2] or r"\n" in regex[1]):
        entry.notes.append(f"ignore_text {rule}: now matches only within one line")
    # With no flags, case is ignored. RE2 has no flag for Unicode, and refuses `x`.
    pattern = f"(?{regex[2].replace('u', 'm') or 'i'}:{regex[1]})" if regex else phrase_pattern(rule)
    ignore_pattern(entry, pattern, f"ignore_text {rule}", whole_line=True)
