"""Invented pages. `{}` marks the words that change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.reading import TextSettings
from pagewatch.noise.frame.site_frame import site_frame
from pagewatch.page.parsed import Page
from pagewatch.reading.read import read
from tests.support.pages import html, watched


def links(*labels):
    return " ".join(f"<a href=/{n}>{label}</a>" for n, label in enumerate(labels))


def listed(*labels):
    return "<ul>" + "".join(f"<li><a href=/{n}>{label}</a></li>" for n, label in enumerate(labels)) + "</ul>"


SENTENCE = "<p>The library lends tools to anyone who lives in the valley, for up to two weeks at a time.</p>"
TEXT = SENTENCE * 3
LONG_TEXT = SENTENCE * 14
TITLE = "<h1>Borrowing</h1>"
BODY = f"<div>{TITLE}{TEXT}</div>"
MAIN = f"<main>{TITLE}{TEXT}</main>"
MENU = listed("Home", "Tools", "{}")
ROW = links("Home", "Tools", "{}")
NAV = f"<nav>{listed('Home', 'Tools', 'Visit')}</nav>"
NOTICE = "The workshop is shut on Friday for {}."
LONG_LABELS = listed(*["How to look after the tools that you borrow"] * 3, "What to do if you need {} at the weekend")

FRAME = {
    "a menu": f"<nav>{MENU}</nav>{MAIN}",
    "a menu by role": f"<div role=navigation>{ROW}</div>{BODY}",
    "a menu of plain divs": f"<div><div>{ROW}</div></div>{BODY}",
    "a menu in a layout table": f"<table><tr><td>{ROW}<td>{TITLE}{TEXT}</table>",
    "a menu on a page with no heading": f"<div>{ROW}</div><div>{TEXT}</div>",
    "a menu under the site's name": f"<header><h1>Valley Tools</h1><nav>{MENU}</nav></header><div>{TEXT}</div>",
    "the words under a menu entry": f"<nav><ul><li><a href=/a>Saws</a><p>All that cuts wood and {{}}</ul></nav>{MAIN}",
    "a button in the masthead": f"<header>{NAV}<a href=/join>Join {{}}</a></header>{MAIN}",
    "the weather in the masthead": f"<header>{NAV}<div>Light {{}}, 14°</div></header>{MAIN}",
    "a masthead inside main": f"<main><header>{NAV}<button>{{}}</button></header>{TITLE}{TEXT}</main>",
    "a top bar in main": f"<main><header class=top-bar><div role=button>Try {{}}</div></header>{TITLE}{TEXT}</main>",
    "breadcrumbs": f"<div class=breadcrumbs>You are here: {links('Home', '{}')} Borrowing</div>{MAIN}",
    "a side menu": f"{MAIN}<aside><h2>More</h2>{MENU}</aside>",
    "a side menu by name": f"{BODY}<div id=sidebar>{MENU}</div>",
    "a side menu under the title": f"<main>{TITLE}<nav>{MENU}</nav>{LONG_TEXT}</main>",
    "a footer": f"{MAIN}<footer><h2>About</h2>{MENU}<p>Valley Tools is a charity.</p></footer>",
    "a server's timing in the footer": f"{MAIN}<footer><p>Az oldal {{}} alatt készült el: 0,042 s</p></footer>",
    "milliseconds in the footer": f"{BODY}<div class=footer>Served for you by {{}}, page: <b>20ms</b></div>",
    "a footer by name": f"{BODY}<div class=siteFooter>{ROW}</div>",
    "an unmarked footer after main": f"{MAIN}<div>{MENU}</div>",
    "an unmarked footer with a copyright": f"{TITLE}{TEXT}<div>{MENU}© Valley</div>",
    "an unmarked footer above a copyright": f"{TITLE}{LONG_TEXT}<p>{ROW}</p><p>© Valley</p>",
    "a footer before a dialog": f"{TITLE}{LONG_TEXT}<div id=footer>{MENU * 4}</div><div>{TEXT * 2}</div>",
    "a footer inside main": f"<main>{TITLE}{TEXT}<footer>{MENU}<p>© Valley</p></footer></main>",
    "the words in a drop-down": f"<nav><div class=dropdown-panel><p>{NOTICE}</p>{listed(*'ABC')}</div></nav>{MAIN}",
    "the words in a folded menu": f"<nav><div class=hidden><p>{NOTICE}</p>{listed(*'ABC')}</div></nav>{MAIN}",
    "a menu with a title of its own": f"<nav><h1>Navigation</h1>{MENU}</nav>{MAIN}",
    "a footer with titles of its own": f"{MAIN}<footer><h1>Links</h1>{MENU}</footer>",
    "a phone's menu after the text": f"<div>{TITLE}{LONG_TEXT}</div><nav>{MENU}</nav><p>{NOTICE.format('now')}</p>",
    "the other articles of a section": f"<main><article>{TITLE}{LONG_TEXT}</article><nav>{LONG_LABELS}</nav></main>",
    "a choice beside a phrase": f"<header>{NAV}<p>Choose your language <select><option>{{}}</select></header>{MAIN}",
    "a menu in Japanese": f"<div>{links('ホーム', '道具', '案内{}')}</div><h1>貸出</h1><p>道具を貸し出します。</p>",
}
CONTENT = {
    "a button in the content's header": f"<main><header><div role=button>Book {{}}</div></header>{TITLE}{TEXT}</main>",
    "a notice in a top bar": f"<main><header class=top-bar><p>{NOTICE}</p></header>{TITLE}{TEXT}</main>",
    "a notice with a button's role": f"<header>{NAV}<div role=button>{NOTICE}</div></header>{MAIN}",
    "a notice in the masthead": f"<header><div>{NOTICE}</div>{NAV}</header>{MAIN}",
    "a short notice": f"<header><div>Closed {{}}</div>{NAV}</header>{MAIN}",
    "a one-word status": f"<header><div role=status>{{}}</div>{NAV}</header>{MAIN}",
    "a linked notice": f"<header><a href=/n>{NOTICE}</a>{NAV}</header>{MAIN}",
    "a short linked notice": f"<header><a class=announcement href=/n>Closed {{}}</a>{NAV}</header>{MAIN}",
    "a ticker of notices": f"<header>{listed(NOTICE, NOTICE, NOTICE)}{NAV}</header>{MAIN}",
    "a link in a notice": f"<header><p>We have moved, so please see <a href=/n>{{}}</a>.</p>{NAV}</header>{MAIN}",
    "a notice in a menu": f"<nav>{listed('Home', 'Tools', 'Visit')}<p>{NOTICE}</p></nav>{MAIN}",
    "a notice beside a drop-down": f"<nav><div class=dropdown>{listed(*'ABC')}</div><p>{NOTICE}</p></nav>{MAIN}",
    "a price in a drop-down": f"<nav><div class=dropdown><p>{{}} for £9</p>{listed(*'ABC')}</div></nav>{MAIN}",
    "an article's own contents": f"<main><article>{TITLE}{LONG_TEXT}<nav>{MENU}</nav></article></main>",
    "a page inside a menu that was never closed": f"<nav>{listed(*'ABC')}{TITLE}{TEXT}<a href=/b>{{}}</a>",
    "a notice beside an unmarked menu": f"<div>{listed(*['Tools and more'] * 9)}<b>{NOTICE}</b></div>{BODY}",
    "opening hours in the footer": f"{MAIN}<footer>{NAV}<p>Open from Monday to {{}}</p></footer>",
    "a latency in the content": f"<main>{TITLE}<p>The {{}} desk answers in 20 ms</p></main><footer>{NAV}</footer>",
    "a buy bar": f"<header>{NAV}<div><b>£42</b><button>{{}}</button></div></header>{MAIN}",
    "a price in a menu": f"<nav>{listed('Home', 'Tools', '{} for 20 €')}</nav>{MAIN}",
    "a buy box with sizes": f"{MAIN}<aside><p>$42</p>{listed('S', 'M', '{}')}</aside>",
    "a fact in a side column": f"{MAIN}<aside>{listed('Home', 'Tools', 'Visit')}<p>{{}}</p></aside>",
    "a lone link in a side column": f"{MAIN}<aside>{listed('Home', 'Tools', 'Visit')}<a href=/b>{{}}</a></aside>",
    "a document": f"{MAIN}<aside>{listed('Home', 'Tools', 'Visit')[:-5]}<li><a href=/a.pdf>{{}}</a></ul></aside>",
    "a page of links": MENU,
    "a page of links marked as a menu": f"<nav>{MENU}</nav>",
    "an index": f"{TITLE}<nav>{MENU}</nav>",
    "an index beside a short main": f"<main>{TITLE}</main><nav>{MENU}</nav>",
    "an index after an introduction": f"<main>{TITLE}{LONG_TEXT}<nav>{MENU}</nav></main>",
    "an index before small print": f"{TITLE}<nav>{MENU}</nav><div>{TEXT}</div>",
    "vacancies in a box of their own": f"{NAV}{BODY}<div>{MENU}</div><footer>© Valley</footer>",
    "vacancies at the very end": f"{NAV}{BODY}<div>{MENU}</div>",
    "vacancies after a long text": f"{NAV}<div>{TITLE}{LONG_TEXT}</div><section><h2>Vacancies</h2>{MENU}</section>",
    "vacancies after main": f"{NAV}{MAIN}<section><h2>Vacancies</h2>{MENU}</section><footer>© Valley</footer>",
    "vacancies above a copyright": f"{TITLE}{LONG_TEXT}<h2>Vacancies</h2>{MENU}<p>© Valley</p>",
    "a list above a late title": f"<h2>New</h2>{MENU}{TEXT}{TITLE}",
    "headlines above the title": f"<div>{listed(NOTICE, NOTICE, NOTICE)}</div>{BODY}",
    "a restaurant's menu": f"{TITLE}{SENTENCE}<div class=menu>{MENU}</div>",
    "the title's own header": f"<header>{NAV}{TITLE}<a href=/book>{{}}</a></header><div>{TEXT}</div>",
    "an article's header": f"<article><header><a href=/by>{{}}</a></header>{TITLE}{TEXT}</article>",
    "a card's footer": f"{TITLE}<div>{TEXT}<div class=card-footer><a href=/b>{{}}</a></div></div>",
    "a section's footer": f"{TITLE}<section>{TEXT}<footer><a href=/b>{{}}</a></footer></section>",
    "a wrapper that is named after its sidebar": f"<div class=sidebar-left>{TITLE}{TEXT}{MENU}</div>",
    "a wrapper with no title in it": f"{TITLE}<div class=sidebar-layout>{TEXT}{MENU}</div>",
    "content that is nested very deeply": f"<header>{'<div>' * 300}{{}}{'</div>' * 300}</header>{MAIN}",
}


def versions(page, **settings):
    return [watched(page.replace("{}", word), **settings) for word in ("Hire", "Repairs")]


@pytest.mark.parametrize("name", FRAME)
def test_the_frame_is_left_out_and_listed(name):
    old, new = versions(FRAME[name])
    assert old == new
    dropped = read(Page(html(FRAME[name].replace("{}", "Hire"))), TextSettings()).dropped
    assert [rule for rule, text in dropped if "Hire" in text] == ["frame"]


@pytest.mark.parametrize("name", CONTENT)
def test_content_is_never_frame(name):
    old, new = versions(CONTENT[name])
    assert "Hire" in old
    assert "Repairs" in new


@pytest.mark.parametrize(
    "settings",
    [{"scope": "page"}, {"noise": "off"}, {"rules_off": ["frame"]}, {"selector": "body"}, {"selector": "nav"}],
)
def test_settings_under_which_the_frame_counts(settings):
    assert "Hire" in versions(FRAME["a menu"], **settings)[0]


def test_a_notice_that_appears_does_not_bring_the_menu_with_it():
    page = "<header>%s" + NAV + "</header>" + MAIN
    assert watched(page % "<p>We are shut on Friday.</p>") == "We are shut on Friday.\n\n" + watched(page % "")


@given(st.sampled_from(sorted(FRAME)), st.integers(0, 5), st.integers(0, 5))
def test_more_text_and_more_links_in_the_content_leave_the_frame_as_it_was(name, sentences, items):
    def frame(page):
        model = Page(html(page)).html.model
        return [element.words for element in site_frame(model)]

    addition = SENTENCE * (sentences + 1) + listed(*["Saw"] * items) + SENTENCE
    assert frame(FRAME[name].replace(SENTENCE, addition, 1)) == frame(FRAME[name])
