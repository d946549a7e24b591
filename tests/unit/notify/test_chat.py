import json
import re
from typing import get_args

import pytest
from hypothesis import given

from pagewatch.domain.event_types import EventType
from pagewatch.notify.chat import ChatFormat, chat_payload, format_of
from pagewatch.notify.message import MAX_LINES, MAX_LINK, describe, headline
from tests.support.events import awkward_events, event
from tests.support.services import Teams, units

FLOW = "workflows/ab12/triggers/manual/paths/invoke?api-version=1&sig=x"


def lines(**fields):
    return describe(event(**fields), inert=False).lines


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://hooks.slack.com/services/T0/B0/x", "slack"),
        (" HTTPS://Hooks.Slack.com:443/services/T0/B0/x\n", "slack"),
        ("https://hooks.slack-gov.com/services/T0/B0/x", "slack"),
        ("https://hooks.slack.com/triggers/T0/1/x", "json"),
        ("https://discord.com/api/webhooks/1/x", "discord"),
        ("https://ptb.discordapp.com/api/v10/webhooks/1/x?thread_id=2", "discord"),
        (f"https://prod-12.westus.logic.azure.com:443/{FLOW}", "teams"),
        (f"https://d1.2a.environment.api.powerplatform.com:443/powerautomate/automations/direct/{FLOW}", "teams"),
        ("https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/c/d", "teams"),
        ("https://hooks.slack.com.example.com/services/x", "json"),
        ("https://hooks.slack.com@example.com/services/x", "json"),
        ("https://example.com/hooks.slack.com/services/x", "json"),
        ("https://notdiscord.com/api/webhooks/1/x", "json"),
        ("http://[", "json"),
    ],
)
def test_the_format_follows_from_the_url(url, expected):
    assert format_of(url) == expected


@pytest.mark.parametrize("service", get_args(ChatFormat))
def test_a_message_holds_the_name_the_change_the_note_and_the_link(service):
    text = json.dumps(chat_payload(service, event(name="Acme", note="The model was down")), ensure_ascii=False)
    for part in ("Changed: Acme", "$39 → $49", "+ Pro plan: $49", "The model was down", "https://example.com/pricing"):
        assert part in text


@pytest.mark.parametrize("service", get_args(ChatFormat))
def test_a_message_links_to_not_a_change_only_where_the_event_does(service):
    link = "https://watch.example/#/jobs/job_1/evt_1?dismiss"
    offered = event(dismiss_url=link)
    for text in json.dumps(chat_payload(service, offered)), describe(offered, inert=True).as_text():
        assert link in text and "Not a change" in text
    assert "Not a change" not in json.dumps(chat_payload(service, event()))


def test_discord_has_room_for_the_longest_title_and_links():
    page, link = "https://example.com/".ljust(MAX_LINK, "a"), "https://watch.example/".ljust(250, "b")
    content = chat_payload("discord", event(name="*" * 200, url=page, dashboard_url=link, dismiss_url=link))["content"]
    assert (page in content, content.count(link)) == (True, 2) and units(content) <= 2000


def test_a_digest_says_when_one_place_keeps_alerting():
    assert headline(event(repeats=3)).news.endswith("$49 (the same place alone, 3 times running)")


def test_each_type_of_event_has_its_own_words():
    messages = [describe(event(type=kind, diff_summary=None), inert=False) for kind in get_args(EventType)]
    assert len({m.title for m in messages}) == len({m.paragraphs[0] for m in messages}) == len(messages)
    failing = describe(event(type="watch.failing", error="The site answered 503."), inert=False)
    assert (failing.title, failing.paragraphs) == ("Failing: example.com/pricing", ["The site answered 503."])


def test_fields_and_records_are_told_in_words():
    changes = [
        {"field": "price", "record_id": "Pro", "old_value": 39.0, "new_value": 49.5, "change_type": "modified"},
        {"field": "in_stock", "old_value": None, "new_value": False, "change_type": "modified"},
        {"field": "name", "change_type": "added", "record": {"name": "Team", "price": 0, "tags": ["a", "b"]}},
        {"field": "sku", "old_value": "X1", "change_type": "removed"},
    ]
    assert lines(changes=changes) == [
        "~ Pro, price: 39 → 49.5",
        "~ in_stock: (none) → false",
        "+ name: Team; price: 0; tags: a, b",
        "- sku: X1",
    ]


def test_a_change_deep_in_a_long_paragraph_is_shown():
    start, end = "Some terms apply. " * 200, " More terms follow." * 200
    old, new = lines(diff={"text": f"-{start}Refunds take 30 days.{end}\n+{start}Refunds take 90 days.{end}"})
    assert "Refunds take 30 days" in old and "Refunds take 90 days" in new


def test_a_long_change_shows_new_text_too_and_says_that_it_was_cut():
    shown = lines(diff={"text": "\n".join(f"{lead} row {n}" for lead in ("-old", "+new") for n in range(99))})
    assert shown[:2] == ["- old row 0", "+ new row 0"]
    assert len(shown) == MAX_LINES + 1 and "history" in shown[-1]
    assert "history" in lines(truncated=True)[-1]


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://me:pw@example.com/a b>?c=%20", "https://example.com/a%20b%3E?c=%20"),
        ("javascript:alert(1)", None),
        ("https://example.com/" + "a" * 3000, None),
    ],
    ids=["escaped", "not-web", "too-long"],
)
def test_the_link_is_safe_or_left_out(url, link):
    message = describe(event(url=url), inert=False)
    assert message.link == link and "pw" not in message.title


@given(awkward_events)
def test_page_text_can_neither_ping_nor_link(awkward):
    message = describe(awkward, inert=True)
    text = "\n".join([message.title, *message.paragraphs, *message.lines])
    assert not re.search(r"@everyone|<!channel|://|bad\.example|``|\x00", text)


@given(awkward_events)
def test_slack_gets_literal_text_within_its_limits(awkward):
    payload = chat_payload("slack", awkward)
    header, section = (block["text"] for block in payload["blocks"][:2])
    assert header["type"] == section["type"] == "plain_text"
    assert 0 < units(header["text"]) <= 150 and 0 < units(section["text"]) <= 3000
    assert not set("<>") & set(payload["text"]) and payload["mrkdwn"] is False


@given(awkward_events)
def test_discord_gets_escaped_text_within_its_limits(awkward):
    payload = chat_payload("discord", awkward)
    description = payload["embeds"][0]["description"]
    assert units(payload["content"]) <= 2000 and 0 < units(description) <= 4096
    assert payload["allowed_mentions"] == {"parse": []}
    assert description.count("```") in (0, 2)
    assert not re.search(r"[*_`<\[]", re.sub(r"\\.", "", description.split("```")[0]))


@given(awkward_events)
def test_teams_gets_text_runs_within_its_limit(awkward):
    payload = chat_payload("teams", awkward)
    assert Teams.size(payload) <= 28_672
    assert {block["type"] for block in payload["attachments"][0]["content"]["body"]} == {"RichTextBlock"}
