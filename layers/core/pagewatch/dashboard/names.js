// @ts-check
// Shows names and addresses so that they can be told apart: where there is no room, what they share gives way first.

import { h } from "./ui.js";

/** A shared stretch that is shorter than this is not worth an ellipsis. */
const SHORTEST_SHARED = 8;
const LONGEST_WHOLE = 16;
const SEGMENT = /[^/?&=#\s]+[/?&=#\s]*|[/?&=#\s]+/gu;
const WORD = /[^._-]{1,12}\p{M}*[._-]*|[._-]+/gu;

/**
 * A host or a short segment of a path stays whole, as "ward-2" says more than "2".
 * @param {string} text
 */
function wordsOf(text) {
  const isWhole = (/** @type {string} */ part) =>
    part.length <= LONGEST_WHOLE || (text.startsWith(part) && part.endsWith("/"));
  return (text.match(SEGMENT) ?? []).flatMap((part) => (isWhole(part) ? part : (part.match(WORD) ?? [])));
}

/**
 * A stretch of a text. It is the same as its neighbours' ("shared"), parts it from some of them ("fork") or from all
 * that were left ("own"), or comes after that ("rest"). The style sheet cuts "shared" first, and "own" never.
 * @typedef {{text: string, role: "shared" | "fork" | "own" | "rest"}} Part
 */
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
    for (const word of wordsOf(text)) {
      const next = branch.next.get(word) ?? { texts: 0, next: new Map() };
      branch.next.set(word, next);
      next.texts++;
      branch = next;
    }
  }
  return (text) => {
    /** @type {Branch | undefined} */
    let branch = root;
    /** @type {Part[]} */
    const words = wordsOf(text).map((word) => {
      const before = branch;
      branch = branch?.next.get(word);
      if (branch?.texts === 1) return { text: word, role: before?.texts === 1 ? "rest" : "own" };
      return { text: word, role: before?.next.size === 1 ? "shared" : "fork" };
    });
    const isShort = (/** @type {Part} */ part) => part.role === "shared" && part.text.length < SHORTEST_SHARED;
    const parts = joined(joined(words).map((part) => (isShort(part) ? { ...part, role: "fork" } : part)));
    return parts.some(({ role }) => role === "shared") ? parts : [{ text, role: "rest" }];
  };
}

/** @param {Part[]} parts */
function joined(parts) {
  /** @type {Part[]} */
  const runs = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if (last?.role === part.role) last.text += part.text;
    else runs.push({ ...part });
  }
  return runs;
}

/** @param {Part[]} parts */
export const wholeText = (parts) => parts.map(({ text }) => text).join("");

/** @param {Part[]} parts */
export function partsView(parts) {
  const spans = parts.map(({ text, role }) => h(`span.${role}`, text));
  return h("span.parts", { dir: "auto", title: wholeText(parts) }, spans);
}
