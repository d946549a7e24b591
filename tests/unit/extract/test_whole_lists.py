"""A list is read whole, however the page divides it, and without what stands around it."""

import pytest

from tests.unit.extract.test_choosing_a_list import PLANS, TITLES, check, titles

THINGS = ["north pier", "slipway", "fuel dock", "old crane", "car park", "ferry stage", "boat yard", "fish market"]
STORIES = [f"The {thing} is closed for repairs" for thing in THINGS]
OTHERS = [f"Ten things to know about the {thing}" for thing in THINGS]
CARD = "<div class=card><h3 class=name><a href={path}>{title}</a></h3><p class=text>Read the notice in full.</p></div>"
LINE = "<li><a href={path}>{title}</a></li>"
LEAD = (
    "<section class=top><img src=a.png><h2><a href={path}>{title}</a></h2><div>What it means for you.</div></section>"
)
ADVERT = (
    "<div class=slot><span>Advertisement</span><a href='https://ads.example/1'>Boats at prices to suit all</a></div>"
)


def each(template, names, folder="news"):
    return "".join(template.format(title=name, path=f"/{folder}/{name.replace(' ', '-')}") for name in names)


def grid(names, template=CARD, name="grid"):
    return f"<div class='{name}'>{each(template, names)}</div>"


DIVIDED = {
    "a lead item": lambda names: each(LEAD, names[:1]) + grid(names[1:]),
    "a lead item and a heading": lambda names: f"{each(LEAD, names[:1])}<h2>More news</h2>{grid(names[1:])}",
    "a lead item with a topic": lambda names: (
        each(LEAD.replace("<h2>", "<a href=/news/works>Works</a><h2>"), names[:1]) + grid(names[1:])
    ),
    "a lead item that is one link": lambda names: (
        each("<a class=hero href={path}><span>Featured</span><h2>{title}</h2><p>In full.</p></a>", names[:1])
        + grid(names[1:])
    ),
    "a lead item that is a bare heading": lambda names: (
        each("<h2><a href={path}>{title}</a></h2>", names[:1]) + grid(names[1:])
    ),
    "a lead item with a button": lambda names: (
        each("<div class=hero><h2>{title}</h2><a href={path}>Continue</a></div>", names[:1])
        + grid(names[1:], "<article><h3>{title}</h3><p>A notice.</p><a href={path}>Read more</a></article>")
    ),
    "a lead item and two lesser ones": lambda names: (
        each(LEAD, names[:1])
        + grid(names[1:3], "<article><h4><a href={path}>{title}</a></h4></article>", "pair")
        + grid(names[3:])
    ),
    "a wide item between rows": lambda names: grid(names[:4]) + each(LEAD, names[4:5]) + grid(names[5:]),
    "sections": lambda names: (
        f"<section><h2>Harbour</h2>{grid(names[:3], name='harbour')}</section>"
        f"<section><h2>Town</h2><div>{grid(names[3:], name='town')}</div></section>"
    ),
    "days": lambda names: (
        f"<h2>Today</h2><ul class=today>{each(LINE, names[:1])}</ul>"
        f"<div><h2>Monday 4 May</h2><ul class=day>{each(LINE, names[1:5])}</ul></div>"
        f"<div><h2>Sunday 3 May</h2><ul class=day>{each(LINE, names[5:])}</ul></div>"
    ),
    "rows": lambda names: grid(names[:2], name="two") + grid(names[2:5], name="three") + grid(names[5:], name="last"),
    "an advert": lambda names: f"{grid(names[:5])}{ADVERT}<div class=more>{grid(names[5:])}</div>",
}


@pytest.mark.parametrize("build", DIVIDED)
def test_a_divided_list_is_read_whole_at_every_check(build):
    first = check(DIVIDED[build](STORIES))
    assert (titles(first), first.warning) == (STORIES, None)
    later = ["Dredging starts on Monday at dawn", *STORIES[:-1]]
    assert titles(check(DIVIDED[build](later), first.plan)) == later
    assert titles(check(DIVIDED[build](STORIES), records=first.plan.lists[""].selector)) == STORIES


@pytest.mark.parametrize(
    "above",
    [
        each(LEAD, OTHERS[:1], "offers"),
        each(LEAD, STORIES[:1]),
        each("<p>You may want to read <a href={path}>{title}</a> before you go on.</p>", OTHERS[:1]),
        each(LEAD, OTHERS[:1]) + "<p>" + "The harbour has been run by its trust since the flood. " * 8 + "</p>",
        "<h2><a href=/news/archive>Archive</a></h2>",
    ],
)
def test_what_is_no_lead_item(above):
    assert titles(check(above + grid(STORIES))) == STORIES


def test_a_lead_item_that_lacks_a_required_field_does_not_fail_the_check():
    schema = {"type": "array", "items": {"required": ["title", "date"], "properties": {"title": {}, "date": {}}}}
    dated = grid(STORIES[1:], CARD.replace("</h3>", "</h3><time>3 May 2026</time>"))
    assert titles(check(each(LEAD, STORIES[:1]) + dated, schema=schema)) == STORIES[1:]


@pytest.mark.parametrize(
    ("main", "side", "heading"),
    [
        ("class=col-md-8", "class=col-md-4", "Elsewhere"),
        ("class='col-12 col-lg-9'", "class='col-12 col-lg-3'", "Elsewhere"),
        ("class='w-full lg:w-2/3'", "class='w-full lg:w-1/3'", "Elsewhere"),
        ("class=primary", "class=right-rail", "Elsewhere"),
        ("", "role=complementary", "Elsewhere"),
        ("", "", "Most read"),
    ],
)
def test_a_side_column_is_no_part_of_the_list(main, side, heading):
    columns = [f"<div {main}>{grid(STORIES)}</div>", f"<div {side}><h2>{heading}</h2>{grid(OTHERS[:4])}</div>"]
    for body in ("".join(columns), "".join(reversed(columns))):
        found = check(f"<div class=with-sidebar>{body}</div>")
        assert (titles(found), found.warning) == (STORIES, None)


COOKIES = "<p>We use cookies on this site.</p>{}<button>Accept all</button>"


@pytest.mark.parametrize(
    "panel",
    [
        "<div role=dialog>{}</div>",
        "<div class='modal fade'>{}</div>",
        "<div id=terms-modal>{}</div>",
        f"<div id=onetrust-consent-sdk>{COOKIES}</div>",
        f"<div class=cookie-banner>{COOKIES}</div>",
    ],
)
def test_a_dialog_or_a_consent_panel_is_no_part_of_the_list(panel):
    found = check(f"<main>{grid(STORIES[:3])}</main>{panel.format(grid(OTHERS))}")
    assert (titles(found), found.warning) == (STORIES[:3], None)


@pytest.mark.parametrize("name", ["opens-modal", "category-cookies", "image-side"])
def test_a_card_that_is_only_named_like_a_panel_or_a_side_is_a_record(name):
    assert titles(check(grid(STORIES, CARD.replace("class=card", f"class='card {name}'")))) == STORIES


def test_a_job_that_reads_a_list_in_a_side_column_keeps_to_it():
    side = f"<div class=col-md-4>{grid(OTHERS[:4], name='diary')}</div>"
    assert titles(check(f"<div class=col-md-8>{grid(STORIES)}</div>{side}", check(side).plan)) == OTHERS[:4]


TIERS = [("Solo", 5), ("Crew", 20), ("Fleet", 90), ("Navy", 400)]
YEARLY = [(name, 10 * price) for name, price in TIERS]
PLAN = "<div class=plan><h3>{0}</h3><p class=price>${1}</p><ul><li>Charts<li>Tides</ul></div>"


def plans(tiers, template=PLAN):
    return "".join(template.format(*tier) for tier in tiers)


@pytest.mark.parametrize(
    "body",
    [
        f"<div class=people>{plans(TIERS[:2])}</div><section><h2>For firms</h2><div>{plans(TIERS[2:])}</div></section>",
        f"<div class=plans>{plans(TIERS[:3])}</div><section><h2>For firms</h2><div>{plans(TIERS[3:])}</div></section>",
        f"<div class=monthly>{plans(TIERS)}</div><div class=yearly>{plans(YEARLY)}</div>",
        f"<div class=plans>{plans(TIERS)}</div><section><h2>Add-ons</h2>{plans([('Radar', 3), ('Map', 4)])}</section>",
        f"<div class=col-3>{plans(TIERS[:1])}</div><div class=col-6>{plans(TIERS[1:3])}</div>"
        f"<div class=col-3>{plans(TIERS[3:])}</div>",
    ],
)
def test_plans_in_several_groups(body):
    assert [(plan["name"], plan["price"]) for plan in check(body, schema=PLANS).data] == TIERS


def test_a_title_keeps_its_last_word_unless_a_price_follows():
    names = ["Where the boats came from", "What the pier is made from"]
    assert titles(check(grid(names), schema=TITLES)) == names


ROW = plans(TIERS[:3])
UNLIKE = {
    "two cards": (
        "<div class=small><h2>Solo</h2><p>$5</p></div>"
        "<article class=big><header><h2>Crew</h2></header><div><b>$20</b></div><ul><li>Charts<li>Tides</ul></article>",
        TIERS[:2],
    ),
    "a band above": (
        f"<div class=band><h3>Dinghy</h3><b>$1</b><p>Try it.</p></div><div class=row>{ROW}</div>",
        [("Dinghy", 1), *TIERS[:3]],
    ),
    "a band in the next section": (
        f"<section><div class=row>{ROW}</div></section><div><div class=band><h3>Navy</h3><b>$400</b></div></div>",
        TIERS,
    ),
    "questions in the next section": (
        f"<div class=row>{ROW}</div><div><h3>Common questions</h3><p>{'Just ask. ' * 12}</p><a>Contact us</a></div>",
        TIERS[:3],
    ),
    "a wrapper for the recommended one": (
        f"{plans(TIERS[:2])}<div class=recommended-plan><div>Recommended</div>{plans(TIERS[2:3])}</div>",
        TIERS[:3],
    ),
    "prices in sentences": (plans(TIERS, "<h2>{0}</h2><p>It has all of the charts, and costs ${1} in all.</p>"), TIERS),
    "paragraphs": ("<p>Prices for all.</p>" + plans(TIERS, "<p><b>{0}</b>: ${1} per month</p>"), TIERS),
    "small print in the name": (plans(TIERS, PLAN.replace("</h3>", " <small>for sailors</small></h3>")), TIERS),
    "an icon for the currency": (plans(TIERS, "<div><h3>{0}</h3><h4><i></i>{1}<span>/month</span></h4></div>"), TIERS),
    "the currency in a header": (
        f"<table><tr><th>Plan<th>Annual EUR{plans(TIERS, '<tr><td>{0}<td>{1}')}</table>",
        TIERS,
    ),
    "tables that name their part": (
        f"<table><tr><th>Boats<th>Price{plans(TIERS[:2], '<tr><td>{0}<td>${1}')}</table>"
        f"<table><tr><th>Ships<th>Price{plans(TIERS[2:], '<tr><td>{0}<td>${1}')}</table>",
        TIERS,
    ),
}


@pytest.mark.parametrize("build", UNLIKE)
def test_plans_that_are_not_plain_cards(build):
    body, expected = UNLIKE[build]
    first = check(body, schema=PLANS)
    assert [(plan["name"], plan["price"]) for plan in first.data] == expected
    assert check(body, first.plan, schema=PLANS).data == first.data


def test_a_page_may_say_that_it_has_none_of_anything():
    assert check("<p>No active tenders available.</p>").data == []


@pytest.mark.parametrize("build", ["a lead item", "a wide item between rows", "sections", "an advert"])
def test_a_list_that_was_remembered_in_part_is_read_whole_and_then_stays_the_same(build):
    """After an upgrade, the stored page is read with the plan that the new page gave, and the two must agree."""
    body, earlier = DIVIDED[build](STORIES), check(grid(STORIES[1:3], name="harbour") + "<p>Welcome.</p>").plan
    earlier = earlier.but(lists={"": earlier.lists[""].but(selector="div.grid > div.card, div.harbour > div.card")})
    first = check(body, earlier)
    assert titles(first) == titles(check(body, first.plan)) == STORIES
