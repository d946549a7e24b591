"""A rule may keep a difference from alerting, but all that it takes out is listed, and it can be switched off."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.errors import BadRequest
from pagewatch.noise import mask as masking
from pagewatch.noise.regions.find import RULES
from pagewatch.noise.rule_names import RULE_NAMES
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read, validate_text_settings, without_rules
from tests.support.pages import INTRO, html, watched

NOISE = {
    "frame": "<footer><a href=/a>About</a><a href=/b/{}>Jobs</a></footer>",
    "consent": "<div class=cookie-bar>This site uses cookies from <a href=/p/{}>partners</a>.</div>",
    "advertising": "<div class=ad-slot><img alt=Boots src=/boots-{}.png></div>",
    "recommendations": "<div class=related-products><a href=/p/{}><img alt=Saw src=/saw.png></a></div>",
    "widget": "<div class=chat-widget>Agent {} is online</div>",
    "build-number": "<div class=footer><p>Site version 1.2.{}</p></div>",
    "embed": "<iframe width=300 height=250 src=https://ads.example/{}></iframe>",
    "hidden": "<div hidden>web-{}</div>",
    "moving": "<p>Saws for <span data-pagewatch-moving>trade {}</span></p>",
    "link-parameters": "<p><a href=/saws?utm_source={}>Saws</a></p>",
    "clock": "<p>Server time: 10:{}</p>",
    "relative-time": "<p>{} hours ago</p>",
    "counter": "<p>3,4{} views</p>",
    "copyright": "<p>© 20{} Harbour Tools</p>",
}
OTHER = [
    "<p>Saw {}</p>",
    "<p><a href=/saws/>Saws</a></p>",
    "<p><a href=/saws>Saws</a></p>",
    "<p><img alt=Saw src=https://img{}.shop.example/saw.png></p>",
    "<p class=mine>Weather {}</p>",
    "<div class=chat-widget>Hello<div hidden>{}</div></div>",
]
PARTS = st.lists(st.tuples(st.sampled_from([*NOISE.values(), *OTHER]), st.sampled_from([11, 12])), max_size=5)
SETTINGS = TextSettings(ignore=Ignore(selectors=[".mine"]))


def page_of(parts):
    return Page(html(INTRO + "".join(markup.format(n) for markup, n in parts)))


@st.composite
def similar_pages(draw):
    """Two pages that differ by a figure, by a part, or in their order."""
    parts = draw(PARTS)
    renumbered = st.tuples(*(st.tuples(st.just(markup), st.sampled_from([n, 13])) for markup, n in parts))
    others = st.one_of(st.permutations(parts), renumbered, PARTS.map(lambda more: parts + more[:1]))
    return page_of(parts), page_of(draw(others))


@given(similar_pages())
def test_pages_with_the_same_text_and_the_same_parts_left_out_are_the_same_without_rules(pages):
    old, new = (read(page, SETTINGS) for page in pages)
    exact_old, exact_new = (read(page, without_rules(SETTINGS)).text for page in pages)
    assert exact_old == exact_new or (old.text, old.dropped, old.places) != (new.text, new.dropped, new.places)


@given(PARTS)
def test_without_rules_only_what_the_user_ignores_is_left_out(parts):
    settings = without_rules(SETTINGS)
    reading = read(page_of(parts), settings)
    assert {rule for rule, _ in reading.dropped} <= {"ignore.selectors"}
    assert masking.mask(reading.text, settings) == (reading.text, [])


@given(PARTS)
def test_a_text_is_masked_only_where_the_list_says_so(parts):
    text = read(page_of(parts), SETTINGS).text
    masked, found = masking.mask(text, SETTINGS)
    changed_lines = set(text.split("\n")) - set(masked.split("\n"))
    assert all(any(span in line for _, span in found) for line in changed_lines)


def test_a_part_that_only_moves_has_another_place():
    parts = [(NOISE["advertising"], 11), (OTHER[0], 11)]
    old, new = read(page_of(parts), SETTINGS), read(page_of(parts[::-1]), SETTINGS)
    assert (old.text, old.dropped) == (new.text, new.dropped)
    assert old.places != new.places


def test_a_long_part_is_listed_whole():
    menu = "".join(f"<a href=/{n}>Aisle {n}</a>" for n in range(3000))
    ((rule, text),) = read(Page(html(f"<nav>{menu}</nav>{INTRO}")), SETTINGS).dropped
    assert (rule, text.count("Aisle")) == ("frame", 3000)


@pytest.mark.parametrize("rule", NOISE)
def test_a_rule_is_switched_off_by_its_own_name_and_no_other(rule):
    def alerts(rules_off):
        return len({watched(INTRO + NOISE[rule].format(n), rules_off=rules_off) for n in (11, 12)}) == 2

    assert alerts([rule])
    assert not alerts([name for name in RULE_NAMES if name != rule])


def test_every_rule_has_its_name_listed():
    span_rules = {rule.name for rules in masking.RULES.values() for rule in rules}
    assert {rule.name for rule in RULES} | span_rules | set(NOISE) <= set(RULE_NAMES)


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(BadRequest, match=r"^rules_off: there is no rule named 'menus'\. The rules are frame, consent"):
        validate_text_settings(TextSettings(rules_off=["counter", "menus"]))
