"""Every action and route has a role in domain/roles.py, and that table names nothing else."""

from pagewatch.api.job_routes import job_routes
from pagewatch.api.stateless_routes import stateless_routes
from pagewatch.domain.roles import DASHBOARD_ROLES, ROUTE_ROLES, WATCH_ACCESS
from pagewatch.domain.watch_api import ACTIONS
from pagewatch.service.dashboard import dashboard_actions


def test_every_action_has_a_role():
    assert set(WATCH_ACCESS) == set(ACTIONS)


def test_every_dashboard_action_has_a_role():
    assert set(DASHBOARD_ROLES) == {*dashboard_actions._ACTIONS, *dashboard_actions._ACTIONS_OF_A_KEY}


def test_every_route_has_a_role():
    routes = job_routes(None, 60) + stateless_routes(None, None)
    assert set(ROUTE_ROLES) == {f"{route.method} {route.path}" for route in routes}


def test_every_route_of_the_api_needs_a_key():
    assert [route for route, role in ROUTE_ROLES.items() if " /v1/" in route and role == "no key"] == []
