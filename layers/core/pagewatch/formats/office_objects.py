"""What Office files show without writing it as text: form controls, symbols, equations, charts and SmartArt."""

from __future__ import annotations

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from pagewatch.formats.shared import row_line, squeeze
from pagewatch.formats.symbol_fonts import symbol
from pagewatch.formats.xml_tree import local_name

CONTROLS = {"checkbox", "ddlist", "sym", "sdt"}

_OFF = ("0", "false", "off", "none")
_NUMBER = re.compile(r"-?\d+\.\d+(?:E[-+]?\d{1,2})?", re.IGNORECASE)
_BEFORE_IN_EQUATION = {"num": "", "den": "/", "sup": "^", "sub": "_", "lim": "_", "rad": "√"}
_EMPHASES = {"b": "bold", "i": "italic", "u": "underlined", "vanish": "hidden"}
_COLOURS = {"color": "colour", "highlight": "highlight", "solidfill": "colour"}


def child(parent: Element | None, *names: str) -> Element | None:
    """The child with the first of these names, whatever its prefix."""
    if parent is not None:
        for name in names:
            for one in parent:
                if local_name(one) == name:
                    return one
    return None


def descendants(parent: Element, name: str) -> list[Element]:
    return [one for one in parent.iter() if local_name(one) == name]


def attribute(element: Element | None, name: str) -> str:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition(":")[2] == name), "")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def shown_by(control: Element, name: str) -> str | None:
    """What one of the `CONTROLS` shows. None if its content says that."""
    if name == "checkbox":
        return box(is_on(child(control, "checked", "default")))
    if name == "ddlist":
        entries = [attribute(entry, "val") for entry in descendants(control, "listentry")]
        chosen = _index(attribute(child(control, "result", "default"), "val"))
        return entries[chosen] if chosen < len(entries) else ""
    if name == "sym":
        code = attribute(control, "char")
        return symbol(attribute(control, "font"), int(code, 16)) if re.fullmatch("[0-9a-fA-F]{1,4}", code) else ""
    kind = child(child(control, "sdtpr"), "checkbox", "dropdownlist", "combobox")
    if kind is None:
        return None
    content = "".join(text.text or "" for text in descendants(control, "t")).strip()
    if local_name(kind) == "checkbox":
        return box(is_on(child(kind, "checked"))) if len(content) <= 1 else None
    labels = {attribute(item, "value"): attribute(item, "displayText") for item in kind}
    return None if content or not (last := attribute(kind, "lastValue")) else labels.get(last) or last


def open_document_choice(control: Element) -> str | None:
    """The line for a form's control. OpenDocument keeps these apart from the text."""
    kind = local_name(control)
    if kind == "checkbox":
        value = box(control.get("form:current-state") == "checked")
    elif kind == "radio":
        value = box(control.get("form:current-selected") == "true")
    else:
        chosen = (option.get("form:label", "") for option in control if option.get("form:current-selected") == "true")
        value = ", ".join(chosen) or control.get("form:current-value", "")
    return squeeze(f"Field {control.get('form:label') or control.get('form:name', '')}: {value}") if value else None


def in_equation(element: Element, name: str, text: str) -> str:
    """A piece of an equation on one line, so that 1/23 differs from 12/3, and x^2 from x_2."""
    if name == "chr":
        return attribute(element, "val")
    if name == "nary" and child(child(element, "narypr"), "chr") is None:
        return f"∫{text}"
    if name == "d":
        return f"({text})"
    if text and name in _BEFORE_IN_EQUATION:
        return _BEFORE_IN_EQUATION[name] + (text if text.isdigit() or len(text) == 1 else f"({text})")
    return text


def look_of(properties: Element) -> str:
    """How a run of text stands out, as in "Bold, colour FF0000". Fonts and sizes do not count."""
    looks = [word for name, word in _EMPHASES.items() if properties.get(name, "0") not in _OFF]
    for part in properties:
        name = local_name(part)
        if name in _EMPHASES and is_on(part):
            looks.append(_EMPHASES[name])
        elif name == "vertalign" and attribute(part, "val") != "baseline":
            looks.append(attribute(part, "val"))
        elif name == "shd":
            fill = attribute(part, "fill").upper()
            looks += [] if fill in ("", "AUTO", "FFFFFF") else [f"background {fill}"]
        elif name in _COLOURS:
            colour = attribute(part[0] if len(part) else part, "val")
            looks += [] if colour in ("auto", "none", "000000", "tx1") else [f"{_COLOURS[name]} {colour}"]
    look = ", ".join(sorted(looks))
    return look[:1].upper() + look[1:]


def points_in_order(diagram: Element) -> list[Element]:
    """SmartArt's boxes from the top down, as its connections order them. The file lists them as they were made."""
    points = {point.get("modelId", str(n)): point for n, point in enumerate(descendants(diagram, "pt"))}
    below = defaultdict(list)
    for link in descendants(diagram, "cxn"):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId", "")].append((_index(link.get("srcOrd", "")), link.get("destId", "")))
    inner = {name for links in below.values() for _, name in links}
    ordered, waiting = [], [name for name in reversed(points) if name not in inner]
    while waiting:
        if (name := waiting.pop()) in points:
            ordered.append(points.pop(name))
            waiting += [name for _, name in sorted(below[name], reverse=True)]
    return ordered + list(points.values())


def chart_lines(chart: Element) -> list[str]:
    """One row for each value: its series, its category and the value."""
    rows = []
    for series in descendants(chart, "ser"):
        label = child(series, "tx")
        name = "" if label is None else " ".join(value.text or "" for value in descendants(label, "v"))
        categories = _cached(child(series, "cat", "xval"))
        for index, value in _cached(child(series, "val", "yval")).items():
            rows.append(row_line(filter(None, [name[:200], categories.get(index, ""), value])))
    # The newer kinds of chart, such as waterfalls, keep their values apart from their series.
    for data in descendants(chart, "chartdata"):
        rows += [row_line(_value(point) for point in level) for level in descendants(data, "lvl")]
    return list(filter(None, rows))


def _cached(data: Element | None) -> dict[str, str]:
    values: dict[str, list[str]] = defaultdict(list)
    for point in [] if data is None else descendants(data, "pt"):
        values[point.get("idx", "")].append(_value(point))
    return {index: " ".join(levels) for index, levels in values.items()}


def _value(point: Element) -> str:
    """Excel writes 4.4 as 4.4000000000000004."""
    text = squeeze("".join(point.itertext()))
    return f"{float(text):.15g}" if _NUMBER.fullmatch(text) else text


def _index(text: str) -> int:
    return int(text) if re.fullmatch(r"\d{1,9}", text) else 0
