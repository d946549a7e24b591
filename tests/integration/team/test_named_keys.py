"""Named keys, and what each role may do."""

import json
from contextlib import suppress

import pytest

from pagewatch.api.job_routes import job_routes
from pagewatch.api.routing import lambda_api
from pagewatch.api.stateless_routes import stateless_routes
from pagewatch.domain.keys import key_hash
from pagewatch.domain.roles import DASHBOARD_ROLES, WATCH_ACCESS
from pagewatch.domain.watch_api import ACTIONS
from pagewatch.errors import BadRequest, Conflict, Forbidden, NotFound, PagewatchError, TooLarge, Unauthorized
from pagewatch.service.dashboard import dashboard_actions
from pagewatch.service.jobs.atom_feed import feed
from pagewatch.service.team import keys
from tests.integration.team.conftest import Member
from tests.support.world import HOOK, URL, pricing

CONFIGURED_KEY = "pw_configured"


def post(world, path, key, body):
    """Through the routes, as API Gateway calls them."""
    routes = job_routes(world.engine, 60) + stateless_routes(lambda: world.web, lambda: None)
    event = {
        "version": "2.0",
        "rawPath": path,
        "requestContext": {"http": {"method": "POST", "path": path}, "stage": "$default"},
        "headers": {"authorization": f"Bearer {key}"},
        "body": json.dumps(body),
    }
    answer = lambda_api(routes, [key_hash(CONFIGURED_KEY)]).resolve(event, None)
    return answer["statusCode"], json.loads(answer["body"]), answer["headers"]


def stored(world):
    return world.database.query("SELECT * FROM rows WHERE kind != 'read'") + world.database.query("SELECT * FROM blobs")


def test_a_key_works_from_when_it_is_made_until_it_is_revoked(either):
    ana = Member(either, "Ana Núñez", "viewer")
    status, _, headers = post(either, "/v1/watch", ana.key, {"action": "list"})
    assert (status, headers["Pagewatch-Role"], headers["Pagewatch-Key-Name"]) == (
        200,
        "viewer",
        "Ana%20N%C3%BA%C3%B1ez",
    )
    assert either.ask("keys") == {
        "keys": [{"name": "Ana Núñez", "role": "viewer", "created_at": either.now, "created_by": "local"}]
    }
    assert post(either, "/v1/watch", key_hash(ana.key), {"action": "list"})[0] == 401
    either.ask("revoke_key", name=" ana  nu\u0301n\u0303ez ")
    assert post(either, "/v1/watch", ana.key, {"action": "list"})[0] == 401
    assert post(either, "/v1/dashboard/tags", ana.key, {})[0] == 401
    assert post(either, "/v1/watch", CONFIGURED_KEY, {"action": "keys"})[:2] == (200, {"keys": []})


def test_only_the_hash_of_a_key_is_stored(world):
    key = Member(world, "Ana", "admin").key
    assert key_hash(key) in repr(stored(world))
    assert key[3:] not in repr(stored(world))


def test_a_name_stands_for_one_key(world, monkeypatch):
    Member(world, "Ana", "viewer")
    with pytest.raises(Conflict, match='there is a key "Ana"'):
        Member(world, "ANA", "admin")
    for name in ("Configured", "local", " ", "An\u202ea", "A\u200bna", "A\0"):
        with pytest.raises(BadRequest, match=r"^name: "):
            Member(world, name, "editor")
    with pytest.raises(NotFound):
        world.ask("revoke_key", name="Bo")
    with pytest.raises(BadRequest, match="operator"):
        world.ask("revoke_key", name="configured")
    monkeypatch.setattr(keys, "MAX_KEYS", 1)
    with pytest.raises(TooLarge):
        Member(world, "Bo", "viewer")
    assert [entry["subject"] for entry in world.ask("audit")["entries"]] == ["Ana (viewer)"]


@pytest.mark.parametrize(("role", "above"), [("viewer", ("editor", "admin")), ("editor", ("admin",))])
def test_all_that_is_above_a_role_is_refused_before_anything_happens(world, role, above):
    job, key = world.create(), Member(world, "Ana", role).key
    before, world.web.requests = stored(world), []
    requests = [("/v1/watch", {"action": name}) for name, access in WATCH_ACCESS.items() if access.role in above]
    requests += [(f"/v1/dashboard/{name}", {}) for name, least in DASHBOARD_ROLES.items() if least in above]
    for path, body in requests:
        status, answer, _ = post(world, path, key, body | {"job_id": job})
        assert (status, answer["errorCode"]) == (403, "forbidden"), (path, body)
    assert (stored(world), world.web.requests) == (before, [])


def test_an_action_that_lacks_a_role_needs_an_admin(world, monkeypatch):
    key = Member(world, "Ana", "editor").key
    monkeypatch.delitem(WATCH_ACCESS, "list")
    monkeypatch.delitem(DASHBOARD_ROLES, "tags")
    assert post(world, "/v1/watch", key, {"action": "list"})[0] == 403
    assert post(world, "/v1/dashboard/tags", key, {})[0] == 403


def test_diff_and_scrape_know_only_the_configured_keys(world):
    key = Member(world, "Ana", "admin").key
    for path in ("/v1/scrape", "/v1/change-tracking/diff"):
        status, answer, _ = post(world, path, key, {"url": URL})
        assert (status, "configured keys only" in answer["error"]) == (401, True)
    assert post(world, "/v1/change-tracking/diff", CONFIGURED_KEY, {"current": {"markdown": "A"}})[0] == 200


@pytest.mark.parametrize("kind", [{}, {"site": {}}, {"fields": {"plan": "#plan"}}], ids=["text", "site", "fields"])
def test_nothing_that_a_viewer_may_do_fetches_sends_stores_or_shows_a_secret(world, kind):
    url = f"{URL}?api_key=canary0in0the0query"
    secrets = {"headers": {"X-Token": "canary-header"}, "cookies": {"id": "canary-cookie"}}

    def page(price):
        return f'{pricing(price)}<!-- canary-header --><a href="{url}">This page, at {price}</a>'

    job = world.create(page(39), url=url, notification=f"{HOOK}-canary", **secrets, **kind)
    for price in (39, 49):
        world.web.pages[url] = page(price)
        while world.scheduled_check(job) in ("started", "moved"):
            pass
    world.tick(3600)
    [event] = world.history(job)
    versions = (event.get("pages") or [event])[0]
    viewer, destination = Member(world, "Ana", "viewer"), world.ask("destinations")["destinations"][0]["id"]
    needed = {"job_id": job, "event_id": event["id"], "before": versions["before"], "after": versions["after"]}
    needed |= {"version": versions["after"], "destination_id": destination}
    before, world.web.requests, world.web.posts = stored(world), [], []

    def requests(model):
        """One with only the ids, and one for each switch."""
        request = {name: value for name, value in needed.items() if name in model.model_fields}
        return [request] + [request | {name: True} for name, f in model.model_fields.items() if f.annotation is bool]

    asked = [
        ("/v1/watch", request | {"action": name})
        for name, access in WATCH_ACCESS.items()
        if access.role == "viewer"
        for request in requests(ACTIONS[name])
    ]
    tables = dashboard_actions._ACTIONS | dashboard_actions._ACTIONS_OF_A_KEY
    asked += [
        (f"/v1/dashboard/{name}", request)
        for name, role in DASHBOARD_ROLES.items()
        if role == "viewer"
        for request in requests(tables[name][0])
    ]
    statuses = []
    for path, body in asked:
        status, answer, _ = post(world, path, viewer.key, body)
        assert not any(word in json.dumps(answer) for word in ("canary", "whsec_", "body_base64")), body
        statuses.append(status)
    assert statuses.count(200) > 20
    assert max(statuses) < 500
    assert (stored(world), world.web.requests, world.web.posts) == (before, [], [])


def test_a_viewer_uses_up_no_inline_change(world):
    job = world.create()
    world.scheduled_check(job, pricing(49))
    viewer = Member(world, "Ana", "viewer")
    assert len(viewer.ask("history", job_id=job)["events"]) == 1
    with pytest.raises(Forbidden):
        viewer.ask("check", job_id=job)
    assert [event["changed"] for event in world.ask("check", job_id=job)["changes_since_last"]] == [True, False]


def test_a_viewer_gets_the_original_only_of_a_page_that_is_fetched_without_secrets(world):
    public, private = world.create(), world.create(cookies={"id": "secret"})
    viewer, editor = Member(world, "Ana", "viewer"), Member(world, "Bo", "editor")
    assert viewer.ask("version", job_id=public, raw=True)["version"]["body_base64"]
    assert editor.ask("version", job_id=private, raw=True)["version"]["body_base64"]
    assert "$39" in viewer.ask("version", job_id=private)["version"]["markdown"]
    with pytest.raises(Forbidden, match="fetched with secrets"):
        viewer.ask("version", job_id=private, raw=True)


def test_each_key_has_its_own_feed_which_ends_with_it(world):
    def works(answer):
        with suppress(Unauthorized):
            return "<feed" in feed(world.engine, answer["feed_path"].partition("=")[2], None)
        return False

    viewer, editor = Member(world, "Ana", "viewer"), Member(world, "Bo", "editor")
    feeds = [world.ask("feed"), viewer.ask("feed"), editor.ask("feed"), editor.ask("feed", rotate=True)]
    assert list(map(works, feeds)) == [True, True, False, True]
    with pytest.raises(Forbidden):
        viewer.ask("feed", rotate=True)
    world.ask("revoke_key", name="Ana")
    assert list(map(works, feeds)) == [True, False, False, True]


@pytest.mark.parametrize("job_id", ["team.keys", "team.audit"])
def test_an_editor_cannot_name_the_team_s_rows_as_a_job(world, job_id):
    editor = Member(world, "Bo", "editor")
    with pytest.raises(PagewatchError, match=r"^job_id"):
        editor.ask("delete", job_id=job_id)
