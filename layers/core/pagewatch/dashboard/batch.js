// Does one request for each of many pages, a few at a time.

import { plainWords } from "./messages.js";
import { h } from "./ui.js";

/** A new AWS account runs ten functions at once, and the checks need some of them. */
const AT_ONCE = 3;
const FAILURES_SHOWN = 20;

/**
 * Returns `{done, failures}`, where a failure is `{item, error}`. It starts nothing more once `signal` has ended, or
 * the server has stopped answering.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Promise<unknown>} work
 * @param {{signal: AbortSignal, onProgress: (done: number) => void}} options
 * @returns {Promise<{done: Item[], failures: {item: Item, error: any}[]}>}
 */
export async function forEach(items, work, { signal, onProgress }) {
  const [done, failures] = [[], []];
  const waiting = items.values();
  let outage = null;
  async function worker() {
    for (const item of waiting) {
      if (signal.aborted) return;
      try {
        if (outage) throw outage;
        await work(item);
        done.push(item);
      } catch (error) {
        failures.push({ item, error });
        if (!error.status) outage = error;
      }
      onProgress(done.length + failures.length);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return { done, failures };
}

/** Takes pairs of a name and a reason. */
export function reasonsView(pairs) {
  const lines = pairs.slice(0, FAILURES_SHOWN).map(([name, why]) => h("li", h("b", name), " ", plainWords(why, true)));
  return h("ul.reasons", lines, pairs.length > lines.length && h("li", `and ${pairs.length - lines.length} more`));
}
