// A job's settings, into the editor's controls and out again. A control's `data-as` names its codec.

import { unquoted } from "./api.js";
import { applies, MASK, rowsOf, setRows, setValue, valueOf } from "./controls.js";
import { readTargets, targetRow, withScheme } from "./destinations.js";
import { readStep, stepRow } from "./step-rows.js";
import { h, refuse } from "./ui.js";
import { SETTINGS, targetsOf } from "./wording.js";

export const LIMITS = ["below", "above", "percent_change"];

const parts = (text, separator) => text.split(separator).filter((part) => part.trim());
const trimmed = (text, separator) => parts(text, separator).map((part) => part.trim());
const unlessEmpty = (list) => (list.length ? list : undefined);
const typed = (parse, show = (value) => value) => ({
  read: (control) => (valueOf(control).trim() ? parse(valueOf(control), control) : undefined),
  write: (control, value) => setValue(control, value === undefined ? "" : show(value)),
});
const separated = (split, separator, joiner = separator) =>
  typed(
    (text) => split(text, separator),
    (list) => list.join(joiner),
  );
const tabled = (parse, show) => ({
  read: (group) => parse(rowsOf(group)),
  write: (group, value) => setRows(group, value === undefined ? [] : show(value)),
});

/** `read` gives undefined for a setting at its default. */
const CODECS = {
  text: typed((text) => text.trim()),
  verbatim: typed((text) => text),
  number: typed(Number),
  commas: separated(trimmed, ",", ", "),
  lines: separated(trimmed, "\n"),
  patterns: separated(parts, "\n"),
  schema: typed(readSchema, (schema) => (schema === "product" ? schema : JSON.stringify(schema, null, 2))),
  choice: {
    read: (select) => (select.selectedIndex ? select.value : undefined),
    write: (select, value) => setValue(select, value ?? select.options[0].value),
  },
  flag: {
    read: (box) => (box.checked === box.defaultChecked ? undefined : box.checked),
    write: (box, value) => (box.checked = value ?? box.defaultChecked),
  },
  pairs: tabled(readPairs, (pairs) => Object.entries(pairs).map(pairRow)),
  rules: tabled(
    (rows) => unlessEmpty([...new Set(rows.map(({ rule }) => rule.value))]),
    (rules) => rules.map((rule) => ({ rule })),
  ),
  conditions: tabled(readConditions, (conditions) => conditions.flatMap(conditionRows)),
  steps: tabled(
    (rows) => unlessEmpty(rows.map((row) => readStep(row, readUrl))),
    (steps) => steps.map((step, index) => stepRow(step.value ? { ...step, value: `${MASK}:${index + 1}` } : step)),
  ),
  targets: tabled(readTargets, (notification) => targetsOf(notification).map(targetRow)),
};

const CONTROLS = {
  text: ({ limits }) => h("input", { maxlength: limits.max_length }),
  number: ({ limits, default: usual }) => h("input", { type: "number", min: limits.ge, max: limits.le, placeholder: usual }),
  flag: ({ default: checked }) => h("input", { type: "checkbox", checked }),
  choice: () => h("select"),
  lines: () => h("textarea", { rows: 2, placeholder: "One a line" }),
};

/** Returns the names of the settings in these sections. */
export const settingsIn = (...sections) =>
  Object.keys(SETTINGS).filter((name) => !name.includes(".") && sections.includes(SETTINGS[name].section));

/** Gives each setting its label, its help and, where the template has none, its control. */
export function completeForm(form) {
  for (const [name, setting] of Object.entries(SETTINGS)) {
    let place = form.querySelector(`[data-setting="${name}"]`);
    if (!place && (form.elements[name] || !setting.kind)) continue;
    place ??= form.querySelector(`[data-section="${setting.section}"]`).appendChild(h("label", h("small")));
    place.title = setting.help;
    if (place.matches("fieldset")) {
      place.name = name;
      place.querySelector("legend").prepend(`${setting.label} `);
    } else completeLabel(place, name, setting);
  }
}

function completeLabel(label, name, setting) {
  const control = label.querySelector("input, textarea, select") ?? CONTROLS[setting.kind](setting);
  control.name = name;
  if (setting.kind) control.dataset.as ??= setting.kind;
  // The codec takes a menu's first choice for the default.
  const choices = Object.entries(setting.choices).sort(([a], [b]) => (b === setting.default) - (a === setting.default));
  control.append(...choices.map(([value, words]) => h("option", { value }, words)));
  const isTick = label.classList.toggle("tick", control.type === "checkbox");
  label.prepend(...(isTick ? [control, ` ${setting.label}`] : [`${setting.label} `, control]));
  label.querySelector("small:empty")?.append(setting.help);
}

export function writeSettings(form, job) {
  for (const control of form.querySelectorAll("[data-as]")) {
    const [name, part] = control.name.split(".");
    CODECS[control.dataset.as].write(control, part ? job[name]?.[part] : job[name]);
  }
  const { kind, url, schema, site } = form.elements;
  site.checked = Boolean(job.site);
  url.value = job.url ?? "";
  kind.value = kindOf(job);
  if (kind.value !== "fields") schema.value = "";
}

/**
 * Returns the settings of the controls that apply, or of those among them that are `named`. A limit that was typed is
 * still text. Throws an error that names its `control`.
 */
export function readSettings(form, named = undefined) {
  const settings = {};
  for (const control of form.querySelectorAll("[data-as]")) {
    const [name, part] = control.name.split(".");
    const isWanted = applies(control) && (named?.includes(name) ?? true);
    const value = isWanted ? CODECS[control.dataset.as].read(control) : undefined;
    if (value !== undefined) settings[name] = part ? { ...settings[name], [part]: value } : value;
  }
  if (form.elements.site.checked && (named?.includes("site") ?? true)) settings.site ??= {};
  const schema = { price: "product", items: itemSchema(settings.fields) }[form.elements.kind.value];
  return schema && (named?.includes("schema") ?? true) ? { ...settings, schema } : settings;
}

/** Returns the address in the one-line box, with a scheme, or undefined if the box is empty. */
export function readUrl(box) {
  const text = unquoted(box.value);
  if (/^(?!localhost$)[\p{L}\p{N} _-]+$/iu.test(text)) {
    refuse(box, `“${text.slice(0, 80)}” is not a web address. A host name with no dot needs http:// or https://.`);
  }
  return text ? withScheme(text) : undefined;
}

/** Returns what `update` takes: only what differs, so that the rest stays exactly as it is stored. */
export function edits(before, after) {
  const names = Object.keys({ ...before, ...after });
  const changed = names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

/** Returns the simplest choice whose controls show all of the job's settings. */
function kindOf(job) {
  const has = (...names) => names.some((name) => job[name]);
  const isPerItem = job.conditions?.some((condition) => condition.record);
  const isPriceOnly = Object.keys(job.fields ?? {}).every((name) => name === "price");
  if (job.schema === "product" && !isPerItem && !has("selector", "records", "prompt", "key") && isPriceOnly) return "price";
  const isItems = JSON.stringify(job.schema) === JSON.stringify(itemSchema(job.fields)) && has("schema", "records");
  if (isItems && !job.prompt && (job.schema || job.alert_on === "additions")) return "items";
  return has("schema", "prompt", "fields") ? "fields" : "text";
}

/** With this schema the server finds the list, and each item's title and link. Whoever names the title needs none. */
function itemSchema(fields = {}) {
  if (fields.title) return undefined;
  const properties = ["title", "url", ...Object.keys(fields)].map((name) => [name, { type: "string" }]);
  return { type: "array", items: { type: "object", properties: Object.fromEntries(properties) } };
}

function readSchema(text, control) {
  try {
    return text.trim() === "product" ? "product" : JSON.parse(text);
  } catch (error) {
    refuse(control, `This is not valid JSON: ${error.message}`);
  }
}

const pairRow = ([name, value]) => ({ name, value: value === MASK ? `${MASK}:${name}` : value });

function readPairs(rows) {
  const pairs = new Map();
  for (const { name, value } of rows) {
    const [key, text] = [name.value.trim(), valueOf(value).trim()];
    if (!key && !text) continue;
    if (!key) refuse(name, "Give this entry a name, or remove it.");
    if (pairs.has(key)) refuse(name, `“${key}” is there twice. Rename or remove one.`);
    if (!text && value.matches("[data-secret]")) refuse(value, `Type the value of “${key}”, or remove it.`);
    pairs.set(key, text === `${MASK}:${key}` ? MASK : text);
  }
  return pairs.size ? Object.fromEntries(pairs) : undefined;
}

/** A row has one test. That loses nothing, as each test is a condition of its own. */
function conditionRows({ field, record, ...tests }) {
  const shown = (value) => (typeof value === "string" && literal(value) !== value ? JSON.stringify(value) : value);
  return Object.entries(tests).map(([test, value]) => ({ field, test, record, value: shown(value), saved: value }));
}

function readConditions(rows) {
  const filled = rows.filter(({ value }) => value.value.trim());
  const conditions = filled.map(({ field, test, value, record, saved }) => {
    const text = value.value.trim();
    // A saved limit is a number already. Read again as typed text, 1.829 could become 1829.
    const isText = LIMITS.includes(test.value) && text !== saved.value;
    return {
      field: field.value.trim() || refuse(field, "Name the field that this condition tests."),
      [test.value]: isText ? text : literal(text),
      record: (applies(record) && record.value.trim()) || undefined,
    };
  });
  return unlessEmpty(conditions);
}

/** Reads a number, true, false or quoted text as JSON does. Anything else is text. */
function literal(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" ? text : value;
  } catch {
    return text;
  }
}
