from pagewatch.diff.numbering import watch_diff
from pagewatch.diff.text import unified
from pagewatch.service.dashboard.diff_rows import diff_rows


def kinds(diff_text):
    return [row.kind for row in diff_rows(diff_text)]


def test_offsets_are_those_of_javascript():
    (row,) = diff_rows(watch_diff("🚢 Fare $5", "🚢 Fare $12"))
    assert (row.was, row.now, row.spans) == ("🚢 Fare $5", "🚢 Fare $12", [(8, 10, 8, 11)])


def test_a_gap_names_the_lines_that_were_left_out():
    lines = [f"Berth {'abc'[n % 3] * n}" for n in range(30)]
    rows = list(diff_rows(watch_diff("\n".join(lines), "\n".join(["Notice", *lines[:20], *lines[21:]]))))
    (gap,) = (row.gap for row in rows if row.gap)
    assert (gap.start, gap.end, gap.next) == (4, 18, lines[17])


def test_an_old_event_that_shows_every_new_number():
    diff = unified("2.1 Dogs\n2.2 Fees\n2.3 Fuel", "2.1 Dogs\n2.2 Noise\n2.3 Fees\n2.4 Fuel")
    assert kinds(diff) == ["same", "added", "renumbered", "renumbered"]


def test_each_page_of_a_site_is_paired_by_itself():
    diff = "@@ https://a.example/1 @@\n@@ -1 +0,0 @@\n-Fees\n@@ https://a.example/2 @@\n@@ -0,0 +1 @@\n+Fees"
    assert kinds(diff) == ["page", "removed", "page", "added"]


def test_rows_of_different_widths_are_drawn_apart():
    assert kinds(watch_diff("| Oban | 4 |", "| Oban | 4 | Fuel |")) == ["removed", "added"]
