"""Apply the rules for addresses that act to one site, whether plain HTTP or a browser is about to ask for one."""

from __future__ import annotations

from functools import lru_cache

from pagewatch.domain.document import ActionGuard
from pagewatch.domain.request import mask_secrets
from pagewatch.errors import SiteFailed
from pagewatch.sites.actions import Action, action_in_address
from pagewatch.sites.addresses import normal_address, page_key
from pagewatch.sites.bounds import SiteBounds

LEADS_TO_ACTION = "leads_to_action"


def action_at(guard: ActionGuard, address: str) -> Action | None:
    """What a normal address seems to do, unless the job's owner has asked for it."""
    bounds = _bounds(guard)
    action = action_in_address(address, guard.has_credentials, bounds.depth if bounds.holds(address) else 0)
    return action if action and not is_asked_for(guard, address, action) else None


def is_asked_for(guard: ActionGuard, address: str, action: Action) -> bool:
    """No pattern makes a job sign out, since it could then read nothing else."""
    if page_key(address) == page_key(guard.given):
        return True
    return not action.signs_out and _bounds(guard).names(address, action.word)


def refusal(guard: ActionGuard | None, url: str) -> SiteFailed | None:
    """The error for a redirect or a frame that leads to an address that acts."""
    if not (guard and (address := normal_address(url)) and (action := action_at(guard, address))):
        return None
    message = f"It leads to {mask_secrets(address)}, which was not requested. {action.reason}"
    return SiteFailed(message, code=LEADS_TO_ACTION)


@lru_cache(maxsize=64)
def _bounds(guard: ActionGuard) -> SiteBounds:
    return SiteBounds(guard.root, guard.include)
