"""The site's own build number, standing alone in the page's footer. Anywhere else a version is news."""

from __future__ import annotations

import re

from pagewatch.noise.regions.region_rule import RegionRule
from pagewatch.page.html.model import Element

_BUILD = re.compile(
    r"\W*(?:(?:(?:app|site|web) )?(?:version|versión|versione|versão|versie|wersja|версия|版本|バージョン|ver\.?|v)"
    r"[\s:：]*v?\d+(?:\.\d+){2,}[\w.+-]*(?: \([\w .-]+\))?"
    r"|(?:build|commit|revision|rev|deploy(?:ment)?)(?: id)?[\s:#]+(?=[a-f]*\d)[\da-f][\w.+-]{2,})\W*",
    re.IGNORECASE,
)
_MAX_FOOTER_ELEMENTS = 3000
_MAX_BUILD_LENGTH = 60
# These are separate patterns so that each starts with a literal, which is found quickly.
_SIGNS = [
    re.compile(r"\.\d+\.\d"),
    *(re.compile(rf"{word}\w*(?: id)?[\s:#]+[a-f]*\d") for word in ("build", "commit", "rev", "deploy")),
]
# A footer with such a name belongs to one part of the content.
_PART = re.compile(r"card|modal|panel|post|entry|item|tile|product|download|release")


def _regions(footer: Element) -> list[Element]:
    if footer.count > _MAX_FOOTER_ELEMENTS or not _may_hold_one(footer.text.lower()) or _PART.search(footer.names):
        return []
    if (footer.in_content and "©" not in footer.text) or any(box.tag == "li" for box in footer.ancestors()):
        return []
    return list(filter(_is_build, footer.subtree))


def _may_hold_one(text: str) -> bool:
    return any(sign.search(text) for sign in _SIGNS)


def _is_build(element: Element) -> bool:
    if element.tag == "a" or element.size > _MAX_BUILD_LENGTH or not _BUILD.fullmatch(element.text):
        return False
    # In "Latest release: <b>v1.2.3</b>" it does not stand alone.
    return bool(element.own_text) and (element.parent is None or not element.parent.own_text.strip(" |·•-"))


RULE = RegionRule("build-number", _regions, names=r"footer(?:\s|$)|contentinfo", tags="footer")
