// "Ignore this": offers to ignore a value, its line or its part of the page, and says what else each would hide.

import { assist } from "./api.js";
import { plainEdit } from "./diff.js";
import { linePatterns, patternWords, piecesOf, setIgnored, valuePatterns } from "./ignore-rules.js";
import { MarkdownLine } from "./markdown.js";
import { plainWords } from "./messages.js";
import { dialog, fill, h, markStale, notice, toast } from "./ui.js";
import { count, shortened } from "./wording.js";

const LONGEST_PATTERN = 2000;
const PART_NAMES = ["This part of the page", "A larger part around it", "A still larger part"];
const BY_POSITION =
  "This part is known only by its place, so something else could be hidden if the page is rearranged.";
const WHOLE_SITE = "This applies to every page of the site, though it was tried only on this one.";

/** `event` is `{job_id, before, after, isSite}`, and `line` a row of its diff. `refresh` is called after a change. */
export async function offerToIgnore(event, line, refresh) {
  const pieces = line.spans && piecesOf(line);
  const changes = pieces ? pieces.filter((piece) => piece.same === undefined) : [];
  const boxes = changes.map((_, index) => h("input", { type: "checkbox", checked: index === 0, onchange: retry }));
  const ticked = () => changes.filter((_, index) => boxes[index].checked);
  const [choices, effect] = [h("div.choices.stacked", { role: "radiogroup" }), h("div.stack", { role: "status" })];
  const ticks = boxes.map((box, index) => h("label.tick", box, h("span", plainEdit(changes[index]))));
  const values = changes.length > 1 && h("fieldset", h("legend", "Which values?"), ticks);
  let options = await optionsFor(event, line, pieces, ticked());
  const harmless = options.filter((option) => !option.other_count);
  let [chosen, turns] = [harmless.find((option) => option.lasts) ?? harmless[0] ?? options[0], 0];
  if (!chosen) throw new Error("This line is ignored already, or was read under other settings.");

  async function retry() {
    const turn = ++turns;
    chosen = null;
    markStale(choices, true);
    const found = await optionsFor(event, line, pieces, ticked()).catch((error) => plainWords(error.message));
    if (turn !== turns) return;
    markStale(choices, false);
    if (!Array.isArray(found)) return fill(effect, notice("warn", found));
    options = found;
    chosen = found.find((option) => option.isValue);
    drawChoices();
  }

  function drawChoices() {
    const choice = (option) => {
      const onchange = () => {
        chosen = option;
        drawEffect();
      };
      const radio = h("input", { type: "radio", name: "reach", checked: option === chosen, onchange });
      return h("label", radio, h("b", option.name), h("span", { dir: "auto" }, option.words));
    };
    fill(choices, options.map(choice));
    drawEffect();
  }

  function drawEffect() {
    if (values) values.hidden = Boolean(chosen) && !chosen.isValue;
    fill(effect, chosen && effectView(chosen));
  }

  async function work() {
    if (!chosen) throw new Error("Choose what to ignore, and wait until it has been tried on the page.");
    const added = await setIgnored(event.job_id, chosen.rule, true);
    toast("Ignored from now on.", "good", () => setIgnored(event.job_id, added, false).then(() => refresh()));
    await refresh();
  }

  drawChoices();
  const subject = h("p.subject", { dir: "auto" }, new MarkdownLine(shortened(line.now ?? line.was, 300)).draw());
  const content = [subject, choices, values, effect, event.isSite && notice("idle", WHOLE_SITE)];
  const node = dialog("Ignore this from now on", content, { label: "Ignore", work });
  node.querySelector(":checked").focus();
}

/** Returns the ways of ignoring the line that would have kept it quiet. One that `lasts` covers its next change too. */
async function optionsFor({ job_id: jobId, before, after, isSite }, { was, now }, pieces, values) {
  const whole = linePatterns({ was, now }, pieces);
  const ofValues = values.length ? valuePatterns(pieces, values) : [];
  const byPattern = [
    {
      name: values.length > 1 ? "These values" : "This value",
      words: ofValues.map((pattern) => `“${patternWords(pattern)}”`).join(", "),
      rule: { patterns: ofValues },
      lasts: !ofValues.some((pattern) => patternWords(pattern).includes(" or ")),
      isValue: true,
    },
    {
      name: "This line",
      words: whole.start
        ? `Any line that starts with “${whole.start}”`
        : "Only these very words. Other words in their place will alert.",
      rule: { patterns: whole.patterns },
      lasts: Boolean(whole.start),
    },
  ].filter(({ rule }) => rule.patterns.length && rule.patterns.every(({ length }) => length <= LONGEST_PATTERN));
  const patterns = byPattern.map(({ rule }) => rule.patterns);
  const effects = await assist("try_ignoring", { job_id: jobId, before, after, was, now, patterns });
  // On a site's other pages, something else would stand in the same place.
  const parts = effects.parts.filter((effect) => !(isSite && effect.by_position));
  const byPart = parts.map((effect, index) => ({
    ...effect,
    name: PART_NAMES[index],
    words: `Whatever stands there, which is now ${count(effect.other_count + 1, "line")}`,
    rule: { selectors: [effect.selector] },
    lasts: !effect.by_position,
  }));
  const tried = byPattern.map((option, index) => ({ ...option, ...effects.patterns[index] }));
  return [...tried, ...byPart].filter((option) => option.covers_line);
}

function effectView({ others, other_count: total, by_position: isByPosition }) {
  const lines = others.map((line) => h("li", { dir: "auto" }, new MarkdownLine(line).draw()));
  const rest = total > others.length && h("li", `and ${total - others.length} more`);
  return [
    total
      ? notice("warn", h("b", `This would also hide changes in ${count(total, "other line")}:`), h("ul", lines, rest))
      : h("p.hint", "Nothing else on the page would be hidden."),
    isByPosition && notice("warn", BY_POSITION),
  ];
}
