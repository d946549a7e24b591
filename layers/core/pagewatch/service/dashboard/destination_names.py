"""The names that destinations were given. No job is read for them."""

from __future__ import annotations

from pagewatch.domain.dashboard_api import DestinationNames, NamedDestination
from pagewatch.domain.deliveries import Receiver
from pagewatch.engine import Engine
from pagewatch.store.queries import listed


def destination_names(engine: Engine) -> DestinationNames:
    receivers = listed(engine.state, Receiver, 1000)
    named = {each.label: NamedDestination(id=each.public_id, name=each.name) for each in receivers if each.name}
    return DestinationNames(named=named)
