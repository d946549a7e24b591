import pytest

from pagewatch.check.reading import Reading
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.page.parsed import Page
from pagewatch.page.unfinished import seems_unfinished

BUNDLE = '<script src="/assets/app.js"></script>'
ANALYTICS = '<script async src="https://stats.example/tag.js"></script>'
AROUND = "<nav><a href=/>Home</a><a href=/about>About</a></nav>{}<footer><p>Quarry Lane Tools, open daily.</p></footer>"
INTRODUCTION = "<h1>Vacancies</h1><p>" + "We mend boats and hire all through the year. " * 12 + "</p>"
ARTICLE = "<h1>Tides</h1>" + "<p>The estuary drains twice a day, and leaves the moorings on the mud.</p>" * 40


def seems(markup, selector=None, **fields):
    page = Page(Document("https://example.com/", markup.encode(), "text/html", **fields))
    return seems_unfinished(page, Reading(page, TextSettings(selector=selector)).text)


@pytest.mark.parametrize(
    "content",
    [
        "",
        '<div id="root"></div>',
        '<div id="__next"><div class="wrap"><svg><title>Logo</title></svg></div></div>',
        "<app-root></app-root>",
        '<h1>Jobs</h1><div id="openings"></div>',
        '<h1>Jobs</h1><ul class="openings"></ul>',
        ARTICLE + "<h2>Open positions</h2><p>Loading…</p>",
        "<h1>Jobs</h1><table><thead><tr><th>Role</thead><tbody></tbody></table>",
        INTRODUCTION + "<ul><li>Loading…</li></ul>",
        INTRODUCTION + "<p>Loading open positions...</p>",
        INTRODUCTION + "<p>Daten werden geladen</p>",
        INTRODUCTION + "<p>読み込み中...</p>",
        INTRODUCTION + "<p>Salary: {{ job.salary }}</p>",
        INTRODUCTION + '<span x-text="salary"></span>',
        INTRODUCTION + '<div hx-get="/jobs" hx-trigger="load"></div>',
        INTRODUCTION + '<turbo-frame src="/jobs"></turbo-frame>',
    ],
)
def test_a_place_that_waits_for_content(content):
    assert seems(AROUND.format(content) + BUNDLE)


@pytest.mark.parametrize(
    "content",
    [
        "<p>$39</p>",
        '<img src="menu.png">',
        '<div class="menu"><p>Soup, 4.50</p></div>',
        "<form><p>Next hearing: 3 May</p></form>",
        '<div id="root"><h1>Pro plan</h1><p>$39</p></div>',
        "<h1>Jobs</h1><table><thead><tr><th>Role</thead><tbody></tbody></table>",
        "<h1>Loading bay</h1><p>Loading times are 8 to 10.</p>",
        '<h1>Kettle</h1><p hidden>Loading…</p><div style="display:none" class="spinner"></div>',
        "<h1>Templates</h1><p>Write <code>{{ name }}</code>.</p>",
        2 * ARTICLE + '<div id="app"></div><div id="comments">Loading comments...</div>',
    ],
)
def test_a_page_that_has_its_content_does_not(content):
    assert not seems(AROUND.format(content) + ANALYTICS)


def test_a_browser_would_add_nothing_without_scripts_or_after_a_render():
    assert not seems('<h1>Fees</h1><div id="root">Loading…</div><script type="application/ld+json">{}</script>')
    assert not seems('<h1>Fees</h1><div id="root">Loading…</div>' + BUNDLE, rendered=True)
