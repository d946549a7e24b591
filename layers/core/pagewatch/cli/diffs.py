"""A unified diff in colour, with the changed words picked out."""

from __future__ import annotations

from itertools import chain, pairwise

from pagewatch.cli.terminal import Span, in_colour, say, say_lines

# Where less than this share of the shorter line is kept, nearly every word would be marked, so none is.
_LEAST_SHARE_KEPT = 0.25
_LINE_STYLES = {"@": "place", " ": "dim", "-": "bad", "+": "good"}


def show_diff(unified: str) -> None:
    if not in_colour():
        say(unified)
        return
    from pagewatch.diff.pairing import pair_unified

    marked: dict[str, list[Span]] = {}
    for row in pair_unified(unified).changes:
        kept = len(row.new_line) - sum(span.new_end - span.new_start for span in row.spans)
        if row.spans and kept >= _LEAST_SHARE_KEPT * min(len(row.old_line), len(row.new_line)):
            marked[f"-{row.old_line}"] = _marked("-", row.old_line, [span[:2] for span in row.spans])
            marked[f"+{row.new_line}"] = _marked("+", row.new_line, [span[2:4] for span in row.spans])
    say_lines([marked.get(line) or [(line, _LINE_STYLES.get(line[:1], ""))] for line in unified.split("\n")])


def _marked(sign: str, line: str, words: list[tuple[int, int]]) -> list[Span]:
    style = _LINE_STYLES[sign]
    cuts = pairwise([0, *chain.from_iterable(words), len(line)])
    pieces = ((line[start:end], f"{style} word" if n % 2 else style) for n, (start, end) in enumerate(cuts))
    return [(sign, style), *(piece for piece in pieces if piece[0])]
