"""Peak memory and processor time of `pagewatch backup` and `restore` as history grows, on a folder and through an API.

uv run python -m tests.benchmarks.backup_memory [EVENTS ...]

Half of the events belong to one job, and the rest to 99 others. Each has a version and a delivery.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.ids import blob_name, event_id
from pagewatch.domain.rows import HistoryEntry
from pagewatch.domain.time import now
from tests.support.server import serve
from tests.support.world import World, pricing

JOBS = 100
HOOK = "http://127.0.0.1:9/hook"
VERSION_BYTES = 2000
EVENTS_PER_COMMIT = 2000

# A process's peak includes that of the one that started it, until it has started another program itself.
MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "pagewatch", *sys.argv[1:]], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss / 1024, used.ru_utime + used.ru_stime)
"""


def fill(folder, events):
    world, noise = World(folder), random.Random(1)
    world.now, state = now(), world.engine.state
    for number in range(JOBS):
        url = f"http://127.0.0.1:9/{number}"
        job_id = world.create(url=url, notification=HOOK)
        world.web.pages[url] = pricing(49)
        world.check(job_id)
        world.tick()
        world.ask("pause", job_id=job_id)
        [entry], [delivery] = (state.rows(kind, job_id, limit=1) for kind in (HistoryEntry, Delivery))
        count = events // 2 if number == 0 else events // 2 // (JOBS - 1) + (number <= events // 2 % (JOBS - 1))
        for start in range(2, count + 1, EVENTS_PER_COMMIT):
            rows = []
            for sequence in range(start, min(start + EVENTS_PER_COMMIT, count + 1)):
                id, version = event_id(sequence), blob_name("ver", world.now)
                world.engine.blobs.put(job_id, version, noise.randbytes(VERSION_BYTES))
                rows.append(entry.but(id=id, revision="", after=version, event=entry.event.but(id=id)))
                rows.append(delivery.but(id=f"{id}.{delivery.target.id}", revision=""))
            state.commit(rows)
        state.commit([world.engine.job(job_id).but(sequence=count)])
    world.database.close()


def measure(*arguments, **environment):
    environment = os.environ | {"PAGEWATCH_ALLOW_NETWORKS": "127.0.0.0/8"} | environment
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *arguments], env=environment, check=True, stdout=subprocess.PIPE
    )
    return tuple(map(float, done.stdout.split()))


def through_api(command, file, folder):
    with serve(folder, output=subprocess.DEVNULL) as server:
        process = psutil.Process(server.process.pid)
        before = sum(process.cpu_times()[:2])
        client = measure(command, file, PAGEWATCH_URL=server.url, PAGEWATCH_API_KEY=server.key)
        peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        served = int(peak) / 1024, sum(process.cpu_times()[:2]) - before
    return {f"{command}, API client": client, f"{command}, API server": served}


def main(sizes):
    first = {}
    for events in sizes:
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/all.backup"
            fill(Path(folder, "old"), events)
            results = {
                "backup, folder": measure("backup", file, PAGEWATCH_DATA_DIR=f"{folder}/old"),
                "restore, folder": measure("restore", file, PAGEWATCH_DATA_DIR=f"{folder}/new"),
                **through_api("backup", file, f"{folder}/new"),
                **through_api("restore", file, f"{folder}/served"),
            }
            print(f"{events:,} events, in a file of {Path(file).stat().st_size / 1e6:,.0f} MB")
        first = first or results
        for name, (megabytes, seconds) in results.items():
            print(f"  {name:20} {megabytes:4.0f} MB ({megabytes / first[name][0]:.2f}x) {seconds:6.1f} s of CPU")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [20_000, 200_000])
