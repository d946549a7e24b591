"""Contents as one HTML document. Styles are inline, since mail programs drop style sheets, above all on forwarding."""

from __future__ import annotations

from html import escape

from pagewatch.notify.briefs.contents import LEADING_HEADING, NOT_ALL_SHOWN, Contents, Item, Link
from pagewatch.notify.briefs.marked import Line

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
"""The content security policy under which a browser shows such a document."""

_SOFT = "color:#5d6865;font-size:13px"
_RULE = "border-top:1px solid #e3e5e2"
_TONES = {"good": "#17693a", "warn": "#8a5300", "bad": "#b0261e"}
_EDGES = {"added": "#17693a", "removed": "#b0261e"}
_MARKS = {
    "same": "{}",
    "removed": '<del style="background:#fde9e6;color:#b0261e">{}</del>',
    "added": '<ins style="background:#dcf5e3;color:#17693a">{}</ins>',
}


def as_html(contents: Contents, *, is_file: bool = False) -> str:
    """A file carries its own content security policy, as no server sends one with it."""
    parts = []
    if contents.title:
        parts += [heading(contents.title), f'<div style="{_SOFT}">{escape(contents.period or "")}</div>']
    if contents.leading:
        leading = "".join(
            f'<li style="margin:4px 0"><b>{escape(item.name)}</b>: {escape(item.paragraphs[0])}</li>'
            for item in contents.leading
        )
        parts += [_section_heading(LEADING_HEADING), f'<ol style="margin:8px 0;padding-left:24px">{leading}</ol>']
    for section in contents.sections:
        parts += [_section_heading(section.heading)] if section.heading else []
        parts += [_item(item, is_alone=not contents.title) for item in section.items]
    closing = [*map(escape, contents.notes), *([_link(contents.closing_link)] if contents.closing_link else [])]
    if closing:
        parts.append(f'<p style="margin:28px 0 0;padding-top:12px;{_RULE};{_SOFT}">{" ".join(closing)}</p>')
    return document(contents.subject, "\n".join(parts), is_file=is_file)


def document(title: str, body: str, *, is_file: bool = False) -> str:
    """`body` is HTML."""
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">' if is_file else ""
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">{policy}'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        '<meta name="format-detection" content="telephone=no,date=no,address=no,email=no">'
        f'<title>{escape(title)}</title></head>\n<body style="margin:0;background:#fff">'
        '<div style="max-width:680px;margin:0 auto;padding:24px 16px;background:#fff;color:#1b2220;'
        "font:15px/1.5 system-ui,'Segoe UI',Arial,sans-serif;overflow-wrap:anywhere\">\n"
        f"{body}\n</div></body></html>\n"
    )


def heading(text: str) -> str:
    return f'<h1 dir="auto" style="margin:0;font-size:22px;line-height:1.3">{escape(text)}</h1>'


def _section_heading(text: str) -> str:
    return f'<h2 style="margin:24px 0 0;padding-top:12px;{_RULE};font-size:17px;color:#0f766e">{escape(text)}</h2>'


def _item(item: Item, *, is_alone: bool) -> str:
    name = heading(item.name) if is_alone else f'<h3 style="margin:16px 0 0;font-size:15px">{escape(item.name)}</h3>'
    label = f'<b style="color:{_TONES[item.tone]}">{item.label}</b>' if item.tone in _TONES else item.label
    gap = 14 if is_alone else 4
    parts = [name, f'<div style="{_SOFT}">{label} · {item.time}</div>']
    parts += [f'<p dir="auto" style="margin:{gap}px 0">{escape(text)}</p>' for text in item.paragraphs]
    parts += map(_line, item.lines)
    if not item.is_whole:
        parts.append(f'<div style="{_SOFT}">{NOT_ALL_SHOWN}</div>')
    for picture in item.pictures:
        caption, style = escape(picture.caption), "max-width:100%;height:auto;border:1px solid #c4c9c5"
        parts.append(
            f'<div style="margin-top:10px;{_SOFT}">{caption}</div>'
            f'<img src="{escape(picture.source)}" alt="{caption}" style="{style}">'
        )
    if item.links:
        parts.append(f'<p style="margin:{gap}px 0;font-size:13px">{" · ".join(map(_link, item.links))}</p>')
    return "\n".join(parts)


def _line(line: Line) -> str:
    words = "".join(_MARKS[each.kind].format(escape(each.text)) for each in line.words).replace("><ins", "> <ins")
    if line.kind == "place":
        return f'<div dir="auto" style="margin-top:8px;{_SOFT}">{words}</div>'
    moved = f'<span style="{_SOFT}">Moved:</span> ' if line.kind == "moved" else ""
    style = f"margin:4px 0;padding:2px 10px;border-left:3px solid {_EDGES.get(line.kind, '#c4c9c5')}"
    return f'<div dir="auto" style="{style}">{moved}{words}</div>'


def _link(link: Link) -> str:
    return f'<a href="{escape(link.url)}" style="color:#0f766e">{escape(link.text)}</a>'
