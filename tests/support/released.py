"""What a released format stored, opened by the present code. Never edit or regenerate the fixtures."""

import base64
import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from pagewatch.scheduler.status import Timekeeper
from tests.support.aws import aws_store, mock_aws
from tests.support.world import World

FIXTURES = Path(__file__).parents[1] / "fixtures"
BACK_ENDS = ["sqlite", "aws"]


@contextmanager
def opened(fixture, back_end, folder):
    """A world with the fixture's data, two minutes after it was stored."""
    stored = json.loads((FIXTURES / f"{fixture}.json").read_text())
    if back_end == "sqlite":
        with closing(sqlite3.connect(folder / "pagewatch.db")) as db:
            db.executescript((FIXTURES / f"{fixture}.sql").read_text("utf-8"))
        yield _started(World(folder), stored["now"])
        return
    with mock_aws():
        state, blobs = aws_store()
        for item in stored["items"]:
            data = {"B": base64.b64decode(item["data"]["B"])}
            state._client.put_item(TableName=state._table, Item=item | {"data": data})
        for job_id, name, data in stored["blobs"]:
            blobs.put(job_id, name, base64.b64decode(data))
        yield _started(World(folder, (state, blobs)), stored["now"])


def _started(world, stored_at):
    world.now = stored_at + 120_000
    Timekeeper(world.engine).note_tick({})
    return world
