"""Stand-ins for chat and notification services. Each refuses, or drops, what its documents say that it would."""

import io
import json
import re
from collections import defaultdict
from urllib.parse import parse_qs, urlsplit

import requests

from pagewatch.fetch.fetcher import WebhookResponse


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Teams:
    """A workflow answers 202 and posts afterwards, so what Teams then refuses is lost without a word."""

    def __init__(self, clock):
        self.clock, self.posted, self.lost = clock, [], 0

    @staticmethod
    def size(payload):
        """The card as a string inside the workflow's own message, whose other fields are taken as 2 kB."""
        return len(json.dumps(json.dumps(payload["attachments"][0]["content"], separators=(",", ":")))) + 2_000

    def post(self, url, body, headers, timeout):
        payload = json.loads(body)
        if sum(at >= self.clock() - 300_000 for at, _ in self.posted) >= 25 or self.size(payload) > 28_672:
            self.lost += 1
        else:
            self.posted.append((self.clock(), json.dumps(payload, ensure_ascii=False)))
        return WebhookResponse(202)


class Discord:
    """It fails to save the first `outages` messages, and says so only to a caller that waits."""

    def __init__(self, clock, outages=0):
        self.clock, self.outages, self.posted, self.urls = clock, outages, [], []

    def post(self, url, body, headers, timeout):
        self.urls.append(url)
        payload, waits = json.loads(body), parse_qs(urlsplit(url).query).get("wait") == ["true"]
        if units(payload["content"]) > 2_000 or units(payload["embeds"][0]["description"]) > 4_096:
            return WebhookResponse(400)
        if self.outages:
            self.outages -= 1
            return WebhookResponse(500 if waits else 204)
        self.posted.append((self.clock(), body.decode()))
        return WebhookResponse(200 if waits else 204)


APPRISE_URLS = {
    "twilio": f"twilio://AC{'a' * 32}:{'b' * 32}@15550000001/15550000002",
    "pushover": f"pover://{'u' * 30}@{'a' * 30}",
    "mastodon": "mastodons://token@mastodon.example?visibility=public",
    "bluesky": "bluesky://watch.example@app-password",
    "telegram": "tgram://123456789:abcdefg_hijklmnop/987654321",
    "ntfy": "ntfys://ntfy.example/prices?mode=private",
    "vonage": f"vonage://{'a' * 8}:{'b' * 16}@15550000001/15550000002",
    "teams": "workflows://flow.logic.example:443/ab12/signature",
}

# For each service: a part of its address, where a request has the text, and whether the service takes it.
_RULES = {
    "twilio": ("twilio.com", lambda sent: sent["Body"], lambda text, _: units(text) <= 1_600),
    "pushover": (
        "pushover.net",
        lambda sent: sent["message"],
        lambda text, sent: len(text) <= 1_024 and len(sent["title"]) <= 250,
    ),
    "mastodon": (
        "/api/v1/statuses",
        lambda sent: sent["status"],
        lambda text, _: len(re.sub(r"https?://\S+", "x" * 23, text)) <= 500,
    ),
    "bluesky": (
        "createRecord",
        lambda sent: sent["record"]["text"],
        lambda text, _: len(text) <= 300 and len(text.encode()) <= 3_000,
    ),
    "telegram": ("sendMessage", lambda sent: sent["text"], lambda text, _: units(text) <= 4_096),
    "ntfy": (
        "ntfy.example",
        lambda sent: sent["message"],
        lambda text, sent: len(text.encode()) <= 4_096 and len(sent["title"].encode()) <= 1_024,
    ),
    "vonage": ("nexmo.com", lambda sent: sent["text"], lambda text, _: units(text) <= 160),
    "teams": (
        "flow.logic.example",
        lambda sent: json.dumps(sent, ensure_ascii=False),
        lambda _, sent: Teams.size(sent) <= 28_672,
    ),
}
_ANSWER = {
    "ok": True,
    "result": {"message_id": 1},
    "did": "did:plc:abc",
    "accessJwt": "a",
    "refreshJwt": "r",
    "service": [{"type": "AtprotoPersonalDataServer", "serviceEndpoint": "https://pds.example"}],
}


class AppriseServices:
    """Takes the place of the network under Apprise, so that no socket is opened.

    `before` is called with a service's name before it takes a message. If it returns a status, that is the answer.
    """

    def __init__(self, monkeypatch):
        self.taken, self.too_long, self.before = defaultdict(list), [], lambda name: None
        monkeypatch.setattr(requests.Session, "send", lambda _, request, **__: self._answer(request))
        monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)

    def _answer(self, request):
        response = requests.Response()
        response.status_code, response.raw = self._status(request), io.BytesIO(json.dumps(_ANSWER).encode())
        return response

    def _status(self, request):
        for name, (address, text_of, takes) in _RULES.items():
            if address in request.url:
                if "json" in request.headers.get("Content-Type", ""):
                    sent = json.loads(request.body)
                else:
                    sent = {field: values[0] for field, values in parse_qs(request.body).items()}
                if not takes(text_of(sent), sent):
                    self.too_long.append(name)
                    return 400
                if status := self.before(name):
                    return status
                self.taken[name].append(text_of(sent))
        return 200
