import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.diff.text import normalise
from pagewatch.domain.reading import TextSettings
from pagewatch.noise.watched import watched_markdown
from pagewatch.page.html.html_page import HtmlPage
from pagewatch.page.html.markdown import markdown_of, part_of
from tests.support.pages import html, watched

HERE = "https://shop.example"
DRAWN_TICK = "<svg><path d='M2 11l6 7L20 4'/></svg>"
DRAWN_CROSS = "<svg><path d='M3 3l14 14M17 3L3 17'/></svg>"
FORMS = [
    ("<h2>Plans<br>and prices</h2><p>One\n  <b>two</b>&nbsp;three</p>", "## Plans and prices\n\nOne two three"),
    ("<p># not a heading</p>", "\\# not a heading"),
    ("<ul><li>a<ul><li>b</ul><li><p>c<p>d</ul><p>e", "- a\n  - b\n- c\n  d\n\ne"),
    ("<ol><li>a<li>b</ol>", "1. a\n2. b"),
    ("<blockquote><p>a<p>b</blockquote>", "> a\n> b"),
    ("<table><tr><th>a<th>b|c<tr><td><p>1<p>2<td></table>", "| a | b\\|c |\n| --- | --- |\n| 1 2 |  |"),
    ("<table><tr><td>SSO<td><svg aria-label=Included></svg></table>", "| SSO | Included |\n| --- | --- |"),
    ("<table><tr><td>menu<td><table><tr><td>a<td>b</table></table>", "menu\n\n| a | b |\n| --- | --- |"),
    ("<pre>  a <code>b</code> \n\n\n\nc<br><a href=/d>d</a></pre>", f"```\n  a b\n\nc\n[d]({HERE}/d)\n```"),
    ("<p>Run <code>make</code>, <del>$5 </del>$4", "Run `make`, ~~$5~~ $4"),
    ("<p>49<sup>99</sup> on the 1<sup>st</sup>", "49^99 on the 1st"),
    ("<a href=a.pdf>x</a><a href='../b (1)'>y</a>", f"[x]({HERE}/dept/a.pdf) [y]({HERE}/b%20%281%29)"),
    ("<base href=//cdn.example/v/><a href=a>x</a>", "[x](https://cdn.example/v/a)"),
    ("<a href='#top'>x</a> <a href='JavaScript:go()'>y</a> <a href='//['>z</a>", "x y [z](https://[)"),
    ("<a href=/p><h3>Saw</h3><p>$9</p></a>", f"### [Saw]({HERE}/p)\n\n$9"),
    ("<a href=/f.zip aria-label=Download><i></i></a>", f"[Download]({HERE}/f.zip)"),
    ("<img src='data:,' data-src=/m.png alt=Menu><img src=/t.gif width=1>", f"![Menu]({HERE}/m.png)"),
    ("<iframe src=/embed/7></iframe><iframe src=/sync width=1 style='height: 0'>", f"[iframe]({HERE}/embed/7)"),
    (
        "<select><option>S<option disabled>M</select><button disabled>Buy</button>",
        "- S\n- M (disabled)\n\nBuy (disabled)",
    ),
    ("<input type=hidden value=t><input type=submit value=Go><textarea>t</textarea>", "Go"),
    ("<script>a</script><style>b</style><template>c</template><!--d--><p>e<p>|", "e"),
    ("<p>co\u00adop\u200b cafe\u0301", "coop café"),
    (
        "<a href=/cdn-cgi/l/email-protection#107150723e73><span data-cfemail=204160420e43>x</span></a>",
        "[a@b.c](mailto:a@b.c)",
    ),
    ("<textarea readonly>No refunds.</textarea>", "```\nNo refunds.\n```"),
    ("<button aria-disabled=true>Buy</button>", "Buy (disabled)"),
    ("<table><tr><td><i class=fa-check></i><td><svg><use href=#cross /></svg></table>", "| ✓ | ✗ |\n| --- | --- |"),
    (
        "<iframe src=/rota-3.html></iframe><a href='/a?b=1|2'>c</a>",
        f"[iframe]({HERE}/rota-3.html) [c]({HERE}/a?b=1%7C2)",
    ),
    ("<p><span style='text-decoration: line-through'>$5 </span>$4<img src=/t style=width:1px>", "~~$5~~ $4"),
    ("<select><option>S<script>go()</script></select>", "- S"),
    (
        "<ol start=9><li>a<li>b<p>c<ol type=a><li>d<li>e</ol><li value=20>f<li>g</ol>",
        "9. a\n10. b\n   c\n   a. d\n   b. e\n20. f\n21. g",
    ),
    ("<ol reversed type=I><li>a<li>b<li hidden>c<li>d<li>e</ol>", "IV. a\nIII. b\n\n- {hidden: c}\n\nII. d\nI. e"),
    ("<ol start=' 26th' style='list-style: lower-alpha'><li>a<li>b<li value=-1>c</ol>", "z. a\naa. b\n-1. c"),
    ("<ol start=4><li><h3>Fees</h3>Due in May<li><h3>5. Dogs</h3></ol>", "### 4. Fees\n   Due in May\n\n### 5. Dogs"),
    (
        "<h2>Boot</h2><div hidden><h3>Gone</h3><p>a <a href=/b>b</a><p>|</div>d",
        f"## Boot\n\n### {{hidden: Gone}}\n\n{{hidden: a [b]({HERE}/b)}}\n\nd",
    ),
    ("<p>$2 <span class='price d-none'>$20</span> each", "$2 {hidden: $20} each"),
    ("<h2>Code</h2><pre hidden>a</pre>", "## Code\n\n```hidden\na\n```"),
    ("<dialog>a</dialog><dialog open>b</dialog>", "{hidden: a}\n\nb"),
    ("<p class='hidden md:block'>a<p class=hide style=display:block>b<p role=tabpanel hidden>c", "a\n\nb\n\nc"),
    (
        "<label for=a>S</label><input id=a type=radio disabled>"
        "<label><input type=radio disabled>M</label><label>L</label>",
        "S (disabled) M (disabled) L",
    ),
    (
        "<ul><li class=disabled><a href=/n aria-disabled=true>Next</a><li class=sold-out>XL</ul>",
        f"- [Next]({HERE}/n) (disabled)\n- XL (unavailable)",
    ),
    ("<button class='disabled:opacity-50'>Buy</button><button disabled><i></i></button>", "Buy"),
    (
        "<fieldset disabled><legend>Book</legend><button disabled>Go</button></fieldset>",
        "Book (disabled)\n\nGo (disabled)",
    ),
    ("<p>Rate <input readonly value=4%><input value=typed><input type=password readonly value=s>", "Rate 4%"),
    ("<p><input type=checkbox checked disabled>Done <progress value=3 max=8></progress>", "✓ Done 3/8"),
    ("<p>Mail <span title=Down> </span><p>Web <svg role=img><title>Up</title></svg>", "Mail Down\n\nWeb Up"),
    ("<p>Mail <span class='status-dot bg-red-500'></span><span class=spinner aria-label=Wait></span>", "Mail (red)"),
    (
        "<ul><li><i class='bi bi-check'></i>a<li><svg><use href=/s.svg#close /></svg>b<li class=no>c</ul>",
        "- ✓ a\n- ✗ b\n- ✗ c",
    ),
    ("<p>a<button><i class='fa fa-times'></i></button><i class=icon-close></i><i class=icon-check-in></i>", "a"),
    (f"<ul><li>{DRAWN_TICK}a<li>{DRAWN_CROSS}b</ul><div>{DRAWN_TICK}c{DRAWN_CROSS}</div>", "- ✓ a\n- ✗ b\n\n✓ c"),
    (f"<table><tr><td><button>{DRAWN_TICK}</button><td>{DRAWN_CROSS}</table>", "| ✓ | ✗ |\n| --- | --- |"),
    (f"<a href=/go>{DRAWN_TICK}Go</a>", f"[Go]({HERE}/go)"),
    ("<p>Mail <span class=lamp data-status=down></span><span data-status=open></span>", "Mail (down)"),
    (
        "<ul><li class='flex line-through'><b>Audit</b> log<li class=hover:line-through>Search</ul>"
        "<button style=text-decoration:line-through><s>M</s></button>",
        "- ~~Audit log~~\n- Search\n\n~~M~~",
    ),
    (
        "<p><b data-disabled>S</b><b data-disabled=false>M</b> <b class=cursor-not-allowed>L</b>"
        "<b class=disabled:cursor-not-allowed>XL</b>",
        "S (disabled) M L (disabled) XL",
    ),
    ("<table><tr><td class='day booked'>4<td class=available>5</table>", "| 4 (unavailable) | 5 |\n| --- | --- |"),
    (
        "<ul><li class=Size_disabled__9fK2a>S<li class='size isDisabled'>M<li class=size-not-disabled>L"
        "<li class=size-out-of-stock>XL<li data-available=false>XXL<li class=unbooked>Any</ul>",
        "- S (disabled)\n- M (disabled)\n- L\n- XL (unavailable)\n- XXL (unavailable)\n- Any",
    ),
    (
        "<div class=zoom-disabled><p>Sizes<p><button disabled>S</button><button>M</button></div>",
        "Sizes (disabled)\n\nS (disabled) M",
    ),
    (
        "<p><a href=/b style=pointer-events:none>Book</a> <span class=pointer-events-none>now</span>",
        f"[Book]({HERE}/b) (disabled) now",
    ),
    (
        "<p><input type=radio disabled>9:00<br><input id=b type=radio class=disabled><label for=b>10:00</label>",
        "(disabled) 9:00\n\n10:00 (disabled)",
    ),
    ("<select><optgroup label='4 May'><option label=9:00><option>10:00</select>", "4 May\n- 9:00\n- 10:00"),
    ("<input type=image src=/buy.gif alt=Buy>", f"![Buy]({HERE}/buy.gif)"),
    (
        "<table><tr><td class=yes><td class=no><td class=booked><td title=Free><td></table>",
        "| ✓ | ✗ | (unavailable) | Free |  |\n| --- | --- | --- | --- | --- |",
    ),
    (
        "<ul><li><ion-icon name=checkmark></ion-icon>a<li><i data-feather=x></i>b<li><em class=ni-check></em>c"
        "<li><i class='fa fa-circle text-danger'></i>d<li><i class='fa fa-exclamation-triangle'></i>e</ul>",
        "- ✓ a\n- ✗ b\n- ✓ c\n- (danger) d\n- (warning) e",
    ),
    (
        "<p>1 <b class=uk-hidden>2</b> <b class=Note_hidden__a81Kd>3</b> <b class=overflow-hidden>4</b>",
        "1 {hidden: 2} {hidden: 3} 4",
    ),
    ("<iframe data-src=/map title=Map></iframe>", f"[Map]({HERE}/map)"),
    (
        "<x-a><template shadowrootmode=open><style>p{}</style><p>a<x-b><template shadowrootmode=closed>"
        "<button disabled>b</button></template></x-b></p></template>c</x-a>"
        "<x-c><template shadowrootmode=open></template></x-c>",
        "a b (disabled)\n\nc",
    ),
    ("<frameset><frame src=/news.html></frameset>", f"[frame]({HERE}/news.html)"),
]


def markdown(markup):
    page = HtmlPage(html(markup))
    return watched_markdown(page, TextSettings(noise="off")).text


@pytest.mark.parametrize(("markup", "expected"), FORMS)
def test_form(markup, expected):
    assert markdown(markup) == expected


def test_a_disabled_input_marks_each_of_its_labels_and_no_other():
    swatch = "<input id=m type=radio disabled><label for=m>M</label><label for=m><span></span></label>"
    assert markdown(swatch) == "M (disabled)"
    assert markdown("<label for=''>Size</label><label><input type=radio disabled>M</label>") == "Size M (disabled)"


def test_a_page_that_is_hidden_until_its_scripts_run_is_not_marked():
    assert "hidden" not in markdown("<div style=display:none><h1>Tides</h1>" + "<p>High water" * 50 + "</div><p>Wait")


def test_a_selected_part_of_a_hidden_element_is_marked():
    page = HtmlPage(html("<div hidden><p><b>Gone</b><b>Soon</b></div><p><b>Here</b>"))
    text = page.exact(TextSettings(selector="b")).text
    assert text == "{hidden: Gone}\n\n{hidden: Soon}\n\nHere"


def test_reformatting_changes_nothing():
    tight = "<div><h1>A</h1><ul><li><a href='/b'>B</a><a href='/c'>C</a></li></ul><p>D e</p></div>"
    loose = """<SECTION class=x>\r\n<H1> A </H1>\r\n<ul>\n<li>\n<a href="/b">\n B\n</a>\n<a href=/c><b>C</b></a>
        </ul><div><span>D</span>\te</div></SECTION>"""
    assert markdown(tight) == markdown(loose)


def test_nesting_deeper_than_python_recurses_is_read():
    assert markdown("<div>" * 3000 + "<a href=/x>deep</a>") == f"[deep]({HERE}/x)"


TAGS = ["p", "div", "ul", "ol", "li", "table", "tr", "td", "pre", "h1", "blockquote", "select", "option"]
TAGS += ["a href=/x", "code", "s", "br", "button", "sup"]
TAGS += ["div class=hidden", "span class=hidden", "li class=disabled", "b aria-disabled=true", "ol reversed"]
TAGS += ["div class=line-through", "td class=booked"]
SOUP = st.lists(
    st.sampled_from(
        [f"<{tag}>" for tag in TAGS] + [f"</{tag}>" for tag in TAGS] + [" ", "\n", "\xa0", "&#13;", "@"] * 4
    ),
    max_size=60,
)


@given(SOUP)
def test_any_tag_soup_gives_normalised_text_with_each_word_once(parts):
    markup = "<body>" + "".join(f"w{n}x" if part == "@" else part for n, part in enumerate(parts))
    text = markdown(markup)
    assert text == normalise(text)
    assert all(text.count(f"w{n}x") == 1 for n, part in enumerate(parts) if part == "@")


@given(SOUP, st.data())
def test_a_part_that_copies_lines_equals_one_that_is_written_afresh(parts, data):
    page = HtmlPage(html("<body>" + "".join(f"w{n}x" if part == "@" else part for n, part in enumerate(parts))))
    elements = st.sampled_from(page.model.elements)
    root = data.draw(elements)
    without = [(element.start, element.end) for element in data.draw(st.lists(elements, max_size=3))]
    copied = part_of(page.exact(TextSettings()), [root], without)
    fresh = markdown_of(page.model, page.targets, [root], without)
    assert copied.text == fresh.text
    lines = fresh.text.split("\n")
    assert [copied.line(number) for number in range(len(lines))] == [fresh.line(n) for n in range(len(lines))]
    for number, line in enumerate(lines):
        assert (fresh.line(number) is None) == (not line)


def test_a_tracker_that_was_saved_as_escaped_markup_is_not_text():
    page = "<p>Tides</p><noscript>%s</noscript>"
    assert watched(page % '&lt;div&gt;&lt;img src="/pixel?r=81"&gt;&lt;/div&gt;') == "Tides"
    assert watched(page % "Wrap it in &lt;b&gt; tags") == "Tides\n\nWrap it in <b> tags"
