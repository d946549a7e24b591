"""Tell which frames hold a page's content, rather than an advertisement, a tracker, a map or a video."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import httpx

from pagewatch.domain.document import Document
from pagewatch.fetch.http.wrappers import (
    MAX_WRAPPER_CHARS,
    START_BYTES,
    body_model,
    link_target,
    own_text_length,
    tree_as_shown,
)
from pagewatch.fetch.urls import origin_of, parse_url

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

# In pixels. No standard advertisement is both this wide and this high.
_MIN_SIZE = {"width": 400, "height": 300}
_MAX_HEADING_CHARS = 80
_MAX_FRAMES_TESTED = 50
_MAX_TAG_BYTES = 2000

_SOURCE = re.compile(r"""\ssrc\s*=\s*["']?(?!about:|javascript:|data:)[^\s"']""", re.IGNORECASE)
_DECLARED_SIZE = re.compile(r"""(?<![\w-])(width|height)\s*[=:]\s*["']?(\d{1,5})(?:\.\d+)?\s*(%|v[wh]|r?em)?""", re.I)
_NOT_CONTENT = re.compile(
    r"aria-hidden=.true"
    r"|(?<![a-z])(?:ads?|advert\w*|banner|sponsor\w*|maps?|player|video|\w*captcha|challenges?)(?![a-z])|/embed/",
    re.IGNORECASE,
)
# A paragraph that starts with this much plain text, or several, shows without parsing that the page is no wrapper.
_PARAGRAPH = re.compile(rb"<p(?:\s[^<>]{0,300})?>\s*+([^<]{80,})")
_PLAINLY_NO_WRAPPER_BYTES = 5 * MAX_WRAPPER_CHARS  # A footer's small print can be paragraphs too.


def may_have_content_frames(body: bytes) -> bool:
    """A quick test on the bytes, which spares nearly every ordinary page a second parse."""
    start = body[:START_BYTES].lower()
    if b"<frameset" in start:
        return True
    # Only old, short pages write tags in capitals, and a search that ignores case costs several times as much.
    markup, at = start if len(body) <= START_BYTES else body, 0
    for _ in range(_MAX_FRAMES_TESTED):
        if (at := markup.find(b"<iframe", at) + 1) == 0:
            break
        if _could_be_content(markup[at : at + _MAX_TAG_BYTES].partition(b">")[0].decode("latin-1")):
            return not _has_prose(body)
    return False


def content_frames(document: Document) -> dict[str, httpx.URL]:
    """The `src` of each frame to read, with the address that it stands for."""
    tree = tree_as_shown(document) if may_have_content_frames(document.body) else None
    if tree is None:
        return {}
    frames = tree.css("frame[src]")
    if not frames and not any(_could_be_content(_tag_of(node)) for node in tree.css("iframe")):
        return {}
    model = body_model(tree)
    text_length = 0 if frames else own_text_length(model)
    if not frames and text_length <= MAX_WRAPPER_CHARS:
        shown = (frame.node for frame in model.select_in_content("iframe:not(dialog *)"))
        frames = [node for node in shown if _could_be_content(_tag_of(node))]
    home = origin_of(parse_url(document.url))
    found = {}
    for node in frames[:_MAX_FRAMES_TESTED]:
        source = node.attrs.sget("src")
        url = link_target(tree, document.url, source) if source.strip() else None
        # Beside a sentence or two, another site's frame is the content only if the page gives it the room.
        if url and (text_length <= _MAX_HEADING_CHARS or origin_of(url) == home or "height" in _sizes(_tag_of(node))):
            found[source] = url
    return found


def _could_be_content(tag: str) -> bool:
    from pagewatch.page.html.states import HIDING_STYLE

    is_roomy = bool(_SOURCE.search(tag)) and all(_sizes(tag).values())
    return is_roomy and not _NOT_CONTENT.search(f"{tag} ") and not re.search(HIDING_STYLE, tag)


def _sizes(tag: str) -> dict[str, bool]:
    """For the width and the height, if they are declared, whether they are large enough."""
    return {
        side.lower(): int(number) > 0 if unit else int(number) >= _MIN_SIZE[side.lower()]
        for side, number, unit in _DECLARED_SIZE.findall(tag)
    }


def _tag_of(node: LexborNode) -> str:
    return (node.html or "")[:_MAX_TAG_BYTES].partition(">")[0]


def _has_prose(body: bytes) -> bool:
    size = 0
    for paragraph in _PARAGRAPH.finditer(body):
        size += len(paragraph[1].rstrip())
        if size > _PLAINLY_NO_WRAPPER_BYTES:
            return True
    return False
