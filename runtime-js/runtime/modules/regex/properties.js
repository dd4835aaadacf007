// Finds JavaScript's exact spelling of a Unicode property, which a pattern may spell loosely.

import { PatternError } from "./tree.js";

/** The names whose capitals do not follow from where their words start. */
const IRREGULAR_PROPERTIES =
  "LC ASCII ASCII_Hex_Digit AHex CI CWCF CWCM CWL CWT CWU DI EComp EMod EBase EPres ExtPict IDSB IDST " +
  "IDS_Binary_Operator IDS_Trinary_Operator IDC IDS ID_Continue ID_Start LOE NChar Pat_WS QMark RI STerm SD UIdeo VS " +
  "WSpace XIDC XIDS XID_Continue XID_Start SignWriting cntrl digit punct space";

/** What only JavaScript knows, and so refuses too. */
const UNSHARED_PROPERTIES = /^(cs|surrogate|zzzz|unknown|hrkt|katakanaorhiragana)$/;

/** @type {Map<string, string>} */
const PROPERTY_KEYS = new Map([
  ["gc", "gc="],
  ["generalcategory", "gc="],
  ["sc", "sc="],
  ["script", "sc="],
  ["scx", "scx="],
  ["scriptextensions", "scx="],
]);

/**
 * The escape for `\p{name}` or `\p{name=value}`.
 * @param {string} name
 * @param {string | null} value
 */
export function propertyEscape(name, value) {
  const key = value === null ? "" : PROPERTY_KEYS.get(looseName(name));
  if (key === undefined) throw new PatternError("Unicode property not found");
  const loose = looseName(value ?? name);
  const bare = key === "" || (key === "gc=" && /^(any|ascii|assigned)$/.test(loose));
  for (const spelling of propertySpellings(loose)) {
    for (const prefix of key === "" ? ["", "sc="] : bare ? [""] : [key]) {
      if (isKnownEscape(`\\p{${prefix}${spelling}}`)) return `\\p{${prefix}${spelling}}`;
    }
  }
  throw new PatternError(value === null ? "Unicode property not found" : "Unicode property value not found");
}

/** @param {string} name */
function looseName(name) {
  return name.replace(/^is(?!c$)|[ _-]|[^\0-\x7f]/giu, "").toLowerCase();
}

/**
 * @param {string} loose
 * @returns {Generator<string>}
 */
function* propertySpellings(loose) {
  if (!/^[a-z]{1,30}$/.test(loose) || UNSHARED_PROPERTIES.test(loose)) return;
  yield* IRREGULAR_PROPERTIES.split(" ").filter((name) => looseName(name) === loose);
  for (let words = 1; words <= 4; words++) yield* wordSplits(loose, words);
}

/**
 * Every way to write the letters as that many capitalised words.
 * @param {string} letters
 * @param {number} words
 * @returns {Generator<string>}
 */
function* wordSplits(letters, words) {
  const capitalised = letters[0].toUpperCase() + letters.slice(1);
  if (words === 1) {
    yield capitalised;
    return;
  }
  for (let split = 1; split < letters.length; split++) {
    for (const rest of wordSplits(letters.slice(split), words - 1)) yield `${capitalised.slice(0, split)}_${rest}`;
  }
}

/** @param {string} escape */
function isKnownEscape(escape) {
  try {
    return new RegExp(escape, "u").unicode;
  } catch {
    return false;
  }
}
