"""The inside of a worker: a process that reads one file on standard input and writes JSON, within limits.

Native readers run in a worker because a small file can take them minutes or gigabytes, or crash them. A worker
imports as little as it can, since it starts anew for each file. `run_worker.py` is the other side.
"""

import contextlib
import json
import sys
from collections.abc import Callable

MAX_SECONDS = 4
MAX_MEMORY = 384 * 2**20
MAX_OUTPUT = 48 * 2**20

# Exit codes.
DAMAGED = 3
TOO_LARGE = 4


def serve(read: Callable[[bytes], object]) -> None:
    """`read` may end the process early with one of the exit codes."""
    _limit_resources()
    try:
        answer = json.dumps(read(sys.stdin.buffer.read()), ensure_ascii=False).encode(errors="replace")
    except MemoryError:
        sys.exit(TOO_LARGE)
    if len(answer) > MAX_OUTPUT:
        sys.exit(TOO_LARGE)
    sys.stdout.buffer.write(answer)


def limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _limit_resources() -> None:
    with contextlib.suppress(ImportError, ValueError):  # Windows has no such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    limit_memory(MAX_MEMORY)
