// A job's events, under a chart of its numeric fields if it has any.

import { assist } from "./api.js";
import { showLearnt } from "./dismissal.js";
import { eventView } from "./event.js";
import { empty, h, link, loadModule, notice, reconcile } from "./ui.js";
import { aboutType } from "./wording.js";

const OPEN_AT_FIRST = 3;
const EXPIRED = "The event that this link names is no longer kept. These are the ones that are.";

/** With `eventId`, that event is opened and shown, however old it is. A chat message’s link adds `?dismiss`. */
export async function timelineTab(page, { eventId, query }) {
  // An event's id starts with its number, so the ids of a job sort by age.
  while (eventId && page.cursor && page.events.at(-1).id > eventId) await page.loadOlder();
  const opened = new Map();
  const events = h("div.card.flush.events");
  const see = link(`#/jobs/${page.id}/${page.job.site ? "pages" : "content"}`, "See what is watched", "button");
  const nothing = empty(h("h2", "No changes yet"), "Each change will appear here, with what was sent about it.", see);

  const draw = (event, index) => {
    const opensAtFirst = eventId
      ? event.id === eventId
      : index < OPEN_AT_FIRST && aboutType(event).is_sent;
    return eventView(event, {
      job: () => page.job,
      refresh: (changed) => {
        if (changed) page.replace(changed);
        return page.refresh();
      },
      asks: event.id === eventId && query.has("dismiss") && location.hash.includes("?"),
      open: opened.get(event.id) ?? opensAtFirst,
      onToggle: (open) => opened.set(event.id, open),
    });
  };
  page.onChange((job) => {
    reconcile(events, page.events, draw, (event) => [event.id, event.deliveries, event.can_be_dismissed]);
    for (const [index, event] of page.events.entries()) events.children[index].review.show(event);
    showLearnt(job);
    nothing.hidden = page.events.length > 0;
    see.hidden = !(job.last_content_hash || job.site_pages);
  });
  const linked = [...events.children].find((node) => node.key === eventId);
  linked?.classList.add("linked");
  linked?.firstChild.setAttribute("autofocus", "");
  const older = page.olderButton(() => events.lastChild?.firstChild.focus());
  return [eventId && !linked && notice("warn", EXPIRED), await chartOf(page), events, nothing, older];
}

async function chartOf(page) {
  const [place, choice] = [h("div"), {}];
  let [hash, found] = [null, null];
  await page.onChange(async (job) => {
    if (!(job.schema || job.fields || job.prompt) || !job.last_content_hash || job.site) return;
    try {
      if (hash !== job.last_content_hash) found = await assist("series", { job_id: job.id }, page.signal);
      hash = job.last_content_hash;
      const { chartView } = await loadModule("chart");
      const stateOf = () => [found, job.last_check_at];
      reconcile(place, found.series.length ? [found] : [], () => chartView(job, found, choice), stateOf);
    } catch {
      // The timeline can do without its chart until the next refresh.
    }
  });
  return place;
}
