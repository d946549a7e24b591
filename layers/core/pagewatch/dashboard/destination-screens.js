// @ts-check
// Where alerts go: the list of destinations, and one destination with what waits for it and the pages that use it.

import { watch } from "./api.js";
import { plainWords } from "./messages.js";
import { badge, button, dialog, empty, fill, h, keepFresh, link, loadModule, notice } from "./ui.js";
import { forEditors, reconcile, when } from "./ui.js";
import { address, count, cronWords, moment, targetsOf, titleOf } from "./wording.js";

/**
 * @typedef {{target: any, jobs: number, waiting: number, next_at?: number}} Use One format and schedule.
 * @typedef {{job_id: string, id: string, url: string, name?: string, summary: string, checked_at: string}} Alert
 * @typedef {{id: string, name: string, target: any, targets: Use[], jobs: number, signed: boolean, error?: string,
 *   delivered_at?: number, unsubscribed_at?: number, waiting_alerts?: Alert[]}} Destination
 */

const PAGE_SIZE = 50;
const NONE_YET =
  "Alerts show in the inbox and the feed. To send them by e-mail, to a chat or to a webhook too, give a page a destination.";

/** @param {{id?: string, signal: AbortSignal}} route */
export default function destinationsView({ id, signal }) {
  return id ? oneDestination(id, signal) : allDestinations(signal);
}

/** @param {AbortSignal} signal */
async function allDestinations(signal) {
  const list = h("ul.destinations.card.flush");
  let limit = PAGE_SIZE;
  async function refresh() {
    /** @type {Destination[]} */
    const found = [];
    let cursor;
    do {
      const answer = await watch("destinations", { limit: PAGE_SIZE, cursor }, signal);
      found.push(...answer.destinations);
      cursor = answer.next_cursor;
    } while (cursor && found.length < limit);
    const failingFirst = found.toSorted((one, other) => Number(Boolean(other.error)) - Number(Boolean(one.error)));
    reconcile(list, failingFirst, (/** @type {Destination} */ each) => rowOf(each, refresh));
    more.hidden = !cursor;
  }
  async function showMore() {
    const shown = list.children.length;
    limit += PAGE_SIZE;
    await refresh();
    list.children[shown]?.querySelector("a").focus();
  }
  const more = button("Show more", showMore, "link more");
  await refresh();
  keepFresh(signal, refresh);
  const none = empty(h("h2", "No destinations yet"), NONE_YET, link("#/jobs", "See all pages", "button"));
  return [h("header.title", h("h1", "Destinations")), list.children.length ? list : none, more];
}

/** @type {(destination: Destination, refresh: () => Promise<void>) => HTMLElement} */
function rowOf(destination, refresh) {
  const name = link(`#/destinations/${destination.id}`, nameOf(destination));
  const about = h("div.stack", h("h2", name), stateOf(destination));
  return h(
    "li",
    { "aria-label": nameOf(destination) },
    about,
    actionsOn(() => destination, refresh),
  );
}

/** @type {(id: string, signal: AbortSignal) => Promise<HTMLElement[]>} */
async function oneDestination(id, signal) {
  const [heading, state, alerts, pages] = [h("h1"), h("div.stack"), h("ul.lines"), h("ul.lines")];
  const [moreAlerts, morePages] = [h("p.hint"), h("p.hint")];
  const waiting = h("section.card.stack", { "aria-label": "Waiting" }, h("h2", "Waiting"), alerts, moreAlerts);
  /** @type {Destination} */
  let destination;
  async function refresh() {
    const { destinations, jobs } = await watch("destinations", { destination_id: id }, signal);
    [destination] = destinations;
    const shown = destination.waiting_alerts ?? [];
    const unshown = destination.targets.reduce((sum, use) => sum + use.waiting, 0) - shown.length;
    fill(heading, nameOf(destination));
    fill(state, stateOf(destination));
    const titles = jobs.map((/** @type {any} */ job) => ({ id: job.id, title: titleOf(job) }));
    const titleFor = (/** @type {Alert} */ alert) =>
      titles.find((/** @type {any} */ { id }) => id === alert.job_id)?.title;
    reconcile(alerts, shown, (/** @type {Alert} */ alert) => alertLine(alert, titleFor(alert)));
    reconcile(pages, titles, (/** @type {any} */ job) => h("li", link(`#/jobs/${job.id}`, job.title)));
    fill(moreAlerts, unshown > 0 && `And ${unshown.toLocaleString()} more.`);
    fill(morePages, destination.jobs > jobs.length && `And ${(destination.jobs - jobs.length).toLocaleString()} more.`);
    waiting.hidden = !shown.length;
    secret.hidden = !destination.signed;
  }
  const secret = button("New signing secret", async () => (await loadModule("secrets")).offerNewSecret(destination));
  await refresh();
  keepFresh(signal, refresh);
  const actions = actionsOn(() => destination, refresh);
  actions.append(secret);
  const users = h("section.card.stack", { "aria-label": "Pages" }, h("h2", "Pages"), pages, morePages);
  return [
    link("#/destinations", "Destinations", "back"),
    h("header.title", heading, actions),
    h("div.stack.destination", h("section.card", { "aria-label": "Health" }, state), waiting, users),
  ];
}

/** @type {(alert: Alert, title?: string) => HTMLElement} */
const alertLine = (alert, title) =>
  h(
    "li",
    link(`#/jobs/${alert.job_id}/${alert.id}`, title ?? titleOf(alert)),
    h("span", { dir: "auto" }, alert.summary),
    when(alert.checked_at),
  );

/** @type {(destination: Destination) => string} */
const nameOf = ({ name }) => address(name);

/** @param {Destination} destination */
function stateOf({ name, target, targets, error, delivered_at: deliveredAt, unsubscribed_at: stopped }) {
  const [{ to }] = targetsOf(target);
  const working = deliveredAt ? badge("good", "Working") : badge("idle", "No failures");
  const last = deliveredAt && h("span.hint", "Last delivered ", when(deliveredAt));
  return [
    h(
      "p.actions",
      error ? badge("bad", stopped ? "Unsubscribed" : "Failing") : working,
      last,
      name !== to && h("span.hint", address(to)),
    ),
    error &&
      notice(
        "warn",
        plainWords(error),
        " Its alerts are kept.",
        !stopped && " Mend it and send a test, or edit its address.",
      ),
    targets.map((use) => h("p", useWords(use, Boolean(error)))),
  ];
}

/** @type {(use: Use, isFailing: boolean) => (string | HTMLElement | false)[]} */
function useWords({ target, jobs, waiting, next_at: next }, isFailing) {
  const [{ digest, timezone, share }] = targetsOf(target);
  const links = share ? "Anyone can open its links. " : "";
  const schedule = `${count(jobs, "page")}, ${digest ? `in a digest: ${cronWords(digest, timezone)}` : "each alert at once"}. ${links}`;
  if (!waiting) return [schedule, Boolean(digest) && "Nothing waits."];
  const until =
    next && next > Date.now() ? `${isFailing ? "for the next attempt, on" : "until"} ${moment(next)}` : "to be sent";
  return [schedule, h("b", `${count(waiting, "alert")} ${waiting === 1 ? "waits" : "wait"} ${until}.`)];
}

/** @type {(current: () => Destination, refresh: () => Promise<void>) => HTMLElement} */
function actionsOn(current, refresh) {
  /** A row is drawn anew when it changes, and the same button of the new row takes the focus. */
  async function refreshFrom(/** @type {HTMLElement} */ pressed) {
    await refresh();
    const successor = document.getElementById(pressed.id);
    if (successor !== pressed && !document.querySelector("dialog[open]")) successor?.focus();
  }
  const test = button("Send a test", async () => {
    const { outcomeOf, reportDeliveries } = await loadModule("event");
    const { events } = await watch("test_destination", { destination_id: current().id });
    const sent = await Promise.all(events.map((/** @type {object} */ event) => outcomeOf({ events: [event] })));
    reportDeliveries(sent.flatMap((event) => event.deliveries));
    await refreshFrom(test);
  });
  const edit = button("Edit", async () => {
    (await loadModule("destination-edit")).offerEdit(current(), () => refreshFrom(edit));
  });
  const resubscribe = button("Resubscribe", () => {
    const work = async () => {
      await watch("update_destination", { destination_id: current().id, resubscribe: true });
      resubscribe.hidden = true;
      await refresh();
    };
    const text =
      "Its owner asked for no more e-mail, so do this only if they agree. They get the alerts that they missed.";
    dialog(`Send e-mail to ${nameOf(current())} again?`, h("p", text), { label: "Resubscribe", work });
  });
  resubscribe.hidden = !current().unsubscribed_at;
  [test.id, edit.id] = [`test-${current().id}`, `edit-${current().id}`];
  return forEditors(h("div.actions", resubscribe, test, edit));
}
