"""The list of a site's pages, and of those that an event is about."""

import pytest

from pagewatch.crawl import round_report
from pagewatch.domain.rows import HistoryEntry
from pagewatch.errors import BadRequest, NotFound
from tests.support.aws import aws_store, mock_aws
from tests.support.watched_site import ROOT, WatchedSite, page
from tests.support.world import World

DAY = 86400


def marina(**texts):
    pages = {f"/{name}": page(text, head=f"<title>{name.title()} guide</title>") for name, text in texts.items()}
    return pages | {"/": page("Welcome", list(pages))}


def berths(hour, total=30):
    return marina(**{f"berth{n:02}": f"Berth {n} has water. The gate shuts at {hour}." for n in range(total)})


def listed(site, **fields):
    pages, cursor = [], None
    while True:
        answer = site.world.ask("site_pages", job_id=site.id, limit=2, cursor=cursor, **fields)
        pages += answer["pages"]
        if not (cursor := answer.get("next_cursor")):
            return {each["url"].removeprefix(ROOT): each for each in pages}


def statuses(site, **fields):
    return [(path, each["status"]) for path, each in listed(site, **fields).items()]


def changed(site, **fields):
    event = site.world.history(site.id)[-1]
    return site.world.ask("changed_pages", job_id=site.id, event_id=event["id"], **fields)


@pytest.fixture(params=["sqlite", "aws"])
def on_each_store(request, world, tmp_path):
    with mock_aws():
        yield world if request.param == "sqlite" else World(tmp_path / "aws", aws_store())


def test_pages_are_listed_by_address_with_their_states(on_each_store):
    world = on_each_store
    site = WatchedSite(world, marina(tides="High at noon.", fuel="Diesel only.", crane="By appointment.", wifi="Free."))
    site.pages |= {"/fuel": 404, "/crane": 500, "/tides": site.pages["/tides"].replace("noon", "dawn")}
    site.round()

    expected = [
        ("/", "watched"),
        ("/crane", "failing"),
        ("/fuel", "removed"),
        ("/tides", "watched"),
        ("/wifi", "watched"),
    ]
    assert statuses(site) == expected
    pages = listed(site)
    assert pages["/crane"]["error"] == "HTTP 500"
    assert [path for path, each in pages.items() if "last_change_at" in each] == ["/tides"]
    assert "dawn" in world.ask("version", job_id=site.id, version=pages["/tides"]["version"])["version"]["markdown"]
    assert statuses(site, status="removed") == statuses(site, page="fuel") == [("/fuel", "removed")]
    assert statuses(site, search="GUIDE tid") == [("/tides", "watched")]
    assert statuses(site, search="marina.example") == statuses(site, page="/nothing") == []


def test_a_removed_page_stays_listed_until_it_is_back(world):
    site = WatchedSite(world, marina(fuel="Diesel only.", wifi="Free."))
    fuel, site.pages["/fuel"] = site.pages["/fuel"], 404
    site.round()
    removed, versions = listed(site)["/fuel"], world.ask("page_versions", job_id=site.id, page="fuel")
    assert "replaced_at" in versions["versions"][0]
    site.round()
    site.round()
    assert listed(site)["/fuel"] == removed
    assert world.ask("page_versions", job_id=site.id, page="fuel") == versions
    assert (removed["title"], "version" in removed) == ("Fuel guide", False)

    site.pages["/fuel"] = fuel
    site.round()
    assert listed(site)["/fuel"].keys() == {"url", "title", "status", "version", "last_change_at"}


def test_a_site_has_the_title_of_its_start_page(world):
    assert WatchedSite(world, marina(fuel="Diesel only."), start="/fuel").job["title"] == "Fuel guide"


def test_only_what_is_counted_as_watched_is_listed(world):
    pages = marina(a="One.", b="Two.", other="Three.")
    pages |= {"/": page("Welcome", ["/a", "/b", "/b2", "/other", "/dead"]), "/b2": pages["/b"]}
    site = WatchedSite(world, pages, site={"include": ["/a", "/b*", "/dead"]})
    assert len(listed(site)) == site.job["site_pages"] == 2
    assert "/a" in listed(site)


def test_a_page_is_found_by_its_masked_address(world):
    path = "/files?token=abcdef0123456789abcd"
    site = WatchedSite(world, {"/": page("Welcome", [path]), path: page("Charts")})
    [shown] = [each for each in listed(site).values() if "files" in each["url"]]
    assert "abcdef" not in shown["url"]
    assert statuses(site, search="abcdef") == []
    assert world.ask("page_versions", job_id=site.id, page=shown["url"])["versions"][0]["id"] == shown["version"]


def test_every_page_that_shares_an_edit_is_kept_with_its_versions_as_long_as_the_event(world):
    site = WatchedSite(world, berths("ten"), retention_days=100)
    site.pages |= berths("nine") | {"/": site.pages["/"].replace("Welcome", "Closed for the winter")}
    site.round()
    world.tick(60 * DAY)

    first = changed(site, page="berth07", limit=25)
    pages = first["changed_pages"] + changed(site, page="berth07", cursor=first["next_cursor"])["changed_pages"]

    assert [each["url"] for each in pages] == [f"{ROOT}/berth{n:02}" for n in range(30)]
    last = world.ask("compare", job_id=site.id, before=pages[-1]["before"], after=pages[-1]["after"])
    assert "+Berth 29 has water. The gate shuts at nine." in last["comparison"]["diff"]["text"]
    assert len(changed(site)["changed_pages"]) == 31
    assert len(changed(site, page="/")["changed_pages"]) == 1
    world.tick(50 * DAY)
    assert all(name.startswith("ver_") for name in world.engine.blobs.names(site.id))


def test_pages_that_an_event_only_counts_are_listed(world, monkeypatch):
    monkeypatch.setattr(round_report, "MAX_LISTED", 1)
    site = WatchedSite(world, marina(a="Red buoy.", b="Green buoy."))
    site.pages |= marina(a="Red light.", b="Green flag.")
    assert len(site.round()) == 1
    assert len(changed(site)["changed_pages"]) == 2


def test_an_event_with_no_list_gives_the_addresses_that_it_has(world):
    site = WatchedSite(world, berths("ten", 4))
    site.pages |= berths("nine", 4)
    site.round()
    [entry] = world.engine.state.rows(HistoryEntry, site.id, limit=5)
    world.engine.state.commit([entry.but(all_pages=None)])
    assert ["after" in each for each in changed(site)["changed_pages"]] == [True, False, False, False]


def test_bad_requests_say_what_is_wrong(world):
    with pytest.raises(BadRequest, match="not a site"):
        world.ask("site_pages", job_id=world.create())
    site = WatchedSite(world, marina(a="Red buoy."))
    site.pages |= marina(a="Red light.")
    site.round()
    for cursor in ("a", "é", "_w=="):
        with pytest.raises(BadRequest, match="cursor"):
            world.ask("site_pages", job_id=site.id, cursor=cursor)
    with pytest.raises(BadRequest, match="either page"):
        world.ask("site_pages", job_id=site.id, page="a", search="a")
    with pytest.raises(NotFound, match="not about that page"):
        changed(site, page="/b")
