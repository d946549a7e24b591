"""What needs no browser. The tests in tests/browser/render use a real one."""

import subprocess
import sys
from ipaddress import ip_network

import pytest

from pagewatch.domain.browser import BrowserOptions
from pagewatch.domain.document import PageRequest
from pagewatch.errors import NeedsBrowser
from pagewatch.fetch.browser import chromium
from pagewatch.fetch.browser.browser_fetcher import BrowserFetcher
from pagewatch.fetch.http.http_client import HttpClient

PLAIN_FETCH = """
import ipaddress, sys
from pagewatch.domain.document import PageRequest
from pagewatch.fetch.browser.browser_fetcher import BrowserFetcher
from pagewatch.fetch.http.http_client import HttpClient
fetcher = BrowserFetcher.local(HttpClient([ipaddress.ip_network("127.0.0.1/32")]))
print(fetcher.fetch(PageRequest(sys.argv[1]), 20).body.decode(), *(name for name in sys.modules if ".browser." in name))
"""


def test_a_plain_request_passes_through_and_loads_nothing_of_the_browser(site):
    printed = subprocess.check_output([sys.executable, "-c", PLAIN_FETCH, site.put("/", "Plain")], text=True)
    assert printed.replace("pagewatch.fetch.browser.", "").split() == ["Plain", "browser_fetcher", "profiles"]


@pytest.mark.parametrize(("program", "cause"), [(None, "none is installed"), ("/no/chrome", "names /no/chrome")])
def test_with_no_browser_the_error_names_one_command(site, monkeypatch, program, cause):
    monkeypatch.setattr(chromium.shutil, "which", lambda _name: None)
    fetcher = BrowserFetcher.local(HttpClient([ip_network("127.0.0.1/32")]), program=program)
    with pytest.raises(NeedsBrowser, match=cause) as caught:
        fetcher.fetch(PageRequest(site.url, browser=BrowserOptions()), 20)
    assert caught.value.message.count("`") == 2
