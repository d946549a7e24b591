// @ts-check
// The addresses of the screens of a site's page, and the short name by which that page is shown.

/**
 * @param {string} jobId
 * @param {"content" | "compare"} tab
 * @param {{page: string, version?: string, before?: string, after?: string}} fields
 */
export function pageHash(jobId, tab, fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return `#/jobs/${jobId}/${tab}?${new URLSearchParams(given)}`;
}

/**
 * The pages of a site have their host in common, so the rest of the address tells them apart.
 * @param {string} url
 */
export function pathOf(url) {
  const path = url.replace(/^https?:\/\/[^/?#]*/i, "") || "/";
  try {
    return decodeURI(path).replace(/\p{Bidi_Control}/gu, encodeURI);
  } catch {
    return path;
  }
}
