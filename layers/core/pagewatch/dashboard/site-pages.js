// @ts-check
// The tab that lists a site's pages.

import { isBeingChecked } from "./job-page.js";
import { plainWords } from "./messages.js";
import { pageHash, pathOf } from "./site-links.js";
import { badge, button, fill, h, notice, reconcile, when } from "./ui.js";
import { count } from "./wording.js";

/** @import {JobPage} from "./job-page.js" */
/**
 * @typedef {object} SitePage
 * @property {string} url
 * @property {string} [title]
 * @property {keyof typeof STATUSES} status
 * @property {string} [version]
 * @property {number} [last_change_at]
 * @property {number} [removed_at]
 * @property {string} [error]
 */

const STATUSES = { watched: ["good", "Watched"], failing: ["bad", "Failing"], removed: ["idle", "Gone"] };
const AT_ONCE = 100;
const LARGEST_REQUEST = 500;
const TYPING_MS = 200;

/** @param {SitePage} page */
export function statusBadge({ status }) {
  const [tone, label] = STATUSES[status];
  return badge(tone, label);
}

/**
 * @param {JobPage} page
 * @param {URLSearchParams} query
 */
export async function sitePagesTab(page, query) {
  const noun = page.job.site ? "page" : "document";
  const status = query.get("status") ?? "";
  const filters = { search: query.get("search") ?? "", status: Object.hasOwn(STATUSES, status) ? status : "" };
  const [list, problem, total] = [h("ul.card.flush.site-pages"), h("div"), h("p.hint", { role: "status" })];
  let [wanted, turns, shownFor] = [AT_ONCE, 0, ""];

  async function load() {
    const turn = ++turns;
    try {
      const { pages, hasMore } = await readSitePages(page, filters, wanted);
      if (turn !== turns) return;
      const items = pages.map((one) => ({ ...one, id: one.url }));
      reconcile(list, items, (/** @type {SitePage} */ one) => rowView(one, page.id));
      more.hidden = !hasMore;
      const isNarrowed = filters.search.trim() || filters.status;
      const yet = isBeingChecked(page.job) ? " yet" : "";
      const none = isNarrowed ? `No ${noun} matches.` : `No ${noun} has been read${yet}.`;
      total.textContent = pages.length ? `${hasMore ? "The first " : ""}${count(pages.length, noun)}` : none;
      fill(problem);
    } catch (error) {
      if (turn === turns) fill(problem, notice("warn", plainWords(/** @type {Error} */ (error).message)));
    }
    if (turn === turns) total.ariaBusy = null;
  }

  const showMore = async () => {
    const shown = list.children.length;
    wanted = shown + AT_ONCE;
    await load();
    list.children[shown]?.querySelector("a").focus();
  };
  const more = button(`Show more ${noun}s`, showMore, "link more");

  /** @type {number | undefined} */
  let typing;
  /** @param {Event} event */
  const oninput = ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    Object.assign(filters, { [name]: value });
    const kept = String(new URLSearchParams(Object.entries(filters).filter(([, text]) => text.trim())));
    history.replaceState(null, "", `#/jobs/${page.id}/pages${kept && "?"}${kept}`);
    [wanted, total.ariaBusy] = [AT_ONCE, "true"];
    turns++;
    clearTimeout(typing);
    typing = setTimeout(load, name === "search" ? TYPING_MS : 0);
  };

  await page.onChange((job) => {
    const state = `${job.last_check_at} ${job.round_checked}`;
    const isNew = state !== shownFor;
    shownFor = state;
    return isNew && load();
  });
  return [h("div.toolbar", { role: "search", oninput }, controlsFor(filters)), problem, total, list, more];
}

/** @param {{search: string, status: string}} filters */
function controlsFor({ search, status }) {
  const label = "Search paths and titles";
  const choices = [["", "All"], ...Object.entries(STATUSES).map(([value, [, words]]) => [value, words])];
  const radios = choices.map(([value, words]) =>
    h("label", h("input", { type: "radio", name: "status", value, checked: value === status }), words),
  );
  return [
    h("input", {
      type: "search",
      name: "search",
      value: search,
      maxlength: 200,
      placeholder: label,
      "aria-label": label,
    }),
    h("div.segments", { role: "radiogroup", "aria-label": "Status" }, radios),
  ];
}

/**
 * A slow search answers with a short list and a cursor.
 * @param {JobPage} page
 * @param {{search: string, status: string}} filters
 * @param {number} wanted
 */
async function readSitePages(page, { search, status }, wanted) {
  /** @type {SitePage[]} */
  const pages = [];
  /** @type {string | undefined} */
  let cursor;
  do {
    const limit = Math.min(wanted - pages.length, LARGEST_REQUEST);
    const answer = await page.ask("site_pages", { search, status: status || null, limit, cursor });
    pages.push(...answer.pages);
    cursor = answer.next_cursor;
  } while (cursor && pages.length < wanted);
  return { pages, hasMore: Boolean(cursor) };
}

/**
 * @param {SitePage} page
 * @param {string} jobId
 */
function rowView(page, jobId) {
  const { url, title, status, error, removed_at: removed, last_change_at: changed } = page;
  const name = h("a", { href: pageHash(jobId, "content", { page: url }), dir: "auto" }, title ?? pathOf(url));
  const at = status === "removed" ? removed : changed;
  return h(
    "li",
    h("div", name, title && h("p.hint", pathOf(url)), error && h("p.error", plainWords(error))),
    status !== "watched" && statusBadge(page),
    at && h("span.hint", status !== "removed" && "Changed ", when(at)),
  );
}
