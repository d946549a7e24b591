"""The process in which `xpath.py` has its expressions evaluated. It imports nothing of pagewatch, to start quickly.

It reads questions from its input until that ends. It never parses markup: its tree is built from a list of nodes, so
there are no entities or includes to follow.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import re
import signal
import sys
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

MAX_XPATH_MEMORY = 1 << 30

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PREFIX = re.compile(r"([^\W\d][\w.-]*):(?!:)")
_KNOWN_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "xml": "http://www.w3.org/XML/1998/namespace"}
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


class _Document:
    """`skips_tbody` leaves out each `tbody` that has no attributes, as those that the HTML parser adds have none."""

    def __init__(self, rows: list[tuple[int, str, Any]], skips_tbody: bool) -> None:
        self._rows = rows
        self._elements: dict[int, Any] = {}
        self._numbers: dict[Any, int] = {}
        self._texts: dict[tuple[Any, bool], int] = {}
        last_children: dict[Any, Any] = {}
        for number, (above, tag, content) in enumerate(rows):
            parent = self._elements.get(above)
            if tag == "-text":
                self._add_text(number, content, parent, last_children.get(parent))
            elif skips_tbody and tag == "tbody" and not content:
                self._elements[number] = parent
            else:
                element = self._elements[number] = last_children[parent] = _add_node(parent, tag, content)
                self._numbers[element] = number

    def _add_text(self, number: int, text: str, parent: Any, previous: Any) -> None:
        text = _NOT_IN_XML.sub(" ", text)
        if previous is None:
            parent.text = (parent.text or "") + text
        else:
            previous.tail = (previous.tail or "") + text
        self._texts.setdefault((parent, False) if previous is None else (previous, True), number)

    def find(self, expression: str, start: int) -> list[tuple[int, str | None, str | None]]:
        found = _compiled(expression)(self._elements[start])
        if not isinstance(found, list):
            text = _string(found)
            return [(-1, text, None)] if text.strip() else []
        hits = (self._hit(item) for item in found)
        return [hit for hit in hits if hit[1] is None or hit[2] or hit[1].strip()]

    def _hit(self, item: Any) -> tuple[int, str | None, str | None]:
        if item in self._numbers:
            return self._numbers[item], None if isinstance(item.tag, str) else item.text, None
        owner = item.getparent() if isinstance(item, str) and hasattr(item, "getparent") else None
        if owner not in self._numbers:  # A function made it.
            return -1, _string(item), None
        if item.is_attribute:
            number = self._numbers[owner]
            written = (name for name in self._rows[number][2] if _qualified(name)[0] == item.attrname)
            return number, str(item), next(written)
        return self._texts[owner, item.is_tail], str(item), None


def _add_node(parent: Any, tag: str, content: Any) -> Any:
    if tag[0] == "-":
        comment = etree.Comment(re.sub(r"-(?=-|$)", "- ", _NOT_IN_XML.sub(" ", content)))
        parent.append(comment)
        return comment
    name, namespaces = _qualified(tag)
    element = etree.Element(name) if parent is None else etree.SubElement(parent, name, nsmap=namespaces)
    for attribute, value in content.items():
        element.set(_qualified(attribute)[0], _NOT_IN_XML.sub(" ", value or ""))
    return element


@lru_cache(maxsize=4096)
def _qualified(name: str) -> tuple[str, dict[str, str] | None]:
    """A prefix stands for a namespace of its own name, so `//media:content` needs no declaration."""
    prefix, _, local = name.lower().rpartition(":")
    try:
        if not prefix or prefix == "xmlns":
            return etree.QName(name.lower().replace(":", "-")).text, None
        namespaces = {etree.QName(prefix).text: _namespace(prefix)}
        return etree.QName(_namespace(prefix), local).text, None if prefix == "xml" else namespaces
    except ValueError:  # HTML allows names that XML does not, such as `@click`.
        return "_", None


def _namespace(prefix: str) -> str:
    return _KNOWN_NAMESPACES.get(prefix) or f"urn:prefix:{prefix.encode().hex()}"


@lru_cache(maxsize=256)
def _compiled(expression: str) -> Any:
    namespaces = {prefix: _namespace(prefix) for prefix in _PREFIX.findall(expression)}
    return etree.XPath(expression, namespaces=namespaces, extensions=_EXTENSIONS)


def _string(value: Any) -> str:
    """What XPath's own `string()` gives."""
    if isinstance(value, list):
        return _string(value[0]) if value else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")  # What is not a number is no match.
    return str(value.xpath("string()") if etree.iselement(value) else value)


def _pattern(pattern: Any, flags: str) -> re.Pattern[str]:
    return re.compile(_string(pattern), sum(_FLAGS[flag] for flag in set(flags)))


def _replace(_: Any, text: Any, pattern: Any, replacement: Any, flags: str = "") -> str:
    return _pattern(pattern, flags).sub(re.sub(r"\$(\d)", r"\\g<\1>", _string(replacement)), _string(text))


def _join(_: Any, items: Any, separator: Any = "") -> str:
    return _string(separator).join(map(_string, items if isinstance(items, list) else [items]))


# The functions of XPath 2.0 that the filters of other monitors use most.
_EXTENSIONS = {
    (None, "ends-with"): lambda _, text, end: _string(text).endswith(_string(end)),
    (None, "lower-case"): lambda _, text: _string(text).lower(),
    (None, "upper-case"): lambda _, text: _string(text).upper(),
    (None, "matches"): lambda _, text, pattern, flags="": bool(_pattern(pattern, flags).search(_string(text))),
    (None, "tokenize"): lambda _, text, pattern, flags="": _pattern(pattern, flags).split(_string(text)),
    (None, "replace"): _replace,
    (None, "string-join"): _join,
}


def _answer(document: _Document, expression: str, start: int) -> Any:
    """The matches, or what is wrong with the expression, or None if it needs too much memory."""
    try:
        return document.find(expression, start)
    except MemoryError:
        return None
    except (etree.XPathError, re.error, ValueError) as error:
        return None if "memory" in str(error).lower() else str(error).lower().rstrip(".")
    except (TypeError, KeyError, IndexError):
        return "a function is given the wrong arguments"


def main(seconds: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose end closes this one's input.
    with suppress(ImportError, ValueError):  # Windows and macOS have no limit on memory.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_XPATH_MEMORY, MAX_XPATH_MEMORY))
    nowhere = os.open(os.devnull, os.O_WRONLY)
    rows: list[tuple[int, str, Any]] = []
    documents: dict[bool, _Document] = {}
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        new_rows, expression, start, skips_tbody = pickle.load(sys.stdin.buffer)
        # This timer runs outside the interpreter, so it also ends a search that never returns to Python.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        if new_rows is not None:
            rows, documents = new_rows, {}
        if skips_tbody not in documents:
            documents[skips_tbody] = _Document(rows, skips_tbody)
        began = time.process_time()
        answer = _answer(documents[skips_tbody], expression, start)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(None if answer is None else (answer, time.process_time() - began), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(float(sys.argv[1]))
