// The entries of a job's `ignore` setting: how a changed line becomes patterns, and how a pattern reads in words.

import { watch } from "./api.js";

const CONTEXT_WORDS = 4;
/** A value may grow to this many words, or to twice its length. More than that is taken for news. */
const LEAST_VALUE_WORDS = 4;
const MOST_VALUE_WORDS = 40;
const LONGEST_LITERAL = 900;
const FIGURE = /\d+(?:[.,]\d+)*/;
const ANY_FIGURE = String.raw`\d+(?:[.,]\d+)*`;
const ANY_TARGET = String.raw`\]\(\S*\)`;
// Patterns apply before the noise rules, so what those mask or clean in a diff cannot serve as context.
const REWRITTEN = /‹[^›]*›|(?:\]\()?https?:\/\/[^\s)]*\)?/;
/** A line's label, as in "Quote of the day: …". */
const LABEL = /^[^:：[‹|{]{1,60}(?::(?= )|：)/u;
/** Any line may start with these marks, so they do not tell one line from another. */
const LINE_MARKS = /^(?:[\s>#-]|\{hidden:)*/;

/** Dates are known by the names of their months and days, in English and in the browser's language. */
const DATE_NAMES = ["en", undefined].flatMap((language) =>
  Array.from({ length: 12 }, (_, index) => [
    new Date(2001, index, 1).toLocaleString(language, { month: "long" }),
    new Date(2001, 0, index + 1).toLocaleString(language, { weekday: "long" }),
  ]).flat(),
);
const DATE_NAME = [...new Set(DATE_NAMES.map((name) => name.toLowerCase()))]
  .filter((name) => /^\p{L}{3,}$/u.test(name))
  .map((name) => (name.length > 3 ? `${name}|${name.slice(0, 3)}` : name))
  .join("|");
const DATE_WORD = String.raw`(?:${DATE_NAME}|\d{1,4}(?:st|nd|rd|th)?)[.,]?`;
const ANY_DATE = `(?i:${DATE_WORD}(?: ${DATE_WORD}){1,3})`;
const NAMED_DATE = new RegExp(`(?<!\\S)${DATE_WORD}(?: ${DATE_WORD}){1,3}(?!\\S)`, "giu");

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const shape = (text) => text.split(FIGURE).map(literal).join(ANY_FIGURE);
const hasLetters = (text) => /\p{L}/u.test(text.replaceAll("{hidden:", ""));
/** A space at either end of a pattern would not be seen in the form. */
const withVisibleEnds = (pattern) => pattern.replace(/^ | $/g, "[ ]");

let lastChange = Promise.resolve();

/** Adds a `{selectors, patterns}` to what the job ignores, or takes it away. Returns the entries that it changed. */
export function setIgnored(jobId, rule, isIgnored) {
  // Each change saves the whole list, so it must start from the list that the one before has saved.
  const change = () => changeIgnored(jobId, rule, isIgnored);
  lastChange = lastChange.then(change, change);
  return lastChange;
}

async function changeIgnored(jobId, rule, isIgnored) {
  const saved = (await watch("get", { job_id: jobId })).jobs[0].ignore ?? {};
  const [ignore, changed] = [{}, {}];
  for (const kind of ["selectors", "patterns"]) {
    const [old, given] = [saved[kind] ?? [], rule[kind] ?? []];
    changed[kind] = given.filter((entry) => old.includes(entry) !== isIgnored);
    ignore[kind] = isIgnored ? [...old, ...changed[kind]] : old.filter((entry) => !given.includes(entry));
  }
  await watch("update", { job_id: jobId, ignore: Object.values(ignore).flat().length ? ignore : null });
  return changed;
}

/** Returns one pattern for each run of chosen changes in a line, which is given as `wordDiff` gives it. */
export function valuePatterns(pieces, chosen) {
  const runs = [];
  pieces.forEach((piece, index) => {
    if (!chosen.includes(piece)) return;
    if (runs.at(-1)?.end === index - 1) runs.at(-1).end = index + 1;
    else runs.push({ start: index, end: index + 1 });
  });
  return runs.map(({ start, end }) => {
    const run = pieces.slice(start, end);
    const [was, now] = ["was", "now"].map((side) => run.map((piece) => piece.same ?? piece[side]).join(""));
    const around = [pieces[start - 1]?.same ?? "", pieces[end]?.same ?? ""];
    const aroundDate = outsideDate(now, ...around);
    const isDate = aroundDate && String(aroundDate) === String(outsideDate(was, ...around));
    const [left, right] = isDate ? aroundDate : around;
    const leftwards = words(left.split(REWRITTEN).at(-1)).reverse();
    const before = nearest(leftwards).reverse().join("");
    const after = nearest(words(right.split(REWRITTEN)[0])).join("");
    const opening = (start <= 1 && before === left ? "^" : "") + literal(before);
    const closing = literal(after) + (end >= pieces.length - 1 && after === right ? "$" : "");
    const isFenced = (before.trim() || opening[0] === "^") && (after.trim() || closing.at(-1) === "$");
    return withVisibleEnds(opening + (isDate ? ANY_DATE : variable(was, now, before + after, isFenced)) + closing);
  });
}

/** If the value is part of a date with words beside it, returns the text on either side of that date. */
function outsideDate(value, left, right) {
  const line = left + value + right;
  for (const { 0: date, index } of line.matchAll(NAMED_DATE)) {
    const sides = [line.slice(0, index), line.slice(index + date.length)];
    const holdsValue = sides[0].length <= left.length && sides[1].length <= right.length;
    if (holdsValue && /\p{L}{3}/u.test(date) && hasLetters(sides.join(""))) return sides;
  }
  return null;
}

function nearest(tokens) {
  let seen = 0;
  const stop = tokens.findIndex((token) => (seen += /[\p{L}\p{N}]/u.test(token)) === CONTEXT_WORDS);
  return stop < 0 ? tokens : tokens.slice(0, stop + 1);
}

/**
 * Returns the narrowest pattern that fits: the same text with other figures, a few other words, or only these two
 * texts. A guess needs words around it, or it would match all over the page.
 */
function variable(was, now, context, isFenced) {
  if (shape(was) === shape(now) && hasLetters(context + now)) return shape(now);
  const most = Math.max(LEAST_VALUE_WORDS, ...[was, now].map((text) => 2 * text.split(" ").length));
  if (isFenced && hasLetters(context) && most <= MOST_VALUE_WORDS)
    return `(?: ?\\S+ ?){${was && now ? 1 : 0},${most}}?`;
  const longestFirst = [was, now].sort((a, b) => b.length - a.length);
  return `(?:${longestFirst.map(literal).join("|")})`;
}

/**
 * Returns `{patterns, start}` for a whole line. It is known by the words that it starts with, if some stay the same.
 * Otherwise `start` is empty, and the patterns match only the line as it was seen.
 */
export function linePatterns({ was, now }, pieces) {
  const label = (now ?? was).match(LABEL)?.[0] ?? "";
  const opening = pieces ? (pieces[0].same ?? "") : label;
  const start = nearest(words(opening.split(REWRITTEN)[0])).join("");
  const shown = start.replace(LINE_MARKS, "").trim();
  if (hasLetters(shown)) return { patterns: [`^${literal(start)}.*`], start: shown };
  const exactly = (line) => {
    const kept = line.slice(0, LONGEST_LITERAL).toWellFormed();
    const stretches = kept.split(/\]\([^\s)]*\)?/).map((text) => text.split(/‹[^›]*›/).map(literal));
    return `^${stretches.map((texts) => texts.join(".*")).join(ANY_TARGET)}${kept === line ? "$" : ".*"}`;
  };
  return { patterns: [was, now].filter(Boolean).map(exactly), start: "" };
}

/** Reads a pattern that was made here as text with gaps. Any other is shown much as it was written. */
export function patternWords(pattern) {
  return pattern
    .replace(/\(\?i:\(\?:january.*?\{1,3\}\)/g, "‹any date›")
    .replaceAll(ANY_FIGURE, "‹any number›")
    .replaceAll(ANY_TARGET, "\\]")
    .replace(/\(\?: \?\\S\+ \?\)\{\d+,\d+\}\?/g, "‹a few words›")
    .replace(/\(\?:((?:\\.|[^\\|()])*)\|((?:\\.|[^\\|()])*)\)/g, "‹$1 or $2›")
    .replace(/^\^(#+ |- )?|(?<!\\)\$$|\\[[\]]/g, "")
    .replace(/(?<!\\)\.\*/g, "…")
    .replaceAll("[ ]", " ")
    .replace(/\\(\W)/g, "$1")
    .replace(/(?<=[\p{L}\p{N})])(?=‹a few)|(?<=few words›)(?=[\p{L}\p{N}])/gu, " ")
    .trim();
}

function words(text) {
  return text.match(/\s+|\{hidden: |‹[a-z ]{1,20}›|[^\s[\]()|{}\u0e00-\u0eff\u3001-\u9fff]+|./gsu) ?? [];
}

/** An edited row as pieces of `{same}` and `{was, now}`, in turn. */
export function piecesOf({ was, now, spans }) {
  const pieces = spans.flatMap(([oldStart, oldEnd, start, end], index) => [
    { same: now.slice(spans[index - 1]?.[3] ?? 0, start) },
    { was: was.slice(oldStart, oldEnd), now: now.slice(start, end) },
  ]);
  return [...pieces, { same: now.slice(spans.at(-1)[3]) }].filter(({ same }) => same !== "");
}
