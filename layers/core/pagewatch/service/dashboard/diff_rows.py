"""A job's history and its comparisons, with each diff as the rows that the dashboard draws."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from pagewatch.diff.marks import cells
from pagewatch.diff.pairing import SKIPPED, Pairing, Row, pair_unified
from pagewatch.diff.text import diffs_by_page
from pagewatch.domain.dashboard_api import DiffRow, DrawnComparison, DrawnEvent, DrawnHistory, Gap
from pagewatch.domain.dismissal import can_be_dismissed
from pagewatch.domain.event import EventDiff
from pagewatch.domain.look import only_restates
from pagewatch.domain.truncate import json_size
from pagewatch.domain.watch_api import Compare, Comparison, History, HistoryEvent
from pagewatch.edits.edit import split_into_edits
from pagewatch.edits.judge import MAX_EDITS
from pagewatch.engine import Engine
from pagewatch.service.jobs import job_history
from pagewatch.service.records import versions

# A timeline is read again and again, so only this many characters of its diffs are paired each time.
_PAIRED_AT_ONCE = 100_000
# Escaping for Lambda can double this, and its answers end at 6 MB.
_MAX_ROW_BYTES = 2_500_000


def drawn_history(engine: Engine, request: History) -> DrawnHistory:
    """An event whose diff is too long for a list comes without rows. It has them when it is asked for alone."""
    job, answer = engine.job(request.job_id), job_history.history(engine, request)
    events, room = [], _PAIRED_AT_ONCE
    for event in answer.events or []:
        size = len(event.diff.text) if event.diff and not event.changes else 0
        fits = size <= room or request.limit == 1
        room -= size if fits else 0
        is_offered = can_be_dismissed(job, event, event.before)
        events.append(
            DrawnEvent.model_construct(**_with_rows(event, paired=fits, judged=is_offered), can_be_dismissed=is_offered)
        )
    return DrawnHistory(events=events, next_cursor=answer.next_cursor)


def drawn_comparison(engine: Engine, request: Compare) -> DrawnComparison:
    comparison = versions.compare(engine, request).comparison or Comparison(changed=False)
    return DrawnComparison.model_construct(**_with_rows(comparison, paired=True))


def _with_rows(change: HistoryEvent | Comparison, *, paired: bool, judged: bool = False) -> dict[str, Any]:
    """The change's fields, with rows in place of its diff's text. A change of fields needs none."""
    if not change.diff or change.changes:
        return dict(change)
    fields: dict[str, Any] = dict(change) | {"diff": EventDiff(text="")}
    if only_restates(change.diff.text, change.diff_summary, change.visual):
        fields["rows"] = []
    elif paired:
        fields["rows"], room = [], _MAX_ROW_BYTES
        for row in diff_rows(change.diff.text, judged=judged):
            if (room := room - json_size(row)) < 0:
                return fields | {"truncated": True}
            fields["rows"].append(row)
    return fields


def diff_rows(diff_text: str, *, judged: bool = False) -> Iterator[DiffRow]:
    """With `judged`, the rows that no dismissal could make quiet say so."""
    for url, text in diffs_by_page(diff_text):
        if url:
            yield DiffRow(kind="page", page=url)
        yield from _rows_of_page(pair_unified(text), judged)


def _rows_of_page(pairing: Pairing, judged: bool) -> Iterator[DiffRow]:
    news = [edit for edit in split_into_edits(pairing)[:MAX_EDITS] if edit.is_always_news] if judged else []
    old_news, new_news = {edit.old for edit in news} - {None}, {edit.new for edit in news} - {None}
    gaps = list(zip(_skipped(pairing.old), _skipped(pairing.new), strict=True))[::-1]
    for row in pairing.rows():
        side, lines, at = (0, pairing.old, row.old or 0) if row.new is None else (1, pairing.new, row.new)
        while gaps and gaps[-1][side].stop <= at:
            gap = gaps.pop()[1]
            following = "".join(pairing.new[gap.stop : gap.stop + 1])
            yield DiffRow(kind="gap", gap=Gap(start=gap.start, end=gap.stop, next=following))
        is_news = row.old in old_news or row.new in new_news
        yield from _drawn(row, after_blank=(at > 0 and not lines[at - 1]) or None, always_news=is_news or None)


def _drawn(row: Row, after_blank: bool | None, always_news: bool | None) -> Iterator[DiffRow]:
    was = row.old_line if row.kind in ("removed", "edited") else None
    fields: dict[str, Any] = {"old": row.old, "new": row.new, "after_blank": after_blank, "always_news": always_news}
    if row.kind != "edited":
        yield DiffRow(kind=row.kind, was=was, now=row.new_line or None, **fields)
    elif len(cells(row.old_line)) != len(cells(row.new_line)):  # These cannot be drawn as one row.
        yield DiffRow(kind="removed", was=was, **fields)
        yield DiffRow(kind="added", now=row.new_line, old=row.old, new=row.new, always_news=always_news)
    else:
        old, new = _utf16_offsets(row.old_line), _utf16_offsets(row.new_line)
        spans = [(old[a], old[b], new[c], new[d]) for a, b, c, d, _ in row.spans]
        yield DiffRow(kind="edited", was=was, now=row.new_line, spans=spans, **fields)


def _skipped(lines: list[str]) -> Iterator[range]:
    at = 0
    for is_skipped, run in groupby(lines, SKIPPED.__eq__):
        start, at = at, at + len(list(run))
        if is_skipped:
            yield range(start, at)


def _utf16_offsets(line: str) -> list[int] | range:
    """JavaScript counts a character such as an emoji as two."""
    if max(line) <= "\uffff":
        return range(len(line) + 1)
    return [0, *accumulate(1 + (character > "\uffff") for character in line)]
