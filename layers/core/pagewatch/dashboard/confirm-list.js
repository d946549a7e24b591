// @ts-check
// A saved job whose list is in doubt: shows the list, and names it in the job's settings if it is the right one.

import { watch } from "./api.js";
import { dialog, h, link, toast } from "./ui.js";
import { count, shortened } from "./wording.js";

/**
 * @param {string} id
 * @param {() => Promise<unknown>} refresh It is called once the job has changed.
 */
export async function offerToConfirmList(id, refresh) {
  /** @type {{selector: string, count: number, sample: object[], chosen: boolean}[]} */
  const lists = (await watch("preview", { job_id: id })).preview.candidates ?? [];
  const list = lists.find(({ chosen }) => chosen);
  if (!list) throw new Error("This list cannot be named. Choose Edit, and pick an item on the page.");
  const titles = list.sample.map((item) => h("li", { dir: "auto" }, shortened(String(Object.values(item)[0]), 100)));
  const work = async () => {
    await watch("update", { job_id: id, records: list.selector });
    toast("The list is confirmed.");
    await refresh();
  };
  const other = h("p", link(`#/jobs/${id}/edit`, "Choose another list"));
  const content = [h("p", `It has ${count(list.count, "item")}, and starts with:`), h("ul", titles), other];
  dialog("Is this the right list?", content, { label: "Yes, this is the list", work });
}
