"""The rule `per-request`: what differs between two fetches a moment apart is made anew for each request.

Such places are remembered, so that the second fetch stays rare. They are put to the test again at their next change,
and before a version is stored on their account, in case something that stays has taken the place of a quotation.
"""

from __future__ import annotations

from collections.abc import Callable

from pagewatch.check.observe import Observation
from pagewatch.domain.places import Place
from pagewatch.edits.judge import MAX_EDITS, PER_REQUEST, Verdict
from pagewatch.edits.learning import MAX_EDITS_TO_LEARN, learn_places
from pagewatch.edits.places import in_places
from pagewatch.edits.version import Version

MAX_VARYING_PLACES = 10
"""They are kept in the job's row, which each check writes."""


def is_worth_asking(verdict: Verdict) -> bool:
    """Every edit must be in doubt, and something must have taken the place of something else."""
    news = verdict.news
    came_and_went = any(edit.old is not None for edit in news) and any(edit.new is not None for edit in news)
    are_few = len(news) <= MAX_EDITS_TO_LEARN and len(verdict.edits) <= MAX_EDITS
    return came_and_went and are_few and not any(edit.is_always_news for edit in news)


class SecondFetch:
    """Holds back the edits of `verdict` that further fetches show to vary."""

    def __init__(self, verdict: Verdict, remembered: list[Place]) -> None:
        self._verdict, self._remembered = verdict, remembered
        self.places: list[Place] = []
        """Those that have been seen to vary."""
        self.as_it_was: Observation | None = None
        """A later response that reads as the stored version does. Nothing is learnt from that, since a site's servers
        may disagree for a while after it has been edited."""

    def ask(self, fetch_again: Callable[[], Observation], times: int) -> None:
        """Raises what a fetch does."""
        verdict = self._verdict
        for _ in range(times):
            again = fetch_again()
            if again.snapshot:
                self._compare(again)
            if not verdict.news:
                return

    def _compare(self, again: Observation) -> None:
        verdict, reading = self._verdict, again.reading
        assert reading
        later = Version(reading.text, lambda: reading.unmasked)
        edits = Verdict.between(verdict.new, later).edits
        if len(edits) > MAX_EDITS_TO_LEARN:
            return
        found = [place for place in self._remembered if any(in_places(edits, [place], verdict.new, later))]
        if later.text != verdict.old.text:
            unexplained = set(edits) - set(in_places(edits, found, verdict.new, later))
            found += [
                lesson.place for lesson in learn_places(edits, verdict.new, later) if unexplained & {*lesson.edits}
            ]
        self.places += found
        verdict.hold_back_places(PER_REQUEST, found)
        if verdict.news and later.text == verdict.old.text:
            self.as_it_was = again
            verdict.hold_back(PER_REQUEST, verdict.news)
