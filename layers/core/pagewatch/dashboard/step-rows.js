// A job's steps, into the form's rows and out again.

import { applies, valueOf } from "./controls.js";
import { refuse } from "./ui.js";

/** A step that gives only the words of what it acts on looks among these elements. */
const CLICKABLE = "a, button, summary, label, input, [role=button], [role=tab], [role=link], [role=menuitem]";
const ELEMENT_BY_WORDS = { click: CLICKABLE, click_more: CLICKABLE, hover: CLICKABLE, wait_for: "body" };
const USUAL_SCROLLS = 10;

export function stepRow({ value, origin, option, text, times, optional, ...rest }) {
  const [[action, subject]] = Object.entries(rest);
  const own = { press: { key: subject }, wait: { seconds: subject / 1000 }, scroll: { times: subject } }[action];
  const element = text && subject === ELEMENT_BY_WORDS[action] ? "" : subject;
  const where = own ?? (action === "goto" ? { address: subject } : { element });
  return { action, value, origin, option, text, times, optional, ...where };
}

/** `readUrl` reads a box that holds an address. */
export function readStep(row, readUrl) {
  const action = row.action.value;
  const given = (part) => (applies(row[part]) && valueOf(row[part])) || undefined;
  const times = given("times") && Number(given("times"));
  if (action === "press") return { press: given("key") };
  if (action === "wait") return { wait: Math.round(given("seconds") * 1000) };
  if (action === "scroll") return { scroll: times ?? USUAL_SCROLLS };
  if (action === "goto") return { goto: readUrl(row.address) };
  const element = given("element")?.trim() || (given("text") && ELEMENT_BY_WORDS[action]);
  if (!element) refuse(applies(row.text) ? row.text : row.element, "Say what on the page this step acts on.");
  if (action === "fill" && !given("value")) refuse(row.value, "Say what to type.");
  if (action === "select" && !given("option")) refuse(row.option, "Say what to choose.");
  const [text, value, option, optional] = ["text", "value", "option", "optional"].map(given);
  return { [action]: element, text, value, option, optional, times, origin: given("origin") && readUrl(row.origin) };
}
