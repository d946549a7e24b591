"""`pagewatch serve` as a real process: keys, limits, isolation, and surviving a kill."""

import json
import socket
import sqlite3
import stat
import threading
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from standardwebhooks import Webhook

from pagewatch.api.routing import MAX_REQUEST_BYTES
from pagewatch.notify.deliver import LEASE
from tests.support.server import eventually, serve
from tests.support.site import Reply
from tests.support.world import pricing

DIFF = "/v1/change-tracking/diff"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("data")) as running:
        yield running


def create(server, url, **settings):
    return server.watch("create", url=url, interval_seconds=3600, **settings)


def test_a_change_arrives_as_a_signed_webhook_and_in_the_feed(server, site):
    made = create(server, site.put("/page", pricing(39)), notification=site.put("/hook", ""))
    site.put("/page", pricing(49))
    report = server.check(made["job"]["id"])
    post = site.posts.get(timeout=20)
    assert Webhook(made["webhook_secret"]).verify(post.body, post.headers) == report

    path = server.watch("feed")["feed_path"]
    for address in (path, f"{path}&job_id={made['job']['id']}"):
        feed = httpx.get(f"{server.url}/{address}", trust_env=False)
        assert "$49/mo" in "".join(ET.fromstring(feed.content).itertext())
    as_key = {"Authorization": f"Bearer {path.partition('=')[2]}"}
    assert server.http.post("/v1/watch", json={"action": "list"}, headers=as_key).status_code == 401
    server.watch("feed", rotate=True)
    assert server.http.get(path).status_code == 401


@pytest.mark.parametrize("path", [DIFF, "/v1/scrape", "/v1/watch"])
@pytest.mark.parametrize("authorization", [b"", b"Bearer", b"Bearer wrong", b"Basic abc", b"Bearer \xff\xfe"])
def test_every_v1_route_needs_the_key(server, path, authorization):
    answer = server.http.post(path, json={}, headers={"Authorization": authorization})
    assert (answer.status_code, answer.json()["errorCode"]) == (401, "unauthorized")


@pytest.mark.parametrize("path", [DIFF, "/v1/scrape", "/v1/watch"])
@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000, b'{"action":"\\ud800"}', b'{"a":NaN}'])
def test_a_malformed_body_is_a_400(server, path, body):
    answer = server.http.post(path, content=body)
    assert (answer.status_code, answer.json()["success"]) == (400, False)


def test_a_byte_order_mark_is_no_fault(server):
    assert server.http.post("/v1/watch", content='{"action": "list"}'.encode("utf-8-sig")).status_code == 200


def test_unknown_routes_and_files_are_a_404_in_the_contracts_shape(server):
    for path in ("/nothing", "/v1/watch", "/static/..%2Fsettings.py", "/static/none.js"):
        assert server.http.get(path).json()["errorCode"] == "not_found"


def test_too_much_in_or_out_is_a_413_that_says_what_to_do(server):
    assert server.http.post(DIFF, content=b" " * (MAX_REQUEST_BYTES + 1)).status_code == 413
    old, new = ("\n".join(f"{word * 40} {n}" for n in range(12_000)) for word in ("old", "new"))
    answer = server.post(DIFF, {"previous": {"markdown": old}, "current": {"markdown": new * 2}})
    assert answer.status_code == 413
    assert "section by section" in answer.json()["error"]


def test_concurrent_requests_never_see_each_other(server):
    def tag(number):
        body = {"current": {"markdown": str(number)}, "tag": str(number)}
        key = {"Authorization": "Bearer wrong"} if number % 3 == 0 else {}
        return server.http.post(DIFF, json=body, headers=key).json().get("data", {}).get("tag")

    with ThreadPoolExecutor(24) as pool:
        assert list(pool.map(tag, range(300))) == [str(n) if n % 3 else None for n in range(300)]


def test_slow_fetches_do_not_stall_other_requests(server, site):
    release = threading.Event()
    slow = site.put("/slow", lambda _: (release.wait(15), Reply(pricing(1)))[1])
    with ThreadPoolExecutor(40) as pool:
        waiting = [pool.submit(server.post, "/v1/scrape", {"url": slow}) for _ in range(40)]
        eventually(lambda: site.hits("/slow") == 40)
        assert server.post("/v1/scrape", {"url": site.put("/quick", pricing(2))}).status_code == 200
        assert not any(future.done() for future in waiting)
        release.set()


def test_racing_checks_all_answer_and_give_one_change(server, site):
    job = create(server, site.put("/page", pricing(39)))["job"]["id"]
    site.put("/page", pricing(49))
    with ThreadPoolExecutor(12) as pool:
        assert sum(report["changed"] for report in pool.map(server.check, [job] * 12)) == 1


def test_the_server_listens_on_loopback_only(server):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", httpx.URL(server.url).port))


def test_what_a_killed_server_owed_is_delivered_after_a_restart(site, tmp_path):
    hook = site.put("/hook", Reply(delay=60))
    with serve(tmp_path) as server:
        job = create(server, site.put("/page", pricing(39)), notification=hook)["job"]["id"]
        site.put("/page", pricing(49))
        server.check(job)
        cut_off = site.posts.get(timeout=20)
    site.put("/hook", "")
    with closing(sqlite3.connect(tmp_path / "pagewatch.db")) as db, db:  # As if the lease's minute had passed.
        sooner = "json_set(data, '$.row.busy_until', json_extract(data, '$.row.busy_until') - :lease)"
        db.execute(f"UPDATE rows SET data = {sooner} WHERE kind = 'destination'", {"lease": LEASE})
    with serve(tmp_path):
        again = site.posts.get(timeout=20)
    assert (again.body, again.headers["webhook-id"]) == (cut_off.body, cut_off.headers["webhook-id"])
    assert LEASE <= 60_000


def test_without_a_key_the_server_makes_one_and_keeps_it_private(tmp_path):
    keys = []
    for _ in range(2):
        with (tmp_path / "log").open("w") as log, serve(tmp_path / "data", output=log, PAGEWATCH_API_KEY="") as server:
            keys.append((tmp_path / "data/api-key").read_text())
            assert server.post("/v1/watch", {"action": "list"}).status_code == 401
            server.http.headers["Authorization"] = f"Bearer {keys[0]}"
            assert server.watch("list")["jobs"] == []
    assert keys[1] in (tmp_path / "log").read_text()
    assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "data").iterdir()} == {0o600}


def test_logs_and_errors_hold_no_secret(site, tmp_path):
    with (tmp_path / "log").open("w") as log, serve(tmp_path, output=log) as server:
        page = site.put("/page", Reply("no", 500)).replace("//", "//ada:hunter2@")
        hook = site.put("/hunter2", Reply("hunter2", 500))
        job = create(server, page, headers={"X-Token": "hunter2"}, notification=hook)["job"]["id"]
        answers = [server.check(job), server.check(job), server.post("/v1/scrape", {"url": page}).text]
        eventually(lambda: server.watch("history", job_id=job)["events"][0]["deliveries"][0]["attempts"])
        answers += [server.watch("history", job_id=job), server.http.get("/feed.atom?token=hunter2").text]
        answers += [server.post("/v1/watch", {"action": "create", "url": "http://a:hunter2@b:x"}).text]
    written = json.dumps(answers) + (tmp_path / "log").read_text()
    assert "hunter2" not in written
    assert server.key not in written


def test_its_own_key_stays_out_of_the_journal(tmp_path):
    log = tmp_path / "log"
    with log.open("w") as output:
        stream = f"{log.stat().st_dev}:{log.stat().st_ino}"
        with serve(tmp_path / "data", output=output, PAGEWATCH_API_KEY="", JOURNAL_STREAM=stream):
            key_file = tmp_path / "data/api-key"
    assert str(key_file) in log.read_text()
    assert key_file.read_text() not in log.read_text()
