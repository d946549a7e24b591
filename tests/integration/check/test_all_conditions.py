"""With conditions_match "all", a condition alerts only while every other one holds."""

import json

import pytest

from pagewatch.cli import job_flags
from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest
from tests.support.world import URL

CHEAP, IN_STOCK = {"field": "price", "below": 110}, {"field": "availability", "equals": "InStock"}


def shop(price, in_stock):
    state = "<p>In stock</p><button>Add to cart</button>" if in_stock else "<p>Out of stock</p>"
    return "<h1>Deck boots</h1>" + (f'<p class="price">£{price}</p>' if price else "") + state


def alerts(world, pages, conditions, **settings):
    job = world.create(pages[0], conditions=conditions, conditions_match="all", **settings)
    return [number for number, page in enumerate(pages[1:], 1) if world.check(job, page)["changed"]]


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ([(120, False), (100, False), (140, True), (105, True)], [3]),
        ([(100, False), (100, True)], [1]),
        ([(120, True), (105, True), (108, True), (106, True), (104, True)], [1, 4]),
        ([(120, True), (105, True), (90, False), (108, True)], [1, 3]),
        ([(120, True), (105, True), (115, True), (109, True)], [1, 3]),
        ([(100, True), (105, True), (95, True)], [2]),
        ([(120, True), (None, False), (130, True), (None, False), (100, True)], [4]),
    ],
)
def test_in_stock_and_cheap(world, states, expected):
    assert alerts(world, [shop(*state) for state in states], [CHEAP, IN_STOCK], schema="product") == expected


def test_a_fall_while_sold_out_is_told_when_the_product_is_back(world):
    pages = [shop(100, True), shop(80, False), shop(80, True), shop(79, False), shop(79, True)]
    assert alerts(world, pages, [{"field": "price", "percent_change": 10}, IN_STOCK], schema="product") == [2]


def test_two_limits_make_a_range(world):
    pages = [shop(price, True) for price in (120, 20, 100)]
    assert alerts(world, pages, [CHEAP | {"above": 50}], schema="product") == [2]


def stock_list(**items):
    records = [{"name": name, "price": price, "stock": stock} for name, (price, stock) in items.items()]
    return Document(URL, json.dumps(records).encode(), "application/json")


LIST = {"records": "$[*]", "fields": {name: f"$.{name}" for name in ("name", "price", "stock")}, "key": "name"}


def test_in_a_list_one_record_must_meet_them_all(world):
    states = [((120, "no"), (130, "no")), ((100, "no"), (130, "yes")), ((100, "yes"), (130, "yes"))]
    states += [((100, "yes"), (90, "no"))]
    pages = [stock_list(a=a, b=b) for a, b in states]
    assert alerts(world, pages, [CHEAP, {"field": "stock", "equals": "yes"}], **LIST) == [2]


def test_conditions_may_name_different_records(world):
    pages = [stock_list(a=(a, "no"), b=(130, b)) for a, b in [(120, "no"), (100, "no"), (100, "yes")]]
    conditions = [CHEAP | {"record": "a"}, {"field": "stock", "equals": "yes", "record": "b"}]
    assert alerts(world, pages, conditions, **LIST) == [2]


@pytest.mark.parametrize(("in_stock", "warns"), [(False, False), (True, True)])
def test_a_new_job_warns_only_if_all_hold_already(world, in_stock, warns):
    job = world.create(shop(100, in_stock), schema="product", conditions=[CHEAP, IN_STOCK], conditions_match="all")
    assert ("already" in world.job(job).get("warning", "")) == warns


@pytest.mark.parametrize(
    "conditions",
    [
        [CHEAP | {"above": 200}],
        [IN_STOCK, IN_STOCK | {"equals": "OutOfStock"}],
        [CHEAP, {"field": "price", "equals": 120}],
    ],
)
def test_conditions_that_exclude_each_other_are_refused(world, conditions):
    with pytest.raises(BadRequest, match="never all hold"):
        world.create(schema="product", conditions=conditions, conditions_match="all")


@pytest.mark.parametrize(
    ("options", "conditions", "expected"),
    [
        ({"in_stock": True, "below": ("110",)}, [], "all"),
        ({"in_stock": True, "below": ("110",), "match": "any"}, [], "any"),
        ({"below": ("110",)}, [IN_STOCK], "all"),
        ({"in_stock": True}, [CHEAP], "all"),
        ({"below": ("90",)}, [CHEAP, IN_STOCK], None),
        ({"below": ("90",), "above": ("200",)}, [], None),
    ],
)
def test_the_command_line_joins_stock_and_a_limit(options, conditions, expected):
    assert job_flags.read(options)({"conditions": conditions}).get("conditions_match") == expected
