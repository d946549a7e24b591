"""Text that keeps changing by itself is held back as noise, and nothing else is."""

import pytest

from pagewatch.domain.reading import TextSettings
from pagewatch.markup.tree import parse
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.browser.render.visitor import data, text_of

TYPES = """const words = ['harbour offices', 'boatyards', 'sailing schools']; let n = Math.random() * 48 | 0;
setInterval(() => out.textContent = words[Math.floor(++n / 16) % 3].slice(0, 1 + n % 16), 23)"""
ROTATES = "let n = Math.random() * 3 | 0; setInterval(() => out.textContent = %s[++n %% 3], 4000)"
CLOCK = """const offset = new Date().setHours(%d) - Date.now();
setInterval(() => out.textContent = new Date(Date.now() + offset).toLocaleTimeString(), 1000)"""
SLIDES = "['Moor here', 'Dine here', 'Refuel here']"


def page(code, body="<h1>Harbour</h1><p>For <b id=out></b> today</p>"):
    return f"<!doctype html>{body}<p>The quay is open.</p><script>{code}</script>"


def marked(document):
    return [node.text() for node in parse(document).css("[data-pagewatch-moving]")]


def watched(document, **settings):
    return read(Page(document), TextSettings(**settings)).text


@pytest.mark.parametrize(
    "code",
    [
        TYPES,
        ROTATES % SLIDES,
        CLOCK % 1,
        CLOCK % 11,
        CLOCK % 13,
        "const show = () => out.textContent = new Date().toString().slice(0, 21); show(); setInterval(show, 60000)",
        "const show = () => { out.textContent = Math.random(); setTimeout(show, 500 + Math.random() * 900) }; show()",
        "setInterval(() => out.parentNode.innerHTML = `For <b id=out>${Math.random()}</b> today`, 2000)",
        f"""out.innerHTML = {SLIDES}.map(text => `<i hidden>${{text}}</i>`).join(''); let n = Math.random() * 3 | 0;
        setInterval(() => {{ n++; [...out.children].forEach((slide, k) => slide.hidden = k !== n % 3) }}, 5000)""",
    ],
)
def test_only_what_moves_is_left_out(visitor, site, code):
    document = visitor.fetch(site.put("/", page(code)))
    assert len(marked(document)) == 1
    assert watched(document).replace("*", "").split() == ["#", "Harbour", "For", "today", "The", "quay", "is", "open."]
    assert marked(document)[0] in watched(document, rules_off=["moving"])
    assert marked(document)[0] in watched(document, selector="#out, #out i")


def test_the_steady_words_beside_a_clock_still_count(visitor, site):
    code = "setInterval(() => out.textContent = `Lock closed at tick ${performance.now()} or so`, 1000)"
    assert watched(visitor.fetch(site.put("/", page(code, "<p id=out></p>")))).split()[:6] == [
        "Lock",
        "closed",
        "at",
        "tick",
        "or",
        "so",
    ]


@pytest.mark.parametrize(
    ("slides", "body"),
    [
        ("['Berths $20', 'Fuel $2', 'Showers $1']", "<p id=out></p>"),
        ("['20', '30', '45']", "<p>From $<span id=out></span></p>"),
        ("['Sold out', 'Ask us', 'New model']", "<p id=out></p>"),
    ],
)
def test_slides_with_amounts_or_stock_are_all_read_whichever_is_showing(visitor, site, slides, body):
    document = visitor.fetch(site.put("/", page(ROTATES % slides, body)))
    assert " / ".join(sorted(slides.strip("[']").split("', '"))) in watched(document)


def test_a_ticker_that_a_request_feeds_is_news(visitor, site):
    site.put("/news", data(["Storm due", "Lock shut", "Ferry late"]))
    code = f"fetch('/news').then(r => r.json()).then(news => {{ {ROTATES % 'news'} }})"
    assert "Ferry late / Lock shut / Storm due" in watched(visitor.fetch(site.put("/", page(code))))


@pytest.mark.parametrize(
    "code",
    [
        "let n = 20; const t = setInterval(() => out.textContent = --n || (clearInterval(t), 'anyone'), 1000)",
        "setInterval(() => fetch('/who').then(r => r.json()).then(d => out.textContent = d), 1000)",
        "setInterval(() => out.textContent = Date.now() > 4e12 ? 'nobody' : 'anyone', 1000)",
    ],
)
def test_what_has_come_to_rest_is_not_marked(visitor, site, code):
    site.put("/who", data("anyone"))
    document = visitor.fetch(site.put("/", page(code)))
    assert (marked(document), "For anyone today" in text_of(document)) == ([], True)


def test_what_a_ticker_only_pushes_along_is_not_marked(visitor, site):
    code = "setInterval(() => { const p = out.firstChild; p.id ? p.remove() : p.before(line) }, 2000)"
    body = "<div id=out><p>One</p><p>Two</p><p>Three</p></div><p id=line>New</p>"
    assert not {"One", "Two", "Three"} & set(marked(visitor.fetch(site.put("/", page(code, body)))))
