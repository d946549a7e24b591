"""One suite for every back end. tests/stack/test_store_on_ministack.py runs it a third time."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.event import Event
from pagewatch.domain.job import JobSettings, Target
from pagewatch.domain.rows import HistoryEntry, Job, Sweep, status_label, tag_label, url_position
from pagewatch.errors import StoreFailed
from pagewatch.store import format
from pagewatch.store.protocols import MAX_WRITES
from pagewatch.store.sqlite import Database, SqliteBlobs, SqliteState
from tests.support.aws import aws_store, mock_aws


def job(job_id="job_a", url="https://example.com/", *, name=None, tags=(), **fields):
    settings = JobSettings(url=url, interval_seconds=60, name=name, tags=list(tags))
    return Job(job_id=job_id, settings=settings, secret="whsec_x", created_at=1, anchor=1, **fields)


def entry(number, job_id="job_a", type="watch.changed", note=None):
    id = f"evt_{number:04d}"
    event = Event(type=type, id=id, job_id=job_id, url="https://example.com/", checked_at="now", note=note)
    return HistoryEntry(job_id=job_id, id=id, at=number, event=event)


def delivery(id, due):
    return Delivery(job_id="job_a", id=id, due=due, target=Target(url="https://hooks.example/x"), started_at=0)


def put_all(state, rows):
    for row in rows:
        assert state.commit([row])


def every_page(state, kind, **options):
    pages, after = [], None
    while True:
        rows, after = state.listing(kind, after=after, **options)
        pages.append([row.id or row.job_id for row in rows])
        if after is None:
            return pages


class Rows:
    def test_a_listing_can_end_at_a_position_and_keep_to_some_jobs(self, state):
        put_all(state, [entry(number, f"job_{number % 2}") for number in range(1, 8)])
        bounds = {"after": f"{7:015d}", "until": f"{2:015d}", "descending": True}
        assert [row.at for row in state.listing(HistoryEntry, limit=9, **bounds)[0]] == [6, 5, 4, 3, 2]
        rows, more = state.listing(HistoryEntry, limit=2, job_ids={"job_0"}, **bounds)
        assert ([row.at for row in rows], bool(more)) == ([6, 4], True)

    def test_a_row_comes_back_as_written_with_a_new_revision(self, state):
        new = job(url="https://例え.jp/ü?q=𝄞", name='"quoted"\n\u2028', due=5)
        [written] = state.commit([new])
        assert written.revision
        assert state.get(Job, "job_a") == written == new.but(revision=written.revision)

    def test_kinds_and_jobs_do_not_mix(self, state):
        put_all(state, [job(), entry(1), entry(1, "job_ab"), delivery("evt_0001.t", 1)])
        assert state.get(Sweep, "job_a") is None
        assert state.get(HistoryEntry, "job_a", "evt_0002") is None
        assert [(row.job_id, row.id) for row in state.rows(HistoryEntry, "job_a", limit=9)] == [("job_a", "evt_0001")]

    def test_a_write_needs_the_current_revision(self, state):
        [first] = state.commit([job()])
        assert state.commit([job()]) is None
        [second] = state.commit([first.but(failures=1)])
        assert state.commit([first.but(failures=2)]) is None
        assert state.commit(remove=[first]) is None
        assert state.get(Job, "job_a") == second

    def test_a_removed_row_is_not_brought_back(self, state):
        [old] = state.commit([job()])
        assert state.commit(remove=[old]) == []
        assert state.commit(remove=[old]) is None
        assert state.commit([old]) is None
        assert state.commit([job()])
        assert state.commit([old]) is None

    @pytest.mark.parametrize("spoiled", ["put", "new", "remove"])
    def test_a_commit_is_all_or_nothing(self, state, spoiled):
        before = state.commit([job(), entry(1), entry(2)])
        changed = before[0].but(failures=1, revision="old" if spoiled == "put" else before[0].revision)
        removed = before[1].but(revision="old") if spoiled == "remove" else before[1]
        assert state.commit([changed, entry(2 if spoiled == "new" else 3)], [removed]) is None
        assert [state.get(Job, "job_a"), *state.rows(HistoryEntry, "job_a", limit=9)] == before

    def test_a_commit_takes_from_no_rows_to_the_limit(self, state):
        assert state.commit() == []
        written = state.commit([entry(number) for number in range(MAX_WRITES)])
        assert state.rows(HistoryEntry, "job_a", limit=999) == written
        assert state.commit(remove=written) == []
        assert state.rows(HistoryEntry, "job_a", limit=999) == []

    @pytest.mark.parametrize(
        ("options", "numbers"),
        [
            ({"limit": 2}, [0, 1]),
            ({"limit": 2, "descending": True}, [4, 3]),
            ({"limit": 9, "low": "evt_0001", "high": "evt_0003"}, [1, 2, 3]),
            ({"limit": 9, "high": "evt_0001", "descending": True}, [1, 0]),
            ({"limit": 9, "low": "evt_0003", "high": "evt_0001"}, []),
        ],
    )
    def test_rows_by_range(self, state, options, numbers):
        put_all(state, map(entry, range(5)))
        assert [row.at for row in state.rows(HistoryEntry, "job_a", **options)] == numbers

    def test_rows_are_not_cut_short_by_their_size(self, state):
        note = random.Random(1).randbytes(250_000).hex()
        put_all(state, [entry(number, note=note) for number in range(6)])
        assert [row.at for row in state.rows(HistoryEntry, "job_a", limit=9)] == list(range(6))

    def test_a_newer_format_is_refused(self, state, monkeypatch):
        with monkeypatch.context() as later:
            later.setattr(format, "FORMAT", format.FORMAT + 1)
            state.commit([job()])
        with pytest.raises(StoreFailed, match="Upgrade"):
            state.get(Job, "job_a")


class Indexes:
    def test_due_is_oldest_first_then_by_job(self, state):
        times = random.Random(1).choices([0, 9, 10, 1000, 1001, 1_800_000_000_000], k=40)
        jobs = [job(f"job_{number}", f"https://h{number}.example/", due=at) for number, at in enumerate(times)]
        put_all(state, jobs)
        owed = sorted((row.owed for row in jobs if row.due <= 1000), key=lambda due: (due.at, due.job_id))
        assert list(state.due(Job, 1000)) == owed

    def test_due_follows_each_write(self, state):
        [row] = state.commit([job(due=5)])
        [row] = state.commit([row.but(due=50)])
        assert list(state.due(Job, 49)) == []
        assert list(state.due(Job, 50)) == [row.owed]
        state.commit([row.but(due=None)])
        assert list(state.due(Job, 99)) == []

    def test_due_keeps_kinds_apart_and_leaves_out_a_watchers_jobs(self, state):
        rows = [job(due=1, watcher="w1"), delivery("evt_1.a", 2), delivery("evt_1.b", 2), Sweep(job_id="job_a", due=3)]
        put_all(state, rows)
        assert list(state.due(Job, 9)) == []
        assert [*state.due(Delivery, 9), *state.due(Sweep, 9)] == [row.owed for row in rows[1:]]

    def test_listing_pages_in_both_directions(self, state):
        put_all(state, [job(name, f"https://{name}.example/") for name in "dbca"])
        assert every_page(state, Job, limit=2) == [["a", "b"], ["c", "d"]]
        assert every_page(state, Job, limit=3, descending=True) == [["d", "c", "b"], ["a"]]

    def test_listing_goes_on_after_a_row_that_has_gone(self, state):
        put_all(state, [job(name, f"https://{name}.example/") for name in "abc"])
        first, after = state.listing(Job, limit=1)
        state.commit(remove=first)
        assert [row.job_id for row in state.listing(Job, limit=9, after=after)[0]] == ["b", "c"]

    def test_listing_by_prefix(self, state):
        urls = {"a": "https://x.example/p", "b": "https://x.example/page", "c": "http://www.x.example/p"}
        put_all(state, [job(job_id, url) for job_id, url in urls.items()])
        assert every_page(state, Job, limit=1, prefix=url_position(urls["a"])) == [["a"], ["c"]]

    def test_listing_by_labels(self, state):
        put_all(state, [job("a", name="Straße 100%", tags=["shop"]), job("b", tags=["shops"], paused=True), job("c")])
        searches = {
            ("strasse", "100%"): ["a"],
            (tag_label("Shop"),): ["a"],
            ("shop", status_label("paused")): ["b"],
            ("shop", "nowhere"): [],
        }
        for words, found in searches.items():
            assert every_page(state, Job, limit=9, containing=words) == [found]
        assert every_page(state, Job, limit=1, containing=[status_label("active")]) == [["a"], ["c"]]
        assert [job_id for job_id, _ in state.labels(Job, [status_label("active")])] == ["a", "c"]
        assert [job_id for job_id, _ in state.labels(Job, ["shop"], [status_label("paused")])] == ["a"]
        assert every_page(state, Job, limit=1, without=[status_label("paused")]) == [["a"], ["c"]]
        assert every_page(state, Job, limit=9, containing=["shop"], without=["strasse", "nowhere"]) == [["b"]]

    def test_positions_come_from_the_index_alone(self, state):
        entries = [entry(1), entry(2, "job_b"), entry(3), entry(4, type="watch.test"), entry(5)]
        put_all(state, entries)
        first, second, third, _, last = ((one.position, one.job_id) for one in entries)
        assert state.positions(HistoryEntry, first[0], last[0], limit=9) == [first, second, third]
        assert state.positions(HistoryEntry, "0", last[0], limit=2, descending=True) == [third, second]
        assert state.positions(HistoryEntry, "0", "9", limit=9, job_ids={"job_b"}) == [second]
        assert state.positions(HistoryEntry, "0", "9", limit=9, job_ids=set()) == []

    def test_only_listed_rows_are_listed(self, state):
        put_all(state, [entry(1), entry(2, type="watch.test"), entry(3, "job_b"), job()])
        assert every_page(state, HistoryEntry, limit=9, descending=True) == [["evt_0003", "evt_0001"]]

    def test_a_long_listing(self, state):
        put_all(state, map(entry, range(130)))
        assert [len(page) for page in every_page(state, HistoryEntry, limit=120)] == [120, 10]

    @pytest.mark.parametrize(("after", "found"), [("", 1), ("a" * 2000, 1), ("𝄞" * 2000, 0), ("\U0010ffff" * 2, 0)])
    def test_any_text_is_a_position(self, state, after, found):
        put_all(state, [job("𝄞" * 64, f"https://b.example/{'𝄞' * 3900}", due=1)])
        assert len(state.listing(Job, limit=9, after=after)[0]) == found
        assert len(state.listing(Job, limit=9, after=after, descending=True)[0]) == 1 - found


class Everything:
    def test_every_job_id_is_found_once_even_if_the_last_has_gone_since(self, state, monkeypatch):
        monkeypatch.setattr("pagewatch.store.dynamodb._SCAN_PAGE", 2)
        ids = [f"job_{letter}" for letter in "abcde"]
        put_all(state, [entry(number, job_id) for job_id in ids for number in range(3)])
        found = []
        while owners := state.owners(found[-1] if found else None):
            found += owners
            if len(found) % 2:
                state.commit(remove=state.rows(HistoryEntry, found[-1], limit=9))
        assert sorted(found) == ids

    def test_a_job_s_rows_of_all_kinds_are_read_in_descending_order(self, state):
        put_all(state, [job(), entry(1), entry(2), entry(3, "job_b"), delivery("evt_0001.a", 5), Sweep(job_id="job_a")])
        first = state.contents("job_a", limit=2)
        rest = state.contents("job_a", limit=9, before=first[-1][:2])
        assert [f"{row.kind} {row.id}" for row in first + rest] == [
            *("sweep ", "job ", "entry evt_0002", "entry evt_0001", "delivery evt_0001.a")
        ]
        assert format.decode_row(Job, first[1].text) == state.get(Job, "job_a")

    def test_blobs_are_named_a_few_at_a_time(self, blobs):
        for job_id, name in (("job_a", "c"), ("job_a", "a"), ("job_a", "b"), ("job_ab", "d")):
            blobs.put(job_id, name, b"x")
        pages = [list(blobs.sizes_after("job_a", after, limit=2).items()) for after in ("", "b", "c")]
        assert pages == [[("a", 1), ("b", 1)], [("c", 1)], []]


class BlobsOfJobs:
    def test_blobs_come_back_whole(self, blobs):
        data = random.Random(1).randbytes(2_000_000)
        blobs.put("job_a", "one", data)
        assert blobs.get("job_a", "one") == data
        assert blobs.get("job_a", "two") is None

    def test_blobs_are_named_and_deleted_by_job(self, blobs):
        for job_id, name in [("job_a", "one"), ("job_a", "two"), ("job_ab", "one")]:
            blobs.put(job_id, name, b"x")
        blobs.delete("job_a", [])
        blobs.delete("job_a", [*map(str, range(1000)), "one"])
        assert [blobs.names(job_id) for job_id in ("job_a", "job_ab", "job_c")] == [["two"], ["one"], []]


class Store(Rows, Indexes, Everything, BlobsOfJobs):
    @pytest.fixture
    def state(self, back_end):
        return back_end[0]

    @pytest.fixture
    def blobs(self, back_end):
        return back_end[1]


def race(writers):
    line = threading.Barrier(len(writers))

    def run(writer):
        line.wait()
        return writer()

    with ThreadPoolExecutor(len(writers)) as pool:
        return list(pool.map(run, writers))


class Races:
    """Not for moto, whose transactions are not atomic."""

    def test_of_a_hundred_creates_one_wins(self, state):
        results = race([lambda: state.commit([job()])] * 100)
        assert [result for result in results if result] == [[state.get(Job, "job_a")]]

    def test_of_racing_changes_edits_and_deletes_one_wins(self, state):
        for number in range(15):
            [row] = state.commit([job(f"job_{number}")])
            commits = [([row.but(sequence=n), entry(n, row.job_id)], []) for n in range(4)]
            commits += [([row.but(paused=True)], []), ([], [row])]
            random.Random(number).shuffle(commits)
            results = race([lambda commit=commit: state.commit(*commit) for commit in commits])
            [won] = [result for result in results if result is not None]
            assert [*state.rows(Job, row.job_id, limit=9), *state.rows(HistoryEntry, row.job_id, limit=9)] == won


class TestSqlite(Store, Races):
    @pytest.fixture
    def back_end(self, tmp_path):
        with closing(Database(tmp_path)) as database:
            yield SqliteState(database), SqliteBlobs(database)


class TestAws(Store):
    @pytest.fixture
    def back_end(self):
        with mock_aws():
            yield aws_store()
