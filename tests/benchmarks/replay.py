"""Serve sequences of captures as real sites would, and have a monitor check each capture in turn."""

import asyncio
import contextlib
import ctypes
import multiprocessing
import os
import ssl
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import certifi
import psutil
import trustme
from zlib_ng import zlib_ng

from pagewatch import bootstrap
from pagewatch.domain.rows import Job
from pagewatch.domain.time import HOUR, MINUTE, now
from pagewatch.domain.watch_api import parse_request
from pagewatch.fetch.browser.chromium import installed_browser
from pagewatch.scheduler.memory_limit import collect_less_often
from pagewatch.service.local import LocalService
from pagewatch.settings import Settings
from tests.support.server import eventually, free_port

_GZIP = 31
_SET_CHILD_SUBREAPER = 36
UNLIMITED_HOST_RATE = 100_000
"""All the sequences share one host here, which real pages do not."""


@contextlib.contextmanager
def trusted_certificate(hosts):
    """Gives a file with a key and its chain. Inside the block, its root is trusted beside all the usual ones."""
    root = trustme.CA()
    certificate = root.create_child_ca().issue_cert(*hosts)
    with tempfile.TemporaryDirectory() as folder:
        chain, roots = Path(folder, "chain.pem"), Path(folder, "roots.pem")
        certificate.private_key_and_cert_chain_pem.write_to_path(chain)
        roots.write_bytes(Path(certifi.where()).read_bytes() + root.cert_pem.bytes())
        with mock.patch.dict(os.environ, SSL_CERT_FILE=str(roots)):
            yield chain


async def serve_pages(page_at, hosts, port, chain):
    """`page_at(path)` gives a content type and a body, which is sent gzipped. Each request needs a new connection."""
    tls = None
    if chain:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(chain)
        tls.num_tickets = 0  # Checks are too far apart to resume a session.

    async def answer(reader, writer):
        with contextlib.suppress(OSError, asyncio.IncompleteReadError), contextlib.closing(writer):
            request = await reader.readuntil(b"\r\n\r\n")
            page = await page_at(request.split()[1].decode())
            content_type, plain = page or ("text/plain", b"Not found")
            body = zlib_ng.compress(plain, wbits=_GZIP)
            head = (
                f"HTTP/1.1 {'200 OK' if page else '404 Not Found'}\r\nContent-Type: {content_type}\r\n"
                f"Content-Encoding: gzip\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
            )
            writer.write(head.encode() + body)
            await writer.drain()

    await (await asyncio.start_server(answer, hosts, port, backlog=1000, ssl=tls)).serve_forever()


class Replay:
    """A site in a process of its own, so that its CPU is not counted. It shows capture `step` of each sequence."""

    def __init__(self, sequences, origin, step):
        self.sequences, self._step = sequences, step
        self.urls = [f"{origin}/{number}/page" for number in range(len(sequences))]

    def steps(self):
        """Moves through the captures after the first. Gives each step, and the sequences that have a capture for it."""
        for step in range(1, max(len(sequence.bodies) for sequence in self.sequences)):
            self._step.value = step
            yield step, [number for number, sequence in enumerate(self.sequences) if step < len(sequence.bodies)]


@contextlib.contextmanager
def replaying(sequences, *, tls=True):
    spawn, port = multiprocessing.get_context("spawn"), free_port()
    step = spawn.Value("i", 0)
    with trusted_certificate(["127.0.0.1"]) as chain:
        process = spawn.Process(target=_replay, args=(sequences, step, port, chain if tls else None))
        process.start()
        try:
            eventually(lambda: psutil.Process(process.pid).net_connections("tcp"), 60)
            yield Replay(sequences, f"{'https' if tls else 'http'}://127.0.0.1:{port}", step)
        finally:
            process.kill()
            process.join()


def _replay(sequences, step, port, chain):
    by_path = {f"/{number}/page": sequence for number, sequence in enumerate(sequences)}

    async def page_at(path):
        if sequence := by_path.get(path):
            return sequence.content_type, sequence.bodies[step.value]
        # Only the pages were saved. A 404 would be an outage, and a script with no code would be watched as data.
        return "text/javascript", b"(function () {})();"

    asyncio.run(serve_pages(page_at, ["127.0.0.1"], port, chain))


class ScheduledChecks:
    """The engine and scheduler of `serve`, in this process, on a clock that moves one interval for each round."""

    def __init__(self, engine, urls, hours, settings):
        self._hours, self._skipped, self.cpu, self._reports = hours, 0, 0, {}
        self._cpu_now = time.process_time if settings["render"] == "never" else _own_cpu
        self._service = LocalService(
            replace(engine, clock=lambda: now() + self._skipped, dispatch=lambda dues: self._submit(dues))
        )
        started = self._cpu_now()
        self.jobs = [self._create(url, settings) for url in urls]
        for self._skipped in (0, 2 * MINUTE):  # The baselines, and then the first trial renders.
            self._service.scheduler.run_due()
        self.first_cpu = self._cpu_now() - started
        self._live = set(range(len(urls)))

    def ask(self, action, **fields):
        return self._service.watch(parse_request({"action": action, **fields})).plain()

    def cpu_after_a_pause(self, pause):
        """Makes the checks that are due after this long, with any trial that has failed before."""
        self._skipped += pause
        started = self._cpu_now()
        self._service.scheduler.run_due()
        return self._cpu_now() - started

    def check(self, numbers):
        """Makes the next scheduled check of these sequences, and gives the reports. Any other sequence has ended."""
        for ended in self._live - set(numbers):
            self.ask("pause", job_id=self.jobs[ended])
        self._live, self._reports = set(numbers), {}
        self._skipped += self._hours * HOUR
        engine, scheduler = self._service.engine, self._service.scheduler
        started = self._cpu_now()
        for due in list(engine.state.due(Job, engine.clock())):  # One at a time, as the peer makes them.
            self._submit([due])
            scheduler.wait()
        scheduler.run_due()  # Any sweep of old history is counted too.
        self.cpu += self._cpu_now() - started
        eventually(lambda: len(self._reports) == len(numbers))
        return [self._reports[self.jobs[number]].plain() for number in numbers]

    def _create(self, url, settings):
        """A batch is checked by the scheduler from the start, so a first capture that fails is no error here."""
        return self.ask("create", urls=[url], interval_seconds=self._hours * 3600, **settings)["jobs"][0]["id"]

    def _submit(self, dues):
        self._service.scheduler.submit(dues, self._note)

    def _note(self, due, result):
        """A check that turns out to need a browser has no report, and is submitted again."""
        if result.check:
            self._reports[due.job_id] = result.check.report


class _OwnCpu:
    """The CPU time of this process, with that of its browsers. The site and the peer are left out."""

    def __init__(self):
        self._of_others = 0

    def __call__(self):
        own, others = time.process_time(), sum(os.times()[2:4])
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                if "chrom" in child.name():
                    others += sum(sum(one.cpu_times()[:4]) for one in (child, *child.children(recursive=True)))
        # While a browser closes, its time is in neither sum.
        self._of_others = max(self._of_others, others)
        return own + self._of_others


_own_cpu = _OwnCpu()


def _trusting_browser(folder):
    """The installed browser, told to accept the replayed site's certificate."""
    program = Path(folder, "chromium")
    program.write_text(f'#!/bin/sh\nexec {installed_browser(None).path} --ignore-certificate-errors "$@"\n')
    for path in (program, Path(folder)):
        path.chmod(0o755)
    return str(program)


@contextlib.contextmanager
def scheduled_checks(urls, hours, render="never", **settings):
    collect_less_often()  # As `serve` does.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)  # What a closed browser leaves behind can then be counted.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as programs:
        browser = None if render == "never" else _trusting_browser(programs)
        operator = Settings(
            data_dir=folder, allow_networks=["127.0.0.0/8"], host_rate=UNLIMITED_HOST_RATE, browser=browser
        )
        with bootstrap.local(operator) as service:
            yield ScheduledChecks(service.engine, urls, hours, settings | {"render": render})
