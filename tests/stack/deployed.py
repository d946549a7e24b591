"""The real template, built and deployed by sam to MiniStack.

    with deployed() as stack:
        httpx.get(f"{stack.url}/health"), stack.key

In pytest, import the session's `stack` fixture from here into a conftest.py.
"""

import hashlib
import json
import os
import secrets
import tempfile
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from unittest import mock

import boto3
import httpx
import pytest
from botocore.config import Config

from pagewatch.domain.rows import Job
from pagewatch.domain.time import now
from pagewatch.store.dynamodb import DynamoState
from tests.stack.tools import REGION, ROOT, aws_variables, build_for_this_machine, eventually, ministack, sam

NAME = "pagewatch"


class Stack:
    def __init__(self, endpoint, build):
        self.endpoint, self.build = endpoint, build
        self.key = secrets.token_urlsafe(32)
        self._session = boto3.Session("test", "test", region_name=REGION)

    def client(self, service):
        """With the rights of the account's owner."""
        return self._session.client(service, endpoint_url=self.endpoint, config=Config(read_timeout=150))

    def deploy(self, **parameters):
        """Pages and webhooks may be on loopback."""
        hashes = hashlib.sha256(self.key.encode()).hexdigest()
        parameters = {"ApiKeyHashes": hashes, "AllowNetworks": "127.0.0.0/8", **parameters}
        sam(
            *(
                "deploy",
                "--no-progressbar",
                "-t",
                self.build / "template.yaml",
                "--config-file",
                ROOT / "samconfig.toml",
            ),
            *("--parameter-overrides", *(f"{name}={value}" for name, value in parameters.items())),
            endpoint=self.endpoint,
        )
        self._add_routes()
        # The emulator is reached over plain HTTP, which the bucket's policy rightly refuses.
        self.client("s3").delete_bucket_policy(Bucket=self.ids["Bucket"])
        # A stack's first tick stores every job again, which would make a test's check lose its race and be repeated.
        self.tick()

    @property
    def url(self):
        return f"{self.endpoint}/_aws/execute-api/{self.ids['Api']}/$default"

    @cached_property
    def ids(self):
        """Each resource's physical id, by its name in the template."""
        resources = self.client("cloudformation").describe_stack_resources(StackName=NAME)["StackResources"]
        return {resource["LogicalResourceId"]: resource["PhysicalResourceId"] for resource in resources}

    @cached_property
    def translated(self):
        """The template as plain CloudFormation."""
        body = self.client("cloudformation").get_template(StackName=NAME, TemplateStage="Processed")["TemplateBody"]
        return json.loads(body) if isinstance(body, str) else body

    def post(self, path, body):
        return httpx.post(self.url + path, json=body, headers={"Authorization": f"Bearer {self.key}"}, timeout=120)

    def watch(self, action, **fields):
        response = self.post("/v1/watch", {"action": action, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    def tick(self):
        """As the schedule does each minute. Returns the tick's report."""
        event = (ROOT / "events/tick.json").read_bytes()
        answer = self.client("lambda").invoke(FunctionName=self.ids["CheckerFunction"], Payload=event)
        report = json.load(answer["Payload"])
        assert "FunctionError" not in answer, report
        return report

    def ticking(self, condition):
        """The first true value of `condition`. Work that stays due needs a tick, and the schedule's are slow."""
        next_tick = time.monotonic()

        def look():
            nonlocal next_tick
            if not (value := condition()) and time.monotonic() >= next_tick:
                self.tick()
                next_tick = time.monotonic() + 3
            return value

        return eventually(look)

    @cached_property
    def state(self):
        """The table, for what the API does not offer, such as making a job due."""
        with self.as_default():
            return DynamoState(self.ids["Table"])

    def make_due(self, job_id):
        eventually(lambda: self.state.commit([self.state.get(Job, job_id).but(due=now() - 1)]))

    @contextmanager
    def as_default(self):
        """Clients that are made in this block talk to this stack's emulator."""
        with mock.patch.dict(os.environ, aws_variables(self.endpoint)), mock.patch("boto3.DEFAULT_SESSION", None):
            yield

    def variables(self, function):
        configuration = self.client("lambda").get_function_configuration(FunctionName=self.ids[function])
        return configuration["Environment"]["Variables"]

    def log(self):
        """Every line that the functions have written."""
        pages = self.client("logs").get_paginator("filter_log_events").paginate(logGroupName=self.ids["Logs"])
        return [line for page in pages for event in page["events"] for line in event["message"].splitlines()]

    def _add_routes(self):
        """MiniStack makes no routes from an HTTP API's OpenAPI body, so this does, from that body."""
        gateway, functions = self.client("apigatewayv2"), self.client("lambda")
        for path, methods in self.translated["Resources"]["Api"]["Properties"]["Body"]["paths"].items():
            for method, operation in methods.items():
                integration = operation["x-amazon-apigateway-integration"]
                function = integration["uri"]["Fn::Sub"].split("/functions/${")[1].partition(".")[0]
                made = gateway.create_integration(
                    ApiId=self.ids["Api"],
                    IntegrationType="AWS_PROXY",
                    IntegrationUri=functions.get_function_configuration(FunctionName=self.ids[function])["FunctionArn"],
                    PayloadFormatVersion=integration["payloadFormatVersion"],
                )
                target = f"integrations/{made['IntegrationId']}"
                gateway.create_route(ApiId=self.ids["Api"], RouteKey=f"{method.upper()} {path}", Target=target)


@contextmanager
def undeployed():
    """For a caller that must make something, such as a secret, before `deploy`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        build = build_for_this_machine(folder / "build")
        with ministack(folder) as endpoint:
            yield Stack(endpoint, build)


@contextmanager
def deployed(**parameters):
    with undeployed() as stack:
        stack.deploy(**parameters)
        yield stack


@pytest.fixture(scope="session")
def stack():
    with deployed(MailFrom="watch@example.org", MailDomains="example.org") as running:
        yield running
