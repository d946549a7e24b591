"""The pages that need no key: a shared change, and unsubscribing. A secret in the address admits to each."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from urllib.parse import parse_qs

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from pagewatch.api.routing import Route, request_body
from pagewatch.engine import Engine
from pagewatch.errors import NotFound

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex, nofollow",
}


def public_routes(engine: Engine) -> list[Route]:
    """Each page's code is imported when it is asked for, so that other requests do not wait for it to load."""

    def shared(_: BaseProxyEvent, job_id: str, event_id: str, token: str) -> Response[str]:
        from pagewatch.service.public.share import shared_page

        return _page(lambda: shared_page(engine, job_id, event_id, token))

    def ask(_: BaseProxyEvent, name: str) -> Response[str]:
        from pagewatch.service.public.subscription import subscription_page

        return _page(lambda: subscription_page(engine, name))

    def change(event: BaseProxyEvent, name: str) -> Response[str]:
        """A mail program's own button posts here too (RFC 8058), in either encoding of a form."""
        from pagewatch.service.public.subscription import RESUBSCRIBE_FIELD, change_subscription

        wants_mail = RESUBSCRIBE_FIELD in parse_qs(request_body(event)[:200].decode(errors="replace"))
        return _page(lambda: change_subscription(engine, name, wants_mail=wants_mail))

    return [
        Route("GET", "/shared/<job_id>/<event_id>/<token>", shared),
        Route("GET", "/unsubscribe/<name>", ask),
        Route("POST", "/unsubscribe/<name>", change),
    ]


def _page(make: Callable[[], str]) -> Response[str]:
    from pagewatch.notify.briefs.as_html import POLICY, document, heading

    try:
        status, page = 200, make()
    except NotFound as error:
        title = "This link does not work"
        status, page = error.status, document(title, f"{heading(title)}<p>{escape(error.message)}</p>")
    policy = f"{POLICY}; form-action 'self'; frame-ancestors 'none'"
    return Response(status, "text/html; charset=utf-8", page, _HEADERS | {"Content-Security-Policy": policy})
