"""A second import changes nothing, an import keeps what it does not mention, and a dry run foretells it."""

import pytest

PAGE = "<h1>Shop</h1><main>Open every day from nine to five.</main>"


def settings(cli):
    state = {"staleness_seconds", "last_check_at"}
    return [{name: job[name] for name in job.keys() - state} for job in cli("list --json").json["jobs"]]


@pytest.mark.parametrize("name", ["", "--name Rival"])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("jobs: [{name: Mine, url: URL}]", ""),
        ("jobs: [URL]", "--name Mine"),
        ("jobs: [{url: URL, tags: [new], headers: {B: 2}, cookies: {b: 2}, ignore: {patterns: [x]}}]", ""),
        ("defaults: {every: 1d}\njobs: [{name: One, url: URL}, {name: Two, url: URL}]", "--tag new"),
        ("name,url\nMine,URL", "--notify URL/other --digest daily"),
        ("name: Mine\nurl: URL\nheaders: {B: 2}\nfilter: [grepi: x]", ""),
        ('<DL><DT><H3>Work</H3><DL><DT><A HREF="URL">Mine</A></DL></DL>', ""),
        ("URL", "--step wait=1s"),
    ],
)
def test_a_job_that_an_entry_only_resembles_loses_nothing(cli, site, folder, name, content, options):
    url = site.put("/p", PAGE)
    cli(f"add {url} {name} --tag rivals --keep 365 --notify {url}/hook --header A:1 --cookie a=1 --ignore nav")
    cli("pause --all")
    [before] = settings(cli)
    (folder / "file").write_text(content.replace("URL", url))
    cli(f"import file {options.replace('URL', url)}")
    first = settings(cli)
    again = cli(f"import file {options.replace('URL', url)} --json").json["jobs"]
    assert ({step["action"] for step in again} - {"keep", "reapply"}, settings(cli)) == (set(), first)
    [job] = [job for job in first if job["id"] == before["id"]]
    assert (job["status"], job["retention_days"], job["ignore"]["selectors"]) == ("paused", 365, ["nav"])
    assert ("rivals" in job["tags"], "A" in job["headers"], "a" in job["cookies"]) == (True, True, True)
    assert before["notification"] in str(job["notification"])


def test_an_entry_renames_a_job_that_has_nothing_more(cli, site, folder):
    for name in ("Old", "New"):
        (folder / "file").write_text(f"jobs: [{{name: {name}, url: {site.put('/p', PAGE)}, tags: [a]}}]")
        cli("import file")
    assert [job["name"] for job in settings(cli)] == ["New"]


FAULTS = {
    "cron: 61 * * * *": "cron",
    "cron: 0 9 * * *, timezone: Mars/Olympus": "timezone",
    "notification: 'channel:nowhere'": "channel",
    "notification: [{url: 'URL/hook', digest: often}]": "digest",
    "proxy: nowhere": "proxy",
    "goal: anything": "goal",
    "schema: product, conditions: [{field: prise, below: 3}]": "prise",
    "steps: [{click: 'a[['}]": "steps",
    "method: POST, body: 'day={{ today }}'": "template",
}


@pytest.mark.parametrize("exists", [False, True])
def test_a_dry_run_refuses_what_the_import_refuses_and_stores_nothing(anywhere, cli, site, folder, exists):
    url = site.put("/p", PAGE)
    faults = FAULTS | ({"site: true": "site"} if exists else {})

    def write(extras):
        entries = [f"- {{name: n{n}, url: '{url}?n={n}', {extra}}}" for n, extra in enumerate(extras)]
        (folder / "file").write_text("\n".join(["jobs:", *entries]).replace("URL", url))

    if exists:
        write([""] * (len(faults) + 1))
        cli("import file")
    write([*faults, "paused: true, tags: [fine]"])
    before = [(job["id"], job["status"], job.get("tags")) for job in settings(cli)]
    foretold = cli("import file --dry-run --json", code=6).json["jobs"]
    assert [(job["id"], job["status"], job.get("tags")) for job in settings(cli)] == before
    done = cli("import file --json", code=6).json["jobs"]
    assert [(step["action"], step.get("notes")) for step in foretold] == [(s["action"], s.get("notes")) for s in done]
    assert [named in step["notes"][0] for step, named in zip(done, faults.values(), strict=False)] == [True] * len(
        faults
    )


def test_a_dry_run_says_which_addresses_this_machine_would_refuse(cli, site, folder, monkeypatch):
    monkeypatch.delenv("PAGEWATCH_ALLOW_NETWORKS")
    (folder / "file").write_text(site.url)
    assert "would skip it" in cli("import file --dry-run").out
    assert "PAGEWATCH_ALLOW_NETWORKS" in cli("import file", code=6).out
