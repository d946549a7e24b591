"""The fault simulation for a site's rounds: each edit is reported once, whatever crashes in whichever slice.

Many schedules: python -m tests.support.site_simulation 2000
"""

import json
import logging
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

from pagewatch.aws.tick import Tick
from pagewatch.crawl import pace
from pagewatch.domain.rows import Job
from pagewatch.domain.time import HOUR
from pagewatch.fetch.fetcher import WebhookResponse
from tests.support.simulation import HOOKS, Simulation, simulate

START = "https://docs.example/manual/"
SIZE = 6


class SiteSimulation(Simulation):
    """Each page shows a revision that only rises. A page that is taken down stays down."""

    steps = 500

    def _create_jobs(self):
        self.revisions, self.told = {f"p{n}": 0 for n in range(SIZE)}, {}
        self.first_pages, self.removed = set(self.revisions), set()
        self._show()
        # A page here may be published between two fetches, which would look as if it differed at each request.
        self.hooked = self.inline = self._ask(
            "create", url=START, site={}, interval_seconds=60, notification=HOOKS[0], rules_off=["per-request"]
        ).job.id
        while not self.world.engine.state.get(Job, self.hooked).progress.rounds:
            self.world.scheduled_check(self.hooked)

    def _show(self):
        links = "".join(f"<a href={name}>{name}</a> " for name in self.revisions)
        self.world.web.pages = {START: f"<h1>Manual</h1><p>{links}"} | {
            START + name: f"<h1>{name}</h1><p>Revision {name}r{revision}x."
            for name, revision in self.revisions.items()
            if name not in self.removed
        }

    def _publish(self, outage=False):
        name, roll = self.random.choice(sorted(self.revisions)), self.random.random()
        if roll < 0.1:
            self.revisions[f"p{len(self.revisions)}"] = 0
        elif roll < 0.2 and name in self.first_pages and len(self.removed) < 2:
            self.removed.add(name)
        else:
            self.revisions[name] += 1
        self._show()
        if outage:
            self.world.web.pages = {}

    def _request(self, job_id):
        action = self.random.choices(["check", "pause", "resume", "delete"], [4, 1, 3, 0.05])[0]
        self._spawn(lambda: self._ask(action, job_id=job_id, **({"since": "now"} if action == "check" else {})))

    def _receive(self, url, body, headers, timeout):
        event = json.loads(body)
        if event["changed"]:
            assert self.told.setdefault(event["id"], event["pages"]) == event["pages"], "one id, two changes"
        return WebhookResponse(200)

    def _settle(self):
        self._drain()
        self._show()
        if self.world.engine.state.get(Job, self.hooked):
            self._ask("resume", job_id=self.hooked)
        for _ in range(8):
            self.world.now += HOUR
            Tick(self.engine.state, self.queues, self.engine.clock, workers=2, host_rate=2)()
            self._drain()

    def _verify(self):
        if not self.world.engine.state.get(Job, self.hooked):
            left = [
                self.world.database.query(f"SELECT 1 FROM {t} WHERE job_id = ?", self.hooked) for t in ("rows", "blobs")
            ]
            assert left == [[], []], "a deleted site left data"
            return
        stories = defaultdict(list)
        for _, pages in sorted(self.told.items()):
            for page in pages:
                stories[page["url"].removeprefix(START)].append(page)
        for name, revision in self.revisions.items():
            self._verify_page(name, revision, stories[name])

    def _verify_page(self, name, last_revision, story):
        known = 0 if name in self.first_pages else None
        for page in story:
            self.seen[page["change_type"]] += 1
            before, after = (self._revision_in(page.get(side)) for side in ("before", "after"))
            assert before == known != after, f"a change of {name} was lost, repeated or invented"
            known = after
        assert known == (None if name in self.removed else last_revision), (
            f"the last change of {name} was not delivered"
        )

    def _revision_in(self, version):
        if version is None:
            return None
        text = self._ask("version", job_id=self.hooked, version=version).version.markdown
        return int(text.rpartition("r")[2].removesuffix("x."))


def simulate_sites(seeds, folder):
    with mock.patch.object(pace, "BATCH", 2):
        return simulate(seeds, folder, kind=SiteSimulation)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        counts = simulate_sites(range(int(sys.argv[1])), Path(scratch))
    sys.stdout.write(json.dumps(counts, indent=1, sort_keys=True) + "\n")
