import gc
import os
import signal
import sys

import pytest
from hypothesis import settings

from pagewatch.scheduler.memory_limit import collect_less_often
from tests.support.site import Site

for name in [name for name in os.environ if name.startswith(("PAGEWATCH_", "AWS_"))]:
    del os.environ[name]
# Hundreds of commands run as processes of their own, and each would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# A shell's background job ignores interrupts, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.update(
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection():
    gc.disable()


def pytest_collection_finish():
    """The libraries and the tests are a million objects that stay, which each full collection would go through."""
    gc.freeze()
    gc.enable()
    collect_less_often()


@pytest.fixture
def site():
    with Site() as running:
        yield running
