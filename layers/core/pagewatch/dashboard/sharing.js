// @ts-check
// Adding a page from the browser that shows it: by a bookmarklet, or by a phone's Share menu.

import { BASE } from "./api.js";
import { h, toast } from "./ui.js";

/**
 * The address in `#/new?url=…`. Android shares an address as `text`, often after some words.
 * @param {URLSearchParams} query
 */
export function sharedAddress(query) {
  // An address that was not encoded takes all that follows, as its own query would otherwise be cut at the first "&".
  const unencoded = location.hash.match(/[?&]url=(https?:\/\/[^?]*\?.*)/)?.[1];
  const inText = `${query.get("text")} ${query.get("title")}`.match(/https?:\/\/\S*[^\s.,!?"'”]/)?.[0];
  return unencoded ?? (query.get("url") || inText || "");
}

export function waysToAdd() {
  const form = JSON.stringify(`${BASE}#/new?url=`);
  const href = `javascript:void open(${form}+encodeURIComponent(location.href),"_blank","noopener")`;
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    toast("Drag this to your bookmarks bar, or bookmark it from its menu. Then use it on the page to watch.");
  };
  return h(
    "details.ways",
    h("summary", "Add pages straight from your browser"),
    h(
      "p",
      "Drag ",
      h("a.button", { href, onclick }, "Watch in pagewatch"),
      " to your bookmarks bar, and click it on any page.",
    ),
    h("p.hint", "On Android, install this dashboard from the browser’s menu. It is then in every app’s Share menu."),
  );
}
