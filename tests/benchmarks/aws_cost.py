"""What checks cost on AWS, from the calls, item sizes, log bytes and CPU of the real handlers on MiniStack.

uv run python -m tests.benchmarks.aws_cost SEQUENCES
"""

import io
import json
import math
import os
import sys
import time
from collections import Counter
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import boto3

from pagewatch import bootstrap
from pagewatch.aws.dispatch import CHECKS_PER_MESSAGE
from pagewatch.check.retrieve import FETCH_SECONDS
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.domain.time import HOUR, now
from pagewatch.errors import Unreadable
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from pagewatch.store import items
from tests.benchmarks.aws_rig import (
    HOSTS,
    PAGES_A_HOST,
    SITE_SECONDS,
    Sites,
    add_jobs,
    fall_due,
    isolated_stack,
    queue_event,
)
from tests.benchmarks.captures import load_sequences
from tests.benchmarks.replay import trusted_certificate
from tests.support.aws import aws_store
from tests.support.pages import URL
from tests.support.site import Reply, Site

# Dollars for a million, in us-east-1, with no free tier.
PRICES = {
    "write units": 0.625,
    "read units": 0.125,
    "S3 PUTs": 5,
    "S3 GETs": 0.4,
    "SQS requests": 0.4,
    "SNS messages": 0.5,
    "schedules": 1,
    "invocations": 0.2,
    "GB-seconds": 13.3334,
    "log bytes": 0.0005,
    "stored bytes": 0.000023,  # In S3, for a month.
}
TABLE_GB_MONTH = 0.25 + 0.20  # With point-in-time recovery.
ALARM_MONTH, METRIC_MONTH, METRICS = 0.10, 0.30, 3
MINUTES = 30 * 24 * 60
IDLE_POLLS = 5 * 3 * MINUTES  # Lambda keeps five 20 s polls open on the queue.
LAMBDA_LOG_BYTES = 1000  # Its own start and report records.
MEGABYTES_PER_CORE = 1769
AWS_CALL_SECONDS = 0.02
CHANGE_RATE = 0.01


class Meter:
    """Turns each call that this process makes into the units that AWS bills."""

    def __init__(self):
        self.used, self.largest_item, self._written = [], 0, {}
        boto3.setup_default_session()
        boto3.DEFAULT_SESSION.events.register("provide-client-params", self._count)

    def _count(self, params, model, **_):
        match model.name:
            case "GetItem":
                self.used.append({"read units": 1})
            case "BatchGetItem":
                self.used.append({"read units": sum(len(table["Keys"]) for table in params["RequestItems"].values())})
            case "Query":
                self.used.append({"read units": 1 if params.get("ConsistentRead") else 0.5})
            case "PutItem":
                self._write(params["Item"], 1)
            case "TransactWriteItems":
                for write in params["TransactItems"]:
                    self._write(write["Put"]["Item"], 2)
            case "PutObject":
                self.used.append({"S3 PUTs": 1, "stored bytes": len(params["Body"])})
            case "GetObject":
                self.used.append({"S3 GETs": 1})
            case "GetQueueAttributes":
                self.used.append({"SQS requests": 1})
            case other:
                raise AssertionError(f"{other} has no price here")

    def _write(self, item, times):
        key = item["pk"]["S"], item["sk"]["S"]
        old, self._written[key] = self._written.get(key, {}), item
        units = times * math.ceil(max(items.size(item), items.size(old)) / 1024)
        for index_key in ("dsk", "lsk"):  # An entry that moves is removed and added.
            if old.get(index_key) != item.get(index_key):
                units += (index_key in old) + (index_key in item)
        units += "labels" in old and old["labels"] != item.get("labels")
        self.used.append({"write units": units})
        self.largest_item = max(self.largest_item, items.size(item))

    def invoke(self, handler, event, megabytes, *, site_seconds=0, threads=1):
        """The time on the clock here says more about the emulator than about Lambda, so the duration is worked out.

        It is the CPU at the function's share of a core, plus the waits for sites and for AWS, as if none overlapped.
        """
        self.used, self.largest_item, logged = [], 0, LOG.tell()
        cpu = time.process_time()
        with redirect_stdout(LOG):
            self.answer = handler(event, SimpleNamespace(aws_request_id="0" * 36))
        self.cpu = time.process_time() - cpu
        waits = site_seconds + len(self.used) * AWS_CALL_SECONDS / threads
        self.seconds = self.cpu * max(MEGABYTES_PER_CORE / megabytes, 1) + waits
        own = {"invocations": 1, "GB-seconds": self.seconds * megabytes / 1024}
        return sum(map(Counter, self.used), Counter(own | {"log bytes": LOG.tell() - logged + LAMBDA_LOG_BYTES}))


LOG = io.StringIO()


def dollars(used):
    return sum(PRICES[unit] * amount for unit, amount in used.items()) / 1e6


class Bench:
    def __init__(self, stack, sites):
        self._sites = sites
        os.environ.update(stack.variables("CheckerFunction"))
        os.environ["PAGEWATCH_TABLE"] = aws_store()[0]._table  # Out of sight of the stack's own checker.
        from pagewatch.aws import handlers  # Powertools reads the environment on import.

        handlers.logger.registered_handler.setStream(LOG)
        self.meter, self._skipped, self._threads = Meter(), 0, handlers.CHECKER_THREADS
        self._ticker = bootstrap.checker(workers=5)
        queue = self._ticker._engine.dispatch
        engine = replace(self._ticker._engine, dispatch=lambda _: None, clock=lambda: now() + self._skipped)
        self.engine, self.resources = engine, stack.translated["Resources"]
        self._checker, self._notifier = handlers.Checker(engine, queue, workers=5), handlers.Notifier(engine)

    def megabytes(self, function):
        return self.resources[function]["Properties"]["MemorySize"]

    def _invoke(self, handler, function, event, **waits):
        return self.meter.invoke(handler, event, self.megabytes(function), **waits)

    def tick(self):
        return self._invoke(self._ticker, "CheckerFunction", {}) + Counter(schedules=1)

    def baselines(self, urls, **settings):
        """Returns the ids of the new jobs. Any page that needs a browser fails, as renders are priced apart."""
        ids = add_jobs(self.engine.state, urls, render="never", **settings)
        for start in range(0, len(ids), 100):  # On a slow machine, a full message would leave some for later.
            self.message(ids[start : start + 100], hours_later=0 if start else 1)
        return ids

    def message(self, ids, hours_later=1):
        """The units for one message that checks these jobs, and what the checks found."""
        self._skipped += hours_later * HOUR
        event = queue_event(fall_due(self.engine.state, ids))
        in_turns = (min(len(ids), PAGES_A_HOST) - 1) / self.engine.host_rate + SITE_SECONDS
        on_threads = math.ceil(len(ids) / self._threads) * SITE_SECONDS
        waits = {"site_seconds": max(in_turns, on_threads), "threads": min(len(ids), self._threads)}
        used = self._invoke(self._checker, "CheckerFunction", event, **waits)
        size = len(event["Records"][0]["body"])
        # Sent, received and deleted, by the 64 kB; and read from the index, where an entry is about twice that size.
        used += {"SQS requests": 2 * math.ceil(size / 65536) + 1, "read units": 0.5 * 2 * size / 4096}
        outcomes = json.JSONDecoder().raw_decode(LOG.getvalue().rpartition('"outcomes":')[2])[0]
        return used, Counter(outcomes)

    def price(self, name, urls, **settings):
        """The units for the check that follows the baselines."""
        ids = self.baselines(urls, **settings)
        self._sites.step.value += 1
        used, outcomes = self.message(ids)
        show(name, used, outcomes)
        meter = self.meter
        print(
            f"    {meter.seconds:.1f} s, {meter.cpu / len(urls) * 1000:.1f} ms of CPU each, "
            f"largest item {meter.largest_item} B",
            flush=True,
        )
        return used, outcomes

    def delivery(self):
        """One alert that is sent alone, which is dearer than one of a burst."""
        *others, due = self.engine.state.due(Delivery, self.engine.clock())
        for other in others:
            self.engine.state.commit([self.engine.state.get(Delivery, other.job_id, other.id).but(due=None)])
        event = {"Records": [{"Sns": {"Message": queue_event([due])["Records"][0]["body"]}}]}
        used = self._invoke(self._notifier, "NotifierFunction", event, site_seconds=SITE_SECONDS)
        assert self.meter.answer == {"delivered": 1}, self.meter.answer
        return used + Counter({"SNS messages": 1})


def show(name, used, outcomes):
    checks = outcomes.total()
    print(f"{name}: ${dollars(used) / checks * 1e6:.2f} a million; {dict(outcomes)}")
    print("   ", {unit: round(amount / checks, 4) for unit, amount in used.items()}, flush=True)


def price_sequences(bench, sites, sequences):
    """As far as the shortest sequence goes, six hours apart, so that the daily audits and quiet changes are in it."""
    ids = bench.baselines([sites.url("capture", number) for number in range(len(sequences))], interval_seconds=6 * 3600)
    used, outcomes = Counter(), Counter()
    for step in range(1, min(len(sequence.bodies) for sequence in sequences)):
        sites.step.value = step
        more, found = bench.message(ids, hours_later=6)
        used, outcomes = used + more, outcomes + found
    show(f"The sequences, {len(ids)} a message", used, outcomes)


def is_readable_html(sequence):
    """A sequence may begin with an error page."""
    with suppress(Unreadable):
        return read(Page(Document(URL, sequence.bodies[0], sequence.content_type)), TextSettings()).kind == "html"


def main(path):
    sequences = load_sequences(path)
    pages = [sequence.bodies[0] for sequence in sequences if is_readable_html(sequence)]
    with (
        isolated_stack() as stack,
        stack.as_default(),
        trusted_certificate(HOSTS) as chain,
        Sites(pages, sequences, chain) as sites,
        Site() as receiver,
    ):
        bench, numbers = Bench(stack, sites), iter(range(10**6))

        def urls(behaviour, count):
            return [sites.url(behaviour, next(numbers)) for _ in range(count)]

        bench.tick()
        tick = dollars(bench.tick())
        price_sequences(bench, sites, sequences)
        full = CHECKS_PER_MESSAGE
        bench.price("The same bytes", urls("same", full))
        per_check = {}
        for watches in (100, 10_000, 1_000_000):
            size = min(math.ceil(watches / 60), full)
            per_check[watches] = dollars(bench.price(f"New markup, {size} a message", urls("markup", size))[0]) / size
        row_bytes = bench.meter.largest_item
        hanging = dollars({"GB-seconds": FETCH_SECONDS * bench.megabytes("CheckerFunction") / 1024})
        print(f"A page that hangs in each full message adds at most ${hanging / full * 1e6:.2f} a million")
        bench.price("A quiet change that is stored", urls("quiet", 2 * len(pages)))
        hook = receiver.put("/hook", Reply())
        changed, outcomes = bench.price("New text", urls("text", 2 * len(pages)), notification=hook)
        delivered = bench.delivery()
        per_change = dollars(changed) / outcomes["changed"] + dollars(delivered)
        print(
            f"A change with its webhook and a month's storage: ${per_change * 1e6:.2f} a million\n   ", dict(delivered)
        )

        alarms = sum(each["Type"] == "AWS::CloudWatch::Alarm" for each in bench.resources.values())
        fixed = tick * MINUTES + dollars({"SQS requests": IDLE_POLLS}) + alarms * ALARM_MONTH + METRICS * METRIC_MONTH
        snapshot = dollars({"stored bytes": changed["stored bytes"] / changed["S3 PUTs"]})
        for watches, check in per_check.items():
            checks = watches * MINUTES / 60
            rows = 2 * (watches + 2 * checks * CHANGE_RATE) * row_bytes  # Twice, for the indexes.
            bill = {
                "fixed": fixed,
                "checks": checks * check,
                "changes": checks * CHANGE_RATE * per_change,
                "storage": watches * snapshot + rows / 1e9 * TABLE_GB_MONTH,
            }
            print(
                f"{watches} hourly watches: ${sum(bill.values()):.2f} a month",
                {k: round(v, 2) for k, v in bill.items()},
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
