// @ts-check
// The screen on which an admin downloads a backup, or restores one.

import { readBackup, sendRestore, watch } from "./api.js";
import { base64Of, checkBackup } from "./backup-file.js";
import { saveFile } from "./originals.js";
import { bytesOf } from "./pictures.js";
import { act, dialog, fill, h, link, notice } from "./ui.js";
import { count, listed, moment } from "./wording.js";

/**
 * @typedef {import("./backup-file.js").Backup} Backup
 * @typedef {import("./backup-file.js").Header} Header
 * @typedef {{restored: number, kept: number, differing: number, differing_jobs: Record<string, string>,
 *   notes: string[], further_notes: number}} Report
 */

const ABOUT_BACKUPS =
  "One file with every page, its history and versions, the alerts that are still owed, the keys and the audit log.";
const ABOUT_SECRETS =
  "The file holds passwords, cookies and webhook addresses, and is not encrypted. Keep it where only you can read it.";
const ABOUT_RESTORING =
  "Adds the pages of a backup, from any pagewatch. No alert is sent but those that were still owed.";
const MOST_LISTED = 20;
const KEEP_OPEN = "Keep this screen open. If it stops, the same button goes on from there.";

/** @type {(view: {signal: AbortSignal}) => Promise<Node[]>} */
export default async function backupScreen({ signal }) {
  await watch("keys", {}, signal); // Only an admin may ask, so this signs in and turns other roles away.
  return [h("div.title", h("h1", "Backup")), h("div.stack.backup", downloadCard(signal), restoreCard(signal))];
}

/** @type {(header: Header) => string} */
const contents = ({ totals }) =>
  listed([
    count(totals.jobs, "page"),
    count(totals.events, "event"),
    count(totals.versions, "version"),
    count(totals.owed, "owed alert"),
  ]);

/** @type {(place: Element, share: number, words: string) => void} */
const showProgress = (place, share, words) =>
  fill(place, h("progress", { value: share, "aria-label": "Progress" }), h("p.hint", words));

/** @type {(control: Element, place: Element, work: () => Promise<void>) => Promise<void>} */
const run = (control, place, work) => act(control, work, (error) => fill(place, notice("bad", error.message)));

/** @type {(signal: AbortSignal) => Node} */
function downloadCard(signal) {
  const status = h("div.stack", { role: "status" });
  /** @type {Blob[]} The browser keeps these on disk once they are many. */
  let parts = [];
  /** @type {string | undefined} */
  let cursor;

  async function download() {
    /** @type {Header} */
    let header;
    do {
      const answer = await readBackup({ cursor }, signal);
      parts.push(new Blob([bytesOf(answer.part_base64)]));
      header = answer.header;
      cursor = header.next_cursor;
      showProgress(status, header.totals.jobs / (header.expected_jobs || 1), `${contents(header)}. ${KEEP_OPEN}`);
    } while (cursor);
    const file = new Blob(parts);
    parts = [];
    await checkBackup(file, (share) => showProgress(status, share, "Checking the file…"));
    saveFile([file], `pagewatch-${new Date(header.created_at).toISOString().slice(0, 10)}.backup`);
    fill(status, notice("good", `The backup holds ${contents(header)}.`));
  }

  const start = h("button.primary", { onclick: () => run(start, status, download) }, "Download a backup");
  const words = [h("p", ABOUT_BACKUPS), h("p.hint", ABOUT_SECRETS)];
  return h("section.card.stack", h("h2", "Back up"), words, h("div.actions", start), status);
}

/** @type {(signal: AbortSignal) => Node} */
function restoreCard(signal) {
  const [found, status] = [h("div.stack"), h("div.stack", { role: "status" })];
  const chooser = h("input", { type: "file", onchange: () => run(chooser, status, check) });

  async function check() {
    fill(found);
    fill(status);
    const [file] = chooser.files;
    if (!file) return;
    const backup = await checkBackup(file, (share) => showProgress(status, share, "Checking the file…"));
    if (file !== chooser.files[0]) return check();
    const start = h("button.primary", { onclick: () => run(start, status, () => restore(backup)) }, "Restore");
    const words = `The file is sound. It was made on ${moment(backup.last.created_at)}, and holds ${contents(backup.last)}.`;
    fill(found, h("p", words), h("div.actions", start));
    fill(status);
  }

  /** @type {(backup: Backup, replaced?: string[]) => Promise<void>} */
  async function restore(backup, replaced) {
    const request = { last_header: backup.last, replace: Boolean(replaced), job_ids: replaced };
    let answer = await sendRestore(request, signal);
    while (answer.next_part !== undefined) {
      showProgress(status, answer.next_part / backup.parts.length, `Restoring… ${KEEP_OPEN}`);
      answer = await sendRestore({ ...request, part_base64: await base64Of(backup.parts[answer.next_part]) }, signal);
    }
    const differing = Object.keys(answer.report.differing_jobs);
    const onclick = () => confirmReplacing(differing.length, () => restore(backup, differing));
    fill(status, reportView(answer.report, h("button.link", { onclick }, "Replace with the backup’s…")));
  }

  const label = h("label", "Backup file", chooser);
  return h("section.card.stack", h("h2", "Restore"), h("p", ABOUT_RESTORING), label, found, status);
}

/** @type {(pages: number, work: () => Promise<void>) => void} */
function confirmReplacing(pages, work) {
  const text = "Each is deleted here and then restored. Any history and settings that the backup lacks are lost.";
  dialog(`Replace ${count(pages, "page")}?`, h("p", text), { label: "Replace", style: "primary danger", work });
}

/** @type {(report: Report, replace: Node) => unknown[]} */
function reportView({ restored, kept, differing, differing_jobs: names, notes, further_notes: further }, replace) {
  const left = kept > 0 && `Left ${count(kept, "page")} that this pagewatch already has. `;
  const stop = restored > 0 && "If the old pagewatch still runs, stop it, or both will alert. ";
  const lacking = `The backup has history or settings of ${count(differing, "page")} that are not here:`;
  /** @type {(items: string[]) => Node} */
  const list = (items) => h("ul", ...items.map((item) => h("li", item)));
  return [
    notice("good", `Restored ${count(restored, "page")}. `, left, stop, link("#/jobs", "See all pages", null)),
    differing > 0 && notice("warn", lacking, list(Object.values(names).slice(0, MOST_LISTED)), replace),
    notes.length > 0 && notice("warn", list(further ? [...notes, `There are ${further} more such notes.`] : notes)),
  ];
}
