// Remembers where the user was in the inbox and in the list, so that each is as they left it when they come back.

import { link } from "./ui.js";

/** `memory` is the view's own: how many rows it showed, which were open, and so on. */
const PLACES = {
  inbox: { label: "Inbox", path: "#/", hash: "#/", scroll: 0, memory: {} },
  list: { label: "Pages", path: "#/jobs", hash: "#/jobs", scroll: 0, memory: {} },
};

let current = null;
let latest = PLACES.inbox;

export function leave() {
  if (current && !document.getElementById("view").ariaBusy) current.scroll = scrollY;
}

/** Returns the view's place, if it has one. A place starts afresh when it is opened with other filters. */
export function arrive(name) {
  current = PLACES[name];
  latest = current ?? latest;
  const hash = location.hash || "#/";
  if (current && current.hash !== hash) Object.assign(current, { hash, scroll: 0, memory: {} });
  markTabs();
  return current;
}

export const memoryOfPlace = () => current.memory;
export const backLink = () => link(latest.hash, latest.label, "back");

/** Puts the filters into the address without adding to the browser's history. */
export function showFilters(filters) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value.trim())));
  current.hash = current.path + (query && `?${query}`);
  history.replaceState(null, "", current.hash);
  markTabs();
}

export function clearFilters() {
  location.hash = current.path;
}

function markTabs() {
  for (const [name, place] of Object.entries(PLACES)) {
    const tab = document.getElementById(`to-${name}`);
    tab.href = place.hash;
    tab.ariaCurrent = place === current ? "page" : null;
  }
  document.getElementById("to-destinations").ariaCurrent = location.hash.startsWith("#/destinations") ? "page" : null;
  document.getElementById("to-team").ariaCurrent = /^#\/(keys|audit)/.test(location.hash) ? "page" : null;
}
