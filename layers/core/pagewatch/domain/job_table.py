"""A list of URLs, or a spreadsheet's CSV with any delimiter, title rows and empty rows."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from pagewatch.domain.imported import MAX_JOBS, ImportedFile, ImportedJob, check_count
from pagewatch.domain.job import JobOptions
from pagewatch.domain.setting import Setting, settings_of
from pagewatch.domain.spelling import seconds, target, ungrouped
from pagewatch.errors import BadRequest

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 100_000  # Under the csv module's limit for one cell.
MAX_COLUMNS = 500

_DELIMITERS = "\t;,|"
_HEADINGS = {
    "url": ("url", "urls", "link", "links", "address", "page", "website", "site", "uri", "href"),
    "name": ("title", "label", "page name", "page title"),
    "tags": ("tag",),
    "every": ("every", "interval", "interval seconds", "frequency"),
    "selector": ("css", "css selector"),
    "notification": ("notification", "notify", "webhook"),
    "id": ("id",),
}
COLUMNS = {name: setting for name, setting in settings_of(JobOptions).items() if setting.is_column}
"""The plain settings. A column is headed by a setting's name or its label, or as in `_HEADINGS`."""
_WORD = re.compile(r"[^\W_]+")
_MEANING = {
    **{" ".join(_WORD.findall(text.casefold())): name for name, each in COLUMNS.items() for text in (name, each.label)},
    **{heading: setting for setting, headings in _HEADINGS.items() for heading in headings},
}
_WITH_SCHEME = re.compile(r"<?(?:http|webcal|feed)s?://\S+", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"(?:(?:[\w-]+\.)+[^\W\d_]{2,}|\d+(?:\.\d+){3}|localhost)(?::\d+)?(?:[/?#]\S*)?")
_LINK = re.compile(r"\[(.*)\]\((https?://\S+)\)", re.IGNORECASE)
_MAX_LINES_NAMED = 20
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class _Layout(NamedTuple):
    delimiter: str
    url_column: int
    header: _Row | None
    evidence: tuple[bool, bool, int, int]
    """To choose among delimiters: whether headings are known, whether there are any, rows with a URL, and columns."""


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would otherwise run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(text: str, name: str) -> ImportedFile:
    """An entry for each row. A row that cannot be a job has a `fault`, and rows that were passed over are in `notes`.

    Raises BadRequest only if the text as a whole cannot be read. Its message starts with `name` where that fits.
    """
    if not text.strip():
        raise BadRequest(f"{name} is empty. Give one URL a line, or a CSV with a url column.")
    samples = {sign: islice(_rows(text[:SAMPLE_CHARACTERS], sign, strict=False), SAMPLE_ROWS) for sign in _DELIMITERS}
    layouts = [layout for delimiter, rows in samples.items() if (layout := _layout(list(rows), delimiter))]
    if not layouts:
        raise BadRequest(
            f"{name} has no URL in its first {SAMPLE_ROWS} rows. Give one URL a line, a CSV with a url column, "
            "or YAML or JSON with nothing before it."
        )
    layout = max(layouts, key=lambda layout: layout.evidence)
    if not layout.header:
        layout = _without_header(text, layout, name)
    try:
        rows = list(islice(_rows(text, layout.delimiter, strict=True), MAX_JOBS + 1))
    except csv.Error as error:
        raise BadRequest(f"{name}, {error}. Check its quotes and delimiters.") from None
    check_count(len(rows), name)
    return _source(rows, layout, "line")


def from_cells(cells: Sequence[Sequence[str]], row_word: str) -> ImportedFile | None:
    """As `from_text`, for rows that are already split. None if they have no URL."""
    rows = [_Row(number, _tidy(row)) for number, row in enumerate(cells, 1)]
    layout = _layout(rows[:SAMPLE_ROWS], "")
    return _source(rows, layout, row_word) if layout else None


def _tidy(cells: Sequence[str]) -> list[str]:
    return [cell.strip().strip("\0\u200b\ufeff") for cell in cells[:MAX_COLUMNS]]


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[_Row]:
    """The rows that are not empty. Without `strict` nothing is refused, so a sample can be tried with any delimiter."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error("a quoted cell runs on over rows with URLs")
            if strict and any(map(str.strip, cells[MAX_COLUMNS:])):
                raise csv.Error(f"more than {MAX_COLUMNS} columns")
            if any(map(str.strip, cells)):
                yield _Row(line, _tidy(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from None


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Whether the last cell holds what look like further rows with URLs, as it does after a quote left open."""
    later = [line.split(delimiter) for line in cells[-1].splitlines()[1:]]
    return any(len(row) >= len(cells) and any(map(_WITH_SCHEME.match, row)) for row in later)


def _layout(rows: list[_Row], delimiter: str) -> _Layout | None:
    """How the file reads with this delimiter. The URL column is found by its content, so any language will do."""
    votes: Counter[int] = Counter()
    for row in rows:
        votes.update({column: _url_score(cell) for column, cell in enumerate(row.cells)})
    if not votes.total():
        return None
    column = votes.most_common(1)[0][0]
    data = [row for row in rows if _url_score(row[column])]
    width = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    above = [row for row in rows if row.line < data[-1].line and not any(map(_WITH_SCHEME.match, row.cells))]
    header = next((row for row in above if "url" in map(_meaning, row.cells)), None)
    if header and (len(header.cells) > 1 or width == 1):
        named = {at: cell.casefold() for at, cell in enumerate(header.cells) if _meaning(cell) == "url" and votes[at]}
        column = min(named, key=lambda at: (named[at] != "url", -votes[at]), default=column)
    else:
        tops = [row for row in above if row.line < data[0].line and row[column] and len(row.cells) >= width > 1]
        header = next((row for row in reversed(tops) if sum(map(bool, row.cells)) > 1), None)
    known = header is not None and any(map(_meaning, header.cells))
    return _Layout(delimiter, column, header, (known, header is not None, len(data), width))


def _without_header(text: str, layout: _Layout, name: str) -> _Layout:
    """A URL may itself hold a comma or a semicolon, so lines that are whole URLs are not split."""
    lines = [
        line.strip()
        for line in text[:SAMPLE_CHARACTERS].splitlines()
        if _url_score(line.strip().partition(layout.delimiter)[0])
    ]
    if layout.url_column or not all(_url_score(line) and not line.endswith(layout.delimiter) for line in lines):
        return layout
    if all(layout.delimiter in line for line in lines):
        raise BadRequest(
            f'Every line of {name} has a "{layout.delimiter}", which may end the URL or be part of it. '
            f'Add a first line: "url" if the lines are whole URLs, or headings such as "url{layout.delimiter}name".'
        )
    return layout._replace(delimiter="\t")


def _url_score(cell: str) -> int:
    """How much the cell looks like a URL. A scheme counts three times as much as a name such as Booking.com.

    A link counts twice as much, so a column of URLs is preferred to a column of names that link somewhere.
    """
    if _WITH_SCHEME.fullmatch(cell):
        return 3
    return 2 if _LINK.fullmatch(cell) else 1 if _WITHOUT_SCHEME.fullmatch(cell) else 0


def _meaning(heading: str) -> str | None:
    words = _WORD.findall(heading.casefold())
    return _MEANING.get(" ".join(words)) or ("url" if words[-1:] == ["url"] and len(words) == 2 else None)


def _source(rows: list[_Row], layout: _Layout, row_word: str) -> ImportedFile:
    header = layout.header or _Row(0, [])
    columns = {"url": layout.url_column}
    for column, heading in enumerate(header.cells):
        if (meaning := _meaning(heading)) and column != layout.url_column:
            columns.setdefault(meaning, column)
    first = header.line or next(row.line for row in rows if _url_score(row[layout.url_column])) - 1
    # A first row with a mistyped address looks like headings, so headings that mean nothing are mentioned too.
    understood = header if any(map(_meaning, header.cells)) else None
    passed_over = [row for row in rows if row.line <= first and row != understood and not _is_comment(row, layout)]
    rows = [row for row in rows if row.line > first and row.cells != header.cells and not _is_comment(row, layout)]
    unread = {column for row in rows for column, cell in enumerate(row.cells) if cell} - set(columns.values())
    names = [f'"{header[column]}"' if header[column] else f"column {column + 1}" for column in sorted(unread)[:50]]
    known = ", ".join(_HEADINGS | COLUMNS)
    notes = [f"Not carried over: {', '.join(names)}. The headings read are {known}."] if names else []
    if passed_over:
        notes.append(_passed_over(passed_over, row_word))
    return ImportedFile([_entry(row, columns, row_word) for row in rows], notes=notes)


def _passed_over(rows: list[_Row], row_word: str) -> str:
    """The rows are not quoted, since a mistyped address may hold a password."""
    numbers = ", ".join(str(row.line) for row in rows[:_MAX_LINES_NAMED])
    more = f" and {len(rows) - _MAX_LINES_NAMED} more" if len(rows) > _MAX_LINES_NAMED else ""
    return f"Taken for a title or headings, and not for a page to watch: {row_word} {numbers}{more}."


def _is_comment(row: _Row, layout: _Layout) -> bool:
    return row[0].startswith(("#", "```")) and not _url_score(row[layout.url_column])


def _value(cell: str, setting: Setting) -> str | list[str]:
    """A list has one item on each line of its cell. A number or a yes is read when the job is validated."""
    if setting.kind == "number":
        return ungrouped(cell)
    if setting.kind == "lines":
        return [line.strip() for line in cell.splitlines() if line.strip()]
    return next((value for value, words in setting.choices.items() if cell.lower() in (value, words.lower())), cell)


def _entry(row: _Row, columns: dict[str, int], row_word: str) -> ImportedJob:
    cells = {setting: row[column] for setting, column in columns.items()}
    cells = {setting: cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for setting, cell in cells.items()}
    url, every, targets = cells.pop("url"), cells.pop("every", ""), cells.pop("notification", "")
    if link := _LINK.fullmatch(url):
        url, cells["name"] = link[2], cells.get("name") or ("" if _url_score(link[1]) else link[1])
    elif link := _LINK.fullmatch(cells.get("name", "")):
        cells["name"] = link[1]
    entry = ImportedJob(f"{row_word} {row.line}", id=cells.pop("id", None))
    tags = [tag.strip() for tag in re.split("[,;|]", cells.pop("tags", "")) if tag.strip()]
    entry.set(name=" ".join(cells.pop("name", "").split()), tags=tags)
    entry.set(**{name: _value(cell, COLUMNS[name]) for name, cell in cells.items()})
    if not _url_score(url) and not (len(row.cells) > 1 and _WITH_SCHEME.match(url) and url.count("://") == 1):
        entry.fault = "no URL here; a URL starts with http:// or https:// or a host name, and has no spaces"
        return entry
    entry.set(url=url)
    try:
        entry.set(interval_seconds=every and seconds(every), notification=[target(text) for text in targets.split()])
    except BadRequest as error:
        entry.fault = error.message
    return entry
