// @ts-check
// The form's controls, as point and click reads and changes them.

import { addRow, announce, applies, rowsOf } from "./controls.js";

/** @typedef {{style: string, label: string, selector: string, undo?: () => void}} Choice */

export class FormChoices {
  /** @type {Record<string, any>} */
  #controls;
  #foundList;

  /**
   * @param {HTMLFormElement} form
   * @param {string} [foundList] The selector of the list that the server chose by itself, if it did.
   */
  constructor(form, foundList) {
    this.#controls = form.elements;
    this.#foundList = foundList;
  }

  /** @returns {"text" | "price" | "items" | "fields"} */
  get kind() {
    return this.#controls.kind.value;
  }

  /** Whether the user has chosen the list, and has not left that to the server. */
  hasOwnList = () => Boolean(this.#typed("records"));

  list = () => this.#typed("records") || (this.kind === "items" ? this.#foundList : undefined);

  fieldNames = () => this.#fieldRows().map(({ name }) => name.value.trim());

  /** @returns {Choice[]} What the form has chosen. */
  made() {
    /** @type {(style: string, label: string, name: string) => Choice} */
    const inBox = (style, label, name) => ({
      style,
      label,
      selector: this.#typed(name),
      undo: () => this.#set(name, ""),
    });
    const lines = this.#typed("ignore.selectors").split("\n");
    return [
      inBox("watched", "Watched", "selector"),
      inBox("field", "Price", "fields.price"),
      this.hasOwnList()
        ? inBox("item", "Items", "records")
        : { style: "item", label: "Items", selector: this.list() ?? "" },
      ...this.#fieldRows().map(({ name, value }) => ({
        style: "field",
        label: `Field: ${name.value}`,
        selector: value.value.replace(/\s*@[\w:.-]+$/, "") || value.value,
        undo: () => name.closest(".row").querySelector("[data-remove]").click(),
      })),
      ...lines.map((selector, index) => ({
        style: "ignored",
        label: "Ignored",
        selector,
        undo: () => this.#set("ignore.selectors", lines.filter((_, other) => other !== index).join("\n")),
      })),
    ].filter(({ selector }) => selector.trim());
  }

  /** @param {string} selector */
  watch(selector) {
    this.#set("selector", [this.#typed("selector"), selector].filter(Boolean).join(", "));
  }

  watchWholePage() {
    this.#set("selector", "");
  }

  /** @param {string} selector */
  ignore(selector) {
    this.#set("ignore.selectors", [this.#typed("ignore.selectors"), selector].filter(Boolean).join("\n"));
  }

  /** @param {string} selector */
  trackPrice(selector) {
    this.#set("fields.price", selector);
  }

  /** @param {string} selector */
  follow(selector) {
    if (this.kind === "text") this.#become("items");
    this.#set("records", selector);
  }

  /**
   * @param {string} name
   * @param {string} selector
   */
  addField(name, selector) {
    const { records, fields, conditions } = this.#controls;
    if (this.fieldNames().includes(name)) throw new Error(`There is a field called “${name}” already.`);
    if (this.list()) records.value = this.list();
    else this.#become("fields");
    for (const row of rowsOf(fields)) {
      if (!row.value.value.trim() && ["", name].includes(row.name.value.trim())) row.name.parentElement.remove();
    }
    addRow(fields, { name, value: selector });
    // A limit that was typed before there was a field is meant for the first one.
    for (const { field, value } of rowsOf(conditions)) if (value.value.trim()) field.value ||= name;
    announce(fields);
  }

  /** @returns {Record<string, any>[]} */
  #fieldRows() {
    const { fields } = this.#controls;
    return applies(fields) ? rowsOf(fields).filter(({ value }) => value.value.trim()) : [];
  }

  /**
   * @param {string} name
   * @returns {string}
   */
  #typed = (name) => (applies(this.#controls[name]) ? this.#controls[name].value.trim() : "");

  /** @param {string} kind */
  #become(kind) {
    if (this.kind === kind) return;
    this.#controls.kind.value = kind;
    this.#controls.kind[0].dispatchEvent(new Event("input", { bubbles: true }));
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  #set(name, value) {
    this.#controls[name].value = value;
    announce(this.#controls[name]);
  }
}
