"""The Chrome DevTools Protocol over a pair of pipes, on which each message is JSON followed by a zero byte."""

from __future__ import annotations

import contextlib
import itertools
import json
import queue
import threading
import time
from collections.abc import Callable
from typing import IO

from pagewatch.domain.base import Json
from pagewatch.errors import TooLarge

MAX_MESSAGE_BYTES = 96 * 2**20
WATCHDOG_SECONDS = 0.25

EventHandler = Callable[[str, Json, str | None], None]
"""Called with an event's name, its parameters and its session."""


class CommandRefused(Exception):
    """The browser answered a command with an error, often because the page has navigated meanwhile."""


class BrowserGone(Exception):
    """The browser closed its end of the pipe."""


class OutOfTime(Exception):
    """The deadline passed."""


class DevTools:
    """One thread uses it at a time. Events are handled on that thread, whenever it waits."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands = commands
        self._inbox: queue.SimpleQueue[bytes | Exception] = queue.SimpleQueue()
        self._ids = itertools.count(1)
        self._awaited: dict[int, Callable[[Json], None]] = {}
        self.deadline = 0.0
        self.on_event: EventHandler | None = None
        self.watchdog: Callable[[], None] | None = None
        """Called a few times a second during a wait, which it may end by raising."""
        self._watchdog_due = 0.0
        threading.Thread(target=self._read, args=(answers,), name="pagewatch-devtools", daemon=True).start()

    def send(self, method: str, session: str | None = None, /, **params: Json) -> int:
        """Send a command without waiting for its answer."""
        number = next(self._ids)
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        try:
            self._commands.write(json.dumps(message).encode() + b"\0")
            self._commands.flush()
        except (OSError, ValueError):
            raise BrowserGone from None
        return number

    def ask(self, then: Callable[[Json], None], method: str, session: str | None = None, /, **params: Json) -> None:
        """For event handlers, which may not wait. `then` gets the result, or None if the command is refused."""
        self._awaited[self.send(method, session, **params)] = then

    def call(self, method: str, session: str | None = None, /, **params: Json) -> Json:
        number = self.send(method, session, **params)
        while (message := self._next(self.deadline)) is None or message.get("id") != number:
            pass
        if "error" in message:
            raise CommandRefused(f"{method}: {message['error'].get('message')}")
        return message["result"]

    def pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self._next(until)

    def _next(self, until: float) -> Json:
        """The next message, or None if none comes soon."""
        now = time.monotonic()
        if now >= self.deadline:
            raise OutOfTime
        if self.watchdog and now >= self._watchdog_due:
            self._watchdog_due = now + WATCHDOG_SECONDS
            self.watchdog()
        try:
            received = self._inbox.get(timeout=max(0, min(until - now, self.deadline - now, WATCHDOG_SECONDS)))
        except queue.Empty:
            return None
        if isinstance(received, Exception):
            raise received
        message = json.loads(received.decode(errors="replace"))
        if "method" in message and self.on_event:
            self.on_event(message["method"], message.get("params", {}), message.get("sessionId"))
        elif then := self._awaited.pop(message.get("id"), None):
            then(message.get("result"))
        return message

    def _read(self, answers: IO[bytes]) -> None:
        """`answers` is unbuffered, so a read returns as soon as there is anything."""
        partial = bytearray()
        with answers, contextlib.suppress(OSError):
            while chunk := answers.read(2**16):
                *ends, rest = chunk.split(b"\0")
                for end in ends:
                    self._inbox.put(bytes(partial + end))
                    partial.clear()
                partial += rest
                if len(partial) > MAX_MESSAGE_BYTES:
                    self._inbox.put(page_too_large())
                    break
        self._inbox.put(BrowserGone())


def page_too_large() -> TooLarge:
    return TooLarge("The rendered page is too large to read. Watch a smaller page, or its API.", code="page_too_large")
