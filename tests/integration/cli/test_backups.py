"""The backup and restore commands, and their files."""

import gzip
import io
import json
import os
import random
from itertools import count

import pytest

from pagewatch.backup import reading
from pagewatch.backup.parts import Damaged, read_parts
from pagewatch.client import Client

PAGE = "<h1>Terms</h1><p>Goods may be returned within {} days.</p>"


@pytest.fixture
def watched(cli, site):
    def add(name="Terms"):
        cli(f"add {site.put(f'/{name}', PAGE.format(30))} --name {name} --header X-Token:tidemark")
        site.put(f"/{name}", PAGE.format(14))
        cli(f"check {name}")

    return add


@pytest.fixture
def elsewhere(monkeypatch, folder):
    def move():
        monkeypatch.delenv("PAGEWATCH_URL", raising=False)
        monkeypatch.setenv("PAGEWATCH_DATA_DIR", str(folder / "elsewhere"))

    return move


def interrupt(monkeypatch, method, at):
    """Returns the count of calls."""
    calls, real = count(), getattr(Client, method)

    def call(client, request):
        if next(calls) == at:
            raise KeyboardInterrupt
        return real(client, request)

    monkeypatch.setattr(Client, method, call)
    return calls


def test_history_and_secrets_move_in_a_private_file(cli, anywhere, watched, elsewhere, site, folder):
    watched()
    cli("backup all")
    (folder / "all").chmod(0o644)
    history = cli("history Terms --json").json
    assert "1 job, 1 event, 2 versions" in cli("backup all").out
    assert (folder / "all").stat().st_mode & 0o777 == 0o600
    assert all(map(json.loads, gzip.decompress((folder / "all").read_bytes()).splitlines()))
    assert "Left 1 job" in cli("restore all").out

    elsewhere()
    assert "is sound" in cli("restore all --dry-run").out and not (folder / "elsewhere").exists()
    assert "Restored 1 job" in cli("restore all").out

    assert cli("history Terms --json").json == history
    cli("check Terms --exit-code")
    assert site.requests[-1].headers["x-token"] == "tidemark"


def test_a_backup_replaces_no_other_kind_of_file(cli, watched, folder):
    watched()
    cli("export jobs.yaml")
    for name in ("jobs.yaml", "data/pagewatch.db"):
        assert "is not a backup" in cli(f"backup {name}", code=2).err
    assert "match the file" in cli("import jobs.yaml --check").out

    (folder / "empty").touch()
    cli("backup empty")
    assert "Give it to `pagewatch restore`" in cli("import empty --prune --yes", code=2).err


def test_one_job_is_replaced_only_when_confirmed(cli, anywhere, watched):
    watched("Terms"), watched("Prices")
    cli("backup all")
    cli("edit Terms --every 2d"), cli("edit Prices --every 2d")
    assert "replace 1 job" in cli("restore all --job terms --replace", 2).err
    cli("restore all --job Nothing", 3)
    cli("restore all --job terms --replace --yes")
    assert {job["name"]: job["interval_seconds"] for job in cli("list --json").json["jobs"]} == {
        "Terms": 3600,
        "Prices": 172800,
    }


def test_a_backup_that_is_ahead_of_a_job_here_is_not_passed_over_in_silence(cli, watched, elsewhere):
    watched()
    cli("backup all")
    elsewhere()
    watched()
    assert "--replace" in cli("restore all", 6).out


def test_both_go_on_after_an_interruption(cli, watched, elsewhere, monkeypatch, folder):
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    watched()
    interrupt(monkeypatch, "backup", 5)
    cli("backup all", 130)
    [unfinished] = folder.glob("all*")
    assert (unfinished.suffix, unfinished.stat().st_mode & 0o777) == (".partial", 0o600)
    start = unfinished.read_bytes()
    unfinished.write_bytes(start + start[:50])  # As if the machine had stopped in mid-write.
    assert "end is missing" in cli(f"restore {unfinished}", 2).err

    assert "Going on" in cli("backup all").err
    assert (folder / "all").read_bytes().startswith(start) and not unfinished.exists()

    elsewhere()
    calls = interrupt(monkeypatch, "restore", 5)
    cli("restore all", 130)
    cli("restore all")
    assert next(calls) == len(list(read_parts(io.BytesIO((folder / "all").read_bytes())))) + 3
    assert len(cli("history Terms --json").json["events"]) == 1


def test_an_old_unfinished_backup_starts_again(cli, watched, monkeypatch, folder):
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    watched()
    interrupt(monkeypatch, "backup", 5)
    cli("backup all", 130)
    os.utime(next(folder.glob("all*")), (0, 0))
    assert "Going on" not in cli("backup all").err


def test_a_wrong_data_folder_does_not_empty_an_earlier_backup(cli, watched, elsewhere, folder):
    watched()
    cli("backup all")
    earlier = (folder / "all").read_bytes()
    elsewhere()
    assert "no data" in cli("backup all", 3).err
    assert (folder / "all").read_bytes() == earlier
    assert {path.name for path in folder.iterdir()} == {"all", "data"}


def test_a_damaged_file_is_refused_before_anything_is_written(cli, watched, elsewhere, monkeypatch, folder):
    monkeypatch.setattr(reading, "PART_BYTES", 1)
    watched()
    cli("backup all"), cli("backup other")
    elsewhere()
    whole = (folder / "all").read_bytes()
    parts, others = (
        [part.packed for part in read_parts(io.BytesIO((folder / name).read_bytes()))] for name in ("all", "other")
    )
    for damaged in (
        b"",
        b"jobs: []",
        gzip.decompress(whole),
        whole[:-1],
        whole + b"\n",
        b"".join(parts[:-1]),
        b"".join(parts[:3] + parts[4:]),
        b"".join(parts[:3] + others[3:]),
    ):
        (folder / "damaged").write_bytes(damaged)
        assert "Nothing was written" in cli("restore damaged", 2).err
    assert not (folder / "elsewhere").exists()

    for place in random.Random(1).sample(range(len(whole)), 200):
        flipped = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        with pytest.raises(Damaged):
            list(read_parts(io.BytesIO(flipped)))


def test_an_editor_s_key_is_refused(cli, api, monkeypatch, watched, folder):
    watched()
    cli("backup all")
    monkeypatch.setenv("PAGEWATCH_URL", api.url)
    monkeypatch.setenv("PAGEWATCH_API_KEY", api.watch("create_key", name="Backups", role="editor")["key"])
    assert "admin" in cli("backup stolen", 5).err and "admin" in cli("restore all", 5).err
    assert not list(folder.glob("stolen*"))
    api.watch("revoke_key", name="Backups")
