"""False alerts of visual jobs on the pages of a static site that does not change.

uv run python -m tests.benchmarks.look_reloads FOLDER /PATH... [--reloads 100] [--phone]

Each reload is a check in `pagewatch serve` that a person asks for, and so a render. Every file is late by a random
time. It needs root for the network namespace.
"""

import argparse
import mimetypes
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from tests.browser.namespace import loopback_only
from tests.support.server import serve
from tests.support.site import Reply, Site

LONGEST_DELAY_SECONDS = 0.2


def publish(site, folder):
    for file in filter(Path.is_file, folder.rglob("*")):
        headers = {"Content-Type": mimetypes.guess_type(file)[0] or "application/octet-stream"}

        def answer(_, file=file, headers=headers):
            return Reply(file.read_bytes(), headers=headers, delay=random.uniform(0, LONGEST_DELAY_SECONDS))

        site.put(f"/{file.relative_to(folder)}".removesuffix("index.html"), answer)


def outcome(report):
    if report.get("error"):
        return "failed"
    return "false alerts" if report["changed"] else "held back" if report.get("rules") else "unchanged"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--reloads", type=int, default=100, help="in all, which the pages share")
    parser.add_argument("--phone", action="store_true")
    options = parser.parse_args()
    settings = {"interval_seconds": 86400, "visual": True, "visual_width": "phone" if options.phone else "desktop"}
    with (
        tempfile.TemporaryDirectory() as data,
        loopback_only(),
        Site() as site,
        serve(data, output=subprocess.DEVNULL) as server,
    ):
        publish(site, options.folder)
        jobs = {path: server.watch("create", url=site.url + path, **settings)["job"]["id"] for path in options.paths}
        counts = Counter()
        for number in range(options.reloads):
            path = options.paths[number % len(jobs)]
            report = server.check(jobs[path])
            counts[found := outcome(report)] += 1
            if found != "unchanged":
                print(f"{path}, {found}: {report.get('error') or report['diff_summary']}", flush=True)
    kinds = ("false alerts", "held back", "failed", "unchanged")
    print(f"{options.reloads} reloads of {len(jobs)} pages:", ", ".join(f"{counts[kind]} {kind}" for kind in kinds))


if __name__ == "__main__":
    main()
