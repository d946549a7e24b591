import re

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.browser import pages
from tests.browser.driver import press, tab, visit
from tests.support.server import eventually
from tests.support.site import Reply

YEARLY = "0 9 29 2 *"
"""No digest falls due while a test runs."""


def watched(server, site, name, *versions, **settings):
    return pages.watched(server, site, pages.terms(), *versions, path=f"/{name}", name=name, **settings)


def targets(server):
    return [job["notification"] for job in server.watch("list")["jobs"]]


def secret_shown(page):
    secret = page.get_by_role("textbox", name="Webhook secret").input_value()
    press(page.get_by_role("dialog", name="Webhook secret"), "Done")
    return secret


def verified_test(server, site, job, secret):
    server.watch("test", job_id=job)
    post = site.posts.get(timeout=60)
    return Webhook(secret).verify(post.body, post.headers)["job_id"] == job


def choose_destinations_of_all(page):
    visit(page, "/jobs")
    page.locator("thead").get_by_role("checkbox").check()
    press(page, "Destination")
    return page.get_by_role("dialog")


def test_several_pages_take_a_saved_receiver_as_a_digest(page, server, site):
    watched(server, site, "a", notification=site.put("/hook", "ok"))
    [mask] = targets(server)
    for name in "bcde":
        watched(server, site, name)
    dialog = choose_destinations_of_all(page)
    dialog.get_by_label("When to send").select_option("A digest each day")
    dialog.get_by_label("Saved destination").select_option(index=1)
    press(dialog, "Save")
    assert targets(server) == [[{"url": mask, "digest": "0 9 * * *"}]] * 5


@pytest.mark.parametrize("route", ["edit", "bulk"])
def test_a_webhook_that_is_added_later_shows_its_secret(page, server, site, route):
    job = watched(server, site, "a")
    visit(page, f"/jobs/{job}/edit") if route == "edit" else choose_destinations_of_all(page)
    page.get_by_label("Destination", exact=True).fill(site.put("/hook", "ok"))
    press(page, "Save changes" if route == "edit" else "Save")
    assert verified_test(server, site, job, secret_shown(page))


def test_a_digest_says_what_waits_and_until_when(page, server, site):
    watched(server, site, "Terms", pages.terms(14), notification=[{"url": site.put("/hook", "ok"), "digest": YEARLY}])
    page.get_by_role("link", name="Destinations").click()
    expect(page.get_by_role("listitem")).to_contain_text(re.compile(r"1 alert waits until Feb 29, \d+,? (at )?9:00"))
    page.get_by_role("listitem").get_by_role("link").click()
    page.get_by_role("region", name="Waiting").get_by_role("link", name="Terms").click()
    expect(page.locator(".deliveries")).to_contain_text(re.compile("Waits for the digest.*Until Feb 29"))
    expect(page.get_by_role("button", name="Resend")).to_have_count(0)
    press(page, "Send now, before the digest")
    assert b"watch.changed" in site.posts.get(timeout=60).body


def test_a_failing_destination_is_mended_for_all_its_pages_by_keyboard(page, server, site):
    hook = site.put("/hook", Reply("", 500))
    job = watched(server, site, "a", pages.terms(14), notification=hook)
    watched(server, site, "b", notification=[{"url": hook, "digest": YEARLY}])
    eventually(lambda: server.watch("destinations")["destinations"][0].get("error"), 60)
    visit(page, "/destinations")
    expect(page.get_by_role("listitem")).to_contain_text(re.compile("Failing.*HTTP 500"))
    page.get_by_role("button", name="Edit").press("Enter")
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("Billing")
    page.keyboard.press("Tab")
    page.keyboard.type("the billing team\n")
    expect(page.get_by_role("alert")).to_contain_text("paste a webhook URL")
    expect(page.get_by_label("New address")).to_be_focused()
    page.get_by_label("New address").fill(site.put("/new", "ok"))
    page.keyboard.press("Enter")
    secret = secret_shown(page)

    expect(page.get_by_role("heading", name="Billing")).to_be_visible()
    expect(page.get_by_role("button", name="Edit")).to_be_focused()
    missed = eventually(lambda: [request for request in site.requests if request.path == "/new"], 60)[0]
    assert Webhook(secret).verify(missed.body, missed.headers)["job_id"] == job
    assert targets(server)[1] == [{"url": targets(server)[0], "digest": YEARLY}]
    visit(page, f"/jobs/{job}")
    expect(page.get_by_role("region", name="Details").get_by_role("link", name="Billing")).to_be_visible()


def test_on_a_small_phone_a_destination_is_tested_and_given_a_new_secret(browser, server, site):
    job = watched(server, site, "a", notification=site.put("/hook", "ok"))
    with tab(browser, server.url, server.key, viewport={"width": 320, "height": 640}) as page:
        visit(page, f"/destinations/{server.watch('destinations')['destinations'][0]['id']}")
        press(page, "Send a test")
        assert b"watch.test" in site.posts.get(timeout=60).body
        assert page.evaluate("document.querySelector('main').scrollWidth") <= 320
        press(page, "New signing secret")
        press(page, "Make a new secret")
        assert verified_test(server, site, job, secret_shown(page))
