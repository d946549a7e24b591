"""Each point of a chart belongs to the currency, the variant and the address that it was read in."""

import json

from pagewatch.domain.dashboard_api import SeriesOfJob
from pagewatch.service.dashboard.series import series
from tests.support.shirt import shirt
from tests.support.world import URL


def chart(world, job):
    found = json.loads(series(world.engine, SeriesOfJob(job_id=job)).model_dump_json())["series"]
    for one in found:
        times = [at for at, *_ in one["points"]]
        assert times == sorted(times)
    return [
        (one.get("variant"), one["currency"], one["is_earlier"], [value for _, value, _ in one["points"]])
        for one in found
    ]


def show(world, job, *pages):
    for page in pages:
        world.now += 60_000
        world.check(job, page)
    world.now += 60_000


def test_another_variant_starts_another_series(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(18, 30))
    world.ask("update", job_id=job, variant="Large")
    assert chart(world, job) == [("Large", "USD", False, [30]), ("Small", "USD", True, [20, 18, None])]

    show(world, job, shirt(18, 28))
    assert chart(world, job) == [("Large", "USD", False, [30, 28]), ("Small", "USD", True, [20, 18, None])]


def test_a_variant_that_is_edited_during_a_pause(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(18, 30))
    world.ask("pause", job_id=job)
    world.ask("update", job_id=job, variant="Large")
    assert chart(world, job) == [("Small", "USD", True, [20, 18])]

    show(world, job, shirt(18, 28))
    assert chart(world, job) == [("Large", "USD", False, [30, 28]), ("Small", "USD", True, [20, 18, None])]


def test_another_address_starts_another_series(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(18, 30))
    world.web.pages[f"{URL}2"] = shirt(50, 60)
    world.ask("update", job_id=job, url=f"{URL}2")
    assert chart(world, job) == [("Small", "USD", False, [50]), ("Small", "USD", True, [20, 18, None])]


def test_an_edit_that_reads_the_same_value_leaves_one_series(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(18, 30))
    world.ask("update", job_id=job, headers={"Accept-Language": "en"})
    show(world, job, shirt(17, 30))
    assert chart(world, job) == [("Small", "USD", False, [20, 18, 17])]


def test_a_currency_keeps_its_points_even_where_the_number_stays(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(20, 30, "EUR"), shirt(19, 30, "EUR"), shirt(21, 30))
    assert chart(world, job) == [("Small", "USD", False, [20, None, 21]), ("Small", "EUR", True, [20, 19, None])]


def test_amounts_in_text_keep_their_signs(world):
    job = world.create("<h1>Fees</h1><b>£12</b>", fields={"fee": "b"})
    show(world, job, "<h1>Fees</h1><b>€14</b>")
    assert [(earlier, values) for _, _, earlier, values in chart(world, job)] == [(False, [14]), (True, [12, None])]


def test_two_versions_compare_the_same_after_the_job_has_changed_its_kind(world):
    job = world.create(shirt(20, 30), schema="product", variant="Small")
    show(world, job, shirt(18, 30))
    [event] = world.history(job)
    versions = {"before": event["before"], "after": event["after"]}
    before = world.ask("compare", job_id=job, **versions)
    world.ask("update", job_id=job, schema=None, variant=None)
    assert world.ask("compare", job_id=job, **versions) == before
