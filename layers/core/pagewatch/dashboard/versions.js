// The Compare and Content tabs, which show the versions of a page that are still kept.

import { contentView } from "./content.js";
import { changeView } from "./event.js";
import { plainWords } from "./messages.js";
import { downloadOriginal, screenshotsView, screenshotView } from "./originals.js";
import { button, empty, fill, h, notice, reconcile } from "./ui.js";
import { moment, shortened, timeOf } from "./wording.js";

const GONE = "That version is no longer kept. To keep versions for longer, raise the days of history in the settings.";
const TOO_LONG = "The rest of this change is too long to show. Compare two versions that are closer together.";

export function compareTab(page, { query }) {
  const latest = page.events.find((event) => event.before && !event.rules);
  const chosen = { before: query.get("before") ?? latest?.before, after: query.get("after") ?? "current" };
  if (!chosen.before) {
    return empty(h("h2", "Only one version so far"), "After a change, any two versions can be compared here.");
  }
  const { id: jobId } = page.job;
  const draw = (comparison) => [
    comparison.changed && h("p", { dir: "auto" }, comparison.diff_summary),
    comparison.changed ? changeView(comparison, { jobId, ...chosen }) : h("p.empty", "These versions are the same."),
    comparison.truncated && notice("warn", TOO_LONG),
    page.job.fetched_by === "browser" && screenshotsView(jobId, chosen.before, chosen.after),
  ];
  return versionTab(page, "compare", chosen, { before: "From", after: "To" }, draw);
}

export function contentTab(page, { query }) {
  if (!page.job.last_content_hash) {
    return empty(h("h2", "Nothing read yet"), "The page’s content appears after its first good check.");
  }
  const chosen = { version: query.get("version") ?? "current" };
  const draw = ({ version }) => [
    button("Download the original", () => downloadOriginal(page.job.id, chosen.version), "link"),
    page.job.fetched_by === "browser" && h("div.screenshots", screenshotView(page.job.id, chosen.version, "The page")),
    contentView(version),
  ];
  return versionTab(page, "version", chosen, { version: "Version" }, draw);
}

/** Menus for the versions in `chosen`, over what `draw` makes of the action's answer for them. */
async function versionTab(page, action, chosen, labels, draw) {
  const result = h("div.card.stack");
  let [turns, loadedHash] = [0, null];

  async function load() {
    const turn = ++turns;
    loadedHash = page.job.last_content_hash;
    result.ariaBusy = "true";
    const content = await page
      .ask(action, chosen)
      .then(draw, (error) => notice("warn", error.status === 404 ? GONE : plainWords(error.message)));
    if (turn === turns) fill(result, content).ariaBusy = null;
  }

  /** A comparison's address names both of its versions, so that a saved link shows the same after the next change. */
  function showInAddress() {
    const newest = page.events.find((event) => event.after)?.after;
    const fixed = (version) => (version === "current" && action === "compare" ? (newest ?? version) : version);
    const query = new URLSearchParams(Object.entries(chosen).map(([name, version]) => [name, fixed(version)]));
    if (!page.signal.aborted) history.replaceState(null, "", `${location.hash.split("?")[0]}?${query}`);
  }

  const menus = Object.entries(labels).map(([name, label]) => {
    const onchange = () => {
      chosen[name] = select.value;
      showInAddress();
      load();
    };
    const select = h("select", { onchange });
    page.onChange(() => {
      reconcile(select, versionsOf(page, chosen[name]), ([value, text]) => h("option", { value }, text));
      select.value = chosen[name];
    });
    return h("label", label, select);
  });
  await page.onChange((job) => {
    showInAddress();
    const isStale = Object.values(chosen).includes("current") && loadedHash !== job.last_content_hash;
    return (!turns || isStale) && load();
  });
  return [h("div.pair", menus), page.olderButton(), result];
}

function versionsOf({ job, events }, chosen) {
  const summaries = new Map(events.map((event) => [event.after, event.diff_summary]));
  const named = [chosen, ...events.flatMap((event) => [event.before, event.after])];
  const newestFirst = [...new Set(named.filter((id) => /^ver_\d{13}/.test(id)))].sort().reverse();
  const label = (id) => [moment(timeOf(id)), shortened(summaries.get(id) ?? "", 50)].filter(Boolean).join(" · ");
  return [...(job.site ? [] : [["current", "Current"]]), ...newestFirst.map((id) => [id, label(id)])];
}
