// @ts-check
// What a job's screens share: the job and its history, kept up to date while a check or a delivery is under way.

import { assist, watch } from "./api.js";
import { button } from "./ui.js";

/**
 * A job as the API gives it, with each of its settings.
 * @typedef {{id: string, url: string, status: string, site?: object, error?: string, last_check_at?: number,
 *   staleness_seconds?: number, site_pages?: number, round_checked?: number, round_expected?: number,
 * } & Record<string, any>} Job
 */
/**
 * @typedef {{id: string, type: string, before?: string, after?: string, diff_summary?: string,
 *   deliveries: {status: string}[]} & Record<string, any>} JobEvent
 */

const TYPES = ["changed", "suppressed", "error", "cleared", "failing", "recovered", "undelivered", "test"];
const HISTORY = { limit: 50, types: TYPES.map((type) => `watch.${type}`) };
/** The dashboard has its own form of these actions, which gives each diff as rows. */
const WITH_ROWS = ["history", "compare"];
const DELIVERY_WAITS_MS = [500, 1000, 2000, 4000, 8000];
const CHECK_WAITS_MS = [300, 500, 700, 1000, 1000, 1000, 1500, 1500, 2000];
/** A check that is later than this is not about to be made. */
const LONGEST_START_SECONDS = 120;

/**
 * Whether a check or a round is running, or is about to.
 * @param {Job} job
 */
export function isBeingChecked({ staleness_seconds: late, round_checked: checked, error }) {
  if (late == null) return false;
  return (checked != null && !error) || (late >= 0 && late < LONGEST_START_SECONDS);
}

/**
 * Changes when a check ends, or a round of a page's linked documents.
 * @param {Job} job
 */
export const stampOf = (job) =>
  job.documents && !job.site
    ? `${job.last_check_at} ${job.last_change_at} ${job.round_checked == null}`
    : job.last_check_at;

/** The job and as much of its history as has been asked for, newest first. */
export class JobPage {
  /** @type {JobEvent[]} */
  events = [];
  /** @type {string | null} */
  cursor = null;
  /** It is there once `refresh` has returned. */
  job = /** @type {Job} */ ({});
  /** @type {((job: Job) => unknown)[]} */
  #listeners = [];
  #latest = 0;
  /** @type {number | undefined} */
  #timer;

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
  }

  /**
   * @param {string} action
   * @param {object} [fields]
   * @returns {Promise<any>}
   */
  ask(action, fields) {
    /** @type {Function} */
    const call = WITH_ROWS.includes(action) ? assist : watch;
    return call(action, { job_id: this.id, ...fields }, this.signal);
  }

  /**
   * Calls the listener now, and again whenever the job or its history has been loaded.
   * @template Result
   * @param {(job: Job) => Result} listener
   */
  onChange(listener) {
    this.#listeners.push(listener);
    return listener(this.job);
  }

  /**
   * @param {string} action
   * @param {object} [fields]
   */
  async run(action, fields) {
    const answer = await this.ask(action, fields);
    await this.refresh();
    return answer;
  }

  /**
   * A delivery that is pending is followed for a while, so that its result shows soon.
   * @param {number[]} waits
   * @returns {Promise<void>}
   */
  async refresh(waits = DELIVERY_WAITS_MS) {
    const turn = ++this.#latest;
    // The job is read second, so that its status is never older than the deliveries that are shown with it.
    /** @type {{events: JobEvent[], next_cursor?: string | null}} */
    const { events, next_cursor: cursor = null } = await this.ask("history", HISTORY);
    const [job] = (await this.ask("get")).jobs;
    if (turn !== this.#latest) return;
    // A round may have ended between the two answers, and the history would then lack its event.
    const mayLackEvent = (job.site || job.documents) && stampOf(job) !== stampOf(this.job);
    this.job = job;
    if (mayLackEvent) return this.refresh(waits);
    const overlap = cursor ? this.events.findIndex((event) => event.id === events.at(-1)?.id) : -1;
    const older = overlap < 0 ? [] : this.events.slice(overlap + 1);
    this.#show([...events, ...older], older.length ? this.cursor : cursor);
    if (waits.length && events.some((event) => event.deliveries.some(({ status }) => status === "pending"))) {
      setTimeout(() => turn === this.#latest && this.refresh(waits.slice(1)).catch(() => {}), waits[0]);
    }
    this.#followCheck(0);
  }

  async loadOlder() {
    const { events, next_cursor: cursor } = await this.ask("history", { ...HISTORY, cursor: this.cursor });
    this.#show([...this.events, ...events], cursor);
  }

  /**
   * Shows a newer state of an event that may be too old for `refresh` to reach.
   * @param {JobEvent} event
   */
  replace(event) {
    this.events = this.events.map((known) => (known.id === event.id ? event : known));
  }

  /** @param {() => void} [onLast] Takes the focus when the button goes, as there is nothing older. */
  olderButton(onLast) {
    const load = async () => {
      await this.loadOlder();
      if (!this.cursor) onLast?.();
    };
    const node = button("Load older history", load, "link more");
    this.onChange(() => {
      node.hidden = !this.cursor;
    });
    return node;
  }

  /**
   * Asks for the job alone, which is cheap, until its check has ended. A failure is left to the next refresh.
   * @param {number} asked How often it has asked so far.
   */
  #followCheck(asked) {
    clearTimeout(this.#timer);
    if (this.signal.aborted || !isBeingChecked(this.job)) return;
    const turn = this.#latest;
    const look = async () => {
      if (document.hidden) return;
      const [job] = (await this.ask("get")).jobs;
      if (turn !== this.#latest) return;
      if (stampOf(job) !== stampOf(this.job)) return this.refresh();
      this.job = job;
      this.#show(this.events, this.cursor);
      this.#followCheck(asked + 1);
    };
    this.#timer = setTimeout(() => look().catch(() => {}), CHECK_WAITS_MS[asked] ?? CHECK_WAITS_MS.at(-1));
  }

  /**
   * @param {JobEvent[]} events
   * @param {string | null} cursor
   */
  #show(events, cursor) {
    Object.assign(this, { events, cursor });
    for (const listener of this.#listeners) listener(this.job);
  }
}
