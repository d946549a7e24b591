// @ts-check
// Joins what the user changed with what was changed elsewhere since the form was filled. Pure.

export const CONFLICT = Symbol("conflict");

/** @type {(one: unknown, other: unknown) => boolean} */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @type {(list: any[], other: any[]) => any[]} */
const without = (list, other) => list.filter((item) => !other.some((each) => same(each, item)));

/**
 * Returns a value with both sides' changes to `base`, or CONFLICT if they changed the same thing in different ways.
 * @param {any} base
 * @param {any} mine
 * @param {any} theirs
 * @returns {any}
 */
export function merged(base, mine, theirs) {
  if (same(base, theirs) || same(mine, theirs)) return mine;
  if (same(base, mine)) return theirs;
  const present = [base, mine, theirs].filter((value) => value !== undefined);
  if (present.every(Array.isArray)) return mergedLists(base ?? [], mine ?? [], theirs ?? []);
  if (present.some((value) => typeof value !== "object")) return CONFLICT;
  const names = Object.keys({ ...base, ...theirs, ...mine });
  const parts = names.map((name) => [name, merged(base?.[name], mine?.[name], theirs?.[name])]);
  if (parts.some(([, value]) => value === CONFLICT)) return CONFLICT;
  return Object.fromEntries(parts.filter(([, value]) => value !== undefined));
}

/** @type {(base: any[], mine: any[], theirs: any[]) => any[] | undefined | typeof CONFLICT} */
function mergedLists(base, mine, theirs) {
  const [removed, added] = [without(base, mine), without(mine, base)];
  // An item that both sides replaced would otherwise be there twice, once in each side's form.
  if (added.length && without(removed, theirs).length) return CONFLICT;
  const list = [...without(theirs, removed), ...without(added, theirs)];
  return list.length ? list : undefined;
}

/**
 * A saved step's value is named by the step's number, which means nothing once the steps were changed elsewhere.
 * With a bare mask, the server knows the value by the rest of its step, or asks for it.
 * @type {(steps: any[] | undefined) => any[] | undefined}
 */
export const withoutStepNumbers = (steps) =>
  steps?.map((step) => (step.value ? { ...step, value: step.value.replace(/\*\*\*:\d+$/, "***") } : step));
