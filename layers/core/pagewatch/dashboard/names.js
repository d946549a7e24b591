// @ts-check
// Shows names and addresses so that they can be told apart: where there is no room, what they share gives way first.

import { h } from "./ui.js";

/** A shared stretch that is shorter than this is not worth an ellipsis. */
const SHORTEST_SHARED = 8;
const WORD = /[^/?&=#\s._-]{1,12}[/?&=#\s._-]*|[/?&=#\s._-]+/gu;

/** @typedef {{text: string, isShared: boolean}} Part */
/** @typedef {{texts: number, next: Map<string, Branch>}} Branch */

/**
 * Splits each text into the stretches that it shares with its neighbours, and those at which it parts from them.
 * @param {string[]} texts
 * @returns {(text: string) => Part[]}
 */
export function partsAmong(texts) {
  /** @type {Branch} */
  const root = { texts: 0, next: new Map() };
  for (const text of new Set(texts)) {
    let branch = root;
    for (const word of text.match(WORD) ?? []) {
      const next = branch.next.get(word) ?? { texts: 0, next: new Map() };
      branch.next.set(word, next);
      next.texts++;
      branch = next;
    }
  }
  return (text) => {
    /** @type {Branch | undefined} */
    let branch = root;
    const words = (text.match(WORD) ?? []).map((word) => {
      const isOnlyWay = branch?.next.size === 1;
      branch = branch?.next.get(word);
      return { text: word, isShared: isOnlyWay && (branch?.texts ?? 0) > 1 };
    });
    const isLong = (/** @type {Part} */ part) => part.text.length >= SHORTEST_SHARED;
    return joined(joined(words).map((part) => ({ ...part, isShared: part.isShared && isLong(part) })));
  };
}

/** @param {Part[]} parts */
function joined(parts) {
  /** @type {Part[]} */
  const runs = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if (last?.isShared === part.isShared) last.text += part.text;
    else runs.push({ ...part });
  }
  return runs;
}

/** @param {Part[]} parts */
export const wholeText = (parts) => parts.map(({ text }) => text).join("");

/** @param {Part[]} parts */
export function partsView(parts) {
  const spans = parts.map(({ text, isShared }) => h(isShared ? "span.shared" : "span", text));
  return h("span.parts", { dir: "auto", title: wholeText(parts) }, spans);
}
