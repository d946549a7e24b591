// @ts-check
// Checks a backup's file and finds its parts, one part in memory at a time. backup/parts.py describes the format.

/**
 * @typedef {{jobs: number, events: number, versions: number, owed: number}} Totals
 * @typedef {{backup_id: string, created_at: number, number: number, expected_jobs: number, totals: Totals,
 *   next_cursor?: string}} Header
 * @typedef {{parts: Blob[], last: Header}} Backup
 */

const START = [0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 0xff, 8, 0, 0x50, 0x57, 4, 0];
const HEAD_BYTES = START.length + 4;
const MAX_PART_BYTES = 32_000_000;

/** @type {(why: string) => Error} */
const refusal = (why) => new Error(`This file cannot be restored: ${why}. Nothing was written.`);

/**
 * Throws unless the file is one whole backup.
 * @type {(file: Blob, onProgress: (share: number) => void) => Promise<Backup>}
 */
export async function checkBackup(file, onProgress) {
  /** @type {Blob[]} */
  const parts = [];
  /** @type {Header | undefined} */
  let last;
  let offset = 0;
  while (!last || last.next_cursor) {
    const head = new Uint8Array(await file.slice(offset, offset + HEAD_BYTES).arrayBuffer());
    const startsWell = START.every((byte, index) => head[index] === byte);
    const damaged = refusal(`part ${parts.length + 1} is damaged`);
    if (!last && !startsWell) throw refusal("it is not a backup of pagewatch, or it has been unpacked since");
    if (head.length < HEAD_BYTES) throw refusal("its end is missing");
    const size = new DataView(head.buffer).getUint32(START.length, true);
    if (!startsWell || size > MAX_PART_BYTES) throw damaged;
    if (offset + size > file.size) throw refusal("its end is missing");
    const part = file.slice(offset, offset + size);
    const header = await headerOf(part).catch(() => Promise.reject(damaged));
    if (header.number !== parts.length || (last && last.backup_id !== header.backup_id)) throw damaged;
    parts.push(part);
    [last, offset] = [header, offset + size];
    onProgress(offset / file.size);
  }
  if (offset < file.size) throw refusal("something has been added after its end");
  return { parts, last };
}

/**
 * The part is unpacked to its end, where the browser compares the checksum.
 * @type {(part: Blob) => Promise<Header>}
 */
async function headerOf(part) {
  const reader = part.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const decoder = new TextDecoder();
  let start = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if (!start.includes("\n")) start += decoder.decode(chunk.value, { stream: true });
  }
  return JSON.parse(start.slice(0, start.indexOf("\n")));
}

/** @type {(part: Blob) => Promise<string>} */
export const base64Of = (part) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(new Error("The file has changed or gone since it was checked. Choose it again."));
    reader.readAsDataURL(part);
  });
