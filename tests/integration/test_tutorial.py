"""The tutorial prints what it shows, the cron recipe survives a failure, and every error code is explained."""

import ast
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import eventually, free_port, serve
from tests.support.site import Reply

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


def written_file(page, language):
    """The last file that the page's examples write with `cat`."""
    return re.findall(r"<<'END'\n(.*?)^END$", "".join(fenced(page, language)), re.M | re.S)[-1]


def test_the_tutorial_prints_what_it_shows(tmp_path):
    port, folder = free_port(), tmp_path / "pagewatch-practice"
    folder.mkdir()
    transcript = "".join(fenced("tutorial.md", "console")).replace(":8000", f":{port}")
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M)
    shop_source = written_file("tutorial.md", "sh").replace("8000", str(port))
    environment = os.environ | {"HOME": str(tmp_path), "PATH": PATH, "PYTHONUTF8": "1"}

    with subprocess.Popen(
        [sys.executable, "-c", shop_source], cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as shop:
        try:
            eventually(lambda: is_listening(port))
            script = "\necho NEXT STEP\n".join(command for command, _ in steps)
            done = subprocess.run(
                ["bash", "-ec", f"exec 2>&1\n{script}"], env=environment, capture_output=True, encoding="utf-8"
            )
        finally:
            shop.kill()
        alerts = shop.stdout.read()

    assert done.returncode == 0, done.stdout
    for (command, shown), printed in zip(steps, done.stdout.split("NEXT STEP\n"), strict=True):
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("…"))
        assert re.match(pattern, printed, re.S), f"{command}\n{printed}"
    assert alerts == "ALERT watch.test \n" + "".join(fenced("tutorial.md", "text"))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="the recipe uses curl and jq")
def test_the_cron_recipe_keeps_its_snapshot_through_failures(site, tmp_path):
    script, snapshot = written_file("migrating.md", "bash"), tmp_path / "snapshot.json"

    def check(reply, **overrides):
        site.put("/pricing", reply)
        settings = {"PATH": PATH, "PAGEWATCH_URL": server.url, "PAGEWATCH_API_KEY": server.key, "no_proxy": "*"}
        done = subprocess.run(
            ["bash", "-c", script, "check-page.sh", f"{site.url}/pricing", snapshot],
            env=os.environ | settings | overrides,
            capture_output=True,
            text=True,
        )
        return done.returncode == 0, done.stdout

    with serve(tmp_path) as server:
        assert check("<h1>Pricing</h1><p>Pro: $39</p>") == (True, "")
        saved = snapshot.read_text()

        assert check(Reply("Down", status=503)) == (False, "")
        assert check("") == (False, "")
        assert check("<h1>Pricing</h1><p>Pro: $49</p>", PAGEWATCH_API_KEY="wrong") == (False, "")
        assert snapshot.read_text() == saved

        assert check("<h1>Pricing</h1><p>Pro: $49</p>") == (
            True,
            "@@ -1,3 +1,3 @@\n # Pricing\n \n-Pro: $39\n+Pro: $49\n",
        )
        assert check("<h1>Pricing</h1><p>Pro: $49</p>") == (True, "")


def codes_in_the_source():
    """Each text that is given as `code` or `error_code`, directly or through a constant, or that names a wall."""
    trees = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "layers/core/pagewatch").rglob("*.py")]
    constants, given = {}, []
    for node in (node for tree in trees for node in ast.walk(tree)):
        match node:
            case ast.Assign(targets=[ast.Name(id="code")]) | ast.keyword(arg="code" | "error_code"):
                given += [node.value.body, node.value.orelse] if isinstance(node.value, ast.IfExp) else [node.value]
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))) if name.isupper():
                constants[name] = text
            case ast.Call(func=ast.Name(id="Wall"), args=[code, *_]):
                given.append(code)
    values = (constants.get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None) for node in given)
    return {value for value in values if value and isinstance(value, str)}


def test_troubleshooting_explains_every_error_code_and_no_other():
    tables = (ROOT / "docs/troubleshooting.md").read_text("utf-8").partition("\n## Error codes\n")[2]
    first_cells = re.findall(r"^\| (`.*?) \|", tables, re.M)
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == codes_in_the_source()
