/** The view where the questions are answered and the graph settles. */
import { legendEntry, pogLegend } from "../graph/legend.js";
import { Picture } from "../graph/picture.js";
import { candidateStrokes, pogStrokes } from "../graph/strokes.js";
import { button, fill, h, panel, refill } from "../ui/dom.js";
import { Candidates } from "./candidates.js";
import { sessionFrame, sessionWarnings } from "./frame.js";
import { Interview } from "./interview.js";
import { LiveSession } from "./live.js";
import { answerLog, otherQuestions } from "./log.js";
import { questionCard } from "./question.js";

/** Past so many variables, the graph takes the window's whole height. */
const MANY_VARIABLES = 24;
/** And past so many, it is drawn a part at a time. */
const GRAPH_ROOM = 90;

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
export async function structureView(signal, id) {
  const session = await LiveSession.open(id, signal);
  const interview = new Interview(session);
  const picture = new Picture(id, signal, GRAPH_ROOM, {
    onAsk(pair) {
      if (document.fullscreenElement) document.exitFullscreen();
      interview.pick(pair);
    },
  });
  const candidates = new Candidates(session, draw);
  const legend = h("footer", { class: "legend" });
  const board = h("div", { class: "board" });

  function draw() {
    const { state } = session;
    const { preview } = candidates;
    const chosen = state.decision.graph;
    const isCurrent = preview && String(preview.graph.nodes) === String(chosen.nodes);
    board.classList.toggle("large", chosen.nodes.length > MANY_VARIABLES);
    if (isCurrent) picture.show(chosen, candidateStrokes(preview.graph, chosen), []);
    else picture.show(chosen, pogStrokes(state, interview.pair), interview.pair ?? []);
    refill(
      legend,
      [preview?.label, state.pog.directed.length, state.pog.undirected.length, Boolean(interview.pair)],
      () =>
        preview
          ? [
              legendEntry("directed changed", `Where ${preview.label} differs from the chosen graph`),
              button("Back to the session's graph", () => candidates.endPreview(), { class: "link" }),
              picture.caption,
            ]
          : [...pogLegend(state.pog, Boolean(interview.pair)), picture.caption],
    );
  }

  let asked = String(interview.pair);
  interview.watch(() => {
    // A candidate on show would hide a new question.
    if (asked === String(interview.pair)) draw();
    else candidates.endPreview();
    asked = String(interview.pair);
  });
  fill(
    board,
    h(
      "div",
      { class: "area-graph" },
      sessionWarnings(session),
      panel("Graph", picture.tools, picture.element, legend),
    ),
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
