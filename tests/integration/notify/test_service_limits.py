"""Each service gets messages that it takes, and a channel's retry repeats nothing that arrived."""

import json
from dataclasses import replace

import pytest

from pagewatch.engine import on_threads
from pagewatch.notify.channels import Channels
from pagewatch.scheduler.runner import Runner
from tests.support.services import APPRISE_URLS, AppriseServices, Discord, Teams
from tests.support.simulation import Crash
from tests.support.world import HOOK, URL

TEAM = "channel:team"
DIGEST = {"channel": "team", "digest": "@daily"}
WORDS = {"English": "price", "Russian": "цена", "Chinese": "价格", "emoji": "😀🎉", "markup": "<a&b>*_"}


@pytest.fixture
def services(monkeypatch):
    return AppriseServices(monkeypatch)


def use_channel(world, *urls, **engine):
    configuration = json.dumps({"team": [APPRISE_URLS.get(url, url) for url in urls]})
    world.engine = replace(world.engine, channels=Channels(lambda: configuration), **engine)
    world.runner = Runner(world.engine)


def change(world, target, number=0, word="price", lines=1, name=None):
    """The summary of its alert starts with a mark, such as b0x."""
    url = f"{URL}/{number}"
    job = world.create("<h1>Berths</h1>", url=url, name=name, interval_seconds=30 * 86400, notification=[target])
    paragraphs = (f"<p>{f'b{number}x' if line == 0 else line} {f'{word} ' * 40}</p>" for line in range(lines))
    world.web.pages[url] = f"<h1>Berths</h1>{''.join(paragraphs)}"
    world.check(job)
    return job


def times_told(texts, count):
    return [sum(f"b{number}x" in text for text in texts) for number in range(count)]


def delivery(world, job):
    return world.history(job)[0]["deliveries"][0]


@pytest.mark.parametrize("word", WORDS.values(), ids=WORDS)
def test_a_long_alert_reaches_every_service_as_one_message_with_its_link(world, services, word):
    use_channel(world, *APPRISE_URLS, public_url="https://w.example")
    change(world, TEAM, word=word, lines=40, name=word * 20)
    assert (world.tick(), services.too_long) == ({"delivered": 1}, [])
    assert {name: len(texts) for name, texts in services.taken.items()} == dict.fromkeys(APPRISE_URLS, 1)
    assert [name for name, [text] in services.taken.items() if "https://" not in text] in ([], ["vonage"])
    assert len(services.taken["twilio"][0]) > 800


@pytest.mark.parametrize("word", WORDS.values(), ids=WORDS)
def test_a_digest_reaches_every_service_with_each_alert_once(world, services, word):
    use_channel(world, *APPRISE_URLS, in_parallel=on_threads)
    for number in range(20):
        change(world, DIGEST, number, word)
    assert (world.tick(86400)["delivered"], services.too_long) == (20, [])
    assert {name: times_told(texts, 20) for name, texts in services.taken.items()} == {
        name: [1] * 20 for name in APPRISE_URLS
    }
    assert len(services.taken["telegram"]) < len(services.taken["pushover"]) < len(services.taken["bluesky"])


def test_a_retry_goes_only_to_the_url_that_failed_and_a_resend_goes_to_all(world, services):
    use_channel(world, "pushover", "ntfy")
    services.before = {"pushover": 500}.get
    job = change(world, TEAM)
    assert world.tick() == world.tick(60) == {"retrying": 1}
    assert "Pushover did not take" in delivery(world, job)["attempts"][-1]["error"]
    assert world.job(job)["undelivered"] == 1

    use_channel(world, "ntfy", "pushover")
    services.before = {}.get
    assert world.tick(300) == {"delivered": 1}
    assert (len(services.taken["ntfy"]), len(services.taken["pushover"])) == (1, 1)
    world.ask("resend", job_id=job, event_id=world.history(job)[0]["id"])
    world.tick(2)
    assert (len(services.taken["ntfy"]), len(services.taken["pushover"])) == (2, 2)


@pytest.mark.parametrize("mended", [["ntfy"], ["ntfy", "pushover"]], ids=["removed", "replaced"])
def test_an_alert_is_kept_until_a_wrong_url_is_mended(world, services, mended):
    use_channel(world, "nothing://here", "ntfy")
    job = change(world, TEAM)
    world.tick()
    assert "entry 1 is not a valid" in delivery(world, job)["attempts"][-1]["error"]
    use_channel(world, *mended)
    assert world.tick(60) == {"delivered": 1}
    assert {name: len(texts) for name, texts in services.taken.items()} == dict.fromkeys(mended, 1)


def test_a_digest_that_breaks_off_goes_on_where_it_stopped_though_more_has_come(world, services):
    use_channel(world, "pushover", "ntfy")
    for number in range(30):
        change(world, DIGEST, number)
    services.before = lambda name: name == "pushover" and len(services.taken[name]) >= 3 and 500
    assert world.tick(86400).keys() == {"delivered", "retrying"}
    change(world, DIGEST, 30)
    services.before = {}.get
    world.tick(86400)
    assert times_told(services.taken["pushover"], 31) == times_told(services.taken["ntfy"], 31) == [1] * 31


@pytest.mark.parametrize("messages", range(1, 5))
def test_a_crash_between_two_messages_repeats_none(world, services, messages):
    def sleep(seconds):
        if sum(map(len, services.taken.values())) >= messages:
            raise Crash

    working = world.engine.sleep
    use_channel(world, "twilio", "pushover", sleep=sleep)
    for number in range(15):
        change(world, DIGEST, number)
    with pytest.raises(Crash):
        world.tick(86400)
    use_channel(world, "twilio", "pushover", sleep=working)
    world.tick(60)
    assert times_told(services.taken["twilio"], 15) == times_told(services.taken["pushover"], 15) == [1] * 15


def test_a_dead_url_does_not_hold_up_a_long_backlog_for_the_others(world, services):
    use_channel(world, "ntfy", "bluesky")
    asked = []
    services.before = lambda name: name == "ntfy" and (asked.append(name) or 500)
    for number in range(50):
        change(world, TEAM, number)
    world.tick()
    assert (times_told(services.taken["bluesky"], 50), len(asked) < 10) == ([1] * 50, True)


def test_a_url_that_asks_for_a_split_gets_all_of_an_alert_and_no_part_twice(world, services):
    use_channel(world, APPRISE_URLS["mastodon"] + "&overflow=split")
    services.before = lambda name: len(services.taken[name]) == 2 and 500
    change(world, TEAM, lines=8)
    assert world.tick() == {"retrying": 1}
    services.before = {}.get
    assert world.tick(60) == {"delivered": 1}
    text = "\n".join(services.taken["mastodon"])
    assert [text.count(f"\n+ {line} price") for line in ("b0x", *range(1, 8))] == [1] * 8
    assert (text.endswith(f"{URL}/0"), services.too_long) == (True, [])


def test_teams_is_sent_no_more_than_its_workflow_may_post(world):
    teams = Teams(lambda: world.now)
    world.web.post = teams.post
    for number in range(40):
        change(world, {"url": HOOK, "format": "teams"}, number)
        world.tick(2)
    assert (teams.lost, times_told([text for _, text in teams.posted], 40)) == (0, [1] * 40)


def test_teams_in_a_channel_keeps_the_same_pace(world, services):
    use_channel(world, "teams")
    times = []
    services.before = lambda name: times.append(world.now)
    for number in range(26):
        change(world, TEAM, number)
        world.tick(2)
    assert times[25] - times[0] > 300_000


@pytest.mark.parametrize("word", WORDS.values(), ids=WORDS)
@pytest.mark.parametrize(("format", "stand_in"), [("teams", Teams), ("discord", Discord)])
def test_a_chat_takes_every_part_of_a_long_digest_in_any_script(world, format, stand_in, word):
    chat = stand_in(lambda: world.now)
    world.web.post = chat.post
    for number in range(70):
        change(world, {"url": HOOK, "format": format, "digest": "@daily"}, number, word)
    world.tick(86400)
    assert times_told([text for _, text in chat.posted], 70) == [1] * 70


@pytest.mark.parametrize(("query", "sent"), [("", "?wait=true"), ("?thread_id=2&wait=false", "?thread_id=2&wait=true")])
def test_a_message_that_discord_did_not_save_is_sent_again(world, query, sent):
    discord, url = Discord(lambda: world.now, outages=1), "https://discord.com/api/webhooks/1/x"
    world.web.post = discord.post
    change(world, url + query)
    assert (world.tick(), world.tick(60)) == ({"retrying": 1}, {"delivered": 1})
    assert (len(discord.posted), discord.urls) == (1, [url + sent] * 2)
