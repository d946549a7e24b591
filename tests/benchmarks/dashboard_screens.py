"""The server's CPU for the data of each of the dashboard's screens, with many jobs and events on SQLite.

uv run python -m tests.benchmarks.dashboard_screens [JOBS]

There are ten events for each job, and all are unread. The jobs share 50 destinations, each with two digests, for which
one alert of each job waits. A screen's figure is the sum of all the requests that it makes, from
the route's key check to its JSON, as the median of five runs.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from pagewatch.api.job_routes import job_routes
from pagewatch.domain import ids
from pagewatch.domain.job import Target
from pagewatch.domain.keys import key_hash
from pagewatch.domain.rows import Glance, HistoryEntry, Job, TrackedValue, time_position
from pagewatch.domain.time import HOUR, iso
from pagewatch.notify.retry import new_delivery
from tests.browser.pages import product, terms
from tests.support.watched_site import WatchedSite, page, sitemap
from tests.support.world import HOOK, START, World

KEY = "key"
EVENTS_A_JOB = 10
DESTINATIONS = 50
SITE_PAGES = 1000
SPACING = 20_000


def target_of(number):
    return Target(url=f"{HOOK}/{number % DESTINATIONS}", digest="0 9 * * *" if number % 3 else "0 9 * * 1")


def fill(world, count):
    """Copies of one real job and of its alert. Gives the ids of three jobs with a real history, and a version."""
    text = world.create(terms(0), url="https://terms.example/", notification=HOOK)
    price = world.create(product("1.00"), schema="product")
    for number in range(1, 101):
        world.now += HOUR
        world.web.pages["https://terms.example/"] = terms(number)
        world.check(text)
        world.check(price, product(f"{number + 1}.00"))
    paths = [f"/berths/berth-{number}" for number in range(SITE_PAGES - 1)]
    pages = {path: page(f"This is {path}, with water and power.") for path in ["/", *paths]}
    site = WatchedSite(world, pages | {"/sitemap.xml": sitemap(paths)})
    assert world.job(site.id)["site_pages"] == SITE_PAGES
    state = world.engine.state
    job, [entry] = state.get(Job, text), state.rows(HistoryEntry, text, limit=1)
    job_ids = [ids.job_id(number, 0) for number in range(count)]

    def copy_of_job(number):
        url = f"https://shop-{number % 500}.example/collections/kitchen/products/kettle-{number}"
        settings = job.settings.but(url=url, tags=["all", f"area {number % 1000}"], notification=[target_of(number)])
        value = TrackedValue(number=number * 7919 % 1000 + 0.99, currency="USD")
        baseline = job.baseline.but(glance=Glance(title=f"Kettle {number} | Shop {number % 500}", value=value))
        health = {"failures": 3, "error": "HTTP 500"} if number % 20 == 0 else {}
        fields = {"settings": settings, "baseline": baseline, "last_change_at": START - number * 7919 % count}
        return job.but(job_id=job_ids[number], revision="", **fields, **health)

    def copy_of_entry(number):
        job_id, id, at = job_ids[number % count], ids.event_id(number // count + 1), START - number * SPACING
        event = entry.event.but(job_id=job_id, id=id, checked_at=iso(at))
        return entry.but(job_id=job_id, id=id, at=at, revision="", event=event)

    def waiting_alert(number):
        return new_delivery(copy_of_entry(number).event, target_of(number), START)

    for copy, total in ((copy_of_job, count), (copy_of_entry, count * EVENTS_A_JOB), (waiting_alert, count)):
        for start in range(0, total, 5000):
            assert state.commit([copy(number) for number in range(start, min(start + 5000, total))])
    return text, price, site.id, entry.before


def screens(text, price, site, version):
    def inbox(show="alerts", **filters):
        tag = {"tag": filters.get("tag")}
        return [("attention", tag), ("inbox", filters | {"show": show}), ("mark", filters)]

    def pages(**fields):
        return [("list_pages", {"limit": 50} | fields)]

    def job(job_id):
        return [("watch", {"action": "get", "job_id": job_id}), ("history", {"job_id": job_id})]

    return {
        "Inbox": inbox(),
        "Inbox, unread only": inbox("unread"),
        "Inbox, a week long ago": inbox(since=iso(START - 400 * HOUR), until=iso(START - 232 * HOUR)),
        "Inbox, a tag of one job in 1,000": inbox(tag="area 7"),
        "Inbox, a tag of every job": inbox(tag="all"),
        "Inbox, with quiet changes": [*inbox(), ("inbox", {"show": "quiet"})],
        "Marking one alert as read": [("mark", {"read": [f"{time_position(START)} {ids.event_id(1)}"]})],
        "Suggested tags": [("tags", {})],
        "Pages": pages(),
        "Pages, searched": pages(search="kettle 19999"),
        "Pages in trouble": pages(trouble=True),
        "Pages by last change": pages(order="change"),
        "Pages by value": pages(order="lowest"),
        "A job with 100 changes": job(text),
        "A price with its chart": [*job(price), ("series", {"job_id": price})],
        "Content": [*job(text), ("watch", {"action": "version", "job_id": text})],
        "Destinations": [("watch", {"action": "destinations", "limit": 50})],
        "One destination": [("watch", {"action": "destinations", "destination_id": f"dst_{target_of(7).address_id}"})],
        "Compare": [*job(text), ("compare", {"job_id": text, "before": version})],
        "A site's 1,000 pages": [*job(site), ("watch", {"action": "site_pages", "job_id": site})],
        "New and Edit forms": [("watch", {"action": "get", "job_id": text}), ("watch", {"action": "destinations"})],
    }


def cpu_of(routes, requests):
    started = time.process_time()
    for action, fields in requests:
        event = APIGatewayProxyEventV2({"headers": {"authorization": f"Bearer {KEY}"}, "body": json.dumps(fields)})
        path, parts = ("/v1/watch", {}) if action == "watch" else ("/v1/dashboard/<action>", {"action": action})
        answer = routes[path].answer(event, [key_hash(KEY)], parts)
        assert answer.status_code == 200, answer.body
    return (time.process_time() - started) * 1000


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        all_screens = screens(*fill(world, count))
        routes = {route.path: route for route in job_routes(world.engine, 600)}
        print(f"{count:,} jobs and {count * EVENTS_A_JOB:,} events")
        for name, requests in all_screens.items():
            print(f"{name:36}{statistics.median(cpu_of(routes, requests) for _ in range(5)):6.1f} ms")
        every = [("mark", {"read_before": time_position(world.now)})]
        print(f"{'Marking all as read, once':36}{cpu_of(routes, every):6.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
