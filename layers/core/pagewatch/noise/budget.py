"""A limit on the CPU time of one step, for pages that are nothing like the ones that rules are written for."""

from __future__ import annotations

import time

from pagewatch.errors import TooLarge

MAX_STEP_SECONDS = 2.5


class Budget:
    """Running out of time raises an error and never changes the text, so a busy machine cannot cause an alert."""

    def __init__(self, step: str, remedy: str) -> None:
        self._end = time.thread_time() + MAX_STEP_SECONDS
        self._step = step
        self._remedy = remedy

    def check(self) -> None:
        if time.thread_time() > self._end:
            raise TooLarge(f"{self._step} took more than {MAX_STEP_SECONDS:g} s on this page. {self._remedy}")


def rules_budget() -> Budget:
    return Budget("The noise rules", "Narrow the page with a selector.")
