// @ts-check
// The pages that a site's event is about, each with links to what it says, what it said and how it changed.

import { watch } from "./api.js";
import { pageHash, pathOf } from "./site-links.js";
import { badge, button, h, link } from "./ui.js";
import { count } from "./wording.js";

/**
 * @typedef {object} PageChange
 * @property {string} url
 * @property {keyof typeof PAGE_CHANGES} change_type
 * @property {string} [diff_summary]
 * @property {number} [count] How many pages share the edit.
 * @property {string} [before]
 * @property {string} [after]
 * @property {import("./pictures.js").Part[]} [visual]
 */
/** @typedef {(page: string, parts: import("./pictures.js").Part[]) => HTMLElement} PicturesOf */
/** @typedef {{id: string, job_id: string, pages: PageChange[], truncated?: boolean}} SiteEvent */

const PAGE_CHANGES = { added: ["good", "New"], removed: ["bad", "Gone"], modified: ["news", "Changed"] };
const AT_ONCE = 100;

/**
 * @param {SiteEvent} event
 * @param {PicturesOf} picturesOf
 */
export function siteChangesView(event, picturesOf) {
  const list = h("ul.pages");
  const extend = () => {
    const next = event.pages.slice(list.children.length, list.children.length + AT_ONCE);
    const items = next.map((page) => changeView(page, event, picturesOf));
    list.append(...items);
    more.hidden = list.children.length === event.pages.length;
    return items;
  };
  const more = button("Show more pages", () => extend()[0].querySelector("a").focus(), "link more");
  extend();
  return h("div", list, more);
}

/**
 * @param {PageChange} page
 * @param {SiteEvent} event
 * @param {PicturesOf} picturesOf
 */
function changeView(page, event, picturesOf) {
  const [tone, label] = PAGE_CHANGES[page.change_type];
  const what = page.diff_summary && h("p", { dir: "auto" }, page.diff_summary);
  const others = page.count && sameEditView(page, page.count - 1, event);
  // Each page's pictures are large, so only the first are shown unasked.
  const open = page === event.pages.find(({ visual }) => visual);
  const ontoggle = () => looks.children.length === 1 && looks.append(picturesOf(page.url, page.visual ?? []));
  const looks = page.visual && h("details.looks", { open, ontoggle }, h("summary", "Before and after"));
  return h("li", badge(tone, label), h("div", placeView(page, event.job_id), what, others), looks);
}

/**
 * @param {PageChange} page
 * @param {string} jobId
 */
function placeView({ url: page, change_type: type, before, after }, jobId) {
  const content = pageHash(jobId, "content", { page, version: after ?? before });
  const tools = [
    type === "removed" && link(content, "What it said"),
    before && after && link(pageHash(jobId, "content", { page, version: before }), "As it was"),
    before && after && link(pageHash(jobId, "compare", { page, before, after }), "Compare"),
  ];
  for (const tool of tools) if (tool) tool.ariaDescription = pathOf(page);
  return h("div.place", link(content, pathOf(page), "path"), h("span.tools", tools));
}

/**
 * The event only counts the other pages, so they are asked for when they are opened.
 * @param {PageChange} first
 * @param {number} total
 * @param {SiteEvent} event
 */
function sameEditView(first, total, { id, job_id: jobId }) {
  const [list, lacking] = [h("ul"), h("p.hint")];
  /** @type {string | undefined} */
  let cursor;
  const load = async () => {
    const answer = await watch("changed_pages", {
      job_id: jobId,
      event_id: id,
      page: first.url,
      limit: AT_ONCE,
      cursor,
    });
    /** @type {PageChange[]} */
    const pages = answer.changed_pages;
    const items = pages.filter(({ url }) => url !== first.url).map((page) => h("li", placeView(page, jobId)));
    list.append(...items);
    if (document.activeElement === more) items[0]?.querySelector("a").focus();
    cursor = answer.next_cursor;
    more.hidden = !cursor;
    const unnamed = cursor ? 0 : total - list.children.length;
    lacking.textContent = unnamed ? `The event did not keep the addresses of ${count(unnamed, "further page")}.` : "";
  };
  const more = button("Show more pages", load, "link");
  const ontoggle = () => node.open && !list.children.length && more.click();
  const node = h(
    "details.same-edit",
    { ontoggle },
    h("summary", `and ${count(total, "other page")}`),
    list,
    more,
    lacking,
  );
  return node;
}
