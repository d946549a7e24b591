// @ts-check
// How a user moves about a clickable page: by pointer, by arrow keys and by searching for words.

import { h } from "./ui.js";

/** A held key passes many parts, and only the one where it stops is asked about. */
const KEYBOARD_MS = 200;

export class PageCursor {
  /** @type {HTMLElement | null} The part that was chosen last, from which the keys go on. */
  part = null;
  /** @type {HTMLElement[]} The parts that were widened from. */
  #narrower = [];

  /**
   * @param {import("./clickable.js").ClickablePage} page
   * @param {{onChoose: (part: HTMLElement, delay: number) => void, onEnter: () => void, stops?: HTMLElement[]}} options
   */
  constructor(page, { onChoose, onEnter, stops = page.stops }) {
    this.page = page;
    this.onChoose = onChoose;
    this.stops = stops;
    /** @param {Event} event */
    const partAt = ({ target }) => page.partAround(/** @type {HTMLElement} */ (target));
    page.node.onclick = (event) => {
      if (!(/** @type {Element} */ (event.target).closest("summary"))) this.#moveTo(partAt(event), 0);
    };
    page.node.onpointermove = (event) => page.mark("pointed", [partAt(event) ?? []].flat());
    page.node.onpointerleave = () => page.mark("pointed", []);
    page.node.onkeydown = (event) => {
      /** @type {Record<string, () => void>} */
      const keys = {
        ArrowLeft: () => this.widen(KEYBOARD_MS),
        ArrowRight: () => this.narrow(KEYBOARD_MS),
        ArrowUp: () => this.#moveTo(this.#next(true), KEYBOARD_MS),
        ArrowDown: () => this.#moveTo(this.#next(false), KEYBOARD_MS),
        ...(event.target === page.node && { Enter: onEnter }),
      };
      if (!keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    };
    /** The controls above the page. */
    this.tools = h("div.picker-tools", this.#searchBox(), page.hasHiddenParts && this.#hiddenPartsBox());
  }

  /** Gives the page the focus, and passes over whatever the site puts above its main heading. */
  start() {
    this.page.node.focus({ preventScroll: true });
    const title = this.#title();
    if (title) this.page.node.scrollTop = title.offsetTop - this.page.node.clientHeight / 4;
  }

  widen(delay = 0) {
    const node = this.part && this.page.wider(this.part);
    if (this.part && node) this.#narrower.push(this.part);
    this.#choose(node, delay);
  }

  narrow(delay = 0) {
    this.#choose(this.#narrower.pop() ?? (this.part && this.page.narrower(this.part)), delay);
  }

  #title = () =>
    /** @type {HTMLElement[]} */ ([...this.page.node.querySelectorAll(".as-h1")]).find((node) => this.#isOpen(node));

  /** @param {Element} node */
  #isOpen = (node) => this.page.isDrawn(node) && !node.closest("details:not([open])");

  /**
   * @param {HTMLElement | null | undefined} node
   * @param {number} delay
   */
  #moveTo(node, delay) {
    if (node) this.#narrower = [];
    this.#choose(node, delay);
  }

  /**
   * @param {HTMLElement | null | undefined} node
   * @param {number} delay
   */
  #choose(node, delay) {
    if (!node) return;
    this.part = node;
    for (let fold = node.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
      fold.open = true;
    this.page.mark("chosen", [node]);
    if (delay) node.scrollIntoView({ block: "nearest" });
    this.onChoose(node, delay);
  }

  /**
   * Parts are numbered in the page's order.
   * @param {boolean} isBackwards
   * @param {(stop: HTMLElement) => boolean} [isWanted]
   */
  #next(isBackwards, isWanted = () => true) {
    const { page, part, stops } = this;
    const start = part ?? this.#title();
    const from = start ? Number(page.numberOf(start)) - (part ? 0 : 0.5) : -1;
    /** @param {HTMLElement} stop */
    const follows = (stop) => (isBackwards ? Number(page.numberOf(stop)) < from : Number(page.numberOf(stop)) > from);
    /** @param {HTMLElement} stop */
    const fits = (stop) => isWanted(stop) && (part ? page.isDrawn(stop) : this.#isOpen(stop));
    const found = stops[isBackwards ? "findLast" : "find"]((stop) => follows(stop) && fits(stop));
    return found ?? (part ? undefined : stops.find(fits));
  }

  #searchBox() {
    const box = h("input", { type: "search", "aria-label": "Find on the page", placeholder: "Find on the page" });
    box.oninput = () => box.setCustomValidity("");
    /** @param {KeyboardEvent} event */
    box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      const words = folded(box.value);
      /** @param {Element} node */
      const has = (node) => folded(node.textContent ?? "").includes(words) && this.page.isDrawn(node);
      /** @param {HTMLElement} stop */
      const isInnermost = (stop) =>
        has(stop) && !this.stops.some((one) => one !== stop && stop.contains(one) && has(one));
      const found = this.#next(event.shiftKey, isInnermost) ?? this.stops.find(isInnermost);
      box.setCustomValidity(found ? "" : "The page does not show these words.");
      box.reportValidity();
      this.#moveTo(found, 1);
    };
    return box;
  }

  #hiddenPartsBox() {
    const onchange = () => this.page.node.classList.toggle("with-unseen");
    return h("label.tick", h("input", { type: "checkbox", onchange }), "Show hidden parts");
  }
}

/** @param {string} text */
const folded = (text) => text.replace(/\s+/g, "").toLowerCase();
