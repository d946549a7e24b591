"""Put the events that a target is owed into messages, and post one message to a webhook."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Literal
from urllib.parse import urlsplit

from pydantic_core import to_json

from pagewatch.domain.deliveries import Attempt, Delivery
from pagewatch.domain.event import Digest, Event
from pagewatch.domain.ids import fingerprint
from pagewatch.domain.job import ChatFormat, Target
from pagewatch.domain.time import SECOND
from pagewatch.domain.truncate import ALERT_BYTES, truncate
from pagewatch.engine import ChannelService, Engine, log
from pagewatch.errors import PagewatchError
from pagewatch.notify.chat import chat_payload, format_of, roundup_fits, roundup_payload
from pagewatch.notify.fitting import fitted, most_that_fit
from pagewatch.notify.message import describe, headline
from pagewatch.notify.roundup import Roundup, reading_order, roundup
from pagewatch.notify.signing import signature_headers

SEND_SECONDS = 15
MAX_UNMERGED = 3
"""A chat's backlog of more alerts than this is merged into fewer messages, which leave out the diffs."""
MAX_SIGNATURES = 100
"""A digest is signed with the secret of each job in it. This many signatures keep the header under 5 kB."""
_SMALLEST_EVENT_BYTES = 1_200
_DIGEST_OVERHEAD_BYTES = 1_000

Format = ChatFormat | Literal["json"]
Style = Format | ChannelService


@dataclass(frozen=True)
class Owed:
    """A delivery, with what it takes to send it."""

    delivery: Delivery
    event: Event
    secrets: tuple[str, ...]


@dataclass(frozen=True)
class Parcel:
    """One message, and the deliveries that it fulfils. Only a channel's has a `title` apart from its body."""

    contents: Sequence[Owed]
    body: bytes
    title: str = ""
    quiet_changes: int = 0
    fault: Exception | None = None
    """What kept the message from being made."""

    @property
    def id(self) -> str:
        return _message_id(self.contents)


def format_for(target: Target) -> Format:
    """For a webhook."""
    return target.format or format_of(str(target.url))


def is_signed_json(target: Target) -> bool:
    """Chat services, e-mail and channels check no signature, so their users need no secret."""
    return bool(target.webhook) and format_for(target) == "json"


def alone_and_merged(owed: Sequence[Owed], *, for_people: bool) -> tuple[list[Owed], list[Owed]]:
    """What gets a message of its own, and the rest in reading order. A test shows one alert, so it is never merged."""
    is_merged = any(each.delivery.target.digest for each in owed) or (for_people and len(owed) > MAX_UNMERGED)
    alone = [each for each in owed if not is_merged or each.event.type == "watch.test"]
    merged = [each for each in owed if is_merged and each.event.type != "watch.test"]
    return alone, [merged[index] for index in reading_order([each.event for each in merged], by_group=for_people)]


def parcels(style: Style, owed: Sequence[Owed], quiet_changes: int) -> Iterator[Parcel]:
    """Made as they are consumed."""
    alone, merged = alone_and_merged(owed, for_people=style != "json")
    for each in alone:
        yield _made([each], partial(_single, style, each))
    while merged:
        make = _digest if style == "json" else partial(_roundup, style)
        parcel = _made(merged, partial(make, merged, quiet_changes))
        yield parcel
        merged, quiet_changes = merged[len(parcel.contents) :], 0


def post(engine: Engine, target: Target, parcel: Parcel) -> tuple[Attempt, int]:
    """The attempt, and for how many milliseconds from its start the target asked to be left alone."""
    now = engine.clock()
    try:
        if parcel.fault:
            raise parcel.fault
        secrets = list(dict.fromkeys(secret for each in parcel.contents for secret in each.secrets))
        signed = signature_headers(parcel.id, now // SECOND, parcel.body, secrets[:MAX_SIGNATURES])
        url = _confirming(str(target.url)) if format_for(target) == "discord" else str(target.url)
        answer = engine.webhooks.post(url, parcel.body, {"content-type": "application/json", **signed}, SEND_SECONDS)
    except Exception as cause:  # noqa: BLE001 - Even our own fault must count, or the alert is stuck unseen.
        return failed_attempt(now, cause, parcel.contents), 0
    if answer.status // 100 == 2:
        return Attempt(at=now, status=answer.status), 0
    hint = " Webhooks follow no redirect; use the final address." if answer.status // 100 == 3 else ""
    wait = engine.clock() - now + int(answer.retry_after * SECOND) if answer.retry_after else 0
    return Attempt(at=now, status=answer.status, error=f"The target answered HTTP {answer.status}.{hint}"), wait


def failed_attempt(at: int, cause: Exception, contents: Sequence[Owed]) -> Attempt:
    if isinstance(cause, PagewatchError):
        return Attempt(at=at, error=cause.message)
    log.error("Sending an alert of %s went wrong", contents[0].event.job_id, exc_info=cause)
    error = f"pagewatch failed on this message ({type(cause).__name__}). Its log has the details."
    return Attempt(at=at, status=HTTPStatus.INTERNAL_SERVER_ERROR, error=error)


def _confirming(url: str) -> str:
    """Without `wait=true`, Discord answers before it saves a message, and reports no error if it does not."""
    address = urlsplit(url)
    others = [each for each in address.query.split("&") if each and each.partition("=")[0] != "wait"]
    return address._replace(query="&".join([*others, "wait=true"])).geturl()


def _made(owed: Sequence[Owed], make: Callable[[], Parcel]) -> Parcel:
    try:
        return make()
    except Exception as fault:  # noqa: BLE001 - Raised again when it is sent, so that it counts as a failed attempt.
        return Parcel(owed, b"", fault=fault)


def _single(style: Style, owed: Owed) -> Parcel:
    if style == "json":
        return Parcel([owed], to_json(owed.event.plain()))
    if isinstance(style, str):
        return Parcel([owed], to_json(chat_payload(style, owed.event)))
    message = describe(owed.event, inert=True)
    if style.overflow == "cut":
        message = fitted(message, lambda shorter: style.fits(shorter.title, shorter.as_text()))
    return Parcel([owed], message.as_text().encode(), message.title)


def _digest(owed: Sequence[Owed], quiet_changes: int) -> Parcel:
    """The events share the body's size equally, and lose the ends of their diffs to keep to it."""
    room = ALERT_BYTES - _DIGEST_OVERHEAD_BYTES
    owed = owed[
        : most_that_fit(
            len(owed), lambda count: len({s for each in owed[:count] for s in each.secrets}) <= MAX_SIGNATURES
        )
    ]
    share = max(room // len(owed), _SMALLEST_EVENT_BYTES)
    events = [truncate(each.event.but(ignored=None), share) for each in owed]
    count = most_that_fit(len(events), lambda count: len(to_json(events[:count], exclude_none=True)) <= room)
    digest = Digest(
        type="watch.digest", id=_message_id(owed[:count]), events=events[:count], quiet_changes=quiet_changes
    )
    return Parcel(owed[:count], to_json(digest.plain()), quiet_changes=quiet_changes)


def _roundup(style: ChatFormat | ChannelService, owed: Sequence[Owed], quiet_changes: int) -> Parcel:
    """As many whole alerts as fit one message, so that each alert has either arrived or not."""
    headlines = [headline(each.event) for each in owed]

    def first(count: int) -> Roundup:
        return roundup(headlines[:count], digest=bool(owed[0].delivery.target.digest), quiet_changes=quiet_changes)

    def fits(count: int) -> bool:
        message = first(count)
        if isinstance(style, str):
            return roundup_fits(style, message)
        return style.fits(message.title, message.as_text())

    count = most_that_fit(len(owed), fits)
    if count == 1 and not fits(1):
        return _single(style, owed[0])
    message = first(count)
    body = to_json(roundup_payload(style, message)) if isinstance(style, str) else message.as_text().encode()
    return Parcel(owed[:count], body, message.title, quiet_changes)


def _message_id(contents: Sequence[Owed]) -> str:
    """An event's own id where it is sent alone. A message that holds the same events again has the same id again."""
    first = contents[0]
    if first.event.type == "watch.test" or (len(contents) == 1 and not first.delivery.target.digest):
        return first.event.id
    return f"dig_{fingerprint([[each.event.job_id, each.event.id] for each in contents])}"
