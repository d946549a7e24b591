"""Whom the browser runs as, and what it leaves behind when pagewatch is ended."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from pagewatch.errors import SiteTimedOut
from pagewatch.fetch.browser.chromium import installed_browser
from pagewatch.fetch.browser.local_renderer import LocalRenderer
from pagewatch.fetch.browser.profiles import Profile
from pagewatch.fetch.browser.rendering import RenderRequest
from tests.browser.render.visitor import Visitor
from tests.support.server import eventually
from tests.support.site import Reply

RENDERS_AND_WAITS = """
import sys
from tests.browser.render.visitor import Visitor
visitor = Visitor(sys.argv[2] or None)
print(visitor.text(sys.argv[1]), flush=True)
input()
"""


@pytest.fixture
def folder(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        monkeypatch.setattr(tempfile, "tempdir", name)
        monkeypatch.setenv("TMPDIR", name)
        yield Path(name)


def browser_users():
    processes = psutil.Process().children(recursive=True)
    return {each.uids().effective for each in processes if "--type=renderer" in " ".join(each.cmdline())}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_profile_and_no_browser(visitor, site, folder, ending):
    command = [sys.executable, "-c", RENDERS_AND_WAITS, site.put("/", "Fine"), visitor.program or ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "Fine\n"
        assert list(folder.iterdir())
        started = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        process.wait()
    eventually(lambda: not list(folder.iterdir()))
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in started))


def test_a_start_removes_only_abandoned_profiles(folder):
    in_use, abandoned = Profile(), Profile()
    abandoned._lock.close()
    (folder / "pagewatch-notes").mkdir()
    with Visitor():
        assert set(folder.iterdir()) == {in_use.folder, folder / "pagewatch-notes"}
    in_use.remove()


def test_root_starts_the_browser_as_another_user(visitor, site, folder):
    seen = []
    site.put("/who", lambda _request: seen.append(browser_users()) or site.pages["/"])
    with Visitor(visitor.program) as own:
        own.fetch(site.put("/", "Fine<img src=/who>"))
    assert os.geteuid() == 0
    assert seen[0] == {65534}


def test_one_start_as_root_does_not_make_the_next_one_so(visitor, site, folder):
    seen = []
    site.put("/who", lambda _request: seen.append(browser_users()) or site.pages["/"])
    for mode in (0o700, 0o755):
        folder.chmod(mode)
        with Visitor(visitor.program) as own:
            own.fetch(site.put("/", "Fine<img src=/who>"))
    assert (seen[0], seen[-1]) == ({0}, {65534})


@pytest.mark.parametrize("obstacle", ["no sandbox", "only root may run it"])
def test_root_still_gets_its_page_where_it_can_give_up_less(visitor, site, folder, obstacle, caplog):
    program = folder / "browser"
    refusal = 'case "$*" in *--no-sandbox*) ;; *) echo No usable sandbox >&2; exit 1;; esac\n'
    program.write_text(f'#!/bin/sh\n{refusal}exec {shutil.which(installed_browser(visitor.program).path)} "$@"')
    program.chmod(0o755 if obstacle == "no sandbox" else 0o700)
    with Visitor(str(program)) as own:
        assert own.text(site.put("/", "Fine")) == "Fine"
    assert ("as root" in caplog.text) == (obstacle != "no sandbox")
    assert "without its sandbox" in caplog.text


@pytest.mark.parametrize("page", ["Fine", "<script>for (;;);</script>"])
def test_a_browser_can_be_ended_with_no_orphan(visitor, site, page):
    """As on Lambda, where nothing collects one."""
    installed = installed_browser(visitor.program)
    program = replace(installed, sandbox=False, leaves_no_orphans=True)
    renderer, started = LocalRenderer(lambda: program, visitor.http.connect, browsers=1), []
    before = set(psutil.Process().children(recursive=True))

    def answer(_request):
        started.extend(set(psutil.Process().children(recursive=True)) - before)
        return Reply(page)

    with suppress(SiteTimedOut):
        renderer.render(RenderRequest(url=site.put("/", answer)), 60 if page == "Fine" else 8)
    renderer.close()
    assert started
    assert not [each for each in started if each.is_running()]
