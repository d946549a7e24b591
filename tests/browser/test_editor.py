import re

import pytest
from playwright.sync_api import expect

from pagewatch.domain.job import JobOptions
from pagewatch.noise.rule_names import RULE_NAMES
from tests.browser import pages
from tests.browser.driver import PHONE, call, new_job, press, start_watching, tab, visit
from tests.support.site import Reply

EVERYTHING = {
    "name": "Roles",
    "tags": ["work", "a, b"],
    "scope": "page",
    "rules_off": ["clock"],
    "method": "POST",
    "body": "body-secret",
    "render": "never",
    "failures_to_alert": 1,
    "selector": "main",
    "records": "li.job",
    "fields": {"title": "h3", "place": "p"},
    "schema": {"type": "object", "properties": {"title": {"type": "string"}, "place": {"type": "string"}}},
    "key": "title",
    "ignore": {"selectors": [".ad"], "patterns": [" seen \\d+ "]},
    "noise": "off",
    "headers": {"X-Token": "header-secret"},
    "cookies": {"session": "cookie-secret"},
    "basic_auth": {"username": "ann", "password": "password-secret"},
    "confirm": True,
    "alert_on": "removals",
    "text_appears": ["Remote"],
    "text_disappears": ["Closed"],
    "alert_fields": ["place"],
    "conditions": [{"field": "place", "record": "Designer", "equals": "12"}, {"field": "place", "equals": True}],
    "goal": "Design roles",
    "judgeEnabled": False,
    "retention_days": 90,
}


def save(page):
    with page.expect_request(lambda request: '"update"' in (request.post_data or "")) as sent:
        press(page, "Save changes")
    expect(page.get_by_role("button", name="Check now")).to_be_visible()
    return {
        name: value for name, value in sent.value.post_data_json.items() if name not in ("action", "job_id", "revision")
    }


def form_settings(page):
    script = """async () => {
        const { readSettings } = await import("./static/settings.js");
        return JSON.parse(JSON.stringify(readSettings(document.querySelector(".editor form"))));
    }"""
    return page.evaluate(script)


def test_every_noise_rule_can_be_switched_off(page):
    visit(page, "/new")
    page.get_by_text("What to leave out").click()
    press(page, "Switch a rule off")
    options = page.get_by_label("Noise rule", exact=True).locator("option")
    assert set(options.evaluate_all("all => all.map(option => option.value)")) == set(RULE_NAMES)


def test_every_setting_has_a_control(page):
    visit(page, "/new")
    names = page.locator(".editor [name]").evaluate_all("controls => controls.map(each => each.name.split('.')[0])")
    # The places that are "Not a change" are learnt beside a change, and undone in the job's details.
    assert {field.alias or name for name, field in JobOptions.model_fields.items()} - set(names) == {"dismissed"}


def test_the_form_shows_every_setting_and_sends_only_what_was_edited(page, server, site):
    schedule = {"interval_seconds": None, "cron": "0 9 * * 1-5", "timezone": "Europe/Oslo"}
    job = pages.watched(server, site, pages.board("Designer"), **schedule, **EVERYTHING)
    visit(page, f"/jobs/{job}/edit")

    masked = {name: dict.fromkeys(EVERYTHING[name], "***") for name in ("headers", "cookies", "basic_auth")}
    assert form_settings(page) == EVERYTHING | masked | {"tags": ["work", "a", "b"], "body": "***"}
    assert not any(f"{name}-secret" in page.content() for name in ("header", "cookie", "password", "body"))

    page.get_by_label("Name", exact=True).first.fill("")
    page.get_by_role("combobox", name="Check").select_option("At another interval")
    page.get_by_role("spinbutton", name="Every").fill("1.5")
    assert save(page) == {"name": None, "interval_seconds": 5400}
    expect(page.get_by_role("region", name="Details")).to_contain_text("Every 90 minutes")


def test_secrets_outlast_an_edit_beside_them(page, server, site):
    hooks = [site.put("/first", "ok"), site.put("/second", "ok")]
    job = pages.watched(server, site, pages.terms(), headers={"X-Token": "kept"}, notification=hooks)
    visit(page, f"/jobs/{job}/edit")
    page.get_by_label("Remove this destination").first.click()
    page.get_by_text("Access").click()
    press(page, "Add a header")
    page.keyboard.type("X-Team")
    page.keyboard.press("Tab")
    page.keyboard.type("blue")
    save(page)

    press(page, "Send a test alert")

    assert site.posts.get(timeout=60).path == "/second"
    headers = [request for request in site.requests if request.path == "/page"][-1].headers
    assert (headers["x-token"], headers["x-team"]) == ("kept", "blue")


def test_another_kind_of_watch_clears_the_settings_of_the_last(page, server, site):
    job = pages.watched(server, site, pages.product(5), schema="product", conditions=[{"field": "price", "below": 4}])
    visit(page, f"/jobs/{job}/edit")
    expect(page.get_by_role("radio", name="A price")).to_be_checked()

    page.get_by_role("radio", name="Text").check()

    expect(page.get_by_role("region", name="Preview")).to_contain_text("Holds a litre")
    assert save(page) == {"schema": None, "conditions": None}


def test_a_refused_setting_is_shown_at_its_control_and_nothing_is_lost(page, site):
    visit(page, "/new")
    press(page, "Start watching")
    expect(page.get_by_label("Address", exact=True)).to_be_focused()
    page.keyboard.type(site.put("/page", pages.terms()))
    page.get_by_text("What to leave out").click()
    page.get_by_label("Text to ignore").fill("(?<=a)b")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("not a valid pattern")
    page.get_by_text("What to leave out").click()

    press(page, "Start watching")

    expect(page.get_by_role("alert")).to_contain_text("not a valid pattern")
    expect(page.get_by_label("Text to ignore")).to_be_focused()
    page.get_by_label("Text to ignore").fill("")
    press(page, "Start watching")
    expect(page.get_by_text("No changes yet")).to_be_visible()


def test_half_an_address_is_not_fetched(page, site):
    page.clock.install()
    visit(page, "/new")
    page.keyboard.type(f"{site.url}/pa")
    page.clock.run_for(5000)
    page.keyboard.type("ge\n")

    expect(page.get_by_role("region", name="Preview")).to_contain_text("404")
    assert [request.path for request in site.requests] == ["/page"]


def test_an_address_and_a_destination_pasted_with_quotes(page, server, site):
    url, hook = site.put("/terms", pages.terms()), site.put("/hook", "ok")
    visit(page, "/new")
    page.get_by_label("Address", exact=True).fill("Rival")
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_contain_text("not a web address")

    page.get_by_label("Address", exact=True).fill(f' "{url.removeprefix("http://")}" ')
    page.get_by_label("Destination", exact=True).fill(f"“{hook}”")
    page.get_by_label("Message format").select_option("Slack")
    press(page, "Start watching")
    press(page, "Send a test alert")

    assert site.posts.get(timeout=60).path == "/hook"
    assert [job["url"] for job in server.watch("list")["jobs"]] == [url]


def euros(price):
    return pages.html("Laptop", f'<p class="price">{price} €</p><p>Versand 4,90 €</p><button>In den Warenkorb</button>')


@pytest.mark.parametrize(("typed", "limit"), [("1.300 €", 1300), (" 49,99 € ", 49.99), ("1 299", 1299)])
def test_a_limit_is_read_as_the_page_writes_amounts(page, server, site, typed, limit):
    new_job(page, site.put("/page", euros("1.499,00")), "?kind=price")
    page.get_by_label("Value", exact=True).fill(typed)
    job = start_watching(page, server)
    assert job["conditions"] == [{"field": "price", "below": limit}]
    site.put("/page", euros("39,00"))
    assert server.check(job["id"])["changed"]


def test_a_limit_that_is_no_amount_is_refused_and_enter_does_not_save(page, server, site):
    new_job(page, site.put("/page", pages.product(129)), "?kind=price")
    box = page.get_by_label("Value", exact=True)
    box.fill("100")
    box.press("Enter")
    box.fill("cheap")
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_contain_text("is not an amount")
    expect(box).to_be_focused()
    assert server.watch("list")["jobs"] == []


def test_a_saved_limit_is_not_read_again(page, server, site):
    limit = {"field": "price", "below": 1.829}
    job = pages.watched(server, site, euros("1.499,00"), schema="product", conditions=[limit])
    visit(page, f"/jobs/{job}/edit")
    press(page, "Add a condition")
    page.keyboard.type("price")
    page.get_by_label("Test").last.select_option("rises above")
    page.get_by_label("Value", exact=True).last.fill("2.000")
    assert save(page) == {"conditions": [limit, {"field": "price", "above": 2000}]}


def test_typing_into_a_saved_password_replaces_it_and_a_login_can_be_removed(page, server, site):
    job = pages.watched(server, site, pages.terms(), basic_auth={"username": "ann", "password": "old"})
    visit(page, f"/jobs/{job}/edit")
    page.get_by_text("Access").click()
    page.get_by_label("Basic auth password").click()
    page.keyboard.type("new")
    save(page)
    assert site.requests[-1].headers["authorization"] == "Basic YW5uOm5ldw=="  # ann:new

    visit(page, f"/jobs/{job}/edit")
    page.get_by_text("Access").click()
    press(page, "Remove the saved login")
    assert save(page) == {"basic_auth": None}


@pytest.mark.parametrize("was_text", [True, False])
def test_each_item_can_be_added_to_a_saved_job(page, server, site, was_text):
    new_job(page, site.put("/page", pages.board("Designer", "Analyst", "Cook")), "" if was_text else "?kind=items")
    visit(page, f"/jobs/{start_watching(page, server)['id']}/edit")
    page.get_by_role("radio", name="New items").check()
    page.get_by_label("Each item", exact=True).fill("li.job")
    assert save(page)["records"] == "li.job"
    expect(page.locator(".byline")).to_contain_text("Active")


@pytest.mark.parametrize(
    ("reply", "selector", "reason"), [(Reply("", 404), "", "404"), (pages.terms(), "#x", "nothing")]
)
def test_a_page_that_cannot_be_read_is_not_called_watched(page, server, site, reply, selector, reason):
    new_job(page, site.put("/page", reply))
    page.get_by_label("Part of the page").fill(selector)
    press(page, "Start watching")
    expect(page.get_by_role("dialog")).to_contain_text(reason)
    press(page.get_by_role("dialog"), "Cancel")
    assert server.watch("list")["jobs"] == []

    press(page, "Start watching")
    press(page, "Save anyway")

    expect(page.locator("#toast")).to_have_text("Saved, but the page cannot be read yet.")
    expect(page.locator(".byline")).to_contain_text("Failing")


def test_back_and_reload_keep_a_filled_form_but_no_password(page, server, site):
    page.get_by_role("link", name="Watch a page").click()
    page.get_by_label("Address", exact=True).fill(site.put("/page", pages.product(129)))
    page.get_by_role("radio", name="A price").check()
    page.get_by_label("Value", exact=True).fill("100")
    page.get_by_text("Access").click()
    page.get_by_label("Basic auth password").fill("hunter2")
    page.go_back()
    expect(page.get_by_text("Watch your first page")).to_be_visible()
    assert "hunter2" not in page.evaluate("JSON.stringify(sessionStorage)")
    page.go_forward()
    expect(page.get_by_label("Value", exact=True)).to_have_value("100")
    page.reload()
    press(page, "Start watching")
    expect(page.get_by_label("Basic auth password")).to_be_focused()

    assert start_watching(page, server)["conditions"] == [{"field": "price", "below": 100}]
    visit(page, "/new")
    expect(page.get_by_label("Address", exact=True)).to_be_empty()


def test_on_a_phone_an_error_is_on_the_screen(browser, server):
    with tab(browser, server.url, server.key, **PHONE) as page:
        new_job(page, "ftp://localhost/prices")
        press(page, "Start watching")
        expect(page.get_by_role("alert")).to_have_text("This must start with http:// or https://.")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_errors_use_the_forms_own_words(page, site):
    new_job(page, site.put("/page", pages.terms()))
    page.get_by_role("combobox", name="Check").select_option("At another interval")
    page.get_by_label("Unit").select_option("Seconds")
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_have_text("A page can be checked once a minute at most.")

    page.get_by_role("combobox", name="Check").select_option("Every day")
    page.get_by_text("Which changes are worth").click()
    page.get_by_role("textbox", name="Goal").fill("Worse refunds")
    press(page, "Start watching")
    expect(page.get_by_role("alert")).to_contain_text("This needs a language model, and none is set up.")
    expect(page.get_by_role("textbox", name="Goal")).to_be_focused()
    expect(page.get_by_role("main")).not_to_contain_text("PAGEWATCH")


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("urls.2: must start with http:// or https://", "Address: This must start with http:// or https://."),
        ("interval_seconds: Input should be greater than or equal to 60", "Check: This should be at least 60."),
        ("`records` selector 'li.alert_on' matches nothing", "“Each item” selector 'li.alert_on' matches nothing."),
        (
            "a.example is private. To allow it, add its network to PAGEWATCH_ALLOW_NETWORKS.",
            "a.example is private. Whoever runs this pagewatch server can change that.",
        ),
    ],
)
def test_the_servers_messages_are_reworded(page, message, plain):
    assert call(page, "messages", "plainWords", message) == plain


def test_days_times_and_a_digest_in_the_browsers_time_zone(browser, server, site):
    with tab(browser, server.url, server.key, timezone_id="Europe/Oslo") as page:
        new_job(page, site.put("/page", pages.terms()))
        page.get_by_role("combobox", name="Check").select_option("On set days and times")
        for day in ("Tue", "Wed", "Fri"):
            page.get_by_label(day, exact=True).uncheck()
        press(page, "Add a time")
        page.get_by_label("Time", exact=True).last.fill("17:30")
        page.get_by_label("Destination", exact=True).fill(site.put("/hook", "ok"))
        page.get_by_label("Message format").select_option("Slack")
        page.get_by_label("When to send").select_option("A digest on Mondays")
        press(page, "Start watching")
        expect(page.get_by_role("alert")).to_contain_text("the same number of minutes")
        page.get_by_label("Time", exact=True).first.fill("08:30")

        job = start_watching(page, server)

        assert (job["cron"], job["timezone"]) == ("30 8,17 * * 1,4", "Europe/Oslo")
        assert job["notification"][0].items() >= {"digest": "0 9 * * 1", "timezone": "Europe/Oslo"}.items()
        expect(page.get_by_role("region", name="Details")).to_contain_text("Mondays and Thursdays at 8:30 AM and 5:30")

        new_job(page, site.put("/other", pages.terms()))
        page.get_by_label("Saved destination").select_option(index=1)
        assert start_watching(page, server)["notification"] == job["notification"]


def test_a_step_needs_only_the_words_of_its_button(page, server, site):
    script = "document.querySelector('p').textContent = 'Opened at ' + 'last'"
    preview = new_job(
        page, site.put("/page", pages.html("Shop", f'<p>Shut</p><button onclick="{script}">More</button>'))
    )
    page.get_by_text("For pages that need scripts").click()
    press(page, "Add a step")
    page.get_by_label("Its words").fill("More")
    press(preview, "Refresh")
    expect(preview).to_contain_text("Opened at last")

    visit(page, f"/jobs/{start_watching(page, server)['id']}/edit")
    expect(page.get_by_label("Its words")).to_have_value("More")
    expect(page.get_by_label("Its selector")).to_have_value("")


def paste_rows(page, text):
    visit(page, "/new")
    page.get_by_label("Several pages").check()
    page.get_by_label("Addresses").fill(text)
    page.get_by_label("Addresses").blur()


def test_a_row_with_no_address_is_named_and_the_rest_are_added_once(page, server, site):
    first, second, third = (site.put(f"/{name}", pages.terms()) for name in "abc")
    paste_rows(page, f"Name,URL,Tags\nNo site yet,,\nAcme,{first},eu\nBolt,ask Kim,\nCore,{second},")
    expect(page.locator("#addresses li")).to_contain_text("Line 2 and line 4")
    page.get_by_label("Tags").fill("rivals")
    press(page, "Start watching")
    expect(page.get_by_text("Added 2 pages.")).to_be_visible()

    paste_rows(page, f"{first}\n{second}/\n{third}")
    expect(page.locator("#addresses")).to_contain_text("2 pages are watched already")
    press(page, "Start watching")
    expect(page.get_by_text("Added 1 page.")).to_be_visible()

    found = [(job["url"], job.get("name"), job.get("tags")) for job in server.watch("list")["jobs"]]
    assert found == [(first, "Acme", ["rivals", "eu"]), (second, "Core", ["rivals"]), (third, None, None)]
    new_job(page, first)
    page.get_by_role("link", name="Open that page").click()
    expect(page.get_by_role("heading", name="Acme")).to_be_visible()


def test_rows_above_the_first_address_do_not_vanish(page, site):
    paste_rows(page, f"intranet wiki\nold shop\n{site.put('/a', pages.terms())}\n{site.put('/b', pages.terms())}")
    expect(page.locator("#addresses")).to_contain_text("Found 2 pages")
    expect(page.locator("#addresses")).to_contain_text(re.compile("intranet wiki|[Ll]ines? 1"))
