"""The folders in which browsers keep their files. Each is locked for as long as the process that made it lives."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

_PREFIX = "pagewatch-"
_LOCK = "browser.lock"


class Profile:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        unnamed = self.folder / "lock"
        self._lock = unnamed.open("wb")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        unnamed.rename(self.folder / _LOCK)  # Only now can another process take the folder for a browser's.
        self.files = self.folder / "b"
        """The browser's part of the folder. Its name is short, because Chromium puts a socket in it."""
        self.files.mkdir(mode=0o700)

    def give_to(self, user: int, group: int) -> None:
        self.folder.chmod(0o711)
        for path in [*self.files.rglob("*"), self.files]:
            os.chown(path, user, group, follow_symlinks=False)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.close()


def remove_abandoned_profiles() -> None:
    """Those that a pagewatch of this user left behind, as when the machine lost power."""
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError):
            if path.parent.lstat().st_uid == os.geteuid():
                with path.open("rb") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path.parent, ignore_errors=True)
