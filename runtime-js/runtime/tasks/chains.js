// Doubly linked lists that run through their members, for constant-time removal from anywhere.
//
// A chain is its first link, or null. The first link's `previous` is the last; the last's `next` is
// null. A link is in at most one chain, and points nowhere outside one, so that it retains nothing.

/**
 * @template T
 * @typedef {{previous: T | null, next: T | null}} Link
 */

/**
 * @template {Link<T>} T
 * @param {T | null} first
 * @param {T} link
 * @returns {T} The chain.
 */
export function chainAppend(first, link) {
  if (first === null) return (link.previous = link);
  const last = /** @type {T} */ (first.previous);
  last.next = link;
  link.previous = last;
  first.previous = link;
  return first;
}

/**
 * @template {Link<T>} T
 * @param {T} first
 * @returns {T | null} The chain without its first link.
 */
export function chainRest(first) {
  const second = first.next;
  if (second !== null) {
    second.previous = first.previous;
    first.next = null;
  }
  first.previous = null;
  return second;
}

/**
 * @template {Link<T>} T
 * @param {T | null} chain
 * @param {T} link One of its links.
 * @returns {T | null} The chain.
 */
export function chainRemove(chain, link) {
  const first = /** @type {T} */ (chain);
  if (link === first) return chainRest(first);
  const previous = /** @type {T} */ (link.previous);
  previous.next = link.next;
  (link.next ?? first).previous = previous;
  link.previous = link.next = null;
  return first;
}

/**
 * @template {Link<T>} T
 * @param {T | null} chain
 * @param {T} link One of its links.
 * @returns {T} The chain.
 */
export function chainMoveToFront(chain, link) {
  if (link === chain) return link;
  const first = /** @type {T} */ (chainRemove(chain, link));
  link.previous = first.previous;
  link.next = first;
  first.previous = link;
  return link;
}

/**
 * @template {Link<T>} T
 * @param {T | null} first
 */
export function* chainLinks(first) {
  for (let link = first; link !== null; link = link.next) yield link;
}
