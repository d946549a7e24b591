"""Contents as plain text, with [-removed-] and [+added+] words."""

from __future__ import annotations

from pagewatch.notify.briefs.contents import LEADING_HEADING, NOT_ALL_SHOWN, Contents, Item
from pagewatch.notify.briefs.marked import Line

_SIGNS = {"added": "+", "removed": "-", "edited": "~", "moved": "Moved:"}
_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "[+{}+]"}


def as_text(contents: Contents) -> str:
    blocks = ["\n".join(filter(None, [contents.title, contents.period]))]
    if contents.leading:
        leading = (f"{n}. {item.name}: {item.paragraphs[0]}" for n, item in enumerate(contents.leading, 1))
        blocks += [_heading(LEADING_HEADING), "\n".join(leading)]
    for section in contents.sections:
        blocks += [_heading(section.heading) if section.heading else "", *map(_item, section.items)]
    closing = contents.closing_link
    if notes := [*contents.notes, *([f"{closing.text}: {closing.url}"] if closing else [])]:
        blocks.append("\n".join(["-- ", *notes]))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _heading(text: str) -> str:
    return f"{text}\n{'=' * min(len(text), 60)}"


def _item(item: Item) -> str:
    change = [*map(_line, item.lines), *([] if item.is_whole else [f"  {NOT_ALL_SHOWN}"])]
    blocks = [
        [f"{item.name} ({item.label.lower()}, {item.time})", *item.paragraphs],
        change,
        [f"{link.text}: {link.url}" for link in item.links],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _line(line: Line) -> str:
    if line.kind == "edited":
        return "  ~ " + "".join(_MARKS[words.kind].format(words.text) for words in line.words)
    text = "".join(words.text for words in line.words)
    return f"  In {text}:" if line.kind == "place" else f"  {_SIGNS[line.kind]} {text}"
