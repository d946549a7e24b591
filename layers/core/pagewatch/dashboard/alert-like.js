// @ts-check
// "Alert me to changes like this": switches off the rules, of those that kept a change quiet, that the user chooses.

import { assist, watch } from "./api.js";
import { restorePlaces, undoPlaces } from "./dismissal.js";
import { dialog, h, toast } from "./ui.js";
import { listed, ruleWords, shortened } from "./wording.js";

const SAMPLE_LENGTH = 120;
const NOTHING_TO_UNDO = "There was nothing to undo: the page’s settings have been changed since.";

/** @typedef {{job_id: string, id: string, ignored?: {rule: string, text: string}[]}} QuietEvent */
/** @typedef {{id: string, description: string}} Place */
/** @typedef {{rules_off?: string[], scope?: string, noise?: string, dismissed?: Place[]}} Job */
/** @typedef {{words: string, sample?: string, rule?: string, place?: Place}} Reason A rule or a learnt place. */

/** @type {(id: string) => Promise<Job>} */
const currentJob = async (id) => (await watch("get", { job_id: id })).jobs[0];
/** @type {(job: Job, rule: string) => boolean} */
const isOff = (job, rule) => (rule === "frame" ? job.scope === "page" : Boolean(job.rules_off?.includes(rule)));

/**
 * @param {QuietEvent} event
 * @param {string[]} rules
 * @param {() => Promise<unknown>} refresh
 */
export async function alertOnChangesLike(event, rules, refresh) {
  const reasons = await reasonsThatHold(event, rules);
  if (!reasons.length) return toast("Changes like this alert already.");
  if (reasons.length === 1) return lift(event.job_id, reasons, refresh);

  const boxes = reasons.map(() => h("input", { type: "checkbox" }));
  const choices = reasons.map(({ words, sample }, index) => {
    const example = sample && h("small", { dir: "auto" }, `“${shortened(sample, SAMPLE_LENGTH)}”`);
    return h("label.tick", boxes[index], h("span.reason", words[0].toUpperCase() + words.slice(1), example));
  });
  const work = async () => {
    const chosen = reasons.filter((_, index) => boxes[index].checked);
    if (!chosen.length) throw new Error("Tick what should alert.");
    await lift(event.job_id, chosen, refresh);
  };
  const question = h("legend", "Several things changed quietly. Which of them should alert on this page?");
  dialog("Alert me to changes like this", h("fieldset", question, choices), { label: "Alert me", work });
}

/**
 * @param {QuietEvent} event
 * @param {string[]} rules
 * @returns {Promise<Reason[]>}
 */
async function reasonsThatHold({ job_id: jobId, id, ignored = [] }, rules) {
  const job = await currentJob(jobId);
  /** @type {Place[]} */
  const met = rules.includes("dismissed") ? (await assist("places", { job_id: jobId, event_id: id })).places : [];
  const places = (job.dismissed ?? []).filter((place) => met.some(({ id }) => id === place.id));
  const stillOn = rules.filter((rule) => rule !== "dismissed" && !isOff(job, rule));
  const sampleOf = (/** @type {string} */ rule) => ignored.find((part) => part.rule === rule)?.text;
  return [
    ...stillOn.map((rule) => ({ rule, words: ruleWords(rule), sample: sampleOf(rule) })),
    ...places.map((place) => ({ place, words: place.description.replace(/^The/, "the") })),
  ];
}

/**
 * @param {string} jobId
 * @param {Reason[]} reasons
 * @param {() => Promise<unknown>} refresh
 */
async function lift(jobId, reasons, refresh) {
  const places = reasons.flatMap(({ place }) => place ?? []);
  const wanted = reasons.flatMap(({ rule }) => rule ?? []);
  const rules = await switchRules(jobId, wanted, true);
  if (places.length) await undoPlaces(jobId, places);
  const undo = async () => {
    const restored = [...(await switchRules(jobId, rules, false)), ...(await restorePlaces(jobId, places))];
    await refresh();
    return restored.length ? undefined : NOTHING_TO_UNDO;
  };
  await refresh();
  toast(`This will alert from now on: ${listed(reasons.map(({ words }) => words))}.`, "good", undo);
}

/**
 * Changes these rules and no others, whatever else has been edited meanwhile. Returns those that it had to change.
 * @param {string} jobId
 * @param {string[]} rules
 * @param {boolean} off
 */
async function switchRules(jobId, rules, off) {
  const job = await currentJob(jobId);
  const changed = rules.filter((rule) => isOff(job, rule) !== off);
  const named = changed.filter((rule) => rule !== "frame");
  const rulesOff = [...(job.rules_off ?? []).filter((rule) => !named.includes(rule)), ...(off ? named : [])];
  const settings = {
    ...(named.length > 0 && { rules_off: rulesOff.length ? rulesOff : null }),
    ...(changed.includes("frame") && { scope: off ? "page" : null }),
  };
  if (changed.length) await watch("update", { job_id: jobId, ...settings });
  return changed;
}
