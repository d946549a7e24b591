"""CPU of a check on real sequences of captures, beside changedetection.io in the same run.

uv run python -m tests.benchmarks.check_cpu SEQUENCES
"""

import argparse
import platform
import ssl
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.captures import load_sequences
from tests.benchmarks.peer import PEER, install_peer, peer_checks
from tests.benchmarks.replay import asked_checks, replaying, scheduled_checks
from tests.browser.namespace import loopback_only

SCHEDULES = {
    "Every hour, with the defaults and a browser": (1, "auto"),
    "Every hour, with render: never": (1, "never"),
    "Every day, with render: never": (24, "never"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="a folder or archive with a folder of captures for each page")
    sequences = load_sequences(parser.parse_args().sequences)
    sizes = [len(body) for sequence in sequences for body in sequence.bodies[1:]]
    print(f"{len(sizes)} checks of {len(sequences)} pages, of {sum(sizes) // len(sizes) // 1000} kB on average")
    print(f"Python {platform.python_version()} and {ssl.OPENSSL_VERSION}")

    install_peer()
    with loopback_only(), replaying(sequences) as site, ExitStack() as stack:
        peer = stack.enter_context(peer_checks(site.urls))
        ours = {
            name: stack.enter_context(scheduled_checks(site.urls, hours, render))
            for name, (hours, render) in SCHEDULES.items()
        }
        ours["Asked through the API, with render: never"] = stack.enter_context(asked_checks(site.urls))
        outcomes = {name: Counter() for name in ours}
        for _, numbers in site.steps():  # The sides take turns, so that they meet the same load on the machine.
            peer.check(numbers)
            for name, monitor in ours.items():
                outcomes[name].update(report["type"].removeprefix("watch.") for report in monitor.check(numbers))

    def each(seconds):
        return f"{seconds / len(sizes) * 1000:.1f} ms"

    print(f"{PEER}: {each(peer.cpu)} a check, or {each(peer.processing_cpu)} if it stored nothing")
    for name, monitor in ours.items():
        ratios = f"{peer.cpu / monitor.cpu:.1f} times less, or {peer.processing_cpu / monitor.cpu:.1f}"
        print(f"{name}: {each(monitor.cpu)}, {ratios}; {dict(outcomes[name])}")
    with_trials, without, *_ = ours.values()
    print(f"A job's first trial: {(with_trials.first_cpu - without.first_cpu) / len(sequences) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
