"""A render sees what a visitor sees who scrolls through the page and stays a while."""

import time

import pytest

from pagewatch.errors import SiteFailed
from tests.browser.render.visitor import data, script
from tests.support.site import Reply

LOAD = "const load = () => fetch('/price').then(r => r.json()).then(d => out.textContent = d.price)"
SPACE = "<div style='height: 3000px'></div>"
IN_VIEW = "const inView = () => Math.abs(out.getBoundingClientRect().top - 450) < 450"


def page(code, body="<h1>Plans</h1><p id=out></p>"):
    return f"<!doctype html>{body}<script>{LOAD}; {IN_VIEW}; {code}</script>"


@pytest.fixture(autouse=True)
def price(site):
    site.put("/price", data({"price": "$39"}, delay=0.1))


@pytest.mark.parametrize(
    "code",
    [
        "new IntersectionObserver(([seen]) => seen.isIntersecting && load()).observe(out)",
        "new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(load, 8000)).observe(out)",
        "onscroll = () => inView() && load()",
        "let t; addEventListener('scroll', () => { clearTimeout(t); t = setTimeout(() => inView() && load(), 400) })",
        "setInterval(() => inView() && !out.textContent && load(), 250)",
    ],
)
def test_a_section_in_the_middle_that_loads_when_it_is_seen(visitor, site, code):
    url = site.put("/", page(code, f"<h1>Plans</h1>{SPACE}<p id=out></p>{SPACE}"))
    assert visitor.text(url) == "Plans $39"


@pytest.mark.parametrize(("steps", "batches"), [([], 4), ([{"scroll": 5}], 6)])
def test_an_endless_page_is_cut_at_the_same_place_each_time(visitor, site, steps, batches):
    code = """let n = 0, busy; const more = () => { list.insertAdjacentHTML('beforeend', `<p>${n++}`); busy = false };
    more(); onscroll = () => {
    if (!busy && scrollY + 1200 > document.body.scrollHeight) busy = fetch('/price?' + n).then(more) }"""
    url = site.put("/", page(code, "<style>p { height: 1500px }</style><div id=list></div>"))
    assert {visitor.text(url, *steps) for _ in range(2)} == {" ".join(map(str, range(batches)))}


ROW = "const row = n => `<p style='position: absolute; margin: 0; height: 50px; top: ${n * 50}px'>Berth ${n}</p>`"
LISTS = {
    "drawn anew": "list.innerHTML = shown.map(row).join('')",
    "with its container": "list.innerHTML = `<section><div>${shown.map(row).join('')}</div></section>`",
    "behind padding": """list.innerHTML = `<div style='height: ${shown[0] * 50}px'></div>`
        + shown.map(n => `<div style='height: 50px'>Berth ${n}</div>`).join('')""",
    "recycled": """list.innerHTML ||= shown.map(row).join('');
        for (const n of shown) {
        const p = list.children[n % 22]; p.textContent = `Berth ${n}`; p.style.top = n * 50 + 'px' }""",
    "fetched": "fetch('/price?' + shown[0]).then(() => list.innerHTML = shown.map(row).join(''))",
}


@pytest.mark.parametrize("in_a_box", [False, True])
@pytest.mark.parametrize("kind", LISTS)
def test_a_virtual_list_keeps_its_rows_in_order(visitor, site, kind, in_a_box):
    style, scroller = ("height: 500px; overflow: auto", "box") if in_a_box else ("", "window")
    body = f"""<h1>Berths</h1><div id=box style='{style}'>
    <div id=list style='position: relative; height: 3000px'></div></div>End"""
    code = f"""{ROW}; ({scroller}.onscroll = () => {{
    const first = Math.min(38, Math.max(0, Math.floor((box.scrollTop + scrollY) / 50) - 2));
    const shown = [...Array(22).keys()].map(n => first + n); {LISTS[kind]} }})()"""
    steps = [{"scroll": 3}] if kind == "recycled" else []
    assert (
        visitor.text(site.put("/", page(code, body)), *steps)
        == f"Berths {' '.join(f'Berth {n}' for n in range(60))} End"
    )


def test_what_follows_the_scroll_position_is_read_once_as_it_is_at_the_top(visitor, site):
    body = f"<p id=out style='position: sticky; top: 0'>At 0</p><main><p>One</p>{SPACE}<p>Two</p></main>"
    assert (
        visitor.text(site.put("/", page("onscroll = () => out.textContent = `At ${scrollY}`", body))) == "At 0 One Two"
    )


@pytest.mark.parametrize("event", ["mousemove", "mouseover", "keydown", "wheel", "scroll"])
def test_scripts_that_wait_for_a_visitor_are_woken_with_no_click_and_no_typing(visitor, site, event):
    site.put("/late.js", script("load()"))
    code = f"""onclick = oninput = () => document.body.append('Touched'); addEventListener('{event}', () =>
    document.head.append(Object.assign(document.createElement('script'), {{src: '/late.js'}})), {{once: true}})"""
    assert visitor.text(site.put("/", page(code, "<h1>Plans</h1><input autofocus><p id=out></p>"))) == "Plans $39"


@pytest.mark.parametrize(
    "code",
    [
        "setTimeout(load, 20000)",
        "setTimeout('load()', 4000)",
        "out.animate({opacity: [0, 1]}, {delay: 20000, duration: 500}).onfinish = load",
        "fetch('/price').then(() => setTimeout(load, 25000)); setInterval(() => {}, 100)",
        "let n = 20; const t = setInterval(() => --n ? out.textContent = n : (clearInterval(t), load()), 1000)",
        "(async () => { for (let n = 0; n < 10; n++) await new Promise(r => setTimeout(r, 2000)); load() })()",
        "const end = Date.now() + 20000, t = setInterval(() => Date.now() > end && (clearInterval(t), load()), 100)",
        "const step = () => performance.now() > 20000 ? load() : requestAnimationFrame(step); step()",
        "setInterval(() => fetch('/price'), 500); setTimeout(load, 20000)",
    ],
)
def test_what_is_drawn_late_is_read_without_the_wait(visitor, site, code):
    assert visitor.text(site.put("/", page(code)), timeout=18) == "Plans $39"


@pytest.mark.parametrize("timer", ["setTimeout(show, 20000)", "setInterval(show, 1000)"])
def test_the_pages_clock_stays_right(visitor, site, timer):
    url = site.put("/", page(f"const show = () => out.textContent = Date.now(); {timer}"))
    before = time.time()
    assert before <= int(visitor.text(url).split()[1]) / 1000 <= time.time()


def test_a_moment_that_is_about_to_come_is_not_brought_forward(visitor, site):
    code = f"setInterval(() => Date.now() > {int(time.time() + 28) * 1000} && load(), 500)"
    assert visitor.text(site.put("/", page(code))) == "Plans"


@pytest.mark.parametrize(
    "code",
    [
        "let t; (onmousemove = () => { clearTimeout(t); t = setTimeout(end, 10000) })()",
        "let idle = 0; onkeydown = () => idle = 0; setInterval(() => ++idle > 8 && end(), 1000)",
        "let last = Date.now(); onmousemove = () => last = Date.now();"
        "setInterval(() => Date.now() - last > 8000 && end(), 500)",
        "setTimeout(end, 60000)",
        "setTimeout(() => location = '/out', 15000)",
        "setTimeout(() => location.reload(), 5000)",
    ],
)
def test_the_visitor_is_not_signed_out_or_sent_away(visitor, site, code):
    url = site.put("/", page(f"const end = () => document.body.textContent = 'Signed out'; load(); {code}"))
    assert visitor.text(url) == "Plans $39"
    assert [each.path for each in site.requests if each.headers.get("sec-fetch-dest") == "document"] == ["/"]


def test_a_page_that_only_waits_to_move_on_is_followed(visitor, site):
    site.put("/next", "Arrived")
    assert visitor.text(site.put("/", page("setTimeout(() => location = '/next', 8000)", "Please wait"))) == "Arrived"


def test_a_request_is_not_ended_by_its_own_time_limit(visitor, site):
    site.put("/slow", data({"price": "$39"}, delay=1))
    code = """setTimeout(() => { const limit = new AbortController(); setTimeout(() => limit.abort(), 10000);
    fetch('/slow', limit).then(r => r.json()).then(d => out.textContent = d.price) }, 5000)"""
    assert visitor.text(site.put("/", page(code))) == "Plans $39"


def test_a_poll_is_not_made_to_flood_the_site(visitor, site):
    visitor.text(site.put("/", page("setInterval(load, 2000)")))
    assert site.hits("/price") < 10


def test_a_frame_that_may_run_no_scripts_holds_nothing_up(visitor, site):
    body = f'<iframe sandbox srcdoc="Boxed{SPACE}"></iframe><p id=out></p>'
    assert visitor.text(site.put("/", page("load()", body)), {"scroll": 1}) == "Boxed $39"


@pytest.mark.parametrize("handed_on", [False, True])
def test_an_application_that_is_served_with_a_404_is_read(visitor, site, handed_on):
    application = page("load().then(() => out.before('Our plans'))", "<p id=out></p>")
    site.put("/", application)
    sent = "<script>location.replace('/?' + location.pathname)</script>" if handed_on else application
    assert visitor.text(site.put("/plans", Reply(sent, 404))) == "Our plans $39"


@pytest.mark.parametrize(
    "sent",
    [
        "",
        "<h1>We looked everywhere</h1>",
        page("load()", "<h1>That has sailed away. Try one of our plans from</h1><p id=out></p>"),
        page("out.innerHTML = '<h1>404</h1>Lost at sea'", "<div id=out></div>"),
        page("out.innerHTML = '<h1>Seite nicht gefunden</h1>'", "<div id=out></div>"),
        page("fetch('/gone').then(() => out.textContent = 'Ei löytynyt')", "<div id=out></div>"),
        page("setTimeout(() => location = '/', 1000)", "Gone"),
    ],
)
def test_a_page_that_is_really_missing_still_fails(visitor, site, sent):
    site.put("/", page("load()", "<p id=out></p>"))
    with pytest.raises(SiteFailed, match="HTTP 404"):
        visitor.fetch(site.put("/plans", Reply(sent, 404)))
