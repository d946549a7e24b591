"""Read a file in a process of its own. `worker.py` says why, and sets the limits."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading

from pagewatch.domain.base import Json
from pagewatch.errors import TooLarge, Unreadable
from pagewatch.workers import worker

_WALL_SECONDS = 20
_running = threading.Semaphore(2)  # Each worker may take `worker.MAX_MEMORY`, so only two run at once.


def run_worker(module: str, file: bytes, *, damaged: Unreadable, too_much: str) -> Json:
    """What the worker in `module` makes of the file.

    `too_much` opens the error for a file that is past a limit, as in "The PDF has more than 1,000 pages".
    """
    command = [sys.executable, "-S", "-P", "-m", module]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"}
    too_large = TooLarge(
        f"{too_much}, or takes more than {worker.MAX_SECONDS} s or {worker.MAX_MEMORY >> 20} MB to read. "
        "Watch a smaller file, or the page that links to it."
    )
    try:
        with _running:
            done = subprocess.run(command, input=file, env=environment, capture_output=True, timeout=_WALL_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large from None
    if done.returncode == worker.DAMAGED:
        raise damaged
    if done.returncode == worker.TOO_LARGE or done.returncode < 0:  # A negative code is the signal that ended it.
        raise too_large
    done.check_returncode()
    return json.loads(done.stdout)
