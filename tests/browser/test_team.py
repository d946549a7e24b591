"""Keys, the audit log, reviews, the search of changes, and what a viewer is offered."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import press, settle, tab, visit


@contextmanager
def member(browser, server, name, role):
    key = server.watch("create_key", name=name, role=role)["key"]
    try:
        with tab(browser, server.url, key) as page:
            yield page
    finally:
        server.watch("revoke_key", name=name)


def test_a_key_is_made_used_traced_and_revoked(page, browser, server, site):
    job = pages.watched(server, site, pages.terms(), name="Terms")
    page.get_by_role("link", name="Team").click()
    press(page, "New key")
    page.get_by_label("Name").fill("<b>Bo</b>")
    page.get_by_role("radio", name="Editor").check()
    press(page, "Make the key")
    key = page.get_by_role("textbox", name="Link").input_value().partition("#key=")[2]
    press(page, "Done")

    with tab(browser, server.url, key) as other:
        expect(other.get_by_text("<b>Bo</b> · editor")).to_be_visible()
        expect(other.get_by_role("link", name="Team")).to_be_hidden()
        visit(other, "/audit")
        expect(other.get_by_role("heading", name="Your key does not allow this")).to_be_visible()
        visit(other, f"/jobs/{job}")
        press(other, "Pause")

        page.get_by_role("link", name="What it changed").click()
        expect(page.get_by_role("list", name="Audit log").locator("li")).to_contain_text(["<b>Bo</b>Paused 127."])
        page.get_by_role("link", name="Keys").click()
        press(page, "Revoke")
        press(page.get_by_role("dialog"), "Revoke")
        expect(page.get_by_text("No named keys yet")).to_be_visible()
        other.reload()
        expect(other.get_by_text("That key was not accepted")).to_be_visible()


def test_a_change_is_handled_with_a_note_then_hidden_and_found(browser, server, site):
    pages.watched(server, site, pages.terms(), pages.terms(14), path="/terms", name="Terms")
    job = pages.watched(server, site, pages.pricing(), pages.pricing(49), path="/plans", name="Plans")
    with member(browser, server, "Cy", "editor") as page:
        names = page.locator(".inbox .name")
        page.get_by_label("Handled", exact=True).select_option("Hide handled")
        page.get_by_text("$39 → $49").click()
        press(page, "Add a note")
        page.keyboard.type("Told <i>sales</i>.")
        press(page, "Save and mark as handled")
        expect(names).to_have_text(["Terms"])
        press(page, "Undo")
        expect(names).to_have_text(["Plans", "Terms"])
        expect(page.get_by_role("list", name="Notes")).to_contain_text("Told <i>sales</i>.")

        for words, found in (("refund", ["Terms"]), ("SALES", ["Plans"]), ("nowhere", [])):
            page.get_by_role("searchbox").fill(words)
            expect(names).to_have_text(found)
        expect(page.get_by_text("No change matches")).to_be_visible()

        visit(page, f"/jobs/{job}")
        press(page, "Mark as handled")
        expect(page.get_by_text("Handled by Cy")).to_be_visible()
        press(page, "Remove")
        expect(page.locator(".event > summary .reviewed")).to_have_text("Handled")


def test_a_search_that_has_not_reached_the_end_goes_on_when_asked(page, server, site):
    pages.watched(server, site, *map(pages.terms, range(1, 35)))
    visit(page, "/?search=refund")
    expect(page.get_by_text("Searched back to")).to_be_visible()
    press(page, "Search further back")
    expect(page.locator(".inbox .event")).to_have_count(33)
    expect(page.get_by_text("Searched back to")).to_be_hidden()


def test_a_viewer_is_offered_nothing_that_it_cannot_do(browser, server, site):
    settings = {"notification": site.put("/hook", ""), "headers": {"X-Token": "a"}, "ignore": {"selectors": [".ad"]}}
    job = pages.watched(server, site, pages.terms(), pages.terms(14), **settings)
    fields = pages.watched(server, site, pages.product(20), pages.product(18), path="/kettle", schema="product")
    server.watch("review", job_id=job, event_id=server.watch("history", job_id=job)["events"][0]["id"], note="Seen")
    destination = server.watch("destinations")["destinations"][0]["id"]
    paths = ["/", "/jobs", "/destinations", f"/destinations/{destination}", f"/jobs/{fields}"]
    paths += [f"/jobs/{job}{part}" for part in ("", "/compare", "/content")]
    with member(browser, server, "Ana", "viewer") as page:
        refused = []
        page.on("response", lambda response: response.status == 403 and refused.append(response.request.post_data))
        for path in paths:
            visit(page, path)
            if path == "/":
                page.locator(".inbox summary").last.click()
                expect(page.get_by_role("list", name="Notes")).to_contain_text("Seen")
            offered = page.locator("#view :is(button, a, [type=checkbox]):visible").all_inner_texts()
            assert not {"", "Watch a page", "Edit", "Delete", "Add a note", "Who changed what"} & set(offered), path
            for control in page.locator("#view button:visible").element_handles():
                if control.is_visible():
                    control.click()
                    settle(page)
                    page.keyboard.press("Escape")
            assert refused == [], path
        for path in ("/new", f"/jobs/{job}/edit", "/keys", "/backup"):
            visit(page, path)
            expect(page.get_by_role("heading", name="Your key does not allow this")).to_be_visible()
