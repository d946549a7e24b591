// The form that adds or edits a job, beside a live preview of what it would watch.

import { Addresses } from "./addresses.js";
import { watch } from "./api.js";
import { addRow, clearProblem, MASK, offerInRows, requireValid, rowsOf, setRows } from "./controls.js";
import { showProblem, showWhatApplies, wireButtons } from "./controls.js";
import { offerDestinations } from "./destinations.js";
import { keepDraft } from "./draft.js";
import { backLink } from "./places.js";
import { livePreview } from "./preview.js";
import { readSchedule, writeSchedule } from "./schedule.js";
import { completeForm, edits, readSettings, readUrl, settingsIn, writeSettings } from "./settings.js";
import { act, button, fromTemplate, h, link, loadModule, notice, refuse } from "./ui.js";
import { ruleWords, SWITCHABLE_RULES, titleOf } from "./wording.js";

/** The settings that decide what is fetched, and those that decide what is read from it. */
const FETCHING = settingsIn("Request");
const READING = settingsIn("What to read", "A whole site");
/** Alert rules have no part in a preview, and the job's own may name fields that the edit takes away. */
const NO_ALERT_RULES = { conditions: null, alert_fields: null, alert_on: null };
const RESTORED = "This is what you had filled in. ";
const SECRETS_LOST = "Passwords and other secrets are not kept over a reload, so type those again. ";

export default async function editorView({ id, query, signal }) {
  const job = id && (await watch("get", { job_id: id }, signal)).jobs[0];
  // These two are loaded apart, as a view asks for at most seven files at once.
  const [editor, { notesOnHiddenSettings }, sharing] = await Promise.all([
    filledEditor(job, query, signal),
    loadModule("out-of-sight"),
    !job && loadModule("sharing"),
  ]);
  const form = editor.querySelector("form");
  if (!job) form.elements.url.value = sharing.sharedAddress(query);
  const [saveButton, cancel] = form.querySelector("footer").children;
  const back = job ? link(`#/jobs/${id}`, titleOf(job), "back clip") : backLink();
  const addresses = new Addresses(form, { isNew: !job, signal });

  // The saved settings are read through the form too, so that only what the user changes is sent.
  const first = job && readingOf(form, job);
  const saved = first?.settings;
  const showHiddenSettings = notesOnHiddenSettings(form, Boolean(job));
  const draft = keepDraft(form);
  showParts(form);
  wire(form);
  showHiddenSettings();
  form.addEventListener("input", showHiddenSettings);
  // Each remembers what came of an earlier try.
  let jobUpdate;
  let pasted;

  async function readAgain() {
    const [latest] = (await watch("get", { job_id: id }, signal)).jobs;
    return readingOf((await filledEditor(latest, query, signal)).querySelector("form"), latest);
  }
  cancel.href = back.hash;
  cancel.onclick = draft.discard;

  /** Returns the fields of a request for the form's first page with the named settings, or null with no address. */
  async function pageRequest(names) {
    const url = (await addresses.read()).rows[0]?.settings.url;
    const given = url && { ...readSettings(form, names), url };
    if (!job || !url) return given ?? null;
    const before = Object.fromEntries([...names, "url"].map((name) => [name, saved[name]]));
    return { job_id: id, ...edits(before, given), ...NO_ALERT_RULES };
  }
  const previewed = livePreview(editor, signal, () => pageRequest([...FETCHING, ...READING]));

  async function save() {
    requireValid(form);
    const saving = await loadModule("saving");
    const [settings, schedule] = [readSettings(form), readSchedule(form)];
    const { kind, several, url, fields } = form.elements;
    if (kind.value === "fields" && !(settings.fields || settings.schema || settings.prompt)) {
      refuse(fields, "Add a field, or pick one on the page.");
    }
    await saving.readLimits(settings, await pageRequest(FETCHING), form);
    const changes = job && edits(saved, { ...settings, url: readUrl(url) });
    const readsAnew = !job || [...FETCHING, ...READING, "url"].some((name) => name in changes);
    const { error } = readsAnew && !several.checked ? await previewed() : {};
    // The server refuses a wrong setting again when it is saved, and then names its control.
    if (error?.status > 400 && !(await saving.saveAnyway(error))) return;

    let result;
    if (job) {
      jobUpdate ??= new (await loadModule("updating")).JobUpdate(id, first, readAgain);
      result = await saving.update(jobUpdate, { ...settings, url: readUrl(url), schedule });
    } else if (several.checked) {
      const [label, onProgress] = [saveButton.textContent, (text) => (saveButton.textContent = text)];
      pasted ??= new (await loadModule("pasted-rows")).PastedRows();
      const adding = pasted.add({ ...settings, ...schedule }, await addresses.toCreate(), { signal, onProgress });
      result = await adding.finally(() => onProgress(label));
    } else result = await saving.createOne({ ...settings, ...schedule, url: readUrl(url) });
    draft.discard();
    await saving.moveOn(result, signal);
  }

  const fetching = async () =>
    (await pageRequest(FETCHING)) ?? refuse(form.elements.url, "Give the page’s address first.");
  async function pick() {
    const [{ openPicker }, outcome] = await Promise.all([loadModule("picker"), previewed()]);
    await openPicker(form, fetching, outcome, signal);
  }
  const pickSteps = async () => (await loadModule("step-picker")).openStepPicker(form, fetching, signal);

  const attempt = (control, work) => {
    clearProblem(form);
    act(control, work, (error) => showProblem(form, error));
  };
  form.querySelector("#pick").onclick = ({ target }) => attempt(target, pick);
  form.querySelector("#pick-steps").onclick = ({ target }) => attempt(target, pickSteps);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(saveButton, save);
  };
  const startAgain = () => {
    draft.discard();
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const lacksSecrets = form.querySelector("[data-lost]") || (!job && form.elements.url.value.includes(MASK));
  const restored = [RESTORED, lacksSecrets && SECRETS_LOST, button("Discard it", startAgain, "link")];
  return [
    back,
    h("header.title", h("h1", job ? "Edit settings" : "Watch a page")),
    draft.wasRestored && notice("idle.restored", restored),
    editor,
    !job && sharing.waysToAdd(),
  ];
}

const readingOf = (form, job) => ({
  revision: job.revision,
  settings: { ...readSettings(form), url: job.url, schedule: readSchedule(form) },
});

async function filledEditor(job, query, signal) {
  const editor = fromTemplate("editor");
  for (const place of editor.querySelectorAll("[data-include]")) place.replaceWith(fromTemplate(place.dataset.include));
  const form = editor.querySelector("form");
  completeForm(form);
  const { kind, url, notification } = form.elements;
  await offerDestinations(notification, job?.notification, signal);
  const rules = SWITCHABLE_RULES.map((rule) => [rule, `Alert on ${ruleWords(rule)}`]);
  offerInRows("rule-row", "rule", rules);
  writeSettings(form, job ?? { retention_days: query.get("keep") ?? undefined });
  writeSchedule(form, job ?? { interval_seconds: parseInt(query.get("schedule")) });
  if (!rowsOf(notification).length) addRow(notification);
  if (job) {
    form.querySelector("footer button").textContent = "Save changes";
    form.querySelector("footer").classList.add("pinned");
    form.querySelector("#several").hidden = true;
    // A saved job stays one page or a whole site.
    form.elements.site.closest("label").hidden = true;
  } else {
    kind.value = query.get("kind") ?? "text";
    form.elements.visual.checked = query.has("visual");
    url.autofocus = true;
    suggest(form);
  }
  showParts(form);
  // A link from a quiet change leads to the filter, or the kind of watch, that held it back.
  const sought = { kind: form.querySelector("[name=kind]:checked"), alert_on: filterInUse(form, job) }[
    query.get("show")
  ];
  sought?.closest("details")?.setAttribute("open", "");
  sought?.setAttribute("autofocus", "");
  return editor;
}

function filterInUse(form, job) {
  const name = ["alert_on", "text_appears", "text_disappears", "alert_fields", "goal"].find((one) => job?.[one]);
  return name ? form.elements[name] : form.elements.conditions.querySelector("[data-part=value]");
}

function showParts(form) {
  const { kind, several, site, schema, variant, visual } = form.elements;
  const isProduct = kind.value === "price" || (kind.value === "fields" && Boolean(schema.value || variant.value));
  showWhatApplies(form, { several: several.checked, site: site.checked, product: isProduct, visual: visual.checked });
  for (const remover of form.querySelectorAll("[data-forget]")) {
    remover.hidden = !form.querySelector(`[name^=${remover.dataset.forget}][data-saved]`);
  }
}

/** Starts the chosen kind of watch with what it usually needs, and leaves alone what the user has filled in. */
function suggest(form) {
  const { kind, alert_on: alertOn, conditions, fields } = form.elements;
  const offer = (group, rows) => group.dataset.touched !== "true" && setRows(group, rows);
  // "New items" brings its own filter, and leaving it gives back the one from before.
  if (kind.value === "items" && form.dataset.kind !== "items") {
    [form.dataset.filterBefore, alertOn.value] = [alertOn.value, "additions"];
  } else if (kind.value !== "items" && form.dataset.filterBefore) {
    alertOn.value = form.dataset.filterBefore;
    delete form.dataset.filterBefore;
  }
  form.dataset.kind = kind.value;
  offer(conditions, kind.value === "price" ? [{ field: "price", test: "below" }] : []);
  offer(fields, kind.value === "fields" ? [{}] : []);
}

function wire(form) {
  const { kind, several, url, urls, fields, conditions } = form.elements;
  form.dataset.kind = kind.value;
  for (const group of [fields, conditions]) group.dataset.touched = rowsOf(group).some(({ value }) => value.value);
  wireButtons(form);
  form.addEventListener("input", ({ target }) => {
    target.closest("fieldset")?.setAttribute("data-touched", "true");
    if (target.name === "kind") suggest(form);
    if (target.name === "alert_on") delete form.dataset.filterBefore;
    if (target === several && several.checked) urls.value ||= url.value;
    showParts(form);
    clearProblem(form);
  });
  // Enter in a box asks for the preview. It does not save, as the rest of the form may not have been seen yet.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    event.target.dispatchEvent(new Event("change", { bubbles: true }));
  });
  // A one-line box would run pasted lines together.
  url.onpaste = (event) => {
    const text = event.clipboardData.getData("text").trim();
    if (!/[\r\n]/.test(text) || several.closest("label").hidden) return;
    event.preventDefault();
    urls.value = text;
    several.click();
    urls.focus();
  };
}
