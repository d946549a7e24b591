"""E-mail through the emulator's SES, and the pages that need no key, with each function held to its role."""

import httpx

from pagewatch.domain.recipients import Recipient
from tests.browser.pages import terms
from tests.stack.tools import eventually


def test_an_alert_is_mailed_its_link_opens_and_its_recipient_unsubscribes(stack, site):
    for address in ("watch@example.org", "legal@example.org"):
        stack.client("ses").verify_email_identity(EmailAddress=address)
    settings = {"url": site.put("/terms", terms()), "interval_seconds": 3600}
    refused = stack.post("/v1/watch", {"action": "create", "notification": "legal@other.example", **settings})
    assert refused.json()["errorCode"] == "mail_domain_refused"
    target = {"url": "mailto:legal@example.org", "share": True}
    job_id = stack.watch("create", notification=[target], **settings)["job"]["id"]
    site.put("/terms", terms(14))
    stack.watch("check", job_id=job_id)

    def attempted():
        [event] = stack.watch("history", job_id=job_id)["events"]
        return event if event["deliveries"][0]["attempts"] else None

    event = stack.ticking(attempted)
    assert event["deliveries"][0]["status"] == "delivered", event["deliveries"]
    [sent] = eventually(lambda: httpx.get(f"{stack.endpoint}/_ministack/ses/messages").json()["messages"]).values()
    assert sent[0]["To"] == ["legal@example.org"]

    assert event["shared_until"]
    link = stack.url + stack.watch("share", job_id=job_id, event_id=event["id"])["share_path"]
    page = httpx.get(link, timeout=120)
    assert ">14</ins>" in page.text and "default-src 'none'" in page.headers["content-security-policy"]
    stack.watch("share", job_id=job_id, event_id=event["id"], undo=True)
    assert httpx.get(link, timeout=120).status_code == 404
    assert ">14</ins>" in stack.watch("brief")["brief"]["html"]

    link = stack.url + stack.state.get(Recipient, Recipient.key("legal@example.org")).unsubscribe_path
    assert "Stop e-mail" in httpx.get(link, timeout=120).text
    assert "Unsubscribed" in httpx.post(link, data={"List-Unsubscribe": "One-Click"}, timeout=120).text
    assert "Subscribed again" in httpx.post(link, data={"resubscribe": "yes"}, timeout=120).text
