// @ts-check
// One page of a site: its state, its content at each version and a comparison of any two.

import { stampOf } from "./job-page.js";
import { plainWords } from "./messages.js";
import { pageHash, pathOf } from "./site-links.js";
import { statusBadge } from "./site-pages.js";
import { empty, h, notice, outsideLink, reconcile } from "./ui.js";
import { compareView, versionView } from "./versions.js";
import { count, moment } from "./wording.js";

/** @import {JobPage} from "./job-page.js" */
/** @import {SitePage} from "./site-pages.js" */
/** @import {Versions} from "./versions.js" */

/**
 * A link may name versions and no page. Then only those versions are offered.
 * @param {JobPage} page
 * @param {"content" | "compare"} tab
 * @param {URLSearchParams} query
 */
export async function sitePageTab(page, tab, query) {
  const url = query.get("page");
  const view = tab === "compare" ? compareView : versionView;
  if (!url) {
    const none = { list: () => [], current: () => undefined, isOfNoPage: true };
    return view(page, query, { ...none, onChange: (show) => show() });
  }

  const heading = h("div");
  /** @type {{state?: SitePage, ids: string[]}} */
  let known = { ids: [] };
  /** @type {(() => unknown)[]} */
  const listeners = [];
  let readFor = stampOf(page.job);
  const read = async () => {
    const [{ pages }, ids] = await Promise.all([page.ask("site_pages", { page: url }), versionIds(page, url)]);
    known = { state: pages[0], ids };
    reconcile(heading, [known], () => headingView(url, known));
    for (const listener of listeners) listener();
  };
  await read();
  page.onChange((job) => {
    if (stampOf(job) !== readFor) read().catch(() => {});
    readFor = stampOf(job);
  });

  /** @type {Versions} */
  const versions = {
    page: url,
    list: () => known.ids.map((id) => ({ id })),
    current: () => known.state?.version,
    onChange: (show) => {
      listeners.push(show);
      return show();
    },
  };
  const tabs = /** @type {const} */ ([
    ["content", "Content"],
    ["compare", "Compare"],
  ]).map(([name, label]) =>
    h("a", { href: pageHash(page.id, name, { page: url }), "aria-current": name === tab && "page" }, label),
  );
  if (!known.ids.length && !query.has("version") && !query.has("before")) {
    return [
      heading,
      empty(h("h2", "No version is kept"), "This page has not been read, or its versions have expired."),
    ];
  }
  return [heading, h("nav.tabs", { "aria-label": "Views of this page" }, tabs), await view(page, query, versions)];
}

/**
 * Newest first.
 * @param {JobPage} page
 * @param {string} url
 */
async function versionIds(page, url) {
  /** @type {Set<string>} */
  const ids = new Set();
  /** @type {string | undefined} */
  let cursor;
  do {
    const answer = await page.ask("page_versions", { page: url, cursor });
    for (const { id } of answer.versions) ids.add(id);
    cursor = answer.next_cursor;
  } while (cursor);
  return [...ids].sort().reverse();
}

/**
 * @param {string} url
 * @param {{state?: SitePage, ids: string[]}} known
 */
function headingView(url, { state, ids }) {
  const since = state?.removed_at ? ` since ${moment(state.removed_at)}` : "";
  const kept = ids.length ? " What it said is kept here." : "";
  return h(
    "div.stack",
    h(
      "div",
      h("h2.page-name", { dir: "auto", tabindex: -1, autofocus: "" }, state?.title ?? pathOf(url)),
      h(
        "p.byline",
        state && statusBadge(state),
        outsideLink(url, pathOf(url)),
        h("span.hint", count(ids.length, "version")),
      ),
    ),
    state?.status === "removed" && notice("idle", `This page has been gone${since}.${kept}`),
    state?.error && notice("warn", `Its last check failed. ${plainWords(state.error)}`),
  );
}
