"""Notice a changed amount of money that a job's fields do not show, in case they were read from the wrong place."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagewatch.check.figures import as_number
from pagewatch.diff.records import field_values
from pagewatch.diff.text import LineDiff
from pagewatch.domain.base import Json
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.reading import ReadSettings
from pagewatch.extract.field_names import role_of
from pagewatch.extract.schema import Field
from pagewatch.values.evidence import Evidence, money_value
from pagewatch.values.money import amounts


class AmountChange(NamedTuple):
    old: float | None
    new: float | None


def is_price(field_path: str) -> bool:
    return role_of(Field(field_path.rpartition(".")[2])) == "price"


def amounts_hash(text: str, data: Json, settings: ReadSettings) -> str | None:
    """None unless pagewatch itself chose where to read a price. A user's own selector or variant is not doubted."""
    names = {name for _, name in field_values(data, settings.key)} - set(settings.fields or ())
    if settings.variant or not any(map(is_price, names)):
        return None
    return fingerprint([amount.number for amount in amounts(text)])


def uncovered_changes(old_text: str, new_text: str, data: Json, key: str | None) -> list[AmountChange]:
    """The amounts that took the place of another, and that are not among the values in `data`."""
    evidence = Evidence(new_text)
    extracted = {as_number(value, evidence=evidence) for value in field_values(data, key).values()} - {None, 0}
    return [change for change in _replaced_amounts(old_text, new_text, evidence) if change.new not in extracted]


def _replaced_amounts(old_text: str, new_text: str, evidence: Evidence) -> Iterator[AmountChange]:
    """Lines are aligned with their amounts blanked out, so a line that differs only in an amount finds its partner."""
    old, new = ([_split_amounts(line, evidence) for line in text.split("\n") if line] for text in (old_text, new_text))
    edits = LineDiff([words for words, _ in old], [words for words, _ in new]).edits
    bounds = [(0, 0, 0, 0), *edits, (len(old), len(old), len(new), len(new))]
    for above, below in pairwise(bounds):
        pairs = list(zip(old[above[1] : below[0]], new[above[3] : below[2]], strict=True))
        # Next to a line that was replaced, the amount belongs to another item, as in a carousel of products.
        pairs = pairs[_is_replacement(above) : len(pairs) - _is_replacement(below)]
        for (_, old_numbers), (_, new_numbers) in pairs:
            changes = map(AmountChange, old_numbers, new_numbers)
            yield from (change for change in changes if change.old != change.new)


def _is_replacement(edit: tuple[int, int, int, int]) -> bool:
    old_start, old_end, new_start, new_end = edit
    return old_start < old_end and new_start < new_end


def _split_amounts(line: str, evidence: Evidence) -> tuple[str, list[float | None]]:
    """The line without its amounts, and their values."""
    found = amounts(line)
    for amount in reversed(found):
        line = f"{line[: amount.start]}¤{line[amount.end :]}"
    numbers = (money_value(amount, evidence) for amount in found)
    return line, [None if number is None else float(number) for number in numbers]
