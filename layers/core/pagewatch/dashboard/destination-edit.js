// @ts-check
// The dialog that edits a destination in all the pages that use it.

import { watch } from "./api.js";
import { clearProblem, fillRow, offerInRows, requireValid, showProblem, showWhatApplies } from "./controls.js";
import { readAddress, readDigest, targetRow } from "./destinations.js";
import { same } from "./merge.js";
import { ZONES } from "./schedule.js";
import { showSecrets } from "./secrets.js";
import { act, dialog, fill, fromTemplate, h, refuse, toast } from "./ui.js";
import { address, count, targetsOf } from "./wording.js";

/** Stands in a menu where the destination's pages differ, and leaves each as it is. */
const MIXED = "mixed";

/**
 * @param {import("./destination-screens.js").Destination} destination
 * @param {() => Promise<void>} saved
 */
export function offerEdit(destination, saved) {
  const uses = destination.targets.map(({ target }) => targetsOf(target)[0]);
  const [usual] = uses;
  offerInRows(
    "target-row",
    "zone",
    ZONES.map((zone) => [zone, zone]),
  );
  const [content, row] = [fromTemplate("destination-edit"), fromTemplate("target-row")];
  const menus = Object.fromEntries(
    ["format", "days", "time", "cron", "zone", "share"].map((part) => [part, row.querySelector(`[data-part=${part}]`)]),
  );
  fillRow(row, targetRow(usual));
  content.querySelector("[data-format]").append(menus.format);
  content.querySelector("[data-digest]").append(menus.days, menus.time, menus.cron, menus.zone);
  content.querySelector("[data-share]").append(menus.share);
  menus.cron.name = "digest";
  const differ = (/** @type {string[]} */ ...parts) =>
    uses.some((use) => parts.some((part) => use[part] !== usual[part]));
  const mixed = [
    differ("format") && menus.format,
    differ("digest", "timezone") && menus.days,
    differ("share") && menus.share,
  ].filter(Boolean);
  for (const menu of mixed) {
    menu.prepend(h("option", { value: MIXED }, "As each page has it"));
    menu.value = MIXED;
  }

  const node = dialog(`Edit ${address(destination.name)}`, content, { label: "Save" });
  const form = node.firstChild;
  const { name, url } = form.elements;
  name.value = destination.name === usual.to ? "" : destination.name;
  url.placeholder = address(usual.to);
  for (const part of form.querySelectorAll("[data-webhook]")) part.hidden = usual.to.startsWith("channel:");
  form.querySelector("[data-format]").hidden ||= usual.to.startsWith("mailto:");
  fill(form.querySelector("[data-reach]"), `This applies to ${count(destination.jobs, "page")}.`);

  function read() {
    const given = readAddress(url);
    if (given?.channel)
      refuse(url, "Give a webhook URL or an e-mail address. To move pages to a channel, choose them under Pages.");
    return {
      name: { name: name.value.trim() || null },
      url: given,
      format: menus.format.value === MIXED ? undefined : { format: menus.format.value || null },
      digest: menus.days.value === MIXED ? undefined : { digest: null, ...readDigest(menus) },
      share: menus.share.value === MIXED ? undefined : { share: Boolean(menus.share.value) },
    };
  }
  showWhatApplies(form);
  /** @type {Record<string, unknown>} */
  const first = read();

  async function save() {
    requireValid(form);
    const edits = Object.entries(read()).filter(([part, value]) => !same(value, first[part]));
    const request = Object.assign({ destination_id: destination.id }, ...edits.map(([, value]) => value));
    const secrets = {};
    for (let left = edits.length; left; ) {
      const answer = await watch("update_destination", request);
      Object.assign(secrets, answer.destination_secrets);
      left = answer.jobs_left;
      if (left) fill(form.querySelector("[data-reach]"), `${count(left, "page")} to go. Keep this tab open.`);
    }
    node.close();
    toast("Saved.");
    await saved().catch(() => {}); // The screen is loaded again by itself before long.
    showSecrets(secrets);
  }

  form.noValidate = true;
  form.addEventListener("input", () => {
    showWhatApplies(form);
    clearProblem(form);
  });
  // An error belongs at its box, so this takes the place of the dialog's own handling.
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    event.stopPropagation();
    clearProblem(form);
    act(form.querySelector("button.primary"), save, (error) => void showProblem(form, error));
  };
  node.addEventListener("submit", onsubmit, { capture: true });
}
