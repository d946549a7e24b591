"""A round does not request what would do something."""

from unittest import mock

import pytest

from pagewatch.crawl import site_access
from pagewatch.domain import site_rows
from pagewatch.domain.rows import Row
from pagewatch.sites import action_guard, page_links
from tests.support.watched_site import ROOT, Moved, WatchedSite, page, sitemap

COOKIE = {"cookies": {"sid": "1"}}
ACTING = ["/logout", "/posts/7/delete", "/x/1", "/x/2"]


def members():
    links = [
        *("/fees", "/logout", "/posts/7/delete", "/posts/7", "/go"),
        '<a href="/x/1" data-method="post">Go</a>',
        '<a href="/x/2" onclick="return confirm(1)">Go</a>',
        '<a href="/posts/8" data-method="delete">Go</a>',
        '<a href="/posts/9" data-method="delete">Go</a>',
    ]
    return {path: page(f"This is {path}.") for path in [*ACTING, "/posts/7", "/posts/8", "/posts/9"]} | {
        "/": page("Welcome back.", links),
        "/fees": page("A berth costs $20.", ["/posts/8"]),
        "/go": Moved("/logout"),
        "/sitemap.xml": sitemap(["/logout", "/posts/9"]),
    }


@pytest.mark.parametrize(
    "credentials", [COOKIE, {"headers": {"X-Api-Key": "k"}}, {"basic_auth": {"username": "a", "password": "b"}}]
)
def test_no_link_sitemap_entry_or_redirect_acts(world, credentials):
    site = WatchedSite(world, members(), **credentials)
    assert (set(ACTING) & set(site.asked), site.job["site_pages"], "warning" in site.job) == (set(), 5, False)
    assert (site.round(), set(ACTING) & set(site.asked)) == ({}, set())


def test_the_preview_lists_what_is_skipped(world):
    site = WatchedSite(world, members(), **COOKIE)
    preview = world.ask("preview", job_id=site.id)["preview"]["site"]
    reasons = {each["url"].removeprefix(ROOT): each["reason"] for each in preview["skipped"]}
    assert (reasons["/logout"], reasons["/x/2"]) == ("It looks as if it signs out.", "Its link asks for confirmation.")
    assert (set(ACTING) <= reasons.keys(), "/posts/9" in reasons, set(ACTING) & set(site.asked)) == (True, False, set())


def test_acting_addresses_that_are_already_stored_are_dropped_without_a_request_or_an_alert(world):
    with (
        mock.patch.object(action_guard, "action_in_address", return_value=None),
        mock.patch.object(site_access, "_LINK_RULES_VERSION", 0),
        mock.patch.object(page_links, "action_in_markup", return_value=None),
    ):
        site = WatchedSite(world, members(), **COOKIE)
    assert set(ACTING) <= set(site.asked)
    site.pages["/posts/8"] = site.pages["/posts/8"].replace("This is", "That was")
    assert (site.round(), set(ACTING) & set(site.asked)) == ({"/posts/8": "modified"}, set())
    assert "4 of the site's addresses are not watched" in site.job["warning"]
    assert (site.round(), set(ACTING) & set(site.asked), site.job["site_pages"]) == ({}, set(), 5)


def test_a_job_that_is_given_credentials_becomes_stricter_at_once(world):
    site = WatchedSite(world, {"/": page("Welcome.", ["/fees", '<a href="/s">Sign out</a>']), "/s": page("Bye.")})
    assert "/s" in site.asked
    site.update(**COOKIE)
    assert (site.round(), "/s" in site.asked) == ({}, False)


def test_a_manual_without_credentials_is_watched_whole(world):
    paths = ["/api/delete-a-user", "/blog/how-to-unsubscribe", "/cli/logout", "/v2/Map/delete", "/docs/3/remove"]
    pages = {path: page(f"All about {path}.") for path in paths}
    assert WatchedSite(world, pages | {"/": page("The manual.", paths)}).job["site_pages"] == 6


@pytest.mark.parametrize(
    ("include", "watched"),
    [
        (["/*"], []),
        (["/*", "/api/delete-user", "/logout", "/x/2"], ["/api/delete-user", "/x/2"]),
        (["/*", "*delete*"], ["/api/delete-user"]),
    ],
)
def test_include_overrides_what_it_names_but_never_signs_out(world, include, watched):
    pages = members() | {"/api/delete-user": page("Send DELETE."), "/sitemap.xml": sitemap(["/api/delete-user"])}
    site = WatchedSite(world, pages, site={"include": include}, **COOKIE)
    assert sorted({*ACTING, "/api/delete-user"} & set(site.asked)) == watched
    assert ("/api/delete-user" in site.job.get("warning", "")) == (not watched)


def ruled_out_by_markup():
    asks = '<a href="{}" onclick="return confirm(1)">Go</a>'.format
    return {path: page(f"This is {path}.") for path in ("/x/1", "/x/2", "/s")} | {
        "/": page("Welcome back.", ["/fees", asks("/x/1"), asks("/x/2"), '<a href="/s">Sign out</a>']),
        "/fees": page("A berth costs $20.", ["/x/1", "/s"]),
        "/sitemap.xml": sitemap(["/fees", "/x/2"]),
    }


def test_an_address_that_one_link_shows_to_act_is_not_requested_for_another_link_or_a_sitemap(world):
    site, acting = WatchedSite(world, ruled_out_by_markup(), **COOKIE), {"/x/1", "/x/2", "/s"}
    assert (acting & set(site.asked), site.job["site_pages"]) == (set(), 2)
    assert (site.round(), acting & set(site.asked), "/x/2" in site.job["warning"]) == ({}, set(), True)
    preview = world.ask("preview", job_id=site.id)["preview"]["site"]
    assert ({each["url"].removeprefix(ROOT) for each in preview["skipped"]}, preview["count"]) == (acting, 2)
    site.update(site={"include": ["/*", "/x/2", "/s"]})
    site.round()
    assert acting & set(site.asked) == {"/x/2"}


def test_every_kind_of_a_sites_rows_is_removed_with_its_job():
    defined = {each for each in Row.__subclasses__() if each.__module__ == site_rows.__name__}
    assert site_rows.ActingAddress in defined
    assert defined == set(site_rows.SITE_KINDS)
