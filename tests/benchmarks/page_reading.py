"""How many seeded edits to real pages are reported, and what reading costs.

Usage: python -m tests.benchmarks.page_reading FOLDER_OF_HTML_FILES [EDITS_OF_EACH_KIND_PER_PAGE]
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pagewatch.domain.document import Document
from pagewatch.domain.reading import ReadSettings
from pagewatch.markup.tree import parse
from pagewatch.noise.mask import mask
from pagewatch.page.hashes import text_fingerprint
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.pages import EDITS, URL, edited, saved_pages, watched

DEFAULTS = ReadSettings()
WHOLE_PAGE = ReadSettings(scope="page")
"""A seeded edit may fall in a menu that has no landmark, where by default it is rightly a quiet change."""


def lines_changed(old, new):
    old, new = Counter(old.split("\n")), Counter(new.split("\n"))
    return max((old - new).total(), (new - old).total())


def report_edits(pages, rounds):
    for kind in EDITS:
        sizes = Counter()
        for name, page in pages.items():
            for seed in range(rounds):
                if not (result := edited(page, kind, f"{name} {seed}")):
                    break
                before, after, edit = result
                skipped = text_fingerprint(Page(before), WHOLE_PAGE) == text_fingerprint(Page(after), WHOLE_PAGE)
                size = 0 if skipped else lines_changed(watched(before, scope="page"), watched(after, scope="page"))
                sizes[min(size, 2)] += 1
                if size != 1:
                    print(f"  {size} lines changed in {name}: {' '.join(edit.split())[:120]}")
        print(f"{kind}: {sizes[1] + sizes[2]} of {sizes.total()} reported, {sizes[1]} as one line")


def milliseconds(work, inputs):
    """The mean over the inputs of the least CPU time in five runs."""

    def once(item):
        start = time.process_time()
        work(item)
        return time.process_time() - start

    return sum(min(once(item) for _ in range(5)) for item in inputs) / len(inputs) * 1000


def fingerprint_afresh(page):
    """Nothing is remembered of a page at a new address."""
    return text_fingerprint(Page(replace(page, url=f"{URL}?{time.time_ns()}")), DEFAULTS)


def report_costs(pages):
    texts = [read(Page(page), DEFAULTS).text for page in pages]
    costs = {
        "parse": milliseconds(parse, pages),
        "fingerprint of a new page": milliseconds(fingerprint_afresh, pages),
        "read": milliseconds(lambda page: read(Page(page), DEFAULTS), pages),
        "mask": milliseconds(lambda text: mask(text, DEFAULTS, "html"), texts),
    }
    for step, cost in costs.items():
        print(f"{step}: {cost:.2f} ms a page, {cost / costs['parse']:.1f} times the parse")


if __name__ == "__main__":
    documents = {name: Document(URL, body, "text/html") for name, body in saved_pages(Path(sys.argv[1])).items()}
    report_edits(documents, int(sys.argv[2]) if sys.argv[2:] else 10)
    report_costs(list(documents.values()))
