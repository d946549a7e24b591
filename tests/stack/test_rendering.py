"""Pages that need a browser, on a stack of its own inside a network namespace."""

import io
import json
from base64 import b64decode

import pytest
from PIL import Image, ImageChops

from pagewatch.domain.rows import Job
from tests.browser.namespace import loopback_only
from tests.browser.render.looks import css, page
from tests.browser.render.visitor import data
from tests.stack.deployed import Stack
from tests.stack.tools import eventually, ministack
from tests.support.site import Reply

APP = """<div id=root></div><footer>Open on weekdays</footer><script>
fetch('/price').then(r => r.json()).then(d => root.textContent = 'Pro plan: ' + d.price)</script>"""
LETTERS = "汉體あ한عאहกЖΩ⛵"
NO_GLYPH = "\U0010fffd"
LETTERS_IN_SQUARES = """div {position: absolute; top: 320px; left: 0; display: flex}
b {width: 64px; font: 40px/96px sans-serif}"""


@pytest.fixture(scope="module")
def isolated_stack(stack, tmp_path_factory):
    with loopback_only(), ministack(tmp_path_factory.mktemp("aws")) as endpoint:
        own = Stack(endpoint, stack.build)
        own.deploy()
        yield own


def renders(site):
    """Only a browser says where a request is going."""
    return sum(request.headers.get("sec-fetch-dest") == "document" for request in site.requests)


def check_on_schedule(stack, job_id):
    """Returns the job as that check left it."""
    before = stack.state.get(Job, job_id).last_check_at
    stack.make_due(job_id)
    return stack.ticking(lambda: (job := stack.state.get(Job, job_id)).last_check_at != before and job)


def test_a_shell_is_rendered_then_watched_by_its_sources_and_alerts(isolated_stack, site):
    stack = isolated_stack
    site.put("/price", data({"price": "$39"}))
    made = stack.watch("create", url=site.put("/", APP), interval_seconds=3600, notification=site.put("/hook", ""))
    job_id = made["job"]["id"]
    # The renderer's cold start may use up the time of the first check.
    eventually(lambda: (baseline := check_on_schedule(stack, job_id).baseline) and baseline.sources)

    before = renders(site)
    assert check_on_schedule(stack, job_id).error is None
    assert renders(site) == before > 0

    site.put("/price", data({"price": "$49"}))
    stack.make_due(job_id)
    stack.ticking(lambda: not site.posts.empty())
    assert "+Pro plan: $49" in json.loads(site.posts.get().body)["diff"]["text"]


def test_a_visual_job_alerts_and_its_screenshot_has_every_main_script(isolated_stack, site):
    stack, hook = isolated_stack, site.put("/hook", "")
    letters = "".join(f"<b>{letter}</b>" for letter in NO_GLYPH + LETTERS)
    body = f"<link rel=stylesheet href=/site.css><p>Payments <span class=dot></span></p><div>{letters}</div>"
    url = site.put("/", page(body, LETTERS_IN_SQUARES))
    site.put("/site.css", css(".dot {background: #2a4}"))
    job_id = stack.watch("create", url=url, interval_seconds=3600, visual=True, notification=hook)["job"]["id"]
    eventually(lambda: (baseline := check_on_schedule(stack, job_id).baseline) and baseline.sources)

    before = renders(site)
    assert check_on_schedule(stack, job_id).error is None
    assert renders(site) == before

    site.put("/site.css", css(".dot {background: #e43}"))
    stack.make_due(job_id)
    stack.ticking(lambda: not site.posts.empty())
    event = json.loads(site.posts.get().body)
    assert [part["summary"] for part in event["visual"]] == ["Payments › dot: green → red"]

    picture = stack.watch("pictures", job_id=job_id, event_id=event["id"])["pictures"]["after"]
    screenshot = Image.open(io.BytesIO(b64decode(picture["body_base64"]))).convert("L")
    missing, *squares = (screenshot.crop((n * 64, 320, n * 64 + 64, 416)) for n in range(1 + len(LETTERS)))
    for letter, square in zip(LETTERS, squares, strict=True):
        assert square.getextrema()[0] < 200, f"{letter} is blank"
        assert ImageChops.difference(square, missing).getextrema()[1] > 100, f"{letter} has no glyph"


def test_scrape_renders_and_passes_on_the_sites_error(isolated_stack, site):
    def scrape(url):
        """A request has little time, and the renderer's cold start may use it up."""
        answers = (isolated_stack.post("/v1/scrape", {"url": url, "renderJs": True}).json() for _ in range(5))
        return next(answer for answer in answers if answer.get("errorCode") not in ("timeout", "busy"))

    site.put("/price", data({"price": "$39"}))
    assert "Pro plan: $39" in scrape(site.put("/", APP))["data"]["markdown"]
    assert "HTTP 410" in scrape(site.put("/gone", Reply("Gone", 410)))["error"]
