// @ts-check
// Steps by point and click: the page as the steps so far leave it, on which the next box or button is chosen.

import { assist } from "./api.js";
import { ClickablePage } from "./clickable.js";
import { addRow, announce, rowsOf } from "./controls.js";
import { plainWords } from "./messages.js";
import { PageCursor } from "./page-cursor.js";
import { isBlank, stepWords } from "./step-rows.js";
import { button, dialog, fill, h, latestOnly, notice } from "./ui.js";

const HINT = "Click a box to type into, or a button or a link to click.";
const KEYS = "With a keyboard, ↑ and ↓ move among them, and Enter uses one.";
const SIGN_IN = "This page asks you to sign in. Click each box and say what to type, then click the button.";
const REACHED = "This is where the steps lead. Pick another step, or press Done.";
const BY_POSITION = "This is known only by its place, which may change.";
const CONTROLS = ".as-input, .as-textarea, .as-select, .as-submit, .as-tick, .as-button, .as-a";

/** @typedef {{action: string, selector?: string, text?: string, options: string[], is_password: boolean, by_position: boolean}} PickedStep */

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<any>} request Gives the settings that fetch the page.
 * @param {AbortSignal} signal
 * @param {{code: string}} [reason] The error that keeps the page from being read.
 */
export async function openStepPicker(form, request, signal, reason) {
  const group = /** @type {HTMLFieldSetElement} */ (form.elements.namedItem("steps"));
  for (const row of rowsOf(group)) if (isBlank(row)) row.action.closest(".row").remove();
  await request(); // What is wrong in the form is said there, and not behind the dialog.
  group.closest("details")?.setAttribute("open", "");
  await new StepPicker(form, group, request, signal).open(reason?.code === "login_wall" ? SIGN_IN : HINT);
}

class StepPicker {
  #stage = h("div.picker-stage");
  #panel = h("div.stack");
  #list = h("ol.steps", { "aria-label": "Steps" });
  /** @type {ClickablePage | undefined} */
  #page;
  /** @type {Promise<void> | undefined} */
  #answer;
  #isChanged = false;
  /** @type {string | undefined} The site that the page is on, if that is not the job's own. */
  #otherSite;
  /** @type {(() => void) | undefined} Adds the step whose value is being typed, for a user who moves on without. */
  #keepTyped;
  /** @type {Element | undefined} The row of the step that failed. A new step is done before it. */
  #failed;

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLFieldSetElement} group
   * @param {() => Promise<any>} request
   * @param {AbortSignal} signal
   */
  constructor(form, group, request, signal) {
    this.closing = new AbortController();
    this.form = form;
    this.group = group;
    this.request = request;
    this.nextSignal = latestOnly(AbortSignal.any([signal, this.closing.signal]));
  }

  /** @param {string} hint */
  async open(hint) {
    const node = dialog("Pick steps on the page", [this.#stage, h("div.stack.picker-panel", this.#panel, this.#list)]);
    node.classList.add("picker");
    node.addEventListener("close", () => {
      this.closing.abort();
      this.#keepTyped?.();
      // The preview tries steps only when it is asked to, as they act on the site.
      if (this.#isChanged) this.form.dispatchEvent(new Event("change"));
    });
    await this.#load(hint);
  }

  /** @param {string} hint */
  async #load(hint) {
    const signal = this.nextSignal();
    this.#keepTyped?.();
    this.#drawSteps();
    fill(this.#panel, h("p", { role: "status" }, rowsOf(this.group).length ? "Doing the steps…" : "Opening the page…"));
    this.#stage.inert = true;
    await this.#waiting(signal, async () => {
      const { answer, problem } = await this.#pageReached(signal);
      const page = new ClickablePage(answer);
      const cursor = new PageCursor(page, {
        stops: page.stops.filter((stop) => stop.closest(CONTROLS)),
        onChoose: (part, delay) => {
          this.#keepTyped?.();
          this.#answer = this.#ask(page, part, delay);
        },
        onEnter: () => this.#answer?.then(() => this.#enter()),
      });
      this.#page = page;
      this.#otherSite = answer.other_site;
      fill(this.#stage, cursor.tools, page.node).inert = false;
      fill(this.#panel, problem && notice("warn", problem), h("p", { role: "status" }, hint), h("p.hint.keys", KEYS));
      cursor.start();
    });
  }

  /**
   * Where a step fails, the page is the one that it failed on.
   * @param {AbortSignal} signal
   */
  async #pageReached(signal) {
    const [settings, rows] = [await this.request(), rowsOf(this.group)];
    this.#failed = undefined;
    try {
      return { answer: await assist("page_for_steps", { page: settings }, signal) };
    } catch (/** @type {any} */ error) {
      const number = Number(error.code === "step_failed" && error.message.match(/^Step (\d+)/)?.[1]);
      if (!number) throw error;
      const answer = await assist("page_for_steps", { page: settings, steps_to_do: number - 1 }, signal);
      this.#failed = rows[number - 1].action.closest(".row");
      return { answer, problem: `${plainWords(error.message)} What you pick now is done before that step.` };
    }
  }

  /**
   * @param {AbortSignal} signal
   * @param {() => Promise<void>} work
   */
  async #waiting(signal, work) {
    this.#panel.ariaBusy = "true";
    try {
      await work();
    } catch (/** @type {any} */ error) {
      if (signal.aborted) return;
      const again = button("Try again", () => this.#load(HINT));
      fill(this.#panel, notice("bad", plainWords(error.message)), h("div.actions", again));
      again.focus();
    }
    this.#panel.ariaBusy = null;
  }

  /**
   * @param {ClickablePage} page
   * @param {HTMLElement} part
   * @param {number} delay
   */
  #ask(page, part, delay) {
    const signal = this.nextSignal();
    return this.#waiting(signal, async () => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      const request = { packed: page.packed, part: page.numberOf(part), purpose: "step" };
      this.#offer(part, (await assist("pick", request, signal)).step);
      part.scrollIntoView({ block: "nearest" });
      if (!delay) this.#panel.querySelector("input, select")?.focus();
    });
  }

  #enter() {
    const box = this.#panel.querySelector("input, select");
    if (box) box.focus();
    else this.#panel.querySelector(".primary")?.click();
  }

  /**
   * @param {HTMLElement} part
   * @param {PickedStep} step
   */
  #offer(part, { action, selector, text, options, is_password: isPassword, by_position: isByPosition }) {
    const row = { action, text, element: selector, origin: action === "fill" ? this.#otherSite : undefined };
    const typed = h("input", {
      type: isPassword ? "password" : "text",
      autocomplete: isPassword ? "new-password" : "off",
    });
    const chosen = h(
      "select",
      options.map((option) => h("option", option)),
    );
    const box = { fill: typed, select: chosen }[action];
    const add = button(
      "Add this step",
      () => {
        if (box && !box.value) return box.focus();
        this.#keepTyped = undefined;
        this.#add(part, { ...row, value: typed.value, option: chosen.value });
        // Typing leaves the page as it is, so the site need not be asked again.
        return action === "fill" ? this.#askForMore() : this.#load(REACHED);
      },
      "primary",
    );
    this.#keepTyped = () => {
      this.#keepTyped = undefined;
      if (typed.value) this.#add(part, { ...row, value: typed.value });
    };
    /** @param {KeyboardEvent} event */
    typed.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      add.click();
    };
    fill(
      this.#panel,
      h("p", { role: "status" }, h("b", stepWords(row))),
      isByPosition && h("p.error.warn", BY_POSITION),
      row.origin && h("p.error.warn", `It will be typed on ${row.origin}, which is not the page’s own site.`),
      box && h("label", action === "fill" ? "What to type" : "What to choose", box),
      h("div.actions", add),
    );
  }

  /**
   * @param {HTMLElement} part
   * @param {Record<string, string | undefined>} values
   */
  #add(part, values) {
    const row = addRow(this.group, values);
    this.#failed?.before(row);
    this.#changed();
    this.#drawSteps();
    this.#page?.mark("watched", [...this.#page.marked("watched"), part]);
  }

  #askForMore() {
    this.#page?.mark("chosen", []);
    fill(this.#panel, h("p", { role: "status" }, "Click the next box, or the button that sends the form."));
    this.#page?.node.focus({ preventScroll: true });
  }

  #changed() {
    this.#isChanged = true;
    announce(this.group);
  }

  #drawSteps() {
    const items = rowsOf(this.group).map((/** @type {any} */ row) => {
      const words = stepWords(Object.fromEntries(Object.entries(row).map(([part, { value }]) => [part, value])));
      const remove = button(
        "×",
        () => {
          row.action.closest(".row").remove();
          this.#changed();
          return this.#load(HINT);
        },
        "quiet",
      );
      remove.setAttribute("aria-label", `Remove: ${words}`);
      return h("li", h("span", words), remove);
    });
    fill(this.#list, items);
  }
}
