"""The server's CPU time for opening a page in the picker and for a click, on invented pages up to the limit on parts.

uv run python -m tests.benchmarks.picks
"""

import time

from pagewatch.domain.dashboard_api import PickPart
from pagewatch.domain.document import Document
from pagewatch.service.dashboard.picking import clickable, pick

SHAPES = {
    "cards": (
        "div",
        "<div class=card><h3><a href=/{0}>Thing {0}</a></h3><p>${0}.99</p><p>The fee is <b>${0}</b></div>",
    ),
    "table": ("table", "<tr><td>Row {0}<td>{0}<td>x{0}<td><b>${0}</b></tr>"),
    "prose": ("div", "<h2>Section {0}</h2><p>Words of it {0} are <b>bold</b></p><p>More</p>"),
}


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def main():
    for name, (holder, item) in SHAPES.items():
        for items in (70, 700, 7000):
            html = f"<{holder}>{''.join(map(item.format, range(items)))}</{holder}>"
            page, opening = timed(clickable, Document("http://shop.example/", html.encode(), "text/html"))
            part = [number for number, part in enumerate(page.parts) if part.tag == "b"][items * 3 // 4]
            _, click = timed(pick, PickPart(packed=page.packed, part=part))
            print(f"{name}, {len(page.parts):,} parts: opening {opening:.2f} s, a click {click:.2f} s")


if __name__ == "__main__":
    main()
