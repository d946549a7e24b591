"""The form saves only what was edited, and loses neither a setting nor a secret."""

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import call, new_job, press, start_watching, visit


def editing(page, server, site, content=None, **settings):
    job = pages.watched(server, site, content or pages.terms(), **settings)
    visit(page, f"/jobs/{job}/edit")
    return job


def saved(page, server, job):
    press(page, "Save changes")
    expect(page.get_by_role("button", name="Check now")).to_be_visible()
    return server.watch("get", job_id=job)["jobs"][0]


def unfold(page, section):
    page.locator("summary", has_text=section).first.click()


def stored_drafts(page):
    return page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.parametrize("reloads", [False, True])
def test_what_was_added_elsewhere_outlasts_a_save(page, server, site, reloads):
    job = editing(page, server, site, tags=["old"], ignore={"patterns": ["first"]})
    unfold(page, "Noise")
    page.get_by_label("Parts to ignore").fill(".ad")
    page.get_by_label("Text to ignore").fill("first\nmine")
    server.watch("update", job_id=job, ignore={"patterns": ["first", "theirs"]}, tags=["new"])
    if reloads:
        page.reload()
    after = saved(page, server, job)
    assert (after["ignore"], after["tags"]) == (
        {"selectors": [".ad"], "patterns": ["first", "theirs", "mine"]},
        ["new"],
    )


def test_a_box_that_was_changed_elsewhere_too_is_replaced_only_after_a_question(page, server, site):
    job = editing(page, server, site, name="Terms")
    box = page.get_by_label("Name", exact=True).first
    box.fill("Mine")
    server.watch("update", job_id=job, name="Theirs")
    press(page, "Save changes")
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere, to “Theirs”")
    expect(box).to_be_focused()
    assert server.watch("get", job_id=job)["jobs"][0]["name"] == "Theirs"
    assert saved(page, server, job)["name"] == "Mine"


@pytest.mark.parametrize("alert_on", ["additions", "removals"])
def test_trying_another_kind_keeps_the_filter(page, server, site, alert_on):
    job = editing(page, server, site, pages.board("Cook", "Designer", "Analyst"), alert_on=alert_on)
    for kind in ("New items", "A price", "Text"):
        page.get_by_role("radio", name=kind).check()
    assert saved(page, server, job)["alert_on"] == alert_on


def test_the_form_says_what_is_out_of_sight(page, server, site):
    editing(page, server, site, text_appears=["Refund"], headers={"X-Token": "a"})
    expect(page.locator("summary", has_text="Filters")).to_contain_text("Set: Text appears")
    expect(page.locator("summary", has_text="Access")).to_contain_text("Set: Headers")
    expect(page.locator("summary", has_text="Noise")).not_to_contain_text("Set:")
    expect(page.get_by_label("The whole site")).to_be_hidden()
    page.get_by_role("radio", name="A price").check()
    expect(page.locator("footer")).to_contain_text("Saving removes “Text appears”")
    page.get_by_role("radio", name="Text").check()
    expect(page.locator("footer")).not_to_contain_text("removes")


def test_a_header_whose_value_a_reload_lost_is_not_saved_empty(page, server, site):
    job = editing(page, server, site)
    unfold(page, "Access")
    press(page, "Add a header")
    page.get_by_label("Name", exact=True).last.fill("X-Token")
    page.get_by_label("Value", exact=True).fill("hunter2")
    page.reload()
    for words in ("Type this again", "Type the value of “X-Token”"):
        press(page, "Save changes")
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(page.get_by_label("Value", exact=True)).to_be_focused()
    page.keyboard.type("hunter2")
    saved(page, server, job)
    assert site.requests[-1].headers["x-token"] == "hunter2"


def test_a_renamed_header_keeps_its_secret_unless_every_site_would_get_it(page, server, site):
    job = editing(page, server, site, headers={"X-Tokne": "hunter2"})
    unfold(page, "Access")
    page.get_by_label("Name", exact=True).last.fill("User-Agent")
    press(page, "Save changes")
    expect(page.get_by_role("alert")).to_have_text("The saved value cannot be used here. Type it again.")
    expect(page.get_by_label("Value", exact=True)).to_be_focused()
    page.get_by_label("Name", exact=True).last.fill("X-Token")
    assert saved(page, server, job)["headers"] == {"X-Token": "***"}
    assert site.requests[-1].headers["x-token"] == "hunter2"


def test_a_step_keeps_what_it_types_under_a_new_selector(page, server, site):
    script = "document.querySelector('p').textContent = this.value === '4711' ? 'Open ' + this.id : 'Shut'"
    boxes = "".join(f'<input id="{name}" oninput="{script}">' for name in ("pin", "code"))
    job = editing(
        page, server, site, pages.html("Club", f"<p>Shut</p>{boxes}"), steps=[{"fill": "#pin", "value": "4711"}]
    )
    unfold(page, "Browser")
    page.get_by_label("Its selector").fill("#code")
    assert saved(page, server, job)["steps"] == [{"fill": "#code", "value": "***"}]
    assert "Open code" in server.watch("version", job_id=job)["version"]["markdown"]


def test_no_secret_in_an_address_or_destination_is_written_down(page, site):
    host = site.url.removeprefix("http://")
    visit(page, "/new")
    for typed in ("http://ann:hunter2", "ann:hunter2", f"ann:hunter2@{host}", f"http://{host}/?api_key=hunter2"):
        page.get_by_label("Address", exact=True).fill(typed)
        assert "hunter2" not in stored_drafts(page)
    page.get_by_label("Address", exact=True).fill(f"http://ann:hunter2@{host}/page?q=1")
    page.get_by_label("Destination", exact=True).fill(f"{site.url}/hunter2")
    assert "hunter2" not in stored_drafts(page)
    page.reload()
    expect(page.get_by_label("Address", exact=True)).to_have_value(f"http://***@{host}/page?q=1")
    press(page, "Start watching")
    expect(page.get_by_label("Destination", exact=True)).to_be_focused()
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_contain_text("Type or paste the whole address")


def test_a_limit_that_could_never_be_meant_is_refused_at_its_box(page, server, site):
    new_job(page, site.put("/page", pages.product(129)), "?kind=price")
    box = page.get_by_label("Value", exact=True)
    for typed, words in (("-5", "never alert"), ("0", "never alert"), ("20%", "choose “moves by %”")):
        box.fill(typed)
        press(page, "Start watching")
        expect(page.get_by_role("alert")).to_contain_text(words)
        expect(box).to_be_focused()
    page.get_by_label("Test").select_option("moves by %")
    assert start_watching(page, server)["conditions"] == [{"field": "price", "percent_change": 20}]


@pytest.mark.parametrize("start", ["http:/", "http//", "http:", "http:\\\\", "https://http://"])
def test_a_mistyped_scheme_is_mended(modules, start):
    assert call(modules, "destinations", "withScheme", f"{start}shop.example/a") == "http://shop.example/a"


def test_a_missing_price_is_explained_in_the_forms_words(page, site):
    preview = new_job(page, site.put("/page", pages.terms()), "?kind=price")
    expect(preview).to_contain_text("Pick the price")
    for word in ("schema", "model", "selector"):
        expect(preview).not_to_contain_text(word)


def test_saving_a_job_that_was_deleted_says_so_and_keeps_the_form(page, server, site):
    job = editing(page, server, site)
    page.get_by_label("Name", exact=True).first.fill("Terms")
    server.watch("delete", job_id=job)
    press(page, "Save changes")
    expect(page.get_by_role("alert")).to_have_text(
        "This page is no longer watched. It may have been deleted elsewhere."
    )
    expect(page.get_by_label("Name", exact=True).first).to_have_value("Terms")
