"""Redlines, the version of a day, and linked documents."""

from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import new_job, press, start_watching, visit
from tests.support.office_files import docx
from tests.support.redlines import html_lines, word_lines
from tests.support.site import Reply


def changed_job(server, site):
    url = site.put("/terms", pages.html("Terms", "<p>Cancel within 30 days.</p>"))
    job = server.watch("create", url=url, interval_seconds=3600)["job"]["id"]
    site.put("/terms", pages.html("Terms", "<p>Cancel within 14 days.</p>"))
    server.watch("check", job_id=job)
    return job


def test_a_redline_is_downloaded(page, server, site):
    visit(page, f"/jobs/{changed_job(server, site)}/compare")
    for label, ending, read in (("Redline for Word", ".docx", word_lines), ("Redline to print", ".html", html_lines)):
        with page.expect_download() as started:
            press(page, label)
        assert started.value.suggested_filename.endswith(ending)
        assert "Cancel within 30 days." in read(Path(started.value.path()).read_bytes(), accept=False)


def test_the_version_of_a_day_shows_when_it_was_seen_and_its_headers(page, server, site):
    visit(page, f"/jobs/{changed_job(server, site)}/content")
    page.get_by_role("combobox").select_option(index=2)
    expect(page.locator(".seen")).to_contain_text("Found changed")
    page.get_by_label("As it was on").fill("2001-01-31")
    expect(page.get_by_text("No version is as old as that")).to_be_visible()
    page.get_by_label("As it was on").fill(datetime.now(UTC).date().isoformat())
    expect(page.locator(".card").get_by_text("Cancel within 14 days.")).to_be_visible()
    page.get_by_text("Response headers").click()
    expect(page.locator(".headers")).to_contain_text("content-type: text/html")


def test_a_linked_document_is_watched_from_the_form_to_its_comparison(page, server, site):
    def put(month):
        site.put("/rules.docx", Reply(docx(f"<w:p><w:r><w:t>Apply by {month}.</w:t></w:r></w:p>"), delay=0.3))

    put("May")
    links = '<p><a href="/rules.docx">The rules</a> and <a href="/lost.pdf">the fees</a></p>'
    preview = new_job(page, site.put("/rules", pages.html("Rules", links)))
    page.get_by_label("Linked documents").check()
    expect(preview).to_contain_text("2 links to documents")
    start_watching(page, server)
    expect(page.get_by_text("1 linked document is not being read")).to_be_visible()

    put("June")
    press(page, "Check now")
    expect(page.locator(".diff ins")).to_have_text("June")
    page.get_by_role("link", name="Documents").click()
    expect(page.get_by_text("2 documents")).to_be_visible()
    page.get_by_role("link", name="The rules").click()
    page.get_by_role("navigation", name="Views of this page").last.get_by_role("link", name="Compare").click()
    expect(page.locator(".diff del")).to_have_text("May")
