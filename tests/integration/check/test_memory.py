"""A parsed page takes many times its size, in memory that Python's cycle collector does not count."""

import gc
import weakref
from types import SimpleNamespace

import pytest

from pagewatch.check.shared_fetch import SharedFetch
from pagewatch.domain.document import PageRequest
from pagewatch.errors import Postponed, TooLarge
from pagewatch.extract.pages.layout import Box
from pagewatch.page.html.html_page import HtmlPage
from tests.support.world import URL, pricing


@pytest.fixture
def parsed(monkeypatch):
    """Weak references to each page that is parsed, while only reference counts free anything."""
    pages, parse = [], HtmlPage.__init__

    def noting(page, document):
        pages.append(weakref.ref(page))
        parse(page, document)

    monkeypatch.setattr(HtmlPage, "__init__", noting)
    gc.disable()
    yield pages
    gc.enable()


@pytest.mark.parametrize(
    ("settings", "page", "outcome"),
    [
        ({}, pricing(49), "changed"),
        ({}, pricing(39) + "<p>Posted 4 hours ago", "suppressed"),
        ({}, "<title>Just a moment...</title><p>Checking your browser before accessing the site.", "error"),
        ({"selector": "#plan"}, "<h1>Closed</h1>", "error"),
        ({"selector": "#plan", "text_disappears": ["Pro plan"]}, "<h1>Closed</h1>", "changed"),
    ],
)
def test_a_page_is_freed_as_soon_as_its_check_ends(world, parsed, settings, page, outcome):
    job = world.create(pricing(39) + "<p>Posted 3 hours ago", **settings)
    parsed.clear()

    result = world.scheduled_check(job, page)

    assert parsed
    assert [page for page in parsed if page()] == []
    assert result == outcome


PLANS = "<h1>Plans</h1>" + "".join(f"<div class=plan><h3>Plan {n}</h3><p>${n}9</p></div>" for n in range(1, 4))
KETTLE = "<h1>Kettle</h1><p class=price>$19</p><button>Add to cart</button>"


@pytest.mark.parametrize(
    ("settings", "first", "later", "outcome"),
    [
        ({"prompt": "plan names and prices"}, PLANS, PLANS.replace("$19", "$1.249"), "changed"),
        ({"prompt": "plan names and prices"}, PLANS, "<h1>Plans</h1><p>We have moved to another address.", "error"),
        ({"records": ".plan", "fields": {"name": "h3", "price": "p"}}, PLANS, PLANS.replace("$19", "$9"), "changed"),
        ({"schema": "product"}, KETTLE, KETTLE.replace("$19", "$9"), "changed"),
    ],
)
def test_a_check_of_fields_keeps_no_part_of_its_page(world, parsed, settings, first, later, outcome):
    job = world.create(first, **settings)
    gc.collect()
    parsed.clear()
    boxes = sum(type(kept) is Box for kept in gc.get_objects())

    assert world.scheduled_check(job, later) == outcome
    assert [page for page in parsed if page()] == []
    assert sum(type(kept) is Box for kept in gc.get_objects()) == boxes


class Download(bytearray):
    """Unlike bytes, it can have a weak reference."""


@pytest.mark.parametrize("kind", [Postponed, TooLarge])
def test_what_a_failed_fetch_had_downloaded_is_freed_at_once(parsed, kind):
    downloads = []

    def fetch_in_part(*_):
        part = Download(1000)
        downloads.append(weakref.ref(part))
        raise kind("No room.")

    shared = SharedFetch(SimpleNamespace(fetch=fetch_in_part), conditional=True)
    for _ in range(2):
        with pytest.raises(kind, match="No room"):
            shared(PageRequest(URL), 1)

    assert [download() for download in downloads] == [None]
