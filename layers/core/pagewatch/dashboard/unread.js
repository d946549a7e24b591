// @ts-check
// The read marks of the key that is signed in. The server keeps them, and counts what is unread.

import { assist } from "./api.js";
import { h } from "./ui.js";

/** @typedef {{position: string, unread: boolean}} Markable */
/** @typedef {{tag: string | null, since?: string | null, until?: string | null}} Scope */

/** Requests go one after another, from every visit to the inbox, so that the last mark and the last count stand. */
let queue = Promise.resolve();

export class ReadMarks {
  /** Says how many of the alerts that pass the filters are unread. */
  node = h("span.hint", { role: "status" });
  count = 0;
  /** @type {Map<string, boolean>} What was marked here, which an answer that is under way may not know yet. */
  #recent = new Map();
  #waiting = 0;
  #scope;
  #onChange;

  /**
   * @param {() => Scope} scope
   * @param {() => void} onChange
   */
  constructor(scope, onChange) {
    this.#scope = scope;
    this.#onChange = onChange;
  }

  /** @param {Markable} event */
  isUnread(event) {
    return this.#recent.get(event.position) ?? event.unread;
  }

  /** Waits until the server has every mark, so that what is read from it next is right. */
  async settle() {
    await queue;
    if (!this.#waiting) this.#recent.clear();
  }

  /** @param {AbortSignal} signal */
  recount(signal) {
    return this.#send({}, signal);
  }

  /**
   * The mark shows at once, and is taken back if the server does not get it.
   * @param {Markable} event
   * @param {boolean} unread
   */
  async set(event, unread) {
    if (this.isUnread(event) === unread) return;
    this.#show([event], unread);
    try {
      await this.#send({ [unread ? "unread" : "read"]: [event.position] });
    } catch (error) {
      this.#show([event], !unread);
      throw error;
    }
  }

  /**
   * Marks these alerts, and all that pass the filters and come before a position.
   * @param {Markable[]} shown
   * @param {string} position
   */
  async readAll(shown, position) {
    const newer = shown.map((event) => event.position).filter((each) => each >= position);
    await this.#send({ read: newer, read_before: position });
    this.#show(shown, false);
  }

  /**
   * @param {Markable[]} events
   * @param {boolean} unread
   */
  #show(events, unread) {
    for (const event of events) {
      event.unread = unread;
      this.#recent.set(event.position, unread);
    }
    this.#onChange();
  }

  /**
   * @param {object} marks
   * @param {AbortSignal} [signal] Marks have none, as they must arrive even if the user has moved on.
   */
  async #send(marks, signal) {
    const scope = this.#scope();
    const answer = queue.then(() => assist("mark", { ...scope, ...marks }, /** @type {any} */ (signal)));
    queue = answer.then(ignore, ignore);
    this.#waiting++;
    if (!signal) this.node.ariaBusy = "true";
    try {
      const { unread, has_more: hasMore } = await answer;
      this.count = unread;
      const words = unread ? `${unread.toLocaleString()}${hasMore ? "+" : ""} unread` : "";
      if (this.node.textContent !== words) this.node.textContent = words;
      this.#onChange();
    } finally {
      if (!--this.#waiting) this.node.ariaBusy = null;
    }
  }
}

const ignore = () => {};
