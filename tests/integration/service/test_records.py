"""Versions as records: when each was seen, its headers, the version of a day, and redlines."""

import hashlib
from base64 import b64decode

import pytest

from pagewatch.domain.document import Document
from pagewatch.domain.site_rows import PastVersion
from pagewatch.domain.time import DAY, HOUR, iso
from pagewatch.errors import BadRequest, NotFound, TooLarge
from pagewatch.service.records import redlines
from tests.support.redlines import html_lines, word_lines
from tests.support.world import START, URL, http_error, pricing


def version(world, job, **fields):
    return world.ask("version", job_id=job, **fields)["version"]


def on_day(world, day, job, page=None):
    world.now = START + day * DAY
    return world.check(job, page)


def times(content):
    return [content.get(name) for name in ("fetched_at", "last_seen_at", "replaced_at")]


def days(*numbers):
    return [None if number is None else iso(START + number * DAY) for number in numbers]


@pytest.fixture
def job(world):
    """$39 on days 0 and 2, down on day 3, and $49 on days 5 and 6."""
    job = world.create(retention_days=365)
    for day, page in ((2, None), (3, http_error(503)), (5, pricing(49)), (6, None)):
        on_day(world, day, job, page)
    return job


def test_a_version_says_when_it_was_first_and_last_seen(world, job):
    first = world.history(job)[-1]["before"]
    assert times(version(world, job, version=first)) == days(0, 2, 5)
    for day in (7, 8):
        on_day(world, day, job, http_error(503))
    assert times(version(world, job)) == days(5, 6, None)
    assert list(map(times, world.ask("page_versions", job_id=job)["versions"])) == [days(5, 6, None), days(0, 2, 5)]


def test_what_a_page_said_on_a_day(world, job):
    def said(at):
        found = version(world, job, at=at)
        return found["markdown"][-6:-3], found.get("note", "")

    assert said(iso(START + DAY)[:10]) == said(iso(START)) == ("$39", "")
    assert said(iso(START + 5 * DAY)[:10]) == said(iso(START + 5 * DAY)) == ("$49", "")
    price, note = said(iso(START + 4 * DAY)[:10])
    assert (price, days(2)[0] in note, days(5)[0] in note) == ("$39", True, True)
    with pytest.raises(NotFound, match=f"first that is kept is from {iso(START)}"):
        said(iso(START - DAY)[:10])


@pytest.mark.parametrize(
    "fields",
    [{"at": "soon"}, {"at": "2027-02-30"}, {"at": "9999-12-31"}, {"at": "2027-01-20", "version": "ver_" + "1" * 25}],
)
def test_a_time_that_names_no_version_is_refused(world, job, fields):
    with pytest.raises(BadRequest, match="at"):
        version(world, job, **fields)


def test_an_unchanged_check_is_one_write_and_no_blob(world, job, monkeypatch):
    written, commit = [], world.engine.state.commit
    monkeypatch.setattr(world.engine.state, "commit", lambda put, remove=(): written.extend(put) or commit(put, remove))
    blobs = world.engine.blobs.names(job)
    assert world.scheduled_check(job) == "unchanged"
    assert ([row.kind for row in written], world.engine.blobs.names(job)) == (["job"], blobs)
    assert version(world, job)["last_seen_at"] == iso(world.now)


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_version_that_an_edit_ended_is_still_the_record_of_its_days(world, job, is_paused):
    world.web.pages[f"{URL}/new"] = pricing(99)
    if is_paused:
        world.ask("pause", job_id=job)
    world.now = START + 9 * DAY
    world.ask("update", job_id=job, url=f"{URL}/new")
    assert times(version(world, job, at=days(6)[0])) == days(5, 6 if is_paused else 9, 9)


def test_a_day_whose_quiet_version_has_expired_gets_the_first_of_its_run(world):
    job = world.create(pricing(39, "Posted 2 hours ago"), retention_days=365, interval_seconds=86400)
    for day in range(1, 65):
        world.show(pricing(39, f"Posted {day + 2} hours ago"))
        world.tick(DAY / 1000)
    found = version(world, job, at=days(2)[0])
    assert (found["fetched_at"], "only in quiet ways" in found["note"]) == (iso(START), True)


def test_versions_that_only_history_names_are_found(world, job):
    state = world.engine.state
    state.commit(remove=state.rows(PastVersion, job, limit=10))
    on_day(world, 8, job, pricing(59))
    listed = world.ask("page_versions", job_id=job)["versions"]
    assert sorted(map(times, listed)) == [days(0, None, 5), days(5, 6, 8), days(8, 8, None)]
    assert "$39" in version(world, job, at=days(1)[0])["markdown"]


def test_a_sites_page_is_last_seen_in_the_last_round_that_read_it(world):
    start, page = "https://docs.example/", "https://docs.example/fees"
    world.web.pages |= {page: pricing(39), start + "a": "<p>About us", start + "b": "<p>Our berths"}
    job = world.create("<h1>Docs</h1><a href=fees>Fees</a> <a href=a>A</a> <a href=b>B</a>", url=start, site={})
    for hour, shown in enumerate(
        [pricing(39), pricing(39), http_error(503), http_error(503), pricing(49), pricing(49)]
    ):
        world.web.pages[page], world.now = shown, START + hour * HOUR
        world.tick()
    at = [iso(START + hour * HOUR) for hour in range(6)]
    assert times(version(world, job, page="/fees", at=at[2])) == [at[0], at[1], at[4]]
    assert times(version(world, job, page="/fees")) == [at[4], at[5], None]
    with pytest.raises(BadRequest, match="page"):
        version(world, job, at=at[2])


def test_headers_are_kept_without_cookies_or_secrets(world):
    plain = {"content-type": "text/html", "etag": '"5f2a9c81d3e4"', "www-authenticate": "Basic", "server": "quay"}
    secret = {
        "set-cookie": "id=1",
        "set-cookie2": "id=1",
        "x-echo": "token tidemark77 and lanternfish",
        "x-auth-token": "a1b2c3d4e5f6",
        "x-csrf": "anything",
        "link": "<https://shop.example/next?api_key=opensesame>; rel=next",
        "x-huge": "x" * 40_000,
    }
    page = Document(URL, pricing(39).encode(), "text/html", headers=plain | secret)
    job = world.create(page, headers={"Authorization": "Bearer tidemark77"}, cookies={"session": "lanternfish"})
    assert version(world, job)["headers"] == plain | {
        "x-echo": "token *** and ***",
        "x-auth-token": "***",
        "x-csrf": "***",
        "link": "<https://shop.example/next?api_key=***>; rel=next",
    }


def redline(world, job, format, **fields):
    before = min(each["id"] for each in world.ask("page_versions", job_id=job)["versions"])
    return world.ask("compare", job_id=job, before=before, format=format, **fields)["comparison"]


@pytest.mark.parametrize(("format", "read"), [("docx", word_lines), ("html", html_lines)])
def test_a_redline_has_both_texts(world, job, format, read):
    comparison = redline(world, job, format)
    file = b64decode(comparison["body_base64"])
    assert read(file, accept=False) == ["Pricing", "Spring sale", "Pro plan: $39/mo"]
    assert read(file, accept=True) == ["Pricing", "Spring sale", "Pro plan: $49/mo"]
    assert comparison["file_name"] == f"shop.example 2027-01-15 to 2027-01-20.{format}"


def test_a_redline_has_addresses_times_and_hashes_and_no_secret(world):
    url = f"{URL}?api_key=tidemark77tidemark"
    pages = [pricing(price, "Key tidemark77tidemark") for price in (39, 49)]
    job = world.create(pages[0], url=url)
    on_day(world, 1, job)
    world.web.pages[url] = pages[1]
    on_day(world, 2, job)
    text = b64decode(redline(world, job, "html")["body_base64"]).decode()
    facts = [f"{URL}?api_key=***", "2027-01-15 08:00:00", "2027-01-16 08:00:00", "2027-01-17 08:00:00"]
    assert all(fact in text for fact in facts + [hashlib.sha256(page.encode()).hexdigest() for page in pages])
    assert "tidemark" not in text


def test_a_redline_of_equal_versions_says_so(world):
    comparison = redline(world, world.create(), "html")
    assert not comparison["changed"]
    assert b"are the same" in b64decode(comparison["body_base64"])


def test_a_long_redline_is_shortened_and_one_that_is_still_too_long_is_refused(world, monkeypatch):
    monkeypatch.setattr(redlines, "MAX_CELLS", 50)
    clauses = "".join(f"<p>Clause {n} holds.</p>" for n in range(100))
    job = world.create(clauses)
    world.check(job, clauses.replace("50 holds", "50 is void"))
    assert b"too long to show whole" in b64decode(redline(world, job, "html")["body_base64"])
    world.check(job, clauses.replace("holds", "is void"))
    with pytest.raises(TooLarge, match="closer together"):
        redline(world, job, "docx")
