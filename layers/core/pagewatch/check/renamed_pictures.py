"""Edits of a page's text that only give a picture another address. Its look says whether it is another picture."""

from __future__ import annotations

from collections.abc import Iterator

from pagewatch.diff.marks import links, without_targets
from pagewatch.edits.edit import Edit
from pagewatch.look.model import Look, file_key


def with_pictures_renamed(edits: list[Edit], old: Look, new: Look) -> Iterator[Edit]:
    """A picture that the look cannot judge, such as one beyond its end, is left to the text."""
    files = {part.source for part in (*old.parts, *old.slides)} - {""}
    is_judged = {
        part.file for part in new.parts if (part.grid and not part.moves and not part.rule) or part.source in files
    }
    is_judged |= {part.file for part in new.slides if old.slides}
    for edit in edits:
        if not edit.is_rewrite or without_targets(edit.old_line) != without_targets(edit.new_line):
            continue
        was, now = links(edit.old_line), links(edit.new_line)
        moved = [link for other, link in zip(was, now, strict=False) if link.target != other.target]
        if (
            len(was) == len(now)
            and moved
            and all(link.is_picture and file_key(link.target) in is_judged for link in moved)
        ):
            yield edit
