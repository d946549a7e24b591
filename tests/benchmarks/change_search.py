"""How many events one request's search reads, on each back end.

uv run python -m tests.benchmarks.change_search [EVENTS]

The events are copies of two real alerts, an edited sentence and a rewritten section, and the word is in none of them.
The figure is this process's CPU. DynamoDB is an emulator in another process, whose speed says nothing of AWS, so
its calls are counted, and the reach on Lambda is worked out from an assumed time for each.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from pagewatch.domain import ids
from pagewatch.domain.rows import HistoryEntry
from pagewatch.service.jobs.activity import SEARCH_SECONDS
from pagewatch.store.protocols import MAX_WRITES
from tests.browser.pages import paragraphs, terms
from tests.stack.tools import aws_variables, ministack
from tests.support.aws import aws_store, record_calls
from tests.support.world import START, World

ON_THE_EMULATOR = 2000
ASSUMED_CALL_SECONDS = 0.03
LAMBDA_CORES = 1024 / 1769
"""The jobs function has 1,024 MB, and Lambda gives one core for each 1,769 MB."""


def section(party):
    clause = f"The {party}’s duties under <a href='/rules'>the rules</a> last until notice is given in writing. "
    return paragraphs(*(f"Clause {letter}. {clause * 3}" for letter in "ABCDEFGHIJ"))


CHANGES = {"a sentence": (terms(30), terms(14)), "a section": (section("buyer"), section("seller"))}


def fill(world, before, after, count):
    """Gives the size of the diff."""
    job, state = world.create(before), world.engine.state
    world.check(job, after)
    [entry] = state.rows(HistoryEntry, job, limit=1)
    for start in range(1, count, MAX_WRITES):
        numbers = range(start, min(start + MAX_WRITES, count))
        assert state.commit([entry.but(id=ids.event_id(n + 1), at=START - n, revision="") for n in numbers])
    return len(entry.event.diff.text)


def cpu_of_search(world):
    started, request = time.process_time(), {"query": "zeppelin"}
    while cursor := (answer := world.ask("activity", **request)).get("next_cursor"):
        request["cursor"] = cursor
    assert answer["events"] == []
    return time.process_time() - started


def report(name, size, cpu, seconds, more=""):
    reach = SEARCH_SECONDS / seconds
    print(f"{name:20} {size:6,} characters  {cpu * 1e6:4.0f} µs an event  {reach:8,.0f} events a request{more}")


def main(count):
    with tempfile.TemporaryDirectory() as folder, ministack(Path(folder)) as endpoint:
        os.environ.update(aws_variables(endpoint))
        for name, pages in CHANGES.items():
            world = World(Path(folder, name))
            size = fill(world, *pages, count)
            cpu = cpu_of_search(world) / count
            report(f"SQLite, {name}", size, cpu, cpu)

            world = World(Path(folder, f"{name} on AWS"), aws_store())
            fill(world, *pages, ON_THE_EMULATOR)
            calls = record_calls(world.engine.state._client)
            cpu, each = cpu_of_search(world) / ON_THE_EMULATOR, len(calls) / ON_THE_EMULATOR
            seconds = cpu / LAMBDA_CORES + each * ASSUMED_CALL_SECONDS
            report(f"DynamoDB, {name}", size, cpu, seconds, f", estimated from {each * 1000:.0f} calls for 1,000")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
