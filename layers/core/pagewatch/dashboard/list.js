// @ts-check
// The list of watched pages. The server searches, sorts and pages it.

import { readPages } from "./api.js";
import { Choice } from "./choice.js";
import { filterBox, filterMenu, filtersIn, tagFilter, toolbar } from "./filters.js";
import { moveByArrows } from "./keyboard.js";
import { plainWords } from "./messages.js";
import { partsAmong, partsView } from "./names.js";
import { clearFilters, memoryOfPlace } from "./places.js";
import { button, empty, fill, h, healthBadge, keepFresh, latestOnly, link, loadModule, notice } from "./ui.js";
import { forEditors, reconcile, tagLink, toast, when } from "./ui.js";
import { address, amount, count, DAY_MS, healthOf, scheduleWords, titleOf } from "./wording.js";

/** @typedef {import("./choice.js").Job} Job */
/** @typedef {{id: string, job: Job, name: import("./names.js").Part[], where: import("./names.js").Part[] | null}} Row */

const PAGE = 50;
/** A longer list is no longer refreshed, since each refresh reads all of it. */
const MAX_REFRESHED = 500;
const STATUSES = { "": "All", active: "Active", trouble: "Trouble", paused: "Paused" };
const ORDERS = {
  "": "By address",
  change: "By last change",
  lowest: "Lowest value first",
  highest: "Highest value first",
};
const COLUMNS = ["Page", "Value", "Status", "Last change", "Last check", "Schedule"];
const BULK_ACTIONS = ["Pause", "Resume", "Tag", "Schedule", "Destination", "Delete"];

/** @param {{query: URLSearchParams, signal: AbortSignal}} route */
export default async function listView({ query, signal }) {
  const filters = filtersIn(query, ["search", "tag", "status", "sort"]);
  const memory = memoryOfPlace();
  memory.chosen ??= new Choice();
  /** @type {Choice} */
  const chosen = memory.chosen;
  const nextSignal = latestOnly(signal);
  /** @type {Job[]} The jobs that are shown. */
  let jobs = [];
  /** @type {string | null} */
  let cursor = null;

  const rows = h("tbody", { onfocusin: (/** @type {any} */ { target }) => makeTabStop(target.closest("tr").key) });
  const [remark, bulk] = [h("div"), h("div.bulk", { role: "group", "aria-label": "Selected pages" })];
  const [total, chosenCount] = [h("span.hint", { role: "status" }), h("b", { role: "status" })];
  const everyRow = h("input", { type: "checkbox", "aria-label": "Select the pages shown", onchange: chooseShown });
  const headings = COLUMNS.map((name) => h("th", { scope: "col", class: name === "Value" && "value" }, name));
  const head = h("thead", h("tr", h("th.choose", h("label", everyRow)), headings));
  const table = h("table.jobs", { "aria-describedby": "row-keys" }, head, rows);
  const keys = h(
    "p.key-hint",
    { id: "row-keys" },
    "↑ and ↓ move between pages.",
    forEditors(h("span", " Space ticks a box.")),
  );
  const more = button("Show more", extend);
  const everyMatch = button("Select all that match", chooseAllThatMatch, "link");
  moveByArrows(table, (focused) => (focused.matches("input") ? "input" : ".name > a:first-child"));

  /**
   * @param {number} wanted
   * @param {any} from
   * @returns {Promise<{items: Job[], cursor: string | null}>}
   */
  function read(wanted, from, order = filters.sort) {
    const { search, tag, status } = filters;
    const fields = { search: search.trim() || null, tag: tag.trim() || null, order: order || "address" };
    if (status) Object.assign(fields, status === "trouble" ? { trouble: true } : { status });
    const onProgress = (/** @type {number} */ done) => {
      if (wanted > MAX_REFRESHED) total.textContent = `Reading… ${count(done, "page")}`;
    };
    return readPages("list_pages", fields, { wanted, cursor: from, signal: nextSignal(), onProgress });
  }

  /**
   * @param {Job[]} items
   * @param {string | null} next
   */
  function show(items, next) {
    // A change that comes between two requests moves its job up, and so another job down into the next answer.
    [jobs, cursor] = [[...new Map(items.map((job) => [job.id, job])).values()], next];
    chosen.keepToShown(jobs, Boolean(cursor));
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
    chooseNone();
    try {
      await load();
    } catch (/** @type {any} */ error) {
      if (error.name === "AbortError") return;
      table.hidden = more.hidden = true;
      fill(remark, notice("bad", plainWords(error.message), " ", button("Try again", refilter, "link")));
    }
  }

  /**
   * @param {Job[]} some
   * @param {boolean} isChosen
   */
  function choose(some, isChosen) {
    chosen.set(some, isChosen);
    drawChoice();
  }

  function chooseNone() {
    choose(chosen.jobs, false);
  }

  function chooseShown() {
    everyRow.checked ? choose(jobs, true) : chooseNone();
  }

  async function chooseAllThatMatch() {
    chosen.setAll((await read(Infinity, null, "")).items);
    show(jobs, cursor);
  }

  /** @param {any} click */
  function chooseRow({ target, shiftKey }) {
    const index = [...rows.children].indexOf(target.closest("tr"));
    const last = jobs.findIndex(({ id }) => id === memory.lastChosen);
    const other = shiftKey && last >= 0 ? last : index;
    memory.lastChosen = jobs[index].id;
    choose(jobs.slice(Math.min(index, other), Math.max(index, other) + 1), target.checked);
  }

  /** @param {string} name */
  async function actOnChosen(name) {
    const { offerBulkAction } = await loadModule("bulk");
    if (chosen.unseenCount) {
      chosen.keepUnseenAmong((await read(Infinity, null, "")).items);
      draw();
    }
    if (!chosen.size) return toast("The selected pages are no longer in this list.", "bad");
    await offerBulkAction(name, chosen.jobs, signal, async (/** @type {Job[]} */ done) => {
      choose(done, false);
      if (!signal.aborted) await load();
    });
  }

  /**
   * The rows are one stop for Tab, so that what follows a long list is near.
   * @param {string} id
   */
  function makeTabStop(id) {
    memory.current = id;
    const all = [...rows.children];
    const current = all.find((row) => row.key === id) ?? all[0];
    for (const row of all) {
      for (const control of row.querySelectorAll("input, a")) control.tabIndex = row === current ? 0 : -1;
      row.querySelector("input").toggleAttribute("data-takes-focus", row === current);
    }
  }

  function drawChoice() {
    for (const row of rows.children) row.querySelector("input").checked = chosen.has(row.key);
    everyRow.checked = chosen.size > 0 && jobs.every((job) => chosen.has(job.id));
    everyRow.indeterminate = chosen.size > 0 && !everyRow.checked;
    const unseen = chosen.unseenCount ? `, ${chosen.unseenCount.toLocaleString()} of them further down` : "";
    chosenCount.textContent = `${chosen.size.toLocaleString()} selected${unseen}`;
    everyMatch.hidden = cursor ? chosen.unseenCount > 0 : chosen.size >= jobs.length;
    bulk.hidden = !chosen.size;
  }

  function draw() {
    const partsOf = partsAmong(jobs.map(titleOf));
    const addressOf = partsAmong(jobs.map(({ url }) => address(url)));
    const items = jobs.map((job) => {
      const [where, hasName] = [addressOf(address(job.url)), job.name ?? job.title];
      return { id: job.id, job, name: hasName ? partsOf(titleOf(job)) : where, where: hasName ? where : null };
    });
    const stateOf = (/** @type {Row} */ row) => [
      row.name,
      row.where,
      { ...row.job, staleness_seconds: 0 },
      healthOf(row.job).label,
    ];
    reconcile(rows, items, (/** @type {Row} */ row) => rowView(row, chooseRow), stateOf);
    makeTabStop(memory.current);
    table.classList.toggle(
      "has-values",
      jobs.some(({ value }) => value),
    );
    table.hidden = !jobs.length;
    more.hidden = !cursor;
    const frozen = jobs.length > MAX_REFRESHED ? ". A list this long is not kept up to date." : "";
    total.textContent = (cursor ? "The first " : "") + count(jobs.length, "page") + frozen;
    reconcile(remark, table.hidden ? [filters] : [], nothingView);
    drawChoice();
  }

  await load();
  keepFresh(signal, async () => jobs.length <= MAX_REFRESHED && load());
  const actions = BULK_ACTIONS.map((name) => button(name, () => actOnChosen(name)));
  fill(bulk, h("div.actions", chosenCount, everyMatch), h("div.actions", actions));
  const search = { type: "search", placeholder: "Name, address or tag", maxlength: 200, "aria-keyshortcuts": "/" };
  const boxes = [filterBox(filters, "search", "Search", search), tagFilter(filters)];
  const menus = [filterMenu(filters, "sort", "Order", ORDERS), statusFilter(filters)];
  const results = h("div", h("div.card.flush", table, keys, remark), h("div.actions.foot", total, more), bulk);
  return [
    h("header.title", h("h1", "Pages"), link("#/new", "Watch a page", "button primary")),
    toolbar(filters, { results, apply: refilter, signal }, boxes, menus),
    results,
  ];
}

/** @param {Record<string, string>} filters */
function statusFilter(filters) {
  const statuses = Object.entries(STATUSES).map(([value, label]) =>
    h("label", h("input", { type: "radio", name: "status", value, checked: filters.status === value }), label),
  );
  return h("div.segments", { role: "radiogroup", "aria-label": "Status" }, statuses);
}

/** @param {Record<string, string>} filters */
function nothingView({ search, tag, status }) {
  if (!(search || tag || status)) return empty(h("h2", "No pages yet"), "The pages that you watch will appear here.");
  const clear = button("Clear the filters", clearFilters);
  return empty(h("h2", "No page matches"), "Search looks in names, titles, addresses and tags.", clear);
}

/** @param {Job["value"]} value */
function valueView(value) {
  if (!value) return null;
  const words = value.text ?? amount(value.number, value.currency);
  return [h("bdi", words), value.out_of_stock && h("small", "Out of stock")];
}

/**
 * @param {Row} row
 * @param {(click: MouseEvent) => void} onclick
 */
function rowView({ job, name, where }, onclick) {
  const { text: trouble, tone } = healthOf(job);
  const changed = job.last_change_at && (Date.now() - job.last_change_at < DAY_MS ? "changed recent" : "changed");
  return h(
    "tr",
    h(
      "td.choose",
      h(
        "label",
        h("input", {
          type: "checkbox",
          "aria-label": `Select ${job.name ?? [job.title, address(job.url)].filter(Boolean).join(", ")}`,
          onclick,
        }),
      ),
    ),
    h(
      "td.page",
      h(
        "div.name",
        h("a", { href: `#/jobs/${job.id}`, "aria-label": titleOf(job) }, partsView(name)),
        job.tags?.map(tagLink),
      ),
      where && h("div.hint", partsView(where)),
      trouble && h(`div.error.clip.${tone}`, { title: plainWords(trouble) }, plainWords(trouble)),
    ),
    h("td.value", valueView(job.value)),
    h("td", healthBadge(job)),
    h("td.time", { class: changed }, job.last_change_at ? when(job.last_change_at) : "No change yet"),
    h("td.time.checked", job.last_check_at ? when(job.last_check_at) : "Not yet"),
    h("td.time.clip", { title: scheduleWords(job) }, scheduleWords(job)),
  );
}
