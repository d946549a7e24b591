// @ts-check
// One job: its state and actions, and tabs for its timeline, a comparison, its content and a site's pages.

import { factsView } from "./facts.js";
import { JobPage } from "./job-page.js";
import { DOUBTFUL_LIST, plainWords } from "./messages.js";
import { backLink } from "./places.js";
import { documentRoundView, roundView } from "./round.js";
import { timelineTab } from "./timeline.js";
import { button, h, healthBadge, keepFresh, link, loadModule, notice, outsideLink, reconcile } from "./ui.js";
import { forEditors, tagLink, toast } from "./ui.js";
import { address, healthOf, titleOf, troublesOf } from "./wording.js";

/** @import {Job} from "./job-page.js" */

const WATCHER = "A Watcher added this page. Only that program checks it or changes its settings.";
const PAGE_TABS = { "": "Timeline", compare: "Compare", content: "Content" };
/** A site has no one current version, so a comparison or a content is of one of its pages. */
const SITE_TABS = { "": "Timeline", pages: "Pages of the site" };

/** @param {{id: string, tab?: string, eventId?: string, query: URLSearchParams, signal: AbortSignal}} route */
export default async function jobView({ id, tab = "", eventId, query, signal }) {
  const page = new JobPage(id, signal);
  await page.refresh();
  const [title, byline, warnings] = [h("h1", { dir: "auto" }), h("div"), h("div.stack")];
  const pause = button("", () => page.run(page.job.status === "paused" ? "resume" : "pause"));
  page.onChange((job) => {
    title.textContent = titleOf(job);
    reconcile(byline, [job], bylineOf, () => [job.url, job.tags, healthOf(job).label]);
    const remarks = [...troublesOf(job), ...(job.watcher ? [{ tone: "idle", text: WATCHER }] : [])];
    reconcile(warnings, remarks, (/** @type {any} */ remark) => remarkView(page, remark));
    pause.textContent = job.status === "paused" ? "Resume" : "Pause";
  });
  keepFresh(signal, () => page.refresh([]));

  const { site, documents, watcher } = page.job;
  const isOfRounds = site || query.has("page") || (documents && tab === "pages");
  const current = isOfRounds ? tab && "pages" : tab === "pages" ? "" : tab;
  const names = site ? SITE_TABS : { ...PAGE_TABS, ...(documents && { pages: "Documents" }) };
  const tabs = Object.entries(names).map(([name, label]) =>
    h("a", { href: `#/jobs/${id}${name && "/"}${name}`, "aria-current": name === current && "page" }, label),
  );
  const tabBar = h("nav.tabs", { "aria-label": `Views of this ${site ? "site" : "page"}` }, tabs);
  const edit = link(`#/jobs/${id}/edit`, "Edit", "button");
  const actions = h("div.actions", [button("Check now", () => check(page), "primary"), pause, edit]);
  const round = site ? roundView(page) : documents && documentRoundView(page);
  const content = await (current ? otherTab(page, tab, query) : timelineTab(page, { query, eventId }));
  return [
    backLink(),
    h("header.title", h("div", title, byline), !watcher && forEditors(actions)),
    h("div.job", h("div.stack", warnings, round, tabBar, content), factsView(page)),
  ];
}

/**
 * @param {JobPage} page
 * @param {string} tab
 * @param {URLSearchParams} query
 */
async function otherTab(page, tab, query) {
  const isOfDocuments = tab === "pages" || query.has("page");
  if (!page.job.site && !isOfDocuments) return (await loadModule("versions")).versionsTab(page, tab, query);
  const namesPage = tab !== "pages" && ["page", "before", "version"].some((name) => query.has(name));
  if (namesPage) return (await loadModule("site-page")).sitePageTab(page, tab, query);
  return (await loadModule("site-pages")).sitePagesTab(page, query);
}

/**
 * @param {JobPage} page
 * @param {{tone: string, text: string}} remark
 */
function remarkView(page, { tone, text }) {
  const confirm = async () => (await loadModule("confirm-list")).offerToConfirmList(page.job.id, () => page.refresh());
  const isAboutTheList = DOUBTFUL_LIST.test(text) && !page.job.watcher && !page.job.site;
  return notice(
    tone,
    plainWords(text),
    isAboutTheList && [" ", forEditors(button("Confirm the list", confirm, "link"))],
  );
}

/** @param {Job} job */
function bylineOf(job) {
  return h("p.byline", healthBadge(job), outsideLink(job.url, address(job.url), "clip"), job.tags?.map(tagLink));
}

/** @param {JobPage} page */
async function check(page) {
  // Without `since`, this would use up the changes that another caller's `check` is owed.
  const report = (await page.run("check", { since: "now" })).changes_since_last.at(-1);
  if (report.type === "watch.started") return; // The round shows its own progress and result.
  if (report.error) toast("The check failed.", "bad");
  else if (report.diff) toast(`The page has changed${report.changed ? "" : ", but not in a way that alerts"}.`);
  else toast(page.job.documents ? "No change on the page itself." : "No change.");
}
