"""False and missed alerts on labelled sequences of captures, in this process, with no browser and no network.

uv run python -m tests.benchmarks.alert_score SEQUENCES [--dismiss] [--set-aside] [--most-false N]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pagewatch.domain.document import Document
from tests.benchmarks.alert_quality import LABELS, fault, omits_the_news
from tests.benchmarks.captures import labelled_sequences
from tests.support.world import World


def score(world, sequence, *, dismiss):
    url, tally = f"http://127.0.0.1/{sequence.name}/page", Counter()
    first, *later = (Document(url, body, sequence.content_type) for body in sequence.bodies)
    job = world.create(first, url=url, render="never")
    for capture, world.web.pages[url] in zip(sequence.labels[1:], later, strict=True):
        report = world.check(job)
        if (label := capture["label"]) not in LABELS:
            continue
        problem = fault(capture, report) or (label == "change" and omits_the_news(capture, report) and "missed")
        tally.update([label, problem])
        if dismiss and problem == "false alert" and label != "error":
            world.ask("dismiss", job_id=job, event_id=report["id"])
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="a folder or archive, with its labels in a .json file beside it")
    parser.add_argument("--dismiss", action="store_true", help="dismiss each false alert, as its owner would")
    parser.add_argument("--set-aside", action="store_true", help="score only every third entry of the labels")
    parser.add_argument("--most-false", type=int, help="fail with more false alarms than this, or any missed change")
    options = parser.parse_args()
    chosen = labelled_sequences(options.sequences, set_aside=options.set_aside)
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        for sequence in chosen:
            tally += score(world, sequence, dismiss=options.dismiss)
    false = tally["false alert"] + tally["false error"]
    print(
        f"{len(chosen)} sites: {false} false alarms on {tally['noise'] + tally['error']} noisy or broken captures, "
        f"and {tally['missed']} of {tally['change']} changes missed"
    )
    if options.most_false is not None and (false > options.most_false or tally["missed"]):
        sys.exit(f"The floor is {options.most_false} false alarms and no missed change.")


if __name__ == "__main__":
    main()
