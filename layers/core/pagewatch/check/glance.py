"""What a list shows of a job at a glance: its page's title and the value that it tracks.

Both are noted when a version is read in full, so a list reads no blob and an unchanged check does no more work.
"""

from __future__ import annotations

from pagewatch.check.amounts import is_price
from pagewatch.check.conditions import values_tested_by
from pagewatch.check.figures import NAMES_OF_THINGS, evidence_in, figure_in
from pagewatch.check.snapshot import PageSnapshot
from pagewatch.diff.records import field_values
from pagewatch.domain.base import Json
from pagewatch.domain.echoes import without_echoes
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Glance, TrackedValue
from pagewatch.values.money import amounts, currency_code
from pagewatch.values.stock import OUT_OF_STOCK

# In bytes, since each check writes these, and DynamoDB bills by the kilobyte.
_TITLE_BYTES = 100
_TEXT_BYTES = 40


def glance(title: str | None, snapshot: PageSnapshot, settings: JobSettings) -> Glance:
    """Secrets are hidden before the texts are cut, or a part of one could be left."""
    whole = without_echoes(Glance(title=title, value=_tracked_value(snapshot, settings)), settings.url)
    value = whole.value and whole.value.but(text=_short(whole.value.text, _TEXT_BYTES))
    return Glance(title=_short(whole.title, _TITLE_BYTES), value=value)


def _tracked_value(snapshot: PageSnapshot, settings: JobSettings) -> TrackedValue | None:
    """The field that has a limit, or else the price, the first figure or the only field. A list has no one value."""
    if snapshot.data is None:
        is_short = settings.selector and len(snapshot.text) <= _TEXT_BYTES
        return _as_figure(snapshot.text, snapshot) if is_short else None

    values = field_values(snapshot.data, settings.key)
    limited = {
        place: condition.limit
        for condition in settings.conditions
        if condition.is_numeric and len(tested := values_tested_by(condition, values)) == 1
        for place in tested
    }
    single = [(record, field) for record, field in values if record is None]
    prices = [place for place in single if is_price(place[1])]
    others = [place for place in single if place[1] not in NAMES_OF_THINGS]
    # If the price is missing, no other figure may stand in its column.
    for record, field in list(limited) or prices[:1] or others:
        if found := _as_figure(values[record, field], snapshot, limited.get((record, field))):
            stated = values.get((record, "currency")) if is_price(field) else None
            currency = currency_code(stated) if isinstance(stated, str) else None
            is_sold_out = values.get((record, "availability")) == OUT_OF_STOCK
            return found.but(currency=currency or found.currency, out_of_stock=is_sold_out or None)
    only = values[single[0]] if len(single) == 1 else None
    return TrackedValue(text=only) if isinstance(only, str) and only else None


def _as_figure(value: Json, snapshot: PageSnapshot, limit: float | None = None) -> TrackedValue | None:
    if (number := figure_in(value, evidence_in(snapshot.document), limit)) is None:
        return None
    if not isinstance(value, str):
        return TrackedValue(number=number) if abs(number) < 1e300 else None
    currency = next((currency_code(amount.sign) for amount in amounts(value)), None)
    return TrackedValue(number=number, text=value, currency=currency)


def _short(text: str | None, most_bytes: int) -> str | None:
    """On one line and with no control character, as those have meanings in a job's labels."""
    words = "".join(character if character >= " " else " " for character in (text or "")[: 10 * most_bytes]).split()
    encoded = " ".join(words).encode(errors="replace")
    if len(encoded) > most_bytes:
        return encoded[: most_bytes - len("…".encode())].decode(errors="ignore").rstrip() + "…"
    return encoded.decode() or None
