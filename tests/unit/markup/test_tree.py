import pytest

from pagewatch.errors import TooLarge
from pagewatch.markup.tree import parse
from tests.support.pages import html


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        ("", "<div>row</td>"),
        ("", "<div>row</tr></table>"),
        ("", "<div>row</body><!>"),
        ("", "<div><textarea><<<</textarea>"),
        ("", '<div title="<<<">'),
        ("<table>", "<div>row"),
        ("<template>", "<div>row"),
        ("<svg>", "<g></x>"),
    ],
)
def test_deep_nesting_is_refused_before_the_parse_however_it_is_disguised(start, repeated):
    with pytest.raises(TooLarge, match="nests elements"):
        parse(html(start + repeated * 30_000))


def test_a_page_may_be_deep_or_long_but_not_both():
    assert len(parse(html("<div>" * 3000 + "<p>row</p>" * 15_000)).css("p")) == 15_000
    with pytest.raises(TooLarge, match="too many tags for how deeply it nests"):
        parse(html("<div>" * 3000 + "<p>row</p>" * 200_000))


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        ("<table>", "<tr><td><div class=row>The cell closes this</td></tr>"),
        ("<table>", "<center>Misplaced<tr><td><div class=row>The cell closes this</td></tr>"),
        ("", "<div class=row><template><tr><td>A pattern</td></tr></template></div>"),
        ("<ul>", "<li class=row><p>Neither<br>is closed"),
    ],
)
def test_a_long_page_with_unclosed_tags_is_not_taken_for_a_deep_one(start, repeated):
    assert len(parse(html(start + repeated * 12_000)).css(".row")) == 12_000
