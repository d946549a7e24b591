"""A new headline alerts even where the records miss it, and links that only take turns do not."""

import pytest

LIST = {"type": "array", "items": {"required": ["title"], "properties": {"title": {}, "url": {}}}}
STORIES = [f"The {thing} is closed for repairs" for thing in ("pier", "slipway", "dock", "crane", "ferry", "yard")]
A, B, C, D, E, F = (f"Tender for a new {thing} is open" for thing in ("buoy", "tug", "quay", "light", "lock", "wall"))


def links(titles, site=""):
    return "".join(f"<li><a href='{site}/tenders/{title.replace(' ', '-')}'>{title}</a></li>" for title in titles)


def page(below="", beside=""):
    cards = "".join(
        f"<div class=card><h3><a href=/news/{at}>{title}</a></h3><p>Read the notice in full.</p></div>"
        for at, title in enumerate(STORIES)
    )
    return (
        f"<html><body><div class=col-8><h1>Harbour</h1><div class=grid>{cards}</div>{below}</div>"
        f"<div class=col-4><h2>Elsewhere</h2>{beside}</div></body></html>"
    )


def listed(*titles):
    return f"<ul>{links(titles)}</ul>"


def change(world, before, after, **settings):
    job = world.create(before, schema=LIST, **settings)
    world.check(job, before.replace("</body>", "<p>Hello.</p></body>"))  # This uses up the day's quiet change.
    return job, world.check(job, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (listed(A, B, C), listed(D, A, B, C)),
        (listed(A, B, C), listed(D, A, B)),
        (listed(A, B, C), listed(A, B, C, D)),
        (listed(A, B, C, E, F), listed(B, C, E, F, D)),
        ("", listed(D)),
    ],
)
def test_a_new_headline_outside_the_records_alerts_once(world, before, after):
    job, report = change(world, page(before), page(after))
    assert report["changed"] and D in report["diff"]["text"] and "new headline" in report["note"]
    assert not world.check(job, page(after + "<p>Goodbye.</p>"))["changed"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (page(listed(A)), page(listed(B))),
        (page(listed(A, B, C)), page(listed(D, E, F))),
        (page(listed(A, B, C)), page(listed(A, D, C))),
        (page(listed(A, B, C)), page(listed(B, C, D))),
        (page(listed(A, B, C)), page(listed(D, C, A))),
        (page(listed(A, B, C)), page(listed(A, B))),
        (page(beside=listed(A, B)), page(beside=listed(D, A, B))),
        (page(f"<div><h2>Most read</h2>{listed(A, B)}</div>"), page(f"<div><h2>Most read</h2>{listed(D, A)}</div>")),
        (page(), page(f"<ul>{links([D], 'https://shop.invalid')}</ul>")),
        (page(), page(f"<p>The trust has said in its yearly report that the <a href=/t/1>{D}</a> until May.</p>")),
    ],
)
def test_teasers_side_columns_adverts_and_sentences_do_not(world, before, after):
    assert not change(world, before, after)[1]["changed"]


@pytest.mark.parametrize(
    ("settings", "alerts"),
    [
        ({"alert_on": "additions"}, True),
        ({"alert_on": "removals"}, False),
        ({"text_appears": ["light"]}, True),
        ({"text_appears": ["anchor"]}, False),
        ({"records": ".card"}, False),
        ({"ignore": {"selectors": ["ul"]}}, False),
    ],
)
def test_it_alerts_only_if_it_would_as_a_record(world, settings, alerts):
    assert change(world, page(listed(A, B)), page(listed(D, A, B)), **settings)[1]["changed"] == alerts
