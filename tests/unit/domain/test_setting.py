from typing import get_args

import pytest

from pagewatch.domain.event_types import ALERT_TYPES, EVENT_TYPES, EventType
from pagewatch.domain.job import JobOptions, JobSettings
from pagewatch.domain.job_table import from_text
from pagewatch.domain.setting import REQUEST, settings_of
from pagewatch.domain.watch_api import Create, JobView
from pagewatch.service.jobs.masking import masked_settings
from pagewatch.transfer.export import as_csv

URL = "https://example.com/"


def test_every_setting_has_its_label_and_help_in_the_schema():
    schema = Create.model_json_schema()["properties"]
    for name in (field.alias or name for name, field in JobOptions.model_fields.items()):
        setting = settings_of(JobOptions)[name]
        assert (schema[name]["title"], schema[name]["description"]) == (setting.label, setting.help)


def test_a_plain_setting_needs_nothing_but_its_field():
    class More(JobOptions):
        follows_links: bool = REQUEST.setting(True, "Follow links", "Help.")
        most_hops: int | None = REQUEST.setting(None, "Most hops", "Help.", ge=1)

    flag, number = list(settings_of(More).values())[-2:]
    assert (flag.kind, flag.option, flag.is_column) == ("flag", "--follows-links/--no-follows-links", True)
    assert (number.kind, number.option, number.limits) == ("number", "--most-hops N", {"ge": 1})


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("retention_days", "365", {"retention_days": 365}),
        ("Days of history to keep", "365.0", {"retention_days": 365}),
        ("retention_days", "1.000", {"retention_days": 1000}),
        ("retention_days", "1\xa0000", {"retention_days": 1000}),
        ("Confirm", "TRUE", {"confirm": True}),
        ("Confirm", "no", {}),
        ("Use a browser", "Never", {"render": "never"}),
        ("Alert on", "Additions only", {"alert_on": "additions"}),
        ("Text appears", '"In stock, at last\nSale"', {"text_appears": ["In stock, at last", "Sale"]}),
        ("Goal", "Beat them", {}),
    ],
)
def test_a_spreadsheet_has_a_column_for_a_plain_setting(heading, cell, expected):
    [entry] = from_text(f"url,{heading}\n{URL},{cell}\n", "f").entries
    assert JobSettings.from_caller(entry.settings).options() == expected


def test_a_table_that_was_exported_gives_the_same_plain_settings():
    given = {"cron": "0 9 * * *", "timezone": "Asia/Tokyo", "confirm": True, "text_appears": ["=a", "b"], "url": URL}
    settings = JobSettings.from_caller(given)
    job = JobView(id="job_1", status="active", created_at=0, **masked_settings(settings))
    assert JobSettings.from_caller(from_text(as_csv([job]), "f").entries[0].settings) == settings


def test_every_type_of_event_is_in_the_table():
    assert EVENT_TYPES.keys() == set(get_args(EventType))
    assert set(ALERT_TYPES) == {"watch.changed", "watch.failing", "watch.recovered", "watch.undelivered"}
