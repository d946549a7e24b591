"""The template's table and bucket, made directly, and ways to make AWS misbehave."""

import secrets
from functools import cache
from pathlib import Path

import boto3
import yaml
from botocore.awsrequest import AWSResponse

from pagewatch.store.dynamodb import DynamoState
from pagewatch.store.s3 import S3Blobs

TEMPLATE = Path(__file__).parents[2] / "template.yaml"


def mock_aws():
    """The boto3 session is kept from test to test, since a new one reads each service's description again."""
    import moto

    return moto.mock_aws(config={"core": {"reset_boto3_session": False}})


@cache
def _table_of_the_template():
    table = yaml.load(TEMPLATE.read_text(), yaml.BaseLoader)["Resources"]["Table"]["Properties"]
    del table["PointInTimeRecoverySpecification"]
    return table


def aws_store():
    """A new table, keyed and indexed as the template says, and a new bucket."""
    name = f"test-{secrets.token_hex(4)}"
    boto3.client("dynamodb").create_table(TableName=name, **_table_of_the_template())
    boto3.client("s3").create_bucket(Bucket=name)
    return DynamoState(name), S3Blobs(name)


def record_calls(client):
    """A list that grows by (operation, parameters) with each call."""
    calls = []
    client.meta.events.register("provide-client-params", lambda params, model, **_: calls.append((model.name, params)))
    return calls


def answer_with(client, operation, *answers):
    """The next calls of that operation get these (status, JSON body) answers, and reach no service."""
    waiting = list(answers)

    def answer(**_):
        if not waiting:
            return None
        status, body = waiting.pop(0)
        response = AWSResponse("", status, {}, None)
        parsed = body | {"ResponseMetadata": {"HTTPStatusCode": status}}
        return response, parsed

    client.meta.events.register(f"before-call.*.{operation}", answer)


def lose_first_answer(client, meanwhile=lambda: None):
    """The next call takes effect, and botocore then sends it again, as it does after a time-out."""

    def again(**_):
        client.meta.events.unregister("needs-retry.dynamodb", again)
        meanwhile()
        return 0

    client.meta.events.register_first("needs-retry.dynamodb", again)
