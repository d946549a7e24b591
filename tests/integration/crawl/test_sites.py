"""A whole site as one job."""

import contextlib
from dataclasses import replace
from itertools import pairwise

import pytest

from pagewatch.crawl import pace
from pagewatch.domain.document import Document
from pagewatch.domain.site_rows import IndexedSitemap
from pagewatch.errors import BadRequest, Postponed
from pagewatch.service.records import page_versions
from tests.support.world import HOOK, http_error

ROOT = "https://docs.example"
START = f"{ROOT}/manual/"
DAY = 86400


def page(text, links=(), head="", menu="Shop"):
    anchors = "".join(f'<li><a href="{link}">{link}</a>' for link in links)
    frame = f"<nav><a href=/manual/>Manual</a> <a href=/shop>{menu}</a> <a href=/about>About</a></nav>"
    content = f"<main><h1>Pumps</h1><p>{text}</p><ul>{anchors}</ul></main>"
    return f"<html><head><title>{text[:20]}</title>{head}</head><body>{frame}{content}</body></html>"


def sitemap(addresses, tag="url", root="urlset"):
    items = "".join(f"<{tag}><loc>{address}</loc></{tag}>" for address in addresses)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'.encode()


class Manual:
    """Pages under /manual/, listed in a sitemap behind an index."""

    def __init__(self, world, size=8, robots="", **settings):
        self.world, self.pages = world, world.web.pages
        self.texts = {f"p{n}": f"Pump {n} lifts {n + 20} litres of water a minute." for n in range(size)}
        self.robots = f"User-agent: *\n{robots}\nSitemap: {ROOT}/index.xml"
        self.publish()
        settings = {"site": {}, "notification": HOOK, "interval_seconds": 3600} | settings
        self.id = world.ask("create", url=START, **settings)["job"]["id"]

    def publish(self, menu="Shop"):
        for address in [address for address in self.pages if address.startswith(START + "p")]:
            del self.pages[address]
        self.pages |= {START + name: page(text, menu=menu) for name, text in self.texts.items()}
        listed = sitemap([*(START + name for name in self.texts), f"{ROOT}/shop"])
        self.pages |= {
            START: page("All about our pumps.", menu=menu),
            f"{ROOT}/robots.txt": Document(f"{ROOT}/robots.txt", self.robots.encode(), "text/plain"),
            f"{ROOT}/index.xml": Document(
                f"{ROOT}/index.xml", sitemap([f"{ROOT}/a.xml.gz"], "sitemap", "sitemapindex")
            ),
            f"{ROOT}/a.xml.gz": Document(f"{ROOT}/a.xml.gz", listed),
        }

    def round(self):
        """Run the next round to its end, or to its failure. Returns what the target was told of pages."""
        self.world.web.posts.clear()
        while self.world.scheduled_check(self.id) == "started":
            pass
        self.world.tick()
        told = [event for event in self.world.received() if event["changed"]]
        assert len(told) <= 1
        return {each["url"].removeprefix(START): each["change_type"] for event in told for each in event["pages"]}

    @property
    def job(self):
        return self.world.job(self.id)

    def asked(self):
        return [request.url for request in self.world.web.requests]


def test_the_first_round_is_silent_and_a_later_one_is_one_alert(world):
    site = Manual(world, robots="Disallow: /manual/p7")
    assert (site.round(), site.job["site_pages"], len(world.ask("list")["jobs"])) == ({}, 8, 1)
    del site.texts["p3"]
    site.texts |= {"p1": "Pump 1 costs $90.", "p2": site.texts["p2"] + " It is quiet.", "p9": "A new pump."}
    site.publish(menu="Store")
    assert site.round() == {"p1": "modified", "p2": "modified", "p3": "removed", "p9": "added"}
    [event] = world.received()
    assert event["diff_summary"].startswith("1 page added, 1 removed, 2 changed. /manual/p1: ")
    first = event["pages"][0]
    assert (
        "+Pump 1 costs $90."
        in world.ask("compare", job_id=site.id, before=first["before"], after=first["after"])["comparison"]["diff"][
            "text"
        ]
    )
    assert not {START + "p7", f"{ROOT}/shop"} & set(site.asked())
    assert site.round() == {}
    site.texts["p3"] = "It is back."
    site.publish(menu="Store")
    assert site.round() == {"p3": "added"}


def test_a_new_menu_on_every_page_is_one_quiet_change(world):
    site = Manual(world)
    site.round()
    site.publish(menu="Store")
    assert site.round() == {}
    [event] = world.history(site.id)
    assert (event["type"], event["rules"], [each["count"] for each in event["pages"]]) == (
        "watch.suppressed",
        ["frame"],
        [9],
    )


def test_the_same_edit_on_many_pages_is_told_once_with_a_count(world):
    site = Manual(world)
    site.round()
    site.texts = {name: text.replace("water", "oil") for name, text in site.texts.items()}
    site.publish()
    site.round()
    [edit] = world.received()[0]["pages"]
    assert (edit["count"], len(edit["other_urls"]), "water → oil" in edit["diff_summary"]) == (8, 7, True)


def test_links_find_what_sitemaps_lack_and_one_page_under_several_addresses_is_one(world):
    site = Manual(world, size=1)
    links = ["a?utm_source=x", "a#top", "a/", "old", "print", "dead", "logo.png"]
    site.pages |= {
        START: page("All about our pumps.", links),
        START + "a": page("Valves.", ["deep"]),
        START + "deep": page("Seals."),
        START + "old": Document(START + "a", page("Valves.", ["deep"]).encode(), "text/html", redirected=True),
        START + "print": page("Seals.", head=f'<link rel=canonical href="{START}deep">'),
    }
    site.round()
    assert (site.job["site_pages"], site.job["status"], "warning" in site.job) == (4, "active", False)
    site.pages |= {START + "deep": page("Seals wear."), START + "dead": page("Now written.")}
    site.pages[START + "print"] = site.pages[START + "print"].replace("Seals.", "Seals wear.")
    assert site.round() == {"deep": "modified", "dead": "added"}


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"text_disappears": ["22 litres"]}, {"p2": "removed"}),
        ({"text_disappears": ["22 litres"], "text_appears": ["recalled"]}, {"p2": "removed"}),
        ({"text_appears": ["22 litres"]}, {}),
        ({"alert_on": "additions"}, {}),
        ({"alert_on": "removals"}, {"p1": "removed", "p2": "removed"}),
    ],
)
def test_a_removed_page_alerts_only_if_the_jobs_filters_ask_for_it(world, settings, told):
    site = Manual(world, **settings)
    site.round()
    del site.texts["p1"], site.texts["p2"]
    site.publish()
    assert site.round() == told


def test_an_endless_calendar_ends_at_the_limit_and_takes_no_pages_place(world):
    site = Manual(world, size=5, site={"max_pages": 12})
    site.pages[START] = page("All about our pumps.", ["when?month=2030-01"])
    for month in range(500):
        this, following = (f"when?month={2030 + n // 12}-{n % 12 + 1:02d}" for n in (month, month + 1))
        site.pages[START + this] = page(f"Nothing on in {this}.", [following])
    site.round()
    assert (site.job["site_pages"], "max_pages (12)" in site.job["warning"]) == (12, True)
    site.pages |= {START + "p4": page("Replaced.", ["p5"]), START + "p5": page("A new pump.")}
    assert (site.round(), "max_pages (12)" in site.job["warning"]) == ({"p4": "modified", "p5": "added"}, True)
    assert (site.round(), site.job["site_pages"]) == ({}, 12)


BLOCKED = "<title>Just a moment...</title><p>Checking your browser before you continue. Verify you are human.</p>"


@pytest.mark.parametrize("outage", [http_error(404), http_error(503), http_error(403), BLOCKED])
@pytest.mark.parametrize("start_too", [True, False])
def test_an_outage_is_a_failure_of_the_site_and_removes_nothing(world, outage, start_too):
    site = Manual(world)
    site.round()
    site.pages |= {address: outage for address in site.pages if address.startswith(START if start_too else START + "p")}
    assert (site.round(), site.job["status"]) == ({}, "errored")
    site.texts["p2"] = "Withdrawn."
    site.publish()
    assert (site.round(), site.job["status"]) == ({"p2": "modified"}, "active")


def test_most_pages_staying_gone_for_a_day_are_removed_after_all(world):
    site = Manual(world, interval_seconds=DAY)
    site.round()
    site.texts = {"p0": site.texts["p0"]}
    site.publish()
    assert site.round() == {}
    assert set(site.round().items()) == {(f"p{n}", "removed") for n in range(1, 8)}
    assert (site.round(), site.job["status"]) == ({}, "active")


@pytest.mark.parametrize("broken", [http_error(500), http_error(404), "<urlset><url><loc>"])
def test_a_broken_sitemap_is_a_failure_while_the_pages_are_still_checked(world, broken):
    site = Manual(world)
    site.round()
    site.pages |= {f"{ROOT}/a.xml.gz": broken, START + "p2": page("Withdrawn.")}
    assert (site.round(), site.job["error_code"]) == ({"p2": "modified"}, "sitemap_failed")


def test_one_page_that_fails_is_a_warning_and_is_not_added_when_it_works(world):
    site = Manual(world)
    site.pages[START + "p2"] = http_error(500)
    site.round()
    assert "p2: HTTP 500" in site.job["warning"]
    site.publish()
    assert (site.round(), "warning" in site.job) == ({}, False)


def test_new_settings_apply_to_every_page_and_alert_on_nothing(world):
    site = Manual(world, site={"include": ["p1", "p2"]})
    site.round()
    assert site.job["site_pages"] == 2
    world.ask("update", job_id=site.id, site={"exclude": ["p2"]}, ignore={"patterns": [r"\d+ litres"]})
    assert (site.round(), site.job["site_pages"]) == ({}, 8)
    site.texts = {name: text.replace(" litres", "0 litres") for name, text in site.texts.items()}
    site.publish()
    assert site.round() == {}
    with pytest.raises(BadRequest, match="one page or a site"):
        world.ask("update", job_id=site.id, site=None)


def test_a_crawl_delay_spaces_the_pages_across_slices(world):
    site, times, fetch = Manual(world, robots="Crawl-delay: 25"), [], world.web.fetch
    world.web.fetch = lambda request, *more: (
        request.url.startswith(START + "p") and times.append(world.now),
        fetch(request, *more),
    )[1]
    assert world.scheduled_check(site.id) == "started"
    assert "last_check_at" not in site.job
    site.round()
    assert (len(times), min(b - a for a, b in pairwise(times))) == (8, 25_000)


def test_a_robots_file_that_forbids_the_site_is_an_error(world):
    site = Manual(world, robots="Disallow: /")
    site.round()
    assert (site.job["error_code"], site.asked()) == ("robots_disallowed", [f"{ROOT}/robots.txt"])


def test_secrets_go_to_the_sites_own_origin_only(world):
    site = Manual(world, size=1, headers={"X-Key": "k"})
    site.pages[START] = page(
        "All about our pumps.", ["https://www.docs.example/manual/x", "http://docs.example/manual/y"]
    )
    site.round()
    assert {
        request.url.split("/manual")[0]
        for request in world.web.requests
        if request.headers and "/manual" in request.url
    } == {ROOT}
    assert "http://docs.example/manual/y" in site.asked()


def test_check_starts_a_round_and_a_later_one_returns_its_event(world):
    site = Manual(world, notification="inline")
    site.round()
    site.pages[START + "p2"] = page("Withdrawn.")
    assert world.check(site.id)["type"] == "watch.started"
    world.tick()
    assert [
        [event["type"] for event in world.ask("check", job_id=site.id)["changes_since_last"]] for _ in range(2)
    ] == [
        ["watch.changed", "watch.started"],
        ["watch.started"],
    ]


def test_an_unchanged_round_writes_no_page_and_no_blob(world):
    site = Manual(world, size=40)
    site.round()
    before = world.database.query("SELECT revision FROM rows WHERE kind = 'page'"), world.engine.blobs.names(site.id)
    site.round()
    assert (
        world.database.query("SELECT revision FROM rows WHERE kind = 'page'"),
        world.engine.blobs.names(site.id),
    ) == before


def test_pause_retention_and_delete_cover_the_pages(world, monkeypatch):
    monkeypatch.setattr(pace, "BATCH", 3)
    site = Manual(world, interval_seconds=7 * DAY)
    site.round()
    site.pages[START + "p2"] = page("Withdrawn.")
    site.round()
    world.ask("pause", job_id=site.id)
    world.web.requests.clear()
    world.tick(25 * DAY)
    assert (site.asked(), len(world.engine.blobs.names(site.id))) == ([], 10)
    world.ask("resume", job_id=site.id)
    for _ in range(8):
        world.tick(DAY)
    assert (world.history(site.id), len(world.engine.blobs.names(site.id))) == ([], 9)
    world.ask("delete", job_id=site.id)
    for _ in range(2):
        world.tick(3600)
    assert [
        world.database.query(f"SELECT 1 FROM {table} WHERE job_id = ?", site.id) for table in ("rows", "blobs")
    ] == [[], []]


def test_every_page_keeps_its_versions_for_the_retention_although_history_names_few(world, monkeypatch):
    monkeypatch.setattr(page_versions, "_PER_ANSWER", 4)
    site = Manual(world, interval_seconds=50 * DAY, retention_days=365)
    site.round()
    site.texts = {name: f"{text} It needs a permit." for name, text in site.texts.items()}
    site.publish()
    site.round()
    site.round()

    def versions(**fields):
        answer = world.ask("page_versions", job_id=site.id, **fields)
        return answer["versions"] + (versions(cursor=answer["next_cursor"]) if "next_cursor" in answer else [])

    assert len({each["id"] for each in versions()}) == len(versions()) == 17
    for name in site.texts:
        current, past = versions(page=name)
        assert ("replaced_at" in current, past["replaced_at"]) == (False, current["fetched_at"])
        assert "permit" not in world.ask("version", job_id=site.id, version=past["id"])["version"]["markdown"]
    for _ in range(8):
        site.round()
    assert len(versions()) == len(world.engine.blobs.names(site.id)) == 9


def test_many_sitemaps_are_read_once_each_and_do_not_swell_the_job(world):
    site, sizes, fetch = Manual(world), [], world.web.fetch
    maps = [f"{ROOT}/maps/{n}.xml?part={'x' * 400}" for n in range(250)]
    index = sitemap([*maps, f"{ROOT}/index.xml", maps[0]], "sitemap", "sitemapindex")
    site.pages[f"{ROOT}/index.xml"] = Document(f"{ROOT}/index.xml", index)
    site.pages |= {address: Document(address, sitemap([f"{START}p{n // 32}"])) for n, address in enumerate(maps)}
    world.web.fetch = lambda *request: (
        sizes.append(len(world.engine.job(site.id).model_dump_json())),
        fetch(*request),
    )[1]
    for _ in range(2):
        site.round()
    assert (site.job["site_pages"], max(sizes) < 4000) == (9, True)
    assert {site.asked().count(address) for address in [*maps, f"{ROOT}/index.xml"]} == {2}
    assert len(world.engine.state.rows(IndexedSitemap, site.id, limit=1000)) == 250


def test_a_site_of_one_page_warns(world):
    Manual(world)
    job = world.ask("create", url=START + "p1", site={}, interval_seconds=3600)["job"]["id"]
    world.scheduled_check(job)
    assert "Only one page" in world.job(job)["warning"]
    assert "Only one page" in world.ask("preview", url=START + "p1", site={})["preview"]["warning"]


def test_the_routes_of_an_application_are_its_pages(world):
    texts, fetch = (
        {"": "Welcome.", "#/install": "Run it.", "#/limits": "100 calls.", "#/old/a": "Old."},
        world.web.fetch,
    )
    links = ["#/", "#/install", "#/install?id=first", "/manual/#/limits", "#/old/a", "#top"]

    def fetch_or_render(request, *more):
        if not request.url.startswith(START) or request.url.endswith(".xml"):
            return fetch(request, *more)
        shown = page(texts[request.url.removeprefix(START)], links, f"<link rel=canonical href={START}>")
        html = shown if request.browser else "<div id=app></div><script src=a.js></script>"
        return Document(START, html.encode(), "text/html", rendered=bool(request.browser))

    site = Manual(world, size=0, site={"exclude": ["/old"]})
    world.web.fetch = fetch_or_render
    assert world.ask("preview", job_id=site.id)["preview"]["site"]["count"] == 3
    site.round()
    assert site.job["site_pages"] == 3
    texts["#/limits"] = "50 calls."
    assert site.round() == {"#/limits": "modified"}


def test_pages_that_robots_txt_comes_to_forbid_are_missed_aloud_and_keep_their_baselines(world):
    site = Manual(world)
    site.round()
    allowing, site.robots = site.robots, site.robots + "\nDisallow: /manual/p1"
    site.texts["p1"] = "Withdrawn."
    site.publish()
    world.web.requests.clear()
    assert (site.round(), "robots.txt" in site.job["warning"], START + "p1" in site.asked()) == ({}, True, False)
    site.robots = allowing
    site.publish()
    assert site.round() == {"p1": "modified"}


def test_a_page_that_says_it_is_not_found_is_removed(world):
    site = Manual(world)
    site.round()
    site.pages[START + "p1"] = "<title>Page not found</title><h1>Page not found</h1>"
    assert (site.round(), "warning" in site.job) == ({"p1": "removed"}, False)


def test_a_folder_with_no_page_of_its_own_is_watched_through_its_sitemap(world):
    site = Manual(world)
    del site.pages[START]
    assert world.ask("preview", url=START, site={})["preview"]["site"]["count"] == 8
    assert (site.round(), site.job["site_pages"], site.job["status"]) == ({}, 8, "active")
    del site.pages[START + "p1"]
    assert site.round() == {"p1": "removed"}
    site.pages.clear()
    assert (site.round(), site.job["error_code"]) == ({}, "pages_missing")


def test_an_edit_that_only_narrows_a_site_hides_no_new_page(world):
    site = Manual(world)
    site.round()
    site.texts["p9"] = "A new pump."
    site.publish()
    world.ask("update", job_id=site.id, site={"exclude": ["p1"], "max_pages": 2000})
    assert (site.round(), site.job["site_pages"]) == ({"p9": "added"}, 9)


def test_a_preview_says_which_pages_and_how_long(world):
    Manual(world, robots="Crawl-delay: 3")
    world.engine = replace(world.engine, host_rate=1)
    preview = world.ask("preview", url=START, site={"exclude": ["p1"]})["preview"]["site"]
    assert (preview["count"], preview["round_seconds"], preview["is_complete"]) == (8, 24, True)
    assert sorted(preview["pages"]) == [START, *(f"{START}p{n}" for n in (0, 2, 3, 4, 5, 6, 7))]


def test_polling_with_check_neither_stalls_a_round_nor_hides_a_new_page(world, monkeypatch):
    monkeypatch.setattr(pace, "BATCH", 2)
    site, fetch = Manual(world), world.web.fetch
    world.web.fetch = lambda *request: (world.check(site.id), fetch(*request))[1]
    site.round()
    site.texts["p9"] = "A new pump."
    site.publish()
    assert site.round() == {"p9": "added"}


def test_a_site_that_allows_few_requests_a_minute_is_read_slowly(world):
    site, fetch, times = Manual(world, size=50), world.web.fetch, []

    def limited(request, *more):
        if sum(at > world.now - 60_000 for at in times) >= 20:
            raise http_error(429, retry_after=60)
        times.append(world.now)
        return fetch(request, *more)

    world.web.fetch = limited
    site.round()
    assert (site.job["site_pages"], site.job["status"]) == (51, "active")


def test_pages_that_come_back_from_an_outage_of_several_kinds_are_not_added(world):
    site = Manual(world)
    site.round()
    for status in (404, 502):
        site.pages |= {START + name: http_error(status) for name in site.texts}
        assert site.round() == {}
    site.publish()
    assert site.round() == {}


@pytest.mark.parametrize("failing", [f"{ROOT}/a.xml.gz", START + "p0"])
def test_what_a_blip_hid_from_the_first_round_is_not_added_in_the_second(world, failing):
    site = Manual(world)
    site.pages |= {START + "p0": page("Valves.", ["deep"]), START + "deep": page("Seals.")}
    working, site.pages[failing] = site.pages[failing], http_error(503)
    site.round()
    site.pages[failing] = working
    assert (site.round(), site.job["site_pages"]) == ({}, 10)


def test_at_the_limit_a_page_that_fails_keeps_its_place(world):
    site = Manual(world, site={"max_pages": 4})
    site.round()
    for name in site.texts:
        site.pages[START + name] = http_error(503)
        assert site.round() == {}
        site.publish()
        assert site.round() == {}


def test_a_selector_can_be_widened_and_narrowed_without_an_alert_or_a_failure(world):
    site = Manual(world, selector="li")
    site.pages[START] = page("All about our pumps.", ["p0"])
    for selector, pages in (("li", 1), ("p", 9), ("li", 1)):
        world.ask("update", job_id=site.id, selector=selector)
        assert (site.round(), site.job["status"], site.job["site_pages"]) == ({}, "active", pages)


def test_a_redirect_is_a_move_at_once_if_it_leads_to_the_same_content_and_otherwise_after_a_day(world):
    site = Manual(world, interval_seconds=DAY)
    site.round()
    site.pages[START + "renamed"] = site.pages[START + "p1"]
    for name, target in (("p1", START + "renamed"), ("p2", START)):
        site.pages[START + name] = Document(target, site.pages[target].encode(), "text/html", redirected=True)
    assert site.round() == {"p1": "removed", "renamed": "added"}
    assert site.round() == {"p2": "removed"}


def test_a_page_that_must_wait_for_memory_does_not_cost_the_batch(world):
    site, fetch, asked = Manual(world), world.web.fetch, []

    def every_third_waits(request, *more):
        asked.append(request.url)
        if "/manual/p" in request.url and len(asked) % 3 == 0 and asked.count(request.url) == 1:
            raise Postponed("Too many large pages.")
        return fetch(request, *more)

    world.web.fetch = every_third_waits
    for _ in range(8):
        with contextlib.suppress(Postponed):
            world.tick()
    assert site.job["site_pages"] == 9
