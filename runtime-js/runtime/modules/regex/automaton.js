// Matches in linear time, by advancing every way of matching in step, most preferred first.
//
// The automaton has the shape that Rust's `regex` gives it. That shape decides what a loop does
// after it matches nothing, and so what the groups capture.

/** @import { Term } from "./terms.js" */

/** The offsets at which each group starts and ends, or -1. Group 0 is the match. @typedef {number[]} Bounds */

class AutomatonState {
  /**
   * @param {"set" | "assertion" | "fork" | "mark" | "accept"} kind
   * @param {AutomatonState | null} next
   */
  constructor(kind, next) {
    this.kind = kind;
    /** @type {AutomatonState} */
    this.next = next ?? this;
    /** The less preferred way out of a fork. @type {AutomatonState} */
    this.other = this;
    /** @type {Probe | null} */
    this.probe = null;
    this.slot = 0;
    this.visit = 0;
  }
}

/** Tests a set or an assertion at one offset. */
class Probe {
  /** @param {string} source */
  constructor(source) {
    this.expression = new RegExp(source, "vy");
    /** For each ASCII character of a set: 0 if not yet tried, 1 if in it, 2 if not. */
    this.ascii = new Uint8Array(128);
  }

  /**
   * @param {string} subject
   * @param {number} offset
   */
  holdsAt(subject, offset) {
    this.expression.lastIndex = offset;
    return this.expression.test(subject);
  }

  /**
   * @param {string} subject
   * @param {number} offset
   */
  takes(subject, offset) {
    const unit = subject.charCodeAt(offset);
    if (!(unit < 128)) return this.holdsAt(subject, offset);
    return (this.ascii[unit] ||= this.holdsAt(subject, offset) ? 1 : 2) === 1;
  }
}

/** @typedef {{state: AutomatonState, bounds: Bounds}} Thread */

export class Automaton {
  /**
   * @param {Term} term
   * @param {number} groupCount
   */
  constructor(term, groupCount) {
    /** @type {Map<string, Probe>} */
    this.probes = new Map();
    this.visit = 0;
    this.unset = new Array(2 * groupCount + 2).fill(-1);
    this.start = this.marked(0, term, new AutomatonState("accept", null));
  }

  /**
   * The state that matches a term and then goes on to `next`.
   * @param {Term} term
   * @param {AutomatonState} next
   * @returns {AutomatonState}
   */
  build(term, next) {
    const { kind, parts, source } = term;
    if (kind === "set" || kind === "assertion") {
      const state = new AutomatonState(kind, next);
      state.probe = this.probes.get(source) ?? new Probe(source);
      this.probes.set(source, state.probe);
      return state;
    }
    if (kind === "repeat") return this.repeated(term, next);
    if (term.index !== 0) return this.marked(term.index, parts[0], next);
    if (kind !== "choice") return parts.reduceRight((rest, part) => this.build(part, rest), next);
    return parts.map((part) => this.build(part, next)).reduceRight((rest, first) => forkState(first, rest, true));
  }

  /**
   * @param {number} group
   * @param {Term} body
   * @param {AutomatonState} next
   */
  marked(group, body, next) {
    const close = new AutomatonState("mark", next);
    const open = new AutomatonState("mark", this.build(body, close));
    open.slot = 2 * group;
    close.slot = 2 * group + 1;
    return open;
  }

  /**
   * @param {Term} term
   * @param {AutomatonState} next
   */
  repeated({ parts: [body], min, max, greedy }, next) {
    let state = next;
    let required = min;
    if (max === Infinity) {
      const loop = forkState(next, next, greedy);
      state = loop[greedy ? "next" : "other"] = this.build(body, loop);
      if (required-- === 0) return body.nullable ? forkState(state, next, greedy) : loop;
    } else {
      for (let count = min; count < max; count++) state = forkState(this.build(body, state), next, greedy);
    }
    for (; required > 0; required--) state = this.build(body, state);
    return state;
  }

  /**
   * The leftmost match that starts at or after an offset.
   * @param {string} subject
   * @param {number} from
   * @returns {Bounds | null}
   */
  search(subject, from) {
    let found = null;
    /** @type {Thread[]} */
    let threads = [];
    this.visit++;
    for (let offset = from; offset <= subject.length && (found === null || threads.length > 0); ) {
      if (found === null) this.spread(threads, this.start, this.unset, subject, offset);
      const following = offset + (Number(subject.codePointAt(offset)) > 0xffff ? 2 : 1);
      /** @type {Thread[]} */
      const survivors = [];
      this.visit++;
      for (const { state, bounds } of threads) {
        if (state.probe === null) {
          found = bounds;
          break;
        }
        if (state.probe.takes(subject, offset)) this.spread(survivors, state.next, bounds, subject, following);
      }
      threads = survivors;
      offset = following;
    }
    return found;
  }

  /**
   * Adds a thread for each state that takes a character or accepts, and can be reached without one.
   * @param {Thread[]} threads
   * @param {AutomatonState} first
   * @param {Bounds} firstBounds
   * @param {string} subject
   * @param {number} offset
   */
  spread(threads, first, firstBounds, subject, offset) {
    const waiting = [{ state: first, bounds: firstBounds }];
    for (let thread = waiting.pop(); thread !== undefined; thread = waiting.pop()) {
      for (let { state, bounds } = thread; state.visit !== this.visit; state = state.next) {
        state.visit = this.visit;
        if (state.kind === "fork") {
          waiting.push({ state: state.other, bounds });
        } else if (state.kind === "mark") {
          bounds = bounds.slice();
          bounds[state.slot] = offset;
        } else if (state.kind !== "assertion") {
          threads.push({ state, bounds });
          break;
        } else if (!state.probe?.holdsAt(subject, offset)) {
          break;
        }
      }
    }
  }
}

/**
 * @param {AutomatonState} enter
 * @param {AutomatonState} skip
 * @param {boolean} prefersToEnter
 */
function forkState(enter, skip, prefersToEnter) {
  const fork = new AutomatonState("fork", prefersToEnter ? enter : skip);
  fork.other = prefersToEnter ? skip : enter;
  return fork;
}
