"""Write a page's model as markdown in which one edit changes one line.

It shows the state that a visitor sees: what is hidden, what is disabled, what icons say and how items are numbered.
Bold and italics are left out, because restyling is not news.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from pagewatch.diff.marks import HIDDEN_CLOSER, HIDDEN_OPENER
from pagewatch.page.html import flags, icons, media
from pagewatch.page.html.lines import PARAGRAPH, Lines
from pagewatch.page.html.list_numbers import ListNumbers
from pagewatch.page.html.model import BREAK, Element, Model
from pagewatch.page.html.targets import Targets
from pagewatch.page.html.written import Extent, Row, Written

_NOTES = {0: "", flags.DISABLED: "(disabled)", flags.UNAVAILABLE: "(unavailable)"}
_STATED = flags.HIDDEN | flags.STRUCK | flags.UNUSABLE | flags.ICON
# Lists and quotes are indented by at most this many characters, however deep they nest.
_MAX_LEAD = 24
# A table with a cell larger than this only lays out the page.
_MAX_CELL_LINES = 12
_MAX_CELL_CHARACTERS = 2000
# A heading with more lines than this was never closed, and holds the rest of the page.
_MAX_HEADING_LINES = 3
# The place of a left-out element in its line is measured over this many pieces at most.
_PLACE_PIECES = 50

_ITEM_NUMBER = re.compile(r"[^\s>]+\. \Z")

Close = Callable[[], object]
"""Called after an element's content. An opener that returns None has dealt with the content itself."""


def markdown_of(model: Model, targets: Targets, roots: Iterable[Element], without: Iterable[Extent] = ()) -> Written:
    """The normalised markdown of some of a model's elements, without the given parts of them."""
    return _Writer(model, targets, _in_order(without), None).write(roots)


def part_of(whole: Written, roots: Iterable[Element], without: Sequence[Extent] = ()) -> Written:
    """Like `markdown_of`, for elements of what has been written, and with more left out.

    It copies the lines that it would write again, so it costs little.
    """
    cuts = _in_order([*whole.cuts, *without]) if without else whole.cuts
    return _Writer(whole.model, whole.targets, cuts, whole).write(roots)


def _in_order(extents: Iterable[Extent]) -> list[Extent]:
    """Each comes before those inside it."""
    return sorted(extents, key=lambda extent: (extent[0], -extent[1]))


def _nothing() -> None:
    pass


def _in_turn(closers: list[Close]) -> None:
    for close in reversed(closers):
        close()


class _Writer:
    """The methods named after elements are their openers, which `_BY_TAGS` lists."""

    def __init__(self, model: Model, targets: Targets, cuts: list[Extent], whole: Written | None) -> None:
        self.lines = Lines()
        self._written = Written(model, targets, cuts, self.lines, whole)
        self._model = model
        self._targets = targets
        self._cuts = cuts
        self._whole = whole
        self._stop = 0
        self._closers: list[Close] = []
        self._numbers: ListNumbers | None = None
        self._open_buttons = 0
        self._cells: list[Element] = []
        self._cell_ends: list[int] = []
        self._rows_seen = 0
        self._table_end = -1

    def write(self, roots: Iterable[Element]) -> Written:
        for root in roots:
            self._write_root(root)
        return self._written

    def _write_root(self, root: Element) -> None:
        lines = self.lines
        is_inside_hidden = root.parent is not None and root.parent.within & flags.HIDDEN
        if is_inside_hidden:
            lines.open_span(HIDDEN_OPENER, HIDDEN_CLOSER)
        at = root.start
        for start, end in self._cuts[bisect_left(self._cuts, (at,)) : bisect_left(self._cuts, (root.end,))]:
            if (at := self._write(at, start)) == start:
                self._written.places.append((len(lines.texts), len("".join(lines.pieces[-_PLACE_PIECES:]).strip())))
                if lines.pieces and self._model.pieces[start] is BREAK:
                    lines.pieces.append(" ")
                at = end
        self._write(at, root.end)
        if is_inside_hidden:
            lines.close_span()
        lines.end_line()

    def _write(self, at: int, stop: int) -> int:
        """Write the model's pieces from one place up to another, and return the place that was reached."""
        source, marks, closers, lines = self._model.pieces, self._model.marks, self._closers, self.lines
        pieces, end_line = lines.pieces, lines.end_line
        pauses, texts, whole = self._written.pauses, lines.texts, self._whole
        self._stop = stop
        while at < stop:
            piece = source[at]
            if piece is BREAK:
                if pieces:
                    end_line()
                if closers or lines.spans:
                    pass
                elif whole is None:
                    pauses[at] = len(texts)
                elif at in whole.pauses:
                    at = self._copy(whole, at, stop)
            else:
                if not pieces:
                    lines.origin = at
                if piece:
                    pieces.append(piece)
                elif element := marks.get(at):
                    opener = _Writer._open_in_state if element.flags & _STATED else _OPENERS.get(element.tag, _plain)
                    if close := opener(self, element):
                        closers.append(close)
                    else:
                        at = element.end - 1
                elif at in marks:
                    closers.pop()()
            at += 1
        return at

    def _copy(self, whole: Written, at: int, stop: int) -> int:
        """Take the lines from one pause to the last before `stop`, and return the place of that one."""
        first, leads = whole.pauses[at], self.lines.leads
        # Whether a list goes on from the line before depends on that line's lead.
        if (leads[-1] if leads else PARAGRAPH) != (whole.lines.leads[first - 1] if first else PARAGRAPH):
            return at
        end = whole.last_pause_before(stop)
        self.lines.copy(whole.lines, first, whole.pauses[end])
        return end

    def _is_left_out(self, element: Element) -> bool:
        at = bisect_left(self._cuts, (element.start,))
        return at < len(self._cuts) and self._cuts[at][0] == element.start and self._cuts[at][1] >= element.end

    def _open_in_state(self, element: Element) -> Close | None:
        lines, state = self.lines, element.flags
        closers: list[Close] = []
        if note := _NOTES[state & flags.UNUSABLE]:
            if element.tag != "input":
                closers.append(partial(lines.annotate, note, len(lines.texts), len(lines.pieces)))
            elif element.get("type").lower() == "radio" and not state & flags.LABELLED:
                lines.pieces.append(f" {note} ")
        if state & flags.HIDDEN and lines.open_span(HIDDEN_OPENER, HIDDEN_CLOSER):
            closers.append(lines.close_span)
        if state & flags.STRUCK:
            closers.append(self.span(element, "~~"))
        if state & flags.ICON:
            self._icon(element)
        if close := _OPENERS.get(element.tag, _plain)(self, element):
            return partial(_in_turn, [*closers, close])
        _in_turn(closers)
        return None

    def _icon(self, element: Element) -> None:
        """An icon in a button names what the button does, which is not a state."""
        if self._open_buttons:
            return
        lines = self.lines
        in_link = bool(lines.spans) and any(span.opener == "[" for span in lines.spans)
        in_list = lines.usual_lead != PARAGRAPH or bool(self._cell_ends)
        if text := icons.icon(element, in_link=in_link, in_list=in_list):
            lines.pieces.append(f" {text} ")

    def drawing(self, element: Element) -> None:
        if text := media.drawing(element.node):
            self.lines.pieces.append(text)
        else:
            self._icon(element)

    def leaf(self, element: Element, read: Callable[[Element, Targets], str]) -> None:
        if text := read(element, self._targets):
            self.lines.pieces.append(text)

    def link(self, element: Element) -> Close | None:
        url = self._targets.absolute(element.attributes.get("href"))
        if not url:
            return _nothing
        lines = self.lines
        if lines.pieces and lines.pieces[-1][-1:] == ")":
            lines.pieces.append(" ")  # Neighbouring links read alike whether or not the markup is minified.
        text = self._model.pieces[element.start + 1]
        if element.end == element.start + 3 <= self._stop and text and text == text.strip():
            lines.pieces.append(f"[{text}]({url})")  # Most links hold only text, and need no span.
            return None
        return partial(self._close_link, element, url) if lines.open_span("[", f"]({url})") else _nothing

    def _close_link(self, element: Element, url: str) -> None:
        if not self.lines.close_span():
            self.lines.pieces.append(f" [{media.label(element)}]({url}) ")

    def span(self, _element: Element, mark: str) -> Close:
        return self.lines.close_span if not self.lines.verbatim and self.lines.open_span(mark, mark) else _nothing

    def superscript(self, element: Element) -> Close:
        """Keeps 10<sup>12</sup> from reading as 1012."""
        pieces = self.lines.pieces
        if pieces and pieces[-1][-1:].isdigit() and self._model.pieces[element.start + 1][:1].isdigit():
            pieces.append("^")
        return _nothing

    def button(self, _element: Element) -> Close:
        self.lines.pieces.append(" ")
        self._open_buttons += 1
        return self._close_button

    def _close_button(self) -> None:
        self.lines.pieces.append(" ")
        self._open_buttons -= 1

    def option_group(self, element: Element) -> Close:
        self.lines.pieces.append(element.get("label"))
        self.lines.end_line()
        return _nothing

    def option(self, element: Element) -> None:
        lines = self.lines
        lead, lines.lead = lines.lead, "\n- "
        count = len(lines.texts)
        lines.pieces.append(element.get("label") or element.text)
        lines.end_line()
        if len(lines.texts) == count:
            lines.lead = lead

    def code_block(self, element: Element) -> Close:
        if self.lines.verbatim or not element.flags & flags.VERBATIM:
            return _nothing
        self.lines.start_code()
        return self.lines.end_code

    def heading(self, _element: Element, level: int) -> Close:
        return partial(self._close_heading, len(self.lines.texts), level)

    def _close_heading(self, start: int, level: int) -> None:
        lines = self.lines
        if 0 < len(lines.texts) - start <= _MAX_HEADING_LINES:
            # A heading that opens a numbered item takes the item's number, unless it has typed its own.
            number = None if lines.texts[start][0].isdigit() else _ITEM_NUMBER.search(lines.leads[start])
            origin = lines.origins[start]
            lines.add(f"{PARAGRAPH}{'#' * level} {number[0] if number else ''}", " ".join(lines.take(start)), origin)

    def listing(self, element: Element, ordered: bool) -> Close:
        close = partial(self._close_listing, self._numbers)
        self._numbers = ListNumbers(element, self._is_counted) if ordered else None
        return close

    def _close_listing(self, outer: ListNumbers | None) -> None:
        self._numbers = outer

    def _is_counted(self, item: Element) -> bool:
        return not item.flags & flags.HIDDEN and not self._is_left_out(item)

    def item(self, element: Element) -> Close:
        # The indent does not grow with the number, or an insertion would change the lines under the tenth item.
        if self._numbers is not None and self._is_counted(element):
            close = self._indent(f"{self._numbers.label(element)}. ", "   ")
        else:
            close = self._indent("- ", "  ")
        if (classes := element.attributes.get("class")) and (sign := icons.item_sign(classes)):
            self.lines.pieces.append(f"{sign} ")
        return close

    def quote(self, _element: Element) -> Close:
        return self._indent("> ", "> ")

    def _indent(self, first: str, others: str) -> Close:
        lines = self.lines
        outer = lines.usual_lead
        if outer != PARAGRAPH:
            lead = outer[:_MAX_LEAD]
        else:
            last = lines.leads[-1].lstrip("\n") if lines.leads else ""
            goes_on = last.startswith((first, others)) or (first[-2] == "." and _ITEM_NUMBER.match(last))
            lead = "\n" if goes_on else PARAGRAPH
        lines.lead = lead + first
        lines.usual_lead = ("\n" if lead == PARAGRAPH else lead) + others
        return partial(self._outdent, outer)

    def _outdent(self, lead: str) -> None:
        self.lines.lead = self.lines.usual_lead = lead

    def table(self, _element: Element) -> Close:
        self._table_end = -1
        return _nothing

    def row(self, element: Element) -> Close:
        self._rows_seen += 1
        close = partial(self._close_row, element, self._cells, self._cell_ends, self._rows_seen)
        self._cells, self._cell_ends = [], [len(self.lines.texts)]
        return close

    def cell(self, element: Element) -> Close:
        return partial(self._close_cell, element)

    def _close_cell(self, cell: Element) -> None:
        lines, ends = self.lines, self._cell_ends
        if ends and ends[-1] == len(lines.texts):
            lines.pieces.append(self._sign_of_cell(cell))
            lines.end_line()
        ends.append(len(lines.texts))
        self._cells.append(cell)

    def _sign_of_cell(self, cell: Element) -> str:
        """What a cell without text shows: a comparison table's tick or cross, or that a slot is booked."""
        icon = next(filter(icons.may_be_lone_icon, cell.subtree), None)
        if icon and not self._is_left_out(icon) and (sign := icons.lone_icon(icon)):
            return sign
        return icons.item_sign(cell.get("class")) or _NOTES[cell.flags & flags.UNUSABLE]

    def _close_row(self, row: Element, outer_cells: list[Element], outer_ends: list[int], number: int) -> None:
        """Join the row's lines into one, unless the table only lays out the page."""
        lines, elements, ends = self.lines, self._cells, self._cell_ends
        self._cells, self._cell_ends = outer_cells, outer_ends
        if number != self._rows_seen or len(ends) < 3 or ends[0] == ends[-1]:
            return
        cells = []
        for start, end in pairwise(ends):
            cell = " ".join(lines.texts[start:end])
            if end - start > _MAX_CELL_LINES or len(cell) > _MAX_CELL_CHARACTERS:
                return
            cells.append(cell.replace("|", "\\|").replace("\n", " "))
        lines.take(ends[0])
        text, origin = f"| {' | '.join(cells)} |", row.start + 1
        self._written.rows[origin] = Row(row, elements, cells)
        if self._table_end == len(lines.texts):
            lines.add("\n", text, origin)
        else:
            lines.add(PARAGRAPH, f"{text}\n|{' --- |' * len(cells)}", origin)
        self._table_end = len(lines.texts)


def _plain(_writer: _Writer, _element: Element) -> Close:
    return _nothing


_Opener = Callable[[_Writer, Element], Close | None]
_BY_TAGS: dict[str, _Opener] = {
    "a": _Writer.link,
    "img": partial(_Writer.leaf, read=media.image),
    "iframe frame embed object video audio": partial(_Writer.leaf, read=media.embedded),
    "input": partial(_Writer.leaf, read=media.control),
    "svg": _Writer.drawing,
    "progress meter": partial(_Writer.leaf, read=media.gauge),
    "code": partial(_Writer.span, mark="`"),
    "sup": _Writer.superscript,
    "button label": _Writer.button,
    "optgroup": _Writer.option_group,
    "option": _Writer.option,
    "pre xmp listing plaintext textarea": _Writer.code_block,
    **{f"h{level}": partial(_Writer.heading, level=level) for level in range(1, 7)},
    "ul menu": partial(_Writer.listing, ordered=False),
    "ol": partial(_Writer.listing, ordered=True),
    "li": _Writer.item,
    "blockquote": _Writer.quote,
    "table": _Writer.table,
    "tr": _Writer.row,
    "td th": _Writer.cell,
}
_OPENERS = {tag: opener for tags, opener in _BY_TAGS.items() for tag in tags.split()}
