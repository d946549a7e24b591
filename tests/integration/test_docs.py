"""The manual's `bash` and `python` examples run, and its links lead somewhere.

Blocks marked `sh` need an account or a terminal, and `console` has tests of its own. example.com is a site on loopback.
"""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from standardwebhooks import WebhookVerificationError

from pagewatch.domain.event import Event
from pagewatch.domain.time import now
from pagewatch.notify.signing import new_secret, signature_headers
from tests.support.server import serve
from tests.support.site import Reply

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
KETTLE = {"@type": "Product", "name": "Kettle", "offers": {"price": 349, "priceCurrency": "USD"}}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def with_examples(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def run(site, tmp_path):
    prices = itertools.count(39)

    def pricing(_):
        plans = {"Basic": 9, "Pro": next(prices)}
        cards = (
            f"<div><h2>{name}</h2><p>${price}/mo</p><ul><li>Mail<li>Chat</ul></div>" for name, price in plans.items()
        )
        return Reply(f"<title>Pricing</title><h1>Pricing</h1><main id=plans>{''.join(cards)}</main>")

    site.put("/pricing", pricing)
    site.put("/kettle", f'<script type="application/ld+json">{json.dumps(KETTLE)}</script><h1>Kettle</h1><p>$349</p>')
    site.put("/jobs", "<h1>Jobs</h1><p class=job><a href=/1>Baker</a></p><p class=job><a href=/2>Welder</a></p>")
    site.put("/terms", "<h1>Terms</h1><p>Goods may be returned within 30 days.</p>")
    site.put("/hook", "")

    def run(command, script, **environment):
        environment |= {"PAGEWATCH_DATA_DIR": str(tmp_path), "PAGEWATCH_ALLOW_NETWORKS": "127.0.0.0/8"}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        script = script.replace("https://example.com", site.url).replace("uv run ", "")
        done = subprocess.run(
            [*command, script], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@with_examples("bash")
def test_shell_examples_run_in_order(page, run, tmp_path):
    script, bash = "\n".join(blocks(page, "bash")), ["bash", "-euo", "pipefail", "-c"]
    if "$PAGEWATCH_URL" not in script:
        assert run(bash, script)
        return
    for program in ("curl", "jq"):
        if not shutil.which(program):
            pytest.skip(f"these examples use {program}")
    with serve(tmp_path) as server:
        assert run(bash, script, PAGEWATCH_URL=server.url, PAGEWATCH_API_KEY=server.key, no_proxy="*")


@pytest.mark.parametrize("script", blocks(ROOT / "docs/watcher.md", "python"), ids=["Watcher", "Client"])
def test_python_examples_report_the_change(script, run):
    script = script.replace("interval=3600", "interval=1").replace("asyncio.Event().wait()", "asyncio.sleep(5)")
    assert "watch.changed" in run([sys.executable, "-c"], script)


def test_the_receiver_verifies_and_skips_repeats(capsys):
    names, secret, body = {}, new_secret(), b'{"id": "evt_1", "type": "watch.test"}'
    exec(blocks(ROOT / "docs/webhooks.md", "python")[0], names)
    headers = signature_headers("evt_1", now() // 1000, body, [secret])
    for _ in range(2):
        names["receive"](secret, body, headers)
    assert capsys.readouterr().out == "watch.test None\n"
    with pytest.raises(WebhookVerificationError):
        names["receive"](secret, body + b" ", headers)


def test_no_python_example_is_left_out():
    assert {page.name for page in PAGES if blocks(page, "python")} == {"watcher.md", "webhooks.md"}


def test_the_example_event_is_one():
    assert Event.model_validate_json(blocks(ROOT / "docs/api.md", "json")[0]).changed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not target.exists() or (anchor and anchor not in anchors):
            broken.append(f"{path}#{anchor}")
    assert broken == []
