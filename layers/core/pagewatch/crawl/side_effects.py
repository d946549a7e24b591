"""Find the changes of a round that only follow from another: those of copies, and of lists that moved along."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.site import Round
from pagewatch.domain.site_rows import FoundChange
from pagewatch.engine import Engine
from pagewatch.sites.addresses import page_key
from pagewatch.sites.series import only_shifted, place_in_series

_MAX_PAGES_COMPARED = 600
"""Both versions of each are loaded. Any further pages of lists are reported as they are."""


class _Changed(NamedTuple):
    """A found change without its diff, since all of a round's are held at once."""

    id: str
    url: str
    before: str | None
    after: str | None
    same_as: tuple[str, ...] | None
    is_copy: bool
    names_another: bool
    has_next_page: bool


class SideEffects(NamedTuple):
    repeated: set[str]
    """The ids of the changes that another address of the same page shows too. They are left out."""
    quiet: set[str]
    """The ids of those that go into history and do not alert."""


def side_effects(engine: Engine, job_id: str, round: Round, changes: Iterable[FoundChange]) -> SideEffects:
    found, quiet = [], set()
    for change in changes:
        page = change.page
        same_as = (change.content, "" if page.change_type == "added" else change.edit_hash) if change.content else None
        flags = change.is_copy, change.names_another, change.has_next_page
        found.append(_Changed(change.id, page.url, page.before, page.after, same_as, *flags))
        if round.has_session_ids and change.may_be_session:
            quiet.add(change.id)

    repeated: set[str] = set()
    alike = defaultdict(list)
    for each in found:
        alike[each.same_as or each.id].append(each)
    for group in alike.values():
        told, *others = sorted(group, key=lambda each: (each.names_another, len(each.url), each.url))
        repeated.update(each.id for each in others)
        if told.before is None and all(each.is_copy for each in group):  # It is a new address of a known page.
            quiet.add(told.id)
    quiet.update(_shifted(engine, job_id, [each for each in found if each.id not in repeated]))
    return SideEffects(repeated, quiet)


def _shifted(engine: Engine, job_id: str, found: list[_Changed]) -> Iterator[str]:
    def text(version: str | None) -> str:
        stored = load_snapshot(engine.blobs, job_id, version) if version else None
        return stored.text if stored else ""

    pages_left = _MAX_PAGES_COMPARED
    for series, is_named, changed in _lists(found):
        pages = changed[:pages_left]
        if len(pages) > 1 and (is_named or any(each.has_next_page for each in pages)):
            pages_left -= len(pages)
            texts = engine.in_parallel(lambda each: (text(each.before), text(each.after)), pages)
            shifted = only_shifted(series, texts, is_named=is_named, reaches_the_end=not pages[-1].has_next_page)
            yield from (pages[at].id for at in shifted)


def _lists(found: list[_Changed]) -> Iterator[tuple[str, bool, list[_Changed]]]:
    """The changed pages of each list in order, with the likeliest lists first."""
    by_key = {page_key(each.url): each for each in found}
    numbered = defaultdict(list)
    for each in found:
        if place := place_in_series(each.url):
            numbered[not place.is_named, place.series].append((place.number, each))
    for (is_doubtful, series), pages in sorted(numbered.items()):
        first = [by_key[series]] if series in by_key else []
        yield series, not is_doubtful, first + [each for _, each in sorted(pages, key=lambda pair: pair[0])]
