"""A process that evaluates selectors, and that can be killed. It is started for the first question, and then kept."""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class KeptWorker:
    """It answers one question at a time, and keeps the last document, since many selectors may be applied to one."""

    def __init__(self, language: str, arguments: Callable[[], list[str]]) -> None:
        """`arguments` gives those for Python that start it."""
        self._language, self._arguments = language, arguments
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._document: object = None
        atexit.register(self.stop)

    def ask(self, document: object, question: tuple[object, ...]) -> tuple[Any, float] | None:
        """The answer and the processor time that it took, or None if it took too much time or memory."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                self._process = self._start()
            process = self._process
            assert process.stdin is not None and process.stdout is not None
            try:
                pickle.dump((None if document is self._document else document, *question), process.stdin)
                process.stdin.flush()
                answer: tuple[Any, float] | None = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                answer = None
            except BaseException:  # An answer that was left unread would be taken for the next question's.
                self.stop()
                raise
            self._document = document
            if answer is None:
                self.stop()
            return answer

    def stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
        self._process = self._document = None

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-S", "-P", *self._arguments()]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        # It writes one byte when it is ready, so that a broken installation is not blamed on the selector.
        if process.stdout is None or not process.stdout.read(1):
            process.communicate()
            raise RuntimeError(
                f"The process for {self._language} could not start, and ended with status {process.returncode}."
            )
        return process
