"""Each stored kind of row is either carried by a backup or left out for a stated reason."""

import importlib
import re
from pathlib import Path

import pagewatch
from pagewatch.backup.kinds import CARRIED, LEFT_OUT
from pagewatch.domain.deliveries import Delivery
from pagewatch.domain.rows import HistoryEntry, Row
from pagewatch.domain.site_rows import FoundChange, SitePage


def stored_kinds():
    package = Path(pagewatch.__file__).parent
    for path in package.rglob("*.py"):
        if re.search(r"^    kind\b[^=\n]*= ", path.read_text("utf-8"), re.M):
            importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
    found, kinds = [Row], set()
    while found:
        model = found.pop()
        found += model.__subclasses__()
        if model.__module__.startswith("pagewatch.") and hasattr(model, "kind"):
            kinds.add(model.kind)
    return kinds


def test_every_stored_kind_is_named_in_backup_kinds():
    assert stored_kinds() == CARRIED.keys() | LEFT_OUT.keys()
    assert not CARRIED.keys() & LEFT_OUT.keys()


def test_descending_order_follows_a_change_from_its_page_to_its_delivery():
    assert SitePage.kind > FoundChange.kind > HistoryEntry.kind > Delivery.kind
