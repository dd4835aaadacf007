// Extended grapheme clusters, from the host's `Intl.Segmenter`.

import { List, pushChecked } from "../core/lists.js";
import { joined } from "../core/strings.js";

/** @type {Intl.Segmenter | undefined} */
let graphemeSegmenter;

/**
 * Segments a window at a time, because V8 copies the whole input for each segment that it gives.
 * @param {string} string
 */
function graphemesOf(string) {
  if (!/[^\0-\f\x0e-\u02ff]/.test(string)) return string.split("");
  graphemeSegmenter ??= new Intl.Segmenter("en");
  /** @type {string[]} */
  const graphemes = [];
  let start = 0;
  let width = 128;
  while (start < string.length) {
    let end = Math.min(start + width, string.length);
    if ((string.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    const before = start;
    for (const { segment } of graphemeSegmenter.segment(string.slice(start, end))) {
      // The last of a window may go on beyond it.
      if (start + segment.length === end && end < string.length) break;
      pushChecked(graphemes, segment);
      start += segment.length;
      if (start - before >= 128) break;
    }
    width = start === before ? width * 2 : 128;
  }
  return graphemes;
}

/** @param {string} string */
export function $string_graphemes(string) {
  return new List(graphemesOf(string));
}

/** @param {string} string */
export function $string_reverse(string) {
  return joined(graphemesOf(string).reverse().join(""));
}
