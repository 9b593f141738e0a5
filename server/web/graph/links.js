/** A graph's edges by pair, whichever way they point. */
/** @import { Graph, Pair } from "../api/types.js" */

/** @typedef {{ends: Pair, directed: boolean}} Link */

/**
 * The same in either order. No name holds a NUL.
 * @param {Pair} pair
 */
export const keyOf = ([a, b]) => (a < b ? `${a}\0${b}` : `${b}\0${a}`);

/** @type {WeakMap<Graph, Map<string, Link>>} */
const known = new WeakMap();

/**
 * Worked out once for each graph, which must not change.
 * @param {Graph} graph
 */
export function linksOf(graph) {
  let links = known.get(graph);
  if (links) return links;
  known.set(graph, (links = new Map()));
  for (const ends of graph.directed) links.set(keyOf(ends), { ends, directed: true });
  for (const ends of graph.undirected) links.set(keyOf(ends), { ends, directed: false });
  return links;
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
