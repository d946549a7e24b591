// @ts-check
// Point and click: a part of the page becomes what the form's kind of watch needs, or a part to ignore.

import { assist } from "./api.js";
import { ClickablePage } from "./clickable.js";
import { FormChoices } from "./form-choices.js";
import { plainWords } from "./messages.js";
import { PageCursor } from "./page-cursor.js";
import { button, dialog, fill, h, latestOnly, loadModule, notice } from "./ui.js";
import { count, shortened } from "./wording.js";

const FIRST_HINT = {
  text: "Click a part of the page to watch or to ignore.",
  price: "Click the price.",
  items: "Click one of the items.",
  fields: "Click a value to track.",
};
const KEYS = "With a keyboard, ↑ and ↓ move, ← takes a wider part and → a narrower one, and Enter uses it.";
const BY_POSITION = "This part is known only by its place, which may change. A wider part may have a name.";
const OUTSIDE_THE_LIST = "This is not in a list of items. Click one of the items.";
const NO_PRICE = "This shows no price. Click the amount itself.";
const OLD_PRICE = "This price is struck out, so it may be the old one.";
const IS_IGNORED = "This is in a part that you ignore. Remove that first.";
const FIELDS_OUTSIDE = "Fields are read in each item, and yours are outside these. Remove them first.";
const NO_HOLDER = "Each of these items is several parts side by side, so no field can be picked in it.";
/** The errors of a page that steps may get past. */
const NEEDS_STEPS = ["login_wall", "consent_wall", "step_failed"];
const MONEY = /^\D{0,12}(\p{Sc}\s?\d|\d[\d.,\s]*\p{Sc})/u;

/**
 * @typedef {{selector: string, parts: number[], by_position?: boolean, count?: number}} Selection
 * @typedef {{selector: string, count: number, chosen: boolean, parts?: number[]}} FoundList
 * @typedef {{alone: Selection, in_place?: Selection, items?: Selection, field?: Selection, price?: string}} Picked
 */

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<any>} request Gives the settings that fetch the page.
 * @param {{preview?: any, error?: any}} previewed
 * @param {AbortSignal} signal
 */
export async function openPicker(form, request, { preview, error }, signal) {
  if (NEEDS_STEPS.includes(error?.code)) {
    return (await loadModule("step-picker")).openStepPicker(form, request, signal, error);
  }
  const page = new ClickablePage(await assist("clickable_page", await request(), signal));
  /** @type {FoundList[]} */
  const found = preview?.candidates ?? [];
  await new Picker(page, new FormChoices(form, found.find(({ chosen }) => chosen)?.selector), found, signal).open();
}

class Picker {
  /** @type {Picked | null} What the server said of the chosen part. */
  #picked = null;
  /** Whether the choice is the whole list that the part is in. */
  #isList = false;
  /** @type {Selection[]} The lists that the part is in. The first is the one on offer. */
  #lists = [];
  /** @type {Promise<void> | undefined} */
  #answer;

  #panel = h("div.stack");
  #about = h("div.stack", { role: "status" });
  #chips = h("div.chips");
  #name = h("input", { "aria-label": "Name of the field", maxlength: 100 });
  #inPlace = h("input", { type: "checkbox", onchange: () => this.#describe() });
  #inPlaceRow = h("label.tick", { hidden: true }, this.#inPlace, "Whatever stands here, if this moves");
  #wholeList = button("All like it", () => this.#toggleList());
  #otherList = button("Another list", () => this.#nextList());
  #buttons = {
    price: button("Track this price", () => this.#use((selector) => this.#trackPrice(selector))),
    follow: button("Follow these items", () => this.#use((selector) => this.#follow(selector))),
    watch: button("Watch this", () => this.#use((selector) => this.choices.watch(selector))),
    ignore: button("Ignore this", () => this.#use((selector) => this.choices.ignore(selector))),
    field: button("Make it a field", () => this.#use((selector) => this.#makeField(selector))),
  };
  #fieldRow = h("div.row", h("label.tick", h("span.hint", "Name"), this.#name), this.#buttons.field);

  /**
   * @param {ClickablePage} page
   * @param {FormChoices} choices
   * @param {FoundList[]} found The lists that the preview found on the page, the best first.
   * @param {AbortSignal} signal
   */
  constructor(page, choices, found, signal) {
    this.found = found;
    this.page = page;
    this.choices = choices;
    this.nextSignal = latestOnly(signal);
    this.cursor = new PageCursor(page, {
      onChoose: (part, delay) => this.#choose(part, delay),
      onEnter: () => this.#answer?.then(() => this.#panel.querySelector(".primary")?.click()),
    });
    /** @param {KeyboardEvent} event */
    this.#name.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.#buttons.field.click();
    };
  }

  async open() {
    fill(this.#panel, h("p", FIRST_HINT[this.choices.kind]), h("p.hint.keys", KEYS));
    const side = h("div.stack.picker-panel", this.#panel, this.#chips);
    dialog("Pick on the page", [this.cursor.tools, this.page.node, side]).classList.add("picker");
    this.cursor.start();
    await this.#ask(null, 0);
    // What the form already reads may be far below the page's heading.
    const [first] = ["field", "item", "watched"].flatMap((style) => this.page.marked(style));
    if (!this.cursor.part) first?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {HTMLElement} part
   * @param {number} delay
   */
  #choose(part, delay) {
    this.#picked = null;
    this.#inPlace.checked = false;
    if (!this.#about.isConnected) {
      const { price, follow, watch, ignore } = this.#buttons;
      const moves = [button("Wider", () => this.cursor.widen()), button("Narrower", () => this.cursor.narrow())];
      const uses = h("div.actions", price, follow, watch, ignore);
      fill(
        this.#panel,
        fill(this.#about),
        this.#inPlaceRow,
        h("div.actions", moves, this.#wholeList, this.#otherList),
        this.#fieldRow,
        uses,
      );
      this.#offer([]);
      this.#wholeList.hidden = this.#otherList.hidden = this.#inPlaceRow.hidden = true;
    }
    this.#answer = this.#ask(part, delay);
  }

  /**
   * Asks what the form's choices match and, with a part, how that can be named.
   * @param {HTMLElement | null} part
   * @param {number} delay
   */
  async #ask(part, delay) {
    const { page, choices } = this;
    const [made, signal] = [choices.made(), this.nextSignal()];
    const unplaced = part ? this.found.filter(({ parts }) => !parts) : [];
    const request = {
      packed: page.packed,
      part: part && page.numberOf(part),
      purpose: choices.kind === "price" ? "price" : "part",
      records: choices.list(),
      selectors: [...made, ...unplaced].map(({ selector }) => selector),
    };
    this.#markWaiting(true);
    try {
      if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
      const answer = await assist("pick", request, signal);
      this.#markWaiting(false);
      this.#drawChoices(made, answer.matches);
      for (const [index, list] of unplaced.entries()) list.parts = answer.matches[made.length + index];
      if (part) this.#take(part, answer);
    } catch (/** @type {any} */ error) {
      if (signal.aborted) return;
      this.#markWaiting(false);
      fill(part ? this.#about : this.#panel, notice("bad", plainWords(error.message)));
    }
  }

  /**
   * Wider and Narrower need no answer. The name of the field does, since the answer suggests one.
   * @param {boolean} isWaiting
   */
  #markWaiting(isWaiting) {
    this.#panel.ariaBusy = isWaiting ? "true" : null;
    this.#fieldRow.inert = this.#inPlaceRow.inert = isWaiting;
  }

  /**
   * @param {HTMLElement} part
   * @param {Picked} picked
   */
  #take(part, picked) {
    const { choices } = this;
    this.#picked = picked;
    this.#name.value = fieldName(part, (picked.field ?? picked.alone).selector, choices.fieldNames());
    this.#lists = this.#listsAround(part, picked);
    // Whoever watches for new items is looking for the list, until that has been chosen.
    this.#isList = this.#lists.length > 0 && choices.kind === "items" && !(picked.field && choices.hasOwnList());
    this.#describe();
  }

  /**
   * A list that was found with the whole page in view is likelier to be right than the nearest parts that look alike.
   * @param {HTMLElement} part
   * @param {Picked} picked
   */
  #listsAround(part, { items }) {
    const found = this.found
      .map(({ selector, count: size, parts = [] }) => ({ selector, count: size, parts }))
      .filter(({ parts }) => this.page.nodesOf(parts).some((node) => node.contains(part)));
    // A selector for a whole table stands for its rows, but fields can only be picked within the rows themselves.
    const headings = items && found[0]?.parts.length === 1 ? items.parts.length - (found[0].count ?? 1) : -1;
    if (items && [0, 1].includes(headings)) return [items, ...found.slice(1)];
    const isNew = items && !found.some(({ count: size }) => size === items.parts.length);
    return isNew ? [...found, items] : found;
  }

  #nextList() {
    this.#lists.push(...this.#lists.splice(0, 1));
    this.#describe();
  }

  #toggleList() {
    this.#isList = this.#lists.length > 0 && !this.#isList;
    this.#describe();
  }

  /**
   * Inside an item of the form's list, a click most likely means that part of every item.
   * @param {Picked} picked
   */
  #selection = ({ field, in_place: inPlace, alone }) =>
    (this.#isList ? this.#lists[0] : (field ?? (this.#inPlace.checked ? inPlace : alone))) ?? alone;

  #describe() {
    const [picked, part, isList] = [this.#picked, this.cursor.part, this.#isList];
    if (!picked || !part) return;
    const isInItems = Boolean(picked.field) && !isList;
    const { selector, parts, by_position: isByPosition } = this.#selection(picked);
    const items = this.#lists[0] && (this.#lists[0].count ?? this.#lists[0].parts.length);
    const size = isInItems
      ? `In ${count(parts.length, "item")}`
      : isList
        ? count(items, "item")
        : count(parts.length, "part");
    const words = picked.price ?? shortened((part.textContent ?? "").replace(/\s+/g, " ").trim(), 80);
    const uses = this.#usesOf(picked);
    const warning =
      (!uses[0] && (this.choices.kind === "price" ? NO_PRICE : OUTSIDE_THE_LIST)) ||
      (picked.price && part.closest(".as-s") && OLD_PRICE) ||
      (isByPosition && !isInItems && BY_POSITION);
    this.page.mark("chosen", this.page.nodesOf(parts));
    fill(
      this.#about,
      h("p", h("b", picked.price ? "Price" : size), ": ", h("bdi", words)),
      h("code.clip", { title: selector }, selector),
      warning && h("p.error.warn", warning),
    );
    this.#offer(uses);
    this.#otherList.hidden = !isList || this.#lists.length < 2;
    this.#wholeList.hidden = !items || (isInItems && this.choices.hasOwnList());
    this.#wholeList.textContent = isList ? "Only this part" : `All ${items} like it`;
    this.#inPlaceRow.hidden = !picked.in_place || isInItems || isList;
    // On a phone the panel has just grown, and may have covered the part.
    if (part.offsetHeight < this.page.node.clientHeight) part.scrollIntoView({ block: "nearest" });
  }

  /**
   * Returns the names of the buttons that apply. The first is the main one, which serves the form's kind of watch,
   * and is empty if the part is of no use to that.
   * @param {Picked} picked
   */
  #usesOf(picked) {
    const { kind } = this.choices;
    if (kind === "price") return [picked.price ? "price" : ""];
    if (kind === "text") return ["watch", "ignore", this.#isList ? "follow" : "field"];
    if (this.#isList) return ["follow", "ignore"];
    const needsAnItem = kind === "items" || this.choices.list();
    return [picked.field || !needsAnItem ? "field" : "", "ignore"];
  }

  /** @param {string[]} uses */
  #offer(uses) {
    for (const [name, node] of Object.entries(this.#buttons)) {
      node.hidden = !uses.includes(name);
      node.classList.toggle("primary", name === uses[0]);
    }
    this.#fieldRow.hidden = !uses.includes("field");
  }

  /** What is read lies inside the watched part and outside the ignored ones, or else it would match nothing. */
  #makeRoom() {
    const chosen = this.page.marked("chosen");
    if (chosen.every((node) => node.closest(".ignored"))) throw new Error(IS_IGNORED);
    if (this.page.marked("watched").length && !chosen.some((node) => node.closest(".watched"))) {
      this.choices.watchWholePage();
    }
  }

  /** @param {string} selector */
  #trackPrice(selector) {
    this.#makeRoom();
    this.choices.trackPrice(selector);
    return "This price will be tracked. Press Done.";
  }

  /** @param {string} selector */
  #follow(selector) {
    const fields = this.page.marked("field");
    if (fields.length && !fields.some((node) => node.closest(".chosen"))) throw new Error(FIELDS_OUTSIDE);
    this.#makeRoom();
    this.choices.follow(selector);
    return this.choices.kind === "fields"
      ? "Now click each value to track, in any one of the items."
      : "Press Done, or click a value in an item to track that too.";
  }

  /** @param {string} selector */
  #makeField(selector) {
    const name = this.#name.value.trim();
    if (!name) throw new Error("Give the field a name.");
    if (this.choices.list()?.endsWith(" ~ *")) throw new Error(NO_HOLDER);
    this.#makeRoom();
    this.choices.addField(name, selector);
  }

  /** @param {(selector: string) => string | void} change It may return what to do next. */
  async #use(change) {
    await this.#answer;
    if (!this.#picked) return;
    try {
      const next = change(this.#selection(this.#picked).selector);
      fill(this.#panel, h("p", { role: "status" }, next || "Pick another part, or press Done."));
    } catch (/** @type {any} */ error) {
      this.#about.querySelector("[role=alert]")?.remove();
      return this.#about.append(notice("bad", error.message));
    }
    this.#picked = null;
    this.page.mark("chosen", []);
    this.page.node.focus({ preventScroll: true });
    await this.#ask(null, 0);
  }

  /**
   * @param {import("./form-choices.js").Choice[]} made
   * @param {number[][]} matches
   */
  #drawChoices(made, matches) {
    for (const style of ["watched", "ignored", "item", "field"]) {
      const parts = made.flatMap((one, index) => (one.style === style ? matches[index] : []));
      this.page.mark(style, this.page.nodesOf(parts));
    }
    const chips = made.map(({ style, label, selector, undo }, index) => {
      const size =
        this.found.find((list) => style === "item" && list.selector === selector)?.count ?? matches[index].length;
      const remove = undo && button("×", () => this.#forget(undo), "quiet");
      remove?.setAttribute("aria-label", `Remove: ${label}`);
      return h(`span.chip.${style}`, `${label} (${size})`, remove);
    });
    fill(this.#chips, chips);
  }

  /** @param {() => void} undo */
  #forget(undo) {
    undo();
    this.page.node.focus({ preventScroll: true });
    this.#answer = this.#ask(this.#picked && this.cursor.part, 0);
    return this.#answer;
  }
}

/**
 * Suggests a name from the words that the part is known by, from what it shows, or from what its page calls it.
 * @param {HTMLElement} part
 * @param {string} selector
 * @param {string[]} taken
 */
function fieldName(part, selector, taken) {
  const words = selector.match(/.*:(?:after-text|text-is|contains)\("([^"]{2,40})"\)(.*)/);
  const label = words?.[1].replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  const ownName = selector
    .replace(/"[^"]*"/g, "")
    .match(/[.#]([a-z][\w-]*)[^ ]*$/i)?.[1]
    .split(/__|-/)
    .at(-1);
  const isMoney = MONEY.test(part.textContent ?? "");
  const own = isMoney ? "price" : part.closest(".as-heading") ? "title" : ownName || "value";
  // The heading of a card names the card, and a label names the value itself.
  const name = label ? (words?.[2].startsWith(")") ? `${label} ${own}` : label) : own;
  const names = [name, ...taken.map((_, index) => `${name} ${index + 2}`)];
  return names.find((one) => !taken.includes(one)) ?? name;
}
