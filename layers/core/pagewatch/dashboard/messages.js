// Turns the server's messages, which name settings as the API does, into the words of the dashboard's forms.

import { SETTINGS } from "./wording.js";

/** The label of each control. The server may name a part of a group, such as max_pages, without its group. */
const LABELS = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, { label }]) => [name, label])),
  max_pages: SETTINGS["site.max_pages"].label,
  url: "Address",
};
const OPERATOR = "Whoever runs this pagewatch server can change that.";

/** A message may start with the setting at fault, as in "ignore.patterns.0: …" or "url https://…: …". */
const LEADING_SETTING = /^([a-z]\w*)(\.[a-z_]+)?[\w.-]*(?: (https?:\/\/\S+))?: /;
/** What the user or the page wrote is quoted, and is left as it is. */
const QUOTED_OR_NAME = /(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|https?:\/\/\S+|`([\w.]+)`|\b(\w+[._]\w+|judgeEnabled)\b/g;
const REWORDINGS = [
  [/^(Step \d+ \()(\w+)/, (_, start, action) => start + stepLabel(action)],
  [/A preview shows the candidates\..*right one\./, "Confirm the list, or choose another, in the page’s settings."],
  [/so these records, from .*, may be/, "so these items may be"],
  [/No model is configured.*/s, `This needs a language model, and none is set up. ${OPERATOR}`],
  [/(?<=^|\. )(?:(?!\. ).)*PAGEWATCH_.*/s, OPERATOR],
  [/^selector (?=['"])/, "The part of the page "],
  [/^(?:Input|String|List|Dictionary|Value) should/, "This should"],
  [/ after validation/, ""],
  [/greater than or equal to/, "at least"],
  [/less than or equal to/, "at most"],
  [/\bthe url\b/, "the address"],
  [/^Field required/, "This is needed"],
  [/^(?=must |needs |has |is )/, "This "],
];

/** Returns what the form's menu calls a kind of step. */
export const stepLabel = (action) =>
  document.getElementById("step-row").content.querySelector(`option[value=${action}]`)?.text ?? action;

/** Returns the names that the control at fault may have, the most exact first. */
export function settingsNamedIn(message) {
  const [, name, part = ""] = message.match(LEADING_SETTING) ?? message.match(/^`?(\w+)`?(\.[a-z_]+)?/) ?? [];
  return name ? [name + part, name] : [];
}

/** With `besideControl`, the message will be shown at the control that it names, so it does not name it again. */
export function plainWords(message, besideControl = false) {
  const problems = message.split(/; (?=[a-z][\w.]*: )/).map((problem) => reworded(problem, besideControl));
  return [...new Set(problems)].join(" ");
}

function reworded(problem, besideControl) {
  const [lead = "", name, part = "", url] = problem.match(LEADING_SETTING) ?? [];
  const label = LABELS[name + part] ?? LABELS[name] ?? (name === "urls" ? LABELS.url : name && capitalised(name));
  let text = problem.slice(lead.length);
  for (const [pattern, words] of REWORDINGS) text = text.replace(pattern, words);
  text = text.replace(QUOTED_OR_NAME, (whole, ticked, bare) => {
    const words = LABELS[ticked ?? bare];
    return words ? `“${words}”` : whole;
  });
  // A message may start with a host name, an address or the product’s name, which keep their case.
  if (/^(?!pagewatch)[a-z]+ /.test(text)) text = capitalised(text);
  if (!/[.?!…]$/.test(text)) text += ".";
  const subject = url ?? (!besideControl && label);
  return subject ? `${subject}: ${text}` : text;
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
