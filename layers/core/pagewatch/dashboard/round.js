// @ts-check
// A site's round: how far it has come and, when it ends, what it found.

import { isBeingChecked } from "./job-page.js";
import { h, toast } from "./ui.js";
import { count } from "./wording.js";

/** @import {Job, JobEvent, JobPage} from "./job-page.js" */

/** @param {JobPage} page */
export function roundView(page) {
  const words = h("p");
  const bar = h("progress", { "aria-label": "Progress of the round" });
  const node = h("section.card.round", { "aria-label": "Round" }, words, bar);
  let known = { job: page.job, newest: page.events[0]?.id ?? "" };
  page.onChange((job) => {
    const { round_checked: checked, round_expected: expected } = job;
    node.hidden = checked == null && !isBeingChecked(job);
    words.textContent = progressWords(job);
    if (checked) Object.assign(bar, { max: expected, value: checked });
    else bar.removeAttribute("value");
    if (job.last_check_at === known.job.last_check_at) return;
    const found = page.events.filter(({ id }) => id > known.newest);
    toast(resultWords(known.job, job, found), job.error ? "bad" : "good");
    known = { job, newest: page.events[0]?.id ?? "" };
  });
  return node;
}

/**
 * The round of a page's linked documents, which follows each check of the page.
 * @param {JobPage} page
 */
export function documentRoundView(page) {
  const node = h("p.hint", { role: "status" });
  page.onChange((job) => {
    node.hidden = job.round_checked == null || !isBeingChecked(job);
    node.textContent = node.hidden ? "" : "Checking the linked documents…";
  });
  return node;
}

/** @param {Job} job */
function progressWords(job) {
  const { round_checked: checked, round_expected: expected = 0 } = job;
  const done = `${(checked ?? 0).toLocaleString()} of about ${count(expected, "page")} checked`;
  if (!isBeingChecked(job))
    return `${done}. The round goes on ${job.status === "paused" ? "when you resume" : "later"}.`;
  if (!checked) return job.site_pages ? "Starting a round of the site’s pages…" : "Looking for the site’s pages…";
  return `${done}. ${job.site_pages ? "Changes are told when the round ends." : "The first round sends no alert."}`;
}

/**
 * @param {Job} before
 * @param {Job} after
 * @param {JobEvent[]} events Those that the round made.
 */
function resultWords(before, after, events) {
  if (after.error) return "The check failed.";
  const pages = count(after.site_pages ?? 0, "page");
  if (events.some(({ changed }) => changed)) return "The site has changed.";
  if (!before.site_pages) return `Now watching ${pages}.`;
  const isQuiet = events.some(({ type }) => type === "watch.suppressed");
  return isQuiet ? "The site has changed, but not in a way that alerts." : `No change on ${pages}.`;
}
