"""No shortcut hides a change for more than a day, or twice."""

from unittest import mock

from pagewatch.check.kinds import text
from pagewatch.domain.document import Document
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
