// @ts-check
// The pages that a site's event names.

import { badge, h, link, outsideLink } from "./ui.js";
import { address, count } from "./wording.js";

/**
 * @typedef {object} PageChange
 * @property {string} url
 * @property {keyof typeof PAGE_CHANGES} change_type
 * @property {string} [diff_summary]
 * @property {number} [count] How many pages share the edit.
 * @property {string} [before]
 * @property {string} [after]
 */

const PAGE_CHANGES = { added: ["good", "New"], removed: ["bad", "Gone"], modified: ["news", "Changed"] };

/** @param {{job_id: string, pages: PageChange[]}} event */
export function siteChangesView(event) {
  return h(
    "ul.pages",
    event.pages.map((page) => changeView(page, event.job_id)),
  );
}

/**
 * @param {PageChange} page
 * @param {string} jobId
 */
function changeView({ url, change_type: type, diff_summary: summary, count: alike = 1, before, after }, jobId) {
  const change =
    before && after && link(`#/jobs/${jobId}/compare?${new URLSearchParams({ before, after })}`, "Compare");
  const others = alike > 1 && h("span.hint", `and ${count(alike - 1, "other page")}`);
  const what = summary && h("p", { dir: "auto" }, summary);
  const place = outsideLink(url, address(url), "clip");
  const [tone, label] = PAGE_CHANGES[type];
  return h("li", badge(tone, label), h("div", h("div.place", place, others, change), what));
}
