"""Load saved pages and their labels. CONTRIBUTING.md describes the layout."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class CaptureSequence:
    """Successive responses from one address, oldest first."""

    name: str
    bodies: list[bytes]
    content_type: str = HTML
    labels: list[dict] | None = None


def load_files(path):
    """The files of a folder or a tar archive, by their paths within it."""
    if path.is_dir():
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in path.rglob("*") if file.is_file()}
    if not path.exists():
        raise SystemExit(f"There is no folder or archive at {path}.")
    with tarfile.open(path) as archive:
        return {Path(entry.name).as_posix(): archive.extractfile(entry).read() for entry in archive if entry.isfile()}


def load_labels(path, *, required=True):
    """The labels of `shops` or `shops.tar.xz` are in `shops.json` beside it."""
    file = path.with_name(path.name.partition(".tar")[0] + ".json")
    if required and not file.exists():
        raise SystemExit(f"The labels should be in {file}, but there is no such file.")
    return json.loads(file.read_bytes()) if file.exists() else []


def load_sequences(path, *, labelled=False):
    """Each subfolder is a sequence, whose files sort from oldest to newest."""
    bodies = {}
    for file, body in sorted(load_files(path).items()):
        if "/" in file:
            bodies.setdefault(file.rpartition("/")[0], []).append(body)
    if not bodies:
        raise SystemExit(f"{path} should hold a folder of captures for each page, but holds none.")
    entries = {entry["id"]: entry for entry in load_labels(path, required=labelled)}
    sequences = []
    for name, captures in bodies.items():
        entry = entries.get(name, {})
        if labelled and len(entry.get("captures", [])) != len(captures):
            raise SystemExit(f"{name} has {len(captures)} captures, and needs a label for each.")
        sequences.append(CaptureSequence(name, captures, entry.get("content_type", HTML), entry.get("captures")))
    return sequences


def labelled_sequences(path, *, set_aside):
    """Every third entry of the labels is set aside: no rule may be written with those pages in view."""
    names = [entry["id"] for entry in load_labels(path)]
    chosen = set(names[2::3] if set_aside else names)
    return [sequence for sequence in load_sequences(path, labelled=True) if sequence.name in chosen]
