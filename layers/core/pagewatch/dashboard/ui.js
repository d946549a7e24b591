// The parts that every view is made of. A string always becomes a text node, never markup.

import { NO_ANSWER } from "./api.js";
import { plainWords } from "./messages.js";
import { ago, count, healthOf, moment } from "./wording.js";

const REFRESH_MS = 30_000;

/** `h("p.hint", {title: "…"}, "text", node)`. Attributes are optional; empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  if (classes.length) node.classList.add(...classes);
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export const fromTemplate = (id) => document.importNode(document.getElementById(id).content.firstElementChild, true);
export const link = (href, label, style) => h("a", { href, class: style }, label);
export const notice = (tone, ...content) => h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, content);
export const empty = (title, text, ...ways) => h("div.empty", title, h("p", text), h("div.actions", ways));
export const badge = (tone, label) => h(`span.badge.${tone}`, label);
export const healthBadge = (job) => badge(healthOf(job).tone, healthOf(job).label);
export const tagLink = (tag) => link(`#/jobs?${new URLSearchParams({ tag })}`, tag, "tag");
export const when = (at) => h("time.ago", { datetime: new Date(at).toISOString(), title: moment(at) }, ago(at));

/** A link to another site, which learns nothing of the dashboard. Only a web address becomes a link. */
export function outsideLink(url, label, style) {
  if (!/^https?:\/\//i.test(url)) return h("u", { title: url, class: style }, label);
  const href = url.replace("//***@", "//");
  return h("a", { href, title: url, class: style, target: "_blank", rel: "noopener noreferrer" }, label);
}

/** Loads one of the dashboard's modules. A browser reports a server that is down as a TypeError in its own words. */
export const loadModule = (name) =>
  import(`./${name}.js`).catch((error) => Promise.reject(error instanceof TypeError ? new Error(NO_ANSWER) : error));

/** Throws an error that names the control at fault. */
export function refuse(control, message) {
  throw Object.assign(new Error(message), { control });
}

export function button(label, work, style) {
  const node = h("button", { type: "button", class: style, onclick: () => act(node, work) }, label);
  return node;
}

/** Marks a control that changes or fetches something, so that a viewer is not offered it. */
export function forEditors(control) {
  control.dataset.needs = "editor";
  return control;
}

/** Runs a control's work once at a time. The control is not disabled meanwhile, as that would drop the focus. */
export async function act(control, work, report = (error) => toast(plainWords(error.message), "bad")) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  const keepFocus = focusKeeper();
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") report(error);
  } finally {
    control.ariaBusy = null;
    keepFocus();
  }
}

/**
 * Notes where the focus is. If that control has gone when the returned function is called, the focus goes to the
 * nearest part around it that is left, or to the control in that part that has `data-takes-focus`.
 */
function focusKeeper() {
  const around = [];
  for (let node = document.activeElement; node && node !== document.body; node = node.parentElement) around.push(node);
  return () => {
    if (document.activeElement !== document.body && document.activeElement?.checkVisibility()) return;
    const left = around.find((node) => node.checkVisibility());
    const heir = [...(left?.querySelectorAll("[data-takes-focus]") ?? [])].find((node) => node.checkVisibility()) ?? left;
    if (heir?.tabIndex < 0) heir.tabIndex = -1;
    heir?.focus({ preventScroll: true });
  };
}

/** Marks a part that is about to be replaced. It takes no input, which would act on what is no longer meant. */
export function markStale(node, isStale) {
  node.inert = isStale;
  node.ariaBusy = isStale ? "true" : null;
}

/**
 * The style sheet says how long a message stays.
 * @param {string} text
 * @param {string} [tone]
 * @param {() => Promise<unknown>} [undo] Gives the message a button. If there was nothing to undo, it returns why.
 */
export function toast(text, tone = "good", undo = undefined) {
  const undoButton = undo && button("Undo", () => undo().then(sayUndone), "link");
  const node = h(`p.${tone}`, { onanimationend: () => node.remove() }, text, undoButton);
  fill(document.getElementById("toast"), node);
}

const sayUndone = (instead) => toast(typeof instead === "string" ? instead : "Undone.");

/**
 * Opens a modal dialog and returns it. With `confirm: {label, work, style}` it asks a question. It stays open to show
 * an error from the work, which is given a signal that ends when the dialog is closed.
 */
export function dialog(title, content, confirm) {
  const problem = notice("bad");
  const keepFocus = focusKeeper();
  const closing = new AbortController();
  const yes = confirm && h("button", { class: confirm.style ?? "primary" }, confirm.label);
  const no = button(confirm ? "Cancel" : "Done", () => node.close());
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    const work = async () => {
      await confirm.work(closing.signal);
      node.close();
    };
    if (confirm) act(yes, work, (error) => fill(problem, plainWords(error.message)));
  };
  const onclose = () => {
    closing.abort();
    node.remove();
    keepFocus();
  };
  const form = h("form.stack", { onsubmit }, h("h2", title), content, problem, h("div.actions", no, yes));
  const node = h("dialog.card", { "aria-label": title, onclose }, form);
  document.body.append(node);
  node.showModal();
  return node;
}

/** Draws a long list a part at a time, so that a huge page or diff cannot freeze the tab. Returns the button. */
export function inParts(parent, items, draw, size = 200) {
  const linesIn = (item) => item.table?.length ?? 1;
  let [next, linesLeft] = [0, items.reduce((sum, item) => sum + linesIn(item), 0)];
  const more = h("button.link.more", { type: "button", onclick: extend });
  function extend() {
    for (const end = Math.max(linesLeft - size, 0); linesLeft > end; next++) {
      parent.append(draw(items[next]));
      linesLeft -= linesIn(items[next]);
    }
    more.textContent = `Show more (${count(linesLeft, "line")} left)`;
    more.hidden = !linesLeft;
  }
  extend();
  return more;
}

/** Makes `parent` show `items`, redrawing only those that changed, so that focus and open details stay as they are. */
export function reconcile(parent, items, draw, stateOf = (item) => item) {
  const drawn = new Map([...parent.children].map((node) => [node.state, node]));
  const nodes = items.map((item, index) => {
    const state = JSON.stringify(stateOf(item));
    return drawn.get(state) ?? Object.assign(draw(item, index), { state, key: item.id });
  });
  const wanted = new Set(nodes);
  const focused = [...drawn.values()].find((node) => node.contains(document.activeElement));
  const focusedAt = [...parent.children].indexOf(focused);
  for (const node of drawn.values()) if (!wanted.has(node)) node.remove();
  nodes.forEach((node, index) => parent.children[index] === node || parent.insertBefore(node, parent.children[index]));
  if (focused && !focused.isConnected) {
    const successor = nodes.find((node) => node.key === focused.key) ?? nodes[focusedAt] ?? nodes.at(-1);
    successor?.querySelector("a, summary, button")?.focus({ preventScroll: true });
  }
}

/** Calls `refresh` now and then while the view is in sight and at rest. While that fails, the page says how old it is. */
export function keepFresh(signal, refresh) {
  if (signal.aborted) return;
  const stale = document.getElementById("stale");
  let [freshAt, isRunning] = [Date.now(), false];
  const renew = async () => {
    isRunning = true;
    try {
      await refresh();
      freshAt = Date.now();
      fill(stale);
    } catch (error) {
      if (error.name === "AbortError" || signal.aborted) return;
      const why = error.status === 404 ? "The page has been deleted." : plainWords(error.message);
      const words = `This is as it was on ${moment(freshAt)}. ${why} `;
      reconcile(stale, [words], () => notice("warn", words, button("Try again", renew, "link")));
    } finally {
      isRunning = false;
    }
  };
  const tick = () => {
    // A new request would end one that hangs before it could fail.
    if (isRunning || document.hidden || document.querySelector("[aria-busy]")) return;
    for (const node of document.querySelectorAll("time.ago")) node.textContent = ago(new Date(node.dateTime));
    renew();
  };
  const timer = setInterval(tick, REFRESH_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    fill(stale);
  });
  document.addEventListener("visibilitychange", tick, { signal });
  addEventListener("online", tick, { signal });
}

/** Returns a function that gives a new signal and ends the one before, so that only the last answer counts. */
export function latestOnly(signal) {
  let turn = new AbortController();
  return () => {
    turn.abort();
    turn = new AbortController();
    return AbortSignal.any([signal, turn.signal]);
  };
}
