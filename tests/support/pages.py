"""Load saved pages, read a page as a watch does, and make seeded edits to its content."""

import random
import re
import tarfile

from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.formats.sniff import kind_of
from pagewatch.markup.tree import parse
from pagewatch.noise.mask import mask
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read

URL = "https://shop.example/dept/page"
INTRO = "<h1>Harbour Tools</h1><p>We make planes, saws and chisels in a workshop by the harbour, and post them.</p>"
EDITS = ("number", "word", "link", "sentence")

_CONTENT = "p, li, td, dd, h1, h2, h3, pre, blockquote"
_NOT_CONTENT = re.compile(
    r"\b(?:nav|aside|footer|header|script|style|svg|noscript|textarea|iframe|object|video|button|dialog|hidden)\b"
    r"|display: ?none|\bsidebar\b|related|cookie|outbrain|advert"
)


def saved_pages(folder):
    """By name: a folder's .html files, and those in its pages.tar.xz or, without one, in all its .tar.xz archives."""
    pages = {str(file.relative_to(folder)): file.read_bytes() for file in sorted(folder.rglob("*.html"))}
    for archive in list(folder.glob("pages.tar.xz")) or sorted(folder.glob("*.tar.xz")):
        with tarfile.open(archive) as tar:
            members = (member for member in tar if member.name.endswith(".html"))
            pages |= {f"{archive.name}/{member.name}": tar.extractfile(member).read() for member in members}
    return pages


def html(markup, url=URL):
    return Document(url, markup.encode(), "text/html; charset=utf-8")


def page_of_kind(kind, body):
    """A page that is read as this kind, whatever it would be taken for."""
    page = Page(Document("https://a.test/", body))
    page._parsed[kind_of] = kind
    return page


def watched(document, **scope):
    """The text that a check compares."""
    scope = TextSettings(**scope)
    reading = read(Page(html(document) if isinstance(document, str) else document), scope)
    return mask(reading.text, scope, reading.kind)[0]


def edited(document, kind, seed):
    """The page as parsed, the page with one edit in its main content, and the edit; or None with nothing to edit."""
    tree, chance = parse(document), random.Random(seed)
    before = tree.html
    root = tree.css_first("main, [role=main]") or tree.body
    blocks = root.css(_CONTENT)
    nodes = [node for block in blocks if len(block.text()) < 5000 for node in block.traverse(include_text=True)]
    if kind == "sentence" or not nodes:
        nodes = list(root.traverse(include_text=True))
    chance.shuffle(nodes)
    for node in nodes:
        if _is_content(node) and (edit := _edit(node, kind, chance)):
            return html(before, document.url), html(tree.html, document.url), edit
    return None


def _is_content(node):
    """By landmarks and names alone, so that the rules under test have no say."""
    while node is not None and node.tag not in ("body", "main"):
        names = [node.tag, *(node.attributes.get(name) for name in ("class", "id", "style"))]
        if (
            node.tag == "title"
            or "hidden" in node.attributes
            or _NOT_CONTENT.search(" ".join(filter(None, names)).lower())
        ):
            return False
        node = node.parent
    return True


def _edit(node, kind, chance):
    if kind == "link":
        target = node.attributes.get("href") or ""
        if node.tag != "a" or not re.match(r"https?://[^/]+/\w|/\w", target) or "email-protection" in target:
            return None
        node.attrs["href"] = re.sub(r"(?<!/)/(?=\w)", "/moved-", target, count=1)
        return node.attrs["href"]
    text = node.text_content or ""
    found = list(re.finditer({"number": r"\d+", "word": r"[^\W\d]{3,12}", "sentence": r"\w[^\n.。]{6,}"}[kind], text))
    if not found:
        return None
    old = chance.choice(found)
    new = {"number": lambda: str(int(old[0]) + 1), "word": lambda: "quince", "sentence": lambda: "Quinces ripen late"}[
        kind
    ]()
    node.replace_with(text[: old.start()] + new + text[old.end() :])
    return f"{text[max(old.start() - 30, 0) : old.start()]}[{old[0]} → {new}]{text[old.end() : old.end() + 30]}"
