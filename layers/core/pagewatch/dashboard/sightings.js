// @ts-check
// A version as a record: when it was seen, its response's headers, and a way to find the one of a given day.

import { plainWords } from "./messages.js";
import { h } from "./ui.js";
import { moment } from "./wording.js";

/** @import {JobPage} from "./job-page.js" */
/** @typedef {{fetched_at: string, last_seen_at?: string, replaced_at?: string, headers?: Record<string, string>}} Version */

const FIRST_DAY = "2000-01-01";
const TIME = /\d{4}-\d\d-\d\dT[\d:]{8}Z/g;

/** @param {Version} version */
export function seenView({ fetched_at: first, last_seen_at: last, replaced_at: end }) {
  const seen = `First seen ${moment(first)}${last ? `, last seen ${moment(last)}` : ""}.`;
  return h("p.hint.seen", seen, end && ` Found changed or gone ${moment(end)}.`);
}

/** @param {Version} version */
export function headersView({ headers }) {
  const lines = Object.entries(headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return headers && h("details.headers", h("summary", "Response headers"), h("pre", lines.join("\n")));
}

/**
 * A day ends at midnight in the reader's own time zone.
 * @param {JobPage} page
 * @param {string | undefined} url Of a site's page or a linked document.
 * @param {HTMLElement} menu A choice made there takes the place of the day.
 * @param {(version: string) => unknown} choose
 */
export function dayChooser(page, url, menu, choose) {
  const remark = h("p.hint", { role: "status" });
  /** @param {string} text */
  const say = (text) => {
    remark.textContent = text.replace(/^at: (.)/, (_, first) => first.toUpperCase()).replace(TIME, moment);
  };
  const onchange = async () => {
    const day = input.value;
    say("");
    if (day < FIRST_DAY) return; // Its year is still being typed.
    try {
      const { version } = await page.ask("version", { page: url, at: new Date(`${day}T23:59:59`).toISOString() });
      if (day !== input.value) return;
      say(version.note ?? "");
      choose(version.id);
    } catch (error) {
      if (day === input.value) say(plainWords(/** @type {Error} */ (error).message));
    }
  };
  const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const input = h("input", { type: "date", min: FIRST_DAY, max: today, onchange });
  menu.addEventListener("change", () => {
    input.value = "";
    say("");
  });
  return h("div", h("label", "As it was on", input), remark);
}
