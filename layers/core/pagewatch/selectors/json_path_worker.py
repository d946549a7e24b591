"""The process in which `json_path.py` has those paths evaluated whose filters search the document themselves."""

import faulthandler
import os
import pickle
import signal
import sys
import time

from pagewatch.errors import BadRequest, TooLarge
from pagewatch.selectors.json_path import evaluate
from pagewatch.workers import worker

_MAX_MEMORY = 1 << 30


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose end closes this one's input.
    worker.limit_memory(_MAX_MEMORY)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        (value,), paths, seconds = pickle.load(sys.stdin.buffer)
        # This timer runs outside the interpreter. It is on the wall clock, so it leaves room for a busy machine.
        faulthandler.dump_traceback_later(2 * seconds, exit=True, file=nowhere)
        began = time.process_time()
        answer: object
        try:
            answer = evaluate(paths, value, seconds), time.process_time() - began
        except (BadRequest, TooLarge) as error:
            answer = (type(error), error.message), 0
        except MemoryError:
            return
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
