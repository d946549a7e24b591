// @ts-check
// A link that shows one change to someone with no key: making it, copying it and withdrawing it.

import { BASE, watch } from "./api.js";
import { button, dialog, fill, h, loadModule, toast } from "./ui.js";
import { moment } from "./wording.js";

const ABOUT = "Anyone who has the link can see this change and the page’s address, and nothing else.";
const LIFETIMES = { 1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days", 365: "1 year" };

/** @typedef {{job_id: string, id: string, shared_until?: number}} Change */

/** @param {Change} event */
export function shareButton(event) {
  const which = { job_id: event.job_id, event_id: event.id };
  let isShared = Boolean(event.shared_until);
  const label = () => (isShared ? "Shared link" : "Share");
  const node = button(label(), () => (isShared ? showLink() : offerLink()), "link");
  node.dataset.needs = "editor";

  /** @param {boolean} shared */
  function note(shared) {
    isShared = shared;
    fill(node, label());
  }

  function offerLink() {
    const choices = Object.entries(LIFETIMES).map(([value, text]) => h("option", { value }, text));
    const days = Object.assign(h("select", choices), { value: "30" });
    const work = () => showLink(Number(days.value));
    dialog("Share this change", [h("p", ABOUT), h("label", "The link lasts", days)], { label: "Make a link", work });
  }

  /** @param {number} [days] */
  async function showLink(days) {
    const { copyable } = await loadModule("secrets");
    const answer = await watch("share", { ...which, days });
    note(true);
    const withdraw = async () => {
      await watch("share", { ...which, undo: true });
      note(false);
      shown.close();
      toast("The link is withdrawn.");
    };
    const shown = dialog("Link to this change", [
      h("p", ABOUT),
      copyable("Link", answer.share_url ?? new URL(`.${answer.share_path}`, BASE).href),
      h("p.hint", `It works until ${moment(answer.shared_until)}.`),
      button("Withdraw the link", withdraw, "link"),
    ]);
  }
  return node;
}
