import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagewatch.selectors.maker.group import group_selector


def made(markup):
    """The selector for the elements that have the attribute `pick`, which must be all that it matches."""
    tree = LexborHTMLParser(markup)
    picked = tree.css("[pick]")
    selector = group_selector(tree, picked)
    assert {node.mem_id for node in tree.css(selector)} == {node.mem_id for node in picked}
    return selector


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ("<ul class='mt-4 jobs'><li pick class='job post-1234'><li pick class='job post-99'></ul>", "ul.jobs > li.job"),
        ("<main id=shop><p><b pick class='css-1x9ab sc-bdVaJa'></b></p></main><b></b>", "main#shop b"),
        ("<p pick class=Card_price__a8Kd2></p><p class=Card_name__0pLm3></p>", 'p[class*="Card_price_"]'),
        ("<p pick class='tab active'></p><p pick class='tab active'></p><p></p>", "p.tab"),
        ("<p pick class='md:w-1/2' data-testid=fare></p><p></p>", 'p[data-testid="fare"]'),
        ("<p pick class=row></p><p class='row advert'></p>", "p:not(.advert)"),
        ("<div pick><h3></h3></div><div><p></p></div>", "div:has(h3)"),
        ("<ul><li></ul><ul><li pick><li pick></ul>", "ul:nth-of-type(2) > li"),
        ("<p pick class=a></p><div pick class=b></div>", "p.a, div.b"),
    ],
)
def test_a_selector_is_made_of_what_lasts(markup, selector):
    assert made(markup) == selector


TREES = st.recursive(
    st.just(""),
    lambda inner: st.builds(
        "<{0} class='{1}'>{2}</{0}>".format,
        st.sampled_from(["div", "span", "x:y"]),
        st.sampled_from(["", "item", "w-1/2", 'a"b', "é", "css-1a2b3"]),
        st.lists(inner, max_size=3).map("".join),
    ),
    max_leaves=12,
)


@given(TREES, st.randoms(use_true_random=False))
def test_the_selector_is_valid_and_matches_every_given_element(markup, random):
    tree = LexborHTMLParser(f"<div>{markup}</div>")
    nodes = tree.css("body *")
    picked = random.sample(nodes, random.randint(1, len(nodes)))
    assert {node.mem_id for node in tree.css(group_selector(tree, picked))} >= {node.mem_id for node in picked}
