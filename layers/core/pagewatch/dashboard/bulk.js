// The actions on several pages at once.

import { watch } from "./api.js";
import { forEach, reasonsView } from "./batch.js";
import { addRow, requireValid, rowsOf, showWhatApplies, wireButtons } from "./controls.js";
import { offerDestinations, readTargets } from "./destinations.js";
import { showSecrets } from "./secrets.js";
import { readSchedule, writeSchedule } from "./schedule.js";
import { dialog, fill, fromTemplate, h, inParts, notice, toast } from "./ui.js";
import { address, count, titleOf } from "./wording.js";

const simple = (action) => () => (job) => watch(action, { job_id: job.id });
const update = (job, settings) => watch("update", { job_id: job.id, ...settings });
const current = async (job) => (await watch("get", { job_id: job.id })).jobs[0];

/** `load` ends before the dialog opens. `read` takes the dialog's form and returns the work to do for each job. */
const ACTIONS = {
  Pause: { title: "Pause", done: "Paused", read: simple("pause") },
  Resume: { title: "Resume", done: "Resumed", read: simple("resume") },
  Delete: {
    title: "Delete",
    done: "Deleted",
    style: "primary danger",
    content: deletionView,
    read: simple("delete"),
  },
  Tag: {
    title: "Change the tags of",
    content: () => [
      h("label", "Add these tags", h("input", { name: "add", placeholder: "With commas between" })),
      h("label", "Remove these tags", h("input", { name: "remove" })),
    ],
    read: readTags,
  },
  Schedule: {
    title: "Change the schedule of",
    content: () => fromTemplate("schedule"),
    prepare: (form, [first]) => writeSchedule(form, first),
    read: (form) => {
      const schedule = readSchedule(form);
      return (job) => update(job, schedule);
    },
  },
  Destination: {
    title: "Change the destinations of",
    content: () => [
      fromTemplate("destinations"),
      h("label.tick", h("input", { type: "checkbox", name: "keep" }), "Keep the destinations that they have, too"),
    ],
    load: offerDestinations,
    prepare: (form) => addRow(form.elements.notification),
    read: readDestinations,
  },
};

/** `finished` is called with the jobs that were done. Those that failed stay in the dialog, to be tried again. */
export async function offerBulkAction(name, jobs, viewSignal, finished) {
  const { title, done: past = "Changed", style, content, load, prepare, read } = ACTIONS[name];
  const controls = h("div.stack", content?.(jobs));
  await load?.(controls);
  viewSignal.throwIfAborted();
  const progress = h("div.stack", { role: "status" });
  let left = jobs;

  async function work(signal) {
    requireValid(form);
    const bar = h("progress", { max: left.length, value: 0, "aria-label": "Pages done" });
    const onProgress = (number) => (bar.value = number);
    const [change, secrets] = [read(form), {}];
    const each = async (job) => Object.assign(secrets, (await change(job))?.destination_secrets);
    fill(progress, bar, h("p.hint", "Keep this tab open until it is done. Cancel stops it."));
    const { done, failures } = await forEach(left, each, { signal, onProgress });
    left = failures.map(({ item }) => item);
    const reasons = failures.map(({ item, error }) => [titleOf(item), error.message]);
    fill(progress, left.length > 0 && notice("warn", reasonsView(reasons)));
    toast(`${past} ${count(done.length, "page")}${signal.aborted ? ", and then stopped" : ""}.`);
    await finished(done).catch(() => {}); // The list shows its own failure to load.
    showSecrets(secrets);
    if (left.length) throw new Error(`${count(left.length, "page")} could not be changed. You can try again.`);
  }

  const confirm = { label: content && !style ? "Save" : name, style, work };
  const form = dialog(`${title} ${count(jobs.length, "page")}`, [controls, progress], confirm).firstChild;
  form.noValidate = true;
  wireButtons(form);
  form.addEventListener("input", () => showWhatApplies(form));
  prepare?.(form, jobs);
  showWhatApplies(form);
}

function deletionView(jobs) {
  const names = h("ul.doomed", { tabindex: 0, "aria-label": "Pages to delete" });
  const item = (job) => h("li", h("b", { dir: "auto" }, titleOf(job)), (job.name ?? job.title) && h("small", address(job.url)));
  const these = jobs.length > 1 ? "These pages and their" : "This page and its";
  return [h("p", `${these} history will be deleted for good. Pausing would keep both.`), names, inParts(names, jobs, item)];
}

function readTags(form) {
  const tagsIn = ({ value }) => value.split(",").flatMap((tag) => tag.trim() || []);
  const [added, removed] = [tagsIn(form.elements.add), tagsIn(form.elements.remove)];
  if (!added.length && !removed.length) throw new Error("Type a tag to add or to remove.");
  const replaced = new Set([...added, ...removed].map((tag) => tag.toLowerCase()));
  return async (job) => {
    const kept = ((await current(job)).tags ?? []).filter((tag) => !replaced.has(tag.toLowerCase()));
    await update(job, { tags: [...kept, ...added] });
  };
}

function readDestinations(form) {
  const { notification, keep } = form.elements;
  const targets = readTargets(rowsOf(notification)) ?? [];
  if (!targets.length && rowsOf(notification).length) {
    throw new Error("Give a destination. To send these pages’ alerts nowhere, remove the empty row.");
  }
  const keepsOwn = keep.checked;
  return async (job) => {
    const own = keepsOwn ? [(await current(job)).notification].flat().filter((target) => target !== "inline") : [];
    return update(job, { notification: [...own, ...targets] });
  };
}
