"""Everything that the commands print goes through here, so that no page's text can drive the terminal."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

# Control characters, and the marks that reverse the direction of text and so can make it read as something else.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "dim": {"dim": True},
    "good": {"fg": "green"},
    "bad": {"fg": "red"},
    "warn": {"fg": "yellow"},
    "place": {"fg": "cyan"},
    "good word": {"fg": "green", "reverse": True},
    "bad word": {"fg": "red", "reverse": True},
}
_NARROWEST_COLUMN = 12

Span = str | tuple[str, str]
"""Text, or text and the name of its style."""


def say(*spans: Span, aside: bool = False) -> None:
    """Print one line. An aside goes to standard error, and so stays out of what a script reads."""
    say_lines([spans], aside=aside)


def say_lines(lines: Sequence[Sequence[Span]], *, aside: bool = False) -> None:
    colour = in_colour(aside=aside)
    text = "".join("".join(_painted(span, colour) for span in line) + "\n" for line in lines)
    click.echo(text, nl=False, err=aside, color=True)


def say_json(data: object, *, indent: int | None = 2) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=indent)
    say(_CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text))


def in_colour(*, aside: bool = False) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    stream = sys.stderr if aside else sys.stdout
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def table(headings: Sequence[str], rows: Sequence[Sequence[Span]], *, shrink: Sequence[int] = ()) -> None:
    """Print each row on one line. On a terminal, the columns in `shrink` are cut to fit it; in a pipe, nothing is."""
    cells = [[(heading, "bold") for heading in headings]] if headings else []
    cells += [[(one_line(text), style) for text, style in map(_parts, row)] for row in rows]
    widths = [max(_width(text) for text, _ in column) for column in zip(*cells, strict=True)]
    excess = sum(widths) + 2 * (len(widths) - 1) - shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
    for _ in range(excess if shrink else 0):
        widest = max(shrink, key=widths.__getitem__)
        widths[widest] -= widths[widest] > _NARROWEST_COLUMN

    def fitted(text: str, column: int) -> str:
        width = widths[column]
        if _width(text) > width:
            from rich.cells import set_cell_size

            text = set_cell_size(text, width - 1) + "…"
        return text if column == len(widths) - 1 else text + " " * (width + 2 - _width(text))

    say_lines([[(fitted(text, column), style) for column, (text, style) in enumerate(row)] for row in cells])


def _width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


@contextmanager
def progress(label: str) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal. What it yields takes the work done, any total and any detail."""
    if not sys.stderr.isatty():
        yield lambda done, total, detail="": None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, detail="": bar.update(task, completed=done, total=total, description=detail)


def one_line(text: str) -> str:
    return _inert(" ".join(text.split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _parts(span: Span) -> tuple[str, str]:
    return (span, "") if isinstance(span, str) else span


def _painted(span: Span, colour: bool) -> str:
    text, style = _parts(span)
    return click.style(_inert(text), **_STYLES[style]) if colour and style else _inert(text)


def _inert(text: str) -> str:
    """Each control character becomes its picture, such as ␛, or � where Unicode has none."""
    return _CONTROL.sub(lambda control: chr(0x2400 + ord(control[0])) if control[0] < " " else "\ufffd", text)
