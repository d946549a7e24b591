"""No shortcut hides a change for more than a day, or twice."""

from unittest import mock

from pagewatch.check.kinds import text
from pagewatch.domain.document import Document
from pagewatch.page.html import html_page
from tests.support.world import URL, pricing


def frozen(price):
    return Document(URL, pricing(price).encode(), "text/html", etag="v1")


def test_a_check_that_a_person_asks_for_sees_through_a_frozen_etag(world):
    job = world.create(frozen(39))
    assert world.check(job, frozen(49))["changed"]
    assert world.scheduled_check(job, frozen(59)) == "changed"


def test_scheduled_checks_audit_a_304_within_a_day_and_then_distrust_it(world):
    job = world.create(frozen(39))
    assert [world.scheduled_check(job, frozen(49)) for _ in range(24)] == ["unchanged"] * 23 + ["changed"]
    assert world.scheduled_check(job, frozen(59)) == "changed"


def test_an_honest_etag_is_trusted_again_after_its_audit(world):
    job = world.create(frozen(39))
    for _ in range(48):
        world.scheduled_check(job)
    assert [request.etag for request in world.web.requests].count(None) == 3


def test_a_markup_hash_that_hides_a_change_is_caught_and_dropped(world):
    with mock.patch.object(text, "text_fingerprint", return_value="blind"):
        job = world.create()
        assert [world.scheduled_check(job, pricing(49)) for _ in range(24)] == ["unchanged"] * 23 + ["changed"]
        assert world.scheduled_check(job, pricing(59)) == "changed"


def with_an_id(price, number):
    return f'<div id="request-{number}" class="v{number}">{pricing(price)}</div>'


def test_a_check_in_which_only_ids_and_classes_differ_parses_nothing(world):
    job = world.create(with_an_id(39, 0), render="never")
    with mock.patch.object(html_page, "parse", side_effect=AssertionError):
        assert [world.scheduled_check(job, with_an_id(39, number)) for number in (1, 2)] == ["unchanged"] * 2
    assert world.scheduled_check(job, with_an_id(49, 3)) == "changed"


def test_a_page_that_changes_at_every_check_is_fingerprinted_again_once_it_holds_still(world):
    job = world.create(with_an_id(10, 0), render="never")
    with mock.patch.object(text, "text_fingerprint", wraps=text.text_fingerprint) as fingerprint:
        assert {world.scheduled_check(job, with_an_id(price, 0)) for price in range(11, 17)} == {"changed"}
    assert fingerprint.call_count == 2
    assert world.scheduled_check(job, with_an_id(16, 1)) == "unchanged"
    with mock.patch.object(html_page, "parse", side_effect=AssertionError):
        assert world.scheduled_check(job, with_an_id(16, 2)) == "unchanged"
