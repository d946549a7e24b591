// @ts-check
// The names that destinations were given, for the screens that know one only by its masked address.

import { assist } from "./api.js";
import { link } from "./ui.js";
import { address } from "./wording.js";

/** @type {Promise<Record<string, {id: string, name: string}>> | null} */
let named = null;
addEventListener("hashchange", () => {
  named = null;
});

/**
 * A link to the destination. It shows the address until the name has come, and where there is none.
 * @param {string} masked
 */
export function destinationLink(masked) {
  const node = link("#/destinations", address(masked), "clip");
  named ??= assist("destination_names", {}).then(
    (answer) => answer.named,
    () => ({}),
  );
  named.then(({ [masked]: found }) => {
    if (found) Object.assign(node, { href: `#/destinations/${found.id}`, textContent: found.name });
  });
  return node;
}
