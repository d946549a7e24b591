"""Sequences of checks: what alerts, what does not, and what a failure leaves alone."""

from dataclasses import replace
from unittest import mock

import pytest

from pagewatch.check import comparison, reading, shortcuts
from pagewatch.check.pipeline import check
from pagewatch.domain.document import Document
from pagewatch.domain.judgment import Judgment
from pagewatch.domain.time import Deadline
from pagewatch.errors import BadRequest, ModelFailed
from pagewatch.formats.sniff import kind_of
from pagewatch.markup import tree
from tests.support.world import HOOK, URL, http_error, pricing

CHALLENGE = "<title>Just a moment...</title><p>Checking your browser before you continue. Verify you are human.</p>"


def tagged(html, etag):
    return Document(URL, html.encode(), "text/html", etag=etag)


def test_a_change_is_reported_with_its_words(world):
    job = world.create()
    report = world.check(job, pricing(49))
    assert report["diff_summary"] == "Pricing › Pro plan: $39/mo → $49/mo"
    assert "-Pro plan: $39/mo\n+Pro plan: $49/mo" in report["diff"]["text"]
    assert report["previous_hash"] != report["current_hash"] == world.job(job)["last_content_hash"]


def test_a_return_to_an_earlier_value_alerts_again(world):
    job = world.create()
    assert [world.check(job, pricing(price))["changed"] for price in (49, 49, 39)] == [True, False, True]


@pytest.mark.parametrize("outage", [http_error(500), CHALLENGE, " "])
def test_an_outage_between_equal_pages_is_no_change(world, outage):
    job = world.create()
    assert world.check(job, outage)["type"] == "watch.error"
    assert world.job(job)["status"] == "errored"
    assert world.check(job, pricing(39))["type"] == "watch.unchanged"
    assert world.job(job)["status"] == "active"


def test_an_etag_from_a_failed_check_hides_nothing(world):
    job = world.create(tagged(pricing(39), "one"))
    assert world.scheduled_check(job, tagged(CHALLENGE, "two")) == "error"
    assert world.scheduled_check(job, tagged(pricing(49), "two")) == "changed"
    assert [request.etag for request in world.web.requests] == [None, "one", "one"]


@pytest.mark.parametrize(
    ("page", "parses"),
    [
        (tagged(pricing(39, "Posted 2 hours ago"), "one"), 0),
        (pricing(39, "Posted 2 hours ago"), 0),
        (pricing(39, "Posted 2 hours ago") + "<div class=x7></div>", 0),
    ],
    ids=["304", "same bytes", "markup"],
)
def test_an_unchanged_check_is_one_write_and_no_blob_call(world, page, parses):
    job = world.create(tagged(pricing(39, "Posted 2 hours ago"), "one"))
    state, blobs = mock.Mock(wraps=world.engine.state), mock.Mock(wraps=world.engine.blobs)
    world.engine = replace(world.engine, state=state, blobs=blobs)
    with mock.patch.object(reading, "read", wraps=reading.read) as read:
        assert world.scheduled_check(job, page) == "unchanged"
    assert [name for name, *_ in state.method_calls] == ["get", "commit"]
    assert len(state.commit.call_args.args[0]) == 1
    assert (blobs.method_calls, read.call_count) == ([], parses)


def test_the_report_shows_what_was_ignored(world):
    job = world.create(pricing(39, "Posted 2 hours ago"))
    assert any("3 hours ago" in item["text"] for item in world.check(job, pricing(39, "Posted 3 hours ago"))["ignored"])


def test_noise_off_compares_exactly(world):
    job = world.create(pricing(39, "Posted 2 hours ago"), noise="off")
    assert world.check(job, pricing(39, "Posted 3 hours ago"))["changed"]


def test_three_failures_send_one_failing_and_recovery_one_recovered(world):
    job = world.create(notification=HOOK, interval_seconds=86400)
    world.show(http_error(500))
    waits = []
    for _ in range(4):
        wait = -world.job(job)["staleness_seconds"]
        waits.append(wait)
        assert world.tick(wait)["error"] == 1
    assert waits == [86400, 60, 300, 1500]
    world.show(pricing(49))
    world.tick(86400)
    assert [event["type"] for event in world.received()] == ["watch.failing", "watch.recovered", "watch.changed"]
    assert world.received()[0]["error_code"] == "http_error"


def test_a_fault_of_our_own_counts_as_a_failure(world):
    job = world.create()
    with mock.patch.object(reading, "read", side_effect=KeyError("secret")):
        report = world.check(job, pricing(49))
    assert report["error_code"] == "internal_error"
    assert "secret" not in report["error"]
    assert world.check(job)["changed"]


def test_two_racing_checks_give_one_change(world):
    job = world.engine.job(world.create())
    world.show(pricing(49))
    first, second = (check(world.engine, job, Deadline(5), world.fetch()) for _ in range(2))
    assert (first.report.changed, second) == (True, None)
    assert len(world.history(job.job_id)) == 1


def test_new_rules_read_the_baseline_again_so_that_only_real_changes_alert(world):
    job = world.create(tagged(pricing(39), "one"))
    shout = reading.read

    def upgraded(document, scope):
        read = shout(document, scope)
        return replace(read, text=read.text.upper())

    with mock.patch.object(reading, "read", upgraded), mock.patch.object(shortcuts, "RULES_VERSION", 1001):
        assert world.check(job)["type"] == "watch.unchanged"
    with mock.patch.object(shortcuts, "RULES_VERSION", 1002):
        assert world.check(job, pricing(49))["diff_summary"] == "Pricing › Pro plan: $39/mo → $49/mo"


def test_a_lost_baseline_alerts_and_says_so(world):
    job = world.create()
    world.engine.blobs.delete(job, world.engine.blobs.names(job))
    report = world.check(job, pricing(49))
    assert report["changed"]
    assert "missing" in report["note"]


def test_confirm_needs_the_change_on_a_second_fetch(world):
    job = world.create(confirm=True)
    assert not world.check(job, [pricing(49), pricing(39)])["changed"]
    assert world.check(job, [pricing(49), http_error(500)])["type"] == "watch.error"
    assert world.check(job, [pricing(49), pricing(49)])["changed"]


def board(*jobs):
    return "<h1>Jobs</h1><ol>" + "".join(f"<li>{job}</li>" for job in jobs) + "</ol>"


@pytest.mark.parametrize(
    ("settings", "after", "alerts"),
    [
        ({"alert_on": "additions"}, ("Welder", "Baker"), False),
        ({"alert_on": "additions"}, ("Welder",), False),
        ({"alert_on": "additions"}, ("Welder", "Pilot", "Baker"), True),
        ({"alert_on": "removals"}, ("Welder", "Pilot", "Baker"), False),
        ({"alert_on": "removals"}, ("Welder",), True),
        ({"text_appears": "head  PILOT"}, ("Baker", "Welder", "<a href=/x>Head</a> <b>pilot</b>"), True),
        ({"text_appears": "pilot"}, ("Baker", "Welder", "<a href=/pilot>Cook</a>"), False),
        ({"text_appears": "baker"}, ("Baker", "Welder", "Night baker"), True),
        ({"text_disappears": ["Baker"]}, ("Baker",), False),
        ({"text_disappears": ["Baker"]}, ("Welder",), True),
    ],
)
def test_filters_withhold_an_alert_but_keep_the_change(world, settings, after, alerts):
    job = world.create(board("Baker", "Welder"), notification=HOOK, **settings)
    assert world.check(job, board(*after))["changed"] is alerts
    world.tick()
    assert len(world.received()) == alerts
    assert [event["type"] for event in world.history(job)] == ["watch.changed" if alerts else "watch.suppressed"]


def product(price, stock="In stock"):
    return f"<h1>Kettle</h1><p class=price>${price}</p><p class=stock>{stock}</p>"


FIELDS = {"price": ".price", "stock": ".stock"}
TYPED = {"type": "object", "properties": {"price": {"type": "number"}, "stock": {"type": "string"}}}


@pytest.mark.parametrize("schema", [TYPED, None], ids=["numbers", "text"])
@pytest.mark.parametrize(
    ("test", "prices", "alerts"),
    [
        ({"below": 90}, (95, 89, 80, 84, 82, 79, 90, 85), [False, True, True, False, False, True, False, True]),
        ({"above": 110}, (111, 120, 115, 100, 115), [True, True, False, False, True]),
        ({"equals": 50}, (60, 50, 40, 50), [False, True, False, True]),
        ({"percent_change": 10}, (96, 92, 90, 85, 99), [False, False, True, False, True]),
    ],
)
def test_conditions_fire_on_each_crossing_and_each_new_extreme(world, schema, test, prices, alerts):
    job = world.create(product(100), schema=schema, fields=FIELDS, conditions=[{"field": "price", **test}])
    assert [world.check(job, product(price))["changed"] for price in prices] == alerts


def test_only_the_named_fields_alert(world):
    job = world.create(product(100), schema=TYPED, fields=FIELDS, alert_fields=["stock"])
    assert not world.check(job, product(90))["changed"]
    [change] = world.check(job, product(90, "Sold out"))["changes"]
    assert (change["field"], change["old_value"], change["new_value"]) == ("stock", "In stock", "Sold out")


def test_a_condition_on_a_misspelt_field_is_refused(world):
    with pytest.raises(BadRequest, match=r"no field prise.*price, stock"):
        world.create(fields=FIELDS, conditions=[{"field": "prise", "below": 1}])


def test_a_condition_with_nothing_to_test_alerts(world):
    job = world.create(product(100), fields=FIELDS, conditions=[{"field": "price", "record": "Gone", "below": 1}])
    assert world.check(job, product(99))["changed"]


def test_a_value_that_is_no_longer_found_does_not_silence_its_condition(world):
    job = world.create(product(100), schema=TYPED, fields=FIELDS, conditions=[{"field": "price", "below": 30}])
    [change] = world.check(job, "<h1>Kettle</h1><p class=stock>In stock</p>")["changes"]
    assert (change["old_value"], change["new_value"]) == (100, None)
    assert world.check(job, "<h1>Kettle</h1><p class=stock>Ask us</p>")["changed"]


def test_equals_is_blind_to_case_and_spacing(world):
    job = world.create(product(9, "Sold out"), fields=FIELDS, conditions=[{"field": "stock", "equals": "InStock"}])
    assert world.check(job, product(9, "in stock"))["changed"]


def test_an_edit_does_not_restart_a_percentage(world):
    job = world.create(product(100), fields=FIELDS, conditions=[{"field": "price", "percent_change": 10}])
    assert not world.check(job, product(94))["changed"]
    world.ask("update", job_id=job, headers={"X-Team": "pricing"})
    assert world.check(job, product(88))["changed"]


def test_a_goal_needs_a_model(world):
    with pytest.raises(BadRequest, match="PAGEWATCH_MODEL"):
        world.create(goal="Price changes")


@pytest.mark.parametrize(
    ("verdict", "sent", "noted"),
    [
        (Judgment(meaningful=True, confidence="high", reason="price"), True, False),
        (Judgment(meaningful=False, confidence="high", reason="copy"), False, True),
        (Judgment(meaningful=False, confidence="medium", reason="probably copy"), True, True),
        (Judgment(meaningful=False, confidence="low", reason="unsure"), True, True),
        (ModelFailed("The model is down."), True, True),
        (RuntimeError("bug"), True, True),
    ],
)
def test_only_a_confident_judge_withholds_an_alert(world, verdict, sent, noted):
    world.model = object()
    job = world.create(goal="Price changes", notification=HOOK)
    with mock.patch.object(comparison, "judge", side_effect=[verdict]):
        world.check(job, pricing(49))
    world.tick()
    [kept] = world.history(job)
    assert (len(world.received()), "note" in kept) == (sent, noted)
    assert "+Pro plan: $49/mo" in kept["diff"]["text"]


@pytest.mark.parametrize("ignore", [None, {"selectors": ["#news"]}])
def test_a_check_on_fields_sniffs_and_parses_the_page_once(world, ignore):
    job = world.create(fields={"plan": "#plan"}, ignore=ignore)
    with (
        mock.patch("pagewatch.page.parsed.kind_of", wraps=kind_of) as sniffed,
        mock.patch("pagewatch.markup.tree._tree", wraps=tree._tree) as parsed,
    ):
        assert world.check(job, pricing(49))["changed"]
    assert sum(b"$49" in call.args[0].body for call in sniffed.call_args_list) == 1
    assert sum(b"$49" in call.args[0] for call in parsed.call_args_list) == 1


@pytest.mark.parametrize("ignore", [{"selectors": ["#news"]}, {"patterns": [r"\w+ sale"]}])
@pytest.mark.parametrize(("price", "alerts"), [(39, 0), (49, 1)])
def test_an_edit_sends_no_alert_for_what_it_ignores_and_loses_no_other_change(world, ignore, price, alerts):
    job = world.create(pricing(39))
    world.show(pricing(price, "Summer sale"))
    world.ask("update", job_id=job, ignore=ignore)
    told = [event["diff_summary"] for event in world.history(job) if event["changed"]]
    assert (len(told), "Summer" in str(told)) == (alerts, False)
