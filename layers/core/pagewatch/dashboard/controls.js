// What every form's controls do: saved secrets, lists of rows, parts that apply only sometimes, and errors in place.

import { plainWords, settingsNamedIn } from "./messages.js";
import { fromTemplate, h, notice, refuse } from "./ui.js";

/** The API shows this in place of a secret, and keeps the secret when this is sent back. */
export const MASK = "***";
/** A draft has this in place of a secret that was typed, before the mask of any saved one. */
export const LOST = "\0";
const SAVED = "Saved. Type here to replace it.";
const TYPE_AGAIN = "Secrets are not kept over a reload. Type this again";

/**
 * A saved secret's box is empty, so that what is typed there can never be joined to its mask. A mask may name where its
 * secret is saved, as "***:X-Token" does, and the secret then outlasts an edit to the rest of its row.
 */
export function setValue(control, value) {
  if (control.type === "checkbox") return void (control.checked = Boolean(value));
  if (control.matches("[data-secret], [name=urls]")) {
    const isLost = control.toggleAttribute("data-lost", value.startsWith(LOST));
    if (isLost) value = value.slice(LOST.length);
    const isSaved = value === MASK || value.startsWith(`${MASK}:`);
    control.dataset.placeholder ??= control.placeholder;
    control.placeholder = isLost ? "Type this again" : isSaved ? SAVED : control.dataset.placeholder;
    if (isSaved) [control.dataset.saved, value] = [value, ""];
    else delete control.dataset.saved;
  }
  // A menu must never lose a saved value that it does not offer.
  if (control.options && ![...control.options].some((option) => option.value === String(value))) {
    control.append(h("option", { value }, String(value)));
  }
  control.value = value;
}

export function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  return control.value || (control.dataset.saved ?? "");
}

/** Ends the wait for a secret that a reload lost. */
function stopAskingFor(control) {
  control.removeAttribute("data-lost");
  control.placeholder = control.dataset.saved ? SAVED : control.dataset.placeholder;
}

export const applies = (control) => !control.closest("[data-when][hidden]");

/** Returns each row of a list as its controls, by the names of their parts. */
export const rowsOf = (group) => [...group.querySelectorAll(".row")].map(partsOf);
const partsOf = (row) =>
  Object.fromEntries([...row.querySelectorAll("[data-part]")].map((control) => [control.dataset.part, control]));

export function setRows(group, rows) {
  for (const row of group.querySelectorAll(".row")) row.remove();
  for (const values of rows) addRow(group, values);
}

export function addRow(group, values = {}) {
  const row = fromTemplate(group.dataset.row);
  fillRow(row, values);
  group.lastElementChild.before(row);
  return row;
}

export function fillRow(row, values) {
  for (const [part, control] of Object.entries(partsOf(row))) if (values[part] != null) setValue(control, values[part]);
}

/** Gives a menu in a row's template its options, from pairs of a value and its text. */
export function offerInRows(template, part, choices) {
  const menu = document.getElementById(template).content.querySelector(`[data-part=${part}]`);
  menu.replaceChildren(...choices.map(([value, text]) => h("option", { value }, text)));
  return menu;
}

/** Shows each `data-when="name=value,value"` part only while that holds in its row, in `state` or in the form. */
export function showWhatApplies(form, state = {}) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    const control = part.closest(".row")?.querySelector(`[data-part=${name}]`) ?? form.elements[name];
    part.hidden = !values.split(",").includes(String(state[name] ?? control.value));
  }
}

/** Tells the form that a control was changed for the user. */
export function announce(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

export function wireButtons(form) {
  form.addEventListener("input", ({ target }) => target.matches("[data-lost]") && stopAskingFor(target));
  form.addEventListener("click", ({ target }) => {
    const [group, row] = [target.closest("fieldset"), target.closest(".row")];
    if (target.matches("[data-add]")) addRow(group).querySelector("[data-part]:not([hidden])").focus();
    else if (target.matches("[data-remove]")) {
      row.remove();
      group.lastElementChild.focus();
    } else if (target.matches("[data-earlier]")) {
      if (row.previousElementSibling.matches(".row")) row.after(row.previousElementSibling);
    } else if (target.matches("[data-forget]")) {
      const secrets = form.querySelectorAll(`[name^=${target.dataset.forget}]`);
      for (const control of secrets) setValue(control, "");
      secrets[0].focus();
    } else return;
    announce(group ?? target);
  });
}

/** Throws for the first control that the browser finds invalid, or once for each secret that a reload lost. */
export function requireValid(form) {
  const control = [...form.elements].find((one) => applies(one) && (one.matches("[data-lost]") || !one.validity.valid));
  if (!control) return;
  if (!control.matches("[data-lost]")) refuse(control, control.validationMessage);
  stopAskingFor(control);
  const isNeeded = control.required || control.matches("[data-part=value]");
  const otherwise = control.dataset.saved ? "to keep the saved one" : !isNeeded && "to go on without it";
  refuse(control, otherwise ? `${TYPE_AGAIN}, or save again ${otherwise}.` : `${TYPE_AGAIN}.`);
}

/** Shows an error at the control that it names, or else above the form's buttons. `error.details` go under it. */
export function showProblem(form, error) {
  const named = settingsNamedIn(error.message).flatMap((name) => [
    ...form.querySelectorAll(`[name="${name}"], [name^="${name}."], [name="${name}s"]`),
  ]);
  const control = [error.control, ...named].find((one) => one && applies(one));
  const problem = notice("bad", plainWords(error.message, Boolean(control)), error.details);
  problem.id = "problem";
  if (control) {
    const input = boxAtFault(control, error);
    input.closest(".stack > *").after(problem);
    input.closest("details")?.setAttribute("open", "");
    input.ariaInvalid = "true";
    input.setAttribute("aria-describedby", problem.id);
    input.focus({ preventScroll: true });
  } else if (form.querySelector("footer")) form.querySelector("footer").prepend(problem);
  else form.lastElementChild.before(problem);
  problem.scrollIntoView({ block: "center" });
}

/** In a list of rows: a saved secret that the server cannot use, or else the first box of the row that is named. */
function boxAtFault(control, { message, code }) {
  const secret = code === "masked_secret" && control.querySelector("[data-saved]:not([hidden])");
  const row = control.querySelectorAll(".row")[message.match(/^\w+\.(\d+)/)?.[1]] ?? control;
  return secret || (row.querySelector("[data-part]:not([hidden])") ?? control);
}

export function clearProblem(form) {
  form.querySelector("#problem")?.remove();
  const input = form.querySelector("[aria-invalid]");
  for (const name of ["aria-invalid", "aria-describedby"]) input?.removeAttribute(name);
}
