// @ts-check
// A job's steps, into the form's rows and out again.

import { applies, valueOf as valueIn } from "./controls.js";
import { stepLabel } from "./messages.js";
import { refuse } from "./ui.js";

const CLICKABLE = "a, button, summary, label, input, [role=button], [role=tab], [role=link], [role=menuitem]";
/** @type {Record<string, string>} A step that gives only the words of what it acts on looks among these elements. */
const ELEMENT_BY_WORDS = {
  click: CLICKABLE,
  click_more: CLICKABLE,
  hover: CLICKABLE,
  fill: "input, textarea, [contenteditable]",
  select: "select",
  wait_for: "body",
};
const USUAL_SCROLLS = 10;

/** @typedef {Record<string, any>} Row A row's controls, or their values, by the names of its parts. */

/** @param {Record<string, any>} step */
export function stepRow({ value, origin, option, text, times, optional, ...rest }) {
  const [[action, subject]] = Object.entries(rest);
  const own = { press: { key: subject }, wait: { seconds: subject / 1000 }, scroll: { times: subject } }[action];
  const element = text && subject === ELEMENT_BY_WORDS[action] ? "" : subject;
  const where = own ?? (action === "goto" ? { address: subject } : { element });
  return { action, value, origin, option, text, times, optional, ...where };
}

/**
 * @param {Row} row
 * @param {(box: HTMLInputElement) => string | undefined} readUrl Reads a box that holds an address.
 */
export function readStep(row, readUrl) {
  const action = row.action.value;
  /** @param {string} part */
  const given = (part) => (applies(row[part]) && valueIn(row[part])) || undefined;
  const times = given("times") && Number(given("times"));
  if (action === "press") return { press: given("key") };
  if (action === "wait") return { wait: Math.round(given("seconds") * 1000) };
  if (action === "scroll") return { scroll: times ?? USUAL_SCROLLS };
  if (action === "goto") return { goto: readUrl(row.address) };
  const text = given("text")?.trim() || undefined;
  const element = given("element")?.trim() || (text && ELEMENT_BY_WORDS[action]);
  if (!element) refuse(row.text, "Say what on the page this step acts on, or pick it on the page.");
  if (action === "fill" && !given("value")) refuse(row.value, "Say what to type.");
  if (action === "select" && !given("option")) refuse(row.option, "Say what to choose.");
  const [value, option, optional] = ["value", "option", "optional"].map(given);
  return { [action]: element, text, value, option, optional, times, origin: given("origin") && readUrl(row.origin) };
}

/**
 * Whether the row was added, and nothing was typed into it.
 * @param {Row} row
 */
export const isBlank = (row) =>
  row.action.value in ELEMENT_BY_WORDS && ["text", "element", "value", "option"].every((part) => !valueIn(row[part]));

/**
 * Says what a step does, without what it types.
 * @param {Row} values
 */
export function stepWords({ action, text, element, address, key, seconds }) {
  const own = { goto: address, press: key, wait: `${seconds} s`, scroll: "" }[/** @type {string} */ (action)];
  return `${stepLabel(action)} ${own ?? (text ? `“${text}”` : element)}`.trim();
}
