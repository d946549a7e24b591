// The live preview beside the form, with the choice among the page's lists.

import { watch } from "./api.js";
import { contentView, fieldNames } from "./content.js";
import { announce } from "./controls.js";
import { plainWords } from "./messages.js";
import { button, fill, h, latestOnly, notice } from "./ui.js";
import { address, count, shortened } from "./wording.js";

const TYPING_MS = 600;
const NO_ADDRESS = "Give an address to see what pagewatch would watch there.";
const NO_LIST = "No list of items was found on this page. Pick one of its items, or watch for text that is added.";

/**
 * Selectors are previewed as they are typed. An address or a login waits until it is whole, as half of one does harm,
 * and steps and methods, which act on the site, wait for Refresh. `request` gives the preview's fields, or null.
 * Returns a function that gives `{preview, error}` for the form as it is now.
 */
export function livePreview(editor, signal, request) {
  const form = editor.querySelector("form");
  const part = (selector) => editor.querySelector(`.preview ${selector}`);
  const [status, body, nextSignal] = [part("[role=status]"), part(".stack"), latestOnly(signal)];
  let [asked, outcome, timer] = [null, {}, null];
  let [turns, latest] = [0, null];

  function show(state, ...content) {
    status.textContent = state;
    fill(body, content);
  }

  async function fetchAndShow(fields) {
    const turn = nextSignal();
    try {
      if (!fields) {
        show("", h("p.empty", NO_ADDRESS));
        return {};
      }
      status.textContent = "Fetching…";
      const { preview } = await watch("preview", fields, turn);
      suggestFieldNames(form, preview.json);
      const about = [preview.title, preview.fetched_by === "browser" && "read with a browser"].filter(Boolean);
      const warning = preview.warning && notice("warn", plainWords(preview.warning));
      show(
        about.join(" · "),
        warning,
        siteView(preview.site),
        listChoice(form, preview.candidates),
        contentView(preview),
      );
      return { preview };
    } catch (error) {
      if (error.name === "AbortError") return {};
      show("", problemView(form, error));
      return { error };
    }
  }

  async function renew(isLatest) {
    try {
      const fields = await request();
      if (!isLatest()) return {};
      if (JSON.stringify(fields) !== asked) [asked, outcome] = [JSON.stringify(fields), fetchAndShow(fields)];
      return await outcome;
    } catch (error) {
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

  form.addEventListener("change", ({ target }) => target.closest("[data-on-request]") || load());
  form.addEventListener("input", ({ target }) => {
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

function suggestFieldNames(form, json) {
  const options = fieldNames(json).map((value) => h("option", { value }));
  fill(form.querySelector("#field-names"), options);
}

function problemView(form, error) {
  const { kind, records, alert_on: alertOn } = form.elements;
  if (error.code !== "field_not_found" || kind.value !== "items" || records.value.trim()) {
    return notice("warn", plainWords(error.message));
  }
  const watchAddedText = () => {
    kind.value = "text";
    announce(kind[0]);
    alertOn.value = "additions";
    announce(alertOn);
  };
  const pick = button("Pick an item", () => form.querySelector("#pick").click());
  return [notice("warn", NO_LIST), h("div.actions", pick, button("Watch for added text", watchAddedText))];
}

function siteView(site) {
  if (!site) return null;
  const size = `${site.is_complete ? "" : "At least "}${count(site.count, "page")} would be watched`;
  const time = `Checking them all takes ${count(Math.max(1, Math.round(site.round_seconds / 60)), "minute")} or more.`;
  const pages = site.pages.map((url) => h("li.clip", address(url)));
  const list = h("details", h("summary", h("b", size)), h("ul.reasons", pages));
  const hint = h("p.hint", "This is what would be watched on the first page:");
  return [h("div.notice.idle", list, skippedView(site), time), hint];
}

function skippedView({ skipped, skipped_count: size }) {
  if (!size) return null;
  const title = `${count(size, "link")} would be skipped, since following ${size === 1 ? "it" : "them"} might do something`;
  const links = skipped.map(({ url, reason }) => h("li", `${address(url)}: ${reason}`));
  return h("details", h("summary", title), h("ul.reasons", links));
}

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
