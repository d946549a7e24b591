"""History across jobs, versions by date, original bytes and WARC files."""

import hashlib
import random
import time
from datetime import datetime, timedelta

import pytest
from warcio.archiveiterator import ArchiveIterator

from pagewatch.cli.warc import write_warc
from pagewatch.domain.watch_api import Content
from tests.support.redlines import html_lines, word_lines
from tests.support.site import Reply


def terms(days, menu="About", age=5):
    return (
        f"<nav><a href='/'>Home</a> <a href='/a'>{menu}</a> <a href='/b'>Help</a></nav><main><h1>Terms of sale</h1>"
        f"<p>Goods may be returned within {days} days, if they are unused and still in the box that they came in.</p>"
        f"<p>Updated {age} minutes ago</p></main>"
    )


def day(days_ago):
    return (datetime.now().astimezone() - timedelta(days=days_ago)).date().isoformat()


@pytest.fixture
def three_versions(cli, site):
    """The job Terms, read ten days ago (30), five days ago (20) and now (14)."""
    real = time.time_ns
    for days_ago, days in ((10, 30), (5, 20), (0, 14)):
        url = site.put("/terms", terms(days))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time_ns", lambda ago=days_ago: real() - ago * 86400 * 10**9)
            cli(f"add {url} --name Terms" if days == 30 else "check Terms")


def test_history_with_no_job_covers_all_and_is_narrowed(anywhere, cli, site):
    for name, tag in (("Acme", "rivals"), ("Law", "legal")):
        cli(f"add {site.put(f'/{name}', terms(30))} --name {name} --tag {tag}")
        site.put(f"/{name}", terms(14))
        cli(f"check {name}")

    def names(options):
        return [event["name"] for event in cli(f"history {options} --json").json["events"]]

    assert names("") == ["Law", "Acme"]
    assert names("--since 7d --tag rivals") == ["Acme"]
    assert names("--until 1d") == names("--type failing,watch.recovered") == []
    assert ("Acme" in cli("history").out, "@@" in cli("history").out) == (True, False)
    assert "@@" in cli("history --diffs").out
    assert "older" in cli("history -n 1").err
    assert "rivlas" in cli("history --tag rivlas", code=3).err


@pytest.mark.parametrize("job", ["Terms", ""])
def test_dates_include_their_whole_day(three_versions, cli, job):
    [event] = cli(f"history {job} --since {day(5)} --until {day(5)} --json").json["events"]
    assert "+Goods may be returned within 20 days" in event["diff"]["text"]
    assert len(cli(f"history {job} --since {day(4)} --json").json["events"]) == 1


def test_quiet_changes_are_counted_and_shown_with_the_option_that_ends_their_rule(anywhere, cli, site):
    cli(f"add {site.put('/p', terms(30))} --name a")
    site.put("/p", terms(30, menu="Careers", age=9))
    cli("check a --exit-code")
    for job in ("a", ""):
        folded = cli(f"history {job}")
        assert (folded.out, "1 quiet change" in folded.err) == ("", True)
    shown = cli("history a --with-quiet").out
    assert "Careers" in shown
    assert "--scope page --rule-off " in shown
    assert cli("compare a").out == ""
    assert "Careers" in cli("compare a --exact").out

    cli(shown.partition("To be alerted: pagewatch ")[2].partition("\n")[0])
    site.put("/p", terms(30, menu="Careers", age=12))
    cli("check a --exit-code", code=1)


def test_a_date_names_the_version_in_force_at_its_end(three_versions, cli):
    for when, days in ((day(10), 30), (day(6), 30), (day(5), 20), (f"{day(3)} 12:00", 20), ("today", 14)):
        assert f"within {days} days" in cli(f"snapshot Terms {when}").out
    difference = cli(f"compare Terms {day(7)} {day(2)}").out
    assert "-Goods may be returned within 30" in difference
    assert "+Goods may be returned within 20" in difference


def test_a_date_before_the_first_version_is_said_to_be(three_versions, cli):
    assert f"first that is kept is from {day(10)}" in cli(f"snapshot Terms {day(11)}", code=3).err
    assert "so that one is used" in cli(f"compare Terms {day(11)} --exit-code", code=1).err
    assert "future" in cli(f"snapshot Terms {day(-2)}", code=2).err


def test_original_bytes_come_back_whole_from_their_parts(anywhere, cli, site):
    page = f"<p>Open today</p><!-- {random.Random(1).randbytes(1_700_000).hex()} -->"
    url = site.put("/p", page)
    cli(f"add {url} --name a")
    raw = cli("snapshot a --raw")
    assert raw.out == page
    assert url in raw.err
    assert hashlib.sha256(page.encode()).hexdigest() in raw.err


def test_a_version_that_was_not_rendered_has_no_screenshot(cli, site, folder):
    cli(f"add {site.put('/p', terms(30))} --name a")
    assert "--render always" in cli("snapshot a --screenshot a.jpg", code=3).err
    assert not (folder / "a.jpg").exists()


@pytest.mark.parametrize("name", ["terms.warc", "terms.warc.gz"])
def test_a_warc_file_holds_each_original_and_no_invented_headers(three_versions, cli, site, folder, name):
    cli(f"add {site.put('/other', Reply(terms(1)))}")
    assert "3 versions" in cli(f"export {name} --job Terms").err
    with (folder / name).open("rb") as file:
        _, *records = ((record, record.raw_stream.read()) for record in ArchiveIterator(file, check_digests="raise"))
    assert [body.decode() for _, body in records] == [terms(30), terms(20), terms(14)]
    first = records[0][0]
    assert (first.rec_type, first.http_headers, first.content_type) == ("resource", None, "text/html; charset=utf-8")
    assert first.rec_headers["WARC-Target-URI"] == f"{site.url}/terms"
    assert datetime.fromisoformat(first.rec_headers["WARC-Date"]).astimezone().date().isoformat() == day(10)


def test_a_warc_file_marks_rendered_versions_and_takes_no_field_from_a_site(folder):
    known = {"markdown": "", "id": "ver_1", "sha256": "0", "fetched_at": "2027-01-02T12:00:00Z"}
    rendered = Content(**known, url="https://a.example/é b", content_type="text/html\r\nX: 1", rendered=True)
    with (folder / "a.warc").open("w+b") as file:
        write_warc(file, [(rendered, b"<p>a</p>")], compressed=False)
        file.seek(0)
        _, fields = (dict(record.rec_headers.headers) for record in ArchiveIterator(file))
    assert (fields["Pagewatch-Rendered"], fields["WARC-Target-URI"]) == ("true", "https://a.example/%C3%A9%20b")
    assert "X" not in fields


def test_a_redline_is_written_in_the_format_that_its_name_gives(anywhere, cli, site, tmp_path):
    cli(f"add {site.put('/terms', terms(30))} --name Terms")
    site.put("/terms", terms(14))
    cli("check Terms")
    for name, read in (("terms.DOCX", word_lines), ("terms.html", html_lines)):
        cli(f"compare Terms --redline {tmp_path / name}")
        file = (tmp_path / name).read_bytes()
        assert "within 30 days" in read(file, accept=False)[1]
        assert "within 14 days" in read(file, accept=True)[1]
    assert "print the HTML" in cli(f"compare Terms --redline {tmp_path / 'terms.pdf'}", code=2).err


def test_a_version_shows_its_headers_and_when_it_was_seen(anywhere, cli, site):
    headers = {
        "Content-Type": "text/html",
        "Set-Cookie": "visit=lanternfish",
        "X-Visit": "is lanternfish",
        "X-Edition": "7",
    }
    cli(f"add {site.put('/terms', Reply(terms(30).encode(), headers=headers))} --name Terms")
    shown = cli("snapshot Terms today --headers")
    assert ("x-edition: 7" in shown.out, "last seen" in shown.err) == (True, True)
    assert "cookie" not in shown.out
    assert "lanternfish" not in shown.out
    assert "LAST SEEN" in cli("versions Terms").out
