"""Turn what a page shows into the value that a schema asks for."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

from pagewatch.domain.base import Json
from pagewatch.errors import Unreadable
from pagewatch.extract.field_names import role_of, words
from pagewatch.extract.schema import Field
from pagewatch.markup.linked_data import spaced
from pagewatch.values import dates, money
from pagewatch.values.evidence import Evidence, money_value
from pagewatch.values.numbers import NUMBER, is_ambiguous, json_number, parse_number
from pagewatch.values.stock import in_stock

_NUMBER = re.compile(NUMBER)
_WIDE = re.compile("[０-９]")
_EXPONENT = re.compile(r"[-+]?\d{1,18}(?:\.\d{1,18})?[eE][-+]?\d{1,2}")
_SCALE = re.compile(r"(?:([kK])|(M| million)|(B|bn| billion))\b")
_MINUS = re.compile(r"(?<![\w.])[-−]\Z")
YES = re.compile(r"(?:true|yes|y|1|on|included|ja|oui|s[iíì]|sim|да|[✓✔✅☑●•]\ufe0f?)", re.IGNORECASE)
NO = re.compile(r"(?:false|no|n|0|off|none|not included|n/a|nein|non|não|нет|[-–—−✗✘✕✖×❌x]\ufe0f?)", re.IGNORECASE)


def coerce(value: Json, field: Field, evidence: Evidence) -> Json:
    """`value` as the field's kind, or None if it is no such thing. Lists and objects are coerced throughout.

    Raises Unreadable for a number or date that has two readings, between which the page does not decide.
    """
    if value is None:
        return None
    if field.item is not None:
        items = (coerce(item, field.item, evidence) for item in (value if isinstance(value, list) else [value]))
        return [item for item in items if item is not None]
    if field.fields:
        members = {member.name: member for member in field.fields} if isinstance(value, dict) else {}
        return {name: coerce(value.get(name), member, evidence) for name, member in members.items()} or None
    if isinstance(value, list | dict):
        return value if field.kind in ("any", "object") else None
    if isinstance(value, str):
        text = " ".join(value.split())
        return _from_text(text, field, evidence) if text else None
    return _from_scalar(value, field, evidence)


def _from_scalar(value: float, field: Field, evidence: Evidence) -> Json:
    if field.choices and value in field.choices:
        return value
    if field.kind == "any" and not field.choices:
        return value
    if field.is_numeric:
        whole = isinstance(value, int) or value.is_integer()
        return None if isinstance(value, bool) or field.choices or (field.kind == "integer" and not whole) else value
    if field.kind == "boolean" and role_of(field) == "availability":
        return value > 0
    return _from_text(str(value).lower(), field, evidence)


def _from_text(text: str, field: Field, evidence: Evidence) -> Json:
    value: Json
    if field.is_numeric:
        value = _number(text, field, evidence)
        value = value if not field.choices or value in field.choices else None
    elif field.choices:
        value = _choice(text, field)
    elif field.kind == "boolean":
        value = _boolean(text, field)
    elif field.kind in ("date", "date-time"):
        value = _date(text, field, evidence)
    else:
        value = evidence.absolute(text) if role_of(field) in ("url", "image") else text
    return text if value is None and field.or_text else value


def _number(text: str, field: Field, evidence: Evidence) -> Json:
    text = unicodedata.normalize("NFKC", text) if _WIDE.search(text) else text
    if _EXPONENT.fullmatch(text):
        return _from_scalar(json_number(Decimal(text)), field, evidence)
    priced = role_of(field) in ("price", "salary")
    amounts = [] if _NUMBER.fullmatch(text) else money.amounts(text)
    if amounts:
        amount = next((amount for amount in amounts if not money.is_former(text, amount)), amounts[0])
        number, start, end = money_value(amount, evidence), amount.start, amount.end
    elif money.FREE.fullmatch(text):
        return 0
    elif (found := _NUMBER.search(text)) and not (priced and money.ON_REQUEST.search(text)) and text != "#DIV/0!":
        number, start, end = _bare_number(found[0], field, evidence), found.start(), found.end()
    else:
        return None
    if number is None:
        return None
    if scale := _SCALE.match(text, end):
        number *= 1000 ** (scale.lastindex or 0)
    if _MINUS.search(text, max(0, start - 1), start):
        number = -number
    return None if field.kind == "integer" and number != number.to_integral_value() else json_number(number)


def _bare_number(written: str, field: Field, evidence: Evidence) -> Decimal | None:
    if not is_ambiguous(written) or field.kind == "integer":
        return parse_number(written)
    if evidence.mark is None and not ("," in written and role_of(field) in ("price", "salary")):
        raise _ambiguous(field, written, "whether the mark groups thousands or starts the decimals")
    return parse_number(written, evidence.mark)


def _boolean(text: str, field: Field) -> bool | None:
    if YES.fullmatch(text) or NO.fullmatch(text):
        return bool(YES.fullmatch(text))
    if role_of(field) == "availability":
        return int(text[:18]) > 0 if text.isdecimal() else in_stock(spaced(text))
    return True if words(text) == words(field.name) else None


def _choice(text: str, field: Field) -> Json:
    """The choice that the text spells, in any case or spacing; else the longest one that it contains."""
    said = words(spaced(text))
    spelled = {choice: words(choice) for choice in field.choices if isinstance(choice, str)}
    for choice, spelling in spelled.items():
        if "".join(spelling) == "".join(said):
            return choice
    if role_of(field) == "availability" and (stocked := _boolean(text, field)) is not None:
        return next((choice for choice in spelled if in_stock(spaced(choice)) is stocked), None)
    within = [choice for choice, spelling in spelled.items() if f" {' '.join(spelling)} " in f" {' '.join(said)} "]
    return max(within, key=len, default=None)


def _date(text: str, field: Field, evidence: Evidence) -> str | None:
    try:
        day = dates.parse_date(text, lambda: evidence.day_first, evidence.language_code)
    except dates.AmbiguousDate as error:
        raise _ambiguous(field, str(error), "whether the day or the month comes first") from None
    if day is None:
        return None
    return (day if field.kind == "date" else dates.with_time(day, text)).isoformat()


def _ambiguous(field: Field, written: str, question: str) -> Unreadable:
    return Unreadable(
        f"Field {field.name!r} reads {written!r}, and nothing on the page shows {question}. "
        "Make the field a plain string, or point a `fields` selector at an attribute that holds the exact value.",
        code="ambiguous_value",
    )
