"""E-mail as a target, through a real SMTP server."""

import re

import pytest

from pagewatch.errors import BadRequest, NotFound
from pagewatch.service.public.subscription import change_subscription, subscription_page
from tests.support.mail_server import part
from tests.support.world import HOOK, pricing

LEGAL = "mailto:legal@example.org"
DIGEST = {"url": LEGAL, "digest": "0 9 * * *", "timezone": "Europe/Berlin"}


def alerted(world, page=None, **settings):
    job = world.create(**{"notification": LEGAL} | settings)
    world.check(job, page or pricing(49))
    world.tick()
    return job


def statuses(world, job):
    return [delivery["status"] for event in world.history(job) if event["changed"] for delivery in event["deliveries"]]


def link_name(letter):
    return re.fullmatch(r"<https://watch\.example/unsubscribe/(\w+)>", letter["List-Unsubscribe"])[1]


def test_an_alert_has_two_parts_with_the_changed_words_marked(world, mailbox):
    job = alerted(world, name="Rival")
    [letter], [envelope] = mailbox.letters, mailbox.envelopes
    assert (envelope.mail_from, envelope.rcpt_tos) == ("watch@example.org", ["legal@example.org"])
    assert (letter["From"], letter["To"]) == ("Page Watch <watch@example.org>", "legal@example.org")
    assert letter["Subject"] == "Changed: Rival: Pricing › Pro plan: $39/mo → $49/mo"
    assert "Pro plan: [-$39/mo-][+$49/mo+]" in part(letter, "plain")
    assert re.search(r"Pro plan: <del[^>]*>\$39/mo</del> <ins[^>]*>\$49/mo</ins>", part(letter, "html"))
    assert statuses(world, job) == ["delivered"]
    assert world.job(job)["notification"] == LEGAL


def test_the_unsubscribe_header_is_one_plain_line_and_its_link_is_in_both_parts(world, mailbox):
    alerted(world)
    [letter], raw = mailbox.letters, mailbox.envelopes[0].content
    url = f"https://watch.example/unsubscribe/{link_name(letter)}"
    assert f"\r\nList-Unsubscribe: <{url}>\r\n".encode() in raw
    assert letter["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert url in part(letter, "plain") and url in part(letter, "html")
    assert raw.isascii()


def test_with_no_server_to_take_the_request_unsubscribing_goes_to_the_sender(world, mailbox):
    world.configure(public_url=None)
    alerted(world)
    [letter] = mailbox.letters
    assert letter["List-Unsubscribe"] == "<mailto:watch@example.org?subject=unsubscribe>"
    assert "List-Unsubscribe-Post" not in letter


def test_page_text_stays_text(world, mailbox):
    name = "=?utf-8?q?=0ABcc:_x@example.org?=\r\nBcc: y@example.org"
    alerted(world, pricing(39, "&lt;img src=x&gt; &lt;a href=//bad.example&gt;Pay here"), name=name)
    [letter] = mailbox.letters
    assert "Bcc" not in letter and "=?utf-8?q?=0ABcc:_x@example.org?=" in letter["Subject"]
    assert "&lt;img src=x&gt;" in part(letter, "html")
    assert "<img" not in part(letter, "html") and "<a href=//" not in part(letter, "html")


def test_with_no_mail_server_the_target_is_refused_and_the_error_says_what_to_set(world):
    with pytest.raises(BadRequest, match="PAGEWATCH_SMTP_URL and PAGEWATCH_MAIL_FROM") as refused:
        world.create(notification=LEGAL)
    assert refused.value.code == "no_mail_server"


@pytest.mark.parametrize("domain", ["notexample.org", "example.org.bad.example", "eu.example.org", "badteam.example"])
def test_other_domains_are_refused(world, mailbox, domain):
    world.set_mail_server(mailbox.url, ["Example.org", "*.team.example"])
    world.create(notification=[LEGAL, "ops@eu.team.example"])
    with pytest.raises(BadRequest, match="PAGEWATCH_MAIL_DOMAINS"):
        world.create(notification=f"legal@{domain}")
    destination = world.ask("destinations")["destinations"][0]["id"]
    with pytest.raises(BadRequest, match="PAGEWATCH_MAIL_DOMAINS"):
        world.ask("update_destination", destination_id=destination, url=f"legal@{domain}")


def test_a_limit_that_is_set_later_holds_for_jobs_that_exist(world, mailbox):
    job = world.create(notification=LEGAL)
    world.set_mail_server(mailbox.url, ["team.example"])
    world.check(job, pricing(49))
    world.tick()
    assert not mailbox.letters and world.job(job)["undelivered"] == 1


@pytest.mark.parametrize("refusal", ["recipient_reply", "data_reply"])
@pytest.mark.parametrize("reply", ["451 Try later", "550 No"])
def test_a_refused_alert_is_tried_again(world, mailbox, refusal, reply):
    setattr(mailbox, refusal, reply)
    job = alerted(world)
    assert reply in world.history(job)[0]["deliveries"][0]["attempts"][0]["error"]
    setattr(mailbox, refusal, None)
    world.tick(61)
    assert len(mailbox.letters) == 1 and statuses(world, job) == ["delivered"]


def test_a_resend_is_not_taken_for_a_copy(world, mailbox):
    job = alerted(world)
    world.tick(5)
    world.ask("resend", job_id=job, event_id=world.history(job)[0]["id"])
    world.tick()
    assert len({letter["Message-ID"] for letter in mailbox.letters}) == 2


def test_a_backlog_comes_as_one_message(world, mailbox):
    job = world.create(notification=LEGAL)
    for price in range(40, 46):
        world.check(job, pricing(price))
    world.tick()
    [letter] = mailbox.letters
    assert letter["Subject"].startswith("6 alerts on 1 page") and "[+$45/mo+]" in part(letter, "plain")


def test_opening_the_link_only_asks_and_unsubscribing_keeps_the_alerts(world, mailbox):
    job = alerted(world, notification=[LEGAL, HOOK])
    name = link_name(mailbox.letters[0])
    assert "Stop e-mail from pagewatch?" in subscription_page(world.engine, name)
    world.check(job, pricing(59))
    world.tick(2)
    assert len(mailbox.letters) == 2

    assert "Unsubscribed" in change_subscription(world.engine, name, wants_mail=False)
    [destination] = [each for each in world.ask("destinations")["destinations"] if each["name"] == LEGAL]
    assert destination["unsubscribed_at"] and "unsubscribed" in destination["error"]
    for price in (69, 79):
        world.check(job, pricing(price))
        world.tick(2)
    world.ask("test", job_id=job)
    world.tick(2)
    assert len(mailbox.letters) == 2
    [told] = [event for event in world.received() if event["type"] == "watch.undelivered"]
    assert "legal@example.org unsubscribed" in told["error"]

    change_subscription(world.engine, name, wants_mail=True)
    world.tick(2)
    later = "".join(part(letter, "plain") for letter in mailbox.letters[2:])
    assert "[+$69/mo+]" in later and "[+$79/mo+]" in later
    assert not {"undelivered", "disabled_targets"} & world.job(job).keys()


def test_unsubscribing_holds_for_every_spelling_and_schedule_until_an_editor_resubscribes(world, mailbox):
    job = alerted(world)
    change_subscription(world.engine, link_name(mailbox.letters[0]), wants_mail=False)
    world.ask("update", job_id=job, notification=[DIGEST | {"url": "LEGAL@example.org"}])
    world.check(job, pricing(59))
    world.tick(86_400)
    assert len(mailbox.letters) == 1
    destination = world.ask("destinations")["destinations"][0]["id"]
    world.ask("update_destination", destination_id=destination, resubscribe=True)
    world.tick(2)
    assert "[+$59/mo+]" in part(mailbox.letters[1], "plain")


def test_a_wrong_link_stops_nothing(world, mailbox):
    alerted(world)
    name = link_name(mailbox.letters[0])
    for wrong in (name[:16], name[:-1], name[:16] + "0" * 32, "é", name * 99):
        with pytest.raises(NotFound):
            change_subscription(world.engine, wrong, wants_mail=False)


def changed_pages(world, target):
    pages = {
        "https://a.example/terms": (
            ["Legal"],
            "<p>We may share your data with our partners.</p>",
            "partners",
            "buyers",
        ),
        "https://b.example/price": (["Rivals"], "<p>Pro plan: $39/mo</p>", "39", "49"),
        "https://www.c.example/news": ([], "<p>The office is closed for repairs.</p>", "repairs", "good"),
        "https://d.example/terms": (["legal"], "<p>You may cancel within 30 days.</p>", "30", "14"),
    }
    for url, (tags, page, old, new) in pages.items():
        job = world.create(f"<h1>Page</h1>{page}", url=url, tags=tags, notification=[target], interval_seconds=10**6)
        world.web.pages[url] = f"<h1>Page</h1>{page.replace(old, new)}"
        world.check(job)
    world.tick()
    world.tick(86_400)


def test_a_digest_is_a_brief_by_tag_or_site_that_leads_with_what_matters(world, mailbox):
    changed_pages(world, DIGEST)
    [letter] = mailbox.letters
    text, html = part(letter, "plain"), part(letter, "html")
    assert letter["Subject"] == "Digest: 4 alerts on 4 pages. b.example/price: Page › Pro plan: $39/mo → $49/mo"
    assert re.findall(r"(.+)\n=+\n", text) == ["Most important", "Rivals", "legal", "c.example"]
    assert re.findall(r"<h3[^>]*>(?:www\.)?(\w)", html) == ["b", "d", "a", "c"]
    assert "within [-30-][+14+] days" in text and html.count("<ins") == 4
    assert "CET" in text and "dismiss" not in text + html


def test_a_chats_digest_has_the_same_groups(world):
    changed_pages(world, {"url": HOOK, "format": "discord", "digest": "0 9 * * *"})
    [message] = world.received()
    assert re.findall("### (.+)", message["embeds"][0]["description"]) == ["Rivals", "legal", "c.\u200bexample"]
