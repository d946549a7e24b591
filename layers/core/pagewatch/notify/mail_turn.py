"""Put the events that an e-mail address is owed into letters, and send one."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from http import HTTPStatus

from pagewatch.domain.deliveries import Attempt
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.recipients import Recipient
from pagewatch.engine import Engine
from pagewatch.mail.letter import Letter, MailFailed
from pagewatch.mail.mime import unsubscribe_by_mail
from pagewatch.notify.briefs.as_html import as_html
from pagewatch.notify.briefs.as_text import as_text
from pagewatch.notify.briefs.contents import Link, alert, brief
from pagewatch.notify.roundup import quiet_changes_note
from pagewatch.notify.send import SEND_SECONDS, Owed, Parcel, alone_and_merged, failed_attempt

MAX_ALERTS = 100
"""In one letter. The rest of a digest follows in further ones."""


def mail_parcels(owed: Sequence[Owed], quiet_changes: int) -> Iterator[Parcel]:
    """They have no body, since a letter is written only once it is known that the address wants it."""
    alone, merged = alone_and_merged(owed, for_people=True)
    yield from (Parcel([each], b"") for each in alone)
    for start in range(0, len(merged), MAX_ALERTS):
        yield Parcel(merged[start : start + MAX_ALERTS], b"", quiet_changes=0 if start else quiet_changes)


def send_mail(engine: Engine, address: str, parcel: Parcel) -> Attempt:
    """An address that has unsubscribed counts as a webhook that is gone does: its alerts are kept, and not retried."""
    now, recipient = engine.clock(), _recipient(engine, address)
    if recipient.refusal:
        return Attempt(at=now, status=HTTPStatus.GONE, error=recipient.refusal)
    try:
        engine.mail.send(address, _letter(engine, recipient, parcel), now, SEND_SECONDS)
    except MailFailed as failure:
        return Attempt(at=now, status=failure.site_status, error=failure.message)
    except Exception as cause:  # noqa: BLE001 - Even our own fault must count, or the alert is stuck unseen.
        return failed_attempt(now, cause, parcel.contents)
    return Attempt(at=now)


def _recipient(engine: Engine, address: str) -> Recipient:
    key = Recipient.key(address)
    while (stored := engine.state.get(Recipient, key)) is None:
        engine.state.commit([Recipient(job_id=key, address=address, token=secrets.token_hex(16))])
    return stored


def _letter(engine: Engine, recipient: Recipient, parcel: Parcel) -> Letter:
    events, target = [each.event for each in parcel.contents], parcel.contents[0].delivery.target
    if len(events) == 1 and (not target.digest or events[0].type == "watch.test"):
        contents = alert(events[0], target.timezone)
    else:
        contents = brief(events, target.timezone, digest=bool(target.digest))
    server = engine.public_url or engine.own_url
    unsubscribe_url = server and server.rstrip("/") + recipient.unsubscribe_path
    notes = [quiet_changes_note(parcel.quiet_changes), f"pagewatch sent this to {recipient.address}."]
    if server and not engine.public_url:
        notes.append("If the link to unsubscribe does not open from where you are, reply to this message.")
    closing_link = Link("Unsubscribe", unsubscribe_url or unsubscribe_by_mail(engine.mail.sender))
    contents = replace(contents, notes=list(filter(None, notes)), closing_link=closing_link)
    # A resend starts a new round, and must not be dropped as a copy.
    rounds = [[each.delivery.job_id, each.delivery.id, each.delivery.started_at] for each in parcel.contents]
    return Letter(fingerprint(rounds), contents.subject, as_text(contents), as_html(contents), unsubscribe_url)
