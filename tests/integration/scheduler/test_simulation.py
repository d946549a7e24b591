"""Nothing is lost or invented under faults, and the simulation notices when the commit order is broken."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.simulation import simulate


def test_every_committed_change_arrives_under_one_id(tmp_path, monkeypatch):
    monkeypatch.setattr("pagewatch.notify.send.MAX_UNMERGED", 1)
    seen = simulate(range(300), tmp_path)
    calls = ("get", "rows", "commit", "due", "listing", "put", "__call__", "fetch", "post", "send")
    assert [call for call in calls for side in ("before", "after") if not seen[f"crash {side} {call}"]] == []
    assert min(seen["changes"] / 50, seen["stale"], seen["retrying"], seen["deletes"]) >= 10
    assert min(seen["digests"], seen["throttled"], seen["waiting"], seen["merged"]) >= 5


def with_commit(engine, commit):
    reads = {name: getattr(engine.state, name) for name in ("get", "rows", "due", "listing")}
    return replace(engine, state=SimpleNamespace(commit=commit, **reads))


def in_two_steps(job_first):
    def sabotage(engine):
        def commit(put=(), remove=()):
            if len(put) < 2 or put[1].kind != "entry":
                return engine.state.commit(put, remove)
            first, second = (put[:1], put[1:]) if job_first else (put[1:], put[:1])
            return (done := engine.state.commit(first)) and (rest := engine.state.commit(second)) and done + rest

        return with_commit(engine, commit)

    return sabotage


def blobs_last(engine):
    held = []

    def commit(put=(), remove=()):
        written = engine.state.commit(put, remove)
        while held:
            engine.blobs.put(*held.pop())
        return written

    blobs = SimpleNamespace(put=lambda *blob: held.append(blob), get=engine.blobs.get)
    blobs.names, blobs.delete = engine.blobs.names, engine.blobs.delete
    return replace(with_commit(engine, commit), blobs=blobs)


@pytest.mark.parametrize(
    ("sabotage", "finding"),
    [
        (in_two_steps(True), "not delivered"),
        (in_two_steps(False), "not checked again"),  # The store refuses a second event with the stray one's id.
        (blobs_last, "without its blob"),
    ],
    ids=["baseline before alert", "alert before baseline", "state before blobs"],
)
def test_a_broken_commit_order_is_caught(tmp_path, sabotage, finding):
    with pytest.raises(AssertionError, match=finding):
        simulate(range(300), tmp_path, sabotage=sabotage)
