// A version as it arrived: the screenshot of a rendered page, and the response or a redline to download.

import { assist, watch } from "./api.js";
import { plainWords } from "./messages.js";
import { bytesOf, imageOf } from "./pictures.js";
import { fill, h } from "./ui.js";
import { moment, timeOf } from "./wording.js";

/** Each kind of file, by a word in its content type. */
const EXTENSIONS = {
  spreadsheetml: "xlsx",
  wordprocessingml: "docx",
  presentationml: "pptx",
  "opendocument.text": "odt",
  "opendocument.spreadsheet": "ods",
  html: "html",
  json: "json",
  pdf: "pdf",
  csv: "csv",
  calendar: "ics",
  xml: "xml",
  jpeg: "jpg",
  png: "png",
  gif: "gif",
  webp: "webp",
  avif: "avif",
  text: "txt",
};

export function screenshotsView(jobId, before, after) {
  return h("div.screenshots", screenshotView(jobId, before, "Before"), screenshotView(jobId, after, "After"));
}

export function screenshotView(jobId, version, label) {
  const frame = h("div", { tabindex: 0, "aria-busy": "true" });
  watch("version", { job_id: jobId, version, screenshot: true })
    .then(({ version: { screenshot_base64: base64 } }) => {
      if (!base64) throw new Error("This version was read without a browser, so it has no screenshot.");
      return imageOf({ content_type: "image/jpeg", body_base64: base64 }, `Screenshot: ${label}`);
    })
    .catch((error) => h("p.hint", plainWords(error.message)))
    .then((content) => (fill(frame, content).ariaBusy = null));
  return h("figure", h("figcaption.hint.clip", label, version !== "current" && `, ${moment(timeOf(version))}`), frame);
}

/** A version that is itself a picture. */
export function pictureView(jobId, version) {
  const frame = h("div", { "aria-busy": "true" });
  assist("version_pictures", { job_id: jobId, after: version })
    .then(({ after }) => Object.assign(imageOf(after, "The picture"), { className: "lone-picture" }))
    .catch((error) => h("p.hint", error.status === 404 ? "This picture is damaged or too large to show." : plainWords(error.message)))
    .then((content) => (fill(frame, content).ariaBusy = null));
  return frame;
}

export async function downloadOriginal(jobId, version) {
  const parts = [];
  let answer = {};
  do {
    answer = await watch("version", { job_id: jobId, version, raw: true, cursor: answer.next_cursor });
    parts.push(bytesOf(answer.version.body_base64));
  } while (answer.next_cursor);
  const { url, content_type: type = "", fetched_at: at } = answer.version;
  const extension = Object.entries(EXTENSIONS).find(([word]) => type.includes(word))?.[1] ?? "bin";
  const minute = new Date(at).toISOString().slice(0, 16).replace(/\D/g, "-");
  const download = `${new URL(url).hostname} ${minute}.${extension}`;
  saveFile(parts, download);
}

/** `comparison` names two versions by their ids, and `format` is "html" or "docx". */
export async function downloadRedline(jobId, comparison, format) {
  const { before, after } = comparison;
  const { comparison: file } = await watch("compare", { job_id: jobId, before, after, format });
  saveFile([bytesOf(file.body_base64)], file.file_name);
}

export function saveFile(parts, download) {
  // With its own type, a page's markup could be opened as a document of the dashboard's origin.
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  h("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
