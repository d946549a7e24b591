"""Where a site starts, and what is new after its settings were edited."""

import json

import pytest

from pagewatch.domain.rows import Job
from pagewatch.store.format import decode_row
from tests.support.watched_site import ROOT, Moved, WatchedSite, page, sitemap

PLACES = ["/places/fees", "/places/tides"]


@pytest.mark.parametrize(
    ("start", "landing", "other"),
    [
        ("/docs", "/manual/intro", "/manual/fees"),
        ("/docs", "/manual/intro/", "/manual/fees/"),
        ("/docs", "/manual/start/intro.html", "/manual/money/fees.html"),
        ("/docs", "/manual", "/manual/fees"),
        ("/docs", "/en/docs", "/en/docs/fees"),
    ],
)
def test_a_start_that_redirects_is_watched_in_the_folder_that_it_leads_to(world, start, landing, other):
    pages = {start: Moved(landing), landing: page("Welcome.", [other, "/shop", "/en/shop"]), other: page("It is $20.")}
    site = WatchedSite(world, pages, start)
    site.pages[other] = page("It is $35.")
    assert (site.round(), {"/shop", "/en/shop"} & set(site.asked)) == ({other: "modified"}, set())


@pytest.mark.parametrize(
    "maps",
    [
        lambda paths: {"/maps/a.xml": sitemap(paths)},
        lambda paths: {"/maps/a.xml": sitemap(["/b.xml"], "sitemap", "sitemapindex"), "/b.xml": sitemap(paths)},
        lambda paths: {"/maps/a.xml": Moved("/b.xml"), "/b.xml": sitemap(paths)},
        lambda paths: {"/maps/a.xml": "\n".join(ROOT + path for path in paths).encode()},
    ],
)
def test_a_sitemap_as_the_start_gives_the_pages_that_it_lists(world, maps):
    pages = {path: page(f"This is {path}.", ["/shop"]) for path in [*PLACES, "/new", "/shop"]}
    site = WatchedSite(world, pages | maps(PLACES), "/maps/a.xml")
    assert (site.job["site_pages"], world.ask("preview", job_id=site.id)["preview"]["site"]["count"]) == (2, 2)
    site.pages |= maps([*PLACES, "/new"]) | {PLACES[0]: page("Closed.", ["/shop"])}
    assert site.round() == {PLACES[0]: "modified", "/new": "added"}
    site.pages |= {"/maps/a.xml": 404, PLACES[0]: page("Open.", ["/shop"])}
    assert (site.round(), site.job["error_code"]) == ({PLACES[0]: "modified"}, "sitemap_failed")


EDITS = [
    {"headers": {"Accept-Language": "en"}},
    {"cookies": {"sid": "2"}},
    {"selector": "main"},
    {"site": {}},
    {"site": {"include": ["/*"], "max_pages": 50}},
]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("before", [{}, {"cookies": {"sid": "1"}}])
def test_an_edit_loses_no_new_page(world, edit, before):
    links = ["/about", "/old", "/soon"]
    pages = {"/": page("Welcome.", links), "/sitemap.xml": sitemap(["/old"])}
    pages |= {path: page(f"This is {path}.") for path in ("/about", "/old", "/news", "/listed")}
    site = WatchedSite(world, pages, site={"exclude": ["/old"]}, **before)
    site.pages |= {"/": page("Welcome.", [*links, "/news"]), "/sitemap.xml": sitemap(["/old", "/listed"])}
    site.update(**edit)
    site.update(name="Marina", ignore={"patterns": ["x+"]})
    assert site.round() == {"/news": "added", "/listed": "added"}
    assert site.round() == {}


def test_the_pages_that_a_cookie_brings_into_view_are_not_new(world):
    links = ["/about"]
    pages = {path: page(f"This is {path}.") for path in ("/about", "/members", "/news")}
    pages["/"] = lambda request: page("Welcome.", [*links, *["/members"] * bool(request.headers)])
    site = WatchedSite(world, pages)
    links.append("/news")
    site.update(cookies={"sid": "1"})
    assert (site.round(), site.job["site_pages"]) == ({"/news": "added"}, 4)


def test_a_round_that_format_2_left_unfinished_opens():
    progress = {"round": {"started_at": 1, "canonical_elsewhere": 2, "visited": 3}}
    row = {"job_id": "j", "settings": {"url": ROOT}, "secret": "", "created_at": 1, "anchor": 1, "progress": progress}
    assert decode_row(Job, json.dumps({"format": 2, "row": row})).progress.round.visited == 3


@pytest.mark.parametrize("count", [2, 5, 150])
@pytest.mark.parametrize("is_listed", [False, True])
def test_raising_max_pages_reports_the_new_page_and_none_of_the_old_ones(world, count, is_listed):
    old = [f"/berth{n}" for n in range(count)]
    pages = {path: page(f"This is {path}.") for path in [*old, "/news"]}
    pages |= {"/": page("Welcome."), "/sitemap.xml": sitemap(old)} if is_listed else {"/": page("Welcome.", old)}
    site = WatchedSite(world, pages, site={"max_pages": 3})
    site.pages["/"] = page("Welcome.", ["/news"] if is_listed else [*old, "/news"])
    site.update(site={"max_pages": 200})
    assert (site.round(), site.job["site_pages"]) == ({"/news": "added"}, count + 2)
