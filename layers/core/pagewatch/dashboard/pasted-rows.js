// @ts-check
// Makes a job of each pasted row, and remembers how far it got, so that another try adds only the rest.

import { MAX_BATCH } from "./addresses.js";
import { watch } from "./api.js";
import { forEach, reasonsView } from "./batch.js";
import { plainWords } from "./messages.js";
import { showSecrets } from "./secrets.js";
import { h, toast } from "./ui.js";
import { address, count } from "./wording.js";

/**
 * @typedef {Record<string, any>} Settings
 * @typedef {{settings: Settings, rows: Settings[]}} Batch Rows that differ only in their address.
 * @typedef {[url: string, why: string]} Reason
 */

export class PastedRows {
  /** @type {Set<string>} */
  #added = new Set();
  /** @type {Record<string, string>} */
  #secrets = {};

  /**
   * Returns where to go next, and the webhook secrets to show there. It throws unless every row was added.
   * @param {Settings} common The form's settings.
   * @param {Settings[]} rows
   * @param {{signal: AbortSignal, onProgress: (text: string) => void}} options
   */
  async add(common, rows, { signal, onProgress }) {
    const left = rows.filter((row) => !this.#added.has(JSON.stringify(row)));
    const batches = batchesOf(common, left);
    /** @type {Reason[]} */
    const reasons = [];
    const progress = (/** @type {number} */ done) =>
      onProgress(`Adding… ${Math.floor((100 * done) / batches.length)}%`);
    const create = (/** @type {Batch} */ batch) => this.#create(batch, reasons);
    const { failures } = await forEach(batches, create, { signal, onProgress: progress });
    if (!this.#added.size && failures.length) throw failures[0].error;
    for (const { item, error } of failures) for (const { url } of item.rows) reasons.push([url, error.message]);

    const added = `Added ${count(this.#added.size, "page")}`;
    if (!signal.aborted && !reasons.length) {
      toast(`${added}. Any that cannot be read will show in the inbox.`);
      return { hash: "#/jobs", secrets: this.#secrets };
    }
    showSecrets(this.#secrets);
    if (signal.aborted) toast(`${added}, and then stopped. “Watch a page” still has all the rows.`, "bad");
    signal.throwIfAborted();
    const message = `${added}, but ${reasons.length.toLocaleString()} could not be added. “Start watching” tries those again.`;
    throw Object.assign(new Error(message), { details: reasonsOrCause(reasons) });
  }

  /**
   * The server refuses a whole batch for one address that it may not fetch, and names that address.
   * @type {(batch: Batch, refused: Reason[]) => Promise<void>}
   */
  async #create(batch, refused) {
    while (batch.rows.length) {
      try {
        const answer = await watch("create", { ...batch.settings, urls: batch.rows.map(({ url }) => url) });
        Object.assign(this.#secrets, answer.destination_secrets);
        for (const row of batch.rows) this.#added.add(JSON.stringify(row));
        return;
      } catch (/** @type {any} */ error) {
        const named = batch.rows.find(({ url }) => error.message.startsWith(`url ${url}: `))?.url;
        if (!named) throw error;
        refused.push([named, error.message.slice(`url ${named}: `.length)]);
        batch.rows = batch.rows.filter(({ url }) => url !== named);
      }
    }
  }
}

/**
 * A row's own settings go before the form's, and its tags are added to the form's.
 * @type {(common: Settings, rows: Settings[]) => Batch[]}
 */
function batchesOf(common, rows) {
  const { interval_seconds, cron, timezone, ...unscheduled } = common;
  /** @type {Map<string, Batch>} */
  const open = new Map();
  const batches = [];
  for (const row of rows) {
    const { url, ...own } = row;
    const tags = [...new Set([...(common.tags ?? []), ...(own.tags ?? [])])];
    const settings = { ...(own.interval_seconds || own.cron ? unscheduled : common), ...own, tags };
    const key = JSON.stringify(settings);
    const batch = open.get(key) ?? /** @type {Batch} */ ({ settings, rows: [] });
    if (!batch.rows.length) batches.push(batch);
    if (batch.rows.push(row) < MAX_BATCH) open.set(key, batch);
    else open.delete(key);
  }
  return batches;
}

/**
 * Where many rows have one reason, such as a dropped network, it is given once.
 * @param {Reason[]} reasons
 */
function reasonsOrCause(reasons) {
  const isOneCause = reasons.length > 3 && new Set(reasons.map(([, why]) => why)).size === 1;
  return isOneCause ? h("p", plainWords(reasons[0][1])) : reasonsView(reasons.map(([url, why]) => [address(url), why]));
}
