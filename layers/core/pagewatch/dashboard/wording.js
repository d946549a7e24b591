// Times, amounts, schedules and the state of a job, in words.

/** The server writes its tables of job settings and event types into the page. */
const TABLES = JSON.parse(document.getElementById("tables").textContent);
const OVERDUE_SECONDS = 600;
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const LIST = new Intl.ListFormat("en-GB");
/** In cron's order, which starts with Sunday. */
const DAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const USUAL_DAYS = { "0,1,2,3,4,5,6": "Every day", "1,2,3,4,5": "Weekdays", "0,6": "Weekends" };
const RULES = {
  frame: "the site’s menus and footer",
  consent: "cookie banners",
  advertising: "advertisements",
  recommendations: "recommendations",
  widget: "chat and feedback boxes",
  "build-number": "build numbers",
  moving: "text that moves by itself",
  embed: "embedded ads and trackers",
  hidden: "hidden text",
  "link-parameters": "tracking codes in links",
  clock: "clocks and countdowns",
  "relative-time": "times such as “3 hours ago”",
  counter: "counts of views and likes",
  copyright: "the copyright year",
  "no-word-changed": "order, spacing, capitals or punctuation",
  "outside-body": "text around the document’s body",
  "passing-time": "times that move with the clock",
  "per-request": "text that differs at each request",
  dismissed: "places that you marked “Not a change”",
  "feed-metadata": "the feed’s own details",
  "item-dates": "the dates of items",
  "item-ids": "the ids of items",
  "item-order": "the order of items",
  "expired-items": "old items that drop off the end",
  "calendar-metadata": "the calendar’s own details",
  "json-comments": "comments in JSON",
  "file-details": "a file’s formatting, drawings and attachments",
  "re-encoding": "how a picture is encoded or sized",
};
/** These stand where a rule's name does, but are not noise rules. */
const OTHER_REASONS = {
  fields: "text outside the fields that are watched",
  rendering: "the way in which the page was loaded",
  "ignore.selectors": "a part that you ignore",
  "ignore.patterns": "text that you ignore",
};

export const SETTINGS = TABLES.settings;
export const SWITCHABLE_RULES = Object.keys(RULES);
export const DAY_MS = 86_400_000;
export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const listed = (words) => LIST.format(words);
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text);
export const day = (at) => DATE.format(new Date(at));
export const moment = (at) => MOMENT.format(new Date(at));
export const address = (url) => url.replace(/^https?:\/\/(\*\*\*@)?(www\.)?|^mailto:|\/$/gi, "");
export const aboutType = ({ type }) => TABLES.event_types[type] ?? { tone: "idle", label: type };
export const titleOf = (job) => job.name ?? job.title ?? address(job.url);
/** A key's name as it reads after "by". */
export const holderWords = (name) => (name === "configured" ? "a configured key" : name === "local" ? "the command line" : name);
export const ruleWords = (name) => RULES[name] ?? OTHER_REASONS[name] ?? name;

/** A version's name starts with the time at which it was taken. */
export const timeOf = (version) => Number(version.slice(4, 17));

export function ago(at) {
  const seconds = (new Date(at) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size * 0.99) ?? UNITS.at(-1);
  if (size === 1) return seconds > 5 ? "within a minute" : "just now";
  if (Math.abs(seconds) > 30 * 86400) return day(at);
  const span = count(Math.round(Math.abs(seconds) / size), unit);
  return seconds < 0 ? `${span} ago` : `in ${span}`;
}

/** A price has its currency's sign and usual decimals, and keeps any further decimals that it has. */
export function amount(number, currency) {
  if (!/^[A-Z]{3}$/.test(currency ?? "")) return number.toLocaleString(undefined, { maximumSignificantDigits: 15 });
  const style = { style: "currency", currency, maximumFractionDigits: 6, trailingZeroDisplay: "stripIfInteger" };
  return number.toLocaleString(undefined, style);
}

/** Returns the largest unit that measures an interval exactly, as `[name, seconds]`. */
export const unitOf = (seconds) => UNITS.find(([, size]) => seconds % size === 0);

/** Reads a cron line as `{days, times}`, or returns null if it says more than days of the week and times of day. */
export function daysAndTimes(cron) {
  const [, minute, hours, days] = cron.trim().match(/^(\d\d?) +([\d,]+) +\* +\* +(\*|[0-7](?:[,-][0-7])*)$/) ?? [];
  if (!minute) return null;
  const ranges = (days === "*" ? "0-6" : days).split(",").map((range) => range.split("-").map(Number));
  if (ranges.some(([first, last]) => first > last)) return null;
  const isIn = (day) => ranges.some(([first, last = first]) => first <= day && day <= last);
  return {
    days: [...DAY_NAMES.keys()].filter((day) => isIn(day) || isIn(day + 7)),
    times: hours.split(",").map((hour) => `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`),
  };
}

export function cronWords(cron, zone = "UTC") {
  const plain = daysAndTimes(cron);
  if (!plain) return `${cron} (${zone})`;
  const days = USUAL_DAYS[plain.days] ?? listed(plain.days.map((day) => `${DAY_NAMES[day]}s`));
  const times = plain.times.map((time) => TIME.format(new Date(`2000-01-01T${time}`)));
  return `${days} at ${listed(times)}${zone === OWN_ZONE ? "" : ` (${zone})`}`;
}

export function scheduleWords(job) {
  if (job.cron) return cronWords(job.cron, job.timezone);
  if (!job.interval_seconds) return "On request";
  const [unit, size] = unitOf(job.interval_seconds);
  return `Every ${job.interval_seconds === size ? unit : count(job.interval_seconds / size, unit)}`;
}

/** Returns all that is wrong with a job, worst first, as `{tone, label, text}`. */
export function troublesOf(job) {
  const checks = job.failures > 1 ? `The last ${job.failures} checks` : "The last check";
  const gone = job.disabled_targets?.map(address).join(", ");
  const lost = job.undelivered && `${count(job.undelivered, "alert")} could not be delivered.`;
  const late = job.staleness_seconds > OVERDUE_SECONDS;
  const troubles = [
    ["bad", "Failing", job.error && `${checks} failed. ${job.error}`],
    ["bad", "Alerts off", gone && `Alerts to ${gone} are off, as the receiver said that it is gone. Choose another.`],
    ["bad", "Not delivered", lost],
    ["warn", "Check this", job.warning],
    ["warn", "Overdue", late && "A check is overdue. The schedule is not running, or has a backlog."],
  ];
  return troubles.filter(([, , text]) => text).map(([tone, label, text]) => ({ tone, label, text }));
}

/** @returns {{tone: string, label: string, text?: string}} */
export function healthOf(job) {
  if (job.status === "paused") return { tone: "idle", label: "Paused" };
  const working = job.last_check_at ? { tone: "good", label: "Active" } : { tone: "idle", label: "Starting" };
  return troublesOf(job)[0] ?? working;
}

/** Returns `notification`, in any of its shapes, as a list of `{to, format, digest, timezone, share}`. */
export function targetsOf(notification) {
  const targets = [notification ?? []].flat().filter((target) => target !== "inline");
  return targets.map((target) => {
    if (typeof target === "string") return { to: target };
    const { url, channel, ...rest } = target;
    return { to: url ?? `channel:${channel}`, ...rest };
  });
}
