"""One render from start to end: open the page, do its steps, look through it, and read it."""

from __future__ import annotations

from urllib.parse import quote, quote_plus

from pagewatch.domain.request import MASK
from pagewatch.fetch.browser.rendering import Rendering
from pagewatch.fetch.browser.steps import run_steps
from pagewatch.fetch.browser.tab import Tab
from pagewatch.fetch.browser.visit import Visit


def read_page(tab: Tab, user_agent: str) -> Rendering:
    request = tab.request
    tab.open(user_agent)
    visit_page(tab)
    screenshot = tab.screenshot()
    html = tab.html(whole=True)
    loads = tab.loads(html)
    tab.refuse_unfinished(html)
    typed = [step.value for step in request.steps if step.value is not None]
    url = tab.url
    for value in filter(None, typed):  # A form may put what was typed into the address.
        url = url.replace(f"={quote_plus(value)}", f"={MASK}").replace(f"={quote(value)}", f"={MASK}")
    # The requests of a page that was typed into hold the secret, or a session that will end.
    sources = None if typed or tab.not_found else tab.traffic.sources()
    return Rendering(
        url=url,
        html=html,
        redirected=tab.url != request.url.partition("#")[0] and not request.steps,
        cookies=tab.cookies(),
        sources=sources,
        loads=loads,
        original=tab.originals.latest,
        screenshot=screenshot,
    )


def visit_page(tab: Tab) -> None:
    visit, steps = Visit(tab), tab.request.steps
    if tab.request.wait_ms:
        visit.wait_after_loading(tab.request.wait_ms / 1000)
    run_steps(visit)
    # After a `scroll` step the page has been looked through, and after a `hover` that would move it from the pointer.
    last = next((step for step in reversed(steps) if not (step.wait or step.wait_for)), None)
    finish = visit.stay if last and (last.scroll or last.hover) else visit.look_through
    finish()
    if visit.await_content():
        finish()
