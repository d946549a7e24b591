"""JSONPath that cannot hang: patterns run on RE2, and a query has a budget of processor time.

A path with a filter that itself searches, or that has a pattern between slashes, runs in a process that can be killed.
The rest run here, checking the budget at each step, which spares the usual check a copy of the document.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import jsonpath
import re2  # type: ignore[import-untyped]
from jsonpath.function_extensions import ExpressionType, FilterFunction

from pagewatch.domain.base import Json
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.markup.nesting import MAX_NESTING, too_deep
from pagewatch.selectors.syntax import plain_json_path
from pagewatch.workers.kept_worker import KeptWorker

MAX_QUERY_SECONDS = 3

_Places = list[tuple[str | int, ...]]

_STRING = r"""'[^'\\]*+'|"[^"\\]*+\""""
_PLAIN_FILTER = rf"""\[\s*+\?(?:[^][*?$/.'"]|\.(?!\.)|{_STRING}|\[(?:{_STRING}|-?\d++)\])*+\]"""
_RUNS_HERE = re.compile(rf"""(?:{_PLAIN_FILTER}|{_STRING}|[^?'"])*+""")
"""Paths whose filters, if they have any, only look up single values."""
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_WORKER = KeptWorker("JSONPath", lambda: ["-m", f"{__package__}.json_path_worker"])

_MAX_PATTERN_STEPS = 200_000_000
"""A match cannot be interrupted, so its worst case (the text's length times the pattern's size) is checked first."""
_deadlines: ContextVar[tuple[float, float]] = ContextVar("deadlines")


@lru_cache(maxsize=256)
def compile_path(path: str) -> jsonpath.JSONPath | jsonpath.CompoundJSONPath:
    try:
        return _ENVIRONMENT.compile(plain_json_path(path).replace("\0", r"\u0000"))
    except (jsonpath.JSONPathError, re.error, ValueError, OverflowError, RecursionError):
        raise BadRequest(f"selector {path!r} is not a valid JSONPath. Write one such as '$.plans[*].price'.") from None


def find(path: str, value: Json, spend: Callable[[float], None] | None = None) -> _Places:
    return find_each([path], value, spend)[0]


def find_each(paths: list[str], value: Json, spend: Callable[[float], None] | None = None) -> list[_Places]:
    """For each path, the keys and indexes that lead to each of its matches. The paths share one budget.

    `spend` is told of any processor time that was used in another process.
    """
    if all(map(_RUNS_HERE.fullmatch, paths)):
        return evaluate(paths, value, MAX_QUERY_SECONDS)
    for path in paths:
        compile_path(path)  # No process is started for an invalid one.
    try:
        answer = _WORKER.ask([value], (paths, MAX_QUERY_SECONDS))
    except RecursionError:
        raise too_deep() from None
    if answer is None:
        raise _too_costly()
    outcome, seconds = answer
    if isinstance(outcome, tuple):  # The class of an error, and its message.
        raise outcome[0](outcome[1])
    found: list[_Places] = outcome
    if spend:
        spend(seconds)
    return found


def evaluate(paths: list[str], value: Json, seconds: float) -> list[_Places]:
    """Like `find_each`, but always in this process."""
    queries = [compile_path(path) for path in paths]
    # The library would parse a string as JSON once more; like any scalar, it has nothing inside to select.
    root = [] if isinstance(value, str) else value
    _deadlines.set((time.monotonic() + seconds, time.thread_time() + seconds))
    try:
        return [_finish(_places(query, root)) for query in queries]
    except RecursionError:
        raise too_deep() from None


async def _places(query: jsonpath.JSONPath | jsonpath.CompoundJSONPath, root: Json) -> _Places:
    """Only the library's asynchronous search heeds `match_class`, through which the budget is checked."""
    return [match.parts async for match in await query.finditer_async(root)]


def _finish(search: Coroutine[None, None, _Places]) -> _Places:
    """A search of plain data never waits, so it needs no event loop."""
    try:
        search.send(None)
    except StopIteration as end:
        places: _Places = end.value
        return places
    raise AssertionError("A JSONPath waited for something.")


def _too_costly() -> TooLarge:
    return TooLarge(
        f"The JSONPath takes over {MAX_QUERY_SECONDS} s on this document. Write one with fewer '..' or '*'."
    )


def _check_budget() -> None:
    """Raises TooLarge once the query has used its processor time.

    The thread's clock is slow to read. It cannot run out before the wall clock does, so that one is asked first.
    """
    wall, processor = _deadlines.get()
    if time.monotonic() > wall and time.thread_time() > processor:
        raise _too_costly()


class _Pattern:
    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.log_errors = False
        try:
            self._compiled = re2.compile(pattern, options)
        except (re2.error, UnicodeError):
            raise BadRequest(f"selector has the pattern {pattern[:100]!r}, which is not valid RE2.") from None

    def search(self, text: str) -> bool:
        return bool(self._compiled.search(self._within_budget(text)))

    def fullmatch(self, text: str) -> bool:
        return bool(self._compiled.fullmatch(self._within_budget(text)))

    def _within_budget(self, text: str) -> str:
        _check_budget()
        if len(text) * self._compiled.programsize > _MAX_PATTERN_STEPS:
            raise _too_costly()
        return text


_pattern = lru_cache(maxsize=32)(_Pattern)


class _PatternFunction(FilterFunction):
    arg_types = (ExpressionType.VALUE, ExpressionType.VALUE)
    return_type = ExpressionType.LOGICAL

    def __init__(self, *, whole: bool) -> None:
        self._test = _Pattern.fullmatch if whole else _Pattern.search

    def __call__(self, value: object, pattern: object) -> bool:
        return isinstance(value, str) and isinstance(pattern, str) and self._test(_pattern(pattern), value)


class _Match(jsonpath.JSONPathMatch):
    """A match that keeps neither its children nor its path as text, since either could fill the memory."""

    __slots__ = ()

    def add_child(self, *children: jsonpath.JSONPathMatch) -> None:
        pass

    def new_child(self, obj: object, key: int | str) -> jsonpath.JSONPathMatch:
        _check_budget()
        parts = (*self.parts, str(key) if isinstance(self.obj, dict) else key)
        return _Match(filter_context={}, obj=obj, parent=None, path="", parts=parts, root=self.root)


class _Environment(jsonpath.JSONPathEnvironment):
    # These extensions to RFC 9535 are turned off, because they select things other than the document's values.
    pseudo_root_token = keys_filter_token = filter_context_token = intersection_token = ""
    keys_selector_token = "\0"  # This one cannot be empty; `compile_path` lets no NUL through.
    max_recursion_depth = MAX_NESTING
    match_class = _Match

    def setup_function_extensions(self) -> None:
        super().setup_function_extensions()
        self.function_extensions |= {"match": _PatternFunction(whole=True), "search": _PatternFunction(whole=False)}

    async def getitem_async(self, obj: Any, key: Any) -> Any:
        return "" if isinstance(obj, str) else obj[key]  # The library would slice a string into its characters.

    def compare(self, left: object, operator: str, right: object) -> bool:
        _check_budget()
        if isinstance(right, re.Pattern):
            flags = "".join(letter for letter, flag in _FLAGS.items() if right.flags & flag)
            right = _pattern(f"(?{flags}:{right.pattern})")
        try:
            return super().compare(left, operator, right)
        except TypeError:  # The library raises this for a filter such as `1 in "text"`.
            return False


_ENVIRONMENT = _Environment()
