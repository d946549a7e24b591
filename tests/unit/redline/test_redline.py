import io
import random

import docx
import pytest
from lxml import html

from pagewatch.redline.blocks import marked_blocks
from pagewatch.redline.document import Redline, Side
from pagewatch.redline.html import as_html
from pagewatch.redline.word import as_word
from tests.support.redlines import html_lines, word_lines

SIDE = Side("ver_1", "https://shop.example/terms", 1_800_000_000_000, None, "ab" * 32)
WORDS = ["berth", "permit", "harbour", "14", "30", "days", "river", "fee", "<b>", "&", "港の許可", "מעגן"]
formats = pytest.mark.parametrize(("write", "read"), [(as_word, word_lines), (as_html, html_lines)])


def redline(old, new, title="Terms", **options):
    return Redline(title, SIDE, SIDE, marked_blocks(old, new, **{"is_markdown": True} | options), [], 0)


def marks(old, new, **options):
    blocks = redline(old, new, **options).blocks
    return [tuple(piece) for block in blocks for cell in block.cells for piece in cell if piece.fate != "same"]


def random_line(chance):
    """How it is marked up, and its cells."""
    kind = chance.choice(["", "", "", "## ", "- ", "  - ", "|", "|"])
    return kind, [
        " ".join(chance.choices(WORDS, k=chance.randint(1, 9)))
        for _ in range(chance.randint(2, 3) if kind == "|" else 1)
    ]


def edited(lines, chance):
    lines = list(lines)
    for _ in range(chance.randint(1, 6)):
        kind, cells = lines.pop(at := chance.randrange(len(lines)))
        reworded = [" ".join(chance.choice([word] * 4 + WORDS[:1]) for word in cell.split()) for cell in cells]
        added = [[], [(kind, reworded)], [(kind, cells), random_line(chance)], [(kind and "|", cells)]]
        at = chance.choice([at, at, chance.randint(0, len(lines))])
        lines[at:at] = chance.choice(added)
    return lines


@formats
def test_accepting_all_gives_the_new_text_and_rejecting_all_the_old(write, read):
    for seed in range(25):
        chance = random.Random(seed)
        old = [random_line(chance) for _ in range(16)]
        new = edited(old, chance)
        texts = [
            "\n".join(f"| {' | '.join(cells)} |" if kind == "|" else kind + cells[0] for kind, cells in lines)
            for lines in (old, new)
        ]
        file = write(redline(*texts))
        assert read(file, accept=False) == [" | ".join(cells) for _, cells in old], seed
        assert read(file, accept=True) == [" | ".join(cells) for _, cells in new], seed


def test_only_the_changed_words_are_marked():
    old = "# Terms\n\nYou may **cancel** within 30 days.\n\n| Plan | Fee |\n| --- | --- |\n| Pro | $39 |"
    assert marks(old, old.replace("30", "14").replace("39", "49")) == [
        ("removed", "30"),
        ("added", "14"),
        ("removed", "$39"),
        ("added", "$49"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Read [the rules](https://a.example/1.pdf) now.", "Read [the rules](https://a.example/2.pdf) now.", "2.pdf"),
        ("You may cancel at any time.", "You may **cancel** at any time.", "**"),
        ("## Fees and charges", "### Fees and charges", "Fees"),
        ("The fee is $5.", "The fee is ~~$5~~.", "struck out"),
        ("Logo", "Logo\n![](https://a.example/new.png)", "new.png"),
        ("| Fee | - 5 |", "| Fee | 5 |", "-"),
    ],
)
def test_a_change_outside_the_words_is_shown(old, new, shown):
    assert shown in "".join(text for _, text in marks(old, new))


@formats
def test_code_and_data_keep_their_marks_and_spaces(write, read):
    lines = ["  - **a**\t[b](c)", "# not a heading"]
    text = "\n".join(lines)
    assert read(write(redline("", text, is_markdown=False)), accept=True) == lines
    assert read(write(redline("", f"```\n{text}\n```")), accept=True) == lines


@formats
def test_control_characters_and_a_very_wide_row_are_written(write, read):
    wide = "| " + " | ".join(map(str, range(70))) + " |"
    first, second = read(
        write(redline("a", f"bell\x07 \uffff\n{wide}", title="\x00" * 300, is_markdown=True)), accept=True
    )
    assert (first, second[-6:]) == ("bell\ufffd \ufffd", "68, 69")


def test_a_pages_text_stays_text_and_the_file_loads_nothing():
    attack = '<script>alert(1)</script><img src="https://a.example/x">'
    page = html.fromstring(as_html(redline("Old.", f"{attack}\n| {attack} |", title=attack)))
    assert not page.xpath("//script | //img | //link | //@src | //@href")
    assert page.text_content().count(attack) == 4


def test_a_long_unchanged_stretch_can_be_left_out():
    lines = [f"Clause {n} holds." for n in range(100)]
    old, new = "\n".join(lines), "\n".join(lines).replace("50 holds", "50 is void")
    shown = html_lines(as_html(redline(old, new, whole=False)), accept=True)
    assert shown[3:8] == ["[44 unchanged lines are left out]", *lines[47:50], "Clause 50 is void."]


def test_the_word_file_names_only_styles_that_it_has_and_numbers_each_revision_once():
    file = as_word(redline("Gone.", "###### Deep\n        - item\n| a | b |\n| --- | --- |\n```\ncode\n```"))
    document = docx.Document(io.BytesIO(file))
    used = set(document.element.xpath("//w:pStyle/@w:val | //w:tblStyle/@w:val"))
    ids = document.element.xpath("//w:ins/@w:id | //w:del/@w:id")
    assert used <= {style.style_id for style in document.styles}
    assert len(set(ids)) == len(ids) > 5
