// One job: its state and actions, and tabs for its timeline, a comparison and its content.

import { assist, watch } from "./api.js";
import { factsView } from "./facts.js";
import { plainWords } from "./messages.js";
import { backLink } from "./places.js";
import { timelineTab } from "./timeline.js";
import { button, h, healthBadge, keepFresh, link, loadModule, notice, outsideLink, reconcile } from "./ui.js";
import { tagLink, toast } from "./ui.js";
import { address, healthOf, titleOf, troublesOf } from "./wording.js";

const PAGE = 50;
const TYPES = ["changed", "suppressed", "error", "failing", "recovered", "undelivered", "test"];
const HISTORY = { limit: PAGE, types: TYPES.map((type) => `watch.${type}`) };
/** The dashboard has its own form of these actions, which gives each diff as rows. */
const WITH_ROWS = ["history", "compare"];
const FOLLOW_MS = [500, 1000, 2000, 4000, 8000];
const WATCHER = "A Watcher added this page. Only that program checks it or changes its settings.";
const TABS = {
  "": ["Timeline", timelineTab],
  compare: ["Compare", async (...given) => (await loadModule("versions")).compareTab(...given)],
  content: ["Content", async (...given) => (await loadModule("versions")).contentTab(...given)],
};

export default async function jobView({ id, tab = "", eventId, query, signal }) {
  const page = new JobPage(id, signal);
  await page.refresh();
  const [title, byline, warnings] = [h("h1", { dir: "auto" }), h("div"), h("div.stack")];
  const pause = button("", () => page.run(page.job.status === "paused" ? "resume" : "pause"));
  page.onChange((job) => {
    title.textContent = titleOf(job);
    reconcile(byline, [job], bylineOf, () => [job.url, job.tags, healthOf(job).label]);
    const remarks = [...troublesOf(job), ...(job.watcher ? [{ tone: "idle", text: WATCHER }] : [])];
    reconcile(warnings, remarks, ({ tone, text }) => notice(tone, plainWords(text)));
    pause.textContent = job.status === "paused" ? "Resume" : "Pause";
  });
  keepFresh(signal, () => page.refresh([]));

  // A site has no one current version, so only its pages’ own links lead to a comparison.
  const offered = Object.entries(TABS).filter(([name]) => !page.job.site || name === "" || name === tab);
  const tabs = offered.map(([name, [label]]) =>
    h("a", { href: `#/jobs/${id}${name && "/"}${name}`, "aria-current": name === tab && "page" }, label),
  );
  const tabBar = h("nav.tabs", { "aria-label": "Views of this page" }, tabs);
  const edit = link(`#/jobs/${id}/edit`, "Edit", "button");
  const actions = h("div.actions", [button("Check now", () => check(page), "primary"), pause, edit]);
  const content = await TABS[tab][1](page, { query, eventId });
  return [
    backLink(),
    h("header.title", h("div", title, byline), !page.job.watcher && actions),
    h(
      "div.job",
      h("div.stack", warnings, tabs.length > 1 && tabBar, content),
      factsView(page),
    ),
  ];
}

/** The job and as much of its history as has been asked for, newest first. */
class JobPage {
  events = [];
  cursor = null;
  #listeners = [];
  #latest = 0;

  constructor(id, signal) {
    this.signal = signal;
    this.ask = (action, fields) =>
      (WITH_ROWS.includes(action) ? assist : watch)(action, { job_id: id, ...fields }, signal);
  }

  /** Calls the listener now, and again whenever the job or its history has been loaded. */
  onChange(listener) {
    this.#listeners.push(listener);
    return listener(this.job);
  }

  async run(action, fields) {
    const answer = await this.ask(action, fields);
    await this.refresh();
    return answer;
  }

  /** A delivery that is pending is followed for a while, so that its result shows soon. */
  async refresh(follow = FOLLOW_MS) {
    const turn = ++this.#latest;
    // The job is read second, so that its status is never older than the deliveries that are shown with it.
    const { events, next_cursor: cursor } = await this.ask("history", HISTORY);
    const { jobs } = await this.ask("get");
    if (turn !== this.#latest) return;
    const overlap = cursor ? this.events.findIndex((event) => event.id === events.at(-1)?.id) : -1;
    const older = overlap < 0 ? [] : this.events.slice(overlap + 1);
    this.job = jobs[0];
    this.#show([...events, ...older], older.length ? this.cursor : cursor);
    if (follow.length && events.some((event) => event.deliveries.some(({ status }) => status === "pending"))) {
      setTimeout(() => turn === this.#latest && this.refresh(follow.slice(1)).catch(() => {}), follow[0]);
    }
  }

  async loadOlder() {
    const { events, next_cursor: cursor } = await this.ask("history", { ...HISTORY, cursor: this.cursor });
    this.#show([...this.events, ...events], cursor);
  }

  /** Shows a newer state of an event that may be too old for `refresh` to reach. */
  replace(event) {
    this.events = this.events.map((known) => (known.id === event.id ? event : known));
  }

  olderButton() {
    const node = button("Load older history", () => this.loadOlder(), "link more");
    this.onChange(() => (node.hidden = !this.cursor));
    return node;
  }

  #show(events, cursor) {
    Object.assign(this, { events, cursor });
    for (const listener of this.#listeners) listener(this.job);
  }
}

function bylineOf(job) {
  return h("p.byline", healthBadge(job), outsideLink(job.url, address(job.url), "clip"), job.tags?.map(tagLink));
}

async function check(page) {
  // Without `since`, this would use up the changes that another caller's `check` is owed.
  const report = (await page.run("check", { since: "now" })).changes_since_last.at(-1);
  if (report.error) toast("The check failed.", "bad");
  else if (report.diff) toast(`The page has changed${report.changed ? "" : ", but not in a way that alerts"}.`);
  else toast(report.type === "watch.started" ? "The site’s pages are being checked." : "No change.");
}
