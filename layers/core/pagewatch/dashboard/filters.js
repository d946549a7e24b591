// The filter controls that the inbox and the list share.

import { assist } from "./api.js";
import { showFilters } from "./places.js";
import { fill, h, markStale } from "./ui.js";

const TYPING_MS = 250;

export const filtersIn = (query, names) => Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""]));

/** Keeps `filters` and the address in step with the controls. After each change, `apply` renews the `results`. */
export function toolbar(filters, { results, apply, signal }, ...controls) {
  let timer;
  signal.addEventListener("abort", () => clearTimeout(timer));
  const oninput = ({ target }) => {
    filters[target.name] = target.value;
    showFilters(filters);
    clearTimeout(timer);
    markStale(results, true);
    const renew = () => apply().finally(() => timer === own && markStale(results, false));
    const own = setTimeout(renew, target.matches("select, [type=radio]") ? 0 : TYPING_MS);
    timer = own;
  };
  return h("div.toolbar", { role: "search", oninput }, controls);
}

export function filterBox(filters, name, label, attributes) {
  return h("input", { name, value: filters[name], "aria-label": label, autocomplete: "off", ...attributes });
}

export function filterMenu(filters, name, label, choices) {
  const option = ([value, text]) => h("option", { value, selected: value === filters[name] }, text);
  return h("select", { name, "aria-label": label }, Object.entries(choices).map(option));
}

/** Tags are suggested once the box is used. Any other tag can be typed. */
export function tagFilter(filters) {
  const suggestions = h("datalist", { id: "tags" });
  const box = filterBox(filters, "tag", "Tag", { placeholder: "Tag", list: "tags", maxlength: 50 });
  const suggest = async () => {
    const { tags } = await assist("tags", {}).catch(() => ({ tags: [] }));
    const option = (value) => h("option", { value });
    fill(suggestions, tags.map(option));
  };
  box.addEventListener("focus", suggest, { once: true });
  return [box, suggestions];
}
