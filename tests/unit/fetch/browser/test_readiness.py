import pytest

from pagewatch.fetch.browser.readiness import Readiness

AROUND = "<nav><a href=/>Home</a></nav>{}<footer><p>Quarry Lane Tools, open daily.</p></footer>"
INTRODUCTION = "<h1>Vacancies</h1><p>" + "We mend boats and hire all through the year. " * 12 + "</p>"


@pytest.mark.parametrize(
    ("html", "loading", "nothing"),
    [
        ("<title>Shop</title><div id=root></div><script>start()</script>", True, True),
        (AROUND.format("<p>Loading…</p>"), True, True),
        (AROUND.format("<p>Daten werden geladen</p>"), True, True),
        (AROUND.format("<ul></ul>"), True, False),
        (INTRODUCTION + "<p>Loading open positions...</p>", True, False),
        (INTRODUCTION + "<ul aria-busy=true></ul>", True, False),
        (4 * INTRODUCTION + "<p>Loading comments...</p>", False, False),
        ("<button>Sold out</button>", False, False),
        ("<h1>Loading bay</h1>", False, False),
        ("<header><h1>Pro plan</h1></header>", False, False),
    ],
)
def test_a_rendered_page_that_is_not_ready(html, loading, nothing):
    page = Readiness(html)
    assert (page.may_be_loading, page.shows_nothing) == (loading, nothing)
