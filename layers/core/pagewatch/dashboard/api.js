// Calls to the API, and the key that they need.

/** The API's address, which may have a path. */
export const BASE = new URL("..", import.meta.url);
export const NO_ANSWER = "pagewatch did not answer. Check that it is running and that you are online, then try again.";

const KEY_SLOT = `pagewatch key ${BASE.pathname}`;
const TIMEOUT_MS = 35_000;
/** AWS answers with one of these statuses while too many requests are running. */
const BUSY_STATUSES = [429, 503];
const BUSY_WAITS_MS = [300, 1000, 3000];

let asking = null;

/** Whose key is in use, as the latest answer has said. */
export const signedIn = { name: "", role: "" };

/** Removes the spaces, quotes or angle brackets that come along when text is copied. */
export const unquoted = (text) => text.trim().replace(/^["'`<“”„‘’«]\s*(.*?)\s*["'`>“”‘’»]$/, "$1");

/** A device that remembers its key goes on doing so, unless it is told otherwise. */
export function keepKey(key, remember = localStorage.getItem(KEY_SLOT) !== null) {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem(KEY_SLOT, key);
}

export function forgetKey() {
  localStorage.removeItem(KEY_SLOT);
  sessionStorage.removeItem(KEY_SLOT);
}

/**
 * Calls an action of the public API.
 * @type {(action: string, fields?: object, signal?: AbortSignal) => Promise<any>}
 */
export const watch = (action, fields = {}, signal = undefined) => call("v1/watch", { action, ...fields }, signal);

/**
 * Calls an action that only the dashboard uses.
 * @type {(action: string, fields?: object, signal?: AbortSignal) => Promise<any>}
 */
export const assist = (action, fields, signal = undefined) => call(`v1/dashboard/${action}`, fields, signal);

/** @type {(fields: object, signal?: AbortSignal) => Promise<any>} */
export const readBackup = (fields, signal = undefined) => call("v1/backup", fields, signal);

/** @type {(fields: object, signal?: AbortSignal) => Promise<any>} */
export const sendRestore = (fields, signal = undefined) => call("v1/restore", fields, signal);

/** For each listing: how it is called, the field that holds its items, and how many a request may ask for. */
const LISTINGS = {
  list: [watch, "jobs", 1000],
  list_pages: [assist, "jobs", 500],
};

/** Reads the pages of a listing until it has `wanted` items. A slow search answers with a short page and a cursor. */
export async function readPages(action, fields, { wanted, cursor = null, signal, onProgress }) {
  const [ask, name, largestPage] = LISTINGS[action];
  const items = [];
  do {
    const limit = Math.min(wanted - items.length, largestPage);
    const answer = await ask(action, { ...fields, limit, cursor }, signal);
    items.push(...answer[name]);
    cursor = answer.next_cursor;
    onProgress?.(items.length);
  } while (cursor && items.length < wanted);
  return { items, cursor };
}

/** Without a valid key this waits for one, so that a half-filled form outlasts a change of key. */
async function call(path, body, signal) {
  const waits = [...BUSY_WAITS_MS];
  for (;;) {
    const key = sessionStorage.getItem(KEY_SLOT) ?? localStorage.getItem(KEY_SLOT);
    // A header cannot carry other characters, so no valid key has them.
    const response = /^[ -~]+$/.test(key ?? "") ? await post(path, key, body, signal) : null;
    if (!response || response.status === 401) {
      forgetKey();
      await (asking ??= askForKey(key !== null).finally(() => (asking = null)));
    } else if (BUSY_STATUSES.includes(response.status) && waits.length) {
      await new Promise((resolve) => setTimeout(resolve, waits.shift() * (1 + Math.random())));
    } else {
      if (!asking) document.getElementById("sign-in").elements.key.value = "";
      noteHolder(response.headers);
      return answerOf(response, signal);
    }
  }
}

/** The style sheet hides what the role does not allow. */
function noteHolder(headers) {
  const [role, name] = [headers.get("Pagewatch-Role"), decodeURIComponent(headers.get("Pagewatch-Key-Name"))];
  if (!role) return;
  Object.assign(signedIn, { name, role });
  document.documentElement.dataset.role = role;
  document.getElementById("signed-in").textContent = name === "configured" ? "" : `${name} · ${role}`;
}

async function post(path, key, body, signal) {
  try {
    return await fetch(new URL(path, BASE), {
      method: "POST",
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), signal].filter(Boolean)),
    });
  } catch {
    signal?.throwIfAborted();
    throw new Error(NO_ANSWER);
  }
}

async function answerOf(response, signal) {
  const answer = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && answer) return answer;
  const message = answer?.error ?? `pagewatch could not answer (HTTP ${response.status}). Try again in a moment.`;
  const { errorCode: code, pageText } = answer ?? {};
  throw Object.assign(new Error(message), { status: response.status, code, pageText });
}

/** The key stays in its box until the server has accepted it, so that a slip can be mended. */
function askForKey(refused) {
  const form = document.getElementById("sign-in");
  const { key, remember } = form.elements;
  form.querySelector("[role=alert]").textContent = refused ? "That key was not accepted. Check it and try again." : "";
  form.hidden = false;
  key.focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      // The whole link that `pagewatch serve` prints will do too.
      keepKey(unquoted(key.value).replace(/^.*#key=/, ""), remember.checked);
      form.hidden = true;
      resolve();
    };
  });
}
