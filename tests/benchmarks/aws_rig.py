"""What the AWS benchmarks share: slow sites in a process of their own, and the memory of a function's process."""

import asyncio
import contextlib
import json
import multiprocessing
import re
import tempfile
import time
from pathlib import Path

import httpx

from pagewatch.aws.dispatch import encode
from pagewatch.domain import ids
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.time import now
from pagewatch.notify.signing import new_secret
from tests.benchmarks.replay import serve_pages
from tests.browser.namespace import loopback_only
from tests.stack.deployed import Stack
from tests.stack.tools import ROOT, build_for_this_machine, eventually, ministack
from tests.support.pages import saved_pages
from tests.support.server import free_port

HOSTS = [f"127.0.0.{number}" for number in range(1, 101)]
PAGES_A_HOST = 7
SITE_SECONDS = 0.5


class Sites:
    """A hundred hosts that answer in half a second, with the given pages in turn. With a `chain`, they use TLS.

    /same/N never differs, and /hang/N never answers. /markup/N differs each time in an attribute that has the page
    read in full, and /quiet/N in a link's tracking parameter. /text/N has another sentence at each `step`, and
    /capture/N shows capture `step` of a sequence.
    """

    def __init__(self, pages, sequences=(), chain=None):
        spawn = multiprocessing.get_context("spawn")
        self._scheme, self._port, self.step = "https" if chain else "http", free_port(), spawn.Value("i", 0)
        self._process = spawn.Process(target=_serve, args=(pages, sequences, self.step, self._port, chain))

    def __enter__(self):
        self._process.start()
        eventually(self._is_up)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()

    def url(self, behaviour, number):
        return f"{self._scheme}://{HOSTS[number // PAGES_A_HOST % len(HOSTS)]}:{self._port}/{behaviour}/{number}"

    def fetches(self):
        """The time and path of each request since the last call."""
        lines = httpx.get(self.url("log", 0), timeout=60).text.splitlines()
        return [(float(at), path) for at, path in map(str.split, lines)]

    def _is_up(self):
        with contextlib.suppress(httpx.TransportError):
            return self.fetches() == []


def _serve(pages, sequences, step, port, chain):
    log = []

    async def page_at(path):
        if not (asked := re.fullmatch(r"/(\w+)/(\d+)", path)):
            return None
        behaviour, number = asked[1], int(asked[2])
        if behaviour == "log":
            lines, log[:] = "\n".join(log), []
            return "text/plain", lines.encode()
        log.append(f"{time.time()} {path}")
        await asyncio.sleep(3600 if behaviour == "hang" else SITE_SECONDS)
        if behaviour == "capture":
            sequence = sequences[number % len(sequences)]
            return sequence.content_type, sequence.bodies[step.value]
        return "text/html", _varied(pages[number % len(pages)], behaviour, step.value)

    asyncio.run(serve_pages(page_at, HOSTS, port, chain))


def _varied(page, behaviour, step):
    number = step if behaviour == "text" else time.time_ns()  # Text that differs at each request would be noise.
    words = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    extra = {
        "markup": f'<span lang="{words}"></span>',
        "quiet": f'<a href="/more?utm_campaign={words}">More</a>',
        "text": f"The word of the day is {' '.join(words)}. ",
    }
    paragraphs = [found.end() for found in re.finditer(rb"<p(?: [^>]*)?>", page)] or [len(page)]
    middle = paragraphs[len(paragraphs) // 2]
    return page[:middle] + extra.get(behaviour, "").encode() + page[middle:]


@contextlib.contextmanager
def isolated_stack():
    """The deployed stack, with only loopback, since saved pages name real hosts. Its build still has the network."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        build = build_for_this_machine(Path(folder, "build"))
        with loopback_only(), ministack(Path(folder)) as endpoint:
            stack = Stack(endpoint, build)
            stack.deploy()
            yield stack


def read_pages(folder):
    """Largest first."""
    if not (pages := saved_pages(Path(folder))):
        raise SystemExit(f"{folder} holds no pages")
    return sorted(pages.values(), key=len, reverse=True)


def add_jobs(state, urls, interval_seconds=3600, **settings):
    """Jobs that are not due. Returns their ids."""
    jobs = [
        Job(
            job_id=ids.job_id(url, 0),
            settings=JobSettings(url=url, interval_seconds=interval_seconds, **settings),
            secret=new_secret(),
            created_at=now(),
            anchor=now(),
        )
        for url in urls
    ]
    return [state.commit([job])[0].job_id for job in jobs]


def fall_due(state, job_ids):
    return [state.commit([state.get(Job, job_id).but(due=now())])[0].owed for job_id in job_ids]


def queue_event(dues):
    event = json.loads((ROOT / "events/checks.json").read_text())
    event["Records"][0]["body"] = encode(dues)
    return event


def peak_megabytes(function_name, parent="self"):
    """The peak resident size of each of our descendants that runs that Lambda function. Linux only."""
    peaks = []
    for children in Path(f"/proc/{parent}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # A thread or process can end at any time.
            for child in children.read_text().split():
                if (
                    f"AWS_LAMBDA_FUNCTION_NAME={function_name}\0".encode()
                    in Path(f"/proc/{child}/environ").read_bytes()
                ):
                    peaks.append(
                        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[1]) // 1024
                    )
                peaks += peak_megabytes(function_name, child)
    return peaks
