"""Find the destination that a name, an e-mail address or the start of an id names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pagewatch.domain.mail_address import MAILTO
from pagewatch.errors import BadRequest, NotFound
from pagewatch.lookup.interface import Interface

if TYPE_CHECKING:
    from pagewatch.client import Client
    from pagewatch.domain.watch_api import DestinationView


def all_destinations(client: Client) -> list[DestinationView]:
    found, cursor = [], None
    while True:
        answer = client.watch({"action": "destinations", "cursor": cursor})
        found += answer.destinations or []
        if not (cursor := answer.next_cursor):
            return found


def destination_id(client: Client, reference: str, interface: Interface) -> str:
    known = all_destinations(client)
    names = (reference.casefold(), MAILTO + reference.casefold())
    named = [each.id for each in known if each.name.casefold() in names]
    ids = named or [each.id for each in known if reference and each.id.startswith(reference)]
    if not ids:
        message = f'There is no destination "{reference[:80]}". {interface.command("destinations")} lists them.'
        raise NotFound(message, code="destination_not_found")
    if len(ids) > 1:
        raise BadRequest(f'"{reference[:80]}" fits {len(ids)} destinations. Give the id of one.')
    return ids[0]
