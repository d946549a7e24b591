// @ts-check
// Keeps what has been filled into a form for as long as the tab lives, so that Back or a reload does not lose it.

import { LOST, MASK, rowsOf, setRows, setValue, valueOf as valueIn } from "./controls.js";
import { CONFLICT, merged, same, withoutStepNumbers } from "./merge.js";

/** @typedef {[name: string, value: any, first: any]} Change A control's value now, and as the form was filled. */

/** A login is left out from its colon on, as its "@" may not have been typed yet. */
const LOGIN = /(?<=\/\/)[^\s/?#,;"]+(?=@)|(?<=^|[\s,;"]|\/\/)[^\s/?#:@,;"]+:(?!\d*(?:[/?#\s,;"]|$))[^\s/?#@]+(?=@|$)/g;
/** Wider than what the server masks, since a draft need not be exact. Under the last names, a short value is no key. */
const KEY_IN_QUERY =
  /(?<=[?&#;][\w.%[\]-]*(?:key|token|secret|passw(?:or)?d|pwd|sig|signature|credential|auth|jwt|appid)=)[^&#;\s,"]+|(?<=[?&#;](?:\w*sid|\w*session(?:_?id)?|code|hash)=)[^&#;\s,"]{8,}/gi;
const SECRET_COLUMN = /^(?!.*:\/\/).*(?:header|cookie|login|auth|notif|alerts|webhook|steps)/i;

/** Whole drafts, secrets included. They end with the page, and are never written down. */
const inMemory = /** @type {Map<string, Change[]>} */ (new Map());

/** @type {(text: string) => string} */
const withoutSecrets = (text) => text.replace(LOGIN, MASK).replace(KEY_IN_QUERY, MASK);

/**
 * What may be written down of a control's value. A secret that was typed leaves a mark, so that it is asked for again.
 * @param {HTMLInputElement} control
 */
function storable(control) {
  const isSecret = control.matches("[data-secret]") && !control.value.startsWith("channel:");
  const hasSecretColumn = control.name === "urls" && SECRET_COLUMN.test(control.value);
  if (control.matches("[data-lost]") || ((isSecret || hasSecretColumn) && control.value)) {
    return LOST + (control.dataset.saved ?? "");
  }
  return control.matches("[inputmode=url], [name=urls]") ? withoutSecrets(control.value) : valueIn(control);
}

/** @type {(control: HTMLInputElement) => any} */
const whole = (control) => (control.matches("[data-lost]") ? storable(control) : valueIn(control));

/** @type {(form: HTMLFormElement, read: typeof whole) => Map<string, any>} */
function stateOf(form, read) {
  const rowValues = (/** @type {Record<string, HTMLInputElement>} */ row) =>
    Object.fromEntries(Object.entries(row).map(([part, one]) => [part, read(one)]));
  const named = /** @type {HTMLInputElement[]} */ ([
    ...form.querySelectorAll("[name]:not([type=radio]:not(:checked))"),
  ]);
  return new Map(named.map((one) => [one.name, one.matches("fieldset") ? rowsOf(one).map(rowValues) : read(one)]));
}

/**
 * The draft's value, with any lines or rows that were added or removed elsewhere since. `now` is the control's own.
 * @type {(control: Element | RadioNodeList, change: Change, now: any) => any}
 */
function upToDate(control, [name, value, first], now) {
  if (same(first, now)) return value;
  if (name === "steps") return withoutStepNumbers(value);
  const isText = control instanceof HTMLTextAreaElement;
  const parts = (/** @type {any} */ each) => (isText ? each.split("\n").filter(Boolean) : each);
  const joined = merged(parts(first), parts(value), parts(now)) ?? [];
  if (joined === CONFLICT) return value;
  return isText ? joined.join("\n") : joined;
}

/**
 * Puts back an earlier draft, and from then on notes each change. Only what differs from the form's first state is
 * noted, so a draft cannot undo what was changed elsewhere in the meantime.
 * @param {HTMLFormElement} form
 */
export function keepDraft(form) {
  const [path, query] = location.hash.split("?");
  const asked = [...new URLSearchParams(query).values()].map(withoutSecrets);
  const slot = ["pagewatch draft", location.pathname + path, ...asked].join(" ");
  const [firstWhole, firstStorable] = [stateOf(form, whole), stateOf(form, storable)];
  /** @type {Change[]} */
  const draft = inMemory.get(slot) ?? JSON.parse(sessionStorage.getItem(slot) ?? "[]");
  for (const change of draft.filter(([name]) => firstWhole.has(name))) {
    const control = /** @type {Element | RadioNodeList} */ (form.elements.namedItem(change[0]));
    const value = upToDate(control, change, firstWhole.get(change[0]));
    if (control instanceof RadioNodeList) control.value = value;
    else if (Array.isArray(value)) setRows(control, value);
    else setValue(control, value);
  }
  const note = () => {
    const changed = [...stateOf(form, whole)].filter(([name, value]) => !same(value, firstWhole.get(name)));
    const safe = stateOf(form, storable);
    inMemory.set(
      slot,
      changed.map(([name, value]) => [name, value, firstWhole.get(name)]),
    );
    sessionStorage.setItem(
      slot,
      JSON.stringify(changed.map(([name]) => [name, safe.get(name), firstStorable.get(name)])),
    );
  };
  // The form's own listeners may change further controls, and they have run by the time the event gets here.
  form.parentElement?.addEventListener("input", note);
  const discard = () => {
    form.parentElement?.removeEventListener("input", note);
    inMemory.delete(slot);
    sessionStorage.removeItem(slot);
  };
  return { wasRestored: draft.length > 0, discard };
}
