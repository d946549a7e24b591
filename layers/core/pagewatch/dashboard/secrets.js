// The dialogs that show something to copy: webhook secrets and the feed's address.

import { BASE, watch } from "./api.js";
import { button, dialog, fill, forEditors, h } from "./ui.js";
import { address } from "./wording.js";

const ABOUT_SECRETS =
  "Your receiver can verify the alerts of all its pages with this, as Standard Webhooks describes. " +
  "Copy it now. If it is lost, make a new one under Destinations.";
const ABOUT_FEEDS =
  "Follow changes in a feed reader. Anyone with this address can read every page’s changes, but do nothing else.";

export function copyable(label, value) {
  const box = h("input.code.wide", { readonly: true, "aria-label": label, onfocus: () => box.select() });
  box.value = value;
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(value);
    copy.textContent = "Copied";
  });
  return h("div.row", box, navigator.clipboard && copy);
}

/** Takes the `destination_secrets` of some answers, if there are any: each webhook's secret, by its masked address. */
export function showSecrets(secrets = {}) {
  const entries = Object.entries(secrets);
  const boxes = entries.map(([to, secret]) => h("div", h("p.hint", address(to)), copyable("Webhook secret", secret)));
  if (entries.length) dialog("Webhook secret", [h("p", ABOUT_SECRETS), boxes]);
}

export function offerNewSecret({ id, name }) {
  const work = async () => showSecrets({ [name]: (await watch("rotate_secret", { destination_id: id })).webhook_secret });
  const text = "Alerts will carry the old signature too for 24 hours, so that your receiver has time to change over.";
  dialog("Make a new signing secret?", h("p", text), { label: "Make a new secret", work });
}

/** Shows the feed of every job, or of one. */
export async function showFeed(id) {
  const place = h("div");
  async function show(rotate) {
    const url = new URL((await watch("feed", { rotate })).feed_path, BASE);
    if (id) url.searchParams.set("job_id", id);
    fill(place, copyable("Feed address", url.href));
  }
  await show(false);
  const replace = !id && forEditors(button("Replace the address, ending the old one", () => show(true), "link"));
  dialog("Atom feed", [h("p", ABOUT_FEEDS), place, replace]);
}
