// The panel beside a job: its settings in words, and its less common actions.

import { watch } from "./api.js";
import { alertAgain } from "./dismissal.js";
import { destinationLink } from "./destination-names.js";
import { outcomeOf, reportDeliveries } from "./event.js";
import { button, dialog, fill, forEditors, h, loadModule, reconcile, toast, when } from "./ui.js";
import { count, cronWords, listed, ruleWords, scheduleWords, SETTINGS, targetsOf, titleOf } from "./wording.js";

const TESTS = { below: "falls below", above: "rises above", percent_change: "moves by (%)", equals: "becomes" };
/** These have sentences of their own. Any other plain setting is shown under its label. */
const TOLD_ELSEWHERE = [
  ..."name tags interval_seconds cron timezone retention_days selector prompt variant scope rules_off body".split(" "),
  ..."documents visual visual_width".split(" "),
  ..."alert_on alert_fields text_appears text_disappears conditions_match goal judgeEnabled".split(" "),
];

const targetView = ({ to, digest, timezone, share }) => [
  destinationLink(to),
  digest && `, in a digest: ${cronWords(digest, timezone)}`,
  share && ", with links that anyone can open",
];

export function factsView(page) {
  const [facts, quiet] = [h("dl"), h("dl")];
  const test = button("Send a test alert", () => sendTest(page), "link");
  const feedLabel = `Feed for this ${page.job.site ? "site" : "page"}`;
  const feed = button(feedLabel, async () => (await loadModule("secrets")).showFeed(page.job.id), "link");
  const audit = h("a", { href: `#/audit?job=${page.job.id}`, "data-needs": "admin" }, "Who changed what");
  const remove = button("Delete", () => offerToDelete(page.job), "link danger");
  page.onChange((job) => {
    const known = factsOf(job).filter(([, value]) => value);
    const entry = ([name, value]) => [h("dt", name), h("dd", value)];
    fill(facts, known.map(entry));
    drawQuietPlaces(quiet, page, feed);
    test.hidden = job.notification === "inline";
  });
  const actions = h("div.rarer", forEditors(test), feed, audit, forEditors(remove));
  return h("section.card.stack.facts", { "aria-label": "Details" }, facts, quiet, actions);
}

function factsOf(job) {
  const lines = (list) => list.length > 0 && list.map((text) => h("div", text));
  const isDue = job.status !== "paused" && job.staleness_seconds != null;
  const rulesOff = [...(job.scope === "page" ? ["frame"] : []), ...(job.rules_off ?? [])];
  return [
    ["Schedule", scheduleWords(job)],
    ["Last check", job.last_check_at ? when(job.last_check_at) : "Not yet"],
    ["Next check", isDue && ["Due ", when(Date.now() - job.staleness_seconds * 1000)]],
    ["Watching", [watchedWords(job), job.selector && [" in ", h("code", job.selector)]]],
    ["Pages", job.site && (job.site_pages?.toLocaleString() ?? "Not counted yet")],
    ["Linked documents", job.documents && (job.linked_documents?.toLocaleString() ?? "Yes")],
    ["Also watching", listed(rulesOff.map(ruleWords))],
    [
      "Read with",
      job.fetched_by === "browser" && `A browser${job.steps ? `, in ${count(job.steps.length, "step")}` : ""}`,
    ],
    ["Alerts on", lines(filterWords(job)) || "Any change"],
    ["Alerts go to", lines(targetsOf(job.notification).map(targetView)) || "The inbox and the feed"],
    ["History", count(job.retention_days ?? SETTINGS.retention_days.default, "day")],
    ...Object.entries(SETTINGS)
      .filter(([name, { kind }]) => kind && name in job && !TOLD_ELSEWHERE.includes(name))
      .map(([name, { label, choices }]) => [label, choices[job[name]] ?? plainValue(job[name])]),
  ];
}

const plainValue = (value) => (typeof value === "boolean" ? (value ? "Yes" : "No") : [value].flat().join(", "));

function watchedWords(job) {
  if (job.schema === "product") return `Price and stock${job.variant ? ` of “${job.variant}”` : ""}`;
  const screen = job.visual_width === "phone" ? "a phone" : "a desktop";
  if (job.visual) return `The text${job.site ? " of each page" : ""}, and how it looks on ${screen}`;
  const names = Object.keys({ ...(job.schema?.items ?? job.schema)?.properties, ...job.fields });
  if (names.length) return `${job.records || job.schema?.items ? "Each item’s " : ""}${listed(names)}`;
  return job.prompt ?? (job.schema ? "Fields" : job.site ? "The text of each page of the site" : "The text");
}

function filterWords(job) {
  const conditions = (job.conditions ?? []).flatMap((condition) => {
    const field = [condition.record, condition.field].filter(Boolean).join(" › ");
    const tests = Object.keys(TESTS).filter((test) => condition[test] != null);
    return tests.map((test) => `${field} ${TESTS[test]} ${condition[test]}`);
  });
  return [
    job.alert_on && `Only ${job.alert_on}`,
    ...(job.conditions_match === "all" ? [listed(conditions)] : conditions),
    ...(job.alert_fields ?? []).map((name) => `${name} changes`),
    ...(job.text_appears ?? []).map((text) => `“${text}” appears`),
    ...(job.text_disappears ?? []).map((text) => `“${text}” disappears`),
    job.judgeEnabled !== false && job.goal && `Goal: ${job.goal}`,
  ].filter(Boolean);
}

/** Lists what the job keeps quiet. When an entry goes, the focus moves to its neighbour, or else to `following`. */
function drawQuietPlaces(list, page, following) {
  const { id, ignore = {}, dismissed = [], varying = [], watcher } = page.job;
  const under = (title, entries) => (entries.length ? [{ title }, ...entries] : []);
  const ignored = ["selectors", "patterns"].flatMap((kind) => (ignore[kind] ?? []).map((text) => ({ kind, text })));
  const entries = [
    ...under("Not a change", dismissed),
    ...under("Differs at each request, so is quiet", varying),
    ...under("Ignoring", ignored),
  ];
  const draw = (entry) => {
    if (entry.title) return h("dt", entry.title);
    if (typeof entry === "string") return h("dd.rule", { dir: "auto" }, entry);
    const [words, label, work] = entry.description
      ? [entry.description, "Undo", () => alertAgain(id, [entry], () => page.refresh())]
      : [ignoredWords(entry), "Stop ignoring", () => stopIgnoring(page, entry)];
    const [text, control] = [h("span", { dir: "auto" }, words), !watcher && forEditors(button(label, work, "link"))];
    if (control) control.ariaDescription = text.textContent;
    return h("dd.rule", text, control);
  };
  const buttons = () => [...list.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  reconcile(list, entries, draw);
  list.hidden = !entries.length;
  if (focused < 0 || list.contains(document.activeElement)) return;
  (buttons()[focused] ?? buttons().at(-1) ?? following).focus({ preventScroll: true });
}

const ignoredWords = ({ kind, text }) => [kind === "selectors" ? "The part " : "Text like ", h("code", text)];

let lastChange = Promise.resolve();

async function stopIgnoring(page, { kind, text }) {
  const save = async (isIgnored) => {
    const { ignore = {} } = (await watch("get", { job_id: page.job.id })).jobs[0];
    ignore[kind] = [...(ignore[kind] ?? []).filter((other) => other !== text), ...(isIgnored ? [text] : [])];
    await watch("update", { job_id: page.job.id, ignore: Object.values(ignore).flat().length ? ignore : null });
  };
  // Each change saves the whole list, so it must start from the list that the one before has saved.
  const change = (isIgnored) => {
    lastChange = lastChange.catch(() => {}).then(() => save(isIgnored));
    return lastChange.then(() => page.refresh());
  };
  await change(false);
  toast("It is no longer ignored.", "good", () => change(true));
}

async function sendTest(page) {
  reportDeliveries((await outcomeOf(await page.ask("test"))).deliveries);
  await page.refresh();
}

function offerToDelete(job) {
  const work = async (signal) => {
    await watch("delete", { job_id: job.id });
    toast("Deleted.");
    if (!signal.aborted) location.hash = document.querySelector("a.back").hash;
  };
  const text = `“${titleOf(job)}” and its history will be deleted for good. Pausing would keep both.`;
  dialog(`Delete this ${job.site ? "site" : "page"}?`, h("p", text), { label: "Delete", style: "primary danger", work });
}
