import pytest

from pagewatch.cli import adding, job_flags
from pagewatch.domain.job import JobOptions
from pagewatch.errors import BadRequest


def applied(*arguments, to=None):
    options = adding.preview.make_context("preview", ["page", *arguments]).params
    del options["page"], options["as_json"]
    return job_flags.read(options)(to or {})


def test_every_setting_can_be_reached():
    line = """
        --name n --tag t --notify channel:c --cron c --timezone z --keep 1w --selector s --ignore i --ignore-pattern p
        --noise off --schema {"type":"object"} --field f=g --records r --key k --prompt p --only additions --appears a
        --disappears d --alert-field f --below 1 --goal g --no-judge --confirm --header a:b --cookie c=d --user u:p:q
        --scope page --rule-off frame --variant M --failures 1 --body q=1 --proxy p
        --render always --step fill=[a=b]:=c=d --digest daily --match all --documents
    """
    reached = applied(*line.split())
    assert applied("--visual", "--visual-width", "phone") == {"visual": True, "visual_width": "phone"}
    assert JobOptions.model_validate(reached).model_fields_set == JobOptions.model_fields.keys() - {
        "visual",  # It does not go with fields.
        "visual_width",
        "dismissed",
        "interval_seconds",
        "site",
    }
    assert (reached["method"], reached["steps"]) == ("POST", [{"fill": "[a=b]", "value": "c=d"}])
    assert reached["basic_auth"] == {"username": "u", "password": "p:q"}
    assert (reached["retention_days"], reached["judgeEnabled"]) == (7, False)


def test_the_parts_of_a_site_add_to_what_it_has():
    assert applied("--site") == applied(to={"site": {}}) == {"site": {}}
    job = {"site": {"include": ["/a"], "max_pages": 5}}
    assert applied("--site", "--include", "/b", to=job) == {"site": {"include": ["/a", "/b"], "max_pages": 5}}
    assert applied("--max-pages", "9", to={"site": True}) == {"site": {"max_pages": 9}}
    assert applied("--clear", "site", to=job) == {}


def test_no_option_means_no_setting():
    assert applied() == {}


@pytest.mark.parametrize("text", ["1299.5", "$1299.50", "1,299.50", "1.299,50 €", "price=1 299,5"])
def test_a_price_threshold_implies_a_product(text):
    assert applied("--below", text) == {"schema": "product", "conditions": [{"field": "price", "below": 1299.5}]}


@pytest.mark.parametrize("text", ["1,299", "cheap", "nan", ""])
def test_an_unclear_number_is_refused(text):
    with pytest.raises(BadRequest, match=r"--below: .* Write"):
        applied("--below", text)


def test_conditions_keep_their_types_and_record():
    assert applied("--equals", "open=true", "--equals", "zip=007", "--equals", "n=0", "--record", "Pro") == {
        "conditions": [
            {"field": "open", "equals": True, "record": "Pro"},
            {"field": "zip", "equals": "007", "record": "Pro"},
            {"field": "n", "equals": 0, "record": "Pro"},
        ]
    }


def test_a_new_threshold_replaces_only_its_own_kind():
    job = {"fields": {"price": "b"}, "conditions": [{"field": "price", "below": 300, "above": 900}]}
    assert applied("--below", "250", to=job) == {
        "fields": {"price": "b"},
        "conditions": [{"field": "price", "above": 900}, {"field": "price", "below": 250}],
    }


def test_repeatable_options_add_unless_cleared():
    job = {"tags": ["a"], "notification": "channel:a", "ignore": {"patterns": ["p"]}, "headers": {"X-A": "***"}}
    assert applied("--tag", "b", "--ignore", "s", "--header", "x-a: 1", "--notify", "channel:b", to=job) == {
        "tags": ["a", "b"],
        "notification": ["channel:a", "channel:b"],
        "ignore": {"selectors": ["s"], "patterns": ["p"]},
        "headers": {"x-a": "1"},
    }
    assert (
        applied("--clear", "tag", "--tag", "b", "--clear", "ignore-pattern", to=job).items() >= {"tags": ["b"]}.items()
    )
    assert "ignore" not in applied("--clear", "ignore-pattern", to=job)


def test_clearing_one_kind_of_threshold_keeps_the_others():
    job = {"schema": "product", "conditions": [{"field": "price", "below": 3, "above": 9}, {"field": "a", "below": 1}]}
    assert applied("--clear", "below", to=job)["conditions"] == [{"field": "price", "above": 9}]
    assert "conditions" not in applied("--clear", "conditions", to=job)


def test_one_kind_of_schedule_replaces_the_other():
    assert applied("--every", "15m", to={"cron": "0 9 * * *", "timezone": "UTC"}) == {"interval_seconds": 900}
    with pytest.raises(BadRequest, match="not both"):
        applied("--every", "15m", "--cron", "0 9 * * *")


def test_a_malformed_header_is_not_echoed():
    with pytest.raises(BadRequest, match="NAME: VALUE") as refusal:
        applied("--header", "Bearer hunter2")
    assert "hunter2" not in refusal.value.message
