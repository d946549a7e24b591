import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagewatch.diff.pairing import added_and_removed
from pagewatch.diff.text import MAX_LINES, MAX_TREE_LINES, LineDiff, content_hash, normalise, unified
from pagewatch.errors import TooLarge

ROWS = [f"row {n}" for n in range(1, 31)]


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("a\r\nb\rc\n", "a\nb\nc"),
        ("\n \n  a \t\n\n\xa0\n\nb\u3000\n\n\n", "  a\n\nb"),
        ("a\u2028b\fc\x85d", "a\u2028b\fc\x85d"),
        ("a\x1f \nb\u200b", "a\x1f\nb\u200b"),
        (" \n\n", ""),
        ("", ""),
    ],
)
def test_normalise(text, normal):
    assert normalise(text) == normal


def test_the_same_spaces_go_whether_or_not_the_text_has_control_characters():
    spaces = "".join(c for c in map(chr, range(sys.maxunicode)) if c.isspace() and c not in "\x1c\x1d\x1e\x1f")
    assert normalise(f"a{spaces}") == "a"
    assert normalise(f"a\x1c{spaces}") == "a\x1c"


@given(st.text("ab \t\r\n\x1e\xa0"))
def test_normalising_twice_changes_nothing(text):
    assert normalise(normalise(text)) == normalise(text)


def test_the_hash_is_sha256_of_the_text_as_given():
    assert content_hash("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert content_hash("abc\n") != content_hash("abc")


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("a", "a", ""),
        ("a\n\nb", "a\n\nc", "@@ -1,3 +1,3 @@\n a\n \n-b\n+c"),
        ("", "a", "@@ -0,0 +1,1 @@\n+a"),
        ("a\nb", "", "@@ -1,2 +0,0 @@\n-a\n-b"),
    ],
)
def test_unified(old, new, diff):
    assert unified(old, new) == diff


@pytest.mark.parametrize(
    ("gap", "headers"), [(6, ["@@ -7,14 +7,14 @@"]), (7, ["@@ -7,7 +7,7 @@", "@@ -15,7 +15,7 @@"])]
)
def test_hunks_join_where_their_context_touches(gap, headers):
    diff = LineDiff(ROWS, [row + "!" * (n in (9, 10 + gap)) for n, row in enumerate(ROWS)])
    assert [line for line in diff.unified().split("\n") if line.startswith("@@")] == headers
    assert [chunk["content"] for chunk in diff.tree()["files"][0]["chunks"]] == headers


@given(*[st.lists(st.sampled_from([*"abcdefg", ""]), max_size=40)] * 2)
def test_the_tree_says_what_the_text_says(old, new):
    diff = LineDiff(old, new)
    lines = []
    for chunk in diff.tree()["files"][0]["chunks"]:
        lines.append(chunk["content"])
        for change in chunk["changes"]:
            lines.append({"add": "+", "del": "-", "normal": " "}[change["type"]] + change["content"])
            if change["type"] != "add":
                assert old[change.get("ln", change.get("ln1")) - 1] == change["content"]
            if change["type"] != "del":
                assert new[change.get("ln", change.get("ln2")) - 1] == change["content"]
    assert "\n".join(lines) == diff.unified()


@pytest.mark.parametrize("count", [MAX_TREE_LINES, MAX_TREE_LINES + 1])
def test_the_tree_is_capped_and_its_counts_are_not(count):
    tree = LineDiff([], [str(n) for n in range(count)]).tree()
    assert len(tree["files"][0]["chunks"][0]["changes"]) == MAX_TREE_LINES
    assert (tree["additions"], tree.get("truncated", False)) == (count, count > MAX_TREE_LINES)


def test_too_many_lines_are_refused():
    assert normalise("a\n" * (MAX_LINES - 1) + "a").count("a") == MAX_LINES
    with pytest.raises(TooLarge, match="200,000 lines"):
        normalise("a\r" * MAX_LINES + "a")


@pytest.mark.parametrize(
    ("old", "new", "added", "removed"),
    [
        ("- a\n- b\n- c", "- c\n- new\n- a\n- b", ["- new"], []),
        ("1. a\n2. b", "1. new\n2. b\n3. a", ["1. new"], []),
        ("## 1) a\n## 2) b", "## 1) b", [], ["## 1) a"]),
        ("| 1. | a |\n| 2. | b |", "| 1. | b |\n| 2. | a |", [], []),
        ("| 1 | a |", "| 2 | a |", ["| 2 | a |"], ["| 1 | a |"]),
        ("1.5 kg", "2.5 kg", ["2.5 kg"], ["1.5 kg"]),
        ("a\nb", "a\n\nb", [], []),
        ("Buy\na", "Buy\na\nBuy", ["Buy"], []),
    ],
)
def test_added_and_removed(old, new, added, removed):
    assert added_and_removed(old, new) == (added, removed)
