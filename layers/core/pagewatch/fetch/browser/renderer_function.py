"""The handler of the renderer function, which brings its own Chromium."""

from __future__ import annotations

import io
import json
import socket
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import brotli  # type: ignore[import-untyped]

import pagewatch
from pagewatch.domain.base import Json
from pagewatch.errors import NeedsBrowser, PagewatchError
from pagewatch.fetch.browser.chromium import BrowserProgram
from pagewatch.fetch.browser.lambda_payloads import error_answer, rendering_answer
from pagewatch.fetch.browser.local_renderer import LocalRenderer
from pagewatch.fetch.browser.rendering import RenderRequest
from pagewatch.fetch.http.http_client import HttpClient
from pagewatch.fetch.http.proxies import DEFAULT_PROXY, Proxies
from pagewatch.settings import Settings

LONGEST_RENDER_SECONDS = 55
"""The function's own timeout is 60 s."""

_PACKED = Path(pagewatch.__file__).parents[2] / "chromium"
_FONTS = """<fontconfig>
<dir>{folder}/fonts</dir><dir>{packed}/fonts</dir><cachedir>{folder}/font-cache</cachedir>
<match><edit name="family" mode="append_last"><string>Open Sans</string></edit></match>
</fontconfig>"""
"""Open Sans stands in for any font that a page names. The others are for the characters that it lacks."""


def renderer_function() -> Callable[[Json, object], Json]:
    networks = Settings.from_environment().allow_networks
    program = unpack_browser(_PACKED, Path(tempfile.gettempdir()) / "pagewatch-chromium")

    def connect(host: str, port: int, timeout: float, proxy: str | None) -> socket.socket:
        """This function cannot read the operator's proxies, so a request holds its proxy's URL in place of a name."""
        proxies = Proxies(lambda: json.dumps({DEFAULT_PROXY: proxy}) if proxy else "")
        return HttpClient(networks, proxies=proxies).connect(host, port, timeout)

    renderer = LocalRenderer(lambda: program, connect, browsers=1)

    def handler(event: Json, _context: object) -> Json:
        timeout = min(event.get("deadline", float("inf")) - time.time(), LONGEST_RENDER_SECONDS)
        try:
            return rendering_answer(renderer.render(RenderRequest.from_caller(event["request"]), timeout))
        except NeedsBrowser:
            raise  # That is no page's fault, so it goes to the log and sets off the function's alarm.
        except PagewatchError as error:
            return error_answer(error)
        finally:
            # There is no sandbox here, so nothing that one page could have taken over may meet the next.
            renderer.close()

    return handler


def unpack_browser(packed: Path, folder: Path) -> BrowserProgram:
    """`packed` holds the files of npm's @sparticuz/chromium, which unpacked would not fit in a layer."""
    folder.mkdir(exist_ok=True)
    for archive in packed.glob("*.tar.br"):
        with tarfile.open(fileobj=io.BytesIO(brotli.decompress(archive.read_bytes()))) as files:
            files.extractall(folder, filter="data")
    program = folder / "chromium"
    program.unlink(missing_ok=True)
    program.write_bytes(brotli.decompress((packed / "chromium.br").read_bytes()))
    program.chmod(0o755)
    (folder / "fonts.conf").write_text(_FONTS.format(folder=folder, packed=packed))
    environment = {"HOME": str(folder), "FONTCONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder / "lib")}
    return BrowserProgram(str(program), sandbox=False, environment=environment, leaves_no_orphans=True)
