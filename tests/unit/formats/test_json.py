import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.domain.document import Document
from pagewatch.domain.reading import Ignore, TextSettings
from pagewatch.errors import BadRequest, PagewatchError, TooLarge, Unreadable
from pagewatch.formats.json import load
from pagewatch.formats.text_of import text_of
from pagewatch.page.parsed import Page
from pagewatch.selectors import json_path
from pagewatch.selectors.json_path import compile_path
from tests.support.pages import page_of_kind

SHOP = {
    "served-at": "12:00",
    "plans": [{"price": 9, "name": "Basic"}, {"price": 49.0, "name": "Pro", "extras": ["SSO", "API"]}],
}

values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "1", "a", "a\nb"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "a", "a.a", ""]), inner),
    max_leaves=6,
)


def read(value, selector=None, ignore=()):
    body = value if isinstance(value, bytes) else json.dumps(value).encode()
    scope = TextSettings(selector=selector, ignore=Ignore(selectors=list(ignore)))
    return text_of(page_of_kind("json", body), scope).split("\n")


def test_each_value_has_a_line_that_says_what_it_is():
    assert read(SHOP) == [
        'plans[Basic].name: "Basic"',
        "plans[Basic].price: 9",
        'plans[Pro].name: "Pro"',
        'plans[Pro].extras[]: "SSO"',
        'plans[Pro].extras[]: "API"',
        "plans[Pro].price: 49",
        'served-at: "12:00"',
    ]


def test_a_name_brings_no_control_character_into_a_path():
    assert read([{"name": "a\0b"}]) == [r'[a b].name: "a\u0000b"']


def test_an_inserted_record_moves_no_other_line():
    rows = [{"day": 1, "rain": 0}, [2, 5], {"day": 3, "wind": {"max": 7}}]
    assert read(rows) == ['[]: {"day": 1, "rain": 0}', "[]: [2, 5]", "[]:", "[].day: 3", "[].wind.max: 7"]
    assert read([{"id": 7}, *rows]) == ["[7].id: 7", *read(rows)]


@given(st.lists(values, min_size=2, max_size=12))
def test_texts_are_equal_only_when_values_are(documents):
    canonical = {json.dumps(document, sort_keys=True) for document in documents}
    assert len({tuple(read(document)) for document in documents}) == len(canonical)


@given(values, st.sampled_from([None, "$.*", "$..a"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_key_order_layout_and_encoding_are_no_change(value, selector, encoding):
    document = {"name": 1, "a": value}
    saved = json.dumps(document, sort_keys=True, indent=2).replace("\n", "\r\n").encode(encoding)
    assert read(saved, selector) == read(document, selector)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (b'{"a":1}\r\n{"a":2}\n', [{"a": 1}, {"a": 2}]),
        (b"[NaN, 1e999, 1.0, 1.5]", ["NaN", "1e999", 1, 1.5]),
        (rb'["\ud83d", "\ud83d\ude00", "\\ud83d"]', [r"\ud83d", "😀", r"\ud83d"]),
        ('["<meta charset=gbk> é"]'.encode(), ["<meta charset=gbk> é"]),
    ],
)
def test_json_as_programs_write_it(body, value):
    assert load(Document("https://a.test/", body)) == value


@pytest.mark.parametrize("body", [b'{"a": [1,', b"", b"[1] x", b"9" * 5000])
def test_damaged_json_is_an_error(body):
    with pytest.raises(Unreadable, match="not valid JSON"):
        read(body)


@pytest.mark.parametrize(
    ("selector", "lines"),
    [
        ("$.plans[*].price", ["plans[].price: 9", "plans[].price: 49"]),
        ("$.plans[?(@.name == 'Pro')].price", ["plans[].price: 49"]),
        ("$.plans[?@.name =~ /pro/i].price", ["plans[].price: 49"]),
        ("$.plans[?search(@.name, 'sic')]", ['plans[Basic].name: "Basic"', "plans[Basic].price: 9"]),
        ("$.served-at | $.plans[-1].price", ["plans[].price: 49", 'served-at: "12:00"']),
        ("$..*", read(SHOP)),
    ],
)
def test_a_selector_is_a_jsonpath(selector, lines):
    assert read(SHOP, selector) == lines


def test_ignored_values_leave_but_can_still_be_filtered_on():
    assert read(SHOP, "$.plans[?@.price > 10]", ["$..price", "$..extras[0]", "$.absent"]) == [
        'plans[Pro].name: "Pro"',
        'plans[Pro].extras[]: "API"',
    ]


@pytest.mark.parametrize("selector", ["$.absent", "#price > b", "$.__class__", "$.served-at[0:2]"])
def test_a_selector_that_finds_nothing_is_an_error(selector):
    with pytest.raises(Unreadable) as error:
        read(SHOP, selector)
    assert error.value.code == "selector_no_match"


@pytest.mark.parametrize("path", ["$.a[", "$[?@.a =~ /(/]", "$.~", "$[?" + "(" * 1900])
def test_an_invalid_path_names_the_setting(path):
    with pytest.raises(BadRequest, match="selector"):
        compile_path(path)


def test_a_pattern_that_is_not_re2_is_an_error():
    with pytest.raises(Unreadable, match="not valid RE2"):
        read(["a"], "$[?@ =~ /(?=x)/]")


@pytest.mark.parametrize(
    ("selector", "uses_worker"),
    [
        ("$..price", False),
        ("$.plans[?(@.name != 'Pro*?' && @['price'] > 3)].extras[*]", False),
        ("$.plans[?@..price]", True),
        ("$.plans[?count(@.*) > 2]", True),
        ("$.plans[?@.extras[?@ == 'SSO']]", True),
        ("$.plans[?@.extras[0,0]]", True),
        ("$.plans[?@.price == $.plans[0].price]", True),
    ],
)
def test_only_a_filter_that_searches_runs_in_the_worker(monkeypatch, selector, uses_worker):
    asked, ask = [], json_path._WORKER.ask
    monkeypatch.setattr(json_path._WORKER, "ask", lambda *question: asked.append(question) or ask(*question))
    assert read(SHOP, selector)
    assert bool(asked) == uses_worker


@pytest.mark.parametrize("selector", ["$[?match(@, '(a+)+b')]", "$[?@ =~ /(a+)+b/]"])
def test_a_pattern_cannot_backtrack(selector):
    assert read(["a" * 99, "ab"], selector) == ['[]: "ab"']


@pytest.mark.parametrize("selector", ["$" + "..*" * 20, "$[?@" + "..*" * 20 + "]", "$" + "[0,0,0]" * 50])
def test_a_query_that_explodes_is_stopped(monkeypatch, selector):
    monkeypatch.setattr(json_path, "MAX_QUERY_SECONDS", 0.05)
    with pytest.raises(TooLarge, match="JSONPath"):
        read(b"[" * 60 + b"]" * 60, selector)
    monkeypatch.undo()
    assert read([{"a": 1}], "$[?@..a]")


@pytest.mark.parametrize("depth", [300, 100_000])
@pytest.mark.parametrize("selector", [None, "$..a"])
def test_deep_nesting_is_refused(depth, selector):
    with pytest.raises(TooLarge, match="nests"):
        read(b"[" * depth + b"]" * depth, selector)


def test_too_many_containers_are_refused_before_they_fill_the_memory():
    with pytest.raises(TooLarge, match="objects and lists"):
        read(b"[" + b"[]," * 1_000_000 + b"0]", "$[0]")


def test_a_long_key_over_many_values_is_refused():
    with pytest.raises(TooLarge, match="characters"):
        read({"k" * 100_000: [0] * 100_000})


_PATH_PIECES = [*"$@.*[]?(),:|#~^_&!'0\0", "..", "a", "name", "-1", "==", " in ", "[?@", "[0]", "[$.name]", "length("]


@given(values, st.lists(st.sampled_from(_PATH_PIECES), max_size=7).map("".join))
def test_any_path_gives_text_or_one_of_our_errors(value, path):
    try:
        assert read(value, "$" + path, ["$.a" + path])
    except PagewatchError as error:
        assert error.code == "selector_no_match"


HAND_KEPT = """// Mirrors
{"url": "https://a.test/*x*/,]", /* the
 old one */ "tags": ["a\\"", 2, // two
 ],}"""


def hand_kept(text, dropped=None, **settings):
    return text_of(
        Page(Document("https://a.test/", text.encode(), "application/json")), TextSettings(**settings), dropped
    )


def test_comments_and_trailing_commas_are_accepted():
    dropped = []
    values = 'tags[]: "a\\""\ntags[]: 2\nurl: "https://a.test/*x*/,]"'
    assert hand_kept(HAND_KEPT, dropped) == values
    assert dropped == [("json-comments", "// Mirrors\n/* the old one */\n// two")]
    assert hand_kept(HAND_KEPT, rules_off=["json-comments"]) == f"{values}\n{dropped[0][1]}"


def test_hand_kept_json_that_is_cut_off_is_an_error():
    for length in range(2, len(HAND_KEPT)):
        with pytest.raises(Unreadable, match="not valid JSON"):
            hand_kept(HAND_KEPT[:length])


def test_too_many_comments_are_refused():
    with pytest.raises(TooLarge, match="comments"):
        hand_kept("/**/" * 100_001 + "1")
