// @ts-check
// The pages that are selected in the list. An action must never reach one that the screen does not show as selected.

/**
 * @typedef {object} ListedJob
 * @property {string} id
 * @property {string} url
 * @property {{number?: number, text?: string, currency?: string, out_of_stock?: boolean}} [value]
 *
 * @typedef {ListedJob & Record<string, any>} Job
 */

export class Choice {
  /** @type {Map<string, Job>} */
  #jobs = new Map();
  /** @type {Set<string>} Those that "Select all that match" took from further down than the list has been read. */
  #unseen = new Set();

  get jobs() {
    return [...this.#jobs.values()];
  }

  get size() {
    return this.#jobs.size;
  }

  get unseenCount() {
    return this.#unseen.size;
  }

  /** @param {string} id */
  has(id) {
    return this.#jobs.has(id);
  }

  /**
   * @param {Job[]} jobs
   * @param {boolean} isChosen
   */
  set(jobs, isChosen) {
    for (const job of jobs) {
      isChosen ? this.#jobs.set(job.id, job) : this.#jobs.delete(job.id);
      this.#unseen.delete(job.id);
    }
  }

  /** @param {Job[]} matching */
  setAll(matching) {
    this.#jobs = new Map(matching.map((job) => [job.id, job]));
    this.#unseen = new Set(this.#jobs.keys());
  }

  /**
   * A page that has left the list leaves the selection too.
   * @param {Job[]} shown
   * @param {boolean} hasMore
   */
  keepToShown(shown, hasMore) {
    const stillChosen = shown.filter(({ id }) => this.has(id));
    this.set(stillChosen, true);
    const ids = new Set(shown.map(({ id }) => id));
    const gone = this.jobs.filter(({ id }) => !ids.has(id) && !(hasMore && this.#unseen.has(id)));
    this.set(gone, false);
  }

  /**
   * So does one further down that no longer passes the filters.
   * @param {Job[]} matching
   */
  keepUnseenAmong(matching) {
    const ids = new Set(matching.map(({ id }) => id));
    const gone = this.jobs.filter(({ id }) => this.#unseen.has(id) && !ids.has(id));
    this.set(gone, false);
  }
}
