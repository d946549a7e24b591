"""A response of any kind, which may be read as HTML."""

from __future__ import annotations

from pagewatch.formats.parsed import Parsed
from pagewatch.formats.sniff import kind_of
from pagewatch.page.html.html_page import HtmlPage


class Page(Parsed):
    @property
    def kind(self) -> str:
        return self.parsed_by(kind_of)

    @property
    def html(self) -> HtmlPage:
        return self.parsed_by(HtmlPage)
