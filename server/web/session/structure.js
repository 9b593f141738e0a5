/** The view where the questions are answered and the graph settles. */
import { differences, keyOf, linksOf } from "../graph/links.js";
import { Picture } from "../graph/picture.js";
import { button, fill, h, panel, refill, svg } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { Candidates } from "./candidates.js";
import { sessionFrame } from "./frame.js";
import { Interview } from "./interview.js";
import { LiveSession } from "./live.js";
import { answerLog, otherQuestions } from "./log.js";
import { questionCard } from "./question.js";
/** @import { Dispute, Graph, Pair, State } from "../api/types.js" */
/** @import { Stroke } from "../graph/drawing.js" */

/** Past so many variables, the graph takes the window's whole height. */
const MANY_VARIABLES = 24;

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
function pogStrokes({ pog, edges }, asked) {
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
function candidateStrokes(graph, chosen) {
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

/**
 * @param {string} look The classes of the edge that it explains.
 * @param {string} text
 */
function legendEntry(look, text) {
  const sample = svg(
    "g",
    { class: `edge ${look}` },
    svg("path", { class: "halo", d: "M6 7h18" }),
    svg("path", { class: "line", d: look.startsWith("directed") ? "M1 7h21" : "M1 7h28" }),
    look.startsWith("directed") && svg("polygon", { points: "30,7 21,3.2 21,10.8" }),
  );
  return h("span", {}, svg("svg", { viewBox: "0 0 30 14", "aria-hidden": "true" }, sample), text);
}

/**
 * @param {Graph} pog
 * @param {boolean} isAsking
 */
const pogLegend = (pog, isAsking) => [
  legendEntry("directed", `Direction settled (${pog.directed.length})`),
  legendEntry("undirected", `Direction open (${pog.undirected.length})`),
  isAsking && legendEntry("absent asked", "In question"),
];

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
export async function structureView(signal, id) {
  const session = await LiveSession.open(id, signal);
  const interview = new Interview(session);
  const picture = new Picture(id, signal, (pair) => interview.pick(pair));
  const candidates = new Candidates(session, draw);
  const legend = h("footer", { class: "legend" });
  const board = h("div", { class: "board" });

  function draw() {
    const { state } = session;
    const { preview } = candidates;
    const chosen = state.decision.graph;
    const isCurrent = preview && String(preview.graph.nodes) === String(chosen.nodes);
    board.classList.toggle("large", chosen.nodes.length > MANY_VARIABLES);
    picture.show(
      chosen,
      isCurrent ? candidateStrokes(preview.graph, chosen) : pogStrokes(state, interview.pair),
    );
    refill(legend, [preview?.label, state.pog, Boolean(interview.pair)], () =>
      preview
        ? [
            legendEntry("directed changed", `Where ${preview.label} differs from the chosen graph`),
            button("Back to the session's graph", () => candidates.endPreview(), { class: "link" }),
          ]
        : pogLegend(state.pog, Boolean(interview.pair)),
    );
  }

  interview.watch(draw);
  fill(
    board,
    h("div", { class: "area-graph" }, panel("Graph", picture.tools, picture.element, legend)),
    h(
      "div",
      { class: "area-side" },
      questionCard(interview),
      otherQuestions(interview),
      answerLog(interview),
    ),
    h("div", { class: "area-trends" }, candidates.panels),
  );
  return sessionFrame(session, board, picture.scene);
}
