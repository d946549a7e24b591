"""Signing in, keyboards, phones, dark mode, and text that tries to be markup."""

import re
from html import escape

import pytest
from playwright.sync_api import expect

from tests.browser import pages
from tests.browser.driver import PHONE, call, press, settle, tab, visit
from tests.support.server import serve

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script> [click](javascript:alert) ![x](/x.png)"
LOWEST_CONTRAST = """() => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const linear = c => ((c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    const behind = node => {
        const colour = channels(getComputedStyle(node).backgroundColor);
        return colour[3] === 0 ? behind(node.parentElement) : colour;
    };
    const hasText = node => [...node.childNodes].some(child => child.data?.trim());
    return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map(node => {
        const ratio = light(channels(getComputedStyle(node).color)) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def views(text, fields):
    tabs = ("", "/compare", "/content", "/edit")
    return [
        "/",
        "/jobs",
        "/new?kind=price",
        "/keys",
        "/audit",
        *(f"/jobs/{job}{tab}" for job in (text, fields) for tab in tabs),
    ]


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def tab_to(page, target):
    expect(target).to_be_attached()
    for _ in range(60):
        if target.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target}")


def test_the_key_leaves_the_address_and_stays_with_the_tab(page, server):
    assert page.url == f"{server.url}/#/"
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
    page.reload()
    expect(page.get_by_text("Watch your first page")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("API key")).to_be_focused()


@pytest.mark.parametrize("pasted", [' "{key}" ', "{url}/#key={key}"])
def test_a_key_pasted_with_what_stood_around_it(browser, server, pasted):
    with tab(browser, server.url) as page:
        sign_in(page, pasted.format(key=server.key, url=server.url))
        expect(page.get_by_text("Watch your first page")).to_be_visible()


def test_signing_in(browser, server):
    with tab(browser, server.url) as page:
        for wrong in ("wrong", "ключ"):
            sign_in(page, wrong)
            expect(page.get_by_role("alert")).to_contain_text("not accepted")
            expect(page.get_by_label("API key")).to_have_value(wrong)
        page.get_by_label("Remember on this device").check()
        sign_in(page, f" {server.key} ")
        expect(page.get_by_text("Watch your first page")).to_be_visible()

        other = page.context.new_page()
        other.goto(f"{server.url}/#key={server.key}")  # The printed link must not undo the choice.
        expect(other.get_by_text("Watch your first page")).to_be_visible()
        third = page.context.new_page()
        third.goto(server.url)
        expect(third.get_by_text("Watch your first page")).to_be_visible()
        expect(page.get_by_label("API key")).to_have_value("")


def test_a_form_outlasts_a_change_of_key(page, server, site):
    visit(page, "/new")
    page.keyboard.type(site.put("/page", pages.terms()) + "\n")
    settle(page)
    call(page, "api", "keepKey", "old")
    press(page, "Start watching")
    sign_in(page, server.key)
    expect(page.get_by_text("No changes yet")).to_be_visible()


def test_under_a_base_path(browser, server):
    def strip_path(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace("/stage/", "/")))

    paths = []
    with browser.new_context() as context:
        context.route("**/stage/**", strip_path)
        context.on("request", lambda request: paths.append(request.url.removeprefix(server.url)))
        page = context.new_page()
        page.goto(f"{server.url}/stage/#key={server.key}")
        expect(page.get_by_text("Watch your first page")).to_be_visible()
    assert all(path.startswith("/stage/") for path in paths)


@pytest.mark.parametrize("view", ["inbox", "list", "job", "editor", "destination-screens", "team-screens"])
def test_no_view_asks_for_more_files_at_once_than_a_new_aws_account_serves(server, view):
    def largest_wave(name, loaded):
        largest, wave = 0, {name}
        while wave:
            loaded |= wave
            largest = max(largest, len(wave))
            texts = (server.http.get(f"/static/{module}.js").raise_for_status().text for module in wave)
            wave = {found for text in texts for found in re.findall(r'from "\./([\w-]+)\.js"', text)} - loaded
        return largest

    loaded = set()
    assert max(largest_wave("app", loaded), largest_wave(view, loaded)) <= 7


def test_with_the_server_stopped_the_form_says_so(browser, tmp_path):
    with serve(tmp_path) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/#key={server.key}")
        expect(page.get_by_text("Watch your first page")).to_be_visible()
        server.process.kill()
        server.process.wait()

        page.get_by_role("link", name="Watch a page").click()
        expect(page.get_by_role("main")).to_contain_text("pagewatch did not answer")
        press(page, "Try again")
        expect(page.locator("#toast")).to_contain_text("pagewatch did not answer")


def test_by_keyboard_alone(page, site):
    def activate(role, name):
        tab_to(page, page.get_by_role(role, name=name, exact=True))
        page.keyboard.press("Enter")

    activate("link", "Watch a page")
    expect(page.get_by_label("Address", exact=True)).to_be_focused()
    page.keyboard.type(site.put("/page", pages.terms()))
    tab_to(page, page.get_by_role("radio", name="Text"))
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("Alert only when")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    activate("button", "Start watching")
    expect(page.get_by_text("No changes yet")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_be_focused()

    site.put("/page", pages.terms(14))
    activate("button", "Check now")
    tab_to(page, page.locator(".diff").get_by_role("button", name="Not a change"))
    page.keyboard.press("Enter")
    expect(page.locator(".diff").get_by_role("button", name="Undo")).to_be_focused()
    activate("button", "Delete")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Watch your first page")).to_be_visible()


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(247, 247, 245)"), ("dark", "rgb(17, 20, 19)")])
def test_each_view_fits_a_phone_and_can_be_read(browser, server, site, scheme, background):
    long = "Donaudampfschiff" * 12
    hook = site.put("/hook", "ok")
    versions = pages.pricing(), pages.pricing(49, extra=f"<li>{long}</li>")
    text = pages.watched(server, site, *versions, path=f"/{long}", name=long, tags=[long[:50]], notification=hook)
    limit = [{"field": "price", "below": 100}]
    fields = pages.watched(server, site, pages.product(129), pages.product(94), schema="product", conditions=limit)
    with tab(browser, server.url, server.key, color_scheme=scheme, **PHONE) as page:
        for path in views(text, fields):
            visit(page, path)
            for summary in page.locator("details:not([open]) > summary").element_handles():
                summary.evaluate("node => node.parentElement.open = true")
            settle(page)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], path
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, path
        expect(page.locator("body")).to_have_css("background-color", background)


def test_hostile_text_stays_text(page, server, site):
    versions = [pages.html(escape(HOSTILE), f"<p>{escape(HOSTILE)} {n}</p>") for n in (1, 2)]
    labels = {"name": HOSTILE, "tags": [HOSTILE[:28]]}
    text = pages.watched(server, site, *versions, **labels)
    fields = pages.watched(server, site, *versions, path="/other", fields={"<b>__proto__": "p"}, **labels)

    for path in views(text, fields):
        visit(page, path)
        settle(page)
        ours = "[href^='#'], [href^='http'][rel='noopener noreferrer'], [href^='javascript:void open(']"
        expect(page.locator(f"main :is(img, script, [onerror], a:not({ours}))")).to_have_count(0)
        if "/jobs/" in path:
            expect(page.locator(".event, .job .card.stack:not(.facts), .preview")).to_contain_text("<script>alert(2)")
