// @ts-check
// The Compare and Content tabs, which show the versions of a page that are still kept.

import { assist, signedIn } from "./api.js";
import { contentView } from "./content.js";
import { changeView } from "./event.js";
import { plainWords } from "./messages.js";
import { downloadOriginal, downloadRedline, pictureView, screenshotsView, screenshotView } from "./originals.js";
import { picturesView } from "./pictures.js";
import { dayChooser, headersView, seenView } from "./sightings.js";
import { button, empty, fill, h, notice, reconcile } from "./ui.js";
import { moment, shortened, timeOf } from "./wording.js";

/** @import {JobPage} from "./job-page.js" */
/**
 * The versions of a job's page, or of one page of a site.
 * @typedef {object} Versions
 * @property {() => {id: string, summary?: string}[]} list Newest first.
 * @property {() => string | undefined} current What the server calls the current version, if there is one.
 * @property {() => string | undefined} [stamp] Changes when the current version does, if its name does not.
 * @property {() => string | undefined} [beforeLastChange]
 * @property {(show: () => unknown) => unknown} onChange Calls `show` now, and whenever the versions may have changed.
 * @property {() => Node} [olderButton]
 * @property {string} [page] The address of the site's page or the linked document that they are of.
 * @property {boolean} [isOfNoPage] A link has named versions of a site, and no page.
 */

const GONE = "That version is no longer kept. To keep versions for longer, raise the days of history in the settings.";
const TOO_LONG = "The rest of this change is too long to show. Compare two versions that are closer together.";
const VERSION_ID = /^ver_\d{13}[\da-f]{12}$/;
const TO_THE_SECOND = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * @param {JobPage} page
 * @param {string} tab
 * @param {URLSearchParams} query
 */
export function versionsTab(page, tab, query) {
  /** @type {Versions} */
  const versions = {
    list: () =>
      page.events
        .flatMap(({ before, after, diff_summary: summary }) => [{ id: after ?? "", summary }, { id: before ?? "" }])
        .filter(({ id }) => id),
    current: () => page.job.last_content_hash && "current",
    stamp: () => page.job.last_content_hash,
    beforeLastChange: () => page.events.find((event) => event.before && !event.rules)?.before,
    onChange: (show) => page.onChange(show),
    olderButton: () => page.olderButton(() => document.querySelector("select")?.focus()),
  };
  return (tab === "compare" ? compareView : versionView)(page, query, versions);
}

/**
 * @param {JobPage} page
 * @param {URLSearchParams} query
 * @param {Versions} versions
 */
export function compareView(page, query, versions) {
  const before =
    query.get("before") ?? (versions.beforeLastChange ? versions.beforeLastChange() : versions.list()[1]?.id);
  const after = query.get("after") ?? latest(versions);
  if (!before || !after) {
    return empty(h("h2", "Only one version so far"), "After a change, any two versions can be compared here.");
  }
  /** @param {Record<string, any>} comparison */
  const picturesOf = ({ before, after }) => assist("version_pictures", { job_id: page.id, before, after }, page.signal);
  /** @param {Record<string, any>} comparison */
  const draw = (comparison) => [
    comparison.note && notice("idle", comparison.note),
    comparison.changed && h("p", { dir: "auto" }, comparison.diff_summary),
    comparison.visual && picturesView(() => picturesOf(comparison), comparison.visual),
    comparison.changed &&
      comparison.rows?.length !== 0 &&
      h(
        "div.actions",
        button("Redline to print", () => downloadRedline(page.id, comparison, "html")),
        button("Redline for Word", () => downloadRedline(page.id, comparison, "docx")),
      ),
    comparison.changed
      ? changeView(comparison, /** @type {any} */ ({ jobId: page.id, after: comparison.after }))
      : h("p.empty", "These versions are the same."),
    comparison.truncated && notice("warn", TOO_LONG),
    !comparison.visual &&
      page.job.fetched_by === "browser" &&
      screenshotsView(page.id, comparison.before, comparison.after),
  ];
  return chooser(page, versions, "compare", { before, after }, { before: "From", after: "To" }, draw);
}

/**
 * @param {JobPage} page
 * @param {URLSearchParams} query
 * @param {Versions} versions
 */
export function versionView(page, query, versions) {
  const chosen = query.get("version") ?? latest(versions);
  if (!chosen) return empty(h("h2", "Nothing read yet"), "The page’s content appears after its first good check.");
  // An original may repeat the secrets that it was fetched with.
  const mayDownload = signedIn.role !== "viewer" || !JSON.stringify({ ...page.job, notification: 0 }).includes("***");
  /** @param {Record<string, any>} answer */
  const draw = ({ version }) => [
    seenView(version),
    mayDownload && button("Download the original", () => downloadOriginal(page.id, version.id), "link"),
    headersView(version),
    version.fetched_by === "browser" && h("div.screenshots", screenshotView(page.id, version.id, "The page")),
    version.content_type?.startsWith("image/") ? pictureView(page.id, version.id) : contentView(version),
  ];
  return chooser(page, versions, "version", { version: chosen }, { version: "Version" }, draw);
}

/** @param {Versions} versions */
const latest = (versions) => (versions.current() ? "current" : versions.list()[0]?.id);

/**
 * Menus for the versions in `chosen`, over what `draw` makes of the action's answer for them.
 * @param {JobPage} page
 * @param {Versions} versions
 * @param {"compare" | "version"} action
 * @param {Record<string, string>} chosen
 * @param {Record<string, string>} labels
 * @param {(answer: Record<string, any>) => unknown[]} draw
 */
async function chooser(page, versions, action, chosen, labels, draw) {
  const result = h("div.card.stack");
  const named = (/** @type {string} */ id) =>
    id === "current" ? (versions.current() ?? versions.list()[0]?.id ?? id) : id;
  const wanted = () => Object.fromEntries(Object.entries(chosen).map(([name, id]) => [name, named(id)]));
  let [turns, shown] = [0, ""];

  async function load() {
    const state = JSON.stringify([wanted(), Object.values(chosen).includes("current") && versions.stamp?.()]);
    if (state === shown) return;
    shown = state;
    const turn = ++turns;
    result.ariaBusy = "true";
    const answer = await page.ask(action, wanted()).catch((error) => ({ error }));
    if (turn !== turns) return;
    const { error } = answer;
    const isGone = error?.status === 404 || error?.status === 400;
    if (error && !isGone) shown = ""; // It is asked for again at the next refresh.
    // The server says which versions it compared, so that a saved link shows the same after any change or edit.
    showInAddress(action === "compare" && !error ? { before: answer.before, after: answer.after } : chosen);
    fill(result, error ? notice("warn", isGone ? GONE : plainWords(error.message)) : draw(answer)).ariaBusy = null;
  }

  /** @param {Record<string, string>} ids */
  function showInAddress(ids) {
    const [path, given] = location.hash.split("?");
    const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(given)), ...ids });
    if (!page.signal.aborted) history.replaceState(null, "", `${path}?${query}`);
  }

  const menus = Object.entries(labels).map(([name, label]) => {
    const onchange = () => {
      chosen[name] = select.value;
      load();
    };
    const select = h("select", { onchange });
    const showOptions = () => {
      const option = (/** @type {string[]} */ [value, text]) => h("option", { value }, text);
      reconcile(select, optionsOf(versions, chosen[name]), option);
      select.value = versions.current() ? chosen[name] : named(chosen[name]);
    };
    versions.onChange(showOptions);
    const choose = (/** @type {string} */ id) => {
      chosen[name] = id;
      showOptions();
      return load();
    };
    const hasDays = action === "version" && !versions.isOfNoPage;
    return [h("label", label, select), hasDays && dayChooser(page, versions.page, select, choose)];
  });
  await versions.onChange(load);
  return [h("div.pair", menus), versions.olderButton?.(), result];
}

/**
 * Pairs of a version and its label. Versions of the same minute are told apart by their seconds.
 * @param {Versions} versions
 * @param {string} chosen
 */
function optionsOf(versions, chosen) {
  const known = versions.list();
  const summaries = new Map(known.filter(({ summary }) => summary).map(({ id, summary }) => [id, summary]));
  const ids = [...new Set([chosen, ...known.map(({ id }) => id)])].filter((id) => VERSION_ID.test(id));
  const minutes = ids
    .sort()
    .reverse()
    .map((id) => moment(timeOf(id)));
  const options = ids.map((id, index) => {
    const isShared = minutes[index] === minutes[index - 1] || minutes[index] === minutes[index + 1];
    const time = isShared ? TO_THE_SECOND.format(timeOf(id)) : minutes[index];
    return [id, [time, shortened(summaries.get(id) ?? "", 50)].filter(Boolean).join(" · ")];
  });
  return versions.current() ? [["current", "Current"], ...options] : options;
}
