"""Find an installed Chromium, start it with no network of its own, and end it with all its processes."""

from __future__ import annotations

import contextlib
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from pagewatch import __version__
from pagewatch.errors import NeedsBrowser
from pagewatch.fetch.browser.devtools import BrowserGone, DevTools

if TYPE_CHECKING:
    from pagewatch.fetch.browser.profiles import Profile

log = logging.getLogger(__name__)

# The headless shell comes first, because it renders for a fraction of the full browser's CPU and memory.
_PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "google-chrome-stable",
    "google-chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
)

# The browser can resolve no name, so it cannot reach this proxy or anything else by itself. Each render gets a context
# with a proxy that works. The rest closes the ways in which a page could send UDP, which no proxy would see.
_NO_NETWORK = (
    "--proxy-server=socks5://no-network.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_UNUSED_FEATURES = (
    "AutofillServerCommunication",
    "BackForwardCache",
    "HttpsUpgrades",
    "IsolateSandboxedIframes",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "Prerender2",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebRtcHideLocalIpsWithMdns",
    # The full browser would otherwise render these parts of its own window for each page, at several times its cost.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
)
_FEATURES = "EnablePortBoundCookies"
FLAGS = (
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain",
    "--hide-scrollbars",
    "--mute-audio",
    # A page that declares no encoding is read as UTF-8, as it is without a browser.
    "--blink-settings=lazyLoadEnabled=false,defaultTextEncodingName=utf-8",
    "--autoplay-policy=user-gesture-required",
    # A page's frames then share its process, where one snapshot reads them all. No other job's page is ever there.
    "--disable-site-isolation-trials",
    f"--disable-features={','.join(_UNUSED_FEATURES)}",
    f"--enable-features={_FEATURES}",
)
# With these, the browser's only other processes are those of its pages, which it does not start again when they end.
_FEW_PROCESSES = ("--in-process-gpu", f"--enable-features={_FEATURES},NetworkServiceInProcess2")
# What a page's speculation rules prefetch cannot be paused like its other requests, and may be a link that signs out.
_NO_PRELOADING = '{"net": {"network_prediction_options": 2}}'
_COLLECTING_SECONDS = 3
# Chromium reads commands on descriptor 3 and answers on 4, which subprocess cannot set up safely among threads.
_ON_PIPES = 'ulimit -c 0; exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null'
# This waits for a pipe that only pagewatch holds open, so it acts even if a signal has left pagewatch no time to.
_CLEAN_UP = 'trap "" HUP INT TERM; read -r _; kill -s KILL -- "-$0"; rm -rf "$1" || { sleep 1; rm -rf "$1"; }'
_NOBODY = 65534
_CERTIFICATES = (".pki/nssdb", ".local/share/pki/nssdb")
_LOGGED_LINES = 20
_ADDRESS = re.compile(r"https?://\S+")
# The browser inherits nothing else, as the environment holds keys.
_INHERITED = ("PATH", "LANG", "TZ", "HOME", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "SSL_CERT_FILE")


@dataclass(frozen=True)
class BrowserProgram:
    path: str
    sandbox: bool
    environment: Mapping[str, str] = field(default_factory=dict)
    leaves_no_orphans: bool = False
    """For a machine on which nothing collects them, so that they would add up to its limit on processes."""


def installed_browser(configured: str | None) -> BrowserProgram:
    """`configured` is the operator's choice, as a path or a command."""
    if os.name != "posix":
        raise NeedsBrowser(
            "The page needs a browser, which pagewatch drives only on Linux and macOS. "
            "Run `wsl --install`, and run pagewatch there."
        )
    path = next(
        filter(None, map(shutil.which, [str(Path(configured).expanduser())] if configured else _PROGRAMS)), None
    )
    if path:
        return BrowserProgram(path, sandbox=True)
    if configured:
        raise NeedsBrowser(
            f"The page needs a browser, and PAGEWATCH_BROWSER names {configured}, which is not a program. "
            f"Correct it, or unset it and run `{_install_command()}`."
        )
    raise NeedsBrowser(f"The page needs a browser, and none is installed. Run `{_install_command()}`.")


def _install_command() -> str:
    if sys.platform == "darwin":
        return "brew install --cask google-chrome"
    commands = {"dnf": "sudo dnf install chromium", "pacman": "sudo pacman -S chromium", "apk": "apk add chromium"}
    return next((line for tool, line in commands.items() if shutil.which(tool)), "sudo apt install chromium")


@dataclass(frozen=True, slots=True)
class _Confinement:
    sandbox: bool
    as_nobody: bool = False


@cache
def _warn_once(path: str, confinement: _Confinement) -> None:
    log.warning(
        "The browser %s runs %s its sandbox.", path, "without" if confinement.as_nobody else "as root and without"
    )


def start_browser(program: BrowserProgram, deadline: float) -> Chromium:
    """Root gives up what it can. A container may allow no sandbox, and a browser in root's home no other user.

    Each start tries the safest way first, so that a start that failed once does not leave later browsers less confined.
    """
    choices = [_Confinement(program.sandbox)]
    if os.geteuid() == 0:
        choices = [_Confinement(sandbox=True, as_nobody=True)] if program.sandbox else []
        choices += [_Confinement(sandbox=False, as_nobody=True), _Confinement(sandbox=False)]
    for choice in choices:
        try:
            browser = Chromium(program, choice, deadline)
        except (NeedsBrowser, OSError):
            if choice is choices[-1]:
                raise
            continue
        if program.sandbox and not choice.sandbox:
            _warn_once(program.path, choice)
        break
    return browser


class Chromium:
    """A running browser. It is ended, and its files are removed, however this process ends."""

    def __init__(self, program: BrowserProgram, confinement: _Confinement, deadline: float) -> None:
        from pagewatch.fetch.browser.profiles import Profile  # Windows lacks the locks.

        profile = Profile()
        self._log = profile.folder / "log"
        try:
            self._process = _launch(program, confinement, profile, self._log)
        except BaseException:
            profile.remove()
            raise
        cleaner = subprocess.Popen(
            ["/bin/sh", "-c", _CLEAN_UP, str(self._process.pid), profile.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )
        self.kill = weakref.finalize(self, _kill, program, self._process, cleaner, profile)
        """Ends it and removes its files. Python calls this on its way out, too."""
        assert self._process.stdin and self._process.stdout
        self.devtools = DevTools(self._process.stdin, self._process.stdout.detach())  # type: ignore[attr-defined]
        self.devtools.deadline = deadline
        self.renders = 0
        try:
            own_agent = self.devtools.call("Browser.getVersion")["userAgent"]
        except BrowserGone:
            errors = self.errors()
            self.kill()
            raise _did_not_start(program, errors) from None
        except BaseException:
            self.kill()
            raise
        self.user_agent = f"{own_agent.replace('HeadlessChrome', 'Chrome')} pagewatch/{__version__}"

    def errors(self) -> str:
        """The end of what it has written about itself. A page's own messages are left out, as they may hold secrets."""
        with contextlib.suppress(OSError):
            lines = self._log.read_text(errors="replace").splitlines()[-_LOGGED_LINES:]
            return "\n".join(_ADDRESS.sub("", line) for line in lines if ":CONSOLE" not in line)
        return ""

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def memory(self) -> int:
        """The bytes that its processes hold, apart from what they share, such as the program itself."""
        total = 0
        for process in self._processes():
            with contextlib.suppress(psutil.Error):
                used = process.memory_info()
                # macOS does not say what is shared, and there finding out what is not is quick.
                total += used.rss - used.shared if hasattr(used, "shared") else process.memory_full_info().uss
        return total

    def _processes(self) -> list[psutil.Process]:
        try:
            main = psutil.Process(self._process.pid)
            return [main, *main.children(recursive=True)]
        except psutil.Error:
            return []


def _launch(
    program: BrowserProgram, confinement: _Confinement, profile: Profile, log_file: Path
) -> subprocess.Popen[bytes]:
    files = str(profile.files)
    flags = [*FLAGS, *_NO_NETWORK, "--remote-debugging-pipe", f"--user-data-dir={files}/profile"]
    flags += _FEW_PROCESSES if program.leaves_no_orphans else []
    flags += [] if confinement.sandbox else ["--no-sandbox", "--no-zygote"]
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= {"TMPDIR": files, "XDG_CONFIG_HOME": files, "XDG_CACHE_HOME": files}
    (settings := profile.files / "profile/Default").mkdir(parents=True)
    (settings / "Preferences").write_text(_NO_PRELOADING)
    identity: dict[str, Any] = {}
    if confinement.as_nobody:
        for name in _CERTIFICATES:
            if (Path.home() / name).is_dir():
                shutil.copytree(Path.home() / name, profile.files / name)
        profile.give_to(_NOBODY, _NOBODY)
        environment["HOME"] = files
        identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
    with log_file.open("wb") as errors:
        return subprocess.Popen(
            ["/bin/sh", "-c", _ON_PIPES, Path(program.path).absolute(), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd="/",
            env=environment | dict(program.environment),
            start_new_session=True,
            **identity,
        )


def _end_children(process: subprocess.Popen[bytes]) -> None:
    """While the browser lives, it collects them."""
    until = time.monotonic() + _COLLECTING_SECONDS
    while process.poll() is None and time.monotonic() < until:
        with contextlib.suppress(psutil.Error):
            if not (children := psutil.Process(process.pid).children()):
                return
            for child in children:
                child.kill()
        time.sleep(0.01)


def _kill(
    program: BrowserProgram, process: subprocess.Popen[bytes], cleaner: subprocess.Popen[bytes], profile: Profile
) -> None:
    if program.leaves_no_orphans:
        _end_children(process)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    process.wait()
    with contextlib.suppress(ChildProcessError):
        while True:  # Where this process inherits orphans, as the first in a container does, nobody else collects them.
            os.waitpid(-process.pid, 0)
    profile.remove()
    cleaner.kill()
    cleaner.communicate()


def _did_not_start(program: BrowserProgram, errors: str) -> NeedsBrowser:
    if program.sandbox and os.geteuid() != 0 and re.search("sandbox|namespace", errors, re.IGNORECASE):
        return NeedsBrowser(
            f"The page needs a browser, and {program.path} cannot set up its sandbox here. On Debian, run "
            "`sudo apt install chromium-sandbox`. In a container, allow user namespaces."
        )
    last_line = errors.strip().rpartition("\n")[2][-200:] or "it gave no reason"
    return NeedsBrowser(
        f"The page needs a browser, and {program.path} did not start ({last_line}). Run `{_install_command()}`."
    )
