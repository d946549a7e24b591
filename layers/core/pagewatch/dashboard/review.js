// @ts-check
// Whether an event is handled, and its notes. Every key sees them, and an editor changes them.

import { signedIn, watch } from "./api.js";
import { act, badge, button, fill, forEditors, h, reconcile, toast, when } from "./ui.js";
import { count, holderWords, moment } from "./wording.js";

/**
 * @typedef {{id: string, at: string, key: string, text: string}} Note
 * @typedef {{handled: boolean, handled_by?: string, handled_at?: string, notes: Note[]}} Review
 * @typedef {{id: string, job_id: string, review?: Review}} Reviewed
 */

const MAX_NOTE_LENGTH = 2000;
/** @type {Map<string, string>} By event id, the notes that are being typed. They outlast a redraw of their event. */
const drafts = new Map();

export class ReviewView {
  /** For the event's line. */
  badges = h("span.reviewed");
  #state = h("span.hint");
  #notes = h("ul.notes", { "aria-label": "Notes" });
  #box = h("textarea", {
    "aria-label": "Note",
    placeholder: "Everyone with a key will see this note.",
    rows: 2,
    maxlength: MAX_NOTE_LENGTH,
    dir: "auto",
  });
  #toggle = forEditors(button("", () => this.#setHandled(!this.#event.review?.handled)));
  #add = forEditors(button("Add a note", () => this.#write("")));
  #save = button("Save the note", () => this.#saveNote(false), "primary");
  #saveAndHandle = button("Save and mark as handled", () => this.#saveNote(true));
  #cancel = button("Cancel", () => this.#write(null), "quiet");
  #buttons = h("div.actions", this.#toggle, this.#add, this.#state);
  #form = h("div.note-form", this.#box, h("div.actions", this.#save, this.#saveAndHandle, this.#cancel));
  /** For the opened event. */
  node = h("div.review", this.#notes, this.#buttons, forEditors(this.#form));
  #event;
  #refresh;

  /**
   * @param {Reviewed} event
   * @param {() => Promise<unknown>} refresh
   */
  constructor(event, refresh) {
    this.#event = event;
    this.#refresh = refresh;
    this.#box.value = drafts.get(event.id) ?? "";
    this.#box.oninput = () => drafts.set(event.id, this.#box.value);
    this.#box.onkeydown = (/** @type {KeyboardEvent} */ { key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) act(this.#save, () => this.#saveNote(false));
    };
    this.show(event);
  }

  /** @param {Reviewed} event As its list has it now. A change that is made here is written into it. */
  show(event) {
    this.#event = event;
    const { handled = false, handled_by: by, handled_at: at, notes = [] } = event.review ?? {};
    const isWriting = drafts.has(event.id);
    fill(
      this.badges,
      notes.length > 0 && h("span.hint", count(notes.length, "note")),
      handled && badge("good", "Handled"),
    );
    fill(this.#state, handled && `Handled by ${holderWords(by)}, ${moment(at)}`);
    reconcile(this.#notes, notes, (/** @type {Note} */ note) => this.#noteView(note));
    this.#toggle.textContent = handled ? "Mark as not handled" : "Mark as handled";
    this.#notes.hidden = !notes.length;
    this.#form.hidden = !isWriting;
    this.#buttons.hidden = isWriting;
    this.#saveAndHandle.hidden = handled;
    this.node.classList.toggle("unreviewed", !handled && !notes.length);
  }

  /** @param {Note} note */
  #noteView({ id, at, key, text }) {
    const remove = async () => {
      await this.#send({ remove_note: id });
      this.#add.focus();
    };
    const mayRemove = key === signedIn.name || signedIn.role === "admin";
    const byline = h(
      "p.hint",
      h("span", "By ", h("b", holderWords(key))),
      when(at),
      mayRemove && forEditors(button("Remove", remove, "link")),
    );
    return h("li", byline, h("p", { dir: "auto" }, text));
  }

  /** @param {string | null} draft Null closes the box. */
  #write(draft) {
    if (draft === null) drafts.delete(this.#event.id);
    else drafts.set(this.#event.id, draft);
    this.#box.value = draft ?? "";
    this.show(this.#event);
    (draft === null ? this.#add : this.#box).focus();
  }

  /** @param {boolean} isHandled */
  async #saveNote(isHandled) {
    const note = this.#box.value.trim();
    if (!note && !isHandled) return this.#box.focus();
    await this.#send({ note, handled: isHandled || null });
    this.#write(null);
    if (isHandled) await this.#afterMarking(true);
  }

  /** @param {boolean} handled */
  async #setHandled(handled) {
    await this.#send({ handled });
    await this.#afterMarking(handled);
  }

  /**
   * A filter may now hide the event, so the way back is offered elsewhere.
   * @param {boolean} handled
   */
  async #afterMarking(handled) {
    await this.#refresh();
    if (this.node.isConnected) return;
    const undo = () => this.#send({ handled: !handled }).then(this.#refresh);
    toast(`Marked as ${handled ? "" : "not "}handled.`, "good", undo);
  }

  /** @param {object} fields */
  async #send(fields) {
    const { events } = await watch("review", { job_id: this.#event.job_id, event_id: this.#event.id, ...fields });
    this.show(Object.assign(this.#event, { review: events[0].review }));
  }
}
