// One event, as the inbox and a job's timeline show it: a line that opens to the change and its deliveries.

import { assist, signedIn, watch } from "./api.js";
import { fieldChanges, ignoredView } from "./content.js";
import { destinationLink } from "./destination-names.js";
import { textDiff } from "./diff.js";
import { Dismissal, hasLearnableEdit } from "./dismissal.js";
import { plainWords } from "./messages.js";
import { ReviewView } from "./review.js";
import { shareButton } from "./share-link.js";
import { siteChangesView } from "./site-changes.js";
import { act, badge, button, fill, forEditors, h, link, loadModule, notice, toast, when } from "./ui.js";
import { aboutType, count, listed, moment, ruleWords, SWITCHABLE_RULES } from "./wording.js";

const DELIVERIES = {
  pending: ["warn", "Sending"],
  retrying: ["warn", "Retrying"],
  digest: ["idle", "Waits for the digest"],
  delivered: ["good", "Delivered"],
  exhausted: ["bad", "Not delivered"],
  disabled: ["bad", "Destination gone"],
  unsubscribed: ["bad", "Unsubscribed"],
  cancelled: ["idle", "Cancelled"],
};
const CANNOT_LEARN =
  "This cannot be marked as “Not a change”. That takes an alert about text, on a page that has its noise rules on " +
  "and waits for no particular words.";
const VIEWER_CANNOT = "Your key is a viewer’s, so it cannot mark this as “Not a change”.";
const RESEND_WAITS_MS = [300, 600, 1200, 2400, 4800];

/**
 * `job` is a function that gives the event's job, or a promise of it. `refresh` loads the events again, and is
 * given this one if it has changed. With `named`, its line has a place for its page's name.
 * The node has a `review`, which its list shows each newer state of the event.
 * `footer` has further controls. With `asks`, it opens with the question whether this is "Not a change".
 */
export function eventView(event, { job, refresh, open, onToggle, named, footer, asks }) {
  const { tone, label } = aboutType(event);
  const text = event.diff_summary ?? (event.error ? plainWords(event.error) : event.note);
  const review = new ReviewView(event, () => refresh());
  const summary = h(
    "summary",
    named && h("span.name"),
    !(named && event.changed) && badge(tone, label),
    h("span.what", { dir: "auto" }, text),
    event.repeats && badge("idle.repeats", `Same place ${event.repeats} times`),
    event.deliveries.some(hasFailed) && badge("bad", "Not delivered"),
    review.badges,
    when(event.checked_at),
  );
  const node = Object.assign(h("details.event", { open }, summary), { review });
  const details = h("div.stack");
  const draw = (whole) => fill(details, body(whole, { job, refresh: named ? redrawAndRefresh : refresh, footer, asks, review }));
  const redrawAndRefresh = async (changed) => {
    if (changed) draw(lacksRows(changed) ? await reloaded(changed) : changed);
    return refresh();
  };
  const load = () => reloaded(event).then(draw);
  const complete = () => {
    if (!node.open || node.children.length > 1) return;
    node.append(details);
    // The inbox lists its events without their diffs, and a timeline leaves out the rows of a long diff.
    if (named || lacksRows(event))
      act(
        summary,
        load,
        (error) => fill(details, notice("bad", plainWords(error.message), " ", button("Try again", load, "link"))),
      );
    else draw(event);
  };
  node.ontoggle = () => {
    onToggle(node.open);
    complete();
  };
  complete();
  return node;
}

const lacksRows = ({ diff, changes, rows }) => diff && !changes?.length && !rows;
export const hasFailed = ({ status, attempts, tries }) =>
  status === "pending" ? tries > 0 && attempts.at(-1)?.error : status === "exhausted" || status === "disabled";

/** Draws the `changes` or the `rows` of an event or a comparison. `after` names the newer version. */
export function changeView(change, { jobId, after, rowButton, ignoreField }) {
  if (change.changes?.length) return fieldChanges(change, ignoreField);
  const wholeText = async () => (await watch("version", { job_id: jobId, version: after })).version.markdown;
  return change.rows?.length > 0 && textDiff(change.rows, { rowButton, wholeText: after && wholeText });
}

/** Few changes have pictures, so their viewer is loaded only for those. */
export function laterPictures(load, parts, dismiss = undefined) {
  const place = h("div");
  act(place, async () => fill(place, (await loadModule("pictures")).picturesView(load, parts, dismiss)));
  return place;
}

function body(event, { job, refresh, footer, asks, review }) {
  const { job_id: jobId, judgment, before, after, rules } = event;
  const compare = (fields) => `#/jobs/${jobId}/compare?${new URLSearchParams(fields)}`;
  const mayEdit = signedIn.role !== "viewer";
  const isOffered = mayEdit && event.can_be_dismissed && (asks || hasLearnableEdit(event));
  const dismissal = isOffered && new Dismissal(event, { job, refresh, asks });
  // A change that a rule kept quiet is between other texts than the ones that the job watches.
  const tools = rules ? {} : { after, ...(mayEdit && editTools(event, dismissal, refresh)) };
  const hasNote = event.diff && event.note && !(dismissal && event.repeats);
  const [screenshots, send] = [h("div"), h("span")];
  const hasSeveralPlaces = event.visual?.length > 1 || event.rows?.length > 0;
  const dismissPart = dismissal && hasSeveralPlaces ? (part) => dismissal.dismissPart(part) : undefined;
  const picturesOf = (page, parts) => {
    const load = async () => (await watch("pictures", { job_id: jobId, event_id: event.id, page })).pictures;
    return laterPictures(load, parts, dismissPart);
  };
  Promise.resolve(job())
    .then(async (known) => {
      if (aboutType(event).is_sent && known.notification !== "inline") fill(send, resendButton(event, refresh));
      if (known.fetched_by !== "browser" || !before || !after || event.visual) return;
      fill(screenshots, (await loadModule("originals")).screenshotsView(jobId, before, after));
    })
    .catch(() => {}); // The change can be read without these.
  return [
    event.error && notice("warn", plainWords(event.error)),
    event.type === "watch.suppressed" ? quietNotice(event, refresh) : hasNote && noteView(event),
    judgment && notice("idle", `The model says, with ${judgment.confidence} confidence: ${judgment.reason}`),
    dismissal ? dismissal.node : asks && notice("warn", mayEdit ? CANNOT_LEARN : VIEWER_CANNOT),
    event.pages ? siteChangesView(event, picturesOf) : event.visual && picturesOf(undefined, event.visual),
    event.diff && changeView(event, { jobId, ...tools }),
    screenshots,
    !rules && ignoredView(event.ignored),
    event.deliveries.length > 0 && h("ul.deliveries", event.deliveries.map(deliveryView)),
    review.node,
    h(
      "footer",
      h("span.hint", moment(event.checked_at)),
      footer,
      event.truncated && before && link(compare({ before, after }), "See the whole change"),
      after && link(`#/jobs/${jobId}/content?version=${after}`, "This version"),
      before && !rules && link(compare({ before }), "All changes since"),
      event.diff && shareButton(event),
      send,
    ),
  ];
}

/** An edit can be dismissed where there are two versions to learn from. In a site's event, each page has its own. */
function editTools(event, dismissal, refresh) {
  const rowButton = (row) => {
    const versions = event.pages ? event.pages.find(({ url }) => url === row.ofPage) : event;
    return !row.always_news && versions?.before && versions.after && dismissal.rowButton(row);
  };
  const ignoreField = async (field) => (await loadModule("ignore-field")).offerToIgnoreField(event, field, refresh);
  return { rowButton: dismissal ? rowButton : undefined, ignoreField: event.changed && !event.pages && ignoreField };
}

const noteView = (event) => notice("idle", plainWords(event.note));

function quietNotice(event, refresh) {
  const { rules = [], job_id: jobId } = event;
  const switchable = rules.filter((rule) => SWITCHABLE_RULES.includes(rule));
  const reason = rules.length
    ? `No alert was sent, as the change is only in ${listed(rules.map(ruleWords))}.`
    : `No alert was sent. ${plainWords(event.note ?? "The page’s filters held it back.")}`;
  const label = "Alert me to changes like this";
  const work = async () => (await loadModule("alert-like")).alertOnChangesLike(event, switchable, refresh);
  // The fields and the filters are the user's own choices, so the form is the place to loosen them.
  const offer =
    switchable.length && !rules.includes("fields")
      ? button(label, work, "link")
      : link(`#/jobs/${jobId}/edit?show=${rules.length ? "kind" : "alert_on"}`, label);
  return notice("idle", reason, " ", forEditors(offer));
}

function resendButton(event, refresh) {
  const resend = async () => {
    const sent = await outcomeOf(await watch("resend", { job_id: event.job_id, event_id: event.id }));
    reportDeliveries(sent.deliveries);
    await refresh(sent);
  };
  return forEditors(button(sendingLabel(event.deliveries), resend, "link"));
}

/** `resend` sends an alert to the destinations that have not had it or, if all have, to all. */
function sendingLabel(deliveries) {
  const owed = deliveries.filter(({ status }) => status !== "delivered" && status !== "cancelled");
  if (owed.length && owed.every((delivery) => delivery.in_digest)) return "Send now, before the digest";
  return deliveries.length ? "Resend" : "Send";
}

/** Takes the answer to `resend` or `test`, and waits a little for each of its event's deliveries to be tried. */
export async function outcomeOf(answer) {
  let [event] = answer.events;

  for (const wait of RESEND_WAITS_MS) {
    if (!event.deliveries.some(({ status, tries }) => status === "pending" && !tries)) break;
    await new Promise((resolve) => setTimeout(resolve, wait));
    event = await reloaded(event);
  }
  return event;
}

async function reloaded(event) {
  // History is read from just before a cursor, and an event's id starts with its number.
  const cursor = `evt_${String(Number(event.id.slice(4, 14)) + 1).padStart(10, "0")}`;
  const [found] = (await assist("history", { job_id: event.job_id, cursor, limit: 1 })).events;
  return found?.id === event.id ? found : event;
}

export function reportDeliveries(deliveries) {
  const failed = deliveries.find(hasFailed);
  if (failed) toast(`The alert was not delivered. ${plainWords(failed.attempts.at(-1)?.error ?? "")}`, "bad");
  else if (deliveries.some(({ status }) => status === "pending")) toast("The alert is waiting to be sent.");
  else toast("The alert was delivered.");
}

function deliveryView(delivery) {
  const { target, status, attempts, next_attempt_at: next } = delivery;
  const isRetrying = status === "pending" && hasFailed(delivery);
  const hasUnsubscribed = status === "disabled" && target.startsWith("mailto:");
  const state = hasUnsubscribed ? "unsubscribed" : isRetrying ? "retrying" : delivery.in_digest ? "digest" : status;
  const [tone, label] = DELIVERIES[state] ?? ["idle", status];
  const until = delivery.in_digest ? `Until ${moment(next)}` : [isRetrying ? "Next attempt " : "Due ", next && when(next)];
  const lastError = attempts.at(-1)?.error ?? "It was not sent, as the destination had said that it is gone.";
  const tries = attempts.map(({ at, status, error }) =>
    h("li", `${moment(at)}: ${error ?? (status ? `HTTP ${status}` : "sent")}`),
  );
  return h(
    "li",
    badge(tone, label),
    destinationLink(target),
    status === "pending" && next > Date.now() && h("span.hint", until),
    hasFailed(delivery) && h("p.error", plainWords(lastError)),
    attempts.length > 1 && h("details.hint", h("summary", count(attempts.length, "attempt")), h("ol", tries)),
  );
}
