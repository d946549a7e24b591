// The home screen: what needs attention, and then what changed on all pages, newest first.

import { readPages, watch } from "./api.js";
import { eventView } from "./event.js";
import { filterBox, filterMenu, filtersIn, tagFilter, toolbar } from "./filters.js";
import { plainWords } from "./messages.js";
import { clearFilters, memoryOfPlace } from "./places.js";
import { act, badge, button, empty, fill, h, keepFresh, latestOnly, link, notice, outsideLink } from "./ui.js";
import { reconcile } from "./ui.js";
import { isRead, mark, markAllThrough } from "./unread.js";
import { day, DAY_MS, titleOf, troublesOf } from "./wording.js";

const PAGE = 30;
/** A longer list is no longer refreshed, since each refresh reads all of it. */
const MAX_REFRESHED = 150;
const TROUBLES_SHOWN = 4;
const PERIODS = { "": "Any time", 1: "Today", 7: "Last 7 days", 30: "Last 30 days", dates: "Between dates" };
const STARTS = [
  ["text", "A pricing page to Slack", "Hear when a competitor changes a plan.", "&schedule=3600"],
  ["price", "A price drop", "Name your price and wait for it.", "&schedule=21600"],
  ["items", "New posts on a job board", "Only what was added, never what went.", "&schedule=3600"],
  ["text", "A terms page, with history", "Keep every version for ten years.", "&schedule=86400&keep=3650"],
];

export default async function inboxView({ query, signal }) {
  const filters = filtersIn(query, ["tag", "period", "from", "to"]);
  const isFiltered = () => Boolean(filters.tag.trim() || filters.period);
  const memory = memoryOfPlace();
  const [troubles, nothing, unread] = [h("div"), h("div"), h("span.hint", { role: "status" })];
  const markAll = button("Mark all as read", markShown, "quiet");
  const shared = { filters, signal, refresh, onDraw: drawState };
  const alerts = new EventList({ ...shared, memory: (memory.alerts ??= {}), hasUnreadMarks: true });
  const quiet = new EventList({ ...shared, memory: (memory.quiet ??= {}), types: ["watch.suppressed"] });
  const noQuiet = h("p.hint", "There are none.");
  const quietFold = h(
    "details.quiet-changes",
    { open: memory.showsQuiet ?? false, ontoggle: toggleQuiet },
    h("summary", "Quiet changes ", h("small", "Differences that were taken for noise, or held back by a filter")),
    quiet.nodes,
    noQuiet,
  );
  const results = h("div", quietFold, h("div.inbox", alerts.nodes, nothing));
  const nextSignal = latestOnly(signal);

  function refresh() {
    const fields = { trouble: true, tag: filters.tag.trim() || null, limit: TROUBLES_SHOWN };
    const trouble = watch("list", fields, nextSignal());
    return Promise.all([trouble.then(drawTroubles), alerts.load(), quietFold.open && quiet.load()]);
  }

  function refilter() {
    dates.hidden = filters.period !== "dates";
    alerts.memory.wanted = quiet.memory.wanted = PAGE;
    return refresh().catch(showFailure);
  }

  function showFailure(error) {
    if (error.name === "AbortError") return;
    fill(nothing, notice("bad", plainWords(error.message), " ", button("Try again", refilter, "link")));
  }

  function toggleQuiet() {
    memory.showsQuiet = quietFold.open;
    if (quietFold.open) act(quietFold.firstChild, () => quiet.load(), showFailure);
  }

  function markShown() {
    if (results.inert) return;
    if (isFiltered()) mark(alerts.events, true);
    else markAllThrough(alerts.events, Boolean(alerts.cursor));
    alerts.drawMarks();
  }

  function drawTroubles({ jobs, next_cursor: hasMore }) {
    const states = jobs.map((job) => ({ id: job.id, title: titleOf(job), ...troublesOf(job)[0] }));
    const shown = states.filter(({ text }) => text);
    reconcile(troubles, shown.length ? [shown] : [], () => troublesView(shown, hasMore, filters.tag));
  }

  function drawState() {
    const count = alerts.events.filter((event) => !isRead(event)).length;
    const mayBeMore = alerts.cursor && !isRead(alerts.events.at(-1));
    unread.textContent = count ? `${count}${mayBeMore ? "+" : ""} unread` : "";
    markAll.textContent = isFiltered() ? "Mark these as read" : "Mark all as read";
    markAll.hidden = !count;
    noQuiet.hidden = !quiet.isLoaded || quiet.events.length > 0;
    fill(nothing, !alerts.events.length && nothingView(isFiltered()));
  }

  await refresh();
  if (!alerts.events.length && !(await watch("list", { limit: 1 }, signal)).jobs.length) return [welcome()];
  keepFresh(signal, async () => alerts.events.length <= MAX_REFRESHED && refresh());
  const dates = h(
    "div.dates",
    { hidden: filters.period !== "dates" },
    filterBox(filters, "from", "From", { type: "date" }),
    "to",
    filterBox(filters, "to", "To", { type: "date" }),
  );
  const period = filterMenu(filters, "period", "Date", PERIODS);
  return [
    h("header.title", h("div.headline", h("h1", "Inbox"), unread), link("#/new", "Watch a page", "button primary")),
    troubles,
    toolbar(filters, { results, apply: refilter, signal }, tagFilter(filters), period, dates, markAll),
    results,
  ];
}

/** The events of all jobs that pass the filters, under a heading for each day. */
class EventList {
  events = [];
  cursor = null;
  isLoaded = false;
  #list = h("div.card.flush.events");
  #more = button("Show older", () => this.#extend());
  #jobs = new Map();

  constructor(options) {
    Object.assign(this, options, { nextSignal: latestOnly(options.signal) });
    this.memory.opened ??= new Set();
    this.#list.hidden = this.#more.hidden = true;
    this.nodes = [this.#list, h("div.actions.foot", this.#more)];
  }

  async load() {
    this.#jobs.clear();
    const { items, cursor } = await this.#read(this.memory.wanted ?? PAGE, null);
    this.#show(items, cursor);
  }

  drawMarks() {
    for (const node of this.#list.children) {
      if (!node.event || !this.hasUnreadMarks) continue;
      node.classList.toggle("unread", !isRead(node.event));
      node.firstChild.ariaDescription = isRead(node.event) ? null : "Unread";
    }
    this.onDraw();
  }

  #read(wanted, cursor) {
    const fields = { ...timeRange(this.filters), tag: this.filters.tag.trim() || null, types: this.types };
    return readPages("activity", fields, { wanted, cursor, signal: this.nextSignal() });
  }

  async #extend() {
    const last = this.#list.lastElementChild;
    const { items, cursor } = await this.#read(PAGE, this.cursor);
    this.#show([...this.events, ...items], cursor);
    this.memory.wanted = this.events.length;
    last.querySelector("summary").focus({ preventScroll: true });
  }

  #show(events, cursor) {
    Object.assign(this, { events, cursor, isLoaded: true });
    const rows = events.flatMap((event, index) => {
      const heading = dayWords(event.checked_at);
      return index && heading === dayWords(events[index - 1].checked_at) ? [event] : [{ heading }, event];
    });
    const stateOf = ({ heading, job_id: job, id }) => heading ?? [job, id];
    reconcile(this.#list, rows, (row) => (row.heading ? h("h2.day", row.heading) : this.#draw(row)), stateOf);
    this.#list.hidden = !events.length;
    this.#more.hidden = !cursor;
    this.drawMarks();
  }

  #draw(event) {
    const name = `${event.job_id} ${event.id}`;
    const setRead = (read) => {
      if (this.hasUnreadMarks && isRead(event) !== read) mark([event], read);
      this.drawMarks();
    };
    const markUnread = () => {
      node.open = false;
      node.firstChild.focus();
      setRead(false);
    };
    const node = eventView(event, {
      named: true,
      job: () => this.#job(event.job_id),
      refresh: this.refresh,
      open: this.memory.opened.has(name),
      onToggle: (open) => {
        this.memory.opened[open ? "add" : "delete"](name);
        if (open) setRead(true);
      },
      footer: [
        outsideLink(event.url, "Visit the page"),
        link(`#/jobs/${event.job_id}`, "History and settings"),
        this.hasUnreadMarks && button("Mark as unread", markUnread, "link"),
      ],
    });
    return Object.assign(node, { event });
  }

  async #job(id) {
    if (!this.#jobs.has(id)) this.#jobs.set(id, (await watch("get", { job_id: id }, this.signal)).jobs[0]);
    return this.#jobs.get(id);
  }
}

/** Days begin and end at the browser's own midnight. */
function timeRange({ period, from, to }) {
  const midnight = (date, daysLater) => {
    const start = new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater);
    return start.getFullYear() > 1970 && start.getFullYear() < 9999 ? start.toISOString() : null;
  };
  if (period !== "dates") return period ? { since: midnight(new Date(), 1 - period) } : {};
  const [first, last] = from && to && from > to ? [to, from] : [from, to];
  return { since: midnight(new Date(`${first}T00:00`), 0), until: midnight(new Date(`${last}T00:00`), 1) };
}

function dayWords(at) {
  return { [day(Date.now())]: "Today", [day(Date.now() - DAY_MS)]: "Yesterday" }[day(at)] ?? day(at);
}

function troublesView(troubles, hasMore, tag) {
  const rows = troubles.map(({ id, title, tone, label, text }) =>
    h("li", link(`#/jobs/${id}`, title, "name clip"), badge(tone, label), h("span.what", plainWords(text))),
  );
  const all = hasMore && link(`#/jobs?${new URLSearchParams({ status: "trouble", tag })}`, "See all");
  const header = h("header", h("h2", "Needs attention"), all);
  return h("section.card.flush.troubles", { "aria-label": "Needs attention" }, header, h("ul", rows));
}

function nothingView(isFiltered) {
  if (isFiltered) {
    return empty(h("h2", "No change matches"), "Try another tag or date.", button("Clear the filters", clearFilters));
  }
  const pages = link("#/jobs", "See the pages", "button");
  return empty(h("h2", "Nothing has changed yet"), "Each change to any of your pages will appear here.", pages);
}

function welcome() {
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
