"""Messages for chat services' webhooks. A new service is a name in ChatFormat, three functions and a row below."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from pagewatch.domain.event import Event
from pagewatch.domain.job import ChatFormat
from pagewatch.notify.fitting import fitted
from pagewatch.notify.message import NOT_A_CHANGE, Message, describe, utf16_size
from pagewatch.notify.roundup import Roundup

Payload = dict[str, Any]

_SEE_THE_CHANGE = "See it in pagewatch"
_DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]#-]")
_TEAMS_COLOURS = {"+": "Good", "-": "Attention"}


def format_of(url: str) -> ChatFormat | Literal["json"]:
    """The format that a pasted webhook URL takes."""
    address = re.match(r"https?://(?:[^/?#]*@)?([\w.-]+?)\.?(?::\d+)?(/[^?#]*)", url.strip().lower())
    where = "".join(address.groups()) if address else ""
    return next((name for name, service in _SERVICES.items() if re.fullmatch(service.address, where)), "json")


def chat_payload(format: ChatFormat, event: Event) -> Payload:
    """The JSON body to post."""
    service = _SERVICES[format]
    return service.render(fitted(describe(event, inert=True), lambda message: service.fits(service.render(message))))


def roundup_payload(format: ChatFormat, roundup: Roundup) -> Payload:
    return _SERVICES[format].render_roundup(roundup)


def roundup_fits(format: ChatFormat, roundup: Roundup) -> bool:
    return _SERVICES[format].fits(roundup_payload(format, roundup))


def _slack(message: Message) -> Payload:
    """Slack shows plain_text and rich_text as they are; only the notification's `text` is parsed.

    Limits: 150 characters in a header, 3,000 in a section.
    """
    parts: list[Payload] = []
    if message.lines:
        change = {"type": "text", "text": "\n".join(message.lines)}
        parts.append({"type": "rich_text_preformatted", "elements": [change]})
    if message.link:
        parts.append({"type": "rich_text_section", "elements": [{"type": "link", "url": message.link}]})
    for text, url in ((_SEE_THE_CHANGE, message.dashboard_link), (NOT_A_CHANGE, message.dismiss_link)):
        if url:
            parts.append({"type": "rich_text_section", "elements": [{"type": "link", "url": url, "text": text}]})
    blocks: list[Payload] = [
        {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}
        for kind, text in (("header", message.title), ("section", "\n".join(message.paragraphs)))
    ]
    if parts:
        blocks.append({"type": "rich_text", "elements": parts})
    return _slack_message(f"{message.title}\n{message.paragraphs[0]}", blocks)


def _slack_roundup(roundup: Roundup) -> Payload:
    elements: list[Payload] = []
    for page in roundup.pages:
        if page.heading:
            elements.append({"type": "text", "text": f"{page.heading}\n", "style": {"bold": True, "italic": True}})
        name = {"type": "link", "url": page.link} if page.link else {"type": "text"}
        lines = "".join(f"\n• {line}" for line in page.lines)
        elements += [name | {"text": page.name, "style": {"bold": True}}, {"type": "text", "text": f"{lines}\n\n"}]
    if roundup.footer:
        elements.append({"type": "text", "text": roundup.footer})
    header = {"type": "header", "text": {"type": "plain_text", "text": roundup.title, "emoji": False}}
    body = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}
    return _slack_message(roundup.title, [header, body])


def _slack_message(notification: str, blocks: list[Payload]) -> Payload:
    return {
        "text": html.escape(notification, quote=False),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": blocks,
    }


def _fits_slack(payload: Payload) -> bool:
    return len(to_json(payload)) <= 12_000


def _discord(message: Message) -> Payload:
    """The link is in `content`, because Discord refuses a whole message for an embed URL that it dislikes."""
    title, *parts = map(_discord_text, (message.title, *message.paragraphs))
    if message.lines:
        parts += ["```diff", *message.lines, "```"]
    links = "".join(f"\n<{link}>" for link in (message.link, message.dashboard_link) if link)
    if message.dismiss_link:
        links += f"\n{NOT_A_CHANGE}: <{message.dismiss_link}>"
    return _discord_message(f"**{title.strip()}**{links}", parts)


def _discord_roundup(roundup: Roundup) -> Payload:
    parts = []
    for page in roundup.pages:
        if page.heading:
            parts.append(f"### {_discord_text(page.heading)}")
        parts += [f"**{_discord_text(page.name).strip()}**", *(f"• {_discord_text(line)}" for line in page.lines)]
        parts += [f"<{page.link}>", ""] if page.link else [""]
    return _discord_message(f"**{roundup.title}**", [*parts, roundup.footer or ""])


def _discord_message(content: str, lines: list[str]) -> Payload:
    description = "\n".join(lines).rstrip("\n")
    return {"content": content, "embeds": [{"description": description}], "allowed_mentions": {"parse": []}}


def _fits_discord(payload: Payload) -> bool:
    return utf16_size(payload["content"]) <= 2_000 and utf16_size(payload["embeds"][0]["description"]) <= 4_096


def _discord_text(text: str) -> str:
    return _DISCORD_MARKUP.sub(r"\\\g<0>", text)


def _teams(message: Message) -> Payload:
    """An Adaptive Card of TextRuns, which unlike TextBlocks have no Markdown."""
    body = [_teams_text(text, "Small") for text in message.paragraphs]
    body += [
        _teams_text(
            line, "None" if index else "Medium", fontType="Monospace", color=_TEAMS_COLOURS.get(line[0], "Default")
        )
        for index, line in enumerate(message.lines)
    ]
    links = {"Open the page": message.link, _SEE_THE_CHANGE: message.dashboard_link, NOT_A_CHANGE: message.dismiss_link}
    actions = [{"type": "Action.OpenUrl", "title": title, "url": link} for title, link in links.items() if link]
    return _teams_card(message.title, body, actions)


def _teams_roundup(roundup: Roundup) -> Payload:
    body = []
    for page in roundup.pages:
        if page.heading:
            body.append(_teams_text(page.heading, "Large", weight="Bolder", color="Accent"))
        action = {"selectAction": {"type": "Action.OpenUrl", "url": page.link}} if page.link else {}
        body.append(_teams_text(page.name, "Medium", weight="Bolder", **action))
        body += [_teams_text(f"• {line}", "None") for line in page.lines]
    if roundup.footer:
        body.append(_teams_text(roundup.footer, "Medium"))
    return _teams_card(roundup.title, body, [])


def _teams_text(text: str, spacing: str, **style: object) -> Payload:
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": [{"type": "TextRun", "text": text, **style}]}


def _teams_card(title: str, body: list[Payload], actions: list[Payload]) -> Payload:
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [_teams_text(title, "None", weight="Bolder", size="Medium"), *body],
        "actions": actions,
        "msteams": {"width": "Full"},
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _fits_teams(payload: Payload) -> bool:
    """The limit is 28,672 bytes, of the card as the workflow passes it on. That is larger than what is posted.

    It is measured here at its largest: as a string inside other JSON, with an escape for each character beyond ASCII.
    The rest is room for what the workflow adds.
    """
    return len(json.dumps(json.dumps(payload, separators=(",", ":")))) <= 26_000


class _Service(NamedTuple):
    address: str
    """Matches the host and path of the service's webhook URLs."""
    render: Callable[[Message], Payload]
    render_roundup: Callable[[Roundup], Payload]
    fits: Callable[[Payload], bool]


_SERVICES: dict[ChatFormat, _Service] = {
    "slack": _Service(r"hooks\.slack(-gov)?\.com/services/.+", _slack, _slack_roundup, _fits_slack),
    "discord": _Service(
        r"(\w+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/[^/]+/[^/]+/?", _discord, _discord_roundup, _fits_discord
    ),
    "teams": _Service(
        r"[^/]+\.(logic\.azure\.(com|us|cn)|powerplatform\.(com|microsoft\.us)|appsplatform\.us)/.*\bworkflows/.+"
        r"|[^/]+\.webhook\.office\.com/.+",
        _teams,
        _teams_roundup,
        _fits_teams,
    ),
}
