// @ts-check
// The home screen: what needs attention, and then what changed on all pages, newest first.

import { assist, signedIn, watch } from "./api.js";
import { briefButton } from "./brief.js";
import { EventList } from "./event-list.js";
import { filterBox, filterMenu, filtersIn, tagFilter, toolbar } from "./filters.js";
import { plainWords } from "./messages.js";
import { partsAmong, partsView, wholeText } from "./names.js";
import { clearFilters, memoryOfPlace } from "./places.js";
import { act, badge, button, empty, fill, h, keepFresh, latestOnly, link, notice, reconcile } from "./ui.js";
import { ReadMarks } from "./unread.js";
import { address, count, titleOf, troublesOf } from "./wording.js";

const SHOWN = { "": "Read and unread", unread: "Unread only" };
const HANDLED = { "": "Handled or not", no: "Hide handled", yes: "Handled only" };
const PERIODS = { "": "Any time", 1: "Today", 7: "Last 7 days", 30: "Last 30 days", dates: "Between dates" };
const STARTS = [
  ["text", "A pricing page to Slack", "Hear when a competitor changes a plan.", "&schedule=3600"],
  ["price", "A price drop", "Name your price and wait for it.", "&schedule=21600"],
  ["items", "New posts on a job board", "Only what was added, never what went.", "&schedule=3600"],
  ["text", "A terms page, with history", "Keep every version for ten years.", "&schedule=86400&keep=3650"],
];

/** @typedef {{jobs: any[], total: number, failing: number}} Attention */

/** @param {{query: URLSearchParams, signal: AbortSignal}} route */
export default async function inboxView({ query, signal }) {
  const filters = filtersIn(query, ["search", "tag", "period", "from", "to", "show", "handled"]);
  const isFiltered = () => Boolean(filters.tag.trim() || filters.period);
  const scope = () => ({ ...timeRange(filters), tag: filters.tag.trim() || null });
  const words = () => (/[^\s"“”]/.test(filters.search) ? filters.search.trim() : null);
  const narrowed = () => ({ ...scope(), query: words(), handled: filters.handled ? filters.handled === "yes" : null });
  const memory = memoryOfPlace();
  memory.alerts ??= {};
  memory.quiet ??= {};
  memory.showsQuiet ??= false;
  const [troubles, nothing, failure] = [h("div"), h("div"), h("div.failure")];
  const markAll = button("Mark all as read", markAllRead, "quiet");
  const marks = new ReadMarks(scope, drawState);
  const shared = { signal, refresh, onDraw: drawState };
  const alertsQuery = () => ({ ...narrowed(), show: filters.show === "unread" ? "unread" : "alerts" });
  const alerts = new EventList({ ...shared, memory: memory.alerts, query: alertsQuery, marks });
  const quiet = new EventList({ ...shared, memory: memory.quiet, query: () => ({ ...narrowed(), show: "quiet" }) });
  const noQuiet = h("p.hint", "There are none.");
  const quietFold = h(
    "details.quiet-changes",
    { open: memory.showsQuiet, ontoggle: toggleQuiet },
    h("summary", "Quiet changes ", h("small", "Differences that were taken for noise, or held back by a filter")),
    quiet.nodes,
    noQuiet,
  );
  const lists = h("div", quietFold, h("div.inbox", alerts.nodes, nothing));
  const results = h("div", failure, lists);
  const nextSignal = latestOnly(signal);

  async function refresh() {
    const turn = /** @type {any} */ (nextSignal());
    await marks.settle();
    turn.throwIfAborted();
    const attention = assist("attention", { tag: scope().tag }, turn).then(drawTroubles);
    await Promise.all([attention, marks.recount(turn), alerts.load(), quietFold.open && quiet.load()]);
    fill(failure);
    lists.hidden = false;
    drawState();
  }

  function refilter() {
    dates.hidden = filters.period !== "dates";
    return refresh().catch(showFailure);
  }

  /**
   * What is still there would answer other filters than those on the screen.
   * @param {any} error
   */
  function showFailure(error) {
    if (error.name === "AbortError") return;
    lists.hidden = markAll.hidden = true;
    fill(failure, notice("bad", plainWords(error.message), " ", button("Try again", refilter, "link")));
  }

  function toggleQuiet() {
    // A fold that starts open is toggled too, and a second request would end the first.
    if (quietFold.open === memory.showsQuiet) return;
    memory.showsQuiet = quietFold.open;
    if (quietFold.open) act(quietFold.firstChild, () => quiet.load(), showFailure);
  }

  async function markAllRead() {
    if (!results.inert) await marks.readAll(alerts.events, alerts.knownBefore);
  }

  /** @param {Attention} attention */
  function drawTroubles({ jobs, total, failing }) {
    const rows = jobs.map((job) => ({ id: job.id, url: job.url, title: titleOf(job), ...troublesOf(job)[0] }));
    const state = { id: "troubles", rows: rows.filter(({ text }) => text), total, failing, tag: filters.tag };
    reconcile(troubles, state.rows.length ? [state] : [], troublesView);
  }

  function drawState() {
    alerts.drawMarks();
    markAll.textContent = isFiltered() ? "Mark these as read" : "Mark all as read";
    // Marks are set by tag and time, so this would also mark what these filters hide.
    const isSifted = Boolean(words()) || filters.handled === "yes";
    markAll.hidden = !marks.count || lists.hidden || isSifted;
    noQuiet.hidden = !quiet.isLoaded || quiet.events.length > 0 || quiet.hasMore;
    const unsifted = isFiltered() ? "filtered" : filters.show || (filters.handled && "handled");
    const why = words() ? (alerts.hasMore ? "searching" : "searched") : isSifted ? "filtered" : unsifted;
    reconcile(nothing, alerts.events.length ? [] : [why], nothingView);
  }

  await refresh();
  const hasPages = async () => (await watch("list", { limit: 1 }, /** @type {any} */ (signal))).jobs.length > 0;
  if (!alerts.events.length && !(await hasPages())) return [welcome()];
  keepFresh(signal, refresh);
  const dates = h(
    "div.dates",
    { hidden: filters.period !== "dates" },
    filterBox(filters, "from", "From", { type: "date" }),
    "to",
    filterBox(filters, "to", "To", { type: "date" }),
  );
  const search = { type: "search", placeholder: "Words in a change", maxlength: 200, "aria-keyshortcuts": "/" };
  const boxes = [filterBox(filters, "search", "Search", search), tagFilter(filters)];
  const menus = [
    filterMenu(filters, "period", "Date", PERIODS),
    dates,
    filterMenu(filters, "show", "Show", SHOWN),
    filterMenu(filters, "handled", "Handled", HANDLED),
  ];
  return [
    h("header.title", h("div.headline", h("h1", "Inbox"), marks.node), link("#/new", "Watch a page", "button primary")),
    troubles,
    toolbar(filters, { results, apply: refilter, signal }, boxes, menus, briefButton(scope), markAll),
    results,
  ];
}

/**
 * Days begin and end at the browser's own midnight.
 * @param {Record<string, string>} filters
 */
function timeRange({ period, from, to }) {
  /** @type {(date: Date, daysLater: number) => string | null} */
  const midnight = (date, daysLater) => {
    const start = new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater);
    return start.getFullYear() > 1970 && start.getFullYear() < 9999 ? start.toISOString() : null;
  };
  if (period !== "dates") return period ? { since: midnight(new Date(), 1 - Number(period)) } : {};
  const [first, last] = from && to && from > to ? [to, from] : [from, to];
  return { since: midnight(new Date(`${first}T00:00`), 0), until: midnight(new Date(`${last}T00:00`), 1) };
}

/** @param {{rows: Record<string, string>[], total: number, failing: number, tag: string}} attention */
function troublesView({ rows, total, failing, tag }) {
  const partsOf = partsAmong(rows.map(({ title }) => title));
  const addressOf = partsAmong(rows.map(({ url }) => address(url)));
  const items = rows.map(({ id, url, title, tone, label, text }) => {
    const hasTwin = rows.some((other) => other.title === title && other.url !== url);
    const lines = [partsOf(title), ...(hasTwin ? [addressOf(address(url))] : [])];
    const name = h(
      "a.name",
      { href: `#/jobs/${id}`, "aria-label": lines.map(wholeText).join(", ") },
      lines.map(partsView),
    );
    return h("li", name, badge(tone, label), h("span.what", plainWords(text)));
  });
  const words = count(total, "page") + (failing && failing < total ? `, ${failing.toLocaleString()} failing` : "");
  const all = total > rows.length && link(`#/jobs?${new URLSearchParams({ status: "trouble", tag })}`, "See all");
  const header = h("header", h("h2", "Needs attention"), h("span", words), all);
  return h("section.card.flush.troubles", { "aria-label": "Needs attention" }, header, h("ul", items));
}

/** @param {string} why */
function nothingView(why) {
  if (why === "unread") {
    return empty(h("h2", "Nothing is unread"), "You have seen every change.", button("Show them all", clearFilters));
  }
  if (why === "handled") {
    return empty(h("h2", "Nothing is left"), "No change waits to be handled.", button("Show them all", clearFilters));
  }
  if (why === "searching" || why === "searched") {
    const title = why === "searching" ? "No match so far" : "No change matches";
    const text = "Search looks for all of the words in the lines that changed, and in notes.";
    return empty(h("h2", title), text, button("Clear the filters", clearFilters));
  }
  if (why === "filtered") {
    return empty(h("h2", "No change matches"), "Try other filters.", button("Clear the filters", clearFilters));
  }
  const pages = link("#/jobs", "See the pages", "button");
  return empty(h("h2", "Nothing has changed yet"), "Each change to any of your pages will appear here.", pages);
}

function welcome() {
  if (signedIn.role === "viewer") {
    return empty(h("h1", "No pages yet"), "Once an editor has added some, their changes will appear here.");
  }
  const starts = STARTS.map(([kind, title, text, rest]) =>
    link(`#/new?kind=${kind}${rest}`, [h("b", title), text], "card"),
  );
  const page = empty(
    h("h1", "Watch your first page"),
    "pagewatch checks a page on your schedule, and tells you when something that matters has changed.",
    link("#/new", "Watch a page", "button primary"),
  );
  return h("div.welcome", page, h("div.starts", starts));
}
