"""False and missed alerts on labelled sequences of captures, beside changedetection.io. Both use their defaults.

uv run python -m tests.benchmarks.alert_quality SEQUENCES [--set-aside]
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from tests.benchmarks.captures import labelled_sequences
from tests.benchmarks.peer import PEER, install_peer, peer_checks
from tests.benchmarks.replay import replaying, scheduled_checks
from tests.browser.namespace import loopback_only

LABELS = {
    "change": "real changes",
    "noise": "captures that differ only in noise",
    "error": "error pages and broken responses",
    "same": "captures that read the same",
}
"""A capture with any other label, such as "unsure", is checked but not scored."""


def letters(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def fault(capture, report):
    """What is wrong with a monitor's report on a capture, or None."""
    if capture["label"] == "change":
        return None if report["changed"] else "missed"
    if report["changed"]:
        return "false alert"
    return "false error" if report.get("error") and capture["label"] != "error" else None


def omits_the_news(capture, report):
    """Whether an alert lacks the words that its label asks for. The peer's alerts are not held to this."""
    shown = letters(report["diff"]["text"])
    return any(letters(words) not in shown for words in capture.get("must_mention", []))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="a folder or archive, with its labels in a .json file beside it")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="score these sequences alone")
    parser.add_argument("--set-aside", action="store_true", help="score only every third entry of the labels")
    options = parser.parse_args()
    sequences = labelled_sequences(options.sequences, set_aside=options.set_aside)
    if unknown := set(options.only or ()) - {sequence.name for sequence in sequences}:
        parser.error(f"there is no sequence named {min(unknown)}")
    sequences = [sequence for sequence in sequences if not options.only or sequence.name in options.only]

    install_peer()
    totals, faults = Counter(), {"pagewatch": Counter(), PEER: Counter()}
    with (
        loopback_only(),
        replaying(sequences) as site,
        scheduled_checks(site.urls, hours=24) as ours,
        peer_checks(site.urls) as peer,
    ):
        for step, numbers in site.steps():
            for number, report, peers in zip(numbers, ours.check(numbers), peer.check(numbers), strict=True):
                capture = sequences[number].labels[step]
                if (label := capture["label"]) not in LABELS:
                    continue
                totals[label] += 1
                problem = fault(capture, report)
                if not problem and label == "change" and omits_the_news(capture, report):
                    problem = "missed"
                faults["pagewatch"][label, problem] += 1
                faults[PEER][label, fault(capture, peers)] += 1
                if problem:
                    print(
                        f"{sequences[number].name}, capture {step}: {problem}. {report.get('diff_summary', '')[:100]}"
                    )

    for monitor, counts in faults.items():
        print(monitor)
        for label, meaning in LABELS.items():
            found = {problem: count for (its, problem), count in counts.items() if its == label and problem}
            print(f"  {totals[label]} {meaning}: {found or 'all right'}")


if __name__ == "__main__":
    main()
