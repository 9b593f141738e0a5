/** Where nodes and edges go. Graphviz decides; only its geometry is taken from the picture. */
import { send } from "../api/request.js";
import { keyOf } from "./links.js";
/** @import { Graph, Pair } from "../api/types.js" */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box The point is its centre.
 * @typedef {Point[]} Curve Cubic Béziers end to end, from one node's border to another's.
 *
 * @typedef {object} Layout
 * @property {Map<string, Box>} boxes
 * @property {Map<string, string>} labels
 * @property {Map<string, Curve>} curves By pair.
 * @property {Set<string>} planned The pairs that the nodes were placed for.
 */

/** How far a new edge may bow, as shares of its length, the straightest first. */
const BOWS = [0, 0.15, -0.15, 0.3, -0.3, 0.45, -0.45, 0.7, -0.7];
const STEPS = 80;

/**
 * @param {Point} a
 * @param {Point} b
 */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {Point} a
 * @param {Point} b
 * @param {number} share
 */
export const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/**
 * @param {Point[]} points
 * @returns {Box}
 */
export function boxAround(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** @param {Box} box As the attributes of a rect. */
export const rectOf = ({ x, y, width, height }) => ({ x: x - width / 2, y: y - height / 2, width, height });

/** @param {Box} box */
export const cornersOf = ({ x, y, width, height }) => [
  { x: x - width / 2, y: y - height / 2 },
  { x: x + width / 2, y: y + height / 2 },
];

/**
 * @param {Element} group
 * @param {string} tag
 * @param {string} attribute
 */
function pointsIn(group, tag, attribute) {
  const text = group.querySelector(tag)?.getAttribute(attribute) ?? "";
  return [...text.matchAll(/(-?[\d.]+),(-?[\d.]+)/g)].map(([, x, y]) => ({ x: Number(x), y: Number(y) }));
}

/**
 * Lays out a DAG.
 * @param {Graph} graph With its nodes in the server's order, by which the picture numbers them.
 * @param {AbortSignal} signal
 * @returns {Promise<Layout>}
 */
export async function fetchLayout(graph, signal) {
  const reply = await send("POST", "v1/graphs/convert?format=svg", { body: { graph }, signal });
  const picture = /** @type {Document} */ (reply.responseXML);
  /** @param {Element} group */
  const namesIn = (group) =>
    group.id
      .split("-")
      .slice(1)
      .map((number) => graph.nodes[Number(number)]);
  /** @type {Layout} */
  const layout = {
    boxes: new Map(),
    labels: new Map(),
    curves: new Map(),
    planned: new Set(graph.directed.map(keyOf)),
  };
  for (const node of picture.querySelectorAll(".node")) {
    layout.boxes.set(namesIn(node)[0], boxAround(pointsIn(node, "path", "d")));
    layout.labels.set(namesIn(node)[0], node.querySelector("text")?.textContent ?? "");
  }
  for (const edge of picture.querySelectorAll(".edge")) {
    const curve = pointsIn(edge, "path", "d");
    const [, tip] = pointsIn(edge, "polygon", "points");
    if (tip) layout.curves.set(keyOf(/** @type {Pair} */ (namesIn(edge))), [...curve.slice(0, -1), tip]);
  }
  return layout;
}

/**
 * Whether a layout has the DAG's nodes.
 * @param {Layout} layout
 * @param {Graph} dag
 */
export const places = ({ boxes }, { nodes }) =>
  boxes.size === nodes.length && nodes.every((name) => boxes.has(name));

/**
 * Whether it was also made for enough of the DAG's edges to be worth keeping.
 * @param {Layout} layout
 * @param {Graph} dag
 */
export function suits(layout, dag) {
  const unplanned = dag.directed.filter((pair) => !layout.planned.has(keyOf(pair)));
  return places(layout, dag) && unplanned.length <= Math.max(2, dag.directed.length / 3);
}

/**
 * @param {Box} box
 * @param {Point} point
 * @param {number} margin
 */
const covers = (box, { x, y }, margin) =>
  Math.abs(x - box.x) < box.width / 2 + margin && Math.abs(y - box.y) < box.height / 2 + margin;

/**
 * The part of an arc between two nodes' centres that lies outside both.
 * @param {Box} from
 * @param {Box} to
 * @param {number} bow
 */
function arc(from, to, bow) {
  const middle = between(from, to, 0.5);
  const pull = { x: middle.x + (to.y - from.y) * bow, y: middle.y - (to.x - from.x) * bow };
  /** @type {(s: number, t: number) => Point} The arc's polar form: its point at t is blossom(t, t). */
  const blossom = (s, t) => between(between(from, pull, s), between(pull, to, s), t);
  /** @type {(box: Box, inside: number, outside: number) => number} */
  const exit = (box, inside, outside) => {
    const t = (inside + outside) / 2;
    if (Math.abs(inside - outside) < 1e-4) return t;
    return covers(box, blossom(t, t), 0) ? exit(box, t, outside) : exit(box, inside, t);
  };
  const [first, last] = [exit(from, 0, 1), exit(to, 1, 0)];
  const [start, control, end] = [blossom(first, first), blossom(first, last), blossom(last, last)];
  const times = Array.from({ length: STEPS }, (_, i) => first + ((last - first) * i) / STEPS);
  return {
    curve: [start, between(start, control, 2 / 3), between(end, control, 2 / 3), end],
    samples: times.map((t) => blossom(t, t)),
  };
}

/**
 * For an edge that came after the layout: the straightest arc that hides behind the fewest nodes.
 * @param {Layout} layout
 * @param {Box} from
 * @param {Box} to
 */
function improvise({ boxes }, from, to) {
  const others = [...boxes.values()].filter((box) => box !== from && box !== to);
  const arcs = BOWS.map((bow) => arc(from, to, bow));
  const costs = arcs.map(
    ({ samples }, i) => i + samples.filter((point) => others.some((box) => covers(box, point, 6))).length * 2,
  );
  return arcs[costs.indexOf(Math.min(...costs))].curve;
}

/**
 * The curve from the first of a pair to the second. It is the same line in either direction.
 * @param {Layout} layout
 * @param {Pair} pair
 */
export function curveOf(layout, pair) {
  const [from, to] = pair.map((name) => /** @type {Box} */ (layout.boxes.get(name)));
  const curve = layout.curves.get(keyOf(pair)) ?? improvise(layout, from, to);
  layout.curves.set(keyOf(pair), curve);
  return covers(from, curve[0], 3) ? curve : [...curve].reverse();
}
