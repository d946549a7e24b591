import pytest

from pagewatch.domain.keys import key_hash
from pagewatch.domain.watch_api import parse_request
from pagewatch.service.jobs.actions import watch
from pagewatch.service.team.keys import holder_of
from tests.support.aws import aws_store, mock_aws
from tests.support.world import World


@pytest.fixture(params=["sqlite", "dynamodb"])
def either(request, world, tmp_path):
    """The world, on each back end in turn."""
    if request.param == "sqlite":
        yield world
        return
    with mock_aws():
        made = World(tmp_path / "aws", aws_store())
        yield made
        made.database.close()


class Member:
    """Someone with a named key."""

    def __init__(self, world, name, role):
        self.world, self.key = world, world.ask("create_key", name=name, role=role)["key"]
        self.caller = holder_of(world.engine, key_hash(self.key))

    def ask(self, action, **fields):
        return watch(self.world.engine, parse_request({"action": action, **fields}), self.caller).plain()
