"""An event in words, for people: the text that chat services, channels and the feed share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os.path import commonprefix
from urllib.parse import quote

from pagewatch.diff.importance import ranked_changes, ranking
from pagewatch.diff.marks import links, plain
from pagewatch.diff.pairing import Row, pair_unified
from pagewatch.diff.passages import MAX_READ
from pagewatch.domain.base import Json
from pagewatch.domain.event import Change, Event, PageChange
from pagewatch.domain.event_types import EVENT_TYPES
from pagewatch.domain.look import only_restates, parts_beyond

# Lengths are in UTF-16 units, which is the strictest way that any service counts them.
# A message within all of these limits fits each field of every service in chat.py.
MAX_TITLE = 150
MAX_PARAGRAPH = 300
MAX_LINE = 300
MAX_DETAIL = 2_000
MAX_LINES = 20
MAX_LINK = 1_100
_MAX_DASHBOARD_LINK = 250
_MAX_PARTS = 10

NOT_A_CHANGE = "Not a change"

_LEAD = 60  # A long line keeps this many characters before its first difference.
MORE = "… and more; the job's history has the rest."

# These are control characters, direction overrides, and characters that XML or UTF-8 cannot carry.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Each of these starts a mention, a link, a tag, a card's template or a code fence in one service or another.
_CHAT_SYNTAX = re.compile(r"@(?=\S)|:(?=//)|(?<=\w)\.(?=[^\W\d]{2})|<(?=[!@#/\w])|\](?=\()|\{(?=\{)|`")
_USERINFO = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True, slots=True)
class Message:
    """Plain text with no line breaks. Each of `lines` is part of the change, and starts with +, -, ~ or …."""

    title: str
    paragraphs: list[str]
    lines: list[str]
    link: str | None
    dashboard_link: str | None = None
    dismiss_link: str | None = None

    def as_text(self) -> str:
        links = [self.link, self.dashboard_link, self.dismiss_link and f"{NOT_A_CHANGE}: {self.dismiss_link}"]
        return "\n\n".join(filter(None, [*self.paragraphs, "\n".join(self.lines), *links]))


@dataclass(frozen=True, slots=True)
class Headline:
    """An event in one line, for a message that holds several."""

    job_id: str
    name: str
    news: str
    link: str | None
    group: str | None = None


def describe(event: Event, *, inert: bool) -> Message:
    """With `inert`, zero-width spaces keep the text from becoming a mention or a link wherever it is posted."""
    shown = partial(_shown, inert=inert)
    paragraphs = [_news(event), event.judgment and event.judgment.reason, event.note]
    diff_text = event.diff.text if event.diff else ""
    lines: Iterator[str]
    lines = map(_change_line, ranked_changes(event.changes)) if event.changes else _diff_lines(diff_text)
    if event.pages:
        lines = map(_page_line, event.pages)
    elif event.visual:
        lines = _with_parts(event, lines)
    return Message(
        title=shown(f"{EVENT_TYPES[event.type].label}: {page_name(event)}", MAX_TITLE),
        paragraphs=[shown(text, MAX_PARAGRAPH) for text in paragraphs if text],
        lines=_lines_that_fit(
            [shown(line, MAX_LINE) for line in islice(lines, MAX_LINES + 1)], cut=bool(event.truncated)
        ),
        link=_link(event.url),
        dashboard_link=_event_link(event),
        dismiss_link=_link(event.dismiss_url or "", _MAX_DASHBOARD_LINK),
    )


def headline(event: Event) -> Headline:
    """It links to the event in the dashboard, which has the diff, or else to the page."""
    news = _news(event) if event.changed else f"{EVENT_TYPES[event.type].label}: {_news(event)}"
    if event.repeats:
        news += f" (the same place alone, {event.repeats} times running)"
    link = _event_link(event) or _link(event.url)
    name = _shown(page_name(event), MAX_TITLE, inert=True)
    group = event.group and _shown(event.group, MAX_TITLE, inert=True)
    return Headline(event.job_id, name, _shown(news, MAX_PARAGRAPH, inert=True), link, group)


def _event_link(event: Event) -> str | None:
    """A target that asks for links which need no key gets those in place of the dashboard's."""
    return _link(event.share_url or event.dashboard_url or "", _MAX_DASHBOARD_LINK)


def _news(event: Event) -> str:
    return event.error or event.diff_summary or EVENT_TYPES[event.type].sentence


def page_name(event: Event) -> str:
    return event.name or _USERINFO.sub("", event.url, count=1).split("://", 1)[-1]


def _link(url: str, limit: int = MAX_LINK) -> str | None:
    link = quote(_USERINFO.sub("", printable(url), count=1), safe="%/:?#[]@!$&'()*+,;=")
    return link if len(link) <= limit and link.lower().startswith(("http://", "https://")) else None


def _shown(text: str, limit: int, *, inert: bool) -> str:
    text = printable(text[: limit + 1])
    return cut_text(_CHAT_SYNTAX.sub("\\g<0>\u200b", text) if inert else text, limit)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def utf16_size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def cut_text(text: str, limit: int) -> str:
    if utf16_size(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"


def _lines_that_fit(lines: list[str], *, cut: bool) -> list[str]:
    kept = lines[:MAX_LINES]
    while utf16_size("\n".join(kept)) > MAX_DETAIL:
        kept.pop()
    return [*kept, MORE] if cut or len(kept) < len(lines) else kept


def _diff_lines(diff_text: str) -> Iterator[str]:
    """The changed lines in the order of the summary. An old line is followed by its new one, so a cut keeps both."""
    pairing = pair_unified(diff_text, MAX_READ)
    ranked = [row for _, passage in ranking(pairing).passages for row in passage.rows]
    # Lines that only moved are shown when nothing else happened.
    for row in ranked or pairing.changes:
        if row.kind == "moved":
            yield f"~ {plain(row.new_line)}"
            continue
        old, new = compared_words(row)
        yield from (f"{sign} {words}" for sign, words in zip("-+", _from_difference(old, new), strict=True) if words)


def compared_words(row: Row) -> tuple[str, str]:
    """The old line and the new as plain words, with their links' addresses where no word tells them apart."""
    old, new = plain(row.old_line), plain(row.new_line)
    if old == new:
        return _with_targets(row.old_line, row.new_line), _with_targets(row.new_line, row.old_line)
    return old, new


def _with_parts(event: Event, text_lines: Iterator[str]) -> Iterator[str]:
    """Each part that looks different and that the summary has no room for, and then any change in the text."""
    untold = parts_beyond(cut_text(_news(event), MAX_PARAGRAPH), event.visual)
    yield from (f"~ {summary}" for summary in untold[:_MAX_PARTS])
    if len(untold) > _MAX_PARTS:
        yield "… and more parts that look different"
    if not only_restates(event.diff.text if event.diff else "", event.diff_summary, event.visual):
        yield from text_lines


def _with_targets(line: str, other: str) -> str:
    """A line's words, and the addresses in it that the other line lacks."""
    shared = {link.target for link in links(other)}
    return " ".join([plain(line), *(link.target for link in links(line) if link.target not in shared)]).strip()


def _page_line(page: PageChange) -> str:
    sign = {"added": "+", "removed": "-"}.get(page.change_type, "~")
    return f"{sign} {page_label(page)}: {page.diff_summary}"


def page_label(page: PageChange) -> str:
    others = f" and {page.count - 1:,} more" if page.count else ""
    return f"/{page.url.split('/', 3)[-1]}{others}"


def _change_line(change: Change) -> str:
    if change.record is not None:
        text = value_text(change.record)
    else:
        label = f"{change.record_id}, {change.field}" if change.record_id else change.field
        if change.change_type == "modified":
            old, new = _from_difference(value_text(change.old_value), value_text(change.new_value))
            return f"~ {label}: {cut_text(printable(old), 2 * _LEAD)} → {new}"
        text = f"{label}: {value_text(change.new_value if change.change_type == 'added' else change.old_value)}"
    return f"{'+' if change.change_type == 'added' else '-'} {text}"


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Drop a long common start, because cutting the line to length would otherwise cut off the change."""
    same = len(commonprefix([old, new]))  # noqa: RUF071 - characters, not path parts
    if same < 1.5 * _LEAD:
        return old, new
    start = old.find(" ", same - _LEAD, same) + 1 or same - _LEAD
    return f"…{old[start:]}", f"…{new[start:]}"


def value_text(value: Json) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {value_text(part)}" for name, part in value.items() if part not in (None, []))
    if isinstance(value, list):
        return ", ".join(map(value_text, value)) or "(none)"
    if value is None or value == "":
        return "(none)"
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
