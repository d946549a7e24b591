// @ts-check
// A page drawn for point and click. It is built from the server's list of parts, each of which is a tag's name or a
// piece of text. None of the page's markup, styles or addresses reaches the browser, so nothing can run or load.

import { h } from "./ui.js";

const KEPT_TAGS = new Set("h1 h2 h3 h4 h5 h6 p ul ol li dl dt dd table thead tbody tr td th pre br".split(" "));
const TEXT_TAGS = "a abbr b bdi button cite code data del em font i ins label mark option q s small span strong";
const INLINE_TAGS = new Set(`${TEXT_TAGS} sub sup time u`.split(" "));
/** These have no text of their own, and are drawn as a box with their description in it. */
const BOX_TAGS = new Set(["img", "input", "textarea", "select", "submit", "tick"]);
/** Browsers give up on much deeper pages. Parts below this depth are drawn side by side. */
const MAX_DEPTH = 200;

/** @typedef {{parts: [number, string, string][], frame: number[], hidden: number[], struck: number[], packed: string}} PageAnswer */

export class ClickablePage {
  /** @type {(HTMLElement | Text)[]} The element or text node of each part. */
  #nodes = [];
  /** @type {Map<Element, number>} */
  #numbers = new Map();
  /** @type {Map<string, Element[]>} The nodes that have each mark. */
  #marked = new Map();

  /** @param {PageAnswer} answer */
  constructor({ parts, frame, hidden, struck, packed }) {
    const [depths, framing] = [/** @type {number[]} */ ([]), new Set(frame)];
    this.packed = packed;
    /** @type {HTMLElement} */
    this.node = h("div.clickable", { tabindex: 0, role: "application", "aria-label": "The page", dir: "auto" });
    /** @type {Set<HTMLElement>} */
    const worded = new Set();
    parts.forEach(([parent, tag, text], number) => {
      depths[number] = (depths[parent] ?? 0) + 1;
      const holder = /** @type {HTMLElement} */ (this.#nodes[parent] ?? this.node);
      const node = tag ? element(tag, text) : document.createTextNode(text);
      const isTooDeep = depths[number] > MAX_DEPTH && tag;
      // The arrow keys open a fold, so Tab can go straight from the page to the buttons that use a part.
      const summary = () => h("summary", { tabindex: -1 }, "Site menu or footer");
      const drawn = framing.has(number) ? h("details.frame", summary(), node) : node;
      ((isTooDeep && holder.parentNode) || holder).append(drawn);
      if (BOX_TAGS.has(tag) || (INLINE_TAGS.has(tag) && text)) drawn.after(" ");
      this.#nodes.push(node);
      if (node instanceof HTMLElement && parent >= 0) this.#numbers.set(node, number);
      if (text.trim()) worded.add(node instanceof HTMLElement ? node : holder);
    });
    /** The elements that have words of their own, which the arrow keys go through. */
    this.stops = /** @type {HTMLElement[]} */ ([...this.#numbers.keys()]).filter((node) => worded.has(node));
    this.mark("unseen", this.nodesOf(hidden));
    this.mark("as-s", this.nodesOf(struck));
    this.hasHiddenParts = hidden.length > 0;
  }

  /** @param {Element} node */
  numberOf = (node) => this.#numbers.get(node);

  /** @param {number[]} numbers */
  nodesOf = (numbers) => numbers.map((number) => this.#nodes[number]).filter((node) => node instanceof HTMLElement);

  /**
   * Returns the part that holds this node, or is it.
   * @param {HTMLElement | null} node
   */
  partAround(node) {
    while (node && !this.#numbers.has(node)) node = node.parentElement;
    return node;
  }

  /**
   * Returns the nearest part around this one that shows more than it does.
   * @param {HTMLElement} node
   */
  wider(node) {
    const size = sizeOf(node);
    let around = this.partAround(node.parentElement);
    while (around && sizeOf(around) === size) around = this.partAround(around.parentElement);
    return around;
  }

  /**
   * Returns the first part inside this one that shows less than it does.
   * @param {HTMLElement} node
   */
  narrower(node) {
    const [size, inside] = [sizeOf(node), /** @type {HTMLElement[]} */ ([...node.querySelectorAll("*")])];
    return inside.find((inner) => this.#numbers.has(inner) && this.isDrawn(inner) && sizeOf(inner) % size);
  }

  /**
   * Whether the part is in sight, or one click on a folded menu from it.
   * @param {Element} node
   */
  isDrawn = (node) => this.node.classList.contains("with-unseen") || !node.closest(".unseen");

  /**
   * Gives these nodes the class, and takes it from all others.
   * @param {string} style
   * @param {Element[]} nodes
   */
  mark(style, nodes) {
    const kept = new Set(nodes);
    for (const node of this.marked(style)) if (!kept.has(node)) node.classList.remove(style);
    for (const node of nodes) node.classList.toggle(style, true);
    this.#marked.set(style, nodes);
  }

  /** @param {string} style */
  marked = (style) => this.#marked.get(style) ?? [];
}

/** @param {Element} node */
const sizeOf = (node) => (node.textContent ?? "").replace(/\s/g, "").length;

/**
 * The dialog has its own headings, so the page's are drawn by their class.
 * @param {string} tag
 * @param {string} text
 * @returns {HTMLElement}
 */
function element(tag, text) {
  const name = text.trim();
  if (BOX_TAGS.has(tag)) return h(`span.as-${tag}`, name);
  if (/^h\d$/.test(tag)) return h(`div.as-heading.as-${tag}`, name);
  return h(KEPT_TAGS.has(tag) ? tag : INLINE_TAGS.has(tag) ? `span.as-${tag}` : "div", name);
}
