"""A file in version control as the one record of what is watched: import --prune and --check."""

import pytest


@pytest.fixture
def write(cli, site, folder):
    """Begins with the jobs A and B, imported from the file."""
    for path in "abc":
        site.put(f"/{path}", f"<h1>Page {path}</h1><p>Open every day.</p>")

    def write(*entries):
        (folder / "jobs.yaml").write_text(f"jobs: [{', '.join(entries)}]".replace("URL", site.url))

    write(A, B)
    cli("import jobs.yaml")
    return write


A, B, C = (f"{{name: {name.upper()}, url: URL/{name}}}" for name in "abc")


def names(cli):
    return sorted(job["name"] for job in cli("list --json").json["jobs"])


def test_prune_deletes_what_the_file_lacks_once_confirmed(cli, anywhere, write):
    write(A, C)
    assert "delete 1 job" in cli("import jobs.yaml --prune", 2).err
    assert "1 to delete" in cli("import jobs.yaml --prune --dry-run").out
    assert names(cli) == ["A", "B"]
    assert "1 deleted" in cli("import jobs.yaml --prune --yes").out
    assert names(cli) == ["A", "C"]
    cli("import jobs.yaml --check")


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([A, "{name: B, url: URL/b, evry: 1d}"], "skipped"),
        ([A, "{name: C, url: URL/c, notification: [{channel: none}]}"], "skipped"),
        ([A, "{name: B, url: URL/c}"], "has its name"),
        ([], "no jobs at all"),
    ],
)
def test_a_slip_in_the_file_deletes_no_history(cli, write, entries, reason):
    before = {job["id"] for job in cli("list --json").json["jobs"]}
    write(*entries)
    assert reason in cli("import jobs.yaml --prune --yes", 6).out
    assert before <= {job["id"] for job in cli("list --json").json["jobs"]}


def test_with_a_tag_only_jobs_with_that_tag_belong_to_the_file(cli, write):
    cli("edit B --tag Git")
    write(C)
    cli("import jobs.yaml --prune --yes --tag git")
    assert names(cli) == ["A", "C"]
    cli("import jobs.yaml --check --tag git")


@pytest.mark.parametrize("drift", ["edit A --every 2d", "pause A", "delete A", "add URL/c --name C"])
def test_check_fails_on_any_drift_and_changes_nothing(cli, write, site, drift):
    assert cli("import jobs.yaml --check --json").json["drift"] is False
    cli(drift.replace("URL", site.url))
    before = cli("export").out
    assert "differ" in cli("import jobs.yaml --check --prune --yes", 1).out
    assert cli("export").out == before


def test_check_sees_a_setting_that_an_unnamed_entry_lacks(cli, site, folder):
    url = site.put("/a", "<h1>Page</h1><p>Open every day.</p>")
    (folder / "jobs.yaml").write_text(f"jobs: [{{url: {url}}}]")
    cli("import jobs.yaml"), cli("import jobs.yaml --check")
    cli(f"edit {url} --keep 400")
    assert "retention_days" in cli("import jobs.yaml --check", 1).out
