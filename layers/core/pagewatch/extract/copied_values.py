"""Have a model copy values from a page's text, and accept only those that are there."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from pagewatch.diff.marks import TARGET, without_targets
from pagewatch.domain.base import Json
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.extract.coerce import coerce
from pagewatch.extract.field_names import role_of
from pagewatch.extract.schema import Field
from pagewatch.llm.ask import ask, nonsense
from pagewatch.llm.provider import LanguageModel
from pagewatch.values.evidence import Evidence
from pagewatch.values.money import currency_code
from pagewatch.values.numbers import NUMBER, json_number, parse_number

MAX_TEXT_BYTES = 60_000
MAX_ANSWER_TOKENS = 4_096

_TASK = """You copy values from a web page's text. {wanted}

Put one entry in "records" for each matching item, in the page's order; a page about one item has one entry.
Copy every value exactly as the page writes it. Never compute, translate, reword or guess.
Where a value has "value" and "quote", copy into "quote" the page's words that show it.
Use null for what the page does not show."""

# A whole number, a whole word, or one letter of a script that has no spaces: "49" is not in "149" or "49.99".
_TOKEN = re.compile(rf"(?:(?<!\w)[-−])?(?:{NUMBER})|[^\W\d_\u0e00-\U0010ffff]+|[^\W_]|[$¢-¥\u20a0-\u20c0%✓✔✅✗✘❌]")


class Wording:
    """A text that values are looked up in, whatever their case, spacing and punctuation."""

    def __init__(self, text: str) -> None:
        self._text = text
        # A phrase may run across a link, and a link may itself be the value.
        self._tokens = _spaced(without_targets(text, "]")) + "|" + _spaced(" ".join(TARGET.findall(text)))
        self._numbers: set[float] | None = None

    def has(self, value: str | float) -> bool:
        if isinstance(value, str):
            tokens = _spaced(value)
            return tokens in self._tokens if tokens.strip() else value.strip() in self._text
        if self._numbers is None:
            self._numbers = {
                json_number(-number if token[0] in "-−" else number)
                for token in _TOKEN.findall(self._text)
                if re.fullmatch(NUMBER, digits := token.lstrip("-−"))
                for mark in ".,"
                if (number := parse_number(digits, mark)) is not None
            }
        return value in self._numbers


def _spaced(text: str) -> str:
    return f" {' '.join(_TOKEN.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def copy_values(model: LanguageModel, root: Field, wanted: str, text: str, url: str, timeout: float) -> Json:
    """The page's values in the shape of `root`. A record's schema gives a list if the page has several."""
    if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        # Reading only the start would hide every change after it.
        raise TooLarge(
            f"The text is over {MAX_TEXT_BYTES:,} bytes, too long for a model to copy values from. "
            "Narrow it with `selector`, or give `fields`."
        )
    record = root.record or root
    shape = {
        "type": "object",
        "properties": {"records": {"type": "array", "items": _shape(record)}},
        "required": ["records"],
    }
    answer = ask(model, _TASK.format(wanted=wanted), text, shape, MAX_ANSWER_TOKENS, timeout).get("records")
    if not isinstance(answer, list):
        raise nonsense('it has no list of "records"')
    wording, evidence = Wording(text), Evidence(text, url=url)
    copies = [coerce(_verified(entry, record, wording), record, evidence) for entry in answer]
    records = [_completed(copy, record) for copy in copies if has_value(copy)]
    if not records:
        raise _not_found(", ".join(repr(field.name) for field in record.fields))
    return records if root.record or len(records) > 1 else records[0]


def has_value(value: Json) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_value, value.values() if isinstance(value, dict) else value))
    return value is not None


def _is_inferred(field: Field) -> bool:
    """A yes, a no or a choice is seldom spelled on the page as the schema spells it."""
    return field.kind == "boolean" or bool(field.choices)


def _shape(field: Field) -> dict[str, Any]:
    if field.item is not None:
        return {"type": "array", "items": _shape(field.item)}
    if field.fields:
        properties = {member.name: _shape(member) for member in field.fields}
    elif _is_inferred(field):
        properties = {"quote": _shape(Field("")), "value": {"enum": [*(field.choices or (True, False)), None]}}
    else:
        return {"type": ["string", "null"]}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _verified(value: Json, field: Field, wording: Wording) -> Json:
    """One value that is not on the page spoils the answer: dropping it would report a removal."""
    if value is None:
        return None
    if field.item is not None:
        return [_verified(item, field.item, wording) for item in (value if isinstance(value, list) else [value])]
    if field.fields and isinstance(value, dict):
        return {member.name: _verified(value.get(member.name), member, wording) for member in field.fields}
    quote = value
    if _is_inferred(field) and isinstance(value, dict):
        quote, value = value.get("quote"), value.get("value")
    if value is not None and (field.fields or not _is_on_page(quote, field, wording)):
        raise nonsense(f"its value for {field.name or 'a record'!r} is not on the page")
    return value


def _is_on_page(quote: Json, field: Field, wording: Wording) -> bool:
    if isinstance(quote, bool) or not isinstance(quote, str | int | float):
        return False
    if isinstance(quote, str) and field.is_numeric and re.fullmatch(r"\d{1,15}(\.\d{1,2})?", quote):
        return wording.has(quote) or wording.has(float(quote))
    return wording.has(quote) and (bool(str(quote).strip()) or not _is_inferred(field))


def _completed(value: Json, field: Field) -> Json:
    if value is None and field.required:
        raise _not_found(repr(field.name))
    if value is None:
        return field.default
    if isinstance(value, str) and role_of(field) == "currency" and not field.choices:
        return currency_code(value) or value
    if field.item is not None:
        return [_completed(item, field.item) for item in value]
    return {member.name: _completed(value[member.name], member) for member in field.fields} if field.fields else value


def _not_found(names: str) -> Unreadable:
    return Unreadable(
        f"The model found no value for {names} on the page. Check that the page shows it, "
        "give a selector in `fields`, or make it optional in the schema.",
        code="field_not_found",
    )
