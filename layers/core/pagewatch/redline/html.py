"""A redline as one HTML file, which loads nothing, runs nothing, and can be read when printed in black and white."""

from __future__ import annotations

from html import escape

from pagewatch.redline.blocks import Block, Piece, grouped, writable
from pagewatch.redline.document import SIDES, Redline

_TAGS = {"removed": "del", "added": "ins"}
_HEAD = """<!doctype html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
@page { margin: 18mm 16mm; @bottom-center { content: counter(page) " / " counter(pages); font: 8pt sans-serif; } }
body { max-width: 50rem; margin: 2rem auto; padding: 0 1rem; color: #111; background: #fff;
  font: 11pt/1.45 Georgia, serif; overflow-wrap: break-word; }
header, footer { font: 9pt/1.4 system-ui, sans-serif; }
header { margin-bottom: 1.2rem; border-bottom: 1.5pt solid; }
header table { width: 99.8%; table-layout: fixed; }
header th:first-child { width: 6.5em; }
footer { margin-top: 1.5rem; color: #555; }
h1 { font-size: 16pt; } h2 { font-size: 15pt; } h3 { font-size: 13pt; } h4, h5, h6 { font-size: 11pt; }
h2, h3, h4, h5, h6 { margin: 1em 0 .3em; break-after: avoid; }
p { margin: .5em 0; }
pre { margin: 0; font-size: 9pt; white-space: pre-wrap; }
table { margin: .6em 0; border-collapse: collapse; }
main table { font-size: 9.5pt; }
th, td { padding: 2pt 5pt; border: .5pt solid #999; text-align: start; vertical-align: top; overflow-wrap: anywhere; }
tr { break-inside: avoid; }
main { padding-left: 9pt; }
main > :not(table) { margin-left: -9pt; padding-left: 7pt; border-left: 2pt solid transparent; }
main > .changed:not(table), tr.changed > :first-child { border-left: 2pt solid #111; }
.item { margin-block: .15em; }
.item > span { display: list-item; margin-inline-start: calc(var(--depth) * 1.4em); }
.gap { color: #555; font-style: italic; text-align: center; }
del { color: #a40e14; background: #fdeceb; }
ins { color: #0b3fa8; background: #e8effd; text-decoration: underline double; }
@media print { body { max-width: none; margin: 0; padding: 0; } }
</style>
"""


def as_html(redline: Redline) -> bytes:
    title = escape(writable(redline.title))
    facts = (
        f"<tr><th>{label}</th><td>{escape(old)}</td><td>{escape(new)}</td></tr>" for label, old, new in redline.facts
    )
    parts = [
        f"{_HEAD}<title>Redline: {title}</title></head><body>",
        f'<header lang="en"><h1 dir="auto">{title}</h1>',
        f"<table><tr><th></th><th>{SIDES[0]}</th><th>{SIDES[1]}</th></tr>{''.join(facts)}</table>",
        *(f"<p>{escape(remark)}</p>" for remark in redline.remarks),
        "</header><main>",
        *(_table(group) if group[0].style == "row" else _paragraph(group[0]) for group in grouped(redline.blocks)),
        f'</main><footer lang="en">{redline.closing}</footer></body></html>',
    ]
    return "\n".join(parts).encode()


def _paragraph(block: Block) -> str:
    tag = f"h{min(block.level + 1, 6)}" if block.style == "heading" else "pre" if block.style == "code" else "p"
    text = _marked(block.cells[0])
    if block.style == "item":
        text = f'<span style="--depth:{block.level}">{text}</span>'
    return f'<{tag} dir="auto"{_classes(block)}>{text}</{tag}>'


def _table(rows: list[Block]) -> str:
    def row(block: Block) -> str:
        tag = "th" if block.level else "td"
        return f"<tr{_classes(block)}>{''.join(f'<{tag}>{_marked(cell)}</{tag}>' for cell in block.cells)}</tr>"

    head, body = (rows[:1], rows[1:]) if rows[0].level else ([], rows)
    return f'<table dir="auto"><thead>{"".join(map(row, head))}</thead>{"".join(map(row, body))}</table>'


def _classes(block: Block) -> str:
    names = [block.style] * (block.style in ("item", "gap")) + ["changed"] * (block.fate != "same")
    return f' class="{" ".join(names)}"' if names else ""


def _marked(pieces: list[Piece]) -> str:
    return "".join(
        f"<{tag}>{escape(text)}</{tag}>" if (tag := _TAGS.get(fate)) else escape(text) for fate, text in pieces
    )
