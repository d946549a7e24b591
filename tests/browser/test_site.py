"""A site's own screens."""

import threading

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, new_job, press, settle, tab, visit
from tests.support.server import eventually
from tests.support.site import Reply

SOONER_THAN_A_REFRESH = 25_000
"""A screen refreshes itself every 30 seconds. That must not be what shows a round's end."""


def manual(site, **texts):
    for name, text in texts.items():
        site.put(f"/docs/{name}", pages.html(name.title(), f"<p>{text}</p>"))
    menu = "".join(f"<a href='{name}'>{name}</a> " for name in texts)
    return site.put("/docs/", pages.html("Manual", "<p>Start here.</p>") + f"<nav>{menu}</nav>")


def watched(server, url):
    job = server.watch("create", url=url, site={}, interval_seconds=3600)["job"]["id"]
    eventually(lambda: server.watch("get", job_id=job)["jobs"][0].get("site_pages"), 60)
    return job


def next_round(server, job):
    last = server.watch("check", job_id=job, since="now")["jobs"][0]["last_check_at"]
    eventually(lambda: server.watch("get", job_id=job)["jobs"][0]["last_check_at"] != last, 60)


def test_a_new_site_shows_its_round_and_then_how_many_pages_it_has(page, site):
    new_job(page, manual(site, install="Run the installer."))
    page.get_by_label("The whole site").check()
    expect(page.get_by_text("2 pages would be watched")).to_be_visible()
    released = threading.Event()
    site.put("/docs/install", lambda _: released.wait(30) and Reply(pages.html("Install", "<p>Run it.</p>")))

    press(page, "Start watching")

    expect(page.locator("#toast")).to_have_text("Now watching the site.")
    expect(page.get_by_role("region", name="Round")).to_contain_text("1 of about 2 pages checked")
    released.set()
    expect(page.locator("#toast")).to_have_text("Now watching 2 pages.", timeout=SOONER_THAN_A_REFRESH)
    expect(page.get_by_role("region", name="Round")).to_be_hidden()


def test_a_rounds_result_shows_when_it_ends(page, server, site):
    visit(page, f"/jobs/{watched(server, manual(site, limits='You may make 100 calls.'))}")
    manual(site, limits="You may make 50 calls.")
    site.pages["/docs/limits"].delay = 0.5
    press(page, "Check now")
    expect(page.locator("#toast")).to_have_text("The site has changed.", timeout=SOONER_THAN_A_REFRESH)
    expect(page.locator(".diff ins")).to_have_text("50")
    press(page, "Check now")
    expect(page.locator("#toast")).to_have_text("No change on 2 pages.", timeout=SOONER_THAN_A_REFRESH)


def test_an_alert_leads_to_each_page_as_it_was(page, server, site):
    def texts(hour):
        return {name: f"The {name} gate shuts at {hour}." for name in ("east", "north", "west")}

    job = watched(server, manual(site, fax="Send us a fax.", **texts("ten")))
    manual(site, **texts("nine"))
    del site.pages["/docs/fax"]
    next_round(server, job)

    visit(page, f"/jobs/{job}")
    page.get_by_role("link", name="What it said").click()
    expect(page.locator(".text")).to_contain_text("Send us a fax.")
    expect(page.get_by_text("This page has been gone since")).to_be_visible()

    page.go_back()
    page.get_by_text("and 2 other pages").click()
    expect(page.locator(".same-edit .path")).to_have_count(2)
    other = page.locator(".same-edit li").last
    name = other.locator(".path").inner_text().removeprefix("/docs/")
    other.get_by_role("link", name="As it was").click()
    expect(page.locator(".text")).to_contain_text(f"The {name} gate shuts at ten.")
    page.get_by_label("Version").select_option("current")
    expect(page.locator(".text")).to_contain_text("shuts at nine.")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".diff del")).to_have_text("ten")
    expect(page.get_by_role("heading", level=2, name=name)).to_be_visible()


def test_a_page_is_found_in_the_list_by_keyboard_on_a_phone(browser, server, site):
    job = watched(server, manual(site, billing="We bill monthly.", limits="Few calls.", status="All is well."))
    site.put("/docs/status", Reply("", 500))
    next_round(server, job)
    with tab(browser, server.url, server.key, **PHONE) as page:
        visit(page, f"/jobs/{job}")
        page.get_by_role("link", name="Pages of the site").click()
        expect(page.locator(".site-pages a")).to_have_text(["Manual", "Billing", "Limits", "Status"])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.get_by_label("Failing").check()
        expect(page.locator(".site-pages li")).to_contain_text(["500"])
        page.get_by_label("All", exact=True).check()

        page.get_by_role("searchbox").fill("BILL")
        expect(page.locator(".site-pages a")).to_have_text(["Billing"])
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".text")).to_contain_text("We bill monthly.")
        expect(page.get_by_role("heading", name="Billing")).to_be_focused()
        page.go_back()
        settle(page)
        expect(page.get_by_role("searchbox")).to_have_value("BILL")
