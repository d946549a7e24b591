"""Each guide's `console` blocks run in order, and print what they show. `…` stands for any output.

example.com is a site on loopback, whose pages take their next form wherever the guide has the comment `CHANGE`.
"""

import os
import re
import shlex
from pathlib import Path

import pytest

from pagewatch.cli.app import execute

GUIDES = Path(__file__).parents[2] / "docs/guides"
CHANGE = "<!-- the site changes -->"


def kettle(price, offer):
    return f"<title>Steel kettle</title><h1>Steel kettle</h1><p class=price>${price}.00</p>{offer}"


def harbour(person, fuel, pier):
    return f"<h1>Harbour</h1><p>On duty: {person}</p><p>The north pier is {pier}.</p><p class=fuel>Diesel: ${fuel}</p>"


SOLD_OUT, FOR_SALE = "<p>Availability: Out of stock</p>", "<button>Add to cart</button>"
SITES = {
    "price.md": {"/kettle": [kettle(349, SOLD_OUT), kettle(289, SOLD_OUT), kettle(289, FOR_SALE)]},
    "quieten.md": {
        "/harbour": [
            harbour("Ana", "1.80", "open"),
            harbour("Bruno", "1.80", "open"),
            harbour("Carla", "1.80", "open"),
            harbour("Dmitri", "1.95", "closed"),
        ]
    },
}


def steps(text):
    """Each command, with what it is shown to print."""
    transcript = "".join(re.findall(r"^```console\n(.*?)^```", text, re.M | re.S))
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)


@pytest.fixture
def follow(site, tmp_path, monkeypatch, capfd):
    """Commands run in this process, which is many times cheaper than a shell."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PAGEWATCH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("PAGEWATCH_ALLOW_NETWORKS", "127.0.0.0/8")
    site.put("/hook", "")

    def run(command):
        program, *arguments = shlex.split(os.path.expandvars(command), comments=True)
        if program == "export":
            for assignment in arguments:
                monkeypatch.setenv(*assignment.split("=", 1))
            return ""
        assert program == "pagewatch"
        code = execute(arguments)
        printed = "".join(capfd.readouterr())
        assert code == 0, f"{command}\n{printed}"
        return printed

    def follow(name):
        text = (GUIDES / name).read_text("utf-8").replace("https://example.com", site.url)
        for stage, part in enumerate(text.split(CHANGE)):
            for path, forms in SITES[name].items():
                site.put(path, forms[stage])
            for command, shown in steps(part):
                printed = run(command)
                pattern = ".*".join(re.escape(piece.strip()) for piece in shown.split("…"))
                assert re.match(pattern, printed, re.S), f"{command}\n{printed}"

    return follow


def test_every_guide_is_followed():
    assert {path.name for path in GUIDES.iterdir()} == {*SITES, "look.md"}  # tests/browser follows that one.


@pytest.mark.parametrize(("name", "alerts"), [("price.md", 2), ("quieten.md", 2)])
def test_a_guide_prints_what_it_shows(follow, site, name, alerts):
    follow(name)
    assert site.hits("/hook") == alerts
