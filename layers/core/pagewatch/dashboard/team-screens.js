// @ts-check
// An admin's screens: the named keys, and the audit log.

import { BASE, signedIn, watch } from "./api.js";
import { copyable } from "./secrets.js";
import { badge, button, dialog, empty, fill, h, link, notice, reconcile, toast } from "./ui.js";
import { address, day, holderWords, moment, SETTINGS } from "./wording.js";

/**
 * @typedef {{name: string, role: keyof typeof ROLES, created_at: number, created_by: string}} Key
 * @typedef {{at: string, key: string, action: string, job_id?: string, url?: string, event_id?: string,
 *   subject?: string, fields?: string[], unfinished?: boolean}} Entry
 */

const ROLES = {
  viewer: ["Viewer", "Reads pages, changes and notes. Changes nothing, and makes pagewatch fetch nothing."],
  editor: ["Editor", "Also adds, edits, checks and deletes pages, marks changes as handled and writes notes."],
  admin: ["Admin", "Also makes and revokes keys, reads the audit log and makes backups."],
};
/** @type {Record<string, string>} An action that is missing here is shown by its name. */
const DEEDS = {
  create: "Added",
  update: "Edited",
  pause: "Paused",
  resume: "Resumed",
  delete: "Deleted",
  test: "Sent a test alert for",
  resend: "Resent an alert of",
  dismiss: "Said “Not a change” on",
  "dismiss undo": "Took back “Not a change” on",
  share: "Shared a change of",
  "share undo": "Withdrew the link to a change of",
  review: "Reviewed a change of",
  rotate_secret: "Made a new signing secret for",
  feed: "Replaced the feed’s address",
  update_destination: "Edited the destination",
  test_destination: "Tested the destination",
  create_key: "Made the key",
  revoke_key: "Revoked the key",
};
const WITH_FIELDS = ["update", "update_destination", "review"];
const PAGE = 50;
const ABOUT_CONFIGURED =
  "The keys in the deployment’s own settings are admins too. They are not listed here, and the audit log calls " +
  "them “configured”.";

/** @param {{tab: string, query: URLSearchParams, signal: AbortSignal}} route */
export default async function teamView({ tab, query, signal }) {
  const { action, nodes } = await (tab === "keys" ? keysTab(signal) : auditTab(query, signal));
  const tabs = Object.entries({ keys: "Keys", audit: "Audit log" }).map(([name, label]) =>
    h("a", { href: `#/${name}`, "aria-current": name === tab && "page" }, label),
  );
  const tabBar = h("nav.tabs", { "aria-label": "Views of the team" }, tabs);
  return [h("header.title.team", h("h1", "Team"), action), h("div.stack", tabBar, nodes)];
}

/** @param {AbortSignal} signal */
async function keysTab(signal) {
  const list = h("ul.lined.card.flush", { "aria-label": "Keys" });
  const none = empty(h("h2", "No named keys yet"), "Give each person and program a key, with only the role it needs.");
  async function refresh() {
    const { keys } = await watch("keys", {}, signal);
    reconcile(list, keys, (/** @type {Key} */ key) => keyView(key, refresh));
    [list.hidden, none.hidden] = [!keys.length, keys.length > 0];
  }
  await refresh();
  const action = button("New key", () => offerNewKey(refresh), "primary");
  return { action, nodes: [list, none, h("p.hint", ABOUT_CONFIGURED)] };
}

/** @type {(key: Key, refresh: () => Promise<void>) => HTMLElement} */
function keyView(key, refresh) {
  const { name, role, created_at: at, created_by: by } = key;
  return h(
    "li",
    { "aria-label": name },
    h("span.who", h("b", name), name === signedIn.name && h("small", " (yours)")),
    h("span.role", ROLES[role]?.[0] ?? role),
    h("span.hint.about", `Made on ${day(at)} by ${holderWords(by)}`),
    link(`#/audit?${new URLSearchParams({ key: name })}`, "What it changed"),
    button("Revoke", () => offerToRevoke(key, refresh), "link danger"),
  );
}

/** @param {() => Promise<void>} refresh */
function offerNewKey(refresh) {
  const name = h("input", { name: "name", required: true, maxlength: 60, autocomplete: "off" });
  const roles = Object.entries(ROLES).map(([value, [label, text]]) =>
    h("label", h("input", { type: "radio", name: "role", value, checked: value === "viewer" }), h("b", label), text),
  );
  const work = async () => {
    const { key, keys } = await watch("create_key", { name: name.value, role: name.form.elements.role.value });
    // It is given only once, so it is shown whatever becomes of the dialog or the list.
    dialog(`The key for ${keys[0].name}`, [
      h("p", "Copy it now, as it cannot be shown again. Send it, or the link that signs in with it, in a private way."),
      h("div", h("p.hint", "Key"), copyable("Key", key)),
      h("div", h("p.hint", "Link"), copyable("Link", `${BASE}#key=${key}`)),
    ]);
    refresh().catch(() => {});
  };
  const content = [
    h("label", "Name", name, h("small", "Whose key it is. Notes and the audit log show this name.")),
    h("fieldset", h("legend", "Role"), h("div.choices.stacked", roles)),
  ];
  dialog("New key", content, { label: "Make the key", work });
}

/** @type {(key: Key, refresh: () => Promise<void>) => void} */
function offerToRevoke({ name }, refresh) {
  const work = async () => {
    await watch("revoke_key", { name });
    toast("Revoked.");
    refresh().catch(() => {}); // With one's own key gone, this waits for another.
  };
  const content = [
    h("p", "The key and its feed stop working at once. The pages that it added and its notes stay."),
    name === signedIn.name && notice("warn", "This is your own key, so you will be signed out."),
  ];
  dialog(`Revoke the key of ${name}?`, content, { label: "Revoke", style: "primary danger", work });
}

/** @type {(query: URLSearchParams, signal: AbortSignal) => Promise<{action?: undefined, nodes: unknown[]}>} */
async function auditTab(query, signal) {
  const filters = { key: query.get("key") || null, job_id: query.get("job") || null };
  const list = h("ol.lined.card.flush", { "aria-label": "Audit log" });
  const none = h("div");
  /** @type {string | undefined} */
  let cursor;
  async function extend() {
    const answer = await watch("audit", { ...filters, limit: PAGE, cursor }, signal);
    cursor = answer.next_cursor;
    list.append(...answer.entries.map(entryView));
    [list.hidden, more.hidden] = [!list.children.length, !cursor];
    const text = cursor ? "There is none among the newer entries." : "Each change that a key makes will appear here.";
    fill(none, list.hidden && empty(h("h2", "No entries"), text));
  }
  async function showOlder() {
    const shown = list.children.length;
    await extend();
    list.children[shown]?.querySelector("a").focus();
  }
  const more = button("Show older", showOlder, "link more");
  await extend();
  const only = [filters.key && `by ${holderWords(filters.key)}`, filters.job_id && "to one page"]
    .filter(Boolean)
    .join(" ");
  const narrowed = only && h("p", `Only what was done ${only}. `, link("#/audit", "Show everything"));
  return { nodes: [narrowed, list, none, more] };
}

/** @param {string} name */
function fieldWords(name) {
  if (name === "interval_seconds" || name === "cron") return "Schedule";
  return SETTINGS[name]?.label ?? (name === "url" ? "Address" : name.replaceAll("_", " "));
}

/** @param {Entry} entry */
function entryView({ at, key, action, job_id: jobId, url, event_id: eventId, subject, fields = [], unfinished }) {
  const deed = DEEDS[fields.includes("undo") ? `${action} undo` : action] ?? action.replaceAll("_", " ");
  const place = `#/jobs/${jobId}${eventId ? `/${eventId}` : ""}`;
  const name = url ? address(url) : jobId;
  const names = WITH_FIELDS.includes(action) ? [...new Set(fields.map(fieldWords))] : [];
  return h(
    "li",
    h("time.hint", { datetime: at }, moment(at)),
    h("span.who", link(`#/audit?${new URLSearchParams({ key })}`, key)),
    h(
      "span.about",
      h("b", deed),
      jobId && [" ", action === "delete" ? link(`#/audit?job=${jobId}`, name) : link(place, name)],
      subject && [" ", subject.startsWith("dst_") ? link(`#/destinations/${subject}`, subject) : subject],
      names.length > 0 && h("small", names.join(", ")),
    ),
    unfinished && badge("warn", "Did not finish"),
  );
}
