import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.selectors.maker.part import is_by_position, part_selector


def page_of(html):
    return HtmlPage(Document("http://shop.example/", html.encode(), "text/html; charset=utf-8"))


def selector_in(html):
    page = page_of(html)
    return part_selector(page.query, page.tree.css_first("[pick]"))


def plan(name, price, mark=""):
    return f'<div class="plan"><h3>{name}</h3><b class="price" {mark}>{price}</b></div>'


def story(title, mark=""):
    return f'<li><a href="/">{title}</a> <span {mark}>9 points</span></li>'


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (plan("Free", "$0") + plan("Pro", "$9", "pick"), plan("Pro Plus", "$20") + plan("Pro", "$12", "pick")),
        (plan("Pro", "$9", "pick") + plan("Pro Plus", "$20"), plan("Free", "$0") + plan(" Pro\n", "$8", "pick")),
        (plan("Solo", "$0") + plan('The "A\\B"', "$9", "pick"), plan('The "A\\B"', "$5", "pick") + plan("Solo", "$0")),
        (
            plan("Solo for 1", "$0") + plan("Team for 5", "$9", "pick"),
            plan("Team for 8", "$9", "pick") + plan("Solo for 1", "$0"),
        ),
        (
            "<dl><dt>Fee<dd>$4<dt>Late fee<dd pick>$9</dl>",
            "<dl><dt>Deposit<dd>$1<dt>Late fee<dd pick>$7<dt>Fee<dd>$4</dl>",
        ),
        (
            "<table><tr><td>Oslo<td>3<tr><td>Bergen<td pick>5</table>",
            "<table><tr><td>Bergen<td pick>6<tr><td>Oslo<td>3</table>",
        ),
        (
            "<h2>Fees</h2><ul><li>a</ul><h2>Closures</h2><p>These:</p><ul pick><li>b</ul>",
            "<h2>News</h2><ul><li>c</ul><h2>Closures</h2><p>These:</p><ul pick><li>d</ul>",
        ),
        (
            "<p>The annual fee is <b pick>$120</b></p><p>The late fee is <b>$15</b></p>",
            "<p>The late fee is <b>$15</b></p><p>The annual fee is <b pick>waived</b></p>",
        ),
        (
            "<p>Adults pay <b>$9</b> and children pay <b pick>$4</b>.</p>",
            "<p>From May, students pay <b>$6</b> and children pay <b pick>$5</b>, but adults pay <b>$9</b>.</p>",
        ),
        (
            "<p>Moorings <b>4</b><br>Berths <!-- free --> <b pick>7</b></p>",
            "<p>Berths <b pick>6</b><br>Moorings <b>4</b></p>",
        ),
        (
            "<p>The <a href=/>annual fee</a> is $<b><i pick>120</i></b></p><p>The late fee is $<b><i>15</i></b></p>",
            "<p>The late fee is $<b><i>15</i></b></p><p>The <a href=/>annual fee</a> is $<b><i pick>130</i></b></p>",
        ),
        (
            "<p>The fee for 2026 is <b>$1</b></p><p>The fee for 2027 is <b pick>$2</b></p>",
            "<p>The fee for 2027 is <b pick>$3</b></p><p>The fee for 2028 is <b>$4</b></p>",
        ),
        (
            "<p>年会費は<b pick>120円</b></p><p>入会金は<b>15円</b></p>",
            "<p>入会金は<b>15円</b></p><p>年会費は<b pick>9円</b></p>",
        ),
        (
            "<p pick>The annual fee is $120.</p><p>The late fee is $15.</p>",
            "<p>The late fee is $15.</p><p pick>The annual fee is $130.</p>",
        ),
        ("<p>Welcome</p><p pick>Chef: Ana</p>", "<p>Closed on Monday</p><p>Welcome</p><p pick>Chef: Bruno</p>"),
        (
            f"<ul>{story('A shed')}{story('A fence', 'pick')}</ul>",
            f"<ul>{story('A pond')}{story('A shed')}{story('A fence', 'pick')}</ul>",
        ),
        (
            "<div id=fares><div><b class='sum css-1a2b3' pick>4</b></div></div>",
            "<b class=sum>1</b><div id=fares><b class='sum css-9z8y7' pick>5</b></div>",
        ),
    ],
)
def test_a_part_is_found_again_after_it_has_moved_and_changed(first, later):
    selector, page = selector_in(first), page_of(later)
    assert not is_by_position(selector)
    assert [node.mem_id for node in page.query.select(selector)] == [page.tree.css_first("[pick]").mem_id]


@pytest.mark.parametrize(
    "html",
    [
        "<p>Rain today</p><p pick>Sun tomorrow</p>",
        "<ul><li><h3>Storm: roads shut</h3><li><h3 pick>Floods: trains stop</h3></ul>",
        "<p id=text-3-1>Rain today</p><p id=text-3-2 pick>Sun tomorrow</p>",
        "<p class=row-1>Rain today</p><p class=row-2 pick>Sun tomorrow</p>",
        f"<ul>{story('The latest story', 'pick')}{story('An older story')}</ul>",
    ],
)
def test_the_words_that_are_watched_and_the_latest_headline_name_no_part(html):
    selector = selector_in(html)
    assert is_by_position(selector)
    assert '"' not in selector


def test_a_list_is_not_named_after_its_first_item():
    assert "shed" not in selector_in("<div><p>Hello</p></div><div pick><h3>A shed</h3><h3>A fence</h3></div>")


def test_counting_from_a_heading_is_a_position_and_quoted_text_is_not():
    assert is_by_position(selector_in("<h2>Fees</h2><p>One</p><p pick>Two</p><p>Three</p>"))
    assert not is_by_position('h2:text-is("a + b + c:nth-d") + p')


TREES = st.recursive(
    st.sampled_from(["", "Pro", "Pro Plus", "Fee: 4", "a, b", 'x") y', "é\xa0ü", "\\"]),
    lambda inner: st.builds(
        "<{0} class='{1}'>{2}</{0}>".format,
        st.sampled_from(["div", "p", "h2", "li", "x:y"]),
        st.sampled_from(["", "item", "col-6", "css-1a2b3"]),
        st.lists(inner, max_size=4).map("".join),
    ),
    max_leaves=15,
)


@given(TREES, st.booleans())
def test_the_selector_matches_the_part_and_nothing_else(markup, by_words):
    page = page_of(f"<div>{markup}</div>")
    for node in page.tree.css("body *"):
        selector = part_selector(page.query, node, by_words=by_words)
        assert [match.mem_id for match in page.query.select(selector)] == [node.mem_id], selector
