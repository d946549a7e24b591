"""Schemathesis against /openapi.json, through the Lambda handlers, with a web that opens no socket."""

import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from pagewatch.api.job_routes import job_routes
from pagewatch.api.openapi import openapi
from pagewatch.api.routing import lambda_api
from pagewatch.api.stateless_routes import stateless_routes
from pagewatch.domain.keys import key_hash
from tests.support.world import HOOK, URL, World, pricing

SCHEMA = schemathesis.openapi.from_dict(json.loads(openapi()))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("data"))
    handler = lambda_api(
        job_routes(world.engine, 60) + stateless_routes(lambda: world.web, lambda: None), [key_hash("key")]
    )

    def post(path, body):
        context = {"http": {"method": "POST", "path": path}, "stage": "$default"}
        event = {"version": "2.0", "rawPath": path, "requestContext": context, "body": json.dumps(body)}
        return handler(event | {"headers": {"authorization": "Bearer key"}}, None)

    yield world, post
    world.database.close()


@pytest.mark.parametrize("mode", list(GenerationMode))
@pytest.mark.parametrize("path", ["/v1/change-tracking/diff", "/v1/scrape", "/v1/watch"])
@settings(suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_request_gets_a_500(api, path, mode, data):
    world, post = api
    body = data.draw(SCHEMA[path]["POST"].as_strategy(generation_mode=mode)).body
    if isinstance(body, dict):  # Random URLs and ids would stop nearly every request at the door.
        job = world.create(notification=HOOK)
        world.show(pricing(data.draw(st.integers(1, 3))))
        real = {"url": URL, "job_id": job}
        body |= {name: value for name, value in real.items() if isinstance(body.get(name), str)}
    answer = post(path, body if isinstance(body, dict | list | str | int | float) else None)
    assert answer["statusCode"] != 500
    if answer["statusCode"] != 200:
        assert re.fullmatch("[a-z_]+", json.loads(answer["body"])["errorCode"])
