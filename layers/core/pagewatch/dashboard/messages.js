// Turns the server's messages, which name settings as the API does, into the words of the dashboard's forms.

import { SETTINGS } from "./wording.js";

/** The label of each control. The server may name a part of a group, such as max_pages, without its group. */
const LABELS = {
  ...Object.fromEntries(Object.entries(SETTINGS).map(([name, { label }]) => [name, label])),
  max_pages: SETTINGS["site.max_pages"].label,
  url: "Address",
  schedule: SETTINGS.interval_seconds.label,
  digest: "When to send",
};
const PICK = "Use “Pick on the page” to show where the value is";
const OPERATOR = "Whoever runs this pagewatch server can change that.";

/** A message may start with the setting at fault, as in "ignore.patterns.0: …" or "url https://…: …". */
const LEADING_SETTING = /^([a-z]\w*)(\.[a-z_]+)?[\w.-]*(?: (https?:\/\/\S+))?: /;
/** These name what was asked for, and no control. */
const NOT_SETTINGS = ["job_id", "destination_id", "event_id", "revision", "version", "cursor"];
/** The server says that "*** stands for a secret", but only an address shows its mask. */
const MASKED = {
  url: "Part of this address is hidden as ***. Type or paste the whole address.",
  notification: "This destination is no longer saved. Paste its whole URL.",
};
/** What the user or the page wrote is quoted, and is left as it is. */
const QUOTED_OR_NAME = /(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|https?:\/\/\S+|`([\w.]+)`|\b(\w+[._]\w+|judgeEnabled)\b/g;
/** The warning of a job that had to guess which list to follow. */
export const DOUBTFUL_LIST = /No list is clearly what the page is about.*?right one\./s;
const REWORDINGS = [
  [/name it as the step's origin/, "give it as the step’s “Site”"],
  [/^(Step \d+ \()(\w+)/, (_, start, action) => start + stepLabel(action)],
  [/^there is no job .*/s, "This page is no longer watched. It may have been deleted elsewhere."],
  [/^there is no destination .*/s, "No page uses this destination any more."],
  [/^Other requests kept changing .*|^the job has been edited since .*/s, "This was being changed elsewhere. Try again."],
  [/^Job \S+ belongs to a Watcher\./, "A Python program watches this page."],
  [/^this job is inline, .*/s, "This page has no destination yet. Add one under “Send alerts to”."],
  [/^this job watches one page and not a site.*/s, "This is one page, and not a whole site."],
  [/,? (?:and the|The) action "\w+" [^.]*\.?/, ""],
  [/Give a selector for each in `fields` \(with .*/s, `${PICK}, or watch the page’s text instead.`],
  [/^The model found no value (for .*? on the page)\..*/s, `No value was found $1. ${PICK}.`],
  [/^Only a model can follow this prompt\. Without one, a prompt/, "Only a language model can follow this. Without one, it"],
  [/Add `fields` or a `schema`|Give a `schema` or a `prompt` that says what to extract/, "Add a field, or pick one on the page"],
  [/^conditions, alert_fields, records and key need .*/s, "A condition needs a field to test. Add one, or choose “A price”."],
  [/Set `schema` to "product"/, "Choose “A price”"],
  [/Remove the schema, or/, "Choose “Text”, or"],
  [/, with a selector or a schema| with a schema/, " by picking them on the page"],
  [/\bits schema or its lists|the job's schema, headers or cookies/, "its lists, headers or cookies"],
  [/Use "any"/, `Choose “${SETTINGS.conditions_match.choices.any}”`],
  [/Set method to "POST"/, "Choose POST under “Method”"],
  [/so render cannot be "never"/, "so “Use a browser” cannot be “Never”"],
  [/^must be a webhook URL or .*/s, "Type an e-mail address, paste a webhook URL, or write channel:NAME."],
  [/^The target /, "The destination "],
  [DOUBTFUL_LIST, "No list is clearly what the page is about, so the items may be the wrong ones."],
  [/No model is configured.*/s, `This needs a language model, and none is set up. ${OPERATOR}`],
  // What e-mail and links in alerts need is named, so that it can be passed on to the operator.
  [/(?<=^|\. )(?:(?!\. ).)*PAGEWATCH_(?!SMTP_|MAIL_|PUBLIC_URL).*/s, OPERATOR],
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
  if (text.startsWith("*** stands for")) text = MASKED[name] ?? "The saved value cannot be used here. Type it again.";
  for (const [pattern, words] of REWORDINGS) text = text.replace(pattern, words);
  text = text.replace(QUOTED_OR_NAME, (whole, ticked, bare) => {
    const words = LABELS[ticked ?? bare];
    return words ? `“${words}”` : whole;
  });
  // A message may start with a host name, an address or the product’s name, which keep their case.
  if (/^(?!pagewatch)[a-z]+ /.test(text)) text = capitalised(text);
  if (!/[.?!…]$/.test(text)) text += ".";
  const subject = url ?? (!besideControl && !NOT_SETTINGS.includes(name) && label);
  return subject ? `${subject}: ${text}` : text;
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
