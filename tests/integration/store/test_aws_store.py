"""What DynamoDB and S3 can do that SQLite cannot: bill by size, lose answers, throttle and page."""

import random
import secrets
import zlib

import pytest

from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Baseline, Glance, HistoryEntry, Job, TrackedValue
from pagewatch.errors import StoreFailed, TooLarge
from pagewatch.store import dynamodb, items
from pagewatch.store.dynamodb import DynamoState
from pagewatch.store.s3 import S3Blobs
from tests.integration.store.test_store import entry, every_page, job, put_all
from tests.support.aws import answer_with, aws_store, lose_first_answer, mock_aws, record_calls


@pytest.fixture
def back_end(monkeypatch):
    monkeypatch.setattr(dynamodb, "_pause", lambda _: None)
    with mock_aws():
        yield aws_store()


@pytest.fixture
def state(back_end):
    return back_end[0]


def error(code, *reasons):
    return 400, {"Error": {"Code": code}, "CancellationReasons": [{"Code": reason} for reason in reasons]}


def test_an_ordinary_job_is_rewritten_by_one_plain_write_of_under_a_kilobyte(state):
    settings = JobSettings(
        url="https://www.example-shop.com/collections/outdoor/products/two-person-tent?variant=4012345678",
        name="Two-person tent",
        tags=["camping"],
        interval_seconds=3600,
        selector="main .product",
        notification=f"https://hooks.slack.com/services/T0123456789/B0123456789/{secrets.token_urlsafe(18)}",
    )
    baseline = Baseline(
        version=f"ver_1800000000000{secrets.token_hex(6)}",
        recipe_hash=secrets.token_hex(8),
        body_hash=secrets.token_hex(8),
        markup_hash=secrets.token_hex(8),
        exact_hash=secrets.token_hex(16),
        text_hash=secrets.token_hex(32),
        etag=f'W/"{secrets.token_hex(16)}"',
        last_modified="Sat, 02 Jan 2027 10:00:00 GMT",
        glance=Glance(
            title="Two-Person Lightweight Backpacking Tent | Example Shop",
            value=TrackedValue(number=249.95, currency="USD"),
        ),
    )
    times = dict.fromkeys(("created_at", "anchor", "due", "last_check_at", "last_change_at"), 1_800_000_000_000)
    secret = f"whsec_{secrets.token_urlsafe(32)}"
    new = Job(job_id=f"job_{secrets.token_hex(8)}", settings=settings, secret=secret, baseline=baseline, **times)
    calls = record_calls(state._client)
    [row] = state.commit([new])
    state.commit([row.but(due=row.due + 3_600_000, last_check_at=row.due)])

    assert [operation for operation, _ in calls] == ["PutItem", "PutItem"]
    before, after = (parameters["Item"] for _, parameters in calls)
    assert items.size(after) < 1024
    assert {name for name in after if after[name] != before[name]} == {"rev", "data", "dsk"}


def test_the_dictionary_that_stored_items_need_has_not_changed():
    assert zlib.adler32(items._USUAL_TEXT) == 449839876


def test_jobs_spread_over_the_due_index():
    shards = [items.to_item(job(f"job_{number:016x}", due=1))["dpk"]["S"] for number in range(800)]
    assert len(set(shards)) == items.SHARDS
    assert max(map(shards.count, set(shards))) < 1.5 * 800 / items.SHARDS


def test_due_reads_only_as_far_as_it_is_consumed(state, monkeypatch):
    monkeypatch.setattr(dynamodb, "_DUE_PAGE", 2)
    put_all(state, [job(f"job_{number}", due=number) for number in range(60)])
    calls = record_calls(state._client)
    dues = state.due(Job, 99)
    assert next(dues).at == 0
    assert len(calls) == items.SHARDS
    assert [due.at for due in dues] == list(range(1, 60))


def test_a_write_whose_answer_was_lost_is_won(state):
    lose_first_answer(state._client)
    [row] = state.commit([job()])
    lose_first_answer(state._client)
    [row] = state.commit([row.but(failures=1)])
    lose_first_answer(state._client)
    row, _ = state.commit([row.but(failures=2), entry(1)])
    assert state.get(Job, "job_a") == row
    lose_first_answer(state._client)
    assert state.commit(remove=[row]) == []


def test_a_lost_answer_followed_by_another_write_is_not_called_lost(state):
    [row] = state.commit([job()])
    lose_first_answer(state._client, lambda: state.commit([state.get(Job, "job_a").but(paused=True)]))
    with pytest.raises(StoreFailed, match="answer was lost"):
        state.commit([row.but(failures=1)])
    assert state.get(Job, "job_a").failures == 1


def test_a_repeated_removal_of_a_row_that_has_changed_is_lost(state):
    [old] = state.commit([job()])
    state.commit([old])
    lose_first_answer(state._client)
    assert state.commit(remove=[old]) is None


def test_conflicts_with_a_transaction_are_waited_out(state):
    answer_with(state._client, "PutItem", error("TransactionConflictException"))
    [row] = state.commit([job()])
    refusals = [
        error("TransactionCanceledException", "None", why) for why in ("TransactionConflict", "ThrottlingError")
    ]
    answer_with(state._client, "TransactWriteItems", *refusals)
    assert state.commit([row, entry(1)]) == [state.get(Job, "job_a"), state.get(HistoryEntry, "job_a", "evt_0001")]


@pytest.mark.parametrize(("reason", "said"), [("TransactionConflict", "busy"), ("ValidationError", "Canceled")])
def test_a_transaction_that_is_refused_is_not_a_lost_race(state, reason, said):
    answer_with(state._client, "TransactWriteItems", *[error("TransactionCanceledException", reason, "None")] * 9)
    with pytest.raises(StoreFailed, match=said):
        state.commit([job(), entry(1)])


def test_keys_that_a_batch_read_left_are_read_again(state):
    put_all(state, map(entry, range(3)))
    keys = [items.key("entry", "job_a", f"evt_{number:04d}") for number in (2, 1, 0)]
    left = 200, {"Responses": {}, "UnprocessedKeys": {state._table: {"Keys": keys}}}
    answer_with(state._client, "BatchGetItem", left, left)
    assert every_page(state, HistoryEntry, limit=9) == [["evt_0000", "evt_0001", "evt_0002"]]
    answer_with(state._client, "BatchGetItem", *[left] * 9)
    with pytest.raises(StoreFailed, match="throttled"):
        state.listing(HistoryEntry, limit=9)


def test_a_long_search_returns_short_pages_and_misses_nothing(state, monkeypatch):
    monkeypatch.setattr(dynamodb, "SEARCH_SECONDS", -1)
    put_all(state, [job(name, f"https://{name}.example/", name="tent" * (name in "ae") or None) for name in "abcde"])
    state._client.meta.events.register("provide-client-params.*.Query", lambda params, **_: params.update(Limit=2))
    pages = every_page(state, Job, limit=9, containing=["tent"])
    assert [page for page in pages if page] == [["a"], ["e"]]
    assert [] in pages


@pytest.mark.parametrize(("rows", "size"), [(1, 420_000), (15, 300_000)])
def test_too_much_is_refused_before_any_write(state, rows, size):
    calls = record_calls(state._client)
    with pytest.raises(TooLarge, match="400 kB"):
        state.commit([entry(number, note=random.Random(number).randbytes(size).hex()) for number in range(rows)])
    assert calls == []


def test_a_deletion_that_fails_in_part_is_a_failure(back_end):
    _, blobs = back_end
    answer_with(blobs._client, "DeleteObjects", (200, {"Errors": [{"Key": "job_a/two", "Code": "InternalError"}]}))
    with pytest.raises(StoreFailed, match="InternalError on 1 of 2"):
        blobs.delete("job_a", ["one", "two"])


@pytest.mark.parametrize(
    "call",
    [
        lambda state, _: state.get(Job, "job_a"),
        lambda state, _: state.rows(HistoryEntry, "job_a", limit=1),
        lambda state, _: state.commit([job()]),
        lambda state, _: list(state.due(Job, 1)),
        lambda state, _: state.listing(Job, limit=1),
        lambda _, blobs: blobs.put("job_a", "one", b""),
        lambda _, blobs: blobs.get("job_a", "one"),
        lambda _, blobs: blobs.names("job_a"),
        lambda _, blobs: blobs.delete("job_a", ["one"]),
    ],
)
def test_aws_errors_become_ours(back_end, call):
    with pytest.raises(StoreFailed, match=r"ResourceNotFoundException|NoSuchBucket"):
        call(DynamoState("missing"), S3Blobs("missing"))
