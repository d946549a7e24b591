"""Another program's placeholder for the date never reaches a site unnoticed."""

import pytest

from pagewatch.errors import BadRequest
from tests.support.released import opened
from tests.support.world import URL

PLACES = {
    "url": lambda text: {"url": f"{URL}?day={text}"},
    "body": lambda text: {"method": "POST", "body": f'{{"day": "{text}"}}'},
    "headers": lambda text: {"headers": {"X-Day": text}},
    "cookies": lambda text: {"cookies": {"day": text}},
    "steps": lambda text: {"steps": [{"fill": "#day", "value": text}]},
}
TEMPLATES = [
    "{% now 'Europe/Berlin', '%d.%m.%Y' %}",
    "{%now 'utc' + 'days=1'%}",
    "%7B%25%20now%20'utc'%20%25%7D",
    "{{ now().strftime('%Y') }}",
    "{{ 'now' | date: '%F' }}",
    "{{$isoTimestamp}}",
    "${TODAY}",
    "$(date +%F)",
    "{date:%Y-%m-%d}",
    "{yyyy}-{mm}-{dd}",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_template_is_refused_by_name_and_nothing_is_sent(world, place):
    for template in TEMPLATES:
        with pytest.raises(BadRequest, match=f"^{place}: pagewatch does not fill in templates"):
            world.create(**PLACES[place](template))
    assert world.web.requests == []


def test_each_address_of_a_batch_and_each_edit_is_looked_at(world):
    with pytest.raises(BadRequest, match="templates"):
        world.ask("create", urls=[URL, f"{URL}/%Y/%m/"], interval_seconds=3600)
    with pytest.raises(BadRequest, match="templates"):
        world.ask("update", job_id=world.create(), headers={"X-Day": "{{today}}"})


@pytest.mark.parametrize(
    "body",
    ['{"query": "{events{date} now {time}}"}', '{"a": {"date": {"format": "%Y-%m-%d"}}}', "text={{Infobox update}}"],
)
def test_braces_that_mean_something_to_the_site_are_sent(world, body):
    assert world.job(world.create(method="POST", body=body))["status"] == "active"


def test_a_job_that_was_stored_with_one_has_a_warning(tmp_path):
    with opened("format-2", "sqlite", tmp_path) as world:
        assert "templates" in world.ask("list", search="template")["jobs"][0]["warning"]
