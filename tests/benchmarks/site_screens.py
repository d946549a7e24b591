"""The server's CPU for the data of a site's screens and of a long history, beside many jobs and events on SQLite.

uv run python -m tests.benchmarks.site_screens [PAGES] [JOBS]

The site has had two real rounds. Before the second, one edit was made on nine pages in ten, and an edit of its own on
one page in fifty. Figures are taken as in dashboard_screens.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from pagewatch.api.job_routes import job_routes
from pagewatch.domain.time import HOUR
from tests.benchmarks.dashboard_screens import cpu_of, fill
from tests.browser.pages import product
from tests.support.watched_site import ROOT, WatchedSite, page, sitemap
from tests.support.world import URL, World

PRICE_CHANGES = 1000


def berths(count, *, edited):
    def berth(number):
        hour = "nine" if edited and number % 10 else "ten"
        keeper = f"Ask for Keeper{number}." if edited and number % 50 == 0 else "Ask at the office."
        text = f"Berth {number} has water and power. The gate shuts at {hour}. {keeper}"
        return page(text, head=f"<title>Berth {number} | Marina</title>")

    pages = {f"/berths/{number}": berth(number) for number in range(count)}
    return pages | {"/": page("Welcome"), "/sitemap.xml": sitemap(pages)}


def long_history(world):
    job = world.create(product("1.00"), url=f"{URL}/long", schema="product")
    for number in range(PRICE_CHANGES):
        world.now += HOUR
        world.web.pages[f"{URL}/long"] = product(f"{number % 90 + 2}.00")
        world.check(job)
    return job


def edited_site(world, count):
    site = WatchedSite(world, berths(count, edited=False), site={"max_pages": count + 1}, first_round=False)
    for edited in (False, True):
        site.pages |= berths(count, edited=edited)
        while world.scheduled_check(site.id) in ("started", "moved"):
            pass
    assert site.job["site_pages"] == count + 1
    return site.id


def screens(world, site, price):
    def watch(action, **fields):
        return "watch", {"action": action, "job_id": site} | fields

    def job(job_id):
        return [("history", {"job_id": job_id, "limit": 50}), watch("get", job_id=job_id)]

    event, url = world.history(site)[-1]["id"], f"{ROOT}/berths/7"
    before, after = sorted(each["id"] for each in world.ask("page_versions", job_id=site, page=url)["versions"])
    one_page = [*job(site), watch("site_pages", page=url), watch("page_versions", page=url)]
    return {
        "A site's timeline": job(site),
        "A round's progress": [watch("get")],
        "Its pages": [*job(site), watch("site_pages")],
        "A search that finds no page": [watch("site_pages", search="no such words")],
        "The pages that share an edit": [watch("changed_pages", event_id=event, page=url)],
        "A page's content": [*one_page, watch("version", version=before)],
        "A page's comparison": [*one_page, ("compare", {"job_id": site, "before": before, "after": after})],
        f"A chart of {PRICE_CHANGES:,} changes": [*job(price), ("series", {"job_id": price})],
    }


def main(pages=10_000, jobs=20_000):
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        fill(world, jobs)
        price, site = long_history(world), edited_site(world, pages)
        routes = {route.path: route for route in job_routes(world.engine, 600)}
        print(f"A site of {pages:,} pages, and {jobs:,} jobs")
        for name, requests in screens(world, site, price).items():
            print(f"{name:36}{statistics.median(cpu_of(routes, requests) for _ in range(5)):6.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
