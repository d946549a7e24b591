// Draws the markdown that pagewatch reads from a page. Any stretch of a line can be drawn on its own, which lets a
// diff mark words inside a link or a table cell. Pictures are never loaded.

import { h, outsideLink } from "./ui.js";
import { address, shortened } from "./wording.js";

const BLOCK_MARK = /^(?<quote>(?: *> ?)*)(?<indent> *)(?:(?<heading>#{1,6} )|(?<bullet>- ))?/;
const LABEL_CHARACTER = String.raw`\\.|[^[\]\\]`;
const INLINE = new RegExp(
  [
    String.raw`\\(?<escaped>[\\\`*_[\]|#<>~])`,
    String.raw`(?<picture>!?)\[(?<label>(?:${LABEL_CHARACTER}|\[(?:${LABEL_CHARACTER}){0,2000}\]){0,4000})\]` +
      String.raw`\((?<target>(?:[^\s()]|\([^\s()]*\)){0,4000})\)`,
    String.raw`~~(?<struck>[^~]+)~~`,
    "`(?<code>[^`]+)`",
    String.raw`\{hidden: (?<hidden>(?:[^{}]|\{[^{}]*\}){0,20000})\}`,
    String.raw`(?<url>https?://[^\s|<>"]*[^\s|<>".,;:)])`,
    "(?<mask>‹[a-z ]{1,20}›)",
  ].join("|"),
  "dg",
);
const CELL = /(?<=\|)(?:\\.|[^|\\])*(?=\|)/g;
const LONGEST_TARGET = 160;

const isTableRow = (line) => /^\s*\|.*\|\s*$/.test(line);

/** A table's rule and a code block's fence are markup, and say nothing. */
const isDecoration = (line) => /^\s*(\|[\s|:]*---[-\s|:]*|```\w*|~~~~\w*)$/.test(line);

/** The cells of a table's row. Their offsets are those of the whole row. */
export const cellsOf = (row) =>
  [...row.matchAll(CELL)].map(({ 0: cell, index }) => {
    const start = index + cell.length - cell.trimStart().length;
    return new MarkdownLine(row, [start, start + cell.trim().length], index + cell.length);
  });

/** One line of markdown, or with `cell` the stretch of it that is one cell of a table, which ends at `border`. */
export class MarkdownLine {
  #spans = [];

  constructor(text, cell = null, border = Infinity) {
    const { 0: mark, groups } = (cell ? "" : text).match(BLOCK_MARK);
    const depth = Math.min(groups.indent.length >> 1, 6);
    const styles = [groups.heading && "heading", groups.bullet && "item", groups.quote && "quote"];
    const [start, end] = cell ?? [mark.length, text.length];
    Object.assign(this, { text, start, end, border });
    this.style = [...styles, depth && `depth-${depth}`].filter(Boolean).join(" ") || null;
    this.#read(start, end, {});
  }

  /** Draws what shows between two offsets. With `targets`, the address of a link or picture there is written out. */
  draw(from = 0, to = this.text.length, { targets = false } = {}) {
    const within = this.#spans.filter(({ start, end, isTarget }) => start < to && end > from && (targets || !isTarget));
    return within.map((span) => {
      if (span.isTarget) return h("small.target", { title: span.href }, shortened(address(span.href), LONGEST_TARGET));
      return styled(span, span.label ?? this.text.slice(Math.max(from, span.start), Math.min(to, span.end)));
    });
  }

  /** Each span is a stretch of the text with one style. Markup belongs to no span. */
  #read(from, to, style) {
    const add = (start, end, more) => start < end && this.#spans.push({ start, end, ...style, ...more });
    let done = from;
    for (const match of this.text.slice(from, to).matchAll(INLINE)) {
      const { escaped, picture, label, target, struck, code, hidden, url } = match.groups;
      const range = (name) => match.indices.groups[name].map((offset) => from + offset);
      const [start, end] = match.indices[0].map((offset) => from + offset);
      add(done, start);
      done = end;
      if (escaped) add(...range("escaped"));
      else if (struck) this.#read(...range("struck"), { ...style, isStruck: true });
      else if (code) add(...range("code"), { isCode: true });
      else if (url) add(start, end, { href: style.href ?? url });
      else if (hidden !== undefined) {
        add(start, range("hidden")[0], { label: "hidden", isNote: true });
        this.#read(...range("hidden"), style);
      } else if (target !== undefined) {
        const href = picture ? (style.href ?? target) : target;
        if (picture) add(start, start + 1, { label: "picture", isNote: true, href });
        if (!picture && !label) add(start, start + 1, { label: "link", href });
        this.#read(...range("label"), { ...style, href });
        add(...range("target"), { href: target, isTarget: true });
      } else add(start, end, { label: match[0].slice(1, -1), isNote: true });
    }
    add(done, to);
  }
}

function styled({ href, isStruck, isCode, isNote }, text) {
  let node = isNote ? h("span.note", text) : isCode ? h("code", text) : text;
  if (isStruck) node = h("s", node);
  return href ? outsideLink(href, node) : node;
}

/** Gathers neighbouring table rows into `{table: rows}`. `lineOf` gives a row's markdown, if it has any. */
export function withTables(rows, lineOf, longest = 100) {
  const blocks = [];
  for (const row of rows) {
    const table = blocks.at(-1)?.table;
    if (!isTableRow(lineOf(row) ?? "")) blocks.push(row);
    else if (table && table.length < longest && !row.after_blank) table.push(row);
    else blocks.push({ table: [row] });
  }
  return blocks;
}

/** Returns the lines that say something, as the rows of a diff in which nothing changed. */
export function unchangedRows(lines) {
  const rows = lines.map((now, index) => ({ kind: "same", now, after_blank: !lines[index - 1]?.trim() }));
  return rows.filter(({ now }) => now.trim() && !isDecoration(now));
}

export const drawCells = (line) => cellsOf(line).map((cell) => cell.draw());
