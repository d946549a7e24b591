"""Each guide's `console` blocks run in order, and print what they show. `…` stands for any output.

example.com is a site on loopback, whose pages take their next form wherever the guide has the comment `CHANGE`.
A second server on loopback stands in for AWS. The key that is made for Ana is then in ANAS_KEY.
"""

import json
import os
import re
import shlex
import subprocess
import zipfile
from pathlib import Path

import pytest

from pagewatch.cli.app import execute
from tests.support.mail_server import mail_server
from tests.support.office_files import docx
from tests.support.server import eventually, serve
from tests.support.site import Reply

GUIDES = Path(__file__).parents[2] / "docs/guides"
CHANGE = "<!-- the site changes -->"


def kettle(price, offer):
    return f"<title>Steel kettle</title><h1>Steel kettle</h1><p class=price>${price}.00</p>{offer}"


def harbour(person, fuel, pier):
    return f"<h1>Harbour</h1><p>On duty: {person}</p><p>The north pier is {pier}.</p><p class=fuel>Diesel: ${fuel}</p>"


def terms(days):
    return f"<h1>Terms</h1><p>You may cancel within {days} days.</p><p><a href=/fees.docx>Our fees</a></p>"


def fees(euros):
    return Reply(docx(f"<w:p><w:r><w:t>The late fee is {euros} euros.</w:t></w:r></w:p>"), headers={})


SOLD_OUT, FOR_SALE = "<p>Availability: Out of stock</p>", "<button>Add to cart</button>"
SITES = {
    "competitors.md": {
        "/pricing": [f"<h1>Pricing</h1><p>Pro costs ${price} a month.</p>" for price in (49, 59)],
        "/news": ["<h1>News</h1><p>We are hiring.</p>" + more for more in ("", "<p>We open an office in Lisbon.</p>")],
    },
    "compliance.md": {"/terms": [terms(30), terms(14)], "/fees.docx": [fees(20), fees(35)]},
    "moving.md": {"/terms": [terms(30), terms(14)]},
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
        if arguments[:2] == ["keys", "create"]:
            monkeypatch.setenv(f"{arguments[2].upper()}S_KEY", printed.split()[0])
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


def test_a_team_follows_competitors(follow, site, tmp_path, monkeypatch):
    with mail_server() as mailbox:
        mail = {"PAGEWATCH_SMTP_URL": mailbox.url, "PAGEWATCH_MAIL_FROM": "watch@example.org"}
        with serve(tmp_path / "server", output=subprocess.DEVNULL, **mail) as server:
            monkeypatch.setenv("PAGEWATCH_URL", server.url)
            monkeypatch.setenv("PAGEWATCH_API_KEY", server.key)
            follow("competitors.md")
            assert eventually(lambda: site.hits("/hook")) == 1
    assert "Lisbon" in (tmp_path / "week.html").read_text("utf-8")


def test_a_record_is_kept_for_compliance(follow, site, tmp_path):
    follow("compliance.md")
    assert site.hits("/hook") == 2
    with zipfile.ZipFile(tmp_path / "terms.docx") as redline:
        assert b"<w:del " in redline.read("word/document.xml")


def test_a_move_repeats_no_alert(follow, site, tmp_path, monkeypatch):
    with serve(tmp_path / "stack", output=subprocess.DEVNULL) as stack:
        monkeypatch.setenv("API_URL", stack.url)
        monkeypatch.setenv("STACK_KEY", stack.key)
        follow("moving.md")
        assert [job["name"] for job in stack.watch("list")["jobs"]] == ["Terms"]
    sent = [json.loads(request.body)["type"] for request in site.requests if request.path == "/hook"]
    assert sent == ["watch.changed", "watch.test"]
