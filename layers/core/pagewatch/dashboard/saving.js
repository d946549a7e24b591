// Saves the form: as changes to a job, as one new job, or as a job for each pasted row.

import { MAX_BATCH } from "./addresses.js";
import { assist, watch } from "./api.js";
import { forEach, reasonsView } from "./batch.js";
import { isSigned } from "./destinations.js";
import { plainWords } from "./messages.js";
import { LIMITS } from "./settings.js";
import { dialog, h, loadModule, refuse, toast } from "./ui.js";
import { address, count, targetsOf } from "./wording.js";

/** Turns the limits that were typed into numbers. The server reads them, by the way in which `page` writes amounts. */
export async function readLimits(settings, page, form) {
  const typed = (settings.conditions ?? []).flatMap((condition) =>
    LIMITS.filter((test) => typeof condition[test] === "string").map((test) => [condition, test]),
  );
  if (!typed.length) return;
  const texts = typed.map(([condition, test]) => condition[test]);
  const { numbers } = await assist("read_limits", { typed: texts, page }).catch((error) => {
    const boxes = [...form.elements.conditions.querySelectorAll("[data-part=value]")];
    const box = boxes.find(({ value }) => error.message.startsWith(`'${value.trim()}'`));
    return box ? refuse(box, error.message) : Promise.reject(error);
  });
  typed.forEach(([condition, test], index) => (condition[test] = numbers[index]));
}

/** Asks whether to save a page that the preview could not read. */
export function saveAnyway(error) {
  const text = "You can save it anyway, for example to hear when it appears. Until then it will show as failing.";
  return new Promise((resolve) => {
    const content = [h("p", plainWords(error.message)), h("p.hint", text)];
    const node = dialog("This page cannot be read", content, { label: "Save anyway", work: () => resolve(true) });
    node.addEventListener("close", () => resolve(false));
  });
}

/** Each of these returns `{hash, secrets}`: where to go next, and pairs of an address and a secret to show there. */
export async function update(id, changes) {
  const job = Object.keys(changes).length && (await watch("update", { job_id: id, ...changes })).jobs[0];
  toast(job?.error ? "Saved, but the page cannot be read." : "Saved.", job?.error ? "bad" : "good");
  return { hash: `#/jobs/${id}`, secrets: [] };
}

export async function createOne(settings) {
  const answer = await watch("create", settings);
  if (answer.job.error) toast("Saved, but the page cannot be read yet.", "bad");
  else if (!answer.created.length) toast("You were watching this page already, in the same way.");
  else toast(answer.job.site ? "Now watching the site." : "Now watching 1 page.");
  return { hash: `#/jobs/${answer.job.id}`, secrets: secretsIn(answer) };
}

/** A row's own settings go before the form's, and its tags are added to the form's. */
export async function createMany(common, rows, { signal, onProgress }) {
  const { interval_seconds, cron, timezone, ...unscheduled } = common;
  const withCommon = ({ url, ...own }) => ({
    ...(own.interval_seconds || own.cron ? unscheduled : common),
    ...own,
    tags: [...new Set([...(common.tags ?? []), ...(own.tags ?? [])])],
  });
  const batches = [...Map.groupBy(rows, (row) => JSON.stringify(withCommon(row)))].flatMap(([settings, alike]) =>
    Array.from({ length: Math.ceil(alike.length / MAX_BATCH) }, (_, index) => ({
      ...JSON.parse(settings),
      urls: alike.slice(index * MAX_BATCH, (index + 1) * MAX_BATCH).map(({ url }) => url),
    })),
  );
  const [answers, refused] = [[], []];
  /** The server refuses a whole batch for one address that it may not fetch, and names that address. */
  async function create(batch) {
    for (let { urls } = batch; urls.length;) {
      try {
        return answers.push(await watch("create", { ...batch, urls }));
      } catch (error) {
        const named = urls.find((url) => error.message.startsWith(`url ${url}: `));
        if (!named) throw error;
        refused.push([named, error.message.slice(`url ${named}: `.length)]);
        urls = urls.filter((url) => url !== named);
      }
    }
  }
  const progress = (done) => onProgress(`Adding… ${Math.floor((100 * done) / batches.length)}%`);
  const { failures } = await forEach(batches, create, { signal, onProgress: progress });
  if (!answers.length && failures.length) throw failures[0].error;
  const made = answers.flatMap((answer) => answer.created).length;
  toast(`Added ${count(made, "page")}. Any that cannot be read will show in the inbox.`);
  const failed = failures.flatMap(({ item, error }) => item.urls.map((url) => [url, error.message]));
  return { hash: "#/jobs", secrets: answers.flatMap(secretsIn), failures: [...refused, ...failed] };
}

function secretsIn({ jobs, webhook_secret: shared, webhook_secrets: own }) {
  const signing = jobs.filter((job) => targetsOf(job.notification).some(isSigned));
  return signing.map((job) => [job.url, own?.[job.id] ?? shared]);
}

/** Goes to the next view, and there shows what the user must see. A change of view closes every dialog. */
export async function moveOn({ hash, secrets, failures = [] }, signal) {
  const showSecrets = secrets.length && (await loadModule("secrets")).showSecrets;
  if (!signal.aborted) {
    location.hash = hash;
    await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  }
  if (secrets.length) showSecrets(secrets);
  const reasons = failures.map(([url, why]) => [address(url), why]);
  if (reasons.length) dialog(`${count(reasons.length, "page")} could not be added`, reasonsView(reasons));
}
