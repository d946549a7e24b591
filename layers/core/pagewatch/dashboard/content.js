// Draws what a job reads from a page, and how its fields changed.

import { drawCells, MarkdownLine, unchangedRows, withTables } from "./markdown.js";
import { badge, button, h, inParts, notice, outsideLink } from "./ui.js";
import { address, amount, count, ruleWords } from "./wording.js";

const MAX_COLUMNS = 30;
const STOCK = { InStock: "In stock", OutOfStock: "Out of stock" };

const isRecord = (value) => value instanceof Object && !Array.isArray(value);

export function contentView({ markdown, json, ignored }) {
  return [json == null ? textView(markdown) : dataView(json), ignoredView(ignored)];
}

export function ignoredView(ignored) {
  if (!ignored?.length) return null;
  const items = ignored.map(({ rule, text }) =>
    h("li", h("span.tag", ruleWords(rule)), " ", h("bdi", new MarkdownLine(text).draw())),
  );
  return h("details.ignored", h("summary", `${count(ignored.length, "thing")} left out as noise`), h("ul", items));
}

/** Returns a record's values under dotted names, as changes and conditions name them. */
function leaves(value, prefix = "") {
  if (!isRecord(value)) return { [prefix || "value"]: value };
  const entries = Object.entries(value).map(([name, inner]) => leaves(inner, prefix ? `${prefix}.${name}` : name));
  return Object.fromEntries(entries.flatMap(Object.entries));
}

function valueView(name, value, currency) {
  if (value == null) return "—";
  if (typeof value === "number" && /price/i.test(name) && currency) return amount(value, currency);
  if (typeof value !== "string") return JSON.stringify(value);
  if (/^https?:\/\/\S+$/.test(value)) return outsideLink(value, address(value));
  return Object.hasOwn(STOCK, value) ? STOCK[value] : value;
}

function table(columns, rows) {
  const body = h("tbody");
  const cell = (content) => h("td", { dir: "auto" }, content);
  const more = inParts(body, rows, (cells) => h("tr", cells.map(cell)));
  const headings = columns.map((name) => h("th", { scope: "col" }, name));
  return h("div.scroll", { tabindex: 0 }, h("table.data", h("thead", h("tr", headings)), body), more);
}

/**
 * Draws the `changes` of an event or a comparison. Its diff has the lines around them, and so their currency.
 * `ignore`, if given, is called with the name of a field that the user wants to hear no more of.
 */
export function fieldChanges({ changes, diff }, ignore) {
  const [oldCurrency, newCurrency] = ["+", "-"].map((otherSide) => onlyCurrency(diff?.text ?? "", otherSide));
  const repriced = new Map(changes.filter(({ field }) => field === "currency").map((one) => [one.record_id, one]));
  const hasItems = changes.some((change) => change.record_id != null);
  const cells = ({ field, record_id: item, old_value: was, new_value: now, change_type: type, record }) => {
    const name = hasItems ? [valueView(field, record?.title ?? item)] : [];
    if (record) {
      const state = type === "added" ? badge("good", "New") : badge("bad", "Gone");
      return [...name, state, recordView(record, hasItems ? (record.title ?? item) : undefined)];
    }
    const removed = type !== "added" && h("del", valueView(field, was, repriced.get(item)?.old_value ?? oldCurrency));
    const added = type !== "removed" && h("ins", valueView(field, now, repriced.get(item)?.new_value ?? newCurrency));
    const tool = ignore && button("Ignore this", () => ignore(field), "quiet");
    return [...name, field, h("div.edit", h("span", removed, removed && added && " → ", added), tool)];
  };
  const headings = changes.every(({ record }) => record) ? ["Change", "Details"] : ["Field", "Change"];
  return table([...(hasItems ? ["Item"] : []), ...headings], changes.map(cells));
}

/** The currency of one side of a diff, if that names just one. `otherSide` is the mark of the lines to leave out. */
function onlyCurrency(text, otherSide) {
  const lines = text.split("\n").filter((line) => !line.startsWith(otherSide));
  const currencies = new Set(lines.flatMap((line) => line.match(/(?<=\bcurrency: "?)[A-Z]{3}\b/) ?? []));
  return currencies.size === 1 ? [...currencies][0] : undefined;
}

function recordView(record, name) {
  const others = Object.entries(leaves(record)).filter(([, value]) => value != null && value !== name);
  return others.map(([field, value]) =>
    h("div", h("span.hint", `${field}: `), valueView(field, value, record.currency)),
  );
}

/** Returns the name of every field, in a record or in any list of records in it, as changes name them. */
export function fieldNames(json) {
  const inLeaf = ([name, value]) => (isRecord(value?.[0]) ? fieldNames(value) : name);
  return [...new Set([json ?? []].flat().flatMap((record) => Object.entries(leaves(record)).flatMap(inLeaf)))];
}

function dataView(json) {
  const lists = isRecord(json) ? Object.values(json) : [];
  const data = lists.length === 1 && isRecord(lists[0]?.[0]) ? lists[0] : json;
  if (!Array.isArray(data)) {
    const rows = Object.entries(leaves(data)).map(([name, value]) => [name, valueView(name, value, data.currency)]);
    return table(["Field", "Value"], rows);
  }
  if (!data.length) return notice("warn", "No items were found.");
  const records = data.map((record) => new Map(Object.entries(leaves(record))));
  const columns = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const shown = columns.slice(0, MAX_COLUMNS);
  const cut = columns.length > MAX_COLUMNS && `, in the first ${MAX_COLUMNS} of their fields`;
  const rows = records.map((record) => shown.map((name) => valueView(name, record.get(name), record.get("currency"))));
  return [h("p.hint", count(data.length, "item"), cut), table(shown, rows)];
}

function textView(markdown) {
  const blocks = withTables(unchangedRows(markdown.split("\n")), (row) => row.now);
  if (!blocks.length) return notice("warn", "There is no text here.");
  const text = h("div.text");
  return [text, inParts(text, blocks, (block) => (block.table ? textTable(block.table) : paragraph(block.now)))];
}

function paragraph(markdown) {
  const line = new MarkdownLine(markdown);
  return h("p", { dir: "auto", class: line.style }, line.draw());
}

function textTable(rows) {
  const cell = (content) => h("td", { dir: "auto" }, content);
  const drawn = rows.map(({ now }) => h("tr", drawCells(now).map(cell)));
  return h("div.scroll", { tabindex: 0 }, h("table", h("tbody", drawn)));
}
