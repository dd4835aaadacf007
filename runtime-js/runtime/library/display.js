// The display of a value, and printing it.
//
// Containers are walked with an explicit stack, so data of any depth has a display.

import { MAX_LENGTH, fault } from "../core/faults.js";
import { write } from "../core/host.js";
import { listItems } from "../core/lists.js";
import { checkedText, stringLength, text } from "../core/strings.js";
import { Struct, fieldValues } from "../core/structs.js";
import { isInt } from "../core/values.js";
import { floatText } from "./numbers.js";

/** @import { Value } from "../core/values.js" */

/**
 * @param {Value} value
 * @returns {string}
 */
export function display(value) {
  return leafText(value) ?? containerText(value, false);
}

/**
 * The display of a value that shows no other values, or else undefined.
 * @param {Value} value
 * @returns {string | undefined}
 */
function leafText(value) {
  if (typeof value === "string") return value;
  if (typeof value === "number") return isInt(value) ? `${value}` : floatText(value);
  if (typeof value === "boolean") return value ? "true" : "false";
  if (value === null) return "none";
  if (value instanceof Struct) return value.kind === "struct" ? undefined : opaqueText(value);
  switch (value.kind) {
    case "Float":
      return floatText(value.value);
    case "Byte":
      return `${value.value}`;
    case "Range":
      return `${value.start}..${value.end}`;
    case "Duration":
      return `${Number.isInteger(value.seconds) ? BigInt(value.seconds) : floatText(value.seconds)}s`;
    case "Bytes":
      return "<bytes>";
    case "Task":
      return `<task #${value.number}>`;
    case "Type":
      return value.name;
    case "Failure":
      return `fail("${value.message}")`;
    case "Function":
      return value.signature.name === "" ? "<fn>" : `<fn ${value.signature.name}>`;
  }
  return undefined;
}

/** @param {Value} instance */
function opaqueText(instance) {
  const { name, fields } = instance.type;
  const number = fields[0]?.name === "__number" ? ` #${instance[fields[0].slot]}` : "";
  return `<${name.toLowerCase()}${number}>`;
}

/**
 * What a List, Dict, Set or struct holds. A Dict's keys and values alternate.
 * @param {Value} container
 * @returns {readonly Value[]}
 */
function partsOf(container) {
  switch (container.kind) {
    case "List":
      return listItems(container);
    case "Dict":
      return container.pairs();
    case "Set":
      return container.keyArray();
    default:
      return fieldValues(container);
  }
}

/** @param {Value} container */
function openerOf(container) {
  const { kind } = container;
  return kind === "List" ? "[" : kind === "Dict" ? "#{" : kind === "Set" ? "{" : `${container.type.name}{`;
}

/** @param {Value} container */
function closerOf(container) {
  return container.kind === "List" ? "]" : "}";
}

/**
 * What stands before one of a container's parts.
 * @param {Value} container
 * @param {number} position
 */
function leadOf(container, position) {
  const { kind } = container;
  if (kind === "Dict" && position % 2 === 1) return ": ";
  const comma = position === 0 ? "" : ", ";
  return kind === "struct" ? `${comma}${container.type.fields[position].name}: ` : comma;
}

/**
 * @param {Value} root
 * @param {boolean} quoting Strings are quoted and escaped.
 */
function containerText(root, quoting) {
  const path = [{ container: root, parts: partsOf(root), next: 0 }];
  /** @type {Set<Value> | undefined} */
  let inProgress;
  let done = "";
  let doneLength = 0;
  let recent = openerOf(root);
  while (path.length > 0) {
    const step = path[path.length - 1];
    if (step.next === step.parts.length) {
      recent += closerOf(step.container);
      inProgress?.delete(step.container);
      path.pop();
      continue;
    }
    recent += leadOf(step.container, step.next);
    const part = step.parts[step.next++];
    const leaf = quoting && typeof part === "string" ? quoted(part) : leafText(part);
    if (leaf !== undefined) {
      recent += leaf;
    } else if ((inProgress ??= new Set([root])).has(part)) {
      recent += `${openerOf(part)}...${closerOf(part)}`;
    } else {
      recent += openerOf(part);
      inProgress.add(part);
      path.push({ container: part, parts: partsOf(part), next: 0 });
    }
    if (recent.length > 16384) {
      // Normalising also flattens the rope, whose nodes take many times the room of their text.
      const piece = text(recent);
      done += piece;
      doneLength += stringLength(piece);
      recent = "";
      if (doneLength > MAX_LENGTH) {
        throw fault("OVERFLOW", `a display exceeds the limit of ${MAX_LENGTH} characters`);
      }
    }
  }
  return done + recent;
}

/** @type {Record<string, string>} */
const QUOTED_ESCAPES = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0" };

/**
 * A String in double quotes, with escapes.
 * @param {string} string
 */
export function quoted(string) {
  /** @param {string} character */
  const escape = (character) => QUOTED_ESCAPES[character] ?? `\\u{${character.charCodeAt(0).toString(16)}}`;
  let escaped = "";
  // V8 aborts the process if one `replace` has tens of millions of matches.
  for (let start = 0; start < string.length; start += 65536) {
    escaped += string.slice(start, start + 65536).replace(/["\\\p{Cc}]/gu, escape);
  }
  return `"${escaped}"`;
}

/** @param {Value} value */
export function $repr(value) {
  return checkedText(typeof value === "string" ? quoted(value) : (leafText(value) ?? containerText(value, true)));
}

/** @param {Value} value */
export function $print(value) {
  write(display(value));
  return null;
}

/** @param {Value} value */
export function $println(value) {
  write(`${display(value)}\n`);
  return null;
}
