// Writes JSON. Open containers are kept on a stack, so depth does not depend on JavaScript's.

import { fault } from "../core/faults.js";
import { listItems } from "../core/lists.js";
import { text } from "../core/strings.js";
import { fieldValues } from "../core/structs.js";
import { Failure, kindOf, numberOf } from "../core/values.js";
import { floatText } from "../library/numbers.js";
import { checkResultLength } from "./limits.js";

/** @import { Value } from "../core/values.js" */

const MAX_JSON_DEPTH = 10000;

/** @typedef {{container: Value, keys: Value[] | null, values: readonly Value[], next: number}} OpenJson */

/**
 * @param {Value} container
 * @returns {OpenJson | null}
 */
function openJson(container) {
  switch (kindOf(container)) {
    case "List":
      return { container, keys: null, values: listItems(container), next: 0 };
    case "Dict": {
      const entries = [...container.entries()];
      return { container, keys: entries.map(([key]) => key), values: entries.map(([, value]) => value), next: 0 };
    }
    case "struct": {
      const keys = container.type.fields.map((/** @type {{name: string}} */ field) => field.name);
      return { container, keys, values: fieldValues(container), next: 0 };
    }
    default:
      return null;
  }
}

/** @param {Value} value */
function jsonScalar(value) {
  const kind = kindOf(value);
  if (kind === "Float") return floatText(numberOf(value));
  return typeof value !== "object" || value === null ? JSON.stringify(value) : null;
}

/** @param {string} reason */
function notJson(reason) {
  return new Failure(`json.stringify error: ${reason}`);
}

/**
 * @param {Value} root
 * @param {boolean} pretty
 */
export function $json_stringify(root, pretty) {
  /** @type {OpenJson[]} */
  const open = [];
  const ancestors = new Set();
  const newLine = () => (pretty ? `\n${"  ".repeat(open.length)}` : "");
  let json = "";
  for (let value = root; ; ) {
    const scalar = jsonScalar(value);
    if (scalar !== null) {
      json += scalar;
    } else {
      const opened = openJson(value);
      if (opened === null) return notJson(`${kindOf(value)} is not serializable to JSON`);
      if (ancestors.has(value)) return notJson("cyclic value cannot be serialized");
      if (open.length === MAX_JSON_DEPTH) throw fault("OVERFLOW", `JSON nests more than ${MAX_JSON_DEPTH} levels deep`);
      ancestors.add(value);
      open.push(opened);
      json += opened.keys === null ? "[" : "{";
    }
    let innermost = open.at(-1);
    for (; innermost !== undefined && innermost.next === innermost.values.length; innermost = open.at(-1)) {
      open.pop();
      ancestors.delete(innermost.container);
      json += (innermost.next === 0 ? "" : newLine()) + (innermost.keys === null ? "]" : "}");
    }
    checkResultLength(json.length);
    // A mark can combine with the letter of an escape before it.
    if (innermost === undefined) return text(json);
    json += (innermost.next === 0 ? "" : pretty ? "," : ", ") + newLine();
    if (innermost.keys !== null) {
      const key = innermost.keys[innermost.next];
      if (typeof key !== "string") return notJson(`object keys must be strings, got ${kindOf(key)}`);
      json += `${JSON.stringify(key)}: `;
    }
    value = innermost.values[innermost.next++];
  }
}
