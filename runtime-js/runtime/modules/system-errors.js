// Words Node's errors as Rust words them: the C library's text, and the number.

import { Failure } from "../core/values.js";
import { nodeModule } from "./grants.js";

/** Where Node's own text differs by more than the capital. @type {Record<string, string>} */
const C_ERROR_TEXTS = {
  EBUSY: "Device or resource busy",
  EEXIST: "File exists",
  EIO: "Input/output error",
  EISDIR: "Is a directory",
  ELOOP: "Too many levels of symbolic links",
  ENAMETOOLONG: "File name too long",
  ENOMEM: "Cannot allocate memory",
  ETXTBSY: "Text file busy",
};

/** @param {any} error Thrown by Node. */
export function systemFailure(error) {
  const known = nodeModule("util").getSystemErrorMap().get(error.errno);
  if (known === undefined) return new Failure(String(error.message));
  const [code, words] = known;
  return new Failure(`${C_ERROR_TEXTS[code] ?? words[0].toUpperCase() + words.slice(1)} (os error ${-error.errno})`);
}
