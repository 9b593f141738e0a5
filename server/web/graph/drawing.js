/** Nodes and edges as SVG elements. */
import { svg } from "../ui/dom.js";
import { between, curveOf, distance, rectOf } from "./layout.js";
/** @import { Pair } from "../api/types.js" */
/** @import { Box, Curve, Layout, Point } from "./layout.js" */

/**
 * @typedef {object} Stroke One line of the picture.
 * @property {Pair} ends
 * @property {"directed" | "undirected" | "absent"} kind
 * @property {"asked" | "changed"} [accent]
 * @property {boolean} [askable]
 * @property {string} title
 */

const HEAD_LENGTH = 9;
const HEAD_WIDTH = 7.5;

/** @param {Point[]} points */
const listed = (points) => points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

/** @param {Curve} curve */
const outline = ([start, ...rest]) => `M${listed([start])}C${listed(rest)}`;

/**
 * The curve, shortened to make room for an arrowhead, and that head.
 * @param {Curve} curve
 */
function withHead(curve) {
  const tip = curve[curve.length - 1];
  const behind = [...curve].reverse().find((point) => distance(point, tip) > HEAD_LENGTH) ?? curve[0];
  const base = between(tip, behind, HEAD_LENGTH / distance(tip, behind));
  const spread = HEAD_WIDTH / HEAD_LENGTH / 2;
  const wing = { x: base.x + (tip.y - base.y) * spread, y: base.y - (tip.x - base.x) * spread };
  const shaft = curve.map((point) => (distance(point, tip) <= HEAD_LENGTH ? base : point));
  return { shaft, head: [tip, wing, between(wing, base, 2)] };
}

/**
 * The question mark on the pair in question.
 * @param {SVGPathElement} line
 */
function badge(line) {
  const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
  return svg(
    "g",
    { class: "badge" },
    svg("circle", { cx: x, cy: y, r: 7.5 }),
    svg("text", { x, y: y + 3.8 }, "?"),
  );
}

/**
 * @param {Layout} layout
 * @param {Stroke} stroke
 */
export function drawEdge(layout, { ends, kind, accent, askable, title }) {
  const curve = curveOf(layout, ends);
  const { shaft, head } = kind === "directed" ? withHead(curve) : { shaft: curve, head: null };
  const line = svg("path", { class: "line", d: outline(shaft) });
  return svg(
    "g",
    { class: ["edge", kind, accent, askable && "askable"].filter(Boolean).join(" ") },
    svg("path", { class: "halo", d: outline(curve) }),
    line,
    head && svg("polygon", { points: listed(head) }),
    accent === "asked" && badge(line),
    svg("title", {}, title),
  );
}

/**
 * @param {Layout} layout
 * @returns {Map<string, SVGGElement>}
 */
export function drawNodes({ boxes, labels }) {
  const nodes = [...boxes].map(([name, box]) => {
    const shape = svg("rect", { ...rectOf(box), rx: 7 });
    const label = svg("text", { x: box.x, y: box.y + 4.4 }, labels.get(name));
    return /** @type {const} */ ([name, svg("g", { class: "node" }, shape, label)]);
  });
  return new Map(nodes);
}

/**
 * The mark on a node's corner that counts its neighbours outside the picture.
 * @param {Box} box
 * @param {number} count
 */
export function drawBeyond(box, count) {
  const [x, y] = [box.x + box.width / 2 + 1, box.y - box.height / 2 + 1];
  const label = `+${count}`;
  const shape = svg("rect", { ...rectOf({ x, y, width: 4 + 5.5 * label.length, height: 11 }), rx: 5.5 });
  return svg("g", { class: "beyond" }, shape, svg("text", { x, y: y + 3.2 }, label));
}
