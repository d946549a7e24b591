// The list of watched pages. The server searches, sorts and pages it.

import { readPages } from "./api.js";
import { filterBox, filterMenu, filtersIn, tagFilter, toolbar } from "./filters.js";
import { plainWords } from "./messages.js";
import { clearFilters, memoryOfPlace } from "./places.js";
import { button, empty, fill, h, healthBadge, keepFresh, latestOnly, link, loadModule, notice } from "./ui.js";
import { reconcile, tagLink, when } from "./ui.js";
import { address, count, DAY_MS, healthOf, scheduleWords, titleOf } from "./wording.js";

const PAGE = 50;
/** A longer list is no longer refreshed, since each refresh reads all of it. */
const MAX_REFRESHED = 500;
const STATUSES = { "": "All", active: "Active", trouble: "Trouble", paused: "Paused" };
const ORDERS = { "": "By address", change: "By last change" };
const COLUMNS = ["Page", "Status", "Last change", "Last check", "Schedule"];
const BULK_ACTIONS = ["Pause", "Resume", "Tag", "Schedule", "Destination", "Delete"];

export default async function listView({ query, signal }) {
  const filters = filtersIn(query, ["search", "tag", "status", "sort"]);
  const memory = memoryOfPlace();
  /** The chosen jobs, by id. */
  const chosen = (memory.chosen ??= new Map());
  const nextSignal = latestOnly(signal);
  /** The jobs that are shown, and the cursor to the rest. */
  let [jobs, cursor] = [[], null];

  const [rows, remark, bulk] = [h("tbody"), h("div"), h("div.bulk", { role: "group", "aria-label": "Selected pages" })];
  const [total, chosenCount] = [h("span.hint", { role: "status" }), h("b", { role: "status" })];
  const everyRow = h("input", { type: "checkbox", "aria-label": "Select the pages shown", onchange: chooseShown });
  const headings = COLUMNS.map((name) => h("th", { scope: "col" }, name));
  const table = h("table.jobs", h("thead", h("tr", h("th.choose", h("label", everyRow)), headings)), rows);
  const more = button("Show more", extend);
  const everyMatch = button("Select all that match", chooseAllThatMatch, "link");

  function read(wanted, from, sort = filters.sort) {
    const { search, tag, status } = filters;
    const fields = { search: search.trim() || null, tag: tag.trim() || null };
    if (status) Object.assign(fields, status === "trouble" ? { trouble: true } : { status });
    const onProgress = (done) => wanted > MAX_REFRESHED && (total.textContent = `Reading… ${count(done, "page")}`);
    return readPages(sort ? "list_pages" : "list", { ...fields, order: sort || undefined }, { wanted, cursor: from, signal: nextSignal(), onProgress });
  }

  function show(items, next) {
    // A change that comes between two requests moves its job up, and so another job down into the next answer.
    [jobs, cursor] = [[...new Map(items.map((job) => [job.id, job])).values()], next];
    for (const job of jobs) if (chosen.has(job.id)) chosen.set(job.id, job);
    draw();
  }

  async function load() {
    const answer = await read(memory.wanted ?? PAGE, null);
    show(answer.items, answer.cursor);
  }

  async function extend() {
    const first = jobs.length;
    const answer = await read(PAGE, cursor);
    memory.wanted = first + PAGE;
    show([...jobs, ...answer.items], answer.cursor);
    rows.children[first]?.querySelector("a").focus();
  }

  async function refilter() {
    memory.wanted = PAGE;
    // An action must never reach a page that the filters have put out of sight.
    chosen.clear();
    drawChoice();
    try {
      await load();
    } catch (error) {
      if (error.name === "AbortError") return;
      table.hidden = more.hidden = true;
      fill(remark, notice("bad", plainWords(error.message), " ", button("Try again", refilter, "link")));
    }
  }

  function choose(some, isChosen) {
    for (const job of some) isChosen ? chosen.set(job.id, job) : chosen.delete(job.id);
    drawChoice();
  }

  function chooseShown() {
    choose(everyRow.checked ? jobs : [...chosen.values()], everyRow.checked);
  }

  async function chooseAllThatMatch() {
    const { items } = await read(Infinity, null, "");
    choose(items, true);
    draw();
    everyRow.focus({ preventScroll: true });
  }

  function chooseRow({ target, shiftKey }) {
    const index = [...rows.children].indexOf(target.closest("tr"));
    const other = shiftKey ? (memory.lastChosen ?? index) : index;
    memory.lastChosen = index;
    choose(jobs.slice(Math.min(index, other), Math.max(index, other) + 1), target.checked);
  }

  async function actOnChosen(name) {
    const { offerBulkAction } = await loadModule("bulk");
    await offerBulkAction(name, [...chosen.values()], signal, async (done) => {
      choose(done, false);
      if (!signal.aborted) await load();
    });
  }

  function drawChoice() {
    for (const row of rows.children) row.querySelector("input").checked = chosen.has(row.key);
    everyRow.checked = chosen.size > 0 && jobs.every((job) => chosen.has(job.id));
    everyRow.indeterminate = chosen.size > 0 && !everyRow.checked;
    chosenCount.textContent = `${chosen.size.toLocaleString()} selected`;
    everyMatch.hidden = cursor ? chosen.size > jobs.length : chosen.size >= jobs.length;
    bulk.hidden = !chosen.size;
  }

  function draw() {
    const stateOf = (job) => [{ ...job, staleness_seconds: 0 }, healthOf(job).label];
    reconcile(rows, jobs, (job) => rowOf(job, chooseRow), stateOf);
    table.hidden = !jobs.length;
    more.hidden = !cursor;
    total.textContent = (cursor ? "The first " : "") + count(jobs.length, "page");
    fill(remark, table.hidden && nothingView(filters));
    drawChoice();
  }

  await load();
  keepFresh(signal, async () => jobs.length <= MAX_REFRESHED && load());
  const actions = BULK_ACTIONS.map((name) => button(name, () => actOnChosen(name)));
  fill(bulk, h("div.actions", chosenCount, everyMatch), h("div.actions", actions));
  const search = { type: "search", placeholder: "Name, address or tag", maxlength: 200, "aria-keyshortcuts": "/" };
  const boxes = [filterBox(filters, "search", "Search", search), tagFilter(filters)];
  const menus = [filterMenu(filters, "sort", "Order", ORDERS), statusFilter(filters)];
  const results = h("div", h("div.card.flush", table, remark), h("div.actions.foot", total, more), bulk);
  return [
    h("header.title", h("h1", "Pages"), link("#/new", "Watch a page", "button primary")),
    toolbar(filters, { results, apply: refilter, signal }, boxes, menus),
    results,
  ];
}

function statusFilter(filters) {
  const statuses = Object.entries(STATUSES).map(([value, label]) =>
    h("label", h("input", { type: "radio", name: "status", value, checked: filters.status === value }), label),
  );
  return h("div.segments", { role: "radiogroup", "aria-label": "Status" }, statuses);
}

function nothingView({ search, tag, status }) {
  if (!(search || tag || status)) return empty(h("h2", "No pages yet"), "The pages that you watch will appear here.");
  const clear = button("Clear the filters", clearFilters);
  return empty(h("h2", "No page matches"), "Search looks in names, addresses and tags.", clear);
}

function rowOf(job, onclick) {
  const { text: trouble, tone } = healthOf(job);
  const changed = job.last_change_at && (Date.now() - job.last_change_at < DAY_MS ? "changed recent" : "changed");
  return h(
    "tr",
    h("td.choose", h("label", h("input", { type: "checkbox", "aria-label": `Select ${titleOf(job)}`, onclick }))),
    h(
      "td.page",
      h("div.name", link(`#/jobs/${job.id}`, titleOf(job)), job.tags?.map(tagLink)),
      job.name && h("div.hint.clip", address(job.url)),
      trouble && h(`div.error.clip.${tone}`, { title: plainWords(trouble) }, plainWords(trouble)),
    ),
    h("td", healthBadge(job)),
    h("td.time", { class: changed }, job.last_change_at ? when(job.last_change_at) : "No change yet"),
    h("td.time.checked", job.last_check_at ? when(job.last_check_at) : "Not yet"),
    h("td.time.clip", { title: scheduleWords(job) }, scheduleWords(job)),
  );
}
