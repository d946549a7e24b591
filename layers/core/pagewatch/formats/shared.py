"""What the readers of several formats share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from w3lib.encoding import html_encoding, to_unicode

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.errors import Unreadable
from pagewatch.formats.rule_names import FILE_DETAILS

PROLOG = re.compile(
    r"(?:[\s\ufeff]++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)++", re.DOTALL | re.IGNORECASE
)
"""What may stand before an XML document's root element."""

_MAX_LABEL = 60
_META = re.compile(rb"<[Mm][Ee][Tt][Aa]")


class LeftOut(NamedTuple):
    """What a reader yields, among its lines, for text that a noise rule kept out of them."""

    rule: str
    text: str


def beside_the_text(lines: Iterable[str], settings: TextSettings) -> Iterator[str | LeftOut]:
    """For lines that describe what a file holds beside its text. A change in them alone is a quiet one."""
    return (LeftOut(FILE_DETAILS, line) if settings.applies(FILE_DETAILS) else line for line in lines)


def decode(document: Document) -> str:
    """The body as text. Any `<meta charset>` is disregarded, since here it belongs to HTML that the document quotes."""
    encoding = html_encoding(document.content_type, _META.sub(b"", document.body), url=document.url)
    return to_unicode(document.body, encoding).removeprefix("\ufeff")


def squeeze(text: str) -> str:
    return " ".join(text.split())


def row_line(row: Iterable[str]) -> str:
    """One row of a markdown table, without the empty cells at its end. An empty row gives ""."""
    cells = [squeeze(cell).replace("|", r"\|") for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return f"| {' | '.join(cells)} |" if cells else ""


def table_lines(rows: Iterable[list[str]]) -> Iterator[str]:
    """A markdown table. Its header is the first row that fills several cells, since a title may stand above it."""
    has_header = False
    for row in rows:
        if line := row_line(row):
            yield line
            if not has_header and sum(map(bool, row)) > 1:
                has_header = True
                yield "|" + " --- |" * (line.count(" | ") + 1)


def label(name: str) -> str:
    """A record's name, as it stands in the path of each of its values."""
    if not name.isprintable():
        name = "".join(c if c.isprintable() else " " for c in name[: _MAX_LABEL + 1])
    name = squeeze(name)
    return f"[{name}]" if len(name) <= _MAX_LABEL else f"[{name[:_MAX_LABEL]}…]"


def ignored_selectors(settings: TextSettings) -> list[str]:
    return settings.ignore.selectors if settings.ignore else []


def no_match(message: str) -> Unreadable:
    return Unreadable(message, code="selector_no_match")


def refuse_selectors(settings: TextSettings, what: str) -> None:
    if settings.selector or ignored_selectors(settings):
        setting = "selector" if settings.selector else "ignore.selectors"
        raise no_match(f"{setting} cannot apply, as the response is {what}. Remove it, or check the url.")
