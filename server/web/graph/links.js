/** A graph's edges by pair, whichever way they point. */
/** @import { Graph, Pair } from "../api/types.js" */

/** @typedef {{ends: Pair, directed: boolean}} Link */

/** @param {Pair} pair */
export const keyOf = (pair) => JSON.stringify([...pair].sort());

/**
 * @param {Graph} graph
 * @returns {Map<string, Link>}
 */
export function linksOf({ directed, undirected }) {
  const links = [
    ...directed.map((ends) => ({ ends, directed: true })),
    ...undirected.map((ends) => ({ ends, directed: false })),
  ];
  return new Map(links.map((link) => [keyOf(link.ends), link]));
}

/**
 * What makes one DAG into another.
 * @param {Graph} base
 * @param {Graph} other
 * @returns {{ends: Pair, change: "added" | "reversed" | "removed"}[]}
 */
export function differences(base, other) {
  const [before, after] = [linksOf(base), linksOf(other)];
  const changed = [...after].filter(([key, { ends }]) => before.get(key)?.ends[0] !== ends[0]);
  const removed = [...before].filter(([key]) => !after.has(key));
  return [
    ...changed.map(([key, { ends }]) => ({
      ends,
      change: before.has(key) ? /** @type {const} */ ("reversed") : /** @type {const} */ ("added"),
    })),
    ...removed.map(([, { ends }]) => ({ ends, change: /** @type {const} */ ("removed") })),
  ];
}
