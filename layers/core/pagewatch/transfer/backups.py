"""Write a backup to a file, and restore one from a file. Both hold one part in memory at a time."""

from __future__ import annotations

import os
import time
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pagewatch.backup.parts import Damaged, packed_part, read_parts, starts_as_backup, unpack
from pagewatch.backup.records import Begin, jobs_begun
from pagewatch.client import Client
from pagewatch.domain.backup_api import BackupRequest, PartHeader, RestoreReport, RestoreRequest
from pagewatch.domain.ids import fingerprint
from pagewatch.errors import BadRequest
from pagewatch.transfer.retrying import with_retries

RESUME_WITHIN_SECONDS = 6 * 3600
"""After a longer break a backup starts again, so that tonight's backup is not half of last night's."""

Progress = Callable[[int, int], None]


def write_backup(
    client: Client, path: Path, progress: Callable[[PartHeader], None], on_resume: Callable[[PartHeader], None]
) -> PartHeader:
    """`path` appears only once the backup is whole. Until then it is in a file beside it, from which a later call
    for the same deployment goes on. Returns the last header.
    """
    unfinished = path.with_name(f"{path.name}.{fingerprint(client.place)[:8]}.partial")
    try:
        if path.exists() and path.stat().st_size and not starts_as_backup(path):
            raise BadRequest(f"{path} is there already, and is not a backup. Choose another name, or remove it.")
        with _private_file(unfinished) as file:
            if last := _sound_start(file):
                on_resume(last)
            while last is None or last.next_cursor:
                last = _append_part(client, file, last)
                progress(last)
            os.fsync(file.fileno())
            file.seek(0)
            for _ in read_parts(file):  # Only what can be restored may take the place of an earlier backup.
                pass
        unfinished.replace(path)
    except OSError as error:
        raise BadRequest(f"Cannot write {path}: {error.strerror}.") from None
    except Damaged as error:
        raise Damaged(f"The backup was not written correctly: {error.message}. Run the command again.") from None
    finally:
        with suppress(OSError):
            if unfinished.stat().st_size == 0:
                unfinished.unlink()
    return last


def _private_file(path: Path) -> BinaryIO:
    """A file that is there already is used only if nobody else can read it."""
    with suppress(FileNotFoundError):
        found = path.lstat()
        is_private = os.name == "nt" or (found.st_uid == os.getuid() and not found.st_mode & 0o077)
        if is_private and time.time() - found.st_mtime < RESUME_WITHIN_SECONDS:
            return path.open("r+b")
        path.unlink()
    return open(path, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600))


def _sound_start(file: BinaryIO) -> PartHeader | None:
    """Cut the file after its last sound part, and return that part's header."""
    last, end = None, 0
    with suppress(Damaged):
        for part in read_parts(file):
            last, end = part.header, end + len(part.packed)
    file.seek(end)
    file.truncate()
    return last


def _append_part(client: Client, file: BinaryIO, last: PartHeader | None) -> PartHeader:
    request = BackupRequest(cursor=last.next_cursor if last else None)
    # A wrong address or a server that is off is reported at once. Only a backup that is under way waits.
    answer = with_retries(client, partial(client.backup, request))[0] if last else client.backup(request)
    file.write(b64decode(answer.part_base64))
    file.flush()
    return answer.header


@dataclass(frozen=True)
class CheckedBackup:
    file: BinaryIO
    offsets: list[int]
    last: PartHeader
    jobs: list[Begin]


def check_backup(file: BinaryIO, name: str, progress: Progress) -> CheckedBackup:
    """Read the whole file. Raises Damaged unless it is one whole backup."""
    offsets, jobs, size = [0], list[Begin](), os.fstat(file.fileno()).st_size
    try:
        for part in read_parts(file):
            offsets.append(offsets[-1] + len(part.packed))
            jobs += jobs_begun(part.records)
            progress(offsets[-1], size)
    except Damaged as error:
        raise Damaged(f"{name} cannot be restored: {error.message}. Nothing was written.") from None
    return CheckedBackup(file, offsets[:-1], part.header, jobs)


def restore_backup(
    client: Client, backup: CheckedBackup, progress: Progress, *, replace: bool = False, job_ids: Sequence[str] = ()
) -> RestoreReport:
    """Goes on from where the deployment says that the same restore stopped."""
    fields = {"last_header": backup.last, "replace": replace, "job_ids": list(job_ids) or None}
    request = RestoreRequest.from_caller(fields)
    answer = client.restore(request)
    while (number := answer.next_part) is not None:
        progress(number, len(backup.offsets))
        packed = packed_part(backup.file, backup.offsets[number])
        if unpack(packed).header.number != number:
            raise Damaged("The file has changed since it was checked. Run the command again.")
        send = partial(client.restore, request.but(part_base64=b64encode(packed).decode()))
        answer, _ = with_retries(client, send)
    return answer.report
