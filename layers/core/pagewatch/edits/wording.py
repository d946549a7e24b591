"""The rule `no-word-changed`: only order, case, punctuation, spacing, or a picture's host or format differs."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, starmap, zip_longest
from operator import ne
from urllib.parse import urlsplit

from pagewatch.diff.likeness import SHORT_LINE
from pagewatch.diff.marks import HEADING, Link, cells, is_decoration, links, plain, without_links
from pagewatch.edits.edit import Edit
from pagewatch.edits.version import Version
from pagewatch.page.html import flags

RULE = "no-word-changed"

# In and before a figure, every mark counts: 1.5 is not 15, and -5 is not 5. So does the case of a code such as 4xB.
_NUMBER = r"(?:(?<!\w)[-−.])?[A-Za-z]*\d[A-Za-z\d]*(?:[.,:/][A-Za-z\d]+)*"
_GRADE = r"(?<!\w)[A-Z]{1,3}[-−#](?!\w)"
_UNIT = r"(?<=\d )(?i:[kmgt][bw](?:ps|h)?)(?!\w)"  # 5 MB is eight times 5 Mb.
_FIGURE = re.compile(f"({_NUMBER}|{_GRADE}|{_UNIT})")
_MEANINGFUL_MARKS = frozenset("%‰&@*†‡")
_MEDIA_FORMAT = re.compile(r"(?:\.(?:jpe?g|png|gif|webp|avif|svg|mp4|webm))+\Z", re.IGNORECASE)
_ITEM = re.compile(r"\s+|[-*+|] ")


def with_no_word_changed(edits: list[Edit], old: Version, new: Version) -> Iterator[Edit]:
    """Neighbouring lines are also read as one, since a paragraph may have been split or joined."""
    moves = [edit for edit in edits if edit.is_move]
    if moves and _only_reorders(moves, old, new):
        yield from moves
    for _, group in groupby((edit for edit in edits if not edit.is_move), lambda edit: edit.run):
        run = list(group)
        if len(run) > 1 and _say_the_same((edit.old_line for edit in run), (edit.new_line for edit in run)):
            alike = run
        else:
            alike = [edit for edit in run if edit.is_rewrite and _is_same_line(edit.old_line, edit.new_line)]
        yield from (edit for edit in alike if not _is_code(edit, new))


def _is_same_line(old: str, new: str) -> bool:
    if _say_the_same([old], [new]):
        return True
    # Links may swap places in their line, as tags do. Words and cells may not: "A beat B" is not "B beat A".
    old_links, new_links = (sorted((link.text, link.target) for link in links(text)) for text in (old, new))
    return (
        bool(old_links)
        and old_links == new_links
        and not (cells(old) or _letters(without_links(old)[0]) or _letters(without_links(new)[0]))
    )


def _say_the_same(old: Iterable[str], new: Iterable[str]) -> bool:
    old, new = list(old), list(new)
    if not _have_the_same_letters(old, new):
        return False
    old_links, new_links = (links("\n".join(lines)) for lines in (old, new))
    return len(old_links) == len(new_links) and all(
        was.target == now.target or _is_same_picture(was, now) for was, now in zip(old_links, new_links, strict=True)
    )


def _have_the_same_letters(old: list[str], new: list[str]) -> bool:
    """Most edits do change a word, so this reads no further than the first difference."""
    if len(old) == len(new) == 1 and (was := cells(old[0])) and len(was) == len(now := cells(new[0])):
        return all(one == other or _letters(one) == _letters(other) for one, other in zip(was, now, strict=True))
    old_letters, new_letters = (chain.from_iterable(map(_letters, lines)) for lines in (old, new))
    return not any(starmap(ne, zip_longest(old_letters, new_letters)))


def _letters(line: str) -> str:
    """All that a line says: its letters, figures and symbols, and the cell that each stands in."""
    if row := cells(line):
        return "|".join(map(_letters, row))
    parts = _FIGURE.split(unicodedata.normalize("NFKC", plain(line)).replace("–", "-"))
    return "".join(f"<{part}>" if index % 2 else _said(part.casefold()) for index, part in enumerate(parts))


def _said(text: str) -> str:
    return text.translate({ord(character): None for character in set(text) if not _is_said(character)})


def _is_said(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character)[0] in "MS" or character in _MEANINGFUL_MARKS


def _is_same_picture(old: Link, new: Link) -> bool:
    """A film counts too. Another host may add folders, and sign the address in its query.

    On one host, or with no file's name, the query may be what names the picture.
    """
    try:
        was, now = urlsplit(old.target), urlsplit(new.target)
    except ValueError:
        return False
    (old_name, is_file), (new_name, is_still_file) = (_MEDIA_FORMAT.subn("", address.path) for address in (was, now))
    if not ((old.is_picture and new.is_picture) or (is_file and is_still_file)):
        return False
    if was.netloc == now.netloc or not is_file:
        return (old_name, was.query) == (new_name, now.query)
    return old_name.endswith(new_name) or new_name.endswith(old_name)


def _is_code(edit: Edit, new: Version) -> bool:
    element = None if edit.new is None else new.element(edit.new)
    return "`" in edit.new_line or bool(element and element.within & flags.VERBATIM)


def _only_reorders(moves: list[Edit], old: Version, new: Version) -> bool:
    """An item that goes from under "Open" to under "Closed" has not only moved. Nor has a price or a state."""
    was, now = _sections(old.lines), _sections(new.lines)
    in_both = set(old.lines) & set(new.lines)
    moved = {edit.new_line for edit in moves}
    for line in was.keys() & now.keys():
        sections = {*was[line], *now[line]}
        if sorted(was[line]) != sorted(now[line]) and sections - {""} <= in_both and moved & {line, *sections}:
            return False
    in_run = Counter(edit.run for edit in moves)
    return all(in_run[edit.run] > 1 or _has_a_name(edit.new_line) for edit in moves)


def _has_a_name(line: str) -> bool:
    """A short line that has moved by itself now speaks of something else."""
    return bool(len(line) > SHORT_LINE or _ITEM.match(line) or HEADING.match(line) or links(line))


def _sections(lines: list[str]) -> dict[str, list[str]]:
    """For each line, what it stands under at each of its occurrences: its list's lead-in, or else its heading.

    A heading that is a link names an item, and not a section.
    """
    sections: dict[str, list[str]] = {}
    heading = lead_in = ""
    for line in lines:
        if is_decoration(line):
            continue
        if HEADING.match(line) and "](" not in line:
            heading = lead_in = line
        elif _ITEM.match(line):
            sections.setdefault(line, []).append(lead_in)
        else:
            sections.setdefault(line, []).append(heading)
            lead_in = line
    return sections
