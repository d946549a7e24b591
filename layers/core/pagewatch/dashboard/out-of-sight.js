// @ts-check
// Says what the form holds out of sight: the settings in each closed section, and the saved ones that saving would remove.

import { applies, valueOf as valueIn, rowsOf } from "./controls.js";
import { fill, h, notice } from "./ui.js";
import { listed, SETTINGS } from "./wording.js";

/** @type {(control: HTMLInputElement) => string} */
const labelOf = ({ name }) => (SETTINGS[name] ?? SETTINGS[name.split(".")[0]]).label;

/** @type {(scope: Element) => HTMLInputElement[]} */
const controlsIn = (scope) => /** @type {HTMLInputElement[]} */ ([...scope.querySelectorAll("[data-as]")]);

/** @param {HTMLInputElement} control */
function isSet(control) {
  if (control.matches("fieldset")) return rowsOf(control).some((row) => Object.values(row).some(valueIn));
  if (control instanceof HTMLSelectElement) return control.selectedIndex > 0;
  return control.type === "checkbox" ? control.checked !== control.defaultChecked : Boolean(valueIn(control).trim());
}

/** @type {(controls: HTMLInputElement[]) => string[]} */
const labelsOf = (controls) => [...new Set(controls.map(labelOf))];

/**
 * Takes the form as it was filled from its job. Returns a function that brings both notes up to date.
 * @param {HTMLFormElement} form
 * @param {boolean} isSaved
 */
export function notesOnHiddenSettings(form, isSaved) {
  const isInUse = (/** @type {HTMLInputElement} */ control) => applies(control) && isSet(control);
  const saved = isSaved ? controlsIn(form).filter(isInUse) : [];
  const sections = [...form.querySelectorAll("details")].filter((section) => controlsIn(section).length);
  const notes = sections.map((section) => section.querySelector("summary")?.appendChild(h("span.holds")));
  const warning = h("div.stack.removed", { role: "status" });
  form.querySelector("footer")?.append(warning);
  return () => {
    sections.forEach((section, index) => {
      const labels = labelsOf(controlsIn(section).filter(isInUse));
      fill(notes[index], labels.length > 0 && `Set: ${labels.join(", ")}`);
    });
    const inUse = labelsOf(controlsIn(form).filter(isInUse));
    const hidden = labelsOf(saved.filter((control) => !applies(control)));
    const lost = hidden.filter((label) => !inUse.includes(label)).map((label) => `“${label}”`);
    const text = `Saving removes ${listed(lost)}, which ${lost.length > 1 ? "do" : "does"} not apply to what is now chosen.`;
    if (warning.textContent !== (lost.length ? text : "")) fill(warning, lost.length > 0 && notice("warn", text));
  };
}
