"""The dashboard's list of jobs in its orders, with titles and values, and the jobs that need attention."""

import json

import pytest

from pagewatch.domain.rows import Job
from pagewatch.errors import BadRequest
from pagewatch.fetch.fetcher import WebhookResponse
from pagewatch.service.dashboard.dashboard_actions import dashboard_action
from tests.browser.pages import board, product
from tests.support.world import HOOK, URL, http_error, pricing


def listed(world, **fields):
    answer = dashboard_action(world.engine, "list_pages", json.dumps({"order": "change"} | fields).encode())
    return [job.name for job in answer.jobs], answer.next_cursor


def test_the_latest_change_comes_first_and_filters_and_paging_apply(world):
    jobs = {name: world.create(name=name, tags=["x" if name in "ad" else "y"]) for name in "abcd"}
    for name in "bdc":
        world.now += 3_600_001
        world.check(jobs[name], pricing(49))

    first, cursor = listed(world, limit=3)

    assert first == ["c", "d", "b"]
    assert listed(world, limit=3, cursor=cursor) == (["a"], None)
    assert listed(world, tag="x") == (["d", "a"], None)
    assert listed(world, search=str(world.now)) == ([], None)


def test_a_job_with_the_labels_of_format_1_is_in_its_place(world):
    jobs = {name: world.create(name=name) for name in "abc"}
    for name in "abc":
        world.now += 1000
        world.check(jobs[name], pricing(49))
    world.database.query("UPDATE rows SET labels = 'b' WHERE kind = 'job' AND job_id = ?", jobs["b"])

    assert listed(world) == (["c", "b", "a"], None)


@pytest.mark.parametrize("cursor", ["-1", "abc", "9" * 100])
def test_a_cursor_that_was_not_given_out_is_refused(world, cursor):
    with pytest.raises(BadRequest, match="cursor"):
        listed(world, cursor=cursor)


def shop(world, name, page, **settings):
    return world.create(page, url=f"https://{name}.example/kettle", name=name, **{"schema": "product"} | settings)


def test_prices_sort_as_numbers_and_each_currency_has_its_own_run(world):
    for name, price in {"a": "100.00", "b": "9.50", "c": "20.00"}.items():
        shop(world, name, product(price))
    world.create(name="terms")
    world.create("<p id=price>$15</p>", url="https://d.example/", name="d", selector="#price")

    assert listed(world, order="lowest")[0] == ["b", "d", "c", "a", "terms"]
    assert listed(world, order="highest")[0] == ["a", "c", "d", "b", "terms"]
    shop(world, "yen", product("50").replace("USD", "JPY").replace("$", "¥"))
    assert listed(world, order="lowest")[0] == ["yen", "b", "c", "a", "d", "terms"]


def test_figures_below_zero_sort_before_it(world):
    for figure in ("3", "-2.5", "0", "-10"):
        world.create(f"<p id=t>{figure} °C</p>", url=f"https://w.example/{figure}", name=figure, fields={"t": "#t"})
    assert listed(world, order="lowest")[0] == ["-10", "-2.5", "0", "3"]


def test_the_value_follows_the_page_even_where_no_alert_is_sent(world):
    job = world.create(product("40.00"), schema="product", conditions=[{"field": "price", "below": 10}])
    assert world.job(job)["value"] == {"number": 40, "currency": "USD"}
    world.check(job, product("45.00").replace("InStock", "OutOfStock"))
    assert world.job(job)["value"] == {"number": 45, "currency": "USD", "out_of_stock": True}


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ({"fields": {"state": "#state"}}, {"text": "Open"}),
        ({"fields": {"sku": "#code", "seats": "#seats"}}, {"number": 12, "text": "12 seats"}),
        ({"fields": {"seats": "#seats", "price": "#fee"}}, {"number": 30, "text": "€30", "currency": "EUR"}),
        (
            {"fields": {"price": "#fee", "seats": "#seats"}, "conditions": [{"field": "seats", "below": 3}]},
            {"number": 12, "text": "12 seats"},
        ),
        ({"fields": {"price": "#state", "seats": "#seats"}}, None),
        ({}, None),
    ],
)
def test_which_value_is_shown(world, settings, value):
    page = "<h1>Course</h1><p id=state>Open</p><p id=code>4711</p><p id=seats>12 seats</p><p id=fee>€30</p>"
    assert world.job(world.create(page, **settings)).get("value") == value


def test_a_list_has_no_one_value(world):
    job = world.create(board("Cook", "Baker", "Waiter"), records="li.job", fields={"title": "h3"})
    assert "value" not in world.job(job)


def test_an_unnamed_job_is_found_by_its_title_which_cannot_pose_as_a_label_or_show_a_key(world):
    key = "k3y" * 12
    title = f"Harbour \x05\x08 notices {'x' * 70} {key}"
    job = world.create(f"<title>{title}</title><p>The harbour is open.</p>", url=f"{URL}?api_key={key}")

    assert world.job(job)["title"] == f"Harbour notices {'x' * 70} ***"
    assert len(world.ask("list", search="harbour")["jobs"]) == 1
    assert world.ask("list", trouble=True)["jobs"] == []


def test_a_title_that_ticks_does_not_move_an_unchanged_job_in_the_index(world):
    def page(number):
        return f"<title>({number}) News</title><h1>News</h1><p>Open as usual.</p><p>Posted {number} hours ago</p>"

    job = world.create(page(2))
    before = world.engine.state.get(Job, job).listing
    for number in (3, 4, 5):
        world.scheduled_check(job, page(number))
        assert world.engine.state.get(Job, job).listing == before


def test_attention_has_a_total_puts_failures_first_and_leaves_out_what_is_paused(world):
    def job(name, **settings):
        return world.create(url=f"https://{name}.example/", name=name, **settings)

    for name in "abcd":
        warned = world.engine.state.get(Job, job(name))
        world.engine.state.commit([warned.but(baseline=warned.baseline.but(warning="It may be the wrong list."))])
    world.web.hooks[HOOK] = WebhookResponse(500)
    unheard, failing, paused = job("x", notification=HOOK), job("y", tags=["Shops"]), job("z", tags=["old"])
    world.web.pages |= {"https://x.example/": pricing(49)} | {f"https://{n}.example/": http_error(500) for n in "yz"}
    for job_id in (unheard, failing, paused):
        world.check(job_id)
    world.tick()
    world.ask("pause", job_id=paused)

    found = dashboard_action(world.engine, "attention", b"{}")

    assert ([job.name for job in found.jobs], found.total, found.failing) == (["y", "x", "a", "b"], 6, 1)
    assert listed(world, trouble=True, order="address")[0] == [*"abcdxy"]
    assert dashboard_action(world.engine, "attention", b'{"tag": "shops"}').total == 1
    assert dashboard_action(world.engine, "tags", b"{}").tags == ["old", "shops"]
