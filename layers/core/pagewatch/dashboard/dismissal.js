// "Not a change": teaches a job that the places of a change, or of one edit, do not matter, and takes that back.

import { assist, watch } from "./api.js";
import { isChange } from "./diff.js";
import { act, button, h, notice, reconcile, toast } from "./ui.js";
import { count, listed } from "./wording.js";

const LABEL = "Not a change";
const THE_REST = "The rest of the page still alerts.";
const EVEN_THERE = "So does an amount of money, a document or a state such as “Sold out”, even there.";
const WHOLE_SITE = "This applies to every page of the site.";
const NO_PLACE = "Nothing was learnt from this edit. It is quiet already, or there is no place to know it by.";
const NO_PART = "Nothing was learnt. This is so much of what is watched that it always alerts.";
const NOTHING_LEFT = "Nothing was learnt, as this is all that is watched on the page.";
const QUIET_ALREADY = "There was nothing to undo: this is quiet already.";
const ALERTS_ALREADY = "There was nothing to undo: this alerts already.";

/** Tells each change on the screen what its job has learnt by now. */
export function showLearnt(job) {
  for (const node of document.querySelectorAll(".dismissal")) node.dismissal.show(job);
}

const currentJob = async (jobId) => (await watch("get", { job_id: jobId })).jobs[0];
const isAmong = (places, { id }) => places.some((place) => place.id === id);

/** Takes back those of the places that are still learnt, and returns them. */
export async function undoPlaces(jobId, places) {
  let job = await currentJob(jobId);
  const learnt = places.filter((place) => isAmong(job.dismissed ?? [], place));
  if (learnt.length) [job] = (await watch("dismiss", { job_id: jobId, places: idsOf(learnt), undo: true })).jobs;
  showLearnt(job);
  return learnt;
}

/** Puts back those of the places that are missing, even once their change has expired, and returns them. */
export async function restorePlaces(jobId, places) {
  const { dismissed = [] } = await currentJob(jobId);
  const missing = places.filter((place) => !isAmong(dismissed, place));
  if (!missing.length) return [];
  showLearnt((await watch("update", { job_id: jobId, dismissed: [...dismissed, ...missing] })).jobs[0]);
  return missing;
}

/** Takes back learnt places, and says so in a message that can put them back. */
export async function alertAgain(jobId, places, refresh) {
  await undoPlaces(jobId, places);
  const restore = async () => {
    const restored = await restorePlaces(jobId, places);
    await refresh();
    return restored.length ? undefined : QUIET_ALREADY;
  };
  toast(`This will alert from now on: ${inWords(places)}.`, "good", restore);
  await refresh();
}

/** An amount of money, a link to a document or a state alerts wherever it stands. */
export const hasLearnableEdit = ({ rows, visual }) =>
  Boolean(visual) || (rows?.some((row) => isChange(row) && !row.always_news) ?? true);
const holds = (outer, { x, y, width, height }) =>
  x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
const idsOf = (places) => places.map(({ id }) => id);
const inWords = (places) => listed(places.map(({ description }) => description.replace(/^The/, "the")));
const item = ({ description }, ...more) => h("li", h("span", { dir: "auto" }, description), ...more);

/** The controls of one change: `node` is for the whole of it, and `rowButton` makes one for a row of its diff. */
export class Dismissal {
  #event;
  #refresh;
  #learnt = [];
  /** The change's places and their rows. Finding them reads both versions, so it waits until they are needed. */
  #found = null;
  #note = null;
  /** The places that the question is about, while it is open. */
  #proposed = null;
  #rowButtons = new Map();
  #words = h("div", { role: "status" });
  #whole = button(LABEL, () => this.#dismiss());
  #undo = button("Undo", () => this.#takeBack(this.#own));
  #keep = button("Keep alerting", () => this.#decline());

  /** With `asks`, it starts as a question that says what would be learnt. */
  constructor(event, { job, refresh, asks }) {
    [this.#event, this.#refresh] = [event, refresh];
    this.node = h("div.dismissal", this.#words, h("div.actions", this.#whole, this.#undo, this.#keep));
    this.node.dismissal = this;
    this.#draw();
    const start = async () => {
      this.#learnt = (await job()).dismissed ?? [];
      if (asks && !this.#own.length) await this.#ask();
      else if (this.#own.length) await this.#find().catch(() => {}); // What was learnt outlasts the versions.
      this.#draw();
    };
    act(this.#whole, start);
  }

  show(job) {
    if (job.id !== this.#event.job_id) return;
    const hadLearnt = this.#own.length > 0;
    this.#learnt = job.dismissed ?? [];
    if (hadLearnt && !this.#own.length) this.#note = null;
    this.#draw();
  }

  rowButton(row) {
    const node = button(LABEL, () => this.#toggle(row.position));
    this.#rowButtons.set(row.position, node);
    this.#label(node, row.position);
    return node;
  }

  /** The places that were learnt from this very change. */
  get #own() {
    return this.#learnt.filter((place) => place.event_id === this.#event.id);
  }

  #isLearnt = (place) => this.#learnt.some(({ id }) => id === place.id);
  #placesOf = (position) => this.#found?.places.filter(({ rows }) => rows.includes(position)) ?? [];
  #areLearnt = (places) => places.length > 0 && places.every(this.#isLearnt);
  #request = (fields) => watch("dismiss", { job_id: this.#event.job_id, event_id: this.#event.id, ...fields });

  async #find() {
    this.#found ??= await assist("places", { job_id: this.#event.job_id, event_id: this.#event.id });
  }

  async #ask() {
    const { places, note } = (await this.#request({ dry_run: true })).dismissal;
    this.#proposed = places.length ? places : null;
    this.#note = places.length ? note : `Nothing can be learnt. ${note}`;
  }

  #stopAsking() {
    if (this.#proposed) history.replaceState(null, "", location.hash.replace(/\?.*/, ""));
    this.#proposed = null;
  }

  #decline() {
    this.#stopAsking();
    this.#note = null;
    this.#draw();
  }

  async #dismiss(places) {
    const [{ jobs, dismissal }] = await Promise.all([this.#request({ places }), this.#find()]);
    this.#stopAsking();
    this.#learnt = jobs[0].dismissed ?? [];
    const outcome = dismissal.places.length ? "This had been learnt from another change." : "Nothing was learnt.";
    this.#note = [!this.#own.length && outcome, dismissal.note].filter(Boolean).join(" ");
    showLearnt(jobs[0]);
    await this.#refresh();
  }

  async #takeBack(places) {
    const undone = await undoPlaces(this.#event.job_id, places);
    toast(undone.length ? `Undone. This alerts again: ${inWords(undone)}.` : ALERTS_ALREADY);
    await this.#refresh();
  }

  async #toggle(position) {
    if (this.#areLearnt(this.#placesOf(position))) return this.#takeBack(this.#placesOf(position));
    await this.#find();
    const places = this.#placesOf(position);
    if (!places.length) return toast(NO_PLACE, "bad");
    await this.#dismiss(idsOf(places)).catch((error) => {
      throw error.code === "place_not_found" ? new Error(NOTHING_LEFT) : error;
    });
    this.#sayQuiet(places);
  }

  /** For one part that looks different. A part that stands for several alike takes in those inside its box. */
  async dismissPart({ summary, box }) {
    const looks = (await this.#request({ dry_run: true })).dismissal.places.filter((place) => place.box);
    const inside = looks.filter((place) => holds(box, place.box));
    const named = inside.filter(({ sample }) => sample === summary);
    const places = named.length ? named : inside;
    if (!places.length) return toast(NO_PART, "bad");
    await this.#dismiss(idsOf(places));
    this.#sayQuiet(places);
  }

  #sayQuiet(places) {
    const takeBack = async () => {
      const undone = await undoPlaces(this.#event.job_id, places);
      await this.#refresh();
      return undone.length ? undefined : ALERTS_ALREADY;
    };
    toast(`Quiet from now on: ${inWords(places)}. ${THE_REST}`, "good", takeBack);
  }

  #label(node, position) {
    node.textContent = this.#areLearnt(this.#placesOf(position)) ? "Undo" : LABEL;
  }

  #draw() {
    const [own, focused] = [this.#own, this.node.contains(document.activeElement) && document.activeElement];
    const left = this.#found?.places.filter((place) => !this.#isLearnt(place)) ?? [];
    const pressed = [...this.#rowButtons.values()].find((node) => node.ariaBusy);
    const top = pressed?.getBoundingClientRect().top;
    reconcile(this.#words, [[own, left.length, this.#note, this.#proposed]], () => this.#wordsView(own, left));
    this.#whole.hidden = own.length ? !left.length : !hasLearnableEdit(this.#event);
    this.#whole.classList.toggle("primary", Boolean(this.#proposed));
    this.#undo.hidden = !own.length;
    this.#keep.hidden = !this.#proposed;
    for (const [position, node] of this.#rowButtons) this.#label(node, position);
    // Otherwise the words above would push another edit's button under the pointer.
    if (pressed) scrollBy(0, pressed.getBoundingClientRect().top - top);
    if (focused?.hidden) (own.length ? this.#undo : this.#whole).focus({ preventScroll: true });
  }

  #wordsView(own, left) {
    const { pages, repeats, note: offer } = this.#event;
    const isInText = (this.#proposed ?? own).some(({ kind, box }) => kind !== "look" && !box);
    const reach = [pages && WHOLE_SITE, THE_REST, this.#note || (isInText && EVEN_THERE)].filter(Boolean).join(" ");
    if (this.#proposed) {
      const places = this.#proposed.map((place) => item(place, h("small", { dir: "auto" }, place.sample)));
      return notice("idle", h("b", "Is this not a change? Then this will be quiet:"), h("ul", places), h("p", reach));
    }
    if (own.length) {
      const others = left.length > 0 && `This change has ${count(left.length, "other place")} that can alert. `;
      const places = own.map((place) => item(place));
      return notice("good", h("b", "Quiet from now on:"), h("ul", places), h("p", others, reach));
    }
    return this.#note || repeats ? notice("idle", this.#note || offer) : h("span");
  }
}
