/** What a session's views share: its tabs, figures, warnings and downloads. */

import { path } from "../api/request.js";
import { rowAdder } from "../data/upload.js";
import { button, fill, h, refill, set } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { notice, Outcome } from "../ui/notice.js";
import { downloadMenu } from "./downloads.js";
import { warningsOf } from "./wording.js";
/** @import { LiveSession } from "./live.js" */

/** A warning of so many letters, such as a list of edges, is folded so as to leave the graph its room. */
const LONG_WARNING = 300;

/** @param {string} id */
function tabs(id) {
  const views = [
    ["Structure", path`#/sessions/${id}`],
    ["Probabilities", path`#/sessions/${id}/probabilities`],
  ];
  const links = views.map(([label, href]) =>
    h("a", { href, "aria-current": href === location.hash && "page" }, label),
  );
  return h("nav", { class: "tabs", "aria-label": "Views" }, links);
}

/** @param {LiveSession} session */
function figures(session) {
  const { dataset } = session.state;
  const rows = dataset
    ? h("a", { href: path`#/datasets/${dataset}`, title: `Of the dataset ${dataset}` })
    : null;
  const used = h("span", { title: "A comparison of graphs skips the rows that lack a value it needs." });
  const sizes = h("span");
  session.watch(() => {
    const { state } = session;
    if (rows) fill(rows, counted(state.rows, "row"));
    fill(used, state.rows_used < state.rows && ` (at least ${state.rows_used.toLocaleString("en")} used)`);
    fill(
      sizes,
      `${counted(state.pog.nodes.length, "variable")} · ${counted(state.posterior.length, "candidate")}`,
    );
  });
  return h("span", { class: "figures" }, rows, used, rows && " · ", sizes);
}

/**
 * Each view places these itself, where their coming and going moves none of its buttons.
 * @param {LiveSession} session
 */
export function sessionWarnings(session) {
  const notices = h("div", { class: "outcome folded" });
  const unfold = button(
    "Read all",
    () => fill(unfold, notices.classList.toggle("folded") ? "Read all" : "Fold"),
    { class: "link" },
  );
  const restart = h(
    "a",
    { href: path`#/datasets/${session.state.dataset ?? ""}/start` },
    "Start a session on new candidates",
  );
  const element = h(
    "div",
    { class: "stack tight" },
    notices,
    h("div", { class: "row wide" }, unfold, restart),
  );
  session.watch(() => {
    const warnings = warningsOf(session.state);
    refill(notices, warnings, () => warnings.map((text) => notice("warning", text)));
    element.hidden = !warnings.length;
    restart.hidden = !session.state.challenger;
    unfold.hidden = warnings.every((text) => text.length < LONG_WARNING);
    notices.classList.toggle("long", !unfold.hidden);
  });
  return element;
}

/**
 * @param {LiveSession} session
 * @param {Outcome} outcome For the reason, if the stream is refused.
 */
function connectionLight(session, outcome) {
  const light = h("span", { class: "light", role: "status" }, "Connecting");
  /** @param {string} word */
  const show = (word) => refill(set(light, { "data-state": word }), word, () => word);
  outcome
    .attempt(() => session.follow((connected) => show(connected ? "Live" : "Reconnecting")))
    .then(() => show("Offline"));
  return light;
}

/**
 * @param {LiveSession} session
 * @param {HTMLElement} content
 * @param {SVGGElement} [scene] The picture, where the view has one.
 */
export function sessionFrame(session, content, scene) {
  const { id, dataset } = session.state;
  const [outcome, connection] = [new Outcome(), new Outcome()];
  return h(
    "div",
    { class: "session" },
    h(
      "div",
      { class: "toolbar" },
      h("h1", { class: "unseen" }, `Session ${id}`),
      tabs(id),
      h("div", { class: "row status" }, connectionLight(session, connection), figures(session)),
      h(
        "div",
        { class: "row" },
        dataset && rowAdder(dataset, outcome, session.signal),
        downloadMenu(session, outcome, scene),
      ),
    ),
    connection.element,
    outcome.element,
    content,
  );
}
