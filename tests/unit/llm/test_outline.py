from pagewatch.domain.document import Document
from pagewatch.domain.reading import TextSettings
from pagewatch.llm.outline import MAX_ALIKE, MAX_OUTLINE_CHARS, outline
from pagewatch.page.parsed import Page


def outlined(html, **scope):
    return outline(Page(Document("https://example.com/", html.encode(), "text/html")), TextSettings(**scope))


def test_each_element_is_a_selector_with_its_text():
    html = """<nav>Menu</nav><script>x()</script><div><div id="pro" class="plan md:wide"><h3>Pro <i></i></h3>
    <a href="/buy" onclick="y()">Say "buy"</a></div></div>"""
    assert outlined(html) == 'body\n div#pro.plan\n  h3 "Pro"\n  a[href="/buy"] "Say \\"buy\\""'


def test_the_first_of_many_alike_stand_for_the_rest():
    lines = outlined("<ul>" + "<li>row</li>" * 500 + "</ul><p>End</p>").split("\n")
    assert lines[2:] == ['  li "row"'] * MAX_ALIKE + [f"  ({500 - MAX_ALIKE} more like these)", ' p "End"']


def test_only_what_is_watched_is_shown_to_the_model():
    html = "<p>Outside</p><div id=a><b>Inside</b><p class=me>Signed in as <span class=me>someone</span></p></div>"
    assert outlined(html, selector="#a", ignore={"selectors": [".me"]}) == 'div#a\n b "Inside"'


def test_a_deep_or_long_page_is_cut():
    text = outlined("".join(f"<div class=c{n}>text" for n in range(3000)))
    assert MAX_OUTLINE_CHARS - 100 < len(text) <= MAX_OUTLINE_CHARS


def test_ignored_words_and_a_selection_inside_what_is_ignored_are_not_shown():
    html = "<div id=me><p>Signed in as <b>someone</b></p></div>"
    assert "Signed" not in outlined(html, ignore={"selectors": ["//p/text()"]})
    assert outlined(html, selector="b", ignore={"selectors": ["#me"]}) == ""


def test_what_is_hidden_is_said_to_be():
    assert outlined("<p class=invisible>$39</p><p>$49</p>") == 'body\n p.invisible (hidden) "$39"\n p "$49"'
