"""Find where the content is, and from that, which boxes around it are the site's menus, masthead and footer."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from pagewatch.noise.frame.outline import MUCH_CONTENT, SENTENCE, Area, Box, Outline

MIN_MENU_LINKS = 3
_MIN_FOOTER_LINKS = 10  # A footer with fewer may belong to the content.

# Sizes are in bytes of text, not counting the short labels of links.
_SOME_CONTENT = 200  # A page with less than this may consist of its links.
_MAX_SMALL_PRINT = 300  # So much may follow a footer.

_HOLDER_SHARE = 2 / 3  # The content's holder holds more than this share of the text.
_MAX_TITLES = 3  # A page with more `h1` elements uses them for its sections too.
_MAX_LANDMARKS = 50  # Only so many are searched for an `h1` of their own.


def frame_areas(outline: Outline) -> Iterator[tuple[Box, Area]]:
    """The outermost boxes that belong to the frame, in document order."""
    layout = _Layout(outline)
    if layout.opening is not None:
        yield from layout.areas_in(outline.boxes[0], layout.opening)


class _Layout:
    """The content starts at its opening, which is usually its title, and most of it lies in one box.

    Before the opening, links with short labels are enough to make a box frame. After it, such links may be what the
    page is for, so the box must also be marked as an area, or end the page.
    """

    def __init__(self, outline: Outline) -> None:
        self._boxes = boxes = outline.boxes
        self._main = outline.main
        self._top_level = set(boxes[0].children)
        self._headings = outline.headings
        self._titles = list(islice(_titles(outline), _MAX_TITLES))
        self._in_area = self._marked_as_areas()
        own_sizes = (0 if marked else box.own_size for box, marked in zip(boxes, self._in_area, strict=True))
        self._content_before = [0, *accumulate(own_sizes)]
        self._content = self._content_before[-1]
        self.opening = self._find_opening()
        """The box with which the content starts. Without one, nothing on the page is known to be frame."""
        self._holder = self._main or self._find_holder()
        self._has_masthead = False

    def areas_in(self, parent: Box, opening: Box) -> Iterator[tuple[Box, Area]]:
        for box in parent.children:
            may_be_frame = box.area or box.link_count >= MIN_MENU_LINKS
            if not may_be_frame or box.holds(opening) or self._holds_content(box):
                area = None
            else:
                area = self._area_before(box) if box.start < opening.start else self._area_after(box)
            if area:
                self._has_masthead |= area == "masthead"
                yield box, area
            elif box.children:
                yield from self.areas_in(box, opening)

    def _area_before(self, box: Box) -> Area | None:
        if box.in_article or (self._main and self._main.holds(box)):
            # A header here introduces the content, so only a menu is the site's.
            if box.area == "menu" and box.is_landmark:
                return "menu"
            if box.area == "masthead" and not box.in_article and (is_menu(box) or _is_top_bar(box)):
                return "masthead"  # Some sites wrap the whole page in `<main>`.
            return "side" if is_menu(box) and (box.area or not box.in_article) else None
        if box.area and (box.is_landmark or box.area in ("masthead", "footer") or is_menu(box)):
            return box.area
        if box.area == "menu" and box.link_count > 1 and box.plain_size < SENTENCE:
            return "menu"  # Such as a trail of breadcrumbs, which names the page in words of its own.
        if box.area == "side" and self._content >= _SOME_CONTENT:
            return "side"
        if is_menu(box):
            return "side" if self._has_masthead else "masthead"
        return None

    def _area_after(self, box: Box) -> Area | None:
        following = self._content - self._content_before[box.end]
        if box.area == "footer" and self._is_site_footer(box, following):
            return "footer"
        if box.area in ("menu", "side") and self._is_side_column(box, following):
            return "side"
        return "footer" if following <= _MAX_SMALL_PRINT and self._is_unmarked_footer(box, following) else None

    def _is_site_footer(self, box: Box, following: int) -> bool:
        """Cards, sections and articles have footers too."""
        if box.in_article:
            return False
        is_last = following <= _MAX_SMALL_PRINT
        if not self._holder.holds(box):
            return is_last or box.is_landmark or self._main is not None
        if is_menu(box) and box.link_count >= _MIN_FOOTER_LINKS:
            return following <= self._content / 2  # Dialogs and cookie banners often come after it.
        if self._main is None and (is_menu(box) or box in self._top_level):
            return is_last
        return is_last and self._has_copyright(box.start, box.end)

    def _is_side_column(self, box: Box, following: int) -> bool:
        if not (box.in_article or self._holder.holds(box)):
            return self._content >= _SOME_CONTENT and (box.is_landmark or box.area == "side" or is_menu(box))
        if box.is_landmark and self._content >= MUCH_CONTENT:
            if box.area == "side" and is_menu(box):
                return True
            if box.area == "menu" and _is_mostly_links(box) and self._is_apart_from_the_text(box):
                return True
        # A menu that most of the text follows stands beside that text. One that ends the content may be its point.
        return following >= max(MUCH_CONTENT, self._content / 2) and is_menu(box)

    def _is_apart_from_the_text(self, box: Box) -> bool:
        """Whether the text has an article or another wrapper, and the box is outside it."""
        assert self.opening
        if self.opening.in_article:
            return not box.in_article
        return box in self._top_level and self.opening not in self._top_level

    def _is_unmarked_footer(self, box: Box, following: int) -> bool:
        """Whether a list of links after all the text is the site's, and not the content's last section."""
        if box.in_article or not is_menu(box) or self._content_before[box.start] < _SOME_CONTENT:
            return False
        if self._main and self._main.holds(box):
            return False
        if not following and self._has_copyright(box.start, box.end):
            return True
        if self._ends_with_a_section or (self._main is None and self._content < MUCH_CONTENT):
            return False
        if following:
            return self._has_copyright(box.start, len(self._boxes)) and not self._has_marked_footer
        return self._main is not None or (box.end == len(self._boxes) and not self._holder.holds(box))

    @cached_property
    def _has_marked_footer(self) -> bool:
        return any(box.area == "footer" for box in self._boxes)

    @cached_property
    def _ends_with_a_section(self) -> bool:
        """Whether one heading follows the last sentence. A footer has none, or one for each of its columns."""
        last = max((box.start for box in self._sentences()), default=0)
        return sum(box.start > last and not self._in_area[box.start] for _, box in self._headings) == 1

    def _sentences(self) -> Iterator[Box]:
        return (box for box in self._boxes if box.own_size >= SENTENCE and not self._in_area[box.start])

    def _has_copyright(self, start: int, end: int) -> bool:
        return bisect_left(self._copyright_lines, start) < bisect_left(self._copyright_lines, end)

    @cached_property
    def _copyright_lines(self) -> list[int]:
        return [box.start for box in self._boxes if "©" in box.text or any("©" in label for _, label in box.links)]

    def _holds_content(self, box: Box) -> bool:
        if self._main and box.holds(self._main):
            return True
        return any(box.holds(title) for title in self._titles)

    def _marked_as_areas(self) -> list[bool]:
        """For each box, whether the markup puts it in an area. A wrapper of the whole page may have any name."""
        marked = [False] * len(self._boxes)
        most = self._boxes[0].plain_size / 2
        for box in self._boxes:
            believed = box.area and (box.is_landmark or box.plain_size <= most)
            if believed and not marked[box.start] and not self._holds_content(box):
                marked[box.start : box.end] = [True] * (box.end - box.start)
        return marked

    def _find_opening(self) -> Box | None:
        """The content's highest heading, if most of the text follows it. Failing that, its first sentence."""
        scope = self._main or self._boxes[0]
        middle = (self._content_before[scope.start] + self._content_before[scope.end]) / 2
        early = [
            (level, box)
            for level, box in self._headings
            if scope.holds(box) and box.size and not self._in_area[box.start]
            if self._content_before[box.start] <= middle
        ]
        level, heading = min(early, key=lambda pair: pair[0], default=(0, None))
        if level == 1 or self._main:
            return heading if level == 1 else self._main
        sentence = next(self._sentences(), None) if self._content >= _SOME_CONTENT else None
        return min(filter(None, (heading, sentence)), key=lambda box: box.start, default=None)

    def _find_holder(self) -> Box:
        """The smallest box that holds most of the text, and the opening too unless that is the site's name."""
        holder, opening = self._boxes[0], self.opening
        if opening is None:
            return holder
        is_site_name = any(
            box.area == "masthead" and box is not holder and box.holds(opening) and is_menu(box)
            for box in self._boxes[: opening.start]
        )
        while True:
            inner = max(holder.children, key=self._content_in, default=None)
            if inner is None or inner is opening or self._content_in(inner) <= self._content * _HOLDER_SHARE:
                return holder
            if not (is_site_name or inner.holds(opening)):
                return holder
            holder = inner

    def _content_in(self, box: Box) -> int:
        return self._content_before[box.end] - self._content_before[box.start]


def _titles(outline: Outline) -> Iterator[Box]:
    """The `h1` elements, but for those that only head a menu or a part of the footer."""
    landmarks = [box for box in outline.boxes if box.is_landmark][:_MAX_LANDMARKS]
    areas = [box for box in landmarks if box.area in ("menu", "footer") and _is_mostly_links(box)]
    titles = (box for level, box in outline.headings if level == 1 and box.plain_size)
    return (title for title in titles if not any(area.holds(title) for area in areas))


def _is_top_bar(box: Box) -> bool:
    """A `<header>` that is named so holds an app's controls, and does not introduce the content."""
    return box.is_landmark and box.size < SENTENCE and "topbar" in box.element.names.lower().replace("-", "")


def _is_mostly_links(box: Box) -> bool:
    """However long their labels are. That is enough only where a landmark element says what the box is."""
    return box.link_count >= MIN_MENU_LINKS and box.plain_size * 2 <= box.size


def is_menu(box: Box) -> bool:
    """Whether the box is mostly links with short labels."""
    return box.link_count >= MIN_MENU_LINKS and box.entry_size * 2 >= box.size
