"""XPath on a parsed page.

libxml2 evaluates the expression, and nothing can interrupt it. So it runs in a process of its own, `xpath_worker.py`,
which ends itself when an expression takes too long. That process is started for the first XPath, and then kept.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import lru_cache
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborNode

from pagewatch.errors import BadRequest
from pagewatch.selectors.copied_path import lacks_tbody
from pagewatch.selectors.match import MAX_SELECTOR_SECONDS, Match, SelectorBudget, too_costly
from pagewatch.workers.kept_worker import KeptWorker

_Row = tuple[int, str, Any]
"""A node as the worker gets it: its parent's number, its tag, and its attributes or its text."""
_Hit = tuple[int, str | None, str | None]
"""A match as the worker gives it: the node's number or -1, then the value and the attribute's name as in `Match`."""

# All of XPath 1.0's functions and node tests, and the later ones that the worker adds. None reads outside the document.
_FUNCTIONS = frozenset(
    "last position count id local-name namespace-uri name string concat starts-with contains substring-before"  # noqa: SIM905
    " substring-after substring string-length normalize-space translate boolean not true false lang number sum floor"
    " ceiling round text node comment processing-instruction and or div mod"
    " ends-with lower-case upper-case matches replace tokenize string-join re:test re:match re:replace".split()
)
_STRING = re.compile(r"""("[^"]*"|'[^']*')""")
_CALL = re.compile(r"((?:[a-z]+:)?[^\W\d][\w.-]*)\s*\(")
_ANY_PREFIX = re.compile(r"\*:([\w.-]+)")
_NAME_COMPARISON = re.compile(r"name\(\s*\.?\s*\)\s*!?=\s*$")


class XPathDocument:
    def __init__(self, top: LexborNode, budget: SelectorBudget) -> None:
        self._budget = budget
        self._nodes: list[LexborNode] = []
        self._numbers: dict[int, int] = {}
        self._rows: list[_Row] = []
        self._absolute: dict[str, list[_Hit]] = {}
        for node in top.traverse(include_text=True):
            parent = self._numbers.get(node.parent.mem_id, -1) if node.parent else -1
            tag = node.tag or "-comment"
            if tag[0] != "-":
                self._numbers[node.mem_id] = len(self._nodes)
            self._rows.append((parent, tag, (node.text_content or "") if tag[0] == "-" else node.attributes))
            self._nodes.append(node)

    def find(self, expression: str, within: LexborNode | None) -> list[Match]:
        """Inside an element, a path that starts with `/` keeps its meaning, and only its matches there count."""
        start = 0 if within is None else self._numbers.get(within.mem_id)
        if start is None:  # It holds a value, and is no part of the page.
            return []
        if start and expression.startswith("/"):
            if expression not in self._absolute:
                self._absolute[expression] = self._evaluate(expression, 0)
            hits = self._absolute[expression]
            first, after = (bisect_left(hits, at, key=lambda hit: hit[0]) for at in (start, self._after(start)))
            hits = hits[first:after]
        else:
            hits = self._evaluate(expression, start)
        return [Match(self._nodes[number] if number >= 0 else None, value, name) for number, value, name in hits]

    def _after(self, number: int) -> int:
        """The number of the first node that follows an element and all that is in it."""
        after = number + 1
        while after < len(self._rows) and self._rows[after][0] >= number:
            after += 1
        return after

    def _evaluate(self, expression: str, start: int) -> list[_Hit]:
        standard = _standard(expression, relative=start > 0)
        skips_tbody = lacks_tbody(standard) and self._rows[start][1] != "tbody"
        if (answer := _WORKER.ask(self._rows, (standard, start, skips_tbody))) is None:
            raise too_costly()
        hits: list[_Hit] | str = answer[0]
        self._budget.spend(answer[1])
        if isinstance(hits, str):
            raise _invalid(expression, hits)
        return hits


@lru_cache(maxsize=1024)
def _standard(expression: str, *, relative: bool) -> str:
    """The expression as libxml2 takes it. Names are put in lower case, as they are in the worker's tree."""
    parts = _STRING.split(expression)
    for at in range(0, len(parts), 2):
        code = parts[at].lower()
        if unknown := [name for name in _CALL.findall(code) if name not in _FUNCTIONS]:
            raise _invalid(expression, f"the function {unknown[0]}() is not offered")
        if _NAME_COMPARISON.search(code) and at + 1 < len(parts):
            parts[at + 1] = parts[at + 1].lower()
        parts[at] = _ANY_PREFIX.sub(r"*[local-name()='\1']", code)
    if relative:  # In a record, `normalize-space(//h3)` means the record's own heading, and not the page's first.
        parts[0] = re.sub(r"^([\w\s(-]*\(\s*)//", r"\1.//", parts[0])
    return "".join(parts)


def _invalid(expression: str, fault: str) -> BadRequest:
    return BadRequest(f"{expression!r} is not a valid XPath: {fault}. Write one such as '//*[@id=\"price\"]'.")


# The limit is on the wall clock, so it leaves room for a busy machine.
_WORKER = KeptWorker("XPath", lambda: [str(Path(__file__).with_name("xpath_worker.py")), str(2 * MAX_SELECTOR_SECONDS)])
