// @ts-check
// Saves the changes to a job, without undoing what was changed elsewhere while the form was open.

import { watch } from "./api.js";
import { CONFLICT, merged, same, withoutStepNumbers } from "./merge.js";
import { SETTINGS } from "./wording.js";

/**
 * @typedef {Record<string, any>} Settings As the form reads them, with the whole schedule under `schedule`.
 * @typedef {{revision: number, settings: Settings}} Reading A job's settings at one revision.
 */

/** These make sense only whole, so two edits of one are never joined. */
const INDIVISIBLE = ["steps", "schema", "basic_auth", "schedule"];
const RACES = 3;

export class JobUpdate {
  /** What the user was told had changed elsewhere. Saving again replaces it. */
  #overruled = new Set();

  /**
   * @param {string} id
   * @param {Reading} first What the form was filled with.
   * @param {() => Promise<Reading>} readAgain
   */
  constructor(id, first, readAgain) {
    this.id = id;
    this.first = first;
    this.readAgain = readAgain;
  }

  /**
   * Sends only what was edited, with the revision that it rests on. Returns the answer, or null with nothing to send.
   * @param {Settings} mine
   */
  async save(mine) {
    for (let [latest, races] = [this.first, 0]; ; races++) {
      const { schedule, ...changes } = this.#changes(mine, latest.settings);
      if (!schedule && !Object.keys(changes).length) return null;
      try {
        return await watch("update", { job_id: this.id, revision: latest.revision, ...changes, ...schedule });
      } catch (/** @type {any} */ error) {
        if (error.code !== "stale_revision" || races === RACES) throw error;
        latest = await this.readAgain();
      }
    }
  }

  /** @type {(mine: Settings, theirs: Settings) => Settings} */
  #changes(mine, theirs) {
    const base = this.first.settings;
    const edited = Object.keys({ ...base, ...mine }).filter((name) => !same(base[name], mine[name]));
    const changes = edited.map((name) => {
      if (same(base[name], theirs[name]) || same(mine[name], theirs[name])) return [name, mine[name] ?? null];
      const joined = INDIVISIBLE.includes(name) ? CONFLICT : merged(base[name], mine[name], theirs[name]);
      if (joined !== CONFLICT) return [name, joined ?? null];
      this.#requireOverruled(name, theirs[name]);
      return [name, (name === "steps" ? withoutStepNumbers(mine.steps) : mine[name]) ?? null];
    });
    return Object.fromEntries(changes);
  }

  /** @type {(name: string, theirs: unknown) => void} */
  #requireOverruled(name, theirs) {
    const conflict = JSON.stringify([name, theirs]);
    if (this.#overruled.has(conflict)) return;
    this.#overruled.add(conflict);
    const isShort = ["string", "number"].includes(typeof theirs) && String(theirs).length < 200;
    const now = isShort ? `, to “${SETTINGS[name]?.choices[String(theirs)] ?? theirs}”,` : "";
    const advice = "Nothing was saved. Save again to replace it with yours.";
    throw new Error(`${name}: This was changed elsewhere${now} while you were editing. ${advice}`);
  }
}
