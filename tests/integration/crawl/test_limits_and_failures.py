"""Pages that stay unreadable, and the limits of the site and of the store."""

from dataclasses import replace

import pytest

from pagewatch.errors import Postponed, StoreFailed
from pagewatch.store import items
from tests.support.watched_site import WatchedSite, page, sitemap
from tests.support.world import http_error


def berths(size):
    pages = {f"/p{n}": page(f"Berth {n} is let by the year.") for n in range(size)}
    return pages | {"/": page("Our berths."), "/sitemap.xml": sitemap(pages)}


def told_in(site, rounds):
    return [(site.round(), site.told)[1] for _ in range(rounds)]


@pytest.mark.parametrize(("failing", "status"), [(1, 500), (4, 403)])
def test_pages_that_stay_unreadable_are_told_once_and_so_is_their_return(world, failing, status):
    site = WatchedSite(world, berths(9))
    site.pages |= {f"/p{n}": status for n in range(failing)}
    assert told_in(site, 3) == [[], [], ["watch.failing"]]
    assert (world.received()[0]["error_code"], site.job["status"]) == ("pages_unreadable", "active")
    assert told_in(site, 2) == [[], []]
    site.pages = berths(9) | {"/p0": page("Sold.")}
    assert (site.round(), sorted(site.told)) == ({"/p0": "modified"}, ["watch.changed", "watch.recovered"])


def test_a_further_page_that_stays_unreadable_is_told_and_a_blip_is_not(world):
    site = WatchedSite(world, berths(9) | {"/p8": 403})
    for path in ("/p0", "/p1", "/p2", "/p3"):
        site.pages = berths(9) | {"/p8": 403, path: 500}
        assert told_in(site, 1) == [[]]
    assert told_in(site, 2) == [[], ["watch.failing"]]
    site.pages["/p5"] = 500
    assert told_in(site, 3) == [[], [], ["watch.failing"]]


@pytest.mark.parametrize(("gap", "retry_after"), [(1000, 1), (1000, None), (3000, 3)])
def test_a_round_slows_to_the_rate_that_the_site_allows(world, gap, retry_after):
    site, served, refused = WatchedSite(world, berths(40)), [0], []

    def limited(request, *more):
        if world.now - served[-1] < gap:
            refused.append(request.url)
            raise http_error(429, retry_after)
        served.append(world.now)
        return site.fetch(request, *more)

    world.web.fetch = limited
    for _ in range(3):
        started = world.engine.job(site.id).due
        assert (site.round(), site.job["status"], "warning" in site.job) == ({}, "active", False)
        assert world.now - started < 45 * gap * 2.5
    assert len(refused) <= 6


def test_one_page_that_is_always_refused_does_not_slow_the_site(world):
    site = WatchedSite(world, berths(20))
    site.pages["/p3"] = 429
    for _ in range(12):
        site.round()
    assert world.engine.job(site.id).progress.delay <= 500


class OnePartition:
    """Refuses what DynamoDB's documented limit would: over 1,000 write units a second, with a transaction's doubled."""

    def __init__(self, world):
        self._world, self._state, self._spent = world, world.engine.state, []

    def __getattr__(self, name):
        return getattr(self._state, name)

    def commit(self, put=(), remove=()):
        rows, now = [*put, *remove], self._world.now
        units = sum(1 + items.size(items.to_item(row)) // 1024 for row in rows) * min(len(rows), 2)
        self._spent = [*((at, spent) for at, spent in self._spent if at > now - 1000), (now, units)]
        if sum(spent for _, spent in self._spent) > 1000:
            raise StoreFailed("Throttled.")
        return self._state.commit(put, remove)


@pytest.mark.parametrize("padding", [0, 1500])
def test_a_large_sitemap_is_queued_within_the_limit_of_one_partition(world, padding):
    def postpone(_):
        raise Postponed("The test ends where the pages are asked for.")

    world.engine = replace(world.engine, state=OnePartition(world))
    pages = {"/": page("Our berths."), "/sitemap.xml": sitemap([f"/p{n}{'x' * padding}" for n in range(1000)])}
    site = WatchedSite(world, pages, otherwise=postpone, first_round=False)
    with pytest.raises(Postponed):
        site.round()
    round = world.engine.job(site.id).progress.round
    assert round.queued + round.visited == 1001


def test_a_second_fetch_of_a_page_keeps_the_crawl_delay(world):
    site, times = WatchedSite(world, berths(1) | {"/robots.txt": b"User-agent: *\nCrawl-delay: 4"}, confirm=True), []
    site.pages["/p0"] = lambda _: (times.append(world.now), page("Sold."))[1]
    assert (site.round(), times[1] - times[0]) == ({"/p0": "modified"}, 4000)
