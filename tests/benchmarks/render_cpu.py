"""CPU of a rendered check in `pagewatch serve`, against changedetection.io's Playwright fetcher, and prices on AWS.

uv run python -m tests.benchmarks.render_cpu [--browser PROGRAM] [--visual]

Both use the same program, each keeps its browser running between checks, and every process of each is counted. It needs
npm for React, and root for the network namespace in which the browsers run. With --visual, a job that watches
how the page looks is compared with one that does not, and the peer is left out.
"""

import argparse
import json
import os
import subprocess
import tarfile
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import psutil

from pagewatch.aws.dispatch import RENDERS_PER_MESSAGE
from pagewatch.fetch.browser.chromium import FLAGS, installed_browser
from pagewatch.fetch.browser.visit import NETWORK_QUIET_SECONDS
from tests.benchmarks.aws_cost import dollars
from tests.benchmarks.check_cpu import PEER
from tests.benchmarks.replay import scheduled_checks
from tests.browser.namespace import loopback_only
from tests.browser.render.looks import css, font, page, photo
from tests.browser.render.visitor import data, script
from tests.support.server import eventually, free_port, serve
from tests.support.site import Reply, Site

ROWS = 200
APP = """<!doctype html><title>Stock</title><div id="root"></div>
<script src="/react.js"></script><script src="/react-dom.js"></script><script>
const h = React.createElement;
const row = cells => h('tr', {key: cells[0]}, ...cells.map(cell => h('td', null, cell)));
fetch('/rows').then(r => r.json()).then(rows =>
  ReactDOM.createRoot(root).render(h('table', null, h('tbody', null, rows.map(row)))));
</script>"""
PICTURES = 18
SHOP_STYLE = """@font-face {font-family: Own; src: url(/own.ttf)} h1, h2 {font-family: Own}
ul {display: grid; grid-template-columns: repeat(3, 380px); gap: 20px; list-style: none}
li {border: 1px solid #999; background: #eef}"""
CHECKER_GB, RENDERER_GB = 1, 2
X86_PRICE_FACTOR = 1.25  # Of Lambda's price on arm64.
RENDERER_CORES = 2048 / 1769  # Lambda gives one core for each 1,769 MB.
SITE_SECONDS = 0.1  # How long each of the site's answers is taken to need.


def react(folder):
    """Each script by its path."""
    for name in ("react", "react-dom"):
        packed = subprocess.check_output(["npm", "pack", "--silent", f"{name}@18.3.1"], cwd=folder, text=True)
        with tarfile.open(folder / packed.strip()) as package:
            code = package.extractfile(f"package/umd/{name}.production.min.js").read()
        yield f"/{name}.js", static(script(code))


def static(reply):
    """With an ETag, as from any static host."""
    fresh, whole = Reply(status=304, headers={}), replace(reply, headers=reply.headers | {"ETag": '"1"'})
    return lambda request: fresh if "if-none-match" in request.headers else whole


def cpu_of(*processes):
    """Of these processes and all that they have started, including those that have ended."""
    total = 0
    for root in (psutil.Process(process.pid) for process in processes):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def measured(work, *processes):
    before = cpu_of(*processes)
    work()
    time.sleep(1)  # A browser is still ending the page's process.
    return cpu_of(*processes) - before


@contextmanager
def peer(python, program, folder):
    """Yields its check and its processes. Its browser has the same flags as ours, which save it a lot of CPU too."""
    port = free_port()
    flags = [*FLAGS, "--no-sandbox", "--no-zygote", f"--remote-debugging-port={port}", f"--user-data-dir={folder}/peer"]
    environment = os.environ | {
        "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
        "LOGURU_LEVEL": "ERROR",
        "DEFAULT_FETCH_BACKEND": "html_webdriver",
        "PLAYWRIGHT_DRIVER_URL": f"http://127.0.0.1:{port}",
    }
    command = [python, "-P", Path(__file__).with_name("peer_worker.py"), "text_json_diff"]
    with (
        subprocess.Popen([program, *flags], stderr=subprocess.DEVNULL) as browser,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as checker,
    ):

        def listening():
            with suppress(httpx.TransportError):
                return httpx.get(f"http://127.0.0.1:{port}/json/version", trust_env=False)

        def check(url):
            print(url, file=checker.stdin, flush=True)
            assert not json.loads(checker.stdout.readline()).get("error")

        try:
            eventually(listening)
            yield check, (checker, browser)
        finally:
            browser.terminate()


def print_prices(cold_cpu, sources_cpu, waiting_seconds, requests):
    """The store's part is that of an unchanged check, one read and three write units, as aws_cost.py counts them."""
    common = Counter({"read units": 1, "write units": 3})
    common += {"SQS requests": 3 / RENDERS_PER_MESSAGE, "invocations": 1 / RENDERS_PER_MESSAGE}
    site_seconds = requests * SITE_SECONDS
    sources = common + Counter({"GB-seconds": CHECKER_GB * (sources_cpu + site_seconds / RENDERS_PER_MESSAGE)})
    seconds = cold_cpu / RENDERER_CORES + waiting_seconds + site_seconds
    render = sources + Counter(
        {"invocations": 1, "GB-seconds": seconds * (RENDERER_GB * X86_PRICE_FACTOR + CHECKER_GB)}
    )
    print(f"A million on AWS: ${dollars(sources) * 1e6:.2f} by sources, ${dollars(render) * 1e6:.0f} rendered", end="")
    print(f", at {seconds:.1f} s a render")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browser", help="the installed one by default")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--visual", action="store_true")
    options = parser.parse_args()
    program = installed_browser(options.browser).path
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        if not options.visual:
            subprocess.run(["uv", "venv", "--quiet", "--no-project", folder / "env"], check=True)
            subprocess.run(
                ["uv", "pip", "install", "--quiet", "--python", folder / "env", PEER, "playwright"], check=True
            )
        scripts = dict(react(folder))
        with (
            loopback_only(),
            Site() as site,
            serve(folder / "data", output=subprocess.DEVNULL, PAGEWATCH_BROWSER=program) as server,
        ):
            site.pages |= scripts
            if options.visual:
                compare_visual(site, server, options.rounds)
                return
            with peer(folder / "env/bin/python", program, folder) as peer_run:
                compare(site, server, *peer_run, options.rounds)


def by_sources(site, url, repeats=15, **settings):
    """The CPU and the requests of a scheduled check. One that a person asks for always renders."""
    with scheduled_checks([url], hours=1, render="always", **settings) as monitor:
        for _ in range(3):  # These show that the clock does not change the page.
            monitor.check([0])
        time.sleep(1)
        site.requests.clear()
        monitor.cpu = 0
        for _ in range(repeats):
            monitor.check([0])
    assert not any("sec-fetch-dest" in request.headers for request in site.requests), "a browser was used"
    return monitor.cpu / repeats, len(site.requests) / repeats


def publish(site, edition):
    site.put("/rows", data([[f"Part {n}", f"Bin {n % 17}", f"${n + (n == 0) * edition}.50"] for n in range(ROWS)]))


def shop(site):
    """A page with a font, a style sheet and pictures. It shows the first price in the table's rows."""
    site.put("/own.ttf", static(font()))
    site.put("/shop.css", static(css(SHOP_STYLE)))
    for number in range(PICTURES):
        site.put(f"/{number}.png", static(photo(number, 380, 260)))
    cards = "".join(f"<li><img src=/{n}.png><h2>Lantern {n}</h2><p>Brass, with a wick.</p>" for n in range(PICTURES))
    price = "<script>fetch('/rows').then(r => r.json()).then(rows => price.textContent = rows[0][2])</script>"
    return site.put(
        "/shop", page(f"<link rel=stylesheet href=/shop.css><p>From <b id=price></b><ul>{cards}</ul>{price}")
    )


def compare_visual(site, server, rounds):
    """In each round the text changes, so both jobs store a version. The look stays, so one load is enough."""
    pages = {f"A React table of {ROWS} rows": site.put("/", APP), f"A shop with {PICTURES} pictures": shop(site)}
    for name, url in pages.items():
        publish(site, 0)
        settings, cpu = {"url": url, "interval_seconds": 86400, "render": "always"}, Counter()
        jobs = {visual: server.watch("create", **settings, visual=visual)["job"]["id"] for visual in (False, True)}
        for edition in range(1, rounds + 1):
            publish(site, edition)
            for visual, job in jobs.items():
                cpu[visual] += measured(partial(expect_a_change, server, job), server.process) / rounds
        sources, requests = by_sources(site, url, visual=True)
        print(f"{name}; CPU a check, over {rounds} rounds")
        print(f"  A plain render: {cpu[False] * 1000:.0f} ms")
        print(f"  A visual render: {cpu[True] * 1000:.0f} ms, {cpu[True] / cpu[False]:.2f} times that")
        print(f"  Unchanged: {sources * 1000:.1f} ms in {requests:.0f} requests, {cpu[True] / sources:.0f} times less")


def expect_a_change(server, job):
    assert (report := server.check(job))["type"] == "watch.changed", report


def compare(site, server, peer_check, peer_processes, rounds):
    publish(site, 0)
    url = site.put("/", APP)
    job = server.watch("create", url=url, interval_seconds=86400)["job"]["id"]
    peer_check(url)
    cpu = Counter()
    for edition in range(1, rounds + 1):
        publish(site, edition)
        cpu["render"] += measured(partial(expect_a_change, server, job), server.process)
        site.requests.clear()
        cpu["peer"] += measured(lambda: peer_check(url), *peer_processes)
        assert site.hits("/rows"), "the peer did not render the page"

        # On Lambda every render has a new browser. This leaves one running for the next round.
        for browser in psutil.Process(server.process.pid).children():
            browser.terminate()
        time.sleep(1)
        publish(site, -edition)
        cpu["cold"] += measured(partial(expect_a_change, server, job), server.process)

    render, theirs, cold = (cpu[name] / rounds for name in ("render", "peer", "cold"))
    sources, requests = by_sources(site, url)
    print(f"A React table of {ROWS} rows; CPU a check, over {rounds} rounds")
    print(f"  {PEER}: {theirs * 1000:.0f} ms")
    print(f"  A render: {render * 1000:.0f} ms, {render / theirs:.0%} of that; {cold * 1000:.0f} ms with a new browser")
    print(f"  Unchanged sources: {sources * 1000:.1f} ms in {requests:.0f} requests, {render / sources:.0f} times less")
    print_prices(cold, sources, 2 * NETWORK_QUIET_SECONDS, requests)


if __name__ == "__main__":
    main()
