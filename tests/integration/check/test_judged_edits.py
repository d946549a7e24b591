"""Edits that are quiet by their words, their place or their behaviour. News beside them still alerts."""

import itertools
from unittest import mock

import pytest

from pagewatch.check import reading
from pagewatch.domain.document import Document
from pagewatch.errors import SiteTimedOut
from tests.support.world import URL

INTRO = "<h1>Orchard</h1><p>We press apples from September.</p><p>Bring your own bottles.</p><p>Dogs stay outside.</p>"
SAYINGS = [f"{word} is its own reward" for word in ("Patience", "Pruning")] + ["Mind the wasps", "Never rush a pear"]
CLAUSES = "".join(
    f"<p>Whoever hires the press on day {n} answers for it until it has been cleaned, dried and brought back to us.</p>"
    for n in range(130)
)


def outcome(world, before, after, **settings):
    report = world.check(world.create(before, **settings), after)
    return "alert" if report["changed"] else report.get("rules")


def items(*names):
    return "<ul>" + "".join(f"<li>{name}" for name in names) + "</ul>"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<p>read more</p>", "<p>Read More…</p>"),
        ('<p>The "press" - our pride</p>', "<p>The “press” — our pride.</p>"),
        ("<p>We open early. We close late.</p>", "<p>We open early.</p><p>We close late.</p>"),
        ("<h2>Prices</h2><p>Ask us.</p>", "<h3>Prices</h3><p>Ask us.</p>"),
        ("<img src=//a.example/i/tree.png alt=Tree>", "<img src=//b.example/cache/i/tree.webp alt=Tree>"),
        ("<video src=//a.example/press.mp4?k=x></video>", "<video src=//b.example/press.webm?k=y></video>"),
        (items("Cox", "Gala", "Fuji"), items("Fuji", "Cox", "Gala")),
        ("<p><a href=/a>Cox</a>, <a href=/b>Gala</a></p>", "<p><a href=/b>Gala</a>, <a href=/a>Cox</a></p>"),
    ],
)
def test_no_word_changed(world, before, after):
    assert outcome(world, INTRO + before, INTRO + after) == ["no-word-changed"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<p>Add 1.5 litres</p>", "<p>Add 15 litres</p>"),
        ("<p>Store at 5 degrees</p>", "<p>Store at -5 degrees</p>"),
        ("<p>Sugar < 5 grams</p>", "<p>Sugar > 5 grams</p>"),
        ("<p>Your code is 4xB7</p>", "<p>Your code is 4Xb7</p>"),
        ("<p>Up to 50 Mb a second</p>", "<p>Up to 50 MB a second</p>"),
        ("<p>Hygiene grade: A</p>", "<p>Hygiene grade: A-</p>"),
        ("<p>Cox beat Gala</p>", "<p>Gala beat Cox</p>"),
        ("<p><a href=/2030>Rules</a></p>", "<p><a href=/2031>Rules</a></p>"),
        ("<img src=/may/map.png alt=Map>", "<img src=/june/map.png alt=Map>"),
        ("<pre>press(apples)</pre>", "<pre>Press[apples]</pre>"),
        ("<p>Open on Sundays</p>", "<p><s>Open on Sundays</s></p>"),
        ("<ol><li>Cox<li>Gala<li>Fuji</ol>", "<ol><li>Fuji<li>Cox<li>Gala</ol>"),
        ("<table><tr><td>Cox<td>yes<td></table>", "<table><tr><td>Cox<td><td>yes</table>"),
        ("<p>Cox</p><p>Ripe</p><p>Gala</p><p>Green</p>", "<p>Cox</p><p>Green</p><p>Gala</p><p>Ripe</p>"),
        (
            f"<h2>Ripe</h2>{items('Cox', 'Gala')}<h2>Over</h2>{items('Fuji')}",
            f"<h2>Ripe</h2>{items('Cox')}<h2>Over</h2>{items('Gala', 'Fuji')}",
        ),
        (
            f"<p>Ripe:</p>{items('Cox', 'Gala', 'Bramley')}<p>Over:</p>{items('Fuji')}",
            f"<p>Ripe:</p>{items('Gala', 'Bramley')}<p>Over:</p>{items('Fuji', 'Cox')}",
        ),
    ],
)
def test_what_only_looks_like_no_word_changed(world, before, after):
    assert outcome(world, INTRO + before, INTRO + after) == "alert"


@pytest.mark.parametrize("settings", [{"selector": "body"}, {"noise": "off"}, {"rules_off": ["no-word-changed"]}])
def test_a_selection_and_a_rule_that_is_off_are_compared_as_they_are(world, settings):
    assert outcome(world, INTRO + "<p>read more", INTRO + "<p>Read more", **settings) == "alert"


def terms(bar="Meet our new press", title="Terms of hire", date="3 May 2030", text=CLAUSES, below="Made with love"):
    return (
        f"<div><p>{bar}</p></div><div><h1>{title}</h1><p>In force since {date}</p></div><div>{text}</div>"
        f"<div><p>Thank you.</p><p>{below}</p></div>"
    )


@pytest.mark.parametrize(
    ("edit", "result"),
    [
        ({"bar": "Join us at the autumn fair"}, ["outside-body"]),
        ({"below": "Proudly grown in the valley"}, ["outside-body"]),
        ({"title": "Terms of sale"}, "alert"),
        ({"date": "9 June 2031"}, "alert"),
        ({"text": CLAUSES + "<p>No refunds."}, "alert"),
        ({"text": CLAUSES.replace("day 64 answers", "day 64 pays")}, "alert"),
        ({"bar": "Hire now costs $40"}, "alert"),
        ({"bar": "Sold out"}, "alert"),
        ({"below": "<a href=/terms-2031.pdf>Download</a>"}, "alert"),
    ],
)
def test_on_a_long_document_only_the_body_alerts_with_its_title_and_date(world, edit, result):
    assert outcome(world, terms(), terms(**edit)) == result


def test_the_rule_for_long_documents_leaves_other_pages_and_whole_page_jobs_alone(world):
    short = CLAUSES[:5000]
    assert outcome(world, terms(text=short), terms("Fair", text=short), name="short") == "alert"
    assert outcome(world, terms(), terms("Fair"), scope="page") == "alert"


@pytest.mark.parametrize("page", ["<p>%s</p><div>{}</div>", "<div>{}</div><section><h2>Contact</h2><p>%s</section>"])
def test_a_preamble_and_a_last_clause_belong_to_the_document(world, page):
    clause = "Read these terms with care before you take the press away, since they bind you for %s years from today."
    before, after = (page.format(CLAUSES) % (clause % years) for years in ("two", "ten"))
    assert outcome(world, before, after) == "alert"


@pytest.mark.parametrize(
    ("after", "result"),
    [
        ("<p>Revised in %s 2031</p>", "alert"),
        ("<h2>Annex</h2><p>The press rests in:</p><ul><li>January<li>%s</ul>", "alert"),
        ("<h2>Annex</h2><table><tr><th>Month<th>Use<tr><td>January<td>none<tr><td>%s<td>none</table>", "alert"),
        ("<h2>Read on</h2><ul><li><a href=/a>Our pears</a><li><a href=/b>The orchard in %s</a></ul>", ["outside-body"]),
    ],
)
def test_an_annex_and_a_month_of_revision_belong_to_the_document_and_teasers_do_not(world, after, result):
    page = f"<h1>Terms of hire</h1><div>{CLAUSES}</div><div>{after}</div><p>Thank you.</p><p>Come again.</p>"
    assert outcome(world, page % "March", page % "June") == result


@pytest.mark.parametrize("title", ["", "<h1>Terms of hire</h1>"])
def test_a_message_that_is_headed_above_a_long_text_alerts(world, title):
    page = f"<section><h2>%s</h2><p>Come along.</p></section>{title}<div>{CLAUSES}</div>"
    assert outcome(world, page % "Picking starts soon", page % "The harvest is over") == "alert"


def test_a_short_post_beside_a_very_long_one_alerts(world):
    long_post = f"<article><h2>Hire</h2>{CLAUSES}</article>"
    assert outcome(world, long_post, "<article><h2>Closed</h2><p>Back in May.</article>" + long_post) == "alert"


def test_the_summary_and_the_filters_see_only_the_news(world):
    job = world.create(terms(), name="any")
    report = world.check(job, terms("Join us at the fair", date="9 June 2031"))
    assert ("fair" in report["diff_summary"], "June" in report["diff_summary"]) == (False, True)
    assert "+Join us at the fair" in report["diff"]["text"]
    after = terms(below="Made with love<p>Follow the farm", text=CLAUSES.partition("</p>")[2])
    assert not world.check(world.create(terms(), alert_on="additions"), after)["changed"]


def test_a_countdown_that_keeps_pace_with_the_clock_is_quiet(world):
    job = world.create(INTRO + "<p>Harvest · 02:30:00</p>")
    assert world.scheduled_check(job, INTRO + "<p>Harvest · 01:30:00</p>") == "suppressed"


class Varying:
    """Serves `page(n)` at the n-th request."""

    def __init__(self, world, page):
        self.page, self.count = page, itertools.count()
        world.web.fetch = self.fetch
        self.requests = 0

    def fetch(self, request, *_):
        self.requests += 1
        if isinstance(body := self.page(next(self.count)), Exception):
            raise body
        return Document(URL, body.encode(), "text/html")


def teasers(n):
    links = "".join(
        f"<li><a href=/tree/{k}>The story of tree {'abcdefghij'[k % 10]}</a>" for k in range(3 * n, 3 * n + 3)
    )
    return f"<h2>From our orchard</h2><ul>{links}</ul>"


@pytest.mark.parametrize(
    "part",
    [
        lambda n: f"<blockquote>{SAYINGS[n % 4]}</blockquote>",
        lambda n: f"<p>Guest number {900 + n} is you</p>",
        lambda n: f"<p>{900 + n}</p>",
        teasers,
    ],
)
def test_what_differs_at_each_request_is_quiet_and_is_remembered(world, part):
    news = [""]
    site = Varying(world, lambda n: f"{INTRO}{part(n)}<p>The gate shuts at dusk.</p><p>Come soon.</p>{news[0]}")
    job = world.create()
    assert "changed" not in [world.scheduled_check(job) for _ in range(8)]
    assert (site.requests, len(world.history(job)), len(world.job(job)["varying"])) == (11, 1, 1)
    news[0] = "<p>Closed in winter.</p>"
    assert world.check(job)["diff_summary"].endswith("Closed in winter.")


def test_a_notice_that_takes_the_place_of_a_random_saying_alerts_within_a_day(world):
    site = Varying(world, lambda n: f"{INTRO}<blockquote>{SAYINGS[n % 4]}</blockquote>")
    job = world.create()
    for _ in range(2):
        world.scheduled_check(job)
    site.page = lambda _: f"{INTRO}<blockquote>We have closed for good</blockquote>"
    assert [world.scheduled_check(job) for _ in range(25)].count("changed") == 1
    assert "varying" not in world.job(job)


def test_a_page_that_is_edited_between_the_two_fetches_alerts_at_the_next_check(world):
    Varying(world, lambda n: f"{INTRO}<p>We open at {['nine', 'ten', 'noon'][min(n, 2)]}.</p>")
    job = world.create()
    assert [world.scheduled_check(job) for _ in range(2)] == ["suppressed", "changed"]


def test_servers_that_disagree_after_an_edit_delay_its_alert_and_do_not_lose_it(world):
    hours = ["nine", "ten", "nine", "ten", "ten"]
    Varying(world, lambda n: f"{INTRO}<p>We open at {hours[n]}.</p>")
    job = world.create()
    assert [world.scheduled_check(job) for _ in range(2)] == ["suppressed", "changed"]


def test_a_second_fetch_that_fails_holds_nothing_back(world):
    Varying(world, lambda n: SiteTimedOut("Slow.") if n == 2 else f"{INTRO}<p>{SAYINGS[n]}</p>")
    assert world.scheduled_check(world.create()) == "changed"


@pytest.mark.parametrize(
    ("part", "settings"),
    [
        (lambda n: f"<p>A crate costs ${n + 5}</p>", {}),
        (lambda n: "<p>Welcome</p>" * n, {}),
        (lambda n: f"<p>Guest {n}</p>", {"method": "POST"}),
        (lambda n: f"<p>Guest {n}</p>", {"selector": "p"}),
        (lambda n: f"<p>Guest {n}</p>", {"rules_off": ["per-request"]}),
    ],
)
def test_no_second_fetch_is_made_for_what_is_not_in_doubt(world, part, settings):
    site = Varying(world, lambda n: INTRO + part(n))
    assert (world.scheduled_check(world.create(**settings)), site.requests) == ("changed", 2)


def test_a_place_that_has_stood_still_is_seldom_fetched_twice(world):
    job = world.create(INTRO + "<p>Crates left: 40</p>")
    for left in range(32):
        assert world.scheduled_check(job, f"{INTRO}<p>Crates left: {left}</p>") == "changed"
    assert len(world.web.requests) == 1 + 32 + 6


def test_a_second_fetch_that_is_asked_for_waits_as_the_hosts_rate_requires(world):
    job, before = world.create(INTRO + "<p>Open at nine"), world.now
    world.check(job, INTRO + "<p>Open at ten")
    assert world.now - before == 500


def menu(hours, *entries):
    links = "".join(f"<a href=/{name}>{name}</a> " for name in ("Home", "Trees", "Visit", *entries))
    return f"<nav>{links}</nav><main>{INTRO}<p>Posted {hours} hours ago</p></main>"


def test_ten_quiet_changes_in_words_are_kept_a_day_and_the_job_says_when_that_is_reached(world):
    job = world.create(menu(1))
    world.check(job, menu(2))
    for name in "ABCDEFGHI":
        world.check(job, menu(3, name))
        world.check(job, menu(4, name))
    assert (len(world.history(job)), "warning" in world.job(job)) == (10, False)
    for name in ("J", "Shop"):
        assert world.check(job, menu(5, name))["type"] == "watch.suppressed"
    assert (len(world.history(job)), "10 quiet changes" in world.job(job)["warning"]) == (11, True)
    for _ in range(25):
        world.scheduled_check(job)
    assert ("Shop" in world.history(job)[-1]["diff"]["text"], "warning" in world.job(job)) == (True, False)


def test_no_rule_runs_while_the_exact_reading_is_the_same_and_a_quiet_change_reads_no_other_page(world):
    job = world.create(menu(1))
    with mock.patch.object(reading, "read", wraps=reading.read) as read:
        assert world.scheduled_check(job, menu(1).replace("<main>", "<main><div id=new>")) == "unchanged"
        assert read.call_count == 0
        assert world.check(job, menu(1, "Shop"))["rules"] == ["frame"]
        assert read.call_count == 1
