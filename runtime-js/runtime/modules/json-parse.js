// Reads JSON. The reasons and positions of errors are those of `serde_json`, which the native engines use.

import { List } from "../core/lists.js";
import { text } from "../core/strings.js";
import { Failure } from "../core/values.js";
import { Dict } from "../library/tables.js";

/** @import { Value } from "../core/values.js" */

const MAX_JSON_BRACKETS = 127;

/** @type {Record<string, string>} */
const JSON_ESCAPES = { '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** Its methods throw the Failure that ends the reading. */
class JsonReader {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
    this.at = 0;
  }

  /**
   * @param {string} reason
   * @param {number} [bytes] How far past `at` the offending byte ends.
   */
  error(reason, bytes = 1) {
    const before = this.source.slice(0, this.at);
    const upTo = this.bytesAhead(bytes);
    let line = 1;
    for (let end = before.indexOf("\n"); end >= 0; end = before.indexOf("\n", end + 1)) line++;
    let column = new TextEncoder().encode(before.slice(before.lastIndexOf("\n") + 1)).length;
    for (const byte of upTo) {
      line += byte === 10 ? 1 : 0;
      column = byte === 10 ? 0 : column + 1;
    }
    return new Failure(`json.parse error: ${reason} at line ${line} column ${column}`);
  }

  /** @param {number} count */
  bytesAhead(count) {
    return new TextEncoder().encode(this.source.slice(this.at, this.at + count + 1)).subarray(0, count);
  }

  /**
   * @param {string} reason
   * @param {string} unfinished What the input ends within, if that is the reason.
   */
  unexpected(reason, unfinished) {
    return this.error(this.at < this.source.length ? reason : `EOF while parsing ${unfinished}`);
  }

  /** The next character after whitespace, or "" at the end. */
  peek() {
    for (; ; this.at++) {
      const character = this.source.charAt(this.at);
      if (character !== " " && character !== "\n" && character !== "\r" && character !== "\t") return character;
    }
  }

  /**
   * @param {number} depth The number of open brackets.
   * @returns {Value}
   */
  value(depth) {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first === "-" || (first >= "0" && first <= "9")) return this.number();
    if (first === "[" || first === "{") {
      if (depth === MAX_JSON_BRACKETS) throw this.error("recursion limit exceeded");
      this.at++;
      return first === "[" ? this.array(depth + 1) : this.object(depth + 1);
    }
    if (first === "t") return this.word(true);
    if (first === "f") return this.word(false);
    if (first === "n") return this.word(null);
    throw this.unexpected("expected value", "a value");
  }

  /** @param {boolean | null} meaning */
  word(meaning) {
    for (const letter of `${meaning}`) {
      if (this.source[this.at] !== letter) throw this.unexpected("expected ident", "a value");
      this.at++;
    }
    return meaning;
  }

  /**
   * Whether another item follows. Passes the comma before it, or else the closing bracket.
   * @param {boolean} first
   * @param {string} closer
   */
  continues(first, closer) {
    const next = this.peek();
    if (next === closer) {
      this.at++;
      return false;
    }
    if (first ? next === "" : next !== ",") {
      throw this.unexpected(`expected \`,\` or \`${closer}\``, closer === "]" ? "a list" : "an object");
    }
    if (first) return true;
    this.at++;
    if (this.peek() === closer) throw this.error("trailing comma");
    return true;
  }

  /** @param {number} depth */
  array(depth) {
    const items = [];
    while (this.continues(items.length === 0, "]")) items.push(this.value(depth));
    return new List(items);
  }

  /** @param {number} depth */
  object(depth) {
    const members = new Dict();
    while (this.continues(members.size === 0, "}")) {
      if (this.peek() !== '"') throw this.unexpected("key must be a string", "a value");
      const key = this.string();
      const next = this.peek();
      if (members.get(key) !== undefined) throw this.error(`duplicate object key: '${key}'`, next === "}" ? 1 : 0);
      if (next !== ":") throw this.unexpected("expected `:`", "an object");
      this.at++;
      members.set(key, this.value(depth));
    }
    return members;
  }

  atDigit() {
    const unit = this.source.charCodeAt(this.at);
    return unit >= 48 && unit <= 57;
  }

  digits() {
    if (!this.atDigit()) throw this.unexpected("invalid number", "a value");
    while (this.atDigit()) this.at++;
  }

  number() {
    const { source, at: start } = this;
    if (source[this.at] === "-") this.at++;
    if (source[this.at] === "0") {
      this.at++;
      if (this.atDigit()) throw this.error("invalid number");
    } else {
      this.digits();
    }
    if (source[this.at] === ".") {
      this.at++;
      this.digits();
    }
    if (source[this.at] === "e" || source[this.at] === "E") {
      this.at++;
      if (source[this.at] === "+" || source[this.at] === "-") this.at++;
      this.digits();
    }
    const number = Number(source.slice(start, this.at));
    if (!Number.isFinite(number)) throw this.error("number out of range", 0);
    // Adding zero turns -0 into the Int.
    return number + 0;
  }

  string() {
    const { source } = this;
    let unescaped = "";
    for (let start = ++this.at; ; ) {
      const unit = source.charCodeAt(this.at);
      if (unit === 0x22) {
        const rest = source.slice(start, this.at++);
        return unescaped === "" ? rest : text(unescaped + rest);
      }
      if (unit === 0x5c) {
        unescaped += source.slice(start, this.at++) + this.escape();
        start = this.at;
      } else if (unit >= 0x20) {
        this.at++;
      } else {
        throw this.unexpected("control character (\\u0000-\\u001F) found while parsing a string", "a string");
      }
    }
  }

  escape() {
    const letter = this.source.charAt(this.at);
    if (letter !== "u" && !(letter in JSON_ESCAPES)) throw this.unexpected("invalid escape", "a string");
    this.at++;
    if (letter !== "u") return JSON_ESCAPES[letter];
    const first = this.codeUnit();
    if (first < 0xd800 || first > 0xdfff) return String.fromCharCode(first);
    if (first < 0xdc00) {
      for (const mark of "\\u") {
        if (this.source[this.at] !== mark) throw this.unexpected("unexpected end of hex escape", "a string");
        this.at++;
      }
      const second = this.codeUnit();
      if (second >= 0xdc00 && second <= 0xdfff) return String.fromCharCode(first, second);
    }
    throw this.error("lone leading surrogate in hex escape", 0);
  }

  codeUnit() {
    const digits = this.source.slice(this.at, this.at + 4);
    if (!/^[0-9A-Fa-f]{4}/.test(digits)) {
      throw this.error(this.bytesAhead(4).length < 4 ? "EOF while parsing a string" : "invalid escape", 4);
    }
    this.at += 4;
    return parseInt(digits, 16);
  }
}

/** @param {string} source */
export function $json_parse(source) {
  const reader = new JsonReader(source);
  try {
    const value = reader.value(0);
    return reader.peek() === "" ? value : reader.error("trailing characters");
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
