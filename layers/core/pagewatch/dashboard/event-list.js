// @ts-check
// The events of all jobs that pass the inbox's filters, under a heading for each day.

import { assist, watch } from "./api.js";
import { eventView, hasFailed } from "./event.js";
import { moveByArrows } from "./keyboard.js";
import { plainWords } from "./messages.js";
import { partsAmong, partsView } from "./names.js";
import { button, h, latestOnly, link, outsideLink, reconcile, toast } from "./ui.js";
import { address, day, DAY_MS, moment, titleOf } from "./wording.js";

const PAGE = 30;
/** A refresh reads at most this many of the newest events again. Older ones stay as they are shown. */
const MAX_REFRESHED = 150;
const LARGEST_PAGE = 200;

/**
 * @typedef {object} InboxEvent
 * @property {string} id
 * @property {string} job_id
 * @property {string} position Sorts by time.
 * @property {string} checked_at
 * @property {string} url
 * @property {string} [name]
 * @property {string} [title]
 * @property {boolean} unread
 * @property {any[]} deliveries
 * @property {import("./review.js").Review} [review]
 *
 * @typedef {object} Options
 * @property {() => {show: string, query: string | null, handled: boolean | null}} query
 * @property {{wanted?: number, opened?: Set<string>}} memory What outlasts a visit to another screen.
 * @property {AbortSignal} signal
 * @property {() => Promise<unknown>} refresh Loads the whole inbox again.
 * @property {() => void} onDraw
 * @property {import("./unread.js").ReadMarks} [marks]
 */

export class EventList {
  /** @type {InboxEvent[]} */
  events = [];
  isLoaded = false;
  /** @type {string | undefined} */
  #cursor;
  /** No event that is listed later will come before this position. */
  #settled = "";
  /** The query that the events answer. */
  #answered = "";
  #list = h("div.card.flush.events", { hidden: true });
  #more = button("Show older", () => this.#extend());
  #reached = h("span.hint", { role: "status" });
  /** @type {Map<string, object>} */
  #jobs = new Map();
  #options;
  #opened;
  #nextSignal;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.#opened = options.memory.opened ??= new Set();
    this.#nextSignal = latestOnly(options.signal);
    this.#more.hidden = true;
    this.nodes = [this.#list, h("div.actions.foot", this.#more, this.#reached)];
    moveByArrows(this.#list, (focused) =>
      focused.matches(".event:not([open]) > summary") ? ".event > summary" : null,
    );
  }

  /** What comes before this position is shown, is behind "Show older", or will never come. */
  get knownBefore() {
    return this.#cursor && this.#cursor > this.#settled ? this.#cursor : this.#settled;
  }

  get hasMore() {
    return Boolean(this.#cursor);
  }

  async load() {
    const query = this.#options.query();
    const isSame = this.#answered === JSON.stringify(query);
    const passes = (/** @type {InboxEvent} */ { review }) => query.handled !== !review?.handled;
    const shown = isSame ? this.events.filter(passes) : [];
    if (isSame && query.query) {
      // A search may read the whole history, which is too much for each refresh.
      this.#nextSignal();
      return this.#show(shown, this.#cursor);
    }
    const wanted = this.isLoaded ? Math.min(shown.length, MAX_REFRESHED) : (this.#options.memory.wanted ?? 0);
    const { events, cursor, settled } = await this.#read(Math.max(wanted, PAGE));
    const fresh = new Set(events.map(({ position }) => position));
    // Nothing is taken from under the reader: neither what new events push down, nor what has just been read.
    const meets = Boolean(cursor) && shown[0]?.position >= (cursor ?? "");
    const isOlder = (/** @type {InboxEvent} */ event) => event.position < (cursor ?? "");
    const older = meets ? shown.filter(isOlder) : [];
    const justRead = query.show === "unread" ? shown.filter((one) => !isOlder(one) && !fresh.has(one.position)) : [];
    for (const event of justRead) event.unread = false;
    const all = [...events, ...justRead, ...older].sort((one, other) => (one.position < other.position ? 1 : -1));
    this.#jobs.clear();
    this.#answered = JSON.stringify(query);
    this.#settled = settled;
    this.#show(all, older.length ? this.#cursor : cursor);
  }

  drawMarks() {
    for (const [node, event] of this.#rows()) {
      const isUnread = this.#options.marks?.isUnread(event) ?? false;
      node.classList.toggle("unread", isUnread);
      node.firstChild.ariaDescription = isUnread ? "Unread" : null;
    }
  }

  /** @returns {[any, InboxEvent][]} */
  #rows() {
    return [...this.#list.querySelectorAll(":scope > .event")].map((node, index) => [node, this.events[index]]);
  }

  /**
   * A slow search answers with a short page and a cursor. A search for words goes on only if the user asks.
   * @param {number} wanted
   * @param {string} [cursor]
   */
  async #read(wanted, cursor) {
    const [query, signal] = [this.#options.query(), /** @type {any} */ (this.#nextSignal())];
    /** @type {InboxEvent[]} */
    const events = [];
    let settled = "";
    do {
      const limit = Math.min(wanted - events.length, LARGEST_PAGE);
      const answer = await assist("inbox", { ...query, limit, cursor }, signal);
      events.push(...answer.events);
      cursor = answer.next_cursor;
      settled ||= answer.settled;
    } while (cursor && events.length < wanted && !query.query);
    return { events, cursor, settled };
  }

  async #extend() {
    const first = this.events.length;
    const { events, cursor } = await this.#read(PAGE, this.#cursor);
    this.#show([...this.events, ...events], cursor);
    this.#rows()[first]?.[0].firstChild.focus({ preventScroll: true });
  }

  /**
   * @param {InboxEvent[]} events
   * @param {string | undefined} cursor
   */
  #show(events, cursor) {
    this.events = events;
    this.#cursor = cursor;
    this.isLoaded = true;
    this.#options.memory.wanted = events.length;
    const rows = events.flatMap((event, index) => {
      const heading = dayWords(event.checked_at);
      return index && heading === dayWords(events[index - 1].checked_at) ? [event] : [{ heading }, event];
    });
    const draw = (/** @type {any} */ row) => (row.heading ? h("h2.day", row.heading) : this.#draw(row));
    reconcile(this.#list, rows, draw, (row) => row.heading ?? [row.position, row.deliveries.some(hasFailed)]);
    this.#list.hidden = !events.length;
    this.#more.hidden = !cursor;
    const isSearch = Boolean(this.#options.query().query);
    this.#more.textContent = isSearch ? "Search further back" : "Show older";
    this.#reached.textContent = isSearch && cursor ? `Searched back to ${moment(Number.parseInt(cursor, 10))}.` : "";
    for (const [node, event] of this.#rows()) node.review.show(event);
    this.#drawNames();
    this.drawMarks();
    this.#options.onDraw();
  }

  /** Apart from the rest of a row, since a job's new name or a new neighbour must not redraw an open change. */
  #drawNames() {
    const partsOf = partsAmong(this.events.map(titleOf));
    const addressOf = partsAmong(this.events.map(({ url }) => address(url)));
    for (const [node, event] of this.#rows()) {
      // Many pages have the same title, such as one product in several shops.
      const where = event.title && !event.name ? [addressOf(address(event.url))] : [];
      const lines = [event.name || event.title ? partsOf(titleOf(event)) : addressOf(titleOf(event)), ...where];
      reconcile(node.querySelector(".name"), lines, partsView, (parts) => [parts, parts === lines[0]]);
    }
  }

  /** @param {InboxEvent} event */
  #draw(event) {
    const { marks, refresh } = this.#options;
    const setUnread = async (/** @type {boolean} */ unread) => {
      const current = this.events.find(({ position }) => position === event.position);
      if (current) await marks?.set(current, unread);
    };
    const markUnread = () => {
      node.open = false;
      node.firstChild.focus();
      return setUnread(true);
    };
    const onToggle = (/** @type {boolean} */ open) => {
      this.#opened[open ? "add" : "delete"](event.position);
      if (open) setUnread(false).catch((error) => toast(`It is still unread. ${plainWords(error.message)}`, "bad"));
    };
    const footer = [
      outsideLink(event.url, "Visit the page"),
      link(`#/jobs/${event.job_id}`, "History and settings"),
      marks && button("Mark as unread", markUnread, "link"),
    ];
    const [job, open] = [() => this.#job(event.job_id), this.#opened.has(event.position)];
    /** @type {any} */
    const node = eventView(event, { named: true, asks: false, job, refresh, open, onToggle, footer });
    return node;
  }

  /** @param {string} id */
  async #job(id) {
    const signal = /** @type {any} */ (this.#options.signal);
    if (!this.#jobs.has(id)) this.#jobs.set(id, (await watch("get", { job_id: id }, signal)).jobs[0]);
    return this.#jobs.get(id);
  }
}

/** @param {string} at */
function dayWords(at) {
  return { [day(Date.now())]: "Today", [day(Date.now() - DAY_MS)]: "Yesterday" }[day(at)] ?? day(at);
}
