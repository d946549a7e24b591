"""The built functions' peak memory on the largest pages in a folder.

uv run python -m tests.benchmarks.aws_memory FOLDER

The checker gets full messages in which each page has changed. The renderer loads each page once.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from pagewatch.aws.dispatch import CHECKS_PER_MESSAGE
from pagewatch.fetch.browser.lambda_payloads import read_answer
from tests.benchmarks.aws_rig import Sites, add_jobs, fall_due, isolated_stack, peak_megabytes, queue_event, read_pages
from tests.stack.tools import ROOT, aws_variables, runtime_emulator
from tests.support.aws import aws_store

LARGEST = 5
NAMED = {"AWS_LAMBDA_FUNCTION_NAME": "measured"}


def measure_checker(stack, sites, scratch):
    with stack.as_default():
        state, _ = aws_store()  # Out of sight of the stack's own checker.
    ids = add_jobs(state, [sites.url("text", number) for number in range(CHECKS_PER_MESSAGE)], render="never")
    variables = stack.variables("CheckerFunction") | aws_variables(stack.endpoint)
    variables |= NAMED | {"PAGEWATCH_TABLE": state._table}
    with runtime_emulator(stack.build, "CheckerFunction", variables, log := scratch / "checker.log") as address:
        for sites.step.value in range(4):
            httpx.post(address, json=queue_event(fall_due(state, ids)), timeout=300)
            [*_, line] = (line for line in log.read_text().splitlines() if '"outcomes"' in line)
            print(f"{json.loads(line)['outcomes']}: peak so far {max(peak_megabytes('measured'))} MB", flush=True)


def measure_renderer(stack, sites, scratch):
    variables = stack.variables("RendererFunction") | NAMED | {"TMPDIR": str(scratch)}
    with (
        runtime_emulator(stack.build, "RendererFunction", variables, scratch / "renderer.log") as address,
        ThreadPoolExecutor(1) as pool,
    ):
        for number in range(LARGEST):
            event = (ROOT / "events/render.json").read_text().replace("https://example.com/", sites.url("same", number))
            answer, peak = pool.submit(httpx.post, address, content=event, timeout=300), 0
            while not answer.done():
                peak = max(peak, megabytes_now())
                time.sleep(0.1)
            size = len(read_answer(answer.result().json()).html) // 1000
            print(f"A render that gave {size} kB: peak {peak} MB", flush=True)


def megabytes_now():
    """Of the function and its browser's processes, with what they share counted once."""
    total = 0
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if NAMED.items() <= child.environ().items():
                total += sum(one.memory_full_info().pss for one in child.children(recursive=True))
    return total // 2**20


def main(folder):
    pages = read_pages(folder)[:LARGEST]
    print(f"Pages of {[len(page) // 1000 for page in pages]} kB")
    with isolated_stack() as stack, Sites(pages) as sites, tempfile.TemporaryDirectory() as scratch:
        for function, measure in (("CheckerFunction", measure_checker), ("RendererFunction", measure_renderer)):
            print(f"{function} has {stack.translated['Resources'][function]['Properties']['MemorySize']} MB")
            measure(stack, sites, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1])
