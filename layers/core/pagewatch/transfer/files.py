"""Files as bytes, as text and as YAML or JSON data, each within limits."""

from __future__ import annotations

import json
import sys
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml
from w3lib.encoding import html_to_unicode

from pagewatch.errors import BadRequest, TooLarge

MAX_FILE_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_VALUES = 500_000
MAX_EXPANDED_CHARACTERS = 5 * MAX_FILE_BYTES

_TEXT_SETTINGS = {
    *("name", "tags", "headers", "cookies", "basic_auth", "body", "params", "variant", "record"),
    *("text_appears", "text_disappears", "text", "value", "option"),
}
_HOLDING_ANY_DATA = ("schema", "data")

# This address is never fetched. The encoding detector takes a hint from its domain, and then prefers Excel's cp1252
# where the bytes fit several encodings, as those of "£30" and "Ł30" do.
WESTERN_SITE = "https://example.co.uk/"


def read_bytes(path: str) -> bytes:
    """The path "-" is standard input."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        if "://" in path:
            raise BadRequest("This takes a file, not a URL. To watch a page, use `pagewatch add`.") from None
        raise BadRequest(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
    return data


def read_file(path: str) -> tuple[str, str]:
    """Returns the name of the file's encoding, and its text."""
    return decode_file(read_bytes(path))


def decode_file(data: bytes) -> tuple[str, str]:
    return html_to_unicode(None, data, url=WESTERN_SITE)


def load(text: str, name: str) -> Any:
    documents = load_all(text, name)
    if len(documents) != 1:
        raise BadRequest(f"{name} must hold one JSON or YAML document.")
    return documents[0]


def load_all(text: str, name: str, *, of_jobs: bool = False) -> list[Any]:
    """The documents that are not empty. Messages give a line's number but not its text, which may hold a secret."""
    try:
        if text.lstrip().startswith(("{", "[")):
            return [json.loads(text)]
        _check_size(text, name)
        return [
            document for document in yaml.load_all(text, _JobLoader if of_jobs else _Loader) if document is not None
        ]
    except json.JSONDecodeError as error:
        raise BadRequest(f"{name}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadRequest(
            f"{name}, line {line}: not valid YAML: {error.problem}. "
            "Indent with spaces, and quote any value that starts with a symbol or holds a colon."
        ) from None
    except (yaml.YAMLError, ValueError):
        raise BadRequest(f"{name} holds a control character or an impossible value. Remove it.") from None
    except RecursionError:
        raise _too_deep(name) from None


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuse a key that is given twice, which would silently lose its first value."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value[:50]}" is given twice', problem_mark=key.start_mark)
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else None)
        return super().construct_mapping(node, deep)


class _JobLoader(_Loader):
    def construct_document(self, node: yaml.Node) -> Any:
        _keep_as_typed(node, is_text=False)
        return super().construct_document(node)


def _keep_as_typed(node: yaml.Node, *, is_text: bool) -> None:
    """Left to itself, YAML reads a cookie of 007 as 7, 1.10 as 1.1 and `no` as false."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and (is_text or key.value not in _HOLDING_ANY_DATA):
                _keep_as_typed(key, is_text=is_text)
                _keep_as_typed(value, is_text=is_text or key.value in _TEXT_SETTINGS)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_as_typed(item, is_text=is_text)
    elif is_text and node.tag.endswith((":int", ":float", ":bool", ":timestamp")):
        node.tag = "tag:yaml.org,2002:str"


def _check_size(text: str, name: str) -> None:
    """Count the values before any is built, since aliases can multiply a few lines into gigabytes."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            anchors[event.anchor] = MAX_VALUES, 0  # An alias inside its own anchor never ends.
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, earlier_values, earlier_characters = opened.pop()
            anchors[anchor] = values - earlier_values, characters - earlier_characters
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = 1, len(event.value)
            more_values, more_characters = anchors.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        if len(opened) > MAX_DEPTH:
            raise _too_deep(name)
        if values > MAX_VALUES or characters > MAX_EXPANDED_CHARACTERS:
            raise TooLarge(f"With its aliases written out, {name} has over {MAX_VALUES:,} values or 100 MB. Split it.")


def _too_deep(name: str) -> TooLarge:
    return TooLarge(f"{name} nests more than {MAX_DEPTH} levels deep. Flatten it.")
