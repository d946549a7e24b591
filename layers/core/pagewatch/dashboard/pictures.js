// @ts-check
// A change in how something looks: its two pictures, side by side or under a slider, with a box on each part.

import { plainWords } from "./messages.js";
import { button, fill, h, notice } from "./ui.js";
import { moment, timeOf } from "./wording.js";

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box In the picture's own pixels.
 * @typedef {{summary: string, box: Box, before_box?: Box}} Part
 * @typedef {{version: string, content_type: string, width: number, height: number, body_base64: string}} Picture
 * @typedef {{before?: Picture, after?: Picture, visual: Part[]}} Pictures
 * @typedef {(part: Part) => Promise<unknown>} Dismiss
 */

const GONE = "The pictures of this change are no longer kept.";
/** A part is enlarged until it takes this share of its frame's width, but never beyond its own size. */
const PART_SHARE = 0.75;
const SMALLEST_WIDTH = 160;
let viewers = 0;

/** @param {string} base64 */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/**
 * @param {{content_type: string, body_base64: string}} picture
 * @param {string} alt
 * @returns {HTMLImageElement}
 */
export function imageOf({ content_type: type, body_base64: base64 }, alt) {
  const src = URL.createObjectURL(new Blob([bytesOf(base64)], { type }));
  return h("img", { src, alt, onload: () => URL.revokeObjectURL(src) });
}

/**
 * The parts are named even if their pictures cannot be had.
 * @param {() => Promise<Pictures>} load
 * @param {Part[]} parts
 * @param {Dismiss} [dismiss] Makes one part quiet.
 */
export function picturesView(load, parts, dismiss = undefined) {
  const node = h("section.pictures.stack", { "aria-label": "How it looks" });
  async function draw() {
    node.ariaBusy = "true";
    try {
      const pictures = await load();
      new Viewer(node, { ...pictures, visual: pictures.visual.length ? pictures.visual : parts }, dismiss).start();
    } catch (/** @type {any} */ error) {
      const why = error.status === 404 ? GONE : [plainWords(error.message), " ", button("Try again", draw, "link")];
      const lines = parts.map(({ summary }) => h("li", { dir: "auto" }, summary));
      fill(node, h("ol.changed-parts", lines), notice("idle", why));
    }
    node.ariaBusy = null;
  }
  draw();
  return node;
}

/** One picture, in a frame that scrolls. */
class Frame {
  /** Where this frame last put itself, so that only a scroll by the user moves the other one. */
  placed = { left: 0, top: 0 };

  /**
   * @param {string} label
   * @param {Picture} picture
   * @param {(Box | undefined)[]} boxes One for each part.
   * @param {(index: number) => void} onChoose
   */
  constructor(label, picture, boxes, onChoose) {
    this.picture = picture;
    this.marks = boxes.map((box, index) => box && this.#mark(box, index, onChoose));
    this.sheet = h("div.sheet", imageOf(picture, `${label} the change`), this.marks);
    this.sheet.style.aspectRatio = `${picture.width} / ${picture.height}`;
    this.window = h("div.window", { tabindex: 0, role: "group", "aria-label": label }, this.sheet);
    const time = h("span.time", `, ${moment(timeOf(picture.version))}`);
    this.node = h("figure", h("figcaption.hint.clip", label, time), this.window);
  }

  /**
   * @param {Box} box
   * @param {number} index
   * @param {(index: number) => void} onChoose
   * @returns {HTMLElement}
   */
  #mark(box, index, onChoose) {
    const { width, height } = this.picture;
    const mark = h(
      "div.mark",
      { "aria-hidden": "true" },
      h("span", { onclick: () => onChoose(index) }, `${index + 1}`),
    );
    const shares = { left: box.x / width, top: box.y / height, width: box.width / width, height: box.height / height };
    for (const [name, share] of Object.entries(shares)) mark.style.setProperty(name, `${100 * share}%`);
    mark.classList.toggle("at-top", box.y === 0);
    return mark;
  }

  /**
   * Puts the box in the middle or, if it is too tall for that, its top in sight.
   * @param {Box} box
   */
  centre({ x, y, width, height }) {
    const { clientWidth, clientHeight } = this.window;
    const scale = this.sheet.offsetWidth / this.picture.width;
    const above = Math.max((clientHeight - height * scale) / 2, clientHeight / 10);
    this.scrollTo((x + width / 2) * scale - clientWidth / 2, y * scale - above);
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  scrollTo(left, top) {
    this.window.scrollTo(left, top);
    this.placed = { left: this.window.scrollLeft, top: this.window.scrollTop };
  }
}

class Viewer {
  #at = 0;
  /** How far below the same place in the first picture it is in the second, in the screen's pixels. */
  #shift = 0;
  #status = h("span.hint", { role: "status" });
  #slider = h("input", { type: "range", "aria-label": "Before or after", hidden: true });
  #closer = h("input", { type: "checkbox", checked: true, onchange: () => this.#show(this.#at) });

  /**
   * @param {HTMLElement} node
   * @param {Pictures} pictures
   * @param {Dismiss} [dismiss]
   */
  constructor(node, { before, after, visual }, dismiss) {
    this.node = node;
    this.parts = visual;
    this.dismiss = dismiss;
    const choose = (/** @type {number} */ index) => this.#show(index);
    const [old, now] = [visual.map((part) => part.before_box), visual.map((part) => part.box)];
    this.before = before && new Frame("Before", before, old, choose);
    this.after = after && new Frame("After", after, now, choose);
    this.frames = [this.before ?? [], this.after ?? []].flat();
    this.stage = h(
      "div.frames",
      this.frames.map((frame) => frame.node),
    );
    /** @type {HTMLElement[]} */
    this.lines = visual.map(({ summary }, index) =>
      h("button.link", { type: "button", dir: "auto", onclick: () => this.#reveal(index) }, summary),
    );
  }

  start() {
    const { before, after, parts, dismiss } = this;
    const marks = h("input", { type: "checkbox", checked: true, onchange: () => this.stage.classList.toggle("bare") });
    const options = parts.length > 0 && [h("label.tick", marks, "Boxes"), h("label.tick", this.#closer, "Zoom in")];
    this.stage.append(this.#dividingLine());
    this.#slider.oninput = () => this.#divide(this.#slider.valueAsNumber);
    this.#divide(50);
    const jumps = parts.length > 1 && [this.#jump("Previous part", -1), this.#jump("Next part", 1)];
    const quieten = dismiss && button("Not a change here", () => dismiss(parts[this.#at]), "quiet");
    const lines = this.lines.map((line) => h("li", line));
    fill(
      this.node,
      h("div.actions", before && after && this.#modes(), options),
      this.stage,
      this.#slider,
      parts.length > 0 && h("div.stack.which", this.#status, h("div.actions", jumps, quieten)),
      parts.length > 1 &&
        h("details.all-parts", h("summary", `All ${parts.length} parts`), h("ol.changed-parts", lines)),
    );
    if (before && after) {
      before.window.onscroll = () => this.#follow(before, after, this.#shift);
      after.window.onscroll = () => this.#follow(after, before, -this.#shift);
    }
    // It is first drawn when it has a width, and again when a phone is turned.
    let width = 0;
    new ResizeObserver(() => {
      if (this.stage.offsetWidth === width) return;
      width = this.stage.offsetWidth;
      if (width) requestAnimationFrame(() => this.#show(this.#at));
    }).observe(this.stage);
    this.#show(0);
  }

  #modes() {
    const name = `pictures-${++viewers}`;
    const choice = (/** @type {string} */ label, /** @type {boolean} */ isOverlaid) => {
      const onchange = () => {
        this.#slider.hidden = !this.stage.classList.toggle("overlaid", isOverlaid);
        this.#show(this.#at);
      };
      return h("label", h("input", { type: "radio", name, checked: !isOverlaid, onchange }), label);
    };
    const choices = [choice("Side by side", false), choice("Slider", true)];
    return h("div.segments", { role: "radiogroup", "aria-label": "View" }, choices);
  }

  /** The line between the pictures follows the slider, and can be dragged too. */
  #dividingLine() {
    const line = h("div.divide");
    line.onpointerdown = (/** @type {PointerEvent} */ event) => {
      event.preventDefault();
      line.setPointerCapture(event.pointerId);
    };
    line.onpointermove = (/** @type {PointerEvent} */ event) => {
      if (!line.hasPointerCapture(event.pointerId)) return;
      const { left, width } = this.stage.getBoundingClientRect();
      this.#divide((100 * (event.clientX - left)) / width);
    };
    return line;
  }

  /**
   * @param {string} label
   * @param {number} step
   */
  #jump = (label, step) => button(label, () => this.#reveal((this.#at + step + this.parts.length) % this.parts.length));

  /** @param {number} index */
  #reveal(index) {
    this.#show(index);
    this.stage.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} index */
  #show(index) {
    const { before, after, frames, parts } = this;
    const part = parts[index];
    this.#at = index;
    const { window: frame, picture } = frames[frames.length - 1];
    const largest = Math.max(picture.width, SMALLEST_WIDTH);
    const isCloser = part && this.#closer.checked;
    const wanted = isCloser ? (PART_SHARE * frame.clientWidth) / this.#widthShare(part) : 0;
    this.stage.style.setProperty("--sheet", `min(${largest}px, max(100%, ${Math.round(wanted)}px))`);
    if (!part) return;
    for (const { marks } of frames)
      for (const [at, mark] of marks.entries()) mark?.classList.toggle("current", at === index);
    for (const [at, line] of this.lines.entries()) line.ariaCurrent = at === index ? "true" : null;
    fill(this.#status, parts.length > 1 && `${index + 1} of ${parts.length}: `, h("bdi", part.summary));
    after?.centre(part.box);
    before?.centre(part.before_box ?? part.box);
    this.#shift = before && after ? after.placed.top - before.placed.top : 0;
    this.#divideAt(frames[frames.length - 1].marks[index]);
  }

  /**
   * How much of its picture's width the part takes, on the side where it takes more.
   * @param {Part} part
   */
  #widthShare({ box, before_box: old }) {
    const { before, after } = this;
    return Math.max(
      after ? box.width / after.picture.width : 0,
      before ? (old ?? box).width / before.picture.width : 0,
    );
  }

  /** @param {HTMLElement | undefined} mark */
  #divideAt(mark) {
    const [part, stage] = [mark?.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    if (part?.width) this.#divide((100 * (part.left + part.width / 2 - stage.left)) / stage.width);
  }

  /** @param {number} percent */
  #divide(percent) {
    const slider = this.#slider;
    slider.value = percent;
    this.stage.style.setProperty("--divide", `${slider.value}%`);
    slider.ariaValueText = `${slider.value}% before`;
  }

  /**
   * @param {Frame} moved
   * @param {Frame} other
   * @param {number} shift
   */
  #follow(moved, other, shift) {
    const { scrollLeft: left, scrollTop: top } = moved.window;
    if (left === moved.placed.left && top === moved.placed.top) return;
    moved.placed = { left, top };
    other.scrollTo(left, top + shift);
  }
}
