"""The dismiss command, and what a job has learnt in `show`, `history`, `export` and `import`."""

import pytest

CHEF, QUEUE = "The words in “Chef: …”", "The number in “Guests waiting: …”"


@pytest.fixture
def check(cli, site):
    """Publishes another menu, and checks the job that watches it."""

    def publish(chef="Ana", queue=1, fee=5, soup="Leek and potato"):
        lines = (f"Chef: {chef}", "007", soup, "1e3", f"Guests waiting: {queue}", "no", f"Lunch is ${fee}")
        return site.put("/menu", "<h1>Menu</h1>" + "".join(f"<p>{line}</p>" for line in lines))

    def run(**menu):
        publish(**menu)
        return cli("check Menu")

    cli(f"add {publish()} --name Menu")
    return run


def learnt(cli):
    return cli("show Menu --json").json["jobs"][0].get("dismissed", [])


def test_the_last_alert_is_dismissed_listed_and_undone(anywhere, cli, check):
    check(chef="Bruno", fee=6)
    done = cli("dismiss Menu")
    assert CHEF in done.out and "would alert again: “Lunch is $6”" in done.out and "--undo" in done.err
    assert f"{CHEF} (id {learnt(cli)[0]['id']})" in cli("show Menu").out
    quiet = check(chef="Chidi", fee=6).out
    assert quiet.startswith("quiet") and "--undo --place ID" in quiet and "--rule-off" not in quiet
    check(chef="Chidi", fee=7)
    assert CHEF in cli("dismiss Menu --undo").out
    assert check(chef="Dana", fee=7).out.startswith("changed")


def test_one_place_is_chosen_from_the_list(cli, check):
    check(chef="Bruno", queue=2)
    event = cli("history Menu --json").json["events"][0]["id"]
    check(chef="Bruno", queue=2, fee=6)
    _, queue = cli(f"dismiss Menu {event} --list --json").json["dismissal"]["places"]
    assert learnt(cli) == []
    cli(f"dismiss Menu {event} --place ' {queue['id'].upper()},'")
    assert [place["description"] for place in learnt(cli)] == [QUEUE]
    cli(f"dismiss Menu --undo --place {queue['id']}")
    assert learnt(cli) == []


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("", 6, "Nothing was learnt"),
        ("--undo", 3, "no dismissed change"),
        ("--place 12345678", 3, "--place: this change has no place 12345678. --list gives the ids."),
        ("--place ''", 2, "--place needs the id"),
        ("12345678", 2, "goes after --place"),
        ("evt_0000000099c1f0a3d29b6e4457", 3, "CHANGE: the job's history has no"),
    ],
)
def test_what_cannot_be_done_is_said_in_the_commands_words(cli, check, arguments, code, words):
    check(fee=6)
    result = cli(f"dismiss Menu {arguments}", code)
    assert words in result.out + result.err


def test_check_and_history_give_the_command_at_the_third_alert(cli, check):
    shown = [check(queue=n).out for n in (2, 3, 4)]
    assert ["pagewatch dismiss" in out for out in shown] == [False, False, True]
    command = shown[2].split("To do that: pagewatch ")[1].splitlines()[0]
    assert command in cli("history").out
    assert QUEUE in cli(command).out


def test_what_was_learnt_comes_back_whole_and_a_second_import_changes_nothing(cli, check):
    check(chef="Bruno", queue=2, soup="Cold tomato with basil")
    cli("dismiss Menu")
    before = learnt(cli)
    cli("export all.yaml")
    cli("delete Menu --yes")
    steps = [cli("import all.yaml --json").json["jobs"][0]["action"] for _ in range(2)]
    assert (steps, learnt(cli), len(before)) == (["create", "keep"], before, 3)
    cli("check Menu")
    assert check(chef="Chidi", queue=3, soup="Mushroom").out.startswith("quiet")


@pytest.mark.parametrize("file", ["old.yaml", "between.yaml", "old.csv"])
def test_an_older_file_takes_nothing_away(cli, check, file):
    cli("export old.yaml")
    cli("export old.csv")
    check(chef="Bruno")
    cli("dismiss Menu")
    cli("export between.yaml")
    check(chef="Bruno", queue=2)
    cli("dismiss Menu")
    before = learnt(cli)
    [step] = cli(f"import {file} --json").json["jobs"]
    assert (step["action"], learnt(cli), len(before)) == ("keep", before, 2)
    assert ("that the file lacks" in str(step.get("notes"))) == file.endswith(".yaml")


def test_a_file_gives_back_a_place_that_was_undone(cli, check):
    check(chef="Bruno")
    cli("dismiss Menu")
    cli("export all.yaml")
    cli("dismiss Menu --undo")
    assert cli("import all.yaml --json").json["jobs"][0]["changed"] == ["dismissed"]
    assert [place["description"] for place in learnt(cli)] == [CHEF]
