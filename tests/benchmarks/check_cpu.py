"""CPU of a scheduled check over TLS, with the defaults and a browser installed, beside changedetection.io in one run.

uv run python -m tests.benchmarks.check_cpu SEQUENCES [--only usual|sequences] [--plain-http]
"""

import argparse
import os
import platform
import random
import ssl
from collections import Counter
from pathlib import Path

from pagewatch.check.reading import Reading
from pagewatch.check.trial import LATEST_RETRY, TRIAL_EVERY
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.domain.time import HOUR
from pagewatch.formats.sniff import kind_of
from pagewatch.markup.tree import parse
from pagewatch.page.parsed import Page
from tests.benchmarks.captures import CaptureSequence, load_sequences
from tests.benchmarks.peer import PEER, install_peer, peer_checks
from tests.benchmarks.replay import replaying, scheduled_checks
from tests.browser.namespace import loopback_only
from tests.support.pages import URL, edited, html

CHECKS_FOR_EACH_CHANGE = 9
CHANGES = 2


def usual_traffic(sequence):
    """From a page's first capture: responses that each have another id, and of which one in nine has an edit."""
    page, chance = Document(URL, sequence.bodies[0], sequence.content_type), random.Random(sequence.name)
    if kind_of(page) != "html" or Reading(Page(page), TextSettings()).error:
        return None
    first_edit, bodies = chance.randrange(CHECKS_FOR_EACH_CHANGE), []
    place = chance.random()
    for check in range(-1, CHECKS_FOR_EACH_CHANGE * CHANGES):
        if check >= 0 and check % CHECKS_FOR_EACH_CHANGE == first_edit:
            if not (edit := edited(page, chance.choice(["word", "number", "sentence"]), chance.random())):
                return None
            page = edit[1]
        tree = parse(page)
        elements = tree.body.css(":is(div, p, span, a):not([id])") or [tree.body]
        elements[int(place * len(elements))].attrs["id"] = f"r{chance.getrandbits(40):x}"
        bodies.append(html(tree.html).body)
    return CaptureSequence(sequence.name, bodies)


def compare(title, sequences, *, tls):
    sizes = [len(body) for sequence in sequences for body in sequence.bodies[1:]]
    size = sum(sizes) // len(sizes) // 1000
    print(f"\n{title}: {len(sizes)} hourly checks of {len(sequences)} pages, of {size} kB on average")
    with (
        replaying(sequences, tls=tls) as site,
        peer_checks(site.urls) as peer,
        scheduled_checks(site.urls, 1, "never") as plain,
        scheduled_checks(site.urls, 1, "auto") as defaults,
    ):
        # The jobs are a week old, as most are. A trial that fails is repeated more often until then.
        retries = defaults.cpu_after_a_pause(LATEST_RETRY) - plain.cpu_after_a_pause(LATEST_RETRY)
        outcomes = {plain: Counter(), defaults: Counter()}
        for step, numbers in site.steps():  # The sides take turns, so that they meet the same load on the machine.
            peer.check(numbers)
            for monitor in (plain, defaults) if step % 2 else (defaults, plain):  # The second finds warmer caches.
                outcomes[monitor].update(report["type"].removeprefix("watch.") for report in monitor.check(numbers))
        moved = sum(defaults.ask("get", job_id=job)["jobs"][0]["fetched_by"] == "browser" for job in defaults.jobs)

    def show(name, seconds):
        print(f"  {name}: {seconds / len(sizes) * 1000:.1f} ms a check, {peer.cpu / seconds:.1f} times less")

    trial, retry = (defaults.first_cpu - plain.first_cpu) / len(sequences), max(retries, 0) / len(sequences)
    trials = (trial / TRIAL_EVERY + retry / LATEST_RETRY) * HOUR * len(sizes)
    print(f"  {PEER}: {peer.cpu / len(sizes) * 1000:.1f} ms a check")
    show("The defaults, with each check's share of the trial renders", defaults.cpu + trials)
    show("The defaults, between trials", defaults.cpu)
    show("With render: never", plain.cpu)
    print(f"  A job's monthly trial: {trial * 1000:.0f} ms. Weekly retries, for each job: {retry * 1000:.0f} ms")
    print(f"  Jobs that moved to the browser: {moved}")
    print(f"  Outcomes: {dict(outcomes[defaults])}, and with render: never {dict(outcomes[plain])}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="a folder or archive with a folder of captures for each page")
    parser.add_argument("--only", choices=["usual", "sequences"], help="run one kind of traffic")
    parser.add_argument("--plain-http", action="store_true", help="leave out TLS, to show what the handshake costs")
    options = parser.parse_args()
    sequences = load_sequences(options.sequences)
    print(f"Python {platform.python_version()} and {ssl.OPENSSL_VERSION}, on {os.cpu_count()} cores")
    install_peer()
    with loopback_only():
        if options.only != "sequences":
            compare("Usual traffic", list(filter(None, map(usual_traffic, sequences))), tls=not options.plain_http)
        if options.only != "usual":
            compare("Real sequences", sequences, tls=not options.plain_http)
    print(f"\nThe machine's load over the last five minutes was {os.getloadavg()[1]:.1f}.")


if __name__ == "__main__":
    main()
