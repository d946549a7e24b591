// The form's address, or its pasted rows: what was read from them, and which of them are watched already.

import { assist } from "./api.js";
import { reasonsView } from "./batch.js";
import { readUrl } from "./settings.js";
import { fill, h, link, notice, refuse } from "./ui.js";
import { count, listed } from "./wording.js";

export const MAX_BATCH = 1000;
const PLACES_SHOWN = 20;

export class Addresses {
  #form;
  #asked = null;
  #reading = null;
  #shown = null;

  constructor(form, { isNew, signal }) {
    this.#form = form;
    Object.assign(this, { isNew, signal });
  }

  /** Returns `{rows, skipped, notes}`. A row is `{settings, watchedBy, repeats}`. Throws an error that names its control. */
  async read() {
    const { several, url, urls } = this.#form.elements;
    const asked = several.checked ? `rows ${urls.value}` : `url ${url.value}`;
    if (asked !== this.#asked) [this.#asked, this.#reading] = [asked, this.#ask()];
    try {
      const found = await this.#reading;
      if (asked === this.#asked) this.#show(found);
      return found;
    } catch (error) {
      if (asked === this.#asked) {
        this.#asked = null;
        this.#show({ rows: [], skipped: [], notes: [] });
      }
      if (error.status === 400) refuse(several.checked ? urls : url, error.message);
      throw error;
    }
  }

  /** The rows to make jobs of. One that is watched already, or repeats another, is left out unless the user wants it. */
  async toCreate() {
    const { several, again, urls } = this.#form.elements;
    const { rows } = await this.read();
    const wanted = rows.filter(({ watchedBy, repeats }) => !(watchedBy || repeats) || !several.checked || again.checked);
    if (!wanted.length) refuse(urls, rows.length ? "All of these are watched already." : "No row has an address.");
    return wanted.map(({ settings }) => settings);
  }

  async #ask() {
    const { several, url, urls } = this.#form.elements;
    const one = !several.checked && readUrl(url);
    const isPasted = several.checked && urls.value.trim();
    const { rows: all, notes } = isPasted
      ? await assist("read_rows", { text: urls.value }, this.signal)
      : { rows: one ? [{ settings: { url: one } }] : [], notes: [] };
    const rows = all.filter((row) => !row.fault);
    for (let at = 0; this.isNew && at < rows.length; at += MAX_BATCH) {
      const batch = rows.slice(at, at + MAX_BATCH);
      const { jobs } = await assist("find_watched", { urls: batch.map((row) => row.settings.url) }, this.signal);
      for (const row of batch) row.watchedBy = jobs[row.settings.url];
    }
    return { rows, skipped: all.filter((row) => row.fault), notes };
  }

  #show(found) {
    // Drawing it again when the box loses the focus would take a link away in the middle of a click.
    if (found === this.#shown) return;
    this.#shown = found;
    const { rows, skipped, notes } = found;
    const isPasted = this.#form.elements.several.checked;
    const repeats = rows.filter((row) => row.repeats);
    const watched = rows.filter((row) => row.watchedBy && !row.repeats);
    const repeated = repeats.map((row) => [placesOf([row]), `the same page as ${row.repeats}`]);
    const leftOut = `${count(repeats.length, "row")} ${repeats.length > 1 ? "repeat" : "repeats"} another, and will be left out.`;
    const reasons = [...Map.groupBy(skipped, (row) => row.fault)].map(([fault, alike]) => [placesOf(alike), fault]);
    const howMany = `${count(watched.length, "page")} ${watched.length > 1 ? "are" : "is"}`;
    const known = isPasted
      ? `${howMany} watched already, and will be left out.`
      : ["You watch this address already. ", link(`#/jobs/${watched[0]?.watchedBy}`, "Open that page")];
    fill(
      this.#form.querySelector("#addresses"),
      isPasted && rows.length > 0 && h("p.hint", `Found ${count(rows.length - repeats.length, "page")}. The preview shows the first.`),
      skipped.length > 0 && notice("warn", `${count(skipped.length, "row")} will be left out.`, reasonsView(reasons)),
      notes.slice(0, 5).map((note) => h("p.hint", note)),
      repeats.length > 0 && notice("warn", leftOut, reasonsView(repeated)),
      watched.length > 0 && notice("warn", known),
    );
    this.#form.querySelector("#again").hidden = !(isPasted && watched.length + repeats.length);
  }
}

function placesOf(rows) {
  const rest = rows.length > PLACES_SHOWN ? [`${rows.length - PLACES_SHOWN} more`] : [];
  const places = listed([...rows.slice(0, PLACES_SHOWN).map((row) => row.place), ...rest]);
  return `${places[0].toUpperCase()}${places.slice(1)}:`;
}
