"""What a region rule is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pagewatch.page.html.model import Element


@dataclass(frozen=True, slots=True, eq=False)
class RegionRule:
    """`names`, `tags` and `attributes` cheaply pick the few elements to examine.

    `regions` examines one of them, and returns the elements to leave out.
    """

    name: str
    regions: Callable[[Element], Sequence[Element]]
    names: str
    """An RE2 pattern to look for, in any letter case, in the values of the naming attributes and of `style`."""
    tags: str = ""
    attributes: str = ""
    is_inline: bool = False
    """Its regions are an element's own text, which whoever selects that element wants."""
