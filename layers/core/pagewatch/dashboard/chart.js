// @ts-check
// A step chart of a numeric field over a job's history. The server reads the numbers, as it does for conditions.

import { fill, h } from "./ui.js";
import { address, amount, day, DAY_MS, moment } from "./wording.js";

/** @import {Job} from "./job-page.js" */
/**
 * @typedef {object} Series
 * @property {string | null} [record]
 * @property {string} field
 * @property {string | null} [currency]
 * @property {string | null} [variant]
 * @property {string} url
 * @property {boolean} is_earlier
 * @property {[at: number, value: number | null, text: string | null][]} points
 */
/** @typedef {Series & {label: string}} LabelledSeries */
/** @typedef {{field: string, record?: string, below?: number, above?: number}} Condition */

const MAX_DOTS = 100;
/** The last value keeps this share of the width, even where it has only just been seen. */
const LAST_STRETCH_PERCENT = 4;
/** @type {Record<string, number>} */
const KEYS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** @param {Series} series */
const nameOf = ({ record, field }) => (record == null ? field : `${record} › ${field}`);

/**
 * The conditions that test a series. None tests values that are no longer read.
 * @param {Job} job
 * @param {Series} series
 */
function conditionsOn(job, { record, field, is_earlier: isEarlier }) {
  /** @type {Condition[]} */
  const conditions = (!isEarlier && job.conditions) || [];
  return conditions.filter((condition) => condition.field === field && (condition.record ?? record) === record);
}

/**
 * @param {Job} job
 * @param {{series: Series[], complete: boolean}} answer
 * @param {{label?: string}} choice Keeps the user's choice of field from one drawing to the next.
 */
export function chartView(job, { series: found, complete }, choice) {
  const all = found.map((series) => ({ ...series, label: labelOf(series, found, job) }));
  const isTested = (/** @type {Series} */ series) => conditionsOn(job, series).length > 0;
  const chosen = () => all.find((series) => series.label === choice.label) ?? all.find(isTested) ?? all[0];
  const draw = () => [plot(job, chosen(), complete), earlierNote(chosen(), all)];
  const figure = h("div", draw());
  const onchange = () => {
    choice.label = menu.value;
    fill(figure, draw());
  };
  const options = all.map((one) => h("option", { value: one.label, selected: one === chosen() }, one.label));
  const menu = all.length > 1 && h("select", { "aria-label": "Field to chart", onchange }, options);
  return h("section.card.chart", { "aria-label": "Chart" }, menu || h("h2", all[0].label), figure);
}

/**
 * A field has a series for each currency, variant and address that it was read in. Its label says which differ.
 * @param {Series} series
 * @param {Series[]} all
 * @param {Job} job
 */
function labelOf(series, all, job) {
  const alike = all.filter((other) => nameOf(other) === nameOf(series));
  const differs = (/** @type {keyof Series} */ name) => alike.some((other) => other[name] !== series[name]);
  const variant = series.variant ?? ((differs("variant") || job.variant) && "no variant chosen");
  const hasOtherUrl = differs("url") || series.url !== job.url;
  const details = [differs("currency") && series.currency, variant, hasOtherUrl && address(series.url)];
  return [nameOf(series), ...details, series.is_earlier && "earlier"].filter(Boolean).join(" · ");
}

/**
 * Says where the rest of a field's history is, since values of another kind cannot share its axis.
 * @param {LabelledSeries} series
 * @param {LabelledSeries[]} all
 */
function earlierNote(series, all) {
  const ended = all.filter((other) => other !== series && nameOf(other) === nameOf(series) && other.is_earlier);
  if (series.is_earlier || !ended.length) return null;
  const lastPoints = ended.map((other) => ({ ...lastOf(figuresOf(other)), label: other.label }));
  const { text, label } = lastPoints.reduce((newest, each) => (each.at > newest.at ? each : newest));
  return h("p.hint.earlier", `Earlier it was ${text}. Choose “${label}” above for those values.`);
}

/**
 * The points that have a value. Every series has one at least.
 * @param {Series} series
 */
const figuresOf = ({ points, currency }) =>
  points.flatMap(([at, value, text]) => (value === null ? [] : [{ at, value, text: text ?? amount(value, currency) }]));

/** @type {<Item>(items: Item[]) => Item} */
const lastOf = (items) => items[items.length - 1];

/**
 * @param {Job} job
 * @param {LabelledSeries} series
 * @param {boolean} isComplete
 */
function plot(job, series, isComplete) {
  const points = series.points.map(([at, value]) => ({ at, value }));
  const known = figuresOf(series);
  const byValue = known.toSorted((a, b) => a.value - b.value);
  const limits = conditionsOn(job, series).flatMap(({ below, above }) =>
    Object.entries({ below, above }).flatMap(([test, value]) => (value == null ? [] : [{ test, value }])),
  );
  const ticks = ticksOver([byValue[0].value, lastOf(byValue).value, ...limits.map(({ value }) => value)]);
  const [start, end] = [points[0].at, Math.max((!series.is_earlier && job.last_check_at) || 0, lastOf(points).at)];
  const x = (/** @type {number} */ at) => ((100 - LAST_STRETCH_PERCENT) * (at - start)) / (end - start || 1);
  const y = (/** @type {number} */ value) => (100 * (lastOf(ticks) - value)) / (lastOf(ticks) - ticks[0]);
  const steps = points.map(({ at, value }, index) => {
    if (value === null) return "";
    const isJoined = index > 0 && points[index - 1].value !== null;
    return `${isJoined ? "L" : "M"}${x(at)} ${y(value)}H${points[index + 1] ? x(points[index + 1].at) : 100}`;
  });
  /** @type {(style: string, value: number) => Node} */
  const rule = (style, value) => h(`svg:line.${style}`, { x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` });
  /** @type {(point: {at: number, value: number}, radius: number) => Node} */
  const dot = ({ at, value }, r) => h("svg:circle", { cx: `${x(at)}%`, cy: `${y(value)}%`, r });
  const now = series.is_earlier
    ? `Was ${lastOf(known).text}`
    : lastOf(points).value === null
      ? "Not shown"
      : lastOf(known).text;
  const range = `Lowest ${byValue[0].text}, highest ${lastOf(byValue).text}${isComplete ? "" : ` since ${day(start)}`}`;
  const [marker, reading] = [h("svg:g.marker"), h("span.reading", { role: "status" })];
  const picture = h(
    "svg:svg.plot",
    { role: "img", tabindex: 0, "aria-label": `${series.label} over time. ${now}. ${range}.` },
    ticks.map((tick) => [rule("grid", tick), h("svg:text.tick", { x: -8, y: `${y(tick)}%`, dy: 4 }, tickText(tick))]),
    limits.map(({ test, value }) => [
      rule("limit", value),
      h("svg:text.limit", { x: 4, y: `${y(value)}%`, dy: -6 }, `Alert ${test} ${amount(value, series.currency)}`),
    ]),
    h("svg:svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, h("svg:path", { d: steps.join("") })),
    known.slice(-MAX_DOTS).map((point) => dot(point, 4)),
    marker,
  );
  const places = known.map(({ at }) => x(at));
  onPointing(picture, places, (index) => {
    fill(marker, dot(known[index], 7));
    reading.textContent = `${known[index].text} on ${moment(known[index].at)}`;
  });
  const date = end - start > 2 * DAY_MS ? day : moment;
  return [
    h("p.figure", h("b", now), " ", h("span.hint", range)),
    picture,
    h("p.axis.hint", h("span", date(start)), h("span", date(end))),
    reading,
  ];
}

/**
 * Calls `show` with the index of the point that a mouse, a finger or the arrow keys reach.
 * @param {SVGElement} picture
 * @param {number[]} places In percent.
 * @param {(index: number) => void} show
 */
function onPointing(picture, places, show) {
  let index = places.length;
  picture.onpointerdown = picture.onpointermove = ({ clientX }) => {
    const { left, width } = (picture.nextElementSibling ?? picture).getBoundingClientRect();
    const distance = (/** @type {number} */ at) => Math.abs(places[at] - (100 * (clientX - left)) / width);
    index = places.reduce((nearest, _, at) => (distance(at) < distance(nearest) ? at : nearest), 0);
    show(index);
  };
  picture.onkeydown = (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    index = Math.min(Math.max(index + KEYS[event.key], 0), places.length - 1);
    show(index);
  };
}

/** @param {number} value */
const tickText = (value) =>
  Math.abs(value) < 1e6
    ? value.toLocaleString(undefined, { maximumSignificantDigits: 10 })
    : value.toLocaleString(undefined, { notation: "compact", maximumSignificantDigits: 4 });

/**
 * Returns round numbers from below the lowest value to above the highest.
 * @param {number[]} values
 */
function ticksOver(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || Math.abs(high) / 2 || 1) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = low === high ? Math.ceil(low / step) - 1 : Math.floor(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 2 }, (_, index) => (first + index) * step);
}
