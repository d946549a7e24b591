// @ts-check
// Saves the form, as changes to a job or as one new job, and goes on to the next view.

import { assist, watch } from "./api.js";
import { applies, rowsOf } from "./controls.js";
import { plainWords } from "./messages.js";
import { showSecrets } from "./secrets.js";
import { LIMITS } from "./settings.js";
import { dialog, h, refuse, toast } from "./ui.js";

/**
 * @typedef {Record<string, any>} Settings
 * @typedef {{hash: string, secrets?: Record<string, string>}} Saved Where to go next, and the secrets to show there.
 */

/**
 * Turns the limits that were typed into numbers. The server reads them, by the way in which `page` writes amounts.
 * @type {(settings: Settings, page: Settings | null, form: HTMLFormElement) => Promise<void>}
 */
export async function readLimits(settings, page, form) {
  const rows = rowsOf(form.elements.namedItem("conditions")).filter(
    ({ value }) => applies(value) && value.value.trim(),
  );
  /** @type {Settings[]} */
  const conditions = settings.conditions ?? [];
  const typed = conditions.flatMap((condition, index) =>
    LIMITS.filter((test) => typeof condition[test] === "string").map(
      (test) => /** @type {const} */ ([condition, test, rows[index].value]),
    ),
  );
  if (!typed.length) return;
  const texts = typed.map(([condition, test]) => condition[test]);
  const { numbers } = await assist("read_limits", { typed: texts, page }).catch((error) => {
    const box = typed[texts.findIndex((text) => error.message.startsWith(`'${text}'`))]?.[2];
    return box ? refuse(box, error.message) : Promise.reject(error);
  });
  typed.forEach(([condition, test, box], index) => {
    const fault = limitFault(condition.field, test, texts[index], numbers[index]);
    if (fault) refuse(box, fault);
    condition[test] = numbers[index];
  });
}

/**
 * Other fields than a price may be negative, or percentages themselves.
 * @type {(field: string, test: string, text: string, number: number) => string | false}
 */
function limitFault(field, test, text, number) {
  if (test === "percent_change") {
    if (/\p{Sc}/u.test(text)) return "This takes a percentage, such as 10. For an amount, choose “falls below”.";
    return number <= 0 && "Give a percentage above 0, such as 10. It alerts on a move in either direction.";
  }
  if (!/(^|[._])price$/i.test(field)) return false;
  if (/%|percent/i.test(text)) return "This takes an amount. For a percentage, choose “moves by %”.";
  if (test === "below")
    return number <= 0 && "A price never falls below 0, so this would never alert. Give an amount above 0.";
  return number < 0 && "A price is never negative. Give an amount of 0 or more.";
}

/**
 * Asks whether to save a page that the preview could not read.
 * @param {Error} error
 */
export function saveAnyway(error) {
  const text = "You can save it anyway, for example to hear when it appears. Until then it will show as failing.";
  return new Promise((resolve) => {
    const content = [h("p", plainWords(error.message)), h("p.hint", text)];
    const node = dialog("This page cannot be read", content, { label: "Save anyway", work: () => resolve(true) });
    node.addEventListener("close", () => resolve(false));
  });
}

/** @type {(jobUpdate: import("./updating.js").JobUpdate, settings: Settings) => Promise<Saved>} */
export async function update(jobUpdate, settings) {
  const answer = await jobUpdate.save(settings);
  const isFailing = answer?.jobs[0].error;
  toast(isFailing ? "Saved, but the page cannot be read." : "Saved.", isFailing ? "bad" : "good");
  return { hash: `#/jobs/${jobUpdate.id}`, secrets: answer?.destination_secrets };
}

/** @type {(settings: Settings) => Promise<Saved>} */
export async function createOne(settings) {
  const answer = await watch("create", settings);
  if (answer.job.error) toast("Saved, but the page cannot be read yet.", "bad");
  else if (!answer.created.length) toast("You were watching this page already, in the same way.");
  else toast(answer.job.site ? "Now watching the site." : "Now watching 1 page.");
  return { hash: `#/jobs/${answer.job.id}`, secrets: answer.destination_secrets };
}

/**
 * Goes to the next view, and there shows what the user must see. A change of view closes every dialog.
 * @type {(saved: Saved, signal: AbortSignal) => Promise<void>}
 */
export async function moveOn({ hash, secrets }, signal) {
  if (!signal.aborted) {
    location.hash = hash;
    await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  }
  showSecrets(secrets);
}
