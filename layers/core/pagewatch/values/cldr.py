"""The words that Unicode's CLDR gives for currencies, months and times. layers/core/make_cldr_table.py writes them."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, TypedDict


class Language(TypedDict):
    """Words are in lower case, with no last full stop. Lengths of time are in seconds."""

    months: dict[str, int]
    short_months: dict[str, int]
    weekdays: list[str]
    units: dict[str, int]
    """The length of each unit of time, in its long, short and narrow forms."""
    named: dict[str, int]
    """How long ago "yesterday" or "just now" is."""
    present: dict[str, int]
    """How long "now", "today" or "this week" lasts."""
    past: list[list[Any]]
    """The words before and after a length of time, as in ["", "ago"]. A third member is a unit that they include."""
    future: list[list[Any]]


def languages() -> dict[str, Language]:
    """By their codes, such as "en"."""
    found: dict[str, Language] = _table()["languages"]
    return found


def currencies() -> dict[str, list[str]]:
    """The ISO 4217 code of each currency in use, with its signs."""
    found: dict[str, list[str]] = _table()["currencies"]
    return found


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_name("cldr.json").read_bytes())
