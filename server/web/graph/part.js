/** The part of a large graph that lies around some variables. */
/** @import { Graph } from "../api/types.js" */

/** @typedef {Map<string, string[]>} Neighbours */

/** A hub's neighbours past this many are left out too. */
const MOST_NEIGHBOURS = 80;

/**
 * @param {Graph} dag
 * @returns {Neighbours}
 */
export function neighboursOf({ nodes, directed }) {
  /** @type {Neighbours} */
  const neighbours = new Map(nodes.map((name) => [name, []]));
  for (const [from, to] of directed) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  return neighbours;
}

/** @param {Neighbours} neighbours */
export const busiest = (neighbours) =>
  [...neighbours].reduce((best, next) => (next[1].length > best[1].length ? next : best))[0];

/**
 * The variables in focus and their neighbours, and then the nearest others until there are `size`.
 * @param {Neighbours} neighbours
 * @param {string[]} focus
 * @param {number} size
 */
export function around(neighbours, focus, size) {
  const part = new Set(focus.slice(0, MOST_NEIGHBOURS));
  // The loop also visits what it adds, which makes it a search in breadth.
  for (const name of part) {
    const room = focus.includes(name) ? MOST_NEIGHBOURS : size;
    for (const other of neighbours.get(name) ?? []) if (part.size < room) part.add(other);
  }
  return part;
}

/**
 * @param {Graph} dag
 * @param {Set<string>} part
 * @returns {Graph}
 */
export const within = ({ nodes, directed }, part) => ({
  nodes: nodes.filter((name) => part.has(name)),
  directed: directed.filter(([from, to]) => part.has(from) && part.has(to)),
  undirected: [],
});
