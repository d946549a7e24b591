// Where alerts go: the rows of "Send alerts to", with the destinations that other pages use already, and digests.

import { unquoted, watch } from "./api.js";
import { fillRow, offerInRows } from "./controls.js";
import { cronLine, ZONES } from "./schedule.js";
import { refuse } from "./ui.js";
import { address, daysAndTimes, OWN_ZONE, targetsOf } from "./wording.js";

const DIGEST_DAYS = ["*", "1-5", "1", "5"];
const LOCAL_HOST = /^(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;
const MENU_SIZE = 200;
/** As it is often mistyped: "http:/", "http//", "https:" or twice over. */
const WEB_SCHEME = /^(?:(https?)(?::[/\\]*|;?\/\/))+/i;
const NO_WEBHOOK =
  "Type an e-mail address or paste a webhook URL. For other services, write channel:NAME with a channel of this server.";
const MAIL = /^mailto:|^[^/:@]*@[^/]*$/i;

/** Adds https:// where there is no scheme, or http:// for localhost and IP addresses, which have no certificate. */
export function withScheme(typed) {
  const text = typed.replace(WEB_SCHEME, "$1://");
  if (/^[a-z][a-z\d+.-]*:\/|^mailto:/i.test(text)) return text;
  const rest = text.replace(/^\/\//, "");
  return `${LOCAL_HOST.test(rest) ? "http" : "https"}://${rest}`;
}

/** Loads the saved destinations into the menu of each row that is made from now on. `own` are the job's own. */
export async function offerDestinations(group, own, signal) {
  const { destinations } = await watch("destinations", { limit: MENU_SIZE }, signal);
  const saved = destinations.map(({ target, name, error }) => ({ ...targetsOf(target)[0], name, error }));
  const known = new Map([...targetsOf(own), ...saved].map((target) => [target.to, target]));
  const choices = [...known].map(([to, { name, error }]) => [to, address(name ?? to) + (error ? " (failing)" : "")]);
  offerInRows("target-row", "known", [["", "A new destination"], ...choices]).hidden = !known.size;
  const zones = ZONES.map((zone) => [zone, zone]);
  offerInRows("target-row", "zone", zones);
  // A saved destination comes as most of its pages have it, but a digest that was chosen in this row stays.
  group.addEventListener("input", ({ target: menu }) => {
    const row = menu.closest(".row");
    if (menu.dataset.part === "days") row.dataset.isScheduled = "true";
    if (menu.dataset.part !== "known" || !menu.value) return;
    const values = targetRow(known.get(menu.value));
    // Links that need no key are never taken over from other pages, since this one may be private.
    fillRow(row, row.dataset.isScheduled ? { format: values.format } : { ...values, share: undefined });
  });
}

export function targetRow({ to, format = "", digest, timezone = "UTC", share }) {
  const always = { known: to, format, share: share ? "yes" : "" };
  if (!digest) return { ...always, days: "", zone: OWN_ZONE };
  const [time] = daysAndTimes(digest)?.times ?? [];
  const days = (time && DIGEST_DAYS.find((field) => cronLine([time], field) === digest)) || "cron";
  return { ...always, days, time, cron: digest, zone: timezone };
}

export function readTargets(rows) {
  const targets = rows.flatMap((row) => {
    const target = readAddress(row.to, row.known.value);
    if (!target) return [];
    if (row.format.value && target.url) target.format = row.format.value;
    return [{ ...target, ...readDigest(row), ...(row.share.value && { share: true }) }];
  });
  return targets.length ? targets : undefined;
}

/** Returns `{url}` or `{channel}` for the saved destination that was chosen, or else for what the box holds. */
export function readAddress(box, chosen = "") {
  const to = chosen || unquoted(box.value);
  if (!to) return undefined;
  if (to.startsWith("channel:")) return { channel: to.slice("channel:".length).trim() };
  // In '"Legal" <legal@example.org>', the first and the last character only look like quotes.
  if (MAIL.test(to)) return { url: to.includes("<") && !to.includes(">") ? box.value.trim() : to };
  if (!/[./]/.test(to) || /^[^/]*@/.test(to)) refuse(box, NO_WEBHOOK);
  return { url: withScheme(to) };
}

/** @param {Record<string, HTMLInputElement>} row */
export function readDigest({ days, time, cron, zone }) {
  if (!days.value) return {};
  const digest = days.value === "cron" ? cron.value.trim() : cronLine([time.value], days.value);
  // UTC is the default, and naming it would make this another digest than a saved one without a zone.
  return { digest, ...(zone.value !== "UTC" && { timezone: zone.value }) };
}
