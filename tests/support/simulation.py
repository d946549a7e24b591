"""A seeded fault simulation of the real tick, check, delivery and service code.

Each Lambda invocation or API request is a greenlet. Before and after every storage, queue and network call it gives
way to the others, and may crash or be refused. Then the faults stop, and what arrived is held against what committed.

Many schedules: python -m tests.support.simulation 10000
"""

import contextlib
import json
import logging
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

from greenlet import getcurrent, greenlet

from pagewatch.aws.dispatch import by_destination, decode, encode, pack
from pagewatch.aws.tick import Tick
from pagewatch.check.snapshot import load_snapshot
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.request import host_of
from pagewatch.domain.rows import Job
from pagewatch.domain.time import HOUR, MINUTE, SECOND
from pagewatch.domain.watch_api import parse_request
from pagewatch.errors import PagewatchError, StoreFailed
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.scheduler.runner import Runner, WorkGroup
from pagewatch.service.jobs.actions import watch
from tests.support.world import URL, World, http_error

HOOKS = ["https://one.example/hook", "https://two.example/hook", "https://two.example/moved"]
"""The last two stand for one receiver, whose address an edit may change."""
OTHER_TARGETS = [
    {"url": "https://digest.example/hook", "digest": "*/2 * * * *"},
    {"url": "https://chat.example/hook", "format": "discord"},
    "channel:team",
]


class Crash(BaseException):
    """The process is gone."""


class Faulty:
    """Every method call of `inner`, between two points of failure."""

    def __init__(self, inner, simulation, refusal):
        self._inner, self._simulation, self._refusal = inner, simulation, refusal

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            self._simulation.point(f"before {name}", self._refusal)
            result = getattr(self._inner, name)(*arguments, **keywords)
            self._simulation.point(f"after {name}", self._refusal)
            return result

        return call

    def __call__(self, *arguments):
        return self.__getattr__("__call__")(*arguments)


class Ledger:
    """The state store, with a lagging due index, noting every baseline that commits."""

    def __init__(self, simulation):
        self._simulation, self._state = simulation, simulation.world.engine.state
        self._old_index = {}
        self.baselines = defaultdict(list)
        self.faults = []

    def __getattr__(self, name):
        return getattr(self._state, name)

    def due(self, kind, now):
        if kind not in self._old_index or not self._simulation.chance(0.3):
            self._old_index[kind] = list(self._state.due(kind, now))
        return iter(self._old_index[kind])

    def commit(self, put=(), remove=()):
        written = self._state.commit(put, remove)
        for job in written or ():
            if isinstance(job, Job) and job.baseline:
                self._note(job)
        return written

    def _note(self, job):
        snapshot = load_snapshot(self._simulation.world.engine.blobs, job.job_id, job.baseline.version)
        if snapshot is None:
            self.faults.append("a baseline was committed without its blob")
            return
        self.baselines[job.job_id].append(tuple(map(int, re.findall(rb"\d+", snapshot.document.body))))

    def changes(self, job_id):
        """The (old, new) prices of each committed change."""
        serials, prices = zip(*self.baselines[job_id], strict=True)
        assert list(serials) == sorted(serials), "an older response replaced a newer one"
        return [(old, new) for old, new in pairwise(prices) if old != new]


class Queues:
    """SQS and SNS: they refuse part of a batch, repeat, lose, delay and reorder."""

    def __init__(self, simulation):
        self._simulation, self.messages = simulation, []

    def __call__(self, dues):
        deliveries = by_destination([due for due in dues if due.kind == Delivery.kind])
        for message in deliveries + pack([due for due in dues if due.kind != Delivery.kind]):
            if self._simulation.chance(0.05):
                raise StoreFailed("Part of the batch was refused.")
            copies = 0 if self._simulation.chance(0.05) else 2 if self._simulation.chance(0.15) else 1
            self.messages += [encode(message)] * copies

    def backlog(self, renders):
        return sum(decode(message)[0].kind != Delivery.kind for message in self.messages), len(self._simulation.actors)


class ChannelUrl:
    """One of a channel's two services, which take messages of different sizes."""

    gap, overflow = SECOND, "cut"

    def __init__(self, simulation, limit):
        self._simulation, self._limit = simulation, limit
        self.id, self.told = str(limit), Counter()

    def fits(self, title, body):
        return len(body) <= self._limit

    def send(self, title, body, timeout):
        assert self.fits(title, body)
        self._simulation.point("before send", http_error(503))
        if self._simulation.chance(0.2):
            raise http_error(500)
        self.told.update(tuple(map(int, prices)) for prices in re.findall(r"\$(\d+) → \$(\d+)", body))
        self._simulation.point("after send", http_error(503))


class Simulation:
    steps = 160

    def __init__(self, world, seed, sabotage=lambda engine: engine):
        self.world, self.random = world, random.Random(seed)
        self.stormy, self.actors, self.seen = False, [], Counter()
        self.serial, self.arrived = 0, defaultdict(dict)
        self.chatted, self.channel = Counter(), [ChannelUrl(self, 90), ChannelUrl(self, 1000)]
        self.ledger, self.queues = Ledger(self), Queues(self)
        world.web.post = self._receive
        refused = StoreFailed("Throttled, or the answer was lost.")
        self.engine = sabotage(
            replace(
                world.engine,
                state=Faulty(self.ledger, self, refused),
                blobs=Faulty(world.engine.blobs, self, refused),
                dispatch=Faulty(self.queues, self, refused),
                fetcher=Faulty(world.web, self, http_error(503)),
                webhooks=Faulty(world.web, self, http_error(503)),
                channels=SimpleNamespace(names=lambda: ["team"], services=lambda name: self.channel),
            )
        )
        self.engine.fetcher.check_address = world.web.check_address
        self._create_jobs()

    def _create_jobs(self):
        self._publish()
        create = {"action": "create", "url": URL, "interval_seconds": 60, "selector": "p"}
        self.hooked = self._ask(
            **create, notification=[*HOOKS[:2], *OTHER_TARGETS], confirm=self.random.random() < 0.2
        ).job.id
        self.inline = self._ask(**create).job.id

    def run(self):
        self.stormy = True
        for _ in range(self.steps):
            self._step()
        self.stormy = False
        self._settle()
        self._verify()
        return self.seen

    def chance(self, probability):
        return self.stormy and self.random.random() < probability

    def point(self, name, refusal):
        actor = getcurrent()
        if actor not in self.actors:
            return
        if not actor.dead_already:
            actor.parent.switch()
        if actor.dead_already or (actor.mortal and self.chance(0.025)):
            self.seen[f"crash {name}"] += not actor.dead_already
            actor.dead_already = True
            raise Crash
        if actor.mortal and self.chance(0.02):
            self.seen[f"refusal {name}"] += 1
            raise refusal

    def _step(self):
        roll = self.random.random()
        job_id = self.random.choice([self.hooked, self.inline])
        if roll < 0.06:
            self._publish(outage=self.chance(0.15))
        elif roll < 0.10:
            self.world.now += self.random.randrange(30 * SECOND, 90 * SECOND)
            self._spawn(Tick(self.engine.state, self.engine.dispatch, self.engine.clock, workers=2, host_rate=2))
        elif roll < 0.20 and self.queues.messages:
            self._take_message()
        elif roll < 0.26:
            self._request(job_id)
        elif self.actors:
            actor = self.random.choice(self.actors)
            for _ in range(self.random.choice([1, 1, 2, 4, 12])):
                self._advance(actor)

    def _request(self, job_id):
        action = self.random.choices(["check", "consume", "edit", "pause", "resume", "delete"], [6, 3, 3, 1, 2, 0.2])[0]
        if action == "consume":  # Such an answer is lost if it is dropped, which is what `since` is for.
            self._spawn(self._read_inline, mortal=False)
            return
        if action == "edit" and job_id == self.hooked and self.chance(0.5):
            targets = [HOOKS[0], self.random.choice(HOOKS[1:]), *OTHER_TARGETS]
            self._spawn(lambda: self._ask("update", job_id=job_id, notification=targets))
            return
        fields = {"check": {"since": "start"}, "edit": {"selector": self.random.choice(["p", "body p", "body > p"])}}
        self._spawn(lambda: self._ask(action.replace("edit", "update"), job_id=job_id, **fields.get(action, {})))

    def _ask(self, action, **fields):
        return watch(self.engine, parse_request({"action": action, **fields}))

    def _read_inline(self):
        for event in self._ask("check", job_id=self.inline).changes_since_last:
            self._note_arrival("inline", event.plain())

    def _publish(self, outage=False):
        self.serial += 1
        page = f"<!-- {self.serial} --><p>Price: ${self.random.randrange(10, 13)}</p>"
        self.world.show(http_error(500) if outage else page)

    def _receive(self, url, body, headers, timeout):
        if self.chance(0.2):
            return self.random.choice([WebhookResponse(429, 2), WebhookResponse(429, 200), WebhookResponse(500)])
        message = json.loads(body)
        if "embeds" in message:  # A chat message has no ids, and a merged one has only the summaries.
            changes = re.findall(r"\$(\d+) → \$(\d+)", message["embeds"][0]["description"])
            self.chatted.update(tuple(map(int, prices)) for prices in changes)
            self.seen["merged"] += len(changes) > 1
            return WebhookResponse(200)
        assert headers["webhook-id"] == message["id"]
        self.seen["digests"] += "events" in message
        for event in message.get("events", [message]):
            self._note_arrival(host_of(url), event)
        return WebhookResponse(200)

    def _note_arrival(self, target, event):
        if event["changed"]:
            prices = tuple(map(int, re.findall(r"\$(\d+)", event["diff"]["text"])))
            assert self.arrived[target].setdefault(event["id"], prices) == prices, "one id, two changes"

    def _take_message(self):
        dues = decode(self.queues.messages.pop(self.random.randrange(len(self.queues.messages))))

        def work():
            groups = defaultdict(lambda: WorkGroup(self.engine))
            for due in dues:
                groups[due.group].members.append(due)
            for due in dues[:1] if dues[0].kind == Delivery.kind else dues:
                with contextlib.suppress(StoreFailed):
                    result = Runner(self.engine, on_lambda=True).run(due, groups[due.group])
                    self.seen += result.deliveries or Counter([result.name])

        self._spawn(work)

    def _spawn(self, work, mortal=True):
        def live():
            with contextlib.suppress(Crash, PagewatchError):
                work()

        actor = greenlet(live)
        actor.mortal, actor.dead_already = mortal, False
        self.actors.append(actor)

    def _advance(self, actor):
        if not actor.dead:
            actor.switch()
            if actor.dead:
                self.actors.remove(actor)

    def _drain(self):
        while self.actors or self.queues.messages:
            self._advance(self.random.choice(self.actors)) if self.actors else self._take_message()

    def _settle(self):
        self._drain()
        self._publish()
        self.calm_since = self.world.now
        for wait in (MINUTE, HOUR, HOUR, 6 * HOUR):
            self.world.now += wait
            Tick(self.engine.state, self.queues, self.engine.clock, workers=2, host_rate=2)()
            self._drain()

    def _verify(self):
        assert not self.ledger.faults, self.ledger.faults[0]
        for job_id, targets in (
            (self.hooked, ["one.example", "two.example", "digest.example"]),
            (self.inline, ["inline"]),
        ):
            job = self.world.engine.state.get(Job, job_id)
            if job and not job.paused:
                assert job.last_check_at > self.calm_since, "an active job was not checked again"
                assert f"${self.ledger.baselines[job_id][-1][1]}" in self.world.web.pages[URL]
            if job and job_id == self.inline:
                self._read_inline()
            committed = self.ledger.changes(job_id)
            self.seen["changes"] += len(committed)
            for target in targets:
                arrived = [prices for _, prices in sorted(self.arrived[target].items())]
                assert not Counter(arrived) - Counter(committed), "a change was invented, or came under two ids"
                assert not job or arrived == committed, "a committed change was not delivered"
            if job and job_id == self.hooked:
                assert not Counter(committed) - self.chatted, "a committed change was not delivered to the chat"
                assert set(self.chatted) <= set(committed), "a change was invented in the chat"
                for url in self.channel:
                    assert not Counter(committed) - url.told, "a committed change was not delivered to a channel's URL"
                assert not job.undelivered, "a job still counts an alert that has been delivered"
            if not job:
                self.seen["deletes"] += 1
                left = [
                    self.world.database.query(f"SELECT 1 FROM {t} WHERE job_id = ?", job_id) for t in ("rows", "blobs")
                ]
                assert left == [[], []], "a deleted job left data"


def simulate(seeds, folder, kind=Simulation, **options):
    """Counts of what happened. An AssertionError names its seed."""
    seen = Counter()
    for seed in seeds:
        world = World(folder)
        try:
            seen += kind(world, seed, **options).run()
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        finally:
            for table in ("rows", "blobs"):
                world.database.query(f"DELETE FROM {table}")
            world.database.close()
    return seen


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        counts = simulate(range(int(sys.argv[1])), Path(scratch))
    sys.stdout.write(json.dumps(counts, indent=1, sort_keys=True) + "\n")
