"""Which addresses belong to a watched site."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import unquote, urljoin, urlsplit

import re2  # type: ignore[import-untyped]

from pagewatch.errors import BadRequest
from pagewatch.sites.action_words import words_of
from pagewatch.sites.addresses import key_parts, normal_address, route_of
from pagewatch.sites.document_links import names_a_document

_PAGE_FILE = re.compile(r"/[^/]*\.(?:s?html?|php|aspx?|jsp|cfm)$", re.IGNORECASE)
_MOST_LINKS = 0.8
_WHOLE_FOLDER = re.compile(r"/\**$")


class SiteBounds:
    """The addresses at or under a start address, less those that the user's patterns rule out.

    In a pattern, `*` stands for any text, slashes included, and case does not matter. A pattern that matches a folder
    matches all that is in it. One that starts with "/" starts at the site's root or at the start address, and any
    other may start at any folder. The query counts only for a pattern that has a "?" in it.
    """

    def __init__(
        self, start: str, include: Sequence[str] = (), exclude: Sequence[str] = (), *, documents: bool = False
    ) -> None:
        """Raises BadRequest for a start or a pattern that can match nothing. `documents` may be on any host."""
        self._has_documents = documents
        address = normal_address(start)
        if not address:
            raise BadRequest("url must be an http or https address.", code="invalid_url")
        self._host, path, _ = key_parts(address)
        self._folder = _PAGE_FILE.sub("", path)  # Whoever starts at /docs/intro.html means /docs.
        self._include = [self._compiled("site.include", pattern) for pattern in include]
        self._include_texts = [unquote(pattern.strip()).lower() for pattern in include]
        self._exclude = [self._compiled("site.exclude", pattern) for pattern in exclude]

    def may_visit(self, address: str) -> bool:
        """Whether a normal address may be fetched. A page outside `include` may still link to those inside it."""
        return (self.holds(address) or self.is_document(address)) and not _matches(self._exclude, address)

    def holds(self, address: str) -> bool:
        """Whether it is at or under the start, whatever the patterns say."""
        host, path, _ = key_parts(address)
        return host == self._host and f"{path}/".startswith(f"{self._folder}/")

    def watches(self, address: str) -> bool:
        return self.may_visit(address) and (
            not self._include or self.is_document(address) or _matches(self._include, address)
        )

    def is_document(self, address: str) -> bool:
        return self._has_documents and names_a_document(address)

    @property
    def depth(self) -> int:
        """How many folders all of the site's addresses share."""
        return self._folder.count("/")

    def names(self, address: str, word: str = "") -> bool:
        """Whether an `include` pattern is for this very address, or matches it and spells out the word."""
        matching = [
            text
            for pattern, text in zip(self._include, self._include_texts, strict=True)
            if _matches([pattern], address)
        ]
        if not matching:
            return False
        parts = urlsplit(address)
        own = _last_part(unquote(f"{parts.path}{route_of(address).lstrip('#!')}?{parts.query}").lower())
        return any(
            ("*" not in text and _last_part(text) == own) or (word and word in "".join(words_of(text)))
            for text in matching
        )

    def _compiled(self, setting: str, pattern: str) -> re2._Regexp:
        glob = re.sub(r"^https?://", "", pattern.strip(), flags=re.IGNORECASE)
        host, _, rest = glob.partition("/")
        if host.lower().removeprefix("www.") == self._host:
            glob = f"/{rest}"
        elif not glob or glob != pattern.strip():
            raise BadRequest(f"{setting} needs a path on the watched site in each pattern, such as /blog/*.")
        return re2.compile(_expression(unquote(glob).removeprefix("./"), unquote(self._folder)))


def folder_around(given: str, landed: str, links: Sequence[str]) -> str:
    """The address that a site is under, where the given one redirects to a page that has these links.

    That page may be the folder's own, or only the first in it, as /manual/intro is.
    """
    (given_host, given_path, _), (host, path, _) = key_parts(given), key_parts(landed)
    names = path.split("/")[1:]
    paths = [f"{linked[1]}/" for linked in map(key_parts, links) if linked[0] == host]
    held = [
        sum(each.startswith("/".join(["", *names[:depth], ""])) for each in paths) for depth in range(len(names) + 1)
    ]
    top = 1 if len(names) > 1 and given_path and host == given_host else 0
    keeps_its_name = bool(given_path) and path.endswith(given_path[given_path.rfind("/") :])
    if keeps_its_name or not held[top] or (held[-1] and given_path and (len(names) == 1 or 2 * held[-1] > held[top])):
        return landed
    depth = max(depth for depth in range(top, len(names) + 1) if held[depth] >= _MOST_LINKS * held[top])
    return urljoin(landed, "/".join(["", *names[:depth], ""]))


def _last_part(address: str) -> tuple[str, list[str]]:
    path, _, query = address.partition("?")
    return path.rstrip("/").rpartition("/")[2], sorted(query.split("&"))


def _expression(glob: str, folder: str) -> str:
    """The RE2 pattern that a path and query must match as a whole."""
    path, has_query, query = glob.partition("?")
    start = f"(?:{re2.escape(folder)})?" if path.startswith("/") else "[^?]*/" if path else "[^?]*"
    path = _WHOLE_FOLDER.sub("", path.removeprefix("**/"))
    folders = "/(?:[^?]*/)?".join(_with_wildcards(part, "[^?]*") for part in path.split("/**/"))
    # A parameter may stand anywhere in the query, and one given without a value may have any.
    end = (
        rf"\?(?:.*&)?{_with_wildcards(query.removesuffix('=') or '*', '.*')}(?:[&=].*)?" if has_query else r"(?:\?.*)?"
    )
    return f"(?is){start}{folders}(?:/[^?]*)?{end}"


def _with_wildcards(glob: str, any_text: str) -> str:
    return any_text.join(map(re2.escape, re.split(r"\*+", glob)))


def _matches(patterns: list[re2._Regexp], address: str) -> bool:
    if not patterns:
        return False
    parts = urlsplit(address)
    # An escaped question mark stays escaped, since it does not start the query.
    route = parts.fragment.removeprefix("!")
    path = parts.path.rstrip("/") + route if route else parts.path
    written = unquote(path).replace("?", "%3F") + (f"?{unquote(parts.query)}" if parts.query else "")
    return any(pattern.fullmatch(written) for pattern in patterns)
