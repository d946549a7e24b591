// Shows the view that the address names. Views load on first use, as on AWS each file is a function call.

import { BASE, forgetKey, keepKey, NO_ANSWER, signedIn } from "./api.js";
import { keepUndoNear } from "./keyboard.js";
import { arrive, leave } from "./places.js";
import { act, button, empty, h, link, loadModule, markStale } from "./ui.js";
import { plainWords } from "./messages.js";

/** Each module's default export takes `{id, tab, eventId, query, signal}` and returns the view's nodes. */
const ROUTES = [
  [/^\/new$/, "editor"],
  [/^\/jobs?\/(?<id>[\w-]+)\/edit$/, "editor"],
  [/^\/jobs?\/(?<id>[\w-]+)(?:\/(?<tab>compare|content|pages)|\/(?<eventId>evt_\w+))?$/, "job"],
  [/^\/jobs$/, "list"],
  [/^\/destinations(?:\/(?<id>dst_[0-9a-f]{12}))?$/, "destination-screens"],
  [/^\/(?<tab>keys|audit)$/, "team-screens"],
  [/^\/backup$/, "backup"],
  [/^/, "inbox"],
];

const view = document.getElementById("view");
let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const [pattern, name] = ROUTES.find(([pattern]) => pattern.test(path));
  // A question about one job must not be answered over another.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  leave();
  const place = arrive(name);
  markStale(view, true);
  const nodes = await loadModule(name)
    .then((module) => module.default({ ...path.match(pattern).groups, query: new URLSearchParams(query), signal }))
    .then((nodes) => (name === "editor" && signedIn.role === "viewer" ? notAllowed() : nodes))
    .catch(failure);
  if (signal.aborted) return;
  view.replaceChildren(...nodes.filter(Boolean));
  markStale(view, false);
  const heading = view.querySelector("h1");
  document.title = `${heading.textContent} · pagewatch`;
  heading.tabIndex = -1;
  scrollTo(0, place?.scroll ?? 0);
  const first = view.querySelector("[autofocus]");
  (first ?? heading).focus({ preventScroll: true });
  first?.scrollIntoView({ block: first.matches("summary") ? "start" : "nearest" });
}

function notAllowed() {
  const text = "An admin can make you a key with another role.";
  return [empty(h("h1", "Your key does not allow this"), text, link("#/", "Go to the inbox", "button"))];
}

function failure(error) {
  if (error.status === 403) return notAllowed();
  const back = link("#/jobs", "See all pages", "button");
  if (error.status === 404) return [empty(h("h1", "Not found"), "It was deleted, or the link is wrong.", back)];
  return [empty(h("h1", "This could not be loaded"), plainWords(error.message), button("Try again", reload))];
}

/** Only a reload makes a browser ask again for a module that failed. It waits until there is a server to answer. */
async function reload() {
  await fetch(new URL("health", BASE)).catch(() => Promise.reject(new Error(NO_ANSWER)));
  location.reload();
}

/** `pagewatch serve` prints a link that ends in the key, which should stay in neither address bar nor Back button. */
function takeKey() {
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (!key) return false;
  history.replaceState(null, "", "#/");
  keepKey(decodeURIComponent(key));
  return true;
}

/** A phone's Share menu opens the dashboard with a query, as a manifest cannot name a fragment. */
function takeShare() {
  const isShared = ["url", "text"].some((name) => new URLSearchParams(location.search).has(name));
  if (isShared) history.replaceState(null, "", `${location.pathname}#/new${location.search}`);
}

document.getElementById("feed").onclick = ({ target }) =>
  act(target, async () => (await loadModule("secrets")).showFeed());
document.getElementById("sign-out").onclick = () => {
  forgetKey();
  sessionStorage.clear();
  location.reload();
};
addEventListener("hashchange", () => (takeKey() ? location.reload() : show()));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, dialog")) return;
  const search = view.querySelector("[type=search]");
  search?.select();
  if (search) event.preventDefault();
});
keepUndoNear(document.getElementById("toast"));
history.scrollRestoration = "manual";
takeKey();
takeShare();
show();
