"""Invented pages. `{}` marks the words that change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import watched
from tests.unit.noise.frame.test_site_frame import LONG_TEXT, NOTICE, TEXT, TITLE, listed, versions

HEADLINES = [
    "The ferry will run again from next week",
    "A new roof for the old corn exchange",
    "{} is back in the hall now",
]
LIST = listed(*HEADLINES)
STORY = f"<div>{TITLE}{LONG_TEXT}</div>"
MAIN = f"<main>{TITLE}{LONG_TEXT}</main>"
NEWS = '<script type=application/ld+json>{"@type": "NewsArticle"}</script>'
ARTICLE = '<meta property="og:type" content=article>'


def cards(card="<div><time>4 May</time><h3>%s</h3><p>%s, and more.</p></div>", headlines=HEADLINES):
    return "".join(card % (f"<a href=/{n}>{words}</a>", words) for n, words in enumerate(headlines))


PICTURED = cards("<div><img src=/p.png><h3>%s</h3><p>%s, and more.</p></div>")
TEASERS = {
    "cards in a side column": f"{MAIN}<aside><h2>Latest</h2>{cards()}</aside>",
    "headlines and summaries that take turns": f"{MAIN}<aside>{cards('<h3>%s</h3><p>%s.</p>')}</aside>",
    "cards in a menu": f"<nav>{listed('Home', 'Tools', 'Visit')}<div>{cards()}</div></nav>{MAIN}",
    "an unmarked column beside the news": f"{NEWS}{STORY}<div class=x>{cards()}</div>",
    "a ticker above the news": f"{NEWS}<header>{LIST}</header>{STORY}",
    "news that is declared by microdata": f"<div itemtype=https://schema.org/NewsArticle>{STORY}</div>{LIST}",
    "pictured cards after an article's main": f"{ARTICLE}{MAIN}<section>{PICTURED}</section>{TEXT}",
    "pictured cards in an article's aside": f"{ARTICLE}<main>{TITLE}{LONG_TEXT}<aside>{PICTURED}</aside></main>",
}
CONTENT = {
    "cards on a page that is no article": f"{MAIN}<section>{PICTURED}</section>",
    "vacancies after an article's main": f"{ARTICLE}{MAIN}<section>{cards()}</section>",
    "pictured cards on an article with no main": f"{ARTICLE}{STORY}<section>{PICTURED}</section>",
    "pictured cards inside an article's main": f"{ARTICLE}<main>{LONG_TEXT}{PICTURED}{TITLE}</main>",
    "a list within the news": f"{NEWS}<div>{TITLE}{LONG_TEXT}{LIST}</div>",
    "a front page that describes its stories as news": f"{NEWS}<div>{TITLE}{TEXT}</div><div>{cards()}</div>",
    "a page that only mentions news": NEWS.replace("{", '{"mentions": {').replace("}", "}}") + STORY + cards(),
    "a wrapper that is named after its sidebar": f"{ARTICLE}<main><div class=sidebar>{PICTURED}{STORY}</div></main>",
    "a notice above the cards": f"{MAIN}<aside><p>{NOTICE}</p>{cards().replace('{}', 'Chess')}</aside>",
    "a notice below the cards": f"{MAIN}<aside>{cards().replace('{}', 'Chess')}<div>{NOTICE}</div></aside>",
    "cards that are marked as notices": f"{NEWS}<div role=alert>{cards()}</div>{STORY}",
    "cards with prices": f"{MAIN}<aside>{cards('<div><h3>%s</h3><p>%s: £5</p></div>')}</aside>",
    "cards that link documents": f"{MAIN}<aside>{cards().replace('href=/2', 'href=/2.pdf')}</aside>",
    "sentences with links": f"{NEWS}{STORY}<div>{cards('<p>%s ' + 'so they say ' * 8 + '%s.</p>')}</div>",
    "long entries": f"{MAIN}<aside>{cards('<div><h3>%s</h3>' + TEXT * 2 + '<p>%s</p></div>')}</aside>",
}


@pytest.mark.parametrize("name", TEASERS)
def test_teasers_around_the_content_are_frame(name):
    old, new = versions(TEASERS[name])
    assert old == new
    assert "The library lends tools" in old
    assert "Hire" in versions(TEASERS[name], scope="page")[0]


@pytest.mark.parametrize("name", CONTENT)
def test_what_only_looks_like_teasers_is_content(name):
    old, new = versions(CONTENT[name])
    assert "Hire" in old
    assert "Repairs" in new


@given(st.lists(st.sampled_from(HEADLINES), min_size=3, max_size=12))
def test_the_number_and_order_of_teasers_make_no_difference(headlines):
    page = NEWS + STORY + "<div><h2>Latest</h2>%s</div>"
    assert watched(page % cards(headlines=headlines)) == watched(page % cards())
