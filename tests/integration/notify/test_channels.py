import json
import logging
import traceback

import pytest
from hypothesis import given, settings

from pagewatch.domain.named_urls import MAX_CONFIG_CHARS, RELOAD_SECONDS
from pagewatch.errors import BadRequest, SiteFailed, SiteTimedOut, StoreFailed
from pagewatch.notify.channels import Channels
from pagewatch.notify.fitting import fitted
from pagewatch.notify.message import describe
from tests.support.events import awkward_events, event
from tests.support.services import APPRISE_URLS, AppriseServices
from tests.support.site import Reply

TOKEN = "opensesame"


def hook(site, path, reply="ok"):
    return site.put(path, reply).replace("http://", "json://")


def told(event):
    message = describe(event, inert=True)
    return message.title, message.as_text()


def team(*urls):
    return Channels(lambda: json.dumps({"team": urls})).services("team")


def test_every_url_of_a_channel_gets_the_change(site):
    for service in team(hook(site, "/a"), hook(site, "/b")):
        service.send(*told(event(name="Acme", note="Tell @everyone")), 20)
    assert sorted(request.path for request in site.requests) == ["/a", "/b"]
    sent = json.loads(site.requests[0].body)
    assert sent["title"] == "Changed: Acme"
    assert sent["message"] == (
        "Pro plan: $39 → $49\n\nTell @\u200beveryone\n\n- Pro plan: $39\n+ Pro plan: $49\n\nhttps://example.com/pricing"
    )


@pytest.mark.parametrize("markup", ["html", "markdown"])
def test_page_text_is_escaped_for_a_service_with_markup(site, markup):
    team(hook(site, "/a") + f"?format={markup}")[0].send(*told(event(diff_summary="<b>bold</b> **loud**")), 20)
    message = json.loads(site.requests[0].body)["message"]
    assert {"html": "&lt;", "markdown": r"\*\*loud"}[markup] in message and "<b>" not in message


@pytest.mark.parametrize("fault", ["refusal", "invalid"])
def test_a_failing_url_leaks_nothing(site, caplog, fault):
    caplog.set_level(logging.INFO)
    caplog.set_level(1, "apprise")
    bad = hook(site, f"/{TOKEN}", Reply(f"No such {TOKEN}", 500)) if fault == "refusal" else f"nothing://{TOKEN}"
    with pytest.raises(SiteFailed, match='Channel "team" failed') as caught:
        team(bad)[0].send(*told(event()), 20)
    logged = "".join(traceback.format_exception(caught.value)) + caplog.text
    assert TOKEN not in logged and "127.0.0.1" not in logged


@settings(max_examples=25)
@given(awkward_events)
def test_any_alert_is_shortened_to_what_each_service_takes(awkward):
    whole = describe(awkward, inert=True)
    with pytest.MonkeyPatch.context() as monkeypatch:
        services = AppriseServices(monkeypatch)
        for service in team(*APPRISE_URLS.values()):
            message = fitted(whole, lambda each, to=service: to.fits(each.title, each.as_text()))
            service.send(message.title, message.as_text(), 20)
    assert services.taken.keys() == APPRISE_URLS.keys()


def test_a_slow_service_times_out(site):
    with pytest.raises(SiteTimedOut):
        team(hook(site, "/slow", Reply("ok", delay=3)))[0].send(*told(event()), 0.3)


def test_a_missing_channel_or_configuration_fails_the_delivery():
    def unreadable():
        raise StoreFailed("The secret could not be read.")

    for load, words in ((str, "no channel named"), (lambda: "a: [", "not YAML"), (unreadable, "secret")):
        with pytest.raises(SiteFailed, match=words):
            Channels(load).services("team")


def test_the_configuration_is_read_again_each_minute():
    texts, now = ["a: x://1", "b: x://1"], [0]
    channels = Channels(lambda: texts.pop(0), lambda: now[0])
    assert channels.names() == channels.names() == ["a"]
    now[0] += RELOAD_SECONDS
    assert channels.names() == ["b"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", []),
        ("# none yet\n---\n", []),
        ("\ufeffon: x://1\r\n2024:\r\n\t- x://2\r\n", ["2024", "on"]),
        ('{\n\t"équipe": ["x://1", "x://2"],\n\t"on call":"x:\\/\\/3"\n}', ["on call", "équipe"]),
    ],
)
def test_configuration_as_people_write_it(text, names):
    assert Channels(lambda: text).names() == names


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"x://{TOKEN}", "does not map"),
        (f"x://{TOKEN}: team", "line 1 needs a name"),
        (f"a: x://1\nb: [x://{TOKEN}", "line 2 is not YAML"),
        (f"a: x://1\na: x://{TOKEN}", "line 2 repeats"),
        (f"a: {TOKEN}", "line 1 needs an Apprise URL"),
        ("a: []", "line 1 needs an Apprise URL"),
        (f"a:\n  url: x://{TOKEN}", "line 1 needs an Apprise URL"),
        ("#" * (MAX_CONFIG_CHARS + 1), "over"),
    ],
    ids=range(8),
)
def test_a_wrong_configuration_names_the_line_but_not_its_text(text, fault):
    with pytest.raises(BadRequest, match=fault) as caught:
        Channels(lambda: text).names()
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
