"""The page on which a recipient stops pagewatch's e-mail, or starts it again."""

from __future__ import annotations

import hmac
import re
from html import escape

from pagewatch.domain.recipients import Recipient
from pagewatch.domain.time import Deadline
from pagewatch.engine import MAX_COMMIT_TRIES, Engine
from pagewatch.errors import Conflict, NotFound
from pagewatch.notify.briefs.as_html import document, heading
from pagewatch.notify.trouble import wake_missed
from pagewatch.service.jobs.targets_in_use import TargetsInUse

RESUBSCRIBE_FIELD = "resubscribe"
_WAKE_SECONDS = 10
_BUTTON = "padding:8px 16px;border:0;border-radius:7px;background:#0f766e;color:#fff;font:inherit;cursor:pointer"


def subscription_page(engine: Engine, name: str) -> str:
    """It only asks, because mail scanners open every link in a message."""
    recipient = _recipient(engine, name)
    if recipient.unsubscribed_at is not None:
        return _unsubscribed_page(recipient)
    question = (
        f"This stops all alerts and digests to {recipient.address}. "
        "If the message was forwarded to you and that is not your address, close this page."
    )
    return _page("Stop e-mail from pagewatch?", question, "Unsubscribe")


def change_subscription(engine: Engine, name: str, *, wants_mail: bool) -> str:
    recipient = _recipient(engine, name)
    set_subscription(engine, recipient.address, wants_mail=wants_mail)
    if not wants_mail:
        return _unsubscribed_page(recipient)
    return _page("Subscribed again", f"{recipient.address} gets alerts again, and those that it missed.", "Unsubscribe")


def set_subscription(engine: Engine, address: str, *, wants_mail: bool) -> None:
    for _ in range(MAX_COMMIT_TRIES):
        recipient = engine.state.get(Recipient, Recipient.key(address))
        if recipient is None or wants_mail == (recipient.unsubscribed_at is None):
            return
        if engine.state.commit([recipient.but(unsubscribed_at=None if wants_mail else engine.clock())]):
            if wants_mail:
                _send_what_was_missed(engine, address)
            return
    raise Conflict(f"Other requests kept changing {address}. Nothing was lost; try again.")


def _send_what_was_missed(engine: Engine, address: str) -> None:
    """What time does not allow for follows the next message that arrives there."""
    deadline = Deadline(_WAKE_SECONDS)
    for destination in TargetsInUse(engine.state).destinations():
        for target in destination.targets:
            if (target.mail or "").lower() == address.lower():
                wake_missed(engine, target.id, deadline, all_of_it=True)


def _recipient(engine: Engine, name: str) -> Recipient:
    key, token = Recipient.read_link(name)
    recipient = engine.state.get(Recipient, key) if re.fullmatch("[0-9a-f]{17,100}", name) else None
    if recipient is None or not hmac.compare_digest(recipient.token, token):
        raise NotFound("Use the whole link at the end of the message, or reply to the message.")
    return recipient


def _unsubscribed_page(recipient: Recipient) -> str:
    text = f"pagewatch sends no more e-mail to {recipient.address}. The same link can start it again."
    return _page("Unsubscribed", text, "Subscribe again", RESUBSCRIBE_FIELD)


def _page(title: str, text: str, button: str, field: str = "unsubscribe") -> str:
    form = f'<form method="post"><button name="{field}" value="yes" style="{_BUTTON}">{button}</button></form>'
    return document(title, f"{heading(title)}<p>{escape(text)}</p>{form}")
