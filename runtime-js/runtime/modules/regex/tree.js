// The syntax tree of a pattern, and the cursor that the parser reads the pattern with.

/** Why a pattern is bad, in the words of Rust's `regex` crate. */
export class PatternError {
  /** @param {string} reason */
  constructor(reason) {
    this.reason = reason;
  }
}

/**
 * @typedef {object} Syntax
 * @property {string} kind
 * @property {Syntax[]} parts
 * @property {number} height How many nodes with parts lie on the longest path down.
 * @property {string} flags The letters of the flags in force.
 * @property {string} name A character, or the name of a class, an assertion or a property.
 * @property {string | null} value What a property is compared with.
 * @property {boolean} negated
 * @property {boolean} byte A character was written `\xNN`.
 * @property {number} index Of a capture group; 0 for a group that captures nothing.
 * @property {number} min
 * @property {number} max
 * @property {boolean} greedy
 */

const PATTERN_SPACE = /\p{White_Space}/u;

export class PatternCursor {
  /** @param {string} pattern */
  constructor(pattern) {
    this.characters = Array.from(pattern);
    this.at = 0;
    this.flags = "u";
  }

  /** The next character, or "" at the end. */
  peek() {
    return this.characters[this.at] ?? "";
  }

  /** @param {string} reason What is wrong if the pattern ends here. */
  next(reason) {
    if (this.at >= this.characters.length) throw new PatternError(reason);
    return this.characters[this.at++];
  }

  /** @param {string} ascii */
  accept(ascii) {
    for (let offset = 0; offset < ascii.length; offset++) {
      if (this.characters[this.at + offset] !== ascii[offset]) return false;
    }
    this.at += ascii.length;
    return true;
  }

  atSpace() {
    return PATTERN_SPACE.test(this.peek());
  }

  /** Passes whitespace and comments, where the flag `x` is set. */
  skipIgnored() {
    if (!this.flags.includes("x")) return this;
    for (let comment = false; this.peek() !== ""; this.at++) {
      if (comment) comment = this.peek() !== "\n";
      else if (this.peek() === "#") comment = true;
      else if (!this.atSpace()) break;
    }
    return this;
  }

  /**
   * A node under the flags now in force.
   * @param {string} kind
   * @param {Partial<Syntax>} [details]
   * @returns {Syntax}
   */
  node(kind, details = {}) {
    const parts = details.parts ?? [];
    const height = parts.reduce((most, part) => Math.max(most, part.height + 1), 0);
    const blank = { name: "", value: null, negated: false, byte: false, index: 0, min: 1, max: 1, greedy: true };
    return { kind, parts, height, flags: this.flags, ...blank, ...details };
  }

  /**
   * A node for any number of parts, unless there is just one.
   * @param {string} kind
   * @param {Syntax[]} parts
   */
  gather(kind, parts) {
    return parts.length === 1 ? parts[0] : this.node(kind, { parts });
  }
}
