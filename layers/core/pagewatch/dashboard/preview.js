// @ts-check
// The live preview beside the form, with the choice among the page's lists.

import { assist, watch } from "./api.js";
import { contentView, fieldNames } from "./content.js";
import { announce, applies, rowsOf } from "./controls.js";
import { DOUBTFUL_LIST, plainWords } from "./messages.js";
import { button, fill, h, latestOnly, loadModule, notice } from "./ui.js";
import { address, count, shortened } from "./wording.js";

const TYPING_MS = 600;
const NO_ADDRESS = "Give an address to see what pagewatch would watch there.";
const NO_LIST = "No list of items was found on this page. Pick one of its items, or watch for text that is added.";
const NO_PRICE = "No price was found on this page. Pick it, if the page shows one.";
const IS_IT_THE_LIST = "No list is clearly what this page is about. Are the items below the ones that you want?";
const A_PICTURE = "This is a picture. It will be compared by how it looks, so saving it again does not alert.";
const SIGN_IN = "This page asks you to sign in. Pick the steps that do so, or give a cookie or a token under “Access”.";

/** @typedef {{preview?: any, error?: any}} Outcome */

/**
 * Selectors are previewed as they are typed. An address or a login waits until it is whole, as half of one does harm,
 * and steps and methods, which act on the site, wait for Refresh. `request` gives the preview's fields, or null.
 * Returns a function that gives `{preview, error}` for the form as it is now.
 * @param {HTMLElement} editor
 * @param {AbortSignal} signal
 * @param {() => Promise<object | null>} request
 */
export function livePreview(editor, signal, request) {
  const form = /** @type {any} */ (editor.querySelector("form"));
  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLElement} */ (editor.querySelector(`.preview ${selector}`));
  const [status, body, nextSignal] = [part("[role=status]"), part(".stack"), latestOnly(signal)];
  /** @type {string | null} The request that `outcome` answers. */
  let asked = null;
  /** @type {Promise<Outcome>} */
  let outcome = Promise.resolve({});
  let [turns, timer, latest] = [0, 0, outcome];

  /**
   * A control in the preview that changes the form is gone from the next one, so the preview takes the focus.
   * @param {string} state
   * @param {...any} content
   */
  function show(state, ...content) {
    const focused = body.contains(document.activeElement) ? document.activeElement : null;
    status.textContent = state;
    fill(body, content);
    const list = focused?.matches("input") && body.querySelector("input:checked");
    if (focused) /** @type {HTMLElement} */ (list || body).focus({ preventScroll: true });
  }

  /**
   * @param {object | null} fields
   * @returns {Promise<Outcome>}
   */
  async function fetchAndShow(fields) {
    const turn = nextSignal();
    try {
      if (!fields) {
        show("", h("p.empty", NO_ADDRESS));
        return {};
      }
      status.textContent = "Fetching…";
      const { preview } = await (isVisual(form) ? assist : watch)("preview", fields, turn);
      const screenshot = await screenshotView(preview.screenshot_base64);
      turn.throwIfAborted();
      suggestFieldNames(form, preview.json);
      const about = [preview.title, preview.fetched_by === "browser" && "read with a browser"].filter(Boolean);
      show(
        about.join(" · "),
        warningView(form, preview),
        siteView(preview.site),
        documentsView(preview.documents),
        listChoice(form, preview.candidates),
        screenshot,
        preview.content_type?.startsWith("image/") ? h("p", A_PICTURE) : contentView(preview),
      );
      return { preview };
    } catch (/** @type {any} */ error) {
      if (error.name === "AbortError") return {};
      show("", problemView(form, error));
      return { error };
    }
  }

  /**
   * @param {() => boolean} isLatest
   * @returns {Promise<Outcome>}
   */
  async function renew(isLatest) {
    try {
      const fields = await request();
      if (!isLatest()) return {};
      if (JSON.stringify(fields) !== asked) [asked, outcome] = [JSON.stringify(fields), fetchAndShow(fields)];
      return await outcome;
    } catch (/** @type {any} */ error) {
      if (!isLatest()) return {};
      asked = null;
      nextSignal();
      show("", notice("warn", plainWords(error.message)));
      return { error };
    }
  }

  /** A call that a later one has overtaken gives the later one's result. */
  function load() {
    clearTimeout(timer);
    const turn = ++turns;
    body.ariaBusy = "true";
    latest = renew(() => turn === turns).then((result) => {
      if (turn !== turns) return latest;
      body.ariaBusy = null;
      return result;
    });
    return latest;
  }

  form.addEventListener("change", (/** @type {any} */ { target }) => target.closest("[data-on-request]") || load());
  form.addEventListener("input", (/** @type {any} */ { target }) => {
    clearTimeout(timer);
    if (target.closest("[data-live]")) timer = setTimeout(load, TYPING_MS);
  });
  part("button").onclick = () => {
    asked = null;
    load();
  };
  load();
  return load;
}

/** @param {any} form */
const isVisual = ({ elements: { visual } }) => visual.checked && applies(visual);

/** @param {string} [base64] */
async function screenshotView(base64) {
  if (!base64) return null;
  const { imageOf } = await loadModule("pictures");
  const image = imageOf({ content_type: "image/jpeg", body_base64: base64 }, "How the page looks");
  image.className = "lone-picture";
  return [image, h("p.hint", "Its text is watched too:")];
}

/**
 * @param {any} form
 * @param {any} json
 */
function suggestFieldNames(form, json) {
  const options = fieldNames(json).map((/** @type {string} */ value) => h("option", { value }));
  fill(form.querySelector("#field-names"), options);
}

/**
 * @param {any} form
 * @param {string} label
 * @param {string} id Of the form's own button.
 */
const pickButton = (form, label, id = "pick") => button(label, () => form.querySelector(`#${id}`).click());

/**
 * Naming the list's selector is what ends the server's doubt about it.
 * @param {any} form
 * @param {{warning?: string, candidates?: {selector: string, chosen: boolean}[]}} preview
 */
function warningView(form, { warning = "", candidates = [] }) {
  const others = warning.replace(DOUBTFUL_LIST, "").trim();
  const rest = others && notice("warn", plainWords(others));
  if (!DOUBTFUL_LIST.test(warning)) return rest;
  const { records } = form.elements;
  const found = candidates.find(({ chosen }) => chosen);
  const confirm = () => {
    records.value = found?.selector;
    announce(records);
  };
  const ways = [found && button("Yes, this is the list", confirm), pickButton(form, "Pick an item")];
  return [notice("warn", IS_IT_THE_LIST), h("div.actions", ways), rest];
}

/**
 * @param {any} form
 * @param {any} error
 */
function problemView(form, error) {
  const { kind, records, steps } = form.elements;
  const isNotFound = error.code === "field_not_found";
  if (isNotFound && kind.value === "items" && !records.value.trim()) return noListView(form);
  if (isNotFound && kind.value === "price" && !form.elements["fields.price"].value.trim()) {
    return [notice("warn", NO_PRICE), h("div.actions", pickButton(form, "Pick the price"))];
  }
  if (error.code === "login_wall" && !rowsOf(steps).length) {
    return [notice("warn", SIGN_IN), h("div.actions", pickButton(form, "Pick the steps to sign in", "pick-steps"))];
  }
  return [notice("warn", plainWords(error.message)), error.pageText && reachedView(form, error.pageText)];
}

/**
 * @param {any} form
 * @param {string} text
 */
function reachedView(form, text) {
  const lines = text.split("\n").map((line) => h("p", { dir: "auto" }, line));
  const mend = h("div.actions", pickButton(form, "Mend the steps on the page", "pick-steps"));
  return [mend, h("h3", "The page that the browser reached"), h("div.text", lines)];
}

/** @param {any} form */
function noListView(form) {
  const { kind, alert_on: alertOn } = form.elements;
  const watchAddedText = () => {
    kind.value = "text";
    announce(kind[0]);
    alertOn.value = "additions";
    announce(alertOn);
  };
  const pick = pickButton(form, "Pick an item");
  return [notice("warn", NO_LIST), h("div.actions", pick, button("Watch for added text", watchAddedText))];
}

/** @param {string[]} [urls] */
function documentsView(urls) {
  if (!urls?.length) return null;
  const items = urls.map((url) => h("li.clip", address(url)));
  const title = h("b", `${count(urls.length, "link")} to documents would be followed`);
  return h("div.notice.idle", h("details", h("summary", title), h("ul.reasons", items)));
}

/** @param {any} site */
function siteView(site) {
  if (!site) return null;
  const size = `${site.is_complete ? "" : "At least "}${count(site.count, "page")} would be watched`;
  const time = `Checking them all takes ${count(Math.max(1, Math.round(site.round_seconds / 60)), "minute")} or more.`;
  const pages = site.pages.map((/** @type {string} */ url) => h("li.clip", address(url)));
  const list = h("details", h("summary", h("b", size)), h("ul.reasons", pages));
  const hint = h("p.hint", "This is what would be watched on the first page:");
  return [h("div.notice.idle", list, skippedView(site), time), hint];
}

/** @param {{skipped: {url: string, reason: string}[], skipped_count: number}} site */
function skippedView({ skipped, skipped_count: size }) {
  if (!size) return null;
  const title = `${count(size, "link")} would be skipped, since following ${size === 1 ? "it" : "them"} might do something`;
  const links = skipped.map(({ url, reason }) => h("li", `${address(url)}: ${reason}`));
  return h("details", h("summary", title), h("ul.reasons", links));
}

/**
 * @param {any} form
 * @param {{selector: string, count: number, sample: object[], chosen: boolean}[]} [candidates]
 */
function listChoice(form, candidates = []) {
  const { kind, records } = form.elements;
  if (kind.value !== "items" || candidates.length < 2) return null;
  const choices = candidates.map(({ selector, count: size, sample, chosen }) => {
    const onchange = () => {
      records.value = selector;
      announce(records);
    };
    const titles = sample.map((record) => shortened(String(Object.values(record)[0] ?? ""), 50)).join(" · ");
    const radio = h("input", { type: "radio", name: "list", checked: chosen, onchange });
    return h("label", radio, h("b", count(size, "item")), h("span.clip", { dir: "auto" }, titles));
  });
  const isOpen = !candidates.some(({ chosen }) => chosen) || Boolean(records.value.trim());
  const group = h("div.choices.stacked", { role: "radiogroup", "aria-label": "Lists on the page" }, choices);
  return h(
    "details.lists",
    { open: isOpen },
    h("summary", `Not the right list? The page has ${choices.length}.`),
    group,
  );
}
