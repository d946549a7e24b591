"""The manual's reference tables say what the code says."""

from tests.support import reference


def test_the_generated_tables_are_current():
    stale = [path.name for path, text in reference.current_pages().items() if path.read_text("utf-8") != text]
    assert not stale, "Run: uv run python -m tests.support.reference"


def test_each_table_is_in_the_manual_once():
    marked = [found[2] for text in reference.current_pages().values() for found in reference.MARKED.finditer(text)]
    assert sorted(marked) == sorted(reference.TABLES)
