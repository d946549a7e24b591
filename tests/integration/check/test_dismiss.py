"""One click teaches a job that the places of a change do not matter."""

import random

import pytest

from pagewatch.domain.document import Document
from pagewatch.errors import BadRequest, NotFound
from tests.support.world import URL

TEXT = "".join(f"<p>{line}</p>" for line in ("We mend bicycles.", "Bring yours in.", "We have tea.", "No scooters."))
TIPS = ["Oil the chain monthly.", "Oil nothing near brakes!", "Check your spokes.", "Lights on at dusk."]


def page(part, above="", below=""):
    return f"<h1>Workshop</h1>{above}{TEXT}{part}<p>We close at six.</p><p>Ring the bell.</p>{below}"


def taught(world, first, second, **settings):
    job = world.create(first, **settings)
    report = world.check(job, second)
    assert report["changed"]
    return job, world.ask("dismiss", job_id=job, event_id=report["id"])["dismissal"]


def alerts(world, job, *pages):
    return [world.check(job, each)["changed"] for each in pages]


def classes(places=4, waiting=0, fee=20, other=7):
    rows = f"<tr><td>Brakes<td>${fee}<td>{places}<td>{waiting}<tr><td>Gears<td>$30<td>{other}<td>0"
    return f"<table><tr><th>Class<th>Fee<th>Places<th>Waiting{rows}</table>"


def stories(first, name="latest"):
    links = "".join(f"<li><a href=/s/{n}>{TIPS[n % 4]} Part {n}</a>" for n in range(first, first + 3))
    return f"<div class={name}><h2>From the blog</h2><ul>{links}</ul></div>"


@pytest.mark.parametrize(
    ("part", "description"),
    [
        (lambda n: f"<p>Tip: {TIPS[n]}</p>", "The words in “Tip: …”"),
        (lambda n: f"<p class=tip>{TIPS[n]}</p>", "The line after “No scooters.”"),
        (lambda n: f"<p>{11 * n + 9} bicycles are in the queue</p>", "The number in “… bicycles are in the queue”"),
        (lambda n: f"<p><b>{n + 100}</b></p>", "The number after “No scooters.”"),
        (lambda n: f"<p><a href=/go/{TIPS[n][-4:-1]}>Sign in</a></p>", "The address of a link or picture in “Sign in”"),
        (lambda n: classes(n + 1), "The “Places” cell of the row “Brakes”"),
        (lambda n: stories(n), "The list after “From the blog”"),
        (
            lambda n: f"<div class=bar><p>{TIPS[n]}</div>" * (n % 2),
            "The part after “No scooters.”, as it comes and goes",
        ),
        (lambda n: "<p>Back soon.</p>" * (n % 2), "The line “Back soon.”, as it comes and goes"),
    ],
)
def test_the_place_is_quiet_from_then_on_and_the_rest_still_alerts(world, part, description):
    job, dismissal = taught(world, page(part(0)), page(part(1)))
    assert [place["description"] for place in dismissal["places"]] == [description]
    assert [place["description"] for place in world.job(job)["dismissed"]] == [description]
    assert alerts(world, job, page(part(2)), page(part(3))) == [False, False]
    assert world.check(job, page(part(0)).replace("six", "five"))["diff_summary"].endswith("→ We close at five.")


@pytest.mark.parametrize(
    "news",
    [
        "",
        f"<p class=tip>{TIPS[2]}</p><p>Closed on Monday.</p>",
        "<p class=tip>Chains cost $9 today.</p>",
        "<p class=tip><a href=/recall.pdf>Read this</a></p>",
        "<p class=tip>Sold out</p>",
    ],
)
@pytest.mark.parametrize("label", ["", "Tip: "])
def test_its_removal_a_line_beside_it_and_an_amount_in_it_still_alert(world, label, news):
    job, _ = taught(world, *(page(f"<p class=tip>{label}{tip}</p>") for tip in TIPS[:2]))
    assert alerts(world, job, page(news.replace("tip>", f"tip>{label}"))) == [True]


@pytest.mark.parametrize("news", [{"waiting": 2}, {"fee": 25}, {"other": 1}, {"places": "Cancelled"}])
def test_the_rest_of_a_row_and_of_its_column_still_alerts(world, news):
    job, _ = taught(world, page(classes(4)), page(classes(3)))
    assert alerts(world, job, page(classes(**{"places": 3} | news))) == [True]


def test_a_value_is_told_from_its_like_by_its_heading(world):
    def queues(road, cargo):
        return page(f"<h2>Road</h2><p>In the queue: {road}</p><h2>Cargo</h2><p>In the queue: {cargo}</p>")

    job, _ = taught(world, queues(1, 1), queues(2, 1))
    assert alerts(world, job, queues(3, 1), queues(3, 2)) == [False, True]


def test_a_column_that_changes_in_many_rows_is_one_place(world):
    def gauges(shift, names):
        rows = "".join(f"<tr><td>{name}<td>{n * 7 + shift}" for n, name in enumerate(names))
        return page(f"<table><tr><th>Stand<th>Bicycles{rows}</table>")

    job, dismissal = taught(world, gauges(1, ["North", "South", "East"]), gauges(2, ["North", "South", "East"]))
    assert [place["description"] for place in dismissal["places"]] == ["The column “Bicycles”"]
    assert alerts(world, job, gauges(3, ["North", "South", "East"]), gauges(3, ["North", "South"])) == [False, True]


@pytest.mark.parametrize(
    "part",
    [
        lambda n, name: f"<p class={name}>Tip: {TIPS[n]}</p>",
        lambda n, name: f"<h2>Advice</h2><p class={name}>{TIPS[n]}</p>",
        lambda n, name: stories(n, name),
        lambda n, name: f"<div class={name}>{classes(n + 1)}</div>",
    ],
)
def test_it_survives_new_class_names_and_a_new_position(world, part):
    job, _ = taught(world, page(part(0, "a")), page(part(1, "a")))
    assert alerts(world, job, page(part(2, "b"))) == [False]
    world.check(job, page("", below=part(2, "c")))
    assert alerts(world, job, page("", below=part(3, "c"))) == [False]


def test_a_line_with_no_heading_survives_new_class_names_or_a_new_position(world):
    def saying(n, name):
        return f"<blockquote class={name}>{TIPS[n]}</blockquote>"

    job, _ = taught(world, page(saying(0, "a")), page(saying(1, "a")))
    assert alerts(world, job, page(saying(2, "b")), page(saying(3, "a"))) == [False, False]
    assert alerts(world, job, *(page("", below=saying(n, "a")) for n in (0, 2))) == [False, False]


def test_a_list_that_goes_altogether_alerts(world):
    job, _ = taught(world, page(stories(0)), page(stories(1)))
    assert alerts(world, job, page("<div class=latest><h2>From the blog</h2></div>")) == [True]


def test_the_list_that_a_page_is_about_is_never_learnt_whole(world):
    def notices(count):
        return "<h1>Notices</h1><ul>" + "".join(f"<li><a href=/{tip[:9]}>{tip}</a>" for tip in TIPS[:count]) + "</ul>"

    job, _ = taught(world, notices(2), notices(3))
    assert alerts(world, job, notices(4)) == [True]


def test_the_line_that_moves_up_into_the_place_is_not_taken_for_it(world):
    job, _ = taught(world, page(f"<p>{TIPS[0]}</p>"), page(f"<p>{TIPS[2]}</p>"))
    assert alerts(world, job, page(""), page("").replace("We close at six.", "Gone fishing")) == [True, True]


def test_one_edit_can_be_dismissed_alone_and_undone(world):
    def both(tip, queue):
        return page(f"<p>Tip: {TIPS[tip]}</p><p>Look here.</p><p>In the queue: {queue}</p>")

    job = world.create(both(0, 1))
    event = world.check(job, both(1, 2))["id"]
    tip, queue = world.ask("dismiss", job_id=job, event_id=event, dry_run=True)["dismissal"]["places"]
    assert ("1 → 2" in queue["sample"], queue["new_lines"], "dismissed" in world.job(job)) == (True, [15], False)
    world.ask("dismiss", job_id=job, event_id=event, places=[tip["id"]])
    assert alerts(world, job, both(2, 2), both(2, 3)) == [False, True]
    world.ask("dismiss", job_id=job, places=[tip["id"]], undo=True)
    assert alerts(world, job, both(3, 3)) == [True]
    with pytest.raises(NotFound, match="no place"):
        world.ask("dismiss", job_id=job, places=[tip["id"]], undo=True)


def test_what_was_learnt_can_be_given_to_another_job_and_makes_no_second_job(world):
    first, second, third = (page(f"<p>Tip: {tip}</p>") for tip in TIPS[:3])
    job, _ = taught(world, first, second)
    assert world.create(second) == job
    copy = world.create(second, name="copy", dismissed=world.job(job)["dismissed"])
    assert alerts(world, copy, third) == [False]


def test_an_amount_is_not_learnt_and_the_answer_says_so(world):
    job, dismissal = taught(world, page("<p>Tyres: $20</p>"), page("<p>Tyres: $25</p>"))
    assert (dismissal["places"], "Tyres: $25" in dismissal["note"]) == ([], True)
    assert alerts(world, job, page("<p>Tyres: $30</p>")) == [True]


def test_a_job_is_not_taught_to_see_nothing(world):
    job, dismissal = taught(world, page("<b>Open</b>"), page("<b>Shut</b>"), selector="b")
    assert (dismissal["places"], alerts(world, job, page("<b>Open</b>"))) == ([], [True])


@pytest.mark.parametrize("settings", [{"fields": {"tip": "b"}}, {"text_appears": "Shut"}, {"noise": "off"}])
def test_a_job_that_cannot_learn_says_why(world, settings):
    with pytest.raises(BadRequest, match=r"Change those settings|Switch them on"):
        taught(world, page("<b>Open</b>"), page("<b>Shut</b>"), **settings)


def test_a_value_in_a_file_can_be_dismissed(world):
    def data(build, level):
        return Document(URL, b'{"build": %d, "level": %d, "name": "pump"}' % (build, level), "application/json")

    job, _ = taught(world, data(1, 5), data(2, 5))
    assert alerts(world, job, data(3, 5), data(3, 6)) == [False, True]


def test_on_a_site_it_applies_to_every_page(world):
    def publish(**tips):
        for name, tip in tips.items():
            body = f"<h1>{name}</h1><p>All about {name}.</p><p>Tip: {TIPS[tip]}</p><a href={URL}/b>More</a>"
            world.web.pages[URL if name == "a" else f"{URL}/{name}"] = body
        for seconds in (3600, 5, 5):
            world.tick(seconds)

    job = world.create("<h1>a</h1>", site={})
    publish(a=0, b=0)
    publish(a=1, b=0)
    [event] = world.history(job)
    world.ask("dismiss", job_id=job, event_id=event["id"])
    publish(a=2, b=3)
    assert [event["changed"] for event in world.history(job)] == [True, False]


def test_the_third_alert_from_one_place_offers_a_dismissal_and_does_not_make_it(world):
    job = world.create(page(classes(9)))
    reports = [world.check(job, page(classes(places))) for places in (8, 7, 6, 5)]
    assert [(report["changed"], report.get("repeats")) for report in reports] == [(True, n) for n in (None, None, 3, 4)]
    assert "Not a change" in reports[2]["note"]
    assert "repeats" not in world.check(job, page(classes(5, other=2)))


@pytest.mark.parametrize("seed", range(12))
def test_whatever_was_dismissed_an_edit_to_another_paragraph_alerts(world, seed):
    chance = random.Random(seed)

    def words():
        return " ".join(
            chance.sample(["rim", "hub", "tyre", "fork", "bell", "seat", "gear", "lamp", "cable", "pump"], 6)
        )

    def shown():
        return "<h1>Parts</h1>" + "".join(f"<p>{line}</p>" for line in lines)

    lines = [words() for _ in range(10)]
    first, (noisy, other) = shown(), chance.sample(range(10), 2)
    lines[noisy] = words()
    job, _ = taught(world, first, shown())
    lines[other] = words()
    assert alerts(world, job, shown()) == [True]
