/** What to draw for a session's pog, or for one of its candidates. */
import { percent } from "../ui/format.js";
import { differences, keyOf, linksOf } from "./links.js";
/** @import { Dispute, Graph, Pair, State } from "../api/types.js" */
/** @import { Stroke } from "./drawing.js" */

/** @param {Dispute} dispute */
function oddsOf({ between: [a, b], forward, backward, absent }) {
  return `${a} → ${b}: ${percent(forward)}\n${b} → ${a}: ${percent(backward)}\nNo direct link: ${percent(absent)}`;
}

/**
 * The pog, and the pair in question whether or not the pog links it.
 * @param {State} state
 * @param {Pair | null} asked
 * @returns {Stroke[]}
 */
export function pogStrokes({ pog, edges }, asked) {
  const disputes = new Map(edges.map((dispute) => [keyOf(dispute.between), dispute]));
  const links = linksOf(pog);
  /** @type {(ends: Pair, kind: Stroke["kind"]) => Stroke} */
  const stroke = (ends, kind) => {
    const dispute = disputes.get(keyOf(ends));
    const accent = asked && keyOf(asked) === keyOf(ends) ? "asked" : undefined;
    return {
      ends,
      kind,
      accent,
      askable: Boolean(dispute),
      title: dispute ? oddsOf(dispute) : ends.join(kind === "directed" ? " → " : " — "),
    };
  };
  const strokes = [...links.values()].map(({ ends, directed }) =>
    stroke(ends, directed ? "directed" : "undirected"),
  );
  return asked && !links.has(keyOf(asked)) ? [...strokes, stroke(asked, "absent")] : strokes;
}

/**
 * A candidate, with its differences from the chosen graph picked out.
 * @param {Graph} graph
 * @param {Graph} chosen
 * @returns {Stroke[]}
 */
export function candidateStrokes(graph, chosen) {
  const changes = differences(chosen, graph);
  const changed = new Set(changes.map(({ ends }) => keyOf(ends)));
  const same = graph.directed.filter((ends) => !changed.has(keyOf(ends)));
  return [
    ...same.map((ends) => /** @type {Stroke} */ ({ ends, kind: "directed", title: ends.join(" → ") })),
    ...changes.map(
      ({ ends, change }) =>
        /** @type {Stroke} */ ({
          ends,
          kind: change === "removed" ? "absent" : "directed",
          accent: "changed",
          title: `${ends.join(" → ")}, ${change}`,
        }),
    ),
  ];
}
