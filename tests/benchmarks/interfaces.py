"""CPU of each feature through each interface, on a usual input and one ten times larger.

uv run python -m tests.benchmarks.interfaces [WORDS]

WORDS chooses the cases that have them in their name. Growth should stay near 10 or below.
"""

import asyncio
import io
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw

from pagewatch import Watcher
from tests.benchmarks.replay import UNLIMITED_HOST_RATE
from tests.integration.formats.test_pdf import pdf
from tests.support.office_files import docx, xlsx
from tests.support.server import eventually, serve
from tests.support.site import Reply, Site
from tests.support.world import HOOK, World

DIFF = "/v1/change-tracking/diff"
WORDS = ["amber", "basil", "cedar", "delta", "ember", "fjord", "grove", "haven", "inlet", "jetty", "knoll", "larch"]
RECORD = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
RECORDS = {"type": "array", "items": RECORD}
chance, serial = random.Random(7), itertools.count()


def sentence(words=12):
    return " ".join(chance.choices(WORDS, k=words))


def records(count):
    """A list, and the list shuffled with one price in fifty changed."""
    old = [{"name": f"{sentence(2)} {n}", "price": chance.randrange(100, 999)} for n in range(count)]
    new = [record | {"price": record["price"] + (n % 50 == 0)} for n, record in enumerate(old)]
    return old, chance.sample(new, count)


def cards(items):
    return "<!doctype html><h1>Shop</h1>" + _cards(items)


def _cards(items):
    return "".join(f"<div class=c><h3>{i['name']}</h3><p>${i['price']}</p></div>" for i in items)


def shop(count):
    reviews = "".join(f"<div><h4>{sentence(3)}</h4><p>{sentence(40)}</p></div>" for _ in range(count))
    return f"<title>Kettle</title><h1>Kettle</h1><p class=price>$34.90</p><button>Add to cart</button>{reviews}"


def feed(count):
    items = (
        f"<item><guid>{n}</guid><title>{sentence(5)}</title><description>{sentence(40)}</description></item>"
        for n in range(count)
    )
    return Reply(f"<rss><channel><title>News</title>{''.join(items)}</channel></rss>", headers={})


def lists(count):
    """Five lists that each fit the schema, so that a preview has candidates to rank."""
    sections = (f"<section><h2>{sentence(2)}</h2>{_cards(records(count // 5)[0])}</section>" for _ in range(5))
    return "<!doctype html><h1>Shop</h1>" + "".join(sections)


def word_file(paragraphs):
    return Reply(
        docx("".join(f"<w:p><w:r><w:t>{sentence(40)}</w:t></w:r></w:p>" for _ in range(paragraphs))), headers={}
    )


def workbook(rows):
    return Reply(xlsx({"Stock": [[sentence(2), sentence(5), n, n * 7] for n in range(rows)]}), headers={})


def terms(count):
    """A long document, and the document with a word added to one paragraph in ten."""
    old = [f"{sentence(40)}." for _ in range(count)]
    new = [f"Never {text}" if n % 10 == 0 else text for n, text in enumerate(old)]
    return ["<h1>Terms</h1>" + "".join(f"<p>{text}</p>" for text in texts) for texts in (old, new)]


def photographs(kilopixels):
    """A picture, and the picture with a patch on it."""
    side = int((kilopixels * 1000) ** 0.5)
    picture = Image.frombytes("RGB", (40, 40), chance.randbytes(4800)).resize((side, side))
    for _ in range(2):
        picture.save(file := io.BytesIO(), "JPEG")
        yield Reply(file.getvalue(), headers={"Content-Type": "image/jpeg"})
        ImageDraw.Draw(picture).rectangle((0, 0, side // 3, side // 3), "red")


class Rig:
    """Each case prepares its input, and returns the work to be measured."""

    def __init__(self, site, server, folder):
        self.site, self.server, self.folder = site, server, folder
        self.environment = os.environ | {"PAGEWATCH_DATA_DIR": str(folder / "cli")}

    def put(self, page):
        return self.site.put(f"/{next(serial)}", page)

    def api(self, path, body):
        return lambda: self.server.post(path, body).raise_for_status()

    def preview(self, page, **settings):
        return self.api("/v1/watch", {"action": "preview", "url": self.put(page), **settings})

    def cli(self, *arguments, **environment):
        command = [sys.executable, "-m", "pagewatch", *map(str, arguments)]
        return lambda: subprocess.run(command, env=self.environment | environment, check=True, capture_output=True)

    def file(self, text):
        path = self.folder / f"{next(serial)}.txt"
        path.write_text(text)
        return path

    def urls(self, count):
        return [self.put("<p>Open daily</p>") for _ in range(count)]

    def batch_diff(self, count):
        texts = ["\n".join(sentence() for _ in range(50)) for _ in range(count)]
        items = [{"previous": {"markdown": text}, "current": {"markdown": f"{text}\nNew"}} for text in texts]
        return self.api(DIFF, {"batch": items})

    def json_body(self, count):
        old, new = records(count)
        return {"modes": ["json"], "previous": {"json": {"all": old}}, "current": {"json": {"all": new}}}

    def about_to_change(self, old, new, **settings):
        url = self.put(old)
        job = self.server.watch("create", url=url, interval_seconds=86400, **settings)["job"]["id"]
        self.site.put(url.removeprefix(self.site.url), new)
        return job

    def check(self, versions, **settings):
        job = self.about_to_change(*versions, **settings)
        return lambda: self.server.check(job)["diff_summary"]

    def changed_terms(self, count):
        job = self.about_to_change(*terms(count))
        event = self.server.check(job)["id"]
        [entry] = self.server.watch("history", job_id=job)["events"]
        return job, event, {"before": entry["before"], "after": entry["after"]}

    def compare(self, count, **options):
        job, _, versions = self.changed_terms(count)
        return self.api("/v1/watch", {"action": "compare", "job_id": job, **versions, **options})

    def dismiss(self, count):
        job, event, _ = self.changed_terms(count)
        return self.api("/v1/watch", {"action": "dismiss", "job_id": job, "event_id": event, "dry_run": True})

    def shared_page(self, count):
        job, event, _ = self.changed_terms(count)
        link = self.server.url + self.server.watch("share", job_id=job, event_id=event)["share_path"]
        return lambda: httpx.get(link, trust_env=False).raise_for_status()

    def on_server(self, *arguments):
        """A command that asks the server. Its figure is the command's own CPU."""
        return self.cli(*arguments, PAGEWATCH_URL=self.server.url, PAGEWATCH_API_KEY=self.server.key)

    def cli_redline(self, count):
        job, _, versions = self.changed_terms(count)
        return self.on_server("compare", job, *versions.values(), "--redline", self.folder / f"{next(serial)}.docx")

    def tagged_events(self, count, **request):
        tag = f"t{next(serial)}"
        for _ in range(count // 5):
            self.job_with_events(5, tags=[tag])
        return self.api("/v1/watch", {"tag": tag, **request})

    def linked_documents(self, count):
        """A check of the page, and the round in which one document in ten has changed."""
        paths = [f"/{next(serial)}.pdf" for _ in range(count)]
        for path in paths:
            self.site.put(path, pdf([sentence().encode()] * 40))
        url = self.put("<h1>Rules</h1>" + "".join(f"<p><a href={path}>{sentence(3)}</a></p>" for path in paths))
        job = self.server.watch("create", url=url, interval_seconds=86400, documents=True)["job"]["id"]
        eventually(lambda: self.server.watch("get", job_id=job)["jobs"][0].get("linked_documents") == count, 300)
        for path in paths[::10]:
            self.site.put(path, pdf([sentence().encode()] * 40))

        def until_changed():
            self.server.check(job)
            eventually(lambda: time.sleep(1) or self.server.watch("history", job_id=job)["events"], 300)

        return until_changed

    def batch_create(self, count):
        create = self.api("/v1/watch", {"action": "create", "urls": self.urls(count), "interval_seconds": 86400})
        hits = len(self.site.requests) + count

        def with_baselines():
            create()
            while len(self.site.requests) < hits:
                time.sleep(0.05)

        return with_baselines

    def job_with_events(self, count, **settings):
        url = self.put(f"<p>{sentence()}</p>")
        job = self.server.watch("create", url=url, interval_seconds=86400, **settings)["job"]["id"]
        for _ in range(count):
            self.site.put(url.removeprefix(self.site.url), f"<p>{sentence()}</p>")
            assert self.server.check(job)["changed"]
        return job

    def history(self, count):
        return self.api("/v1/watch", {"action": "history", "job_id": self.job_with_events(count), "limit": count})

    def activity(self, count):
        for _ in range(count // 5):
            self.job_with_events(5)
        return self.api("/v1/watch", {"action": "activity", "limit": count})

    def digest(self, count):
        """On the engine with a clock that can be moved, since a real digest waits for its minute."""
        world = World(self.folder / f"digest-{count}")
        for number in range(count):
            url = f"https://shop.example/{number}"
            job = world.create(url=url, interval_seconds=30 * 86400, notification={"url": HOOK, "digest": "0 0 * * *"})
            world.web.pages[url] = f"<h1>Pricing</h1><p>{sentence()}</p>"
            world.check(job)
        world.tick()

        def send():
            assert world.tick(86400)["delivered"] == count

        return send

    def cli_import(self, count):
        return self.cli("import", self.file("\n".join(self.urls(count))), "--tag", count)

    def cli_drift(self, count):
        folder = {"PAGEWATCH_DATA_DIR": str(self.folder / f"drift-{count}")}
        file = self.file("\n".join(self.urls(count)))
        self.cli("import", file, **folder)()
        return self.cli("import", file, "--check", **folder)

    def watcher(self, count):
        pages = map(cards, records(count))
        url = self.put(lambda _: Reply(next(pages)))

        async def until_changed():
            changed = asyncio.Event()

            async def on_change(_):
                changed.set()

            async with Watcher(self.folder / "watcher") as watcher:
                watcher.add(url, RECORD, 1, on_change)
                await changed.wait()

        return lambda: asyncio.run(until_changed())

    def mcp(self, tool, arguments):
        async def call():
            command = StdioServerParameters(
                command=sys.executable, args=["-m", "pagewatch", "mcp"], env=self.environment
            )
            async with Client(command) as agent:
                assert not (await agent.call_tool(tool, arguments)).is_error

        return lambda: asyncio.run(call())


# Each has its usual size, and how often it runs, as a process's CPU time is counted in steps of 10 ms.
CASES = {
    "API: batch diff, 4 kB items": (20, 20, Rig.batch_diff),
    "API: json mode, records": (1000, 5, lambda rig, n: rig.api(DIFF, rig.json_body(n))),
    "API: check of a changed listing, records": (
        500,
        1,
        lambda rig, n: rig.check(map(cards, records(n)), schema=RECORD),
    ),
    "API: check of changed terms, paragraphs": (200, 1, lambda rig, n: rig.check(terms(n))),
    "API: check of a changed picture, kilopixels": (1000, 1, lambda rig, n: rig.check(photographs(n))),
    "API: round of linked documents, files": (20, 1, Rig.linked_documents),
    "API: compare, paragraphs": (200, 10, Rig.compare),
    "API: redline as HTML, paragraphs": (200, 5, lambda rig, n: rig.compare(n, format="html")),
    "API: redline as Word, paragraphs": (200, 3, lambda rig, n: rig.compare(n, format="docx")),
    "API: dismiss, paragraphs": (200, 5, Rig.dismiss),
    "API: shared page, paragraphs": (200, 10, Rig.shared_page),
    "API: product, reviews on the page": (200, 10, lambda rig, n: rig.preview(shop(n), schema="product")),
    "API: PDF, pages": (20, 3, lambda rig, n: rig.preview(pdf(*[[sentence().encode()] * 40] * n))),
    "API: Word file, paragraphs": (200, 10, lambda rig, n: rig.preview(word_file(n))),
    "API: Excel file, rows": (1000, 3, lambda rig, n: rig.preview(workbook(n))),
    "API: preview with five candidates, records": (100, 5, lambda rig, n: rig.preview(lists(n), schema=RECORDS)),
    "API: feed, items": (100, 10, lambda rig, n: rig.preview(feed(n))),
    "API: batch create with baselines, URLs": (100, 1, Rig.batch_create),
    "API: list, jobs": (100, 20, lambda rig, n: rig.api("/v1/watch", {"action": "list", "limit": n})),
    "API: history, events": (10, 100, Rig.history),
    "API: activity, events": (50, 20, Rig.activity),
    "API: brief, events": (50, 5, lambda rig, n: rig.tagged_events(n, action="brief")),
    "API: search, events": (50, 5, lambda rig, n: rig.tagged_events(n, action="activity", query="amber", limit=n)),
    "API: audit log, records": (10, 50, lambda rig, n: rig.api("/v1/watch", {"action": "audit", "limit": n})),
    "Engine: one digest, changed jobs": (50, 1, Rig.digest),
    "CLI: diff, records": (500, 1, lambda rig, n: rig.cli("diff", *(rig.file(cards(r)) for r in records(n)))),
    "CLI: import with baselines, URLs": (100, 1, Rig.cli_import),
    "CLI: list, jobs": (100, 1, lambda rig, n: rig.cli("list", "--tag", n)),
    "CLI: edit by tag, jobs": (100, 1, lambda rig, n: rig.cli("edit", "--tag", n, "--every", "2d")),
    "CLI: import --check, URLs": (100, 1, Rig.cli_drift),
    "CLI: redline as Word, paragraphs": (200, 1, Rig.cli_redline),
    "Watcher: baseline and change, records": (500, 1, Rig.watcher),
    "MCP: start and json diff, records": (1000, 1, lambda rig, n: rig.mcp("diff", rig.json_body(n))),
}


def measure(server, name, work, repeats):
    """Milliseconds of CPU in the process that does the work, with its children."""

    def spent():
        if name.startswith("API"):
            return sum(psutil.Process(server.process.pid).cpu_times()[:4])
        return time.process_time() if name.startswith(("Watcher", "Engine")) else sum(os.times()[2:4])

    before = spent()
    for _ in range(repeats):
        work()
    return (spent() - before) * 1000 / repeats


def main():
    os.environ["PAGEWATCH_ALLOW_NETWORKS"] = "127.0.0.0/8"
    os.environ["PAGEWATCH_HOST_RATE"] = str(UNLIMITED_HOST_RATE)
    with Site() as site, tempfile.TemporaryDirectory() as folder, serve(folder, output=subprocess.DEVNULL) as server:
        rig = Rig(site, server, Path(folder))
        print("| Work | Usual size | CPU | Ten times larger | Growth |\n|---|---|---|---|---|")
        for name, (size, repeats, prepare) in CASES.items():
            if " ".join(sys.argv[1:]) not in name:
                continue
            prepare(rig, 5)()  # Loads what the case needs.
            usual, large = (measure(server, name, prepare(rig, n), repeats) for n in (size, size * 10))
            print(f"| {name} | {size:,} | {usual:,.1f} ms | {large:,.0f} ms | {large / usual:.1f} |", flush=True)


if __name__ == "__main__":
    main()
