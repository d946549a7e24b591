"""A site tries a few pages of each template in a browser."""

import pytest

from pagewatch.crawl import trials
from pagewatch.errors import NeedsBrowser
from tests.support.watched_site import WatchedSite, page, sitemap

DAY = 86400
PROSE = "The marina has berths for boats of up to forty metres, with water and power at each. " * 8
SPOT = '<span id="fee"></span>'
BERTHS, NOTICES = [f"/berth{n}" for n in "abcdef"], [f"/notice{n}" for n in "abcdefgh"]


class Marina:
    """Every page has the same script. It fills in a berth's fee, adds a button, and may draw a menu."""

    def __init__(self, world, **settings):
        self.fees, self.menu, self.has_browser = dict.fromkeys(BERTHS, "$20"), [], settings.pop("has_browser", True)
        self.menu += settings.pop("menu", [])
        pages = {path: self.page(path) for path in ["/", *BERTHS, *NOTICES, "/hidden", "/later"]}
        pages["/sitemap.xml"] = sitemap(BERTHS + NOTICES)
        self.site = WatchedSite(world, pages, scripts=self.run_scripts, **settings)

    def page(self, path, text=PROSE):
        fee = f"<p>A night costs {SPOT}</p>" if path in BERTHS else ""
        return page(f"This is {path}. {text}", extra=f'{fee}<script src="/app.3f9a1c.js?p={path}"></script>')

    def run_scripts(self, path, html):
        if not self.has_browser:
            raise NeedsBrowser("No browser is installed.")
        menu = "".join(f'<a href="{link}">More</a>' for link in self.menu)
        html = html.replace(SPOT, self.fees.get(path, "")).replace("<nav>", f"<nav>{menu}")
        return html.replace("</h1>", "</h1><button>Copy</button>")


def test_a_template_that_scripts_fill_is_rendered_and_the_others_are_only_tried_monthly(world):
    marina = Marina(world, interval_seconds=16 * DAY)
    site = marina.site
    assert (set(BERTHS) <= set(site.rendered), len(set(site.rendered) - set(BERTHS))) == (True, 3)
    marina.fees = {path: f"${30 + n}" for n, path in enumerate(BERTHS)}
    assert (site.round(), sorted(site.rendered)) == (dict.fromkeys(BERTHS, "modified"), BERTHS)
    assert (site.round(), len(set(site.rendered) - set(BERTHS)) in (3, 4)) == ({}, True)


@pytest.mark.parametrize("edited", BERTHS[:4])
def test_a_move_to_the_browser_is_no_alert_and_hides_no_edit(world, edited):
    marina = Marina(world, has_browser=False, menu=["/hidden"], interval_seconds=8 * DAY)
    site, marina.has_browser = marina.site, True
    marina.fees[BERTHS[5]] = ""
    site.pages[edited] = marina.page(edited, f"{PROSE} It is closed.")
    assert (site.round(), site.round(), site.job["site_pages"]) == ({edited: "modified"}, {}, 16)
    marina.fees = {path: f"${30 + n}" for n, path in enumerate(BERTHS)}
    assert site.round() == dict.fromkeys(BERTHS, "modified")


def test_a_menu_that_a_script_draws_is_followed_and_stays_watched(world):
    marina = Marina(world, menu=["/hidden"])
    site = marina.site
    assert (site.job["site_pages"], world.ask("preview", job_id=site.id)["preview"]["site"]["count"]) == (16, 16)
    marina.menu.append("/later")
    assert (site.round(), set(site.rendered) - set(BERTHS)) == ({"/later": "added"}, {"/"})


def test_a_selector_is_looked_for_in_a_browser_only_on_the_pages_that_are_tried(world):
    marina = Marina(world, selector="p:nth-of-type(2)")
    assert (marina.site.round(), sorted(marina.site.rendered)) == ({}, BERTHS)


def test_a_round_makes_only_so_many_trials_and_the_next_goes_on(world, monkeypatch):
    monkeypatch.setattr(trials, "TRIALS_IN_A_ROUND", 4)
    pages = {f"/{name}": page(f"{name}: {PROSE}", extra=f'<script src="/{name}.js"></script>') for name in "abcdef"}
    site = WatchedSite(world, pages | {"/": page("Welcome.", list(pages))})
    assert [len(site.rendered), *((site.round(), len(site.rendered))[1] for _ in range(3))] == [4, 2, 0, 0]
    assert not world.engine.job(site.id).tries_browser


def test_a_site_that_may_not_render_any_more_says_nothing_of_the_switch(world):
    marina = Marina(world)
    marina.site.update(render="never")
    assert (marina.site.round(), marina.site.rendered) == ({}, [])


def test_without_a_browser_a_page_that_waits_for_scripts_gives_a_warning(world):
    def no_browser(*_):
        raise NeedsBrowser("No browser is installed.")

    waiting = page("Our fees.", extra='<div id="app"></div><script src="/app.js"></script>')
    site = WatchedSite(world, {"/": page("Welcome.", ["/fees"]), "/fees": waiting}, scripts=no_browser)
    assert (site.round(), "/fees: Part of this page" in site.job["warning"]) == ({}, True)
