// The primitives of the module `fs`. Each gives null for what is missing, and other errors as a Failure.

import { List } from "../core/lists.js";
import { text } from "../core/strings.js";
import { Failure } from "../core/values.js";
import { decodeUtf8 } from "./bytes.js";
import { hostGrants, nodeModule } from "./grants.js";
import { INPUT_TOO_LONG, MAX_INPUT_BYTES } from "./limits.js";
import { confinedPath, pathExists } from "./paths.js";
import { systemFailure } from "./system-errors.js";

/** @import { Value } from "../core/values.js" */

const NOT_A_FILE = "not a regular file";

/**
 * @param {string} name
 * @param {boolean} writing
 * @param {(fs: any, path: string) => Value} operation
 */
function withFile(name, writing, operation) {
  const path = confinedPath(name, writing);
  try {
    return operation(nodeModule("fs"), path);
  } catch (/** @type {any} */ error) {
    return error.code === "ENOENT" ? null : systemFailure(error);
  }
}

export function $file_roots() {
  return new List(hostGrants().read.map(text));
}

/**
 * @param {string} name
 * @param {boolean} writing
 */
export function $confine(name, writing) {
  confinedPath(name, writing);
  return null;
}

/** @param {string} name */
export function $path_exists(name) {
  return pathExists(confinedPath(name, false));
}

/** @param {string} name */
export function $list_directory(name) {
  return withFile(name, false, (fs, path) => new List(fs.readdirSync(path).map(text)));
}

/** @param {string} name */
export function $read_file(name) {
  return withFile(name, false, (fs, path) => {
    const status = fs.statSync(path);
    if (!status.isFile()) return new Failure(NOT_A_FILE);
    if (status.size > MAX_INPUT_BYTES) return new Failure(INPUT_TOO_LONG);
    return decodeUtf8(fs.readFileSync(path))?.replace(/^\ufeff/, "") ?? new Failure("not valid UTF-8");
  });
}

/**
 * Writes beside the file and then renames, so that no reader sees half of it.
 * @param {string} name
 * @param {string} contents
 */
export function $write_file(name, contents) {
  return withFile(name, true, (fs, path) => {
    const old = pathExists(path) ? fs.statSync(path) : null;
    if (old !== null && !old.isFile()) return new Failure(NOT_A_FILE);
    if (old !== null) fs.accessSync(path, fs.constants.W_OK);
    const draft = nodeModule("path").join(path, "..", `.tmp${nodeModule("crypto").randomUUID()}`);
    const descriptor = fs.openSync(draft, "wx");
    try {
      if (old !== null) fs.fchmodSync(descriptor, old.mode);
      fs.writeFileSync(descriptor, contents);
      fs.renameSync(draft, path);
    } catch (error) {
      fs.unlinkSync(draft);
      throw error;
    } finally {
      fs.closeSync(descriptor);
    }
    return true;
  });
}
