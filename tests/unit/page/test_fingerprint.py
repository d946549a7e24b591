import ast
import random
import re
from collections import OrderedDict
from pathlib import Path
from unittest import mock

import pytest

from pagewatch import markup, page
from pagewatch.domain.reading import ReadSettings
from pagewatch.errors import Unreadable
from pagewatch.page.hashes import text_fingerprint
from pagewatch.page.html import stretches
from pagewatch.page.parsed import Page
from pagewatch.reading.read import exact_text
from tests.support.pages import INTRO, html


def same(template, values="12", **recipe):
    pages = (Page(html(INTRO + template.replace("@", value))) for value in values)
    return len({text_fingerprint(one, ReadSettings(**recipe)) for one in pages}) == 1


@pytest.mark.parametrize(
    "template",
    [
        '<div id="r@">Open</div>',
        "<div id=r@ CLASS='css-@'>Open</div>",
        '<p\n  class="lead v@"\n  style="color: #00@">Open</p>',
        '<a href="/a" data-request="@" aria-controls="m@" _ngcontent-c@ nonce="@">Open</a>',
        '<label for="q@">Find</label><input id="q@" disabled>',
        '<form action="/find?session=@"><script>go(@)</script></form>',
        '<svg><path id="p@" d="M0 0"/></svg>',
    ],
)
def test_what_differs_in_each_response_and_is_not_read_does_not_count(template):
    assert same(template)
    assert same(template, selector=".offer p", ignore={"selectors": ["#news"]})


def test_a_run_of_scripts_counts_as_one():
    assert same("<script>a</script>@", ["", "<script>b</script><script>c</script>"])
    assert not same("<script>a</script>@", ["", "<script>b</script>"], selector="p:nth-child(5)")


def test_a_scrambled_address_counts_by_what_it_says():
    template = '<a href="/cdn-cgi/l/email-protection#@"><span data-cfemail="@">email</span></a>'
    assert same(template, ["00614062", "01604163"])
    assert not same(template, ["00614062", "00614063"])


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ('<p class="@">$39</p>', ["a", "d-none"]),
        ('<p class="hidden @">$39</p>', ["a", "md:block"]),
        ('<p class="@">$39</p>', ["a", "&#104;idden"]),
        ('<p style="@">$39</p>', ["color:red", "text-decoration:line-through"]),
        ('<button class="@">Buy</button>', ["a", "isDisabled"]),
        ('<li data-available="@">M</li>', ["true", "false"]),
        ('<li class="@">Backups</li>', ["a", "no"]),
        ('<div hidden id="@">Later</div>', ["a", "S:1"]),
        ('<label for="@">M</label><input id=m disabled>', ["a", "m"]),
        ('<label for="&#109;">M</label><input id="@" disabled>', ["a", "m"]),
        ('<label for="@">M</label><svg><style><b></b></style></svg><input id=m disabled>', ["a", "m"]),
        ('<label for="@">M</label>' + "<p>Far</p>" * 100 + "<input id=m disabled>", ["a", "m"]),
        ("<xmp>" + "</p>" * 100 + '<p id="@"></xmp>', "12"),
        ("<img src=/a alt='" + "</p>" * 100 + "<p id=@>'>", "12"),
        ("<svg><text>" + "</tr>" * 100 + "<style><p>@</p></style></svg>", "12"),
        ('<img data-src="/@.png">', "12"),
        ('<code>&lt;p id="@" class="@"></code>', "12"),
        ('<p>1 < 2 id="@"></p>', "12"),
        ("<img src=/a alt='<p id=\"@\">'>", "12"),
        ('<textarea readonly id="a"> id="@"></textarea>', "12"),
        ('<xmp><p id="@"></xmp>', "12"),
        ('<plaintext><p id="@">', "12"),
    ],
)
def test_what_changes_the_text_or_a_state_counts(template, values):
    assert len({exact(html(INTRO + template.replace("@", value)), ReadSettings()) for value in values}) == 2
    assert not same(template, values)


@pytest.mark.parametrize("selector", [".Offer-1", "#Offer-1", "p > .Offer-1", "[data-v='1']", "//*[@data-v='1']"])
def test_what_a_selector_may_ask_for_counts(selector):
    template = "<p><b id=Offer-@ class=Offer-@ data-v=@>Sale</b></p>"
    assert not same(template, selector=selector)
    assert not same(template, ignore={"selectors": [selector]})


def exact(document, recipe):
    try:
        return exact_text(Page(document), recipe)
    except Unreadable as error:
        return error.code


def words_of_the_readers():
    """Each word in a string of the code that reads pages, so that one which it comes to look for is tried too."""
    files = [file for package in (page, markup) for file in Path(package.__file__).parent.rglob("*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in prose)
    texts = [text for text in strings if isinstance(text, str)]
    return sorted({word for text in texts for word in re.findall(r"[a-z]+(?:-[a-z]+)*", text)})


WORDS = words_of_the_readers()
VALUES = [
    *("", "a", "b", "x1", "true", "false", "/a.png", "00614062", "S:1", "md:block", "d-md-block", "tabPane", "fa-x"),
    *("display:none", "DISPLAY : block", "visibility:hidden", "cursor:no-drop", "pointer-events:none", "width:1px"),
    *("height:0", "list-style:upper-roman", "animation:in 1s", "line-through", "sold-out", "fa-circle", "\u212a"),
]
# In each of these, an attribute at "@" could decide what is read.
PLACES = [
    *("<p @>Words</p>", "<p hidden @>Words</p>", "<p class=hidden @>Words</p>", "<a href=/a @>Buy</a>", "<img @>"),
    *("<img src=/a @>", "<iframe src=/a width=0 @></iframe>", "<ol @><li>One</ol>", "<ul><li @>One</ul>", "<i @></i>"),
    *("<li><span @></span>One", "<div @></div>", "<div title=Up @></div>", "<i title=Up @></i>", "<svg @></svg>"),
    *(
        "<table><tr><td>A<td @></table>",
        "<table><tr><td>A<td><span class=icon><i class=dot></i><i @></i></span></table>",
    ),
    *("<table><tr><td>A<td><i class=green><i @></i></i></table>", "<p>$49 <span @>99</span>", "<p @>49<b>99</b>"),
    *("<label @>M</label><input id=a disabled>", "<label for=a>M</label><input disabled @>", "<input type=radio @>"),
]


def assert_equal_fingerprints_read_alike(markups, recipe):
    """Returns how many had a fingerprint that was seen before."""
    seen = {}
    for one in markups:
        document = html(f"<h1>Shop</h1>{one}")
        first, text = seen.setdefault(text_fingerprint(Page(document), recipe), (one, now := exact(document, recipe)))
        assert text == now, (first, one)
    return len(markups) - len(seen)


@pytest.mark.parametrize("place", PLACES)
def test_no_word_that_a_reader_knows_is_taken_for_inert(place):
    attributes = [f'class="{word}"' for word in WORDS]
    attributes += [f'{name}="{value}"' for name in ("class", "id", "for", "style", "data-testid") for value in VALUES]
    names = [word for word in WORDS if word.startswith(("data-", "aria-"))]
    attributes += [f'{name}="{value}"' for name in names for value in ("a", "true", "false", "check", "down")]
    assert assert_equal_fingerprints_read_alike([place.replace("@", one) for one in attributes], ReadSettings())


CONTEXTS = [
    *("<script>", "</script>", "<!--", "-->", "<svg>", "</svg>", "<svg><text>", "<textarea readonly>", "<title>", "<"),
    *("<select><option>", "<noscript>", "<xmp>", "<pre>", "<img src=/a alt='", "'>", '<img alt="', '">', "<![CDATA["),
    *("]]>", "<b", "<?x ", "</ ", "</p ", "words ", "<div hidden>", "<template shadowrootmode=open>", "<p class=a>"),
]
SPELLINGS = ['{}="{}"', '{}="{}"', "{}='{}'", "{}={}", '{} = "{}"', '/{}="{}"', '\n{}="{}"x', "{}"]
NAMES = ["class", "class", "id", "ID", "for", "style", "data-testid", "data-v", "aria-controls", "data-src", "title"]
SELECTORS = [None, None, None, ".a", "#b", "p.x1 b", "label", "li:last-child", "[data-v]"]


@pytest.mark.parametrize("end_tags", [1, stretches.END_TAGS_IN_A_STRETCH])
def test_equal_fingerprints_give_equal_readings(monkeypatch, end_tags):
    monkeypatch.setattr(stretches, "END_TAGS_IN_A_STRETCH", end_tags)
    chance, equal = random.Random(27 + end_tags), 0
    for _ in range(400):
        parts = chance.choices(CONTEXTS, k=chance.randrange(3)) + chance.choices(PLACES, k=chance.randrange(1, 3))
        pieces = "".join(part + chance.choice(["", "", "</li>"]) for part in parts).split("@")
        slots = [[(chance.choice(SPELLINGS), chance.choice(NAMES)) for _ in range(2)] for _ in pieces[1:]]
        versions = [
            pieces[0]
            + "".join(
                " ".join(spelling.format(name, chance.choice(values)) for spelling, name in slot) + piece
                for slot, piece in zip(slots, pieces[1:], strict=True)
            )
            for values in [VALUES[:4]] * 4 + [VALUES] * 2
        ]
        selector = chance.choice(SELECTORS)
        recipe = {"ignore": {"selectors": [selector]}} if selector and chance.random() < 0.5 else {"selector": selector}
        equal += assert_equal_fingerprints_read_alike(sorted(set(versions)), ReadSettings(**recipe))
    assert equal > 200


def test_only_the_stretch_that_differs_is_scanned_again(monkeypatch):
    page = "<p>Item</p>" * 500 + '<p id="@">Item</p>' + "<p>Item</p>" * 500 + f"<script>{'</p>' * 200}</script>"
    first, second = (Page(html(page.replace("@", value))) for value in "ab")
    monkeypatch.setattr(stretches, "_remembered", OrderedDict())
    expected = text_fingerprint(first, ReadSettings())
    with mock.patch.object(stretches, "without_unread", wraps=stretches.without_unread) as scan:
        assert text_fingerprint(second, ReadSettings()) == expected
    assert sum(len(call.args[0]) for call in scan.call_args_list) < len(page) / 20


def test_what_is_remembered_is_bounded_and_changes_no_fingerprint(monkeypatch):
    page = Page(html("".join(f"<p>Item {number}</p>" for number in range(500))))
    expected = text_fingerprint(page, ReadSettings())
    monkeypatch.setattr(stretches, "_remembered", remembered := OrderedDict())
    monkeypatch.setattr(stretches, "MAX_REMEMBERED", 3)
    assert {text_fingerprint(page, ReadSettings()) for _ in range(2)} == {expected}
    assert len(remembered) == 3
