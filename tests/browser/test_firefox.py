"""The main flows again, in an ordinary Firefox. Playwright drives only its own build, so these use Selenium."""

import shutil
from contextlib import suppress

import pytest
from selenium import webdriver
from selenium.common import exceptions

from tests.browser import pages
from tests.browser.driver import BUSY
from tests.support.server import eventually, free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")

pytestmark = pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="These need firefox-esr and geckodriver on PATH.")


class FirefoxTab:
    def __init__(self, driver):
        self.driver = driver

    def find(self, css, text=""):
        """Waits until nothing is loading, and an element that matches shows the text."""

        def found():
            with suppress(exceptions.StaleElementReferenceException):
                matches = [] if self._all(BUSY) else self._all(css)
                return next((node for node in matches if node.is_displayed() and text in node.text), None)

        return eventually(found, 60)

    def _all(self, css):
        return self.driver.find_elements("css selector", css)

    def press(self, label, within="main"):
        self.find(f"{within} :is(button, a)", label).click()


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    # Firefox's own traffic goes to a proxy that is not there. Loopback is never sent to a proxy.
    options.set_preference("network.proxy.type", 1)
    options.set_preference("network.dns.disabled", True)
    for scheme in ("http", "ssl"):
        options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
        options.set_preference(f"network.proxy.{scheme}_port", free_port())
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        driver.set_window_size(1280, 1000)
        yield driver


@pytest.fixture
def open_dashboard(firefox, server):
    def opened():
        firefox.get("about:blank")
        firefox.get(f"{server.url}/#key={server.key}")
        return FirefoxTab(firefox)

    return opened


def test_from_a_click_on_the_page_to_a_change_in_the_inbox(open_dashboard, server, site):
    def plans(price):
        return pages.html(
            "Plans", f'<p>Welcome</p><div id="plans">{pages.table(("Pro", price), ("Team", "$99"))}</div>'
        )

    tab = open_dashboard()
    tab.press("Watch a page")
    tab.find("[name=url]").send_keys(site.put("/page", plans("$39")), webdriver.Keys.ENTER)
    tab.find(".preview", "Welcome")
    tab.press("Pick on the page")
    tab.find(".clickable td", "$39").click()
    tab.press("Wider", "dialog")
    tab.press("Wider", "dialog")
    tab.press("Watch this", "dialog")
    tab.press("Done", "dialog")
    tab.press("Start watching")
    tab.find("h2", "No changes yet")
    assert "#plans" in server.watch("list")["jobs"][0]["selector"]

    site.put("/page", plans("$49"))
    tab.press("Check now")
    tab.find(".diff td ins", "$49")
    tab.press("Inbox", "header")
    tab.find(".unread summary", "$39 → $49").click()
    assert tab.find(".inbox .diff td del").text == "$39"


def test_a_price_drop_and_its_chart(open_dashboard, site):
    tab = open_dashboard()
    tab.press("A price drop")
    tab.find("[name=url]").send_keys(site.put("/page", pages.product(129)))
    tab.find("[name=conditions] [data-part=value]").send_keys("$100")
    tab.press("Start watching")
    tab.find(".facts", "price falls below 100")
    site.put("/page", pages.product(94.5))
    tab.press("Check now")
    tab.find(".figure", "Lowest $94.50, highest $129")
    tab.find(".plot").send_keys(webdriver.Keys.HOME)
    assert tab.find(".reading", " on ").text.startswith("$129")


def test_dismissing_a_change_and_undoing_that(open_dashboard, server, site):
    job = pages.watched(server, site, pages.paragraphs("Chef: Ana", "Soup"), pages.paragraphs("Chef: Bruno", "Soup"))
    tab = open_dashboard()
    tab.find(".inbox summary").click()
    tab.press("Not a change", ".dismissal")
    tab.find(".dismissal", "Quiet from now on")
    site.put("/page", pages.paragraphs("Chef: Maximiliano", "Soup"))
    assert not server.check(job)["changed"]
    tab.press("Undo", ".dismissal")
    eventually(lambda: "dismissed" not in server.watch("get", job_id=job)["jobs"][0])


def test_pasting_several_pages_and_pausing_them_all(open_dashboard, server, site):
    tab = open_dashboard()
    tab.press("Watch a page")
    tab.find("[name=several]").click()
    tab.find("[name=urls]").send_keys("\n".join(site.put(f"/{name}", pages.terms()) for name in "abc"))
    tab.find("[name=tags]").click()
    tab.find("#addresses", "Found 3 pages")
    tab.press("Start watching")
    tab.find(".jobs thead input").click()
    tab.press("Pause", ".bulk")
    tab.press("Pause", "dialog")
    tab.find("#toast", "Paused 3 pages")
    assert [job["status"] for job in server.watch("list")["jobs"]] == ["paused"] * 3
