"""Links in folders: a browser's bookmarks as HTML or JSON, and a feed reader's OPML. Folders become tags."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborNode

from pagewatch.domain.document import Document
from pagewatch.domain.imported import ImportedFile, ImportedJob
from pagewatch.domain.job import MAX_TAGS
from pagewatch.domain.spelling import web_address
from pagewatch.errors import BadRequest, Unreadable
from pagewatch.formats.xml_tree import parse_xml
from pagewatch.markup.tree import parse

# These mark the folders that every browser has, such as its toolbar, which say nothing about a page.
_BUILT_IN_FOLDER = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z-]{0,30}:(?!\d)", re.IGNORECASE)


class _Link(NamedTuple):
    url: str
    title: str
    tags: list[str]


def from_html(text: str, name: str) -> ImportedFile:
    """The Netscape format, which every browser exports. Each folder is a heading, and then a list."""
    return _source(_links_in_html(text), "bookmark", name)


def from_json(document: dict[str, Any], name: str) -> ImportedFile:
    """Chrome's file Bookmarks, or Firefox's backup. Older Firefox backups repeat links under a folder of tags."""
    roots = document["roots"].values() if "roots" in document else document["children"]
    roots = [root for root in roots if isinstance(root, dict) and root.get("root") != "tagsFolder"]
    return _source((link for root in roots for link in _links_in_json(root, [])), "bookmark", name)


def from_opml(text: str, name: str) -> ImportedFile:
    try:
        return _source(_links_in_outline(parse_xml(text), []), "outline", name)
    except Unreadable:
        raise BadRequest(f"{name} is not valid OPML, and may be cut off. Export it again.") from None


def _links_in_html(text: str) -> Iterator[_Link]:
    folders: dict[int, list[str]] = {}
    heading: list[str] = []

    def folders_around(node: LexborNode) -> list[str]:
        parent = node.parent
        while parent is not None and parent.tag != "dl":
            parent = parent.parent
        return [] if parent is None else folders[parent.mem_id]

    for node in parse(Document("", text.encode(), "text/html; charset=utf-8")).css("h3, dl, a[href]"):
        if node.tag == "h3":
            heading = [] if _BUILT_IN_FOLDER & node.attributes.keys() else [node.text()]
        elif node.tag == "dl":
            folders[node.mem_id], heading = folders_around(node) + heading, []
        else:
            tags = (node.attributes.get("tags") or "").split(",")
            yield _Link(node.attributes["href"] or "", node.text(), folders_around(node) + tags)


def _links_in_json(folder: dict[str, Any], folders: list[str]) -> Iterator[_Link]:
    for node in folder.get("children") or []:
        title = node.get("name") or node.get("title") or ""
        if url := node.get("url") or node.get("uri"):
            yield _Link(url, title, folders + (node.get("tags") or "").split(","))
        else:
            yield from _links_in_json(node, [*folders, title])


def _links_in_outline(parent: Element, folders: list[str]) -> Iterator[_Link]:
    """A feed is watched where there is one, and else the page."""
    for element in parent:
        attributes = {name.lower(): value for name, value in element.attrib.items()}
        title = attributes.get("title") or attributes.get("text") or ""
        if url := attributes.get("xmlurl") or attributes.get("url") or attributes.get("htmlurl"):
            yield _Link(url, title, folders + re.split("[,/]", attributes.get("category", "")))
        yield from _links_in_outline(element, folders if url else [*folders, title])


def _source(links: Iterable[_Link], noun: str, name: str) -> ImportedFile:
    """A page that is in several folders is one job, with a tag for each."""
    pages: dict[str, tuple[ImportedJob, list[str]]] = {}
    notes = []
    for number, link in enumerate(links, 1):
        url = web_address(link.url.strip())
        # A title that repeats the address is dropped, since a name does not have its secrets masked.
        title = "" if "://" in link.title else " ".join(link.title.split())[:200]
        if scheme := _OTHER_SCHEME.match(url):
            notes.append(f'Left out {noun} {number}, "{title}": a {scheme[0]} address is not a web page.')
            continue
        entry, tags = pages.setdefault(url, (ImportedJob(f"{noun} {number}"), []))
        entry.set(url=url, name=entry.settings.get("name") or title)
        tags += [" ".join(tag.split())[:50] for tag in link.tags if tag.strip()]
    if not pages:
        raise BadRequest(f"{name} has no {noun} with a web address.")
    for entry, tags in pages.values():
        distinct = list(dict.fromkeys(tags))
        entry.set(tags=distinct[:MAX_TAGS])
        if len(distinct) > MAX_TAGS:
            entry.lose(f"{len(distinct) - MAX_TAGS} of its folders and tags", f"a job has {MAX_TAGS} tags at most")
    return ImportedFile([entry for entry, _ in pages.values()], notes=notes)
