"""What the commands share: the client, exit codes and common options."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from pagewatch import errors
from pagewatch.transfer.changes import edits

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.base import Struct
    from pagewatch.domain.watch_api import JobView, WatchAnswer

_NOT_FOR_TEXT = ("schema", "fields", "prompt", "records", "key", "variant", "conditions", "alert_fields", "site")


class Exit(IntEnum):
    CHANGED = 1
    BAD_INPUT = 2
    NOT_FOUND = 3
    PAGE_FAILED = 4
    SERVICE_FAILED = 5
    INCOMPLETE = 6
    INTERRUPTED = 130

    @classmethod
    def of(cls, error: errors.PagewatchError) -> Exit:
        if isinstance(error, errors.BadRequest | errors.TooLarge) or error.code == "key_exists":
            return cls.BAD_INPUT
        if isinstance(error, errors.SiteFailed | errors.Unreadable):
            return cls.PAGE_FAILED
        return cls.NOT_FOUND if isinstance(error, errors.NotFound) else cls.SERVICE_FAILED


def connect() -> Client:
    from pagewatch.client import Client

    return Client()


def act(client: Client, action: str, job: JobView, **fields: Any) -> WatchAnswer:
    return client.watch({"action": action, "job_id": job.id, **fields})


def page_text(client: Client, page: JobView | str, settings: dict[str, Any]) -> str:
    """The text that a job or a URL gives under these settings, with no fields picked out. Empty if the page fails."""
    as_text = {name: value for name, value in settings.items() if name not in _NOT_FOR_TEXT}
    request = (
        as_text | {"url": page} if isinstance(page, str) else edits(page.settings(), as_text) | {"job_id": page.id}
    )
    try:
        content = client.watch({"action": "preview", **request}).preview
    except (errors.SiteFailed, errors.Unreadable):
        return ""
    return content.markdown if content else ""


def plain(models: Sequence[Struct]) -> list[dict[str, Any]]:
    return [model.plain() for model in models]


@contextmanager
def writing(path: str) -> Iterator[BinaryIO]:
    """A file to write bytes to, or standard output for "-"."""
    if path == "-":
        if sys.stdout.isatty():
            raise click.UsageError("This is not text for a terminal. Name a file to write it to.")
        yield sys.stdout.buffer
        return
    try:
        with Path(path).expanduser().open("wb") as file:
            yield file
    except OSError as error:
        raise errors.BadRequest(f"Cannot write {path}: {error.strerror}.") from None


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
exit_code_option = click.option("--exit-code", is_flag=True, help="Exit with 1 if something changed.")
