// @ts-check
// Saves the alerts of the inbox's period and tag as one file that can be passed on.

import { watch } from "./api.js";
import { button, loadModule, toast } from "./ui.js";
import { count, OWN_ZONE } from "./wording.js";

/** @param {() => {since?: string | null, until?: string | null, tag: string | null}} scope */
export function briefButton(scope) {
  async function save() {
    const { since, until, tag } = scope();
    const period = since ? "" : " of the last 7 days";
    const { brief } = await watch("brief", { since, until, tag, timezone: OWN_ZONE });
    if (!brief) return toast(`There is no alert${period} to put in a brief. Try another date.`, "warn");
    (await loadModule("originals")).saveFile([brief.html], `Brief ${new Date().toLocaleDateString("sv")}.html`);
    const alerts = count(brief.alerts, "alert");
    toast(`The brief has ${brief.is_complete ? alerts : `the newest ${alerts}`}${period}.`);
  }
  return button("Save a brief", save, "quiet");
}
