"""Refuse a selector that could never work, before there is a page to try it on."""

from __future__ import annotations

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from pagewatch.errors import BadRequest
from pagewatch.selectors.tree_query import TreeQuery


def validate_selectors(setting: str, selectors: Sequence[str]) -> None:
    """Raises BadRequest, naming `setting`, for a selector that is not valid in its language."""
    try:
        for selector in selectors:
            TreeQuery(LexborHTMLParser("")).select(selector)
    except BadRequest as error:
        raise BadRequest(f"{setting}: {error.message}") from None
