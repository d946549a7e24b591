"""The commands keys, audit and review, and history's search."""

import pytest

from tests.support.world import pricing


@pytest.mark.usefixtures("anywhere")
def test_review_search_and_audit(cli, site):
    cli(f"add {site.put('/plans', pricing(39))} --name Plans")
    for news in ("Closed in May", "Closed for good"):
        site.put("/plans", pricing(39, news))
        cli("check Plans")
    shown = cli("review Plans --handled --note 'Sent to \x1b[2Jlegal.'").out
    assert all(part in shown for part in ("handled by", "Sent to ␛[2Jlegal.", "for good"))
    assert "note by" in cli("history Plans").out
    assert [len(cli(f"history {options} --json").json["events"]) for options in ("--unhandled", "Plans --handled")] == [
        1,
        1,
    ]
    assert "for good" not in cli("history --unhandled --search closed").out
    assert "No event matches" in cli("history Plans --search june").err
    assert "--search takes" in cli("history --search ' '", code=2).err
    assert "Give --handled" in cli("review Plans", code=2).err
    assert "CHANGE: " in cli("review Plans evt_0000000099 --handled", code=3).err
    assert "CHANGE: give it whole, as pagewatch gave it" in cli("review Plans evt_00 --handled", code=2).err

    job = cli("list --json").json["jobs"][0]["id"]
    cli("delete Plans --yes")
    assert [entry["action"] for entry in cli(f"audit {job} --json").json["entries"]] == ["delete", "review", "create"]
    latest = cli("audit -n 1")
    assert ("delete" in latest.out, "/plans" in latest.out, "raise --limit" in latest.err) == (True, True, True)


def test_the_log_of_a_deleted_job_is_found_by_its_address_or_short_id(cli, site):
    url = site.put("/plans", pricing(39))

    def add_and_delete():
        cli(f"add {url} --name Plans")
        short_id = cli("list").out.splitlines()[1].split()[0]
        cli("delete Plans --yes")
        return short_id

    first = add_and_delete()
    for reference in (first, url, url.removeprefix("http://")):
        assert [entry["action"] for entry in cli(f"audit {reference} --json").json["entries"]] == ["delete", "create"]
    assert "by its URL or id" in cli("audit Plans", code=3).err
    second = add_and_delete()
    assert all(part in cli(f"audit {url}", code=2).err for part in (first, second))


def test_a_key_is_made_used_and_revoked(cli, api, monkeypatch):
    monkeypatch.setenv("PAGEWATCH_URL", api.url)
    monkeypatch.setenv("PAGEWATCH_API_KEY", api.key)
    key = cli("keys create 'Ana Lee' --role Viewer").out.strip()
    assert "NAME: there is a key" in cli("keys create 'ana lee' --role admin", code=2).err
    assert cli("keys").out.splitlines()[1].split()[:3] == ["Ana", "Lee", "viewer"]

    monkeypatch.setenv("PAGEWATCH_API_KEY", key)
    cli("list")
    assert "has the role viewer" in cli("add https://example.com/", code=5).err
    assert "POST /v1/backup needs an admin's key" in cli("backup all", code=5).err

    monkeypatch.setenv("PAGEWATCH_API_KEY", api.key)
    assert "Revoked" in cli("keys revoke 'Ana Lee'").out
    assert cli("keys --json").json == {"keys": []}
