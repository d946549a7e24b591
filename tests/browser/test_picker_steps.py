"""Steps, as they are typed or picked in the form."""

from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import new_job, press, start_watching, visit
from tests.support.site import Reply, Site

PASSWORD = "tide-mark-77"


def sign_in_page(remark=""):
    return f"""<!doctype html><title>Sign in</title><nav><a href="/">Home</a> <a href="/login">Sign in</a></nav>
        <main><h1>Sign in</h1>{remark}<form method="post" action="/login">
        <p><label for="u">E-mail *</label> <input id="u" name="user"></p>
        <p><label>Password <input name="secret" type="password"></label></p>
        <input type="hidden" name="token" value="1"><button>Sign in</button></form></main>"""


@pytest.fixture
def account(site):
    def login(request):
        if request.method == "GET":
            return Reply(sign_in_page())
        if parse_qs(request.body.decode()) == {"user": ["ann"], "secret": [PASSWORD], "token": ["1"]}:
            return Reply("", 302, {"Location": "/bills", "Set-Cookie": "session=1"})
        return Reply(sign_in_page("<p>That password is not right.</p>"))

    def bills(request):
        is_known = "cookie" in request.headers
        return Reply(pages.html("Bills", "<p>Due: $39</p>")) if is_known else Reply("", 302, {"Location": "/login"})

    site.put("/login", login)
    return site.put("/bills", bills)


def type_steps(page, password):
    page.get_by_text("For pages that need scripts").click()
    for action, words, value in (("fill", "E-mail", "ann"), ("fill", "Password", password), ("click", "Sign in", "")):
        press(page, "Add a step")
        page.get_by_label("Step", exact=True).last.select_option(action)
        page.get_by_label("Its words").last.fill(words)
        if value:
            page.get_by_label("What to type").last.fill(value)


def test_a_sign_in_is_picked_on_the_page(page, server, account):
    preview = new_job(page, account)
    expect(preview.get_by_role("button", name="Pick the steps to sign in")).to_be_visible()
    press(page, "Pick on the page")
    picker = page.get_by_role("dialog")
    for label, value in (("E-mail", "ann"), ("Password", PASSWORD)):
        picker.get_by_role("application").get_by_text(label).first.click()
        expect(picker.get_by_label("What to type")).to_be_focused()
        page.keyboard.type(f"{value}\n")
    picker.locator(".as-button").click()
    press(picker, "Add this step")
    expect(picker.get_by_role("application")).to_contain_text("Due: $39")
    steps = ["Type into “E-mail”", "Type into “Password”", "Click “Sign in”"]
    expect(picker.get_by_role("list", name="Steps").locator("span")).to_have_text(steps)
    press(picker, "Done")
    expect(preview).to_contain_text("Due: $39")

    visit(page, f"/jobs/{start_watching(page, server)['id']}/edit")

    expect(page.get_by_label("Its words").first).to_have_value("E-mail")
    expect(page.get_by_label("Its selector").first).to_have_value("")


def test_a_value_for_another_site_says_so_and_is_kept_by_a_user_who_just_moves_on(page, site):
    with Site() as other:
        login = other.put("/login", lambda request: Reply(sign_in_page() if request.method == "GET" else pages.terms()))
        press(new_job(page, site.put("/page", Reply("", 302, {"Location": login}))), "Pick the steps to sign in")
        picker = page.get_by_role("dialog")
        picker.locator(".as-input").first.click()
        expect(picker).to_contain_text(f"It will be typed on {other.url}")
        picker.get_by_label("What to type").fill("ann")
        picker.locator(".as-button").click()
        press(picker, "Add this step")
        expect(picker.get_by_role("application")).to_contain_text("Refunds")
        assert other.posts.get_nowait().body.startswith(b"user=ann&")


def test_a_failed_sign_in_shows_the_page_reached_and_the_sites_words(page, account):
    preview = new_job(page, account)
    type_steps(page, "not-the-one")
    press(preview, "Refresh")
    expect(preview.locator(".notice")).to_contain_text("The steps ended on a sign-in page")
    expect(preview).to_contain_text("The page that the browser reached")
    expect(preview.locator(".notice")).to_contain_text("The site says: “That password is not right.”")
    expect(preview.locator(".text")).to_contain_text("E-mail")
    expect(preview).not_to_contain_text("cookie")

    page.get_by_label("What to type").nth(1).fill(PASSWORD)
    press(preview, "Refresh")

    expect(preview).to_contain_text("Due: $39")


def test_a_form_that_stays_above_what_it_unlocks_warns_until_a_step_waits_for_that(server, site):
    report = "Sales rose in each of the regions, and costs fell as the new plant came into use. " * 30
    form = "<input type=password name=key><button onclick='out.hidden = false'>Open</button>"
    url = site.put("/report", pages.html("Yearly report", f"{form}<p id=out hidden>{report}</p>"))
    steps = [{"fill": "input", "value": PASSWORD}, {"click": "button"}]
    assert "may not have signed in" in server.watch("preview", url=url, steps=steps)["preview"]["warning"]
    assert not server.watch("preview", url=url, steps=[*steps, {"wait_for": "#out"}])["preview"].get("warning")


def test_a_step_that_fails_is_mended_on_the_page_where_it_failed(page, site):
    shop = pages.html("Shop", "<select aria-label=Size><option>Small<option>Large</select>")
    preview = new_job(page, site.put("/page", shop))
    page.get_by_text("For pages that need scripts").click()
    press(page, "Add a step")
    page.get_by_label("Step", exact=True).select_option("select")
    page.get_by_label("Its words").fill("Size")
    page.get_by_label("What to choose").fill("Huge")
    press(preview, "Refresh")
    expect(preview).to_contain_text("Step 1 (Choose in a list “Size”) failed")
    press(preview, "Mend the steps on the page")
    picker = page.get_by_role("dialog")
    press(picker, "Remove: Choose in a list “Size”")
    picker.get_by_role("application").press("ArrowDown")
    picker.get_by_label("What to choose").select_option("Large")
    press(picker, "Add this step")
    press(picker, "Done")
    expect(page.get_by_label("What to choose")).to_have_value("Large")
    expect(preview.locator(".notice")).to_have_count(0)
