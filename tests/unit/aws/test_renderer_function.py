"""Lambda counts an error, and so sets off RendererErrorsAlarm, only where the handler raises."""

import pytest

from pagewatch.errors import NeedsBrowser
from pagewatch.fetch.browser import renderer_function
from pagewatch.fetch.browser.chromium import BrowserProgram


def test_a_browser_that_does_not_start_fails_the_function_with_its_last_words(tmp_path, monkeypatch):
    broken = tmp_path / "chromium"
    broken.write_text("#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\nexit 127\n")
    broken.chmod(0o755)
    monkeypatch.setattr(renderer_function, "unpack_browser", lambda *_: BrowserProgram(str(broken), sandbox=False))
    with pytest.raises(NeedsBrowser, match="libnss3"):
        renderer_function.renderer_function()({"request": {"url": "http://127.0.0.1/"}}, None)
