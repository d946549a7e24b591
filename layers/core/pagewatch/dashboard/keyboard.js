// @ts-check
// Keeps each action near by keyboard.

const STEPS = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
]);

/**
 * Lets ↑ and ↓ move the focus among the controls that `selector` finds in a list.
 * @param {HTMLElement} list
 * @param {(focused: Element) => string | null} selectorFor Null leaves the keys to the browser.
 */
export function moveByArrows(list, selectorFor) {
  list.addEventListener("keydown", (event) => {
    const [step, focused] = [STEPS.get(event.key), /** @type {Element} */ (event.target)];
    const selector = step && !event.altKey && !event.ctrlKey && !event.metaKey && selectorFor(focused);
    if (!selector) return;
    const controls = /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]);
    const row = controls.findIndex((control) => control.closest("tr, details")?.contains(focused));
    if (!controls[row + step]) return;
    event.preventDefault();
    controls[row + step].focus();
  });
}

/**
 * A message stands at the end of the page, but its Undo is the very next stop for Tab, and Ctrl+Z presses it.
 * From there Tab goes on from where the user was, and Shift+Tab or Escape goes back.
 * @param {HTMLElement} messages
 */
export function keepUndoNear(messages) {
  /** @type {Element | null} The button that the user has had their chance to reach. */
  let passed = null;
  /** @type {HTMLElement | null} */
  let origin = null;
  const undoButton = () => (document.querySelector("dialog[open]") ? null : messages.querySelector("button"));

  addEventListener("pointerdown", () => {
    passed = undoButton();
  });
  addEventListener("keydown", (event) => {
    const [undo, focused] = [undoButton(), /** @type {HTMLElement} */ (event.target)];
    if (!undo || ["Shift", "Control", "Meta"].includes(event.key)) return;
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !focused.matches("input, textarea")) {
      event.preventDefault();
      undo.click();
    } else if (focused === undo && origin?.isConnected) {
      if (!["Tab", "Escape", "Enter", " "].includes(event.key)) return;
      if (event.key !== "Tab" || event.shiftKey) event.preventDefault();
      origin.focus({ preventScroll: true });
      if (event.key === "Enter" || event.key === " ") undo.click();
    } else if (event.key === "Tab" && !event.shiftKey && passed !== undo) {
      event.preventDefault();
      origin = focused;
      undo.focus();
    }
    passed = undo;
  });
}
