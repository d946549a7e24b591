"""E-mail, briefs and shared links, as their users meet them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import new_job, press, start_watching, tab, visit
from tests.support.mail_server import mail_server, part
from tests.support.server import eventually, serve


@pytest.fixture
def mailing(tmp_path):
    with (
        mail_server() as mailbox,
        serve(tmp_path, PAGEWATCH_SMTP_URL=mailbox.url, PAGEWATCH_MAIL_FROM="watch@example.org") as server,
    ):
        yield server, mailbox


def type_address(page, site):
    new_job(page, site.put("/terms", pages.terms()))
    if not page.get_by_label("Destination", exact=True).count():
        press(page, "Add a destination")
    page.get_by_label("Destination", exact=True).fill("Legal <legal@example.org>")


def test_an_address_is_typed_into_the_form_and_its_owner_unsubscribes(browser, mailing, site):
    server, mailbox = mailing
    with tab(browser, server.url, server.key) as page:
        type_address(page, site)
        job = start_watching(page, server)
        assert job["notification"] == "mailto:legal@example.org"
        site.put("/terms", pages.terms(14))
        server.check(job["id"])
        [letter] = eventually(lambda: mailbox.letters)

        with browser.new_context() as outsider:
            reader = outsider.new_page()
            reader.set_content(part(letter, "html"))
            expect(reader.locator("ins")).to_have_text("14")
            reader.get_by_role("link", name="Unsubscribe").click()
            expect(reader.get_by_role("heading")).to_have_text("Stop e-mail from pagewatch?")
            assert "unsubscribed_at" not in server.watch("destinations")["destinations"][0]
            reader.get_by_role("button", name="Unsubscribe").click()
            expect(reader.get_by_role("heading")).to_have_text("Unsubscribed")

        visit(page, "/destinations")
        expect(page.get_by_text("Unsubscribed", exact=True)).to_be_visible()
        press(page, "Resubscribe")
        press(page.get_by_role("dialog"), "Resubscribe")
        expect(page.get_by_text("Working", exact=True)).to_be_visible()


def test_the_form_says_what_e_mail_needs(page, site):
    type_address(page, site)
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_contain_text("Set PAGEWATCH_SMTP_URL and PAGEWATCH_MAIL_FROM")


def test_a_change_is_shared_and_withdrawn(browser, page, server, site):
    job = pages.watched(server, site, pages.terms(), pages.terms(14))
    visit(page, f"/jobs/{job}")
    press(page, "Share")
    press(page.get_by_role("dialog"), "Make a link")
    link = page.get_by_role("textbox", name="Link").input_value()
    with browser.new_context() as outsider:
        reader = outsider.new_page()
        assert "default-src 'none'" in reader.goto(link).headers["content-security-policy"]
        expect(reader.locator("del")).to_have_text("30")
        visit(page, f"/jobs/{job}")
        press(page, "Shared link")
        press(page, "Withdraw the link")
        assert reader.goto(link).status == 404
        expect(reader.get_by_role("heading")).to_have_text("This link does not work")


def test_the_inbox_saves_a_brief(page, server, site):
    pages.watched(server, site, pages.terms(), pages.terms(14), tags=["Legal"])
    visit(page, "/")
    with page.expect_download() as download:
        press(page, "Save a brief")
    assert re.search(r"Legal</h2>.*>14</ins>", download.value.path().read_text(), re.DOTALL)
