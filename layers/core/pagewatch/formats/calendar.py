"""iCalendar (RFC 5545), one event a line in the order of their starts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.formats import rule_names, shared
from pagewatch.formats.parsed import Parsed
from pagewatch.formats.shared import LeftOut, squeeze
from pagewatch.markup.nesting import MAX_NESTING, too_deep

MAX_CALENDAR_LINES = 500_000

_FOLD = re.compile(rb"[\r\n](?<![\r\n]{2})[\r\n]*+[ \t]")
_LINE_END = re.compile(r"[\r\n]+")
_PROPERTY = re.compile(r'([\w.-]++)((?:;(?:[^":]|"[^"]*+")*+)?):(.*)')
_PARAMETER = re.compile(r';([\w-]++)=((?:[^";]|"[^"]*+")*+)')
_ESCAPE = re.compile(r"\\([\\;,nN])")
_MOMENT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z?))?")

_TIMES = {"dtstart", "dtend", "due", "recurrence-id", "exdate", "rdate", "completed"}
_PLAIN_NAMES = {"dtstart": "start", "dtend": "end", "summary": "title"}
# These say when, by what and how many times the file or an event was written.
_METADATA = {"dtstamp", "created", "last-modified", "sequence", "prodid", "version", "x-microsoft-cdo-appt-sequence"}
_RULES = dict.fromkeys(_METADATA, rule_names.CALENDAR_METADATA) | dict.fromkeys(
    ("uid", "x-wr-relcalid", "valarm uid", "valarm x-wr-alarmuid"), rule_names.ITEM_IDS
)


class _Property(NamedTuple):
    name: str
    value: str
    parameters: str = ""

    def __str__(self) -> str:
        return f"{_PLAIN_NAMES.get(self.name, self.name)}: {self.value}{self.parameters}"


@dataclass
class _Component:
    """The calendar itself, or an event, a task or a time zone in it."""

    name: str
    properties: list[_Property] = field(default_factory=list)
    """Those of a component inside this one, such as an alarm, have its name before their own."""

    def first(self, name: str) -> str:
        return next((each.value for each in self.properties if each.name == name), "")


def lines(page: Parsed, settings: TextSettings) -> Iterator[str | LeftOut]:
    shared.refuse_selectors(settings, "a calendar")
    rules = {name: rule for name, rule in _RULES.items() if settings.applies(rule)}
    events: list[tuple[str, str]] = []
    for component in page.parsed_by(_parse):
        title = component.first("summary") or component.name
        if component.name == "vtimezone" and settings.applies(rule_names.CALENDAR_METADATA):
            yield LeftOut(rule_names.CALENDAR_METADATA, _event_line(title, component.properties))
            continue
        owner = shared.label(title)
        yield from (LeftOut(rules[p.name], f"{owner} {p}") for p in component.properties if p.name in rules)
        kept = [each for each in component.properties if each.name not in rules and each.value]
        if component.name == "vcalendar":
            yield f"# {component.first('x-wr-calname') or 'Calendar'}"
            yield from sorted(str(each) for each in kept if each.name != "x-wr-calname")
        else:
            events.append((component.first("dtstart") or component.first("due"), _event_line(title, kept)))
    if settings.applies(rule_names.ITEM_ORDER):
        events.sort()
    yield from (line for _, line in events)


def event_records(page: Parsed, settings: TextSettings) -> list[dict[str, str]]:
    """Each event's properties by their names, of which the usual ones are `title`, `start`, `end` and `location`."""
    shared.refuse_selectors(settings, "a calendar")
    records = []
    for event in page.parsed_by(_parse):
        if event.name not in ("vcalendar", "vtimezone"):
            values: dict[str, list[str]] = {}
            for each in event.properties:
                values.setdefault(_PLAIN_NAMES.get(each.name, each.name), []).append(each.value)
            record = {name: ", ".join(found) for name, found in values.items()}
            # A schema may use the standard's word for the title, or ask for the day alone.
            records.append(record | {"summary": event.first("summary"), "date": event.first("dtstart")[:10]})
    return records


def _event_line(title: str, properties: list[_Property]) -> str:
    times = [str(each) for name in ("dtstart", "dtend") for each in properties if each.name == name]
    others = [str(p) for p in properties if p.name not in ("dtstart", "dtend") and p[:2] != ("summary", title)]
    return "- " + " · ".join([title, *times, *sorted(others)])


def _parse(document: Document) -> list[_Component]:
    # Lines are unfolded before they are decoded, since many programs fold in the middle of a character.
    text = shared.decode(replace(document, body=_FOLD.sub(b"", document.body)))
    if b"\0" in document.body[:4]:  # In UTF-16 the folds are found only now.
        text = re.sub(_FOLD.pattern.decode(), "", text)
    components: list[_Component] = []
    open_components: list[_Component] = []
    for name, parameters, value in _content_lines(text):
        if name == "begin":
            open_components.append(_Component(value.strip().lower()))
            if len(open_components) > MAX_NESTING:
                raise too_deep()
            if len(open_components) <= 2:
                components.append(open_components[-1])
        elif name == "end":
            del open_components[-1:]
        elif len(open_components) > 2:
            open_components[1].properties.append(_property(f"{open_components[-1].name} {name}", parameters, value))
        elif open_components:
            open_components[-1].properties.append(_property(name, parameters, value))
    if open_components:
        raise Unreadable("The calendar is cut short, or one of its parts has no END line.", code="invalid_calendar")
    return components


def _content_lines(text: str) -> Iterator[tuple[str, str, str]]:
    """Each property's name, parameters and value. A line that is no property is kept as "text"."""
    content = _LINE_END.split(text, MAX_CALENDAR_LINES)
    if len(content) > MAX_CALENDAR_LINES:
        raise TooLarge(f"The calendar has more than {MAX_CALENDAR_LINES:,} lines. Watch a smaller one.")
    for line in filter(None, map(str.strip, content)):
        found = _PROPERTY.match(line)
        yield (found[1].lower(), found[2], found[3]) if found else ("text", "", line)


def _property(name: str, parameters: str, value: str) -> _Property:
    if "\\" in value:
        value = _ESCAPE.sub(lambda escape: " " if escape[1] in "nN" else escape[1], value)
    if name in _TIMES:
        value = _MOMENT.sub(_readable_moment, value)
    if not parameters:
        return _Property(name, squeeze(value))
    given = {key.lower(): text.strip('"') for key, text in _PARAMETER.findall(parameters) if key.lower() != "value"}
    value = squeeze(f"{value} {given.pop('tzid', '')}")
    return _Property(name, value, "".join(f" ({key}: {squeeze(text)})" for key, text in sorted(given.items())))


def _readable_moment(moment: re.Match[str]) -> str:
    year, month, day, hour, minute, second, utc = moment.groups()
    clock = f" {hour}:{minute}:{second}".removesuffix(":00") if hour else ""
    return f"{year}-{month}-{day}{clock}{' UTC' if utc else ''}"
