"""Read the backup: a zip with a watch.json for each watch or, from older versions, one url-watches.json."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from collections import defaultdict
from typing import Any

from pagewatch.domain.imported import WHOLE_PAGE_ALERTS, ImportedFile, ImportedJob
from pagewatch.errors import BadRequest, TooLarge
from pagewatch.transfer.changedetection.alerting import carry_alerts
from pagewatch.transfer.changedetection.fetching import carry_request, carry_schedule, proxy_of, why_impossible
from pagewatch.transfer.changedetection.filtering import carry_filters
from pagewatch.transfer.changedetection.leftovers import global_leftovers, name_leftovers
from pagewatch.transfer.changedetection.watch import Holder, Watch

MAX_UNPACKED_BYTES = 200_000_000

_MEMBER = re.compile(r"(?:.*/)?(?:(?:changedetection|url-watches|watch|tag|restock_diff)\.json|headers\.txt)")


def from_backup(path: str) -> ImportedFile | None:
    """None if the zip holds something else."""
    files = _unpack(path)
    # An upgraded installation leaves its old url-watches.json beside the newer files.
    stores = files["changedetection.json"] or files["url-watches.json"]
    store: dict[str, Any] = next(iter(stores.values()), {})
    if not store and not files["watch.json"]:
        return None
    watches = files["watch.json"] or store.get("watching") or {}
    for uuid, extra in files["restock_diff.json"].items():
        watches.get(uuid, {})["restock_settings"] = extra.get("restock_diff")
    for uuid, headers in files["headers.txt"].items():
        watches.get(uuid, {})["headers.txt"] = headers
    return from_store(store | {"watching": watches}, files["tag.json"])


def _unpack(path: str) -> dict[str, dict[str, Any]]:
    """The content of each settings file, by its name and then its folder. The snapshots are not read."""
    files: dict[str, dict[str, Any]] = defaultdict(dict)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise TooLarge(f"The settings in {path} are over {MAX_UNPACKED_BYTES // 1_000_000} MB. Split them.")
            for member in members:
                *_, folder, name = ["", *member.filename.split("/")]
                data = archive.open(member).read(member.file_size)
                files[name][folder] = (
                    json.loads(data) if name.endswith(".json") else data.decode("utf-8-sig", "replace")
                )
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError):
        raise BadRequest(f"{path} is damaged or encrypted. Make the backup again.") from None
    return files


def from_store(store: dict[str, Any], groups: dict[str, Holder] | None = None) -> ImportedFile:
    settings = store.get("settings") or {}
    groups = groups or (settings.get("application") or {}).get("tags") or {}
    watches = {uuid: Watch(own, groups, settings) for uuid, own in store["watching"].items()}
    notes = [
        "Snapshots are not carried over: each job takes a new baseline.",
        "A backup leaves out the data folder's headers.txt, headers-GROUP.txt and proxies.json. "
        "If you use them, give their headers and proxies yourself.",
        WHOLE_PAGE_ALERTS,
        *global_leftovers(settings),
    ]
    if proxies := sorted(set(filter(None, map(proxy_of, watches.values())))):
        notes.append(f"Jobs are refused until PAGEWATCH_PROXIES_FILE names their proxy: {', '.join(proxies)}.")
    return ImportedFile([_entry(uuid, watch) for uuid, watch in watches.items()], notes=notes)


def _entry(uuid: str, watch: Watch) -> ImportedJob:
    is_paused = watch.own.get("paused") or watch.application.get("all_paused")
    entry = ImportedJob(f"watch {uuid[:8]}", paused=True if is_paused else None)
    old_tags = [tag.strip() for tag in (watch.own.get("tag") or "").split(",") if tag.strip()]
    entry.set(
        url=watch.own["url"].removeprefix("source:"),
        name=(watch.own.get("title") or "")[:200],
        tags=[group["title"][:50] for group in watch.groups] or old_tags,
    )
    entry.fault = why_impossible(watch)
    if not entry.fault:
        for carry in (carry_request, carry_schedule, carry_filters, carry_alerts, name_leftovers):
            carry(entry, watch)
    return entry
