// Draws a change of text as the page reads: with its tables and links, the changed words marked and the rest folded.

import { cellsOf, MarkdownLine, unchangedRows, withTables } from "./markdown.js";
import { pathOf } from "./site-links.js";
import { button, h, inParts, outsideLink } from "./ui.js";
import { count } from "./wording.js";

/** Unchanged text that is longer than this is folded, but for `KEPT_CHARACTERS` at each end. */
const FOLDED_CHARACTERS = 420;
const KEPT_CHARACTERS = 120;
const CHANGES_WITHOUT_JUMPS = 2;

/**
 * The rows come from the server, which has paired the lines and found the changed words.
 * `rowButton`, if given, may make a button for a changed row, which has its `position` and, in a site's diff, `ofPage`.
 * `wholeText`, if given, fetches the new text, from which the lines between the changes are shown on request.
 */
export function textDiff(given, { rowButton, wholeText } = {}) {
  const rows = given.map((row, position) => ({ ...row, position }));
  rows.forEach((row, index) => {
    const previous = rows[index - 1] ?? {};
    row.startsChange = isChange(row) && !isChange(previous);
    row.ofPage = row.page ?? previous.ofPage;
  });
  const view = h("div.diff");
  const more = drawRows(view, rows, { rowButton, wholeText });
  const changes = rows.filter((row) => row.startsChange).length;
  return h("div", changes > CHANGES_WITHOUT_JUMPS && jumps(view, more, changes), view, more);
}

export const isChange = ({ kind }) => ["added", "removed", "edited", "moved"].includes(kind);
const lineOf = (row) => row.now ?? row.was;
const rowAttributes = (row) => ({ class: row.kind, tabindex: row.startsChange && -1 });

function drawRows(parent, rows, options) {
  return inParts(parent, withTables(rows, lineOf), (row) => {
    if (row.page) return h("div.page.clip", outsideLink(row.page, pathOf(row.page)));
    if (row.gap) return drawGap(row.gap, options);
    const buttonOf = (line) => isChange(line) && options.rowButton?.(line);
    return row.table ? drawTable(row.table, buttonOf) : drawLine(row, buttonOf);
  });
}

function drawLine(row, buttonOf) {
  const line = new MarkdownLine(lineOf(row));
  const content = drawText(row, line, row.spans && new MarkdownLine(row.was), row.spans);
  return h("div.line", rowAttributes(row), h("p", { dir: "auto", class: line.style }, content), buttonOf(row));
}

function drawTable(rows, buttonOf) {
  const contents = rows.map(cellContents);
  const width = Math.max(...contents.map((cells) => cells.length));
  const drawn = rows.map((row, index) => {
    const cells = Array.from({ length: width }, (_, column) => h("td", { dir: "auto" }, contents[index][column]));
    return h("tr", rowAttributes(row), h("td.mark"), cells, h("td.tool", buttonOf(row)));
  });
  return h("div.scroll", { tabindex: 0 }, h("table", h("tbody", drawn)));
}

function cellContents(row) {
  const old = row.spans && cellsOf(row.was);
  return cellsOf(lineOf(row)).map((cell, column, cells) => {
    const spans = row.spans?.filter(([, , start]) => start > (cells[column - 1]?.border ?? 0) && start <= cell.border);
    return drawText(row, cell, old?.[column], spans);
  });
}

const marked = (tag, content) => content.length > 0 && h(tag, content);

/** Draws a line or a cell of a row. */
function drawText({ kind }, line, old, spans) {
  if (kind === "added" || kind === "removed") return marked(kind === "added" ? "ins" : "del", line.draw());
  const edits = (spans ?? []).map(([oldStart, oldEnd, start, end]) => [
    oldStart < oldEnd && marked("del", old.draw(oldStart, oldEnd, { targets: true })),
    start < end && marked("ins", line.draw(start, end, { targets: true })),
  ]);
  // A change of markup alone would leave nothing to see, so then the markup itself is shown.
  const shows = edits.flat().some(Boolean);
  let at = 0;
  const drawn = (spans ?? []).map(([oldStart, oldEnd, start, end], index) => {
    const same = folded(line, at, start);
    at = end;
    const markup = { was: old.text.slice(oldStart, oldEnd), now: line.text.slice(start, end) };
    return [same, shows ? edits[index] : plainEdit(markup)];
  });
  return [drawn, folded(line, at, line.text.length)];
}

const plainEdit = ({ was, now }) => [was && h("del", was), now && h("ins", now)];

function folded(line, first, last) {
  const [from, to] = [Math.max(first, line.start), Math.min(last, line.end)];
  if (from >= to) return [];
  if (to - from <= FOLDED_CHARACTERS) return line.draw(from, to);
  const atSpace = (offset) => offset + Math.max(line.text.slice(offset, offset + 30).indexOf(" "), 0);
  const [start, end] = [atSpace(from + KEPT_CHARACTERS), atSpace(to - KEPT_CHARACTERS)];
  const unfold = () => {
    const middle = h("span", { tabindex: -1 }, line.draw(start, end));
    fold.replaceWith(middle);
    middle.focus({ preventScroll: true });
  };
  const fold = button("Show unchanged text", unfold, "fold");
  return [line.draw(from, start), fold, line.draw(end, to)];
}

function drawGap({ start: from, end: to, next }, { wholeText }) {
  if (!wholeText) return from ? h("hr") : "";
  const unfold = async () => {
    const lines = (await wholeText()).split("\n");
    if (lines[to] !== next) throw new Error("The text around this change is no longer kept.");
    const between = h("div", { tabindex: -1 });
    fold.replaceWith(between, drawRows(between, unchangedRows(lines.slice(from, to)), {}));
    between.focus({ preventScroll: true });
  };
  const fold = button(from ? "Show the lines in between" : "Show the lines before", unfold, "gap");
  return fold;
}

/** A jump takes the focus along, so that Tab goes on from that change. Enter or Space there jumps on the same way. */
function jumps(view, more, total) {
  let [at, lastStep] = [-1, 1];
  const place = h("span.hint", { role: "status" }, count(total, "change"));
  const stops = () => view.querySelectorAll(":is(.added, .removed, .edited, .moved)[tabindex]");
  const jump = (step) => {
    at = at < 0 && step < 0 ? total - 1 : (at + step + total) % total;
    while (stops().length <= at && !more.hidden) more.click();
    view.querySelector(".current")?.classList.remove("current");
    stops()[at].classList.add("current");
    stops()[at].focus({ preventScroll: true });
    stops()[at].scrollIntoView({ block: "center" });
    place.textContent = `Change ${at + 1} of ${total}`;
    lastStep = step;
  };
  view.onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches(".current")) return;
    event.preventDefault();
    jump(event.shiftKey ? -1 : lastStep);
  };
  const [previous, next] = [button("Previous", () => jump(-1), "quiet"), button("Next change", () => jump(1), "quiet")];
  return h("div.jumps", place, previous, next);
}
