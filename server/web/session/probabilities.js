/** The view where findings are set and every variable's probabilities are read. */
import { call, path } from "../api/request.js";
import { isLearned } from "../data/column.js";
import { pogLegend } from "../graph/legend.js";
import { Picture } from "../graph/picture.js";
import { pogStrokes } from "../graph/strokes.js";
import { button, fill, h, panel, refill, reusing, select } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { removableChip } from "../ui/chip.js";
import { notice, Outcome } from "../ui/notice.js";
import { Shortlist } from "../ui/shortlist.js";
import { coalesced } from "../ui/timing.js";
import { sessionFrame, sessionWarnings } from "./frame.js";
import { LiveSession } from "./live.js";
import { Monitor } from "./monitor.js";
/** @import { Answer, Variable } from "../api/types.js" */

const MODES = [
  ["given", "As observations"],
  ["do", "As interventions"],
];

/** The graph has less room here than beside the questions. */
const GRAPH_ROOM = 28;
const SHOWN_BARS = 200;

/** @typedef {Pick<Variable, "name" | "states">} Shown */

class Inquiry {
  /** @type {Map<string, string>} Not in the address, where a patient's findings would stay in the history. */
  #findings = new Map();
  /** @type {Monitor[]} */
  #monitors = [];
  #monitorsOf = reusing(
    (/** @type {Shown} */ variable) => new Monitor(variable, (state) => this.#toggle(variable.name, state)),
  );
  /** @type {Shortlist<Variable>} Only the variables on show are asked for. */
  #shortlist = new Shortlist({
    noun: "variables",
    step: SHOWN_BARS,
    sizeOf: ({ states }) => states.length,
    nameOf: ({ name }) => name,
    onChange: () => this.#refresh(),
  });
  /** @type {{version: number, variables: Variable[]} | undefined} */
  #described;
  /** @type {{key: string, answer: Answer} | undefined} */
  #baseline;
  #chosen = "";
  #outcome = new Outcome();
  #refresh = coalesced(() => this.#update(), 100);
  #mode = select({ "aria-label": "Kind of findings", onchange: () => this.#change() }, MODES);
  #intervals = h("input", { type: "checkbox", onchange: () => this.#change() });
  #chips = h("div", { class: "chips findings" });
  #note = h("small");
  #warnings = h("div", { class: "outcome" });
  #grid = h("div", { class: "monitors" });
  #legend = h("footer", { class: "legend" });

  /**
   * @param {LiveSession} session
   * @param {string} dataset
   */
  constructor(session, dataset) {
    this.session = session;
    this.dataset = dataset;
    const options = h(
      "div",
      { class: "row" },
      this.#shortlist.filter,
      this.#mode,
      h("label", { class: "row" }, this.#intervals, "95% intervals"),
    );
    const controls = h(
      "div",
      { class: "panel padded inquiry" },
      h("div", { class: "stack tight" }, this.#chips, this.#note),
      options,
    );
    this.picture = new Picture(session.state.id, session.signal, GRAPH_ROOM, {
      onChoose: (name) => this.#point(name),
    });
    const graph = h(
      "div",
      { class: "area-graph" },
      sessionWarnings(session),
      panel("Graph", this.picture.tools, this.picture.element, this.#legend),
    );
    const bars = h(
      "div",
      { class: "stack" },
      controls,
      this.#outcome.element,
      this.#warnings,
      this.#grid,
      this.#shortlist.footer,
    );
    this.element = h("div", { class: "reading" }, graph, bars);
    session.watch(() => this.#draw());
    this.#change();
    session.watch(this.#refresh);
  }

  /** @param {() => unknown} [edit] Of the findings. */
  #change(edit) {
    edit?.();
    const chips = [...this.#findings].map(([name, state]) =>
      removableChip(`${name} = ${state}`, () => this.#change(() => this.#findings.delete(name))),
    );
    const clear = button("Clear all", () => this.#change(() => this.#findings.clear()), { class: "link" });
    fill(
      this.#chips,
      chips.length ? [...chips, clear] : h("strong", {}, "Click a value to set it as a finding."),
    );
    this.#grid.classList.add("stale");
    this.#draw();
    this.#refresh();
  }

  #draw() {
    const { state } = this.session;
    const strokes = pogStrokes(state, null).map((stroke) => ({ ...stroke, askable: false }));
    this.picture.show(state.decision.graph, strokes, [...this.#findings.keys()]);
    refill(this.#legend, [state.pog.directed.length, state.pog.undirected.length], () => [
      ...pogLegend(state.pog, false),
      this.picture.caption,
    ]);
  }

  /** @param {string} chosen The variable that was chosen in the graph. */
  #point(chosen) {
    const monitor = this.#monitors.find(({ name }) => name === chosen);
    const wasSought = this.#chosen && this.#shortlist.filter.value === this.#chosen;
    this.#chosen = chosen;
    this.#markChosen();
    if (wasSought || (chosen && !monitor)) this.#shortlist.find(chosen);
    else monitor?.element.scrollIntoView({ block: "center" });
  }

  #markChosen() {
    for (const { name, element } of this.#monitors) element.classList.toggle("chosen", name === this.#chosen);
  }

  /**
   * @param {object} body
   * @returns {Promise<Answer>}
   */
  #query(body) {
    return call("POST", `${this.session.address}/query`, { body, signal: this.session.signal });
  }

  /** Those that can be asked about. The dataset has their order, and that of their states. */
  async #loadVariables() {
    const { state, signal } = this.session;
    if (this.#described?.version !== state.version) {
      /** @type {{variables: Variable[]}} */
      const { variables } = await call("GET", path`v1/datasets/${this.dataset}`, { signal });
      this.#described = {
        version: state.version,
        variables: variables.filter((variable) => isLearned(variable) && variable.states.length),
      };
    }
    return this.#described.variables;
  }

  /**
   * The answer without findings.
   * @param {string[]} targets
   */
  async #loadBaseline(targets) {
    const key = JSON.stringify([this.session.state.version, targets]);
    if (this.#baseline?.key !== key) this.#baseline = { key, answer: await this.#query({ targets }) };
    return this.#baseline.answer;
  }

  /** Bars that do not answer the findings as they now stand stay greyed. */
  async #update() {
    const asked = this.#request();
    const findings = new Map(this.#findings);
    const answered = await this.#outcome.attempt(async () => {
      const variables = this.#shortlist.pick(await this.#loadVariables());
      const targets = variables.map(({ name }) => name);
      if (!targets.length) return this.#arrange([]);
      const baseline = await this.#loadBaseline(targets);
      const answer = findings.size || asked.interval ? await this.#query({ ...asked, targets }) : baseline;
      this.#arrange(variables);
      this.#show(answer, findings.size ? baseline : undefined, findings, "do" in asked);
    });
    this.#grid.classList.toggle(
      "stale",
      !answered || JSON.stringify(asked) !== JSON.stringify(this.#request()),
    );
  }

  #request() {
    return {
      [this.#mode.value]: Object.fromEntries(this.#findings),
      interval: this.#intervals.checked ? 0.95 : undefined,
    };
  }

  /** @param {Variable[]} variables */
  #arrange(variables) {
    this.#monitors = this.#monitorsOf(variables.map(({ name, states }) => ({ name, states })));
    this.#markChosen();
    fill(
      this.#grid,
      this.#monitors.map(({ element }) => element),
    );
  }

  /**
   * @param {Answer} answer
   * @param {Answer | undefined} baseline
   * @param {Map<string, string>} findings
   * @param {boolean} areSet Whether the findings are interventions.
   */
  #show(answer, baseline, findings, areSet) {
    for (const monitor of this.#monitors)
      monitor.show(answer, baseline, findings.get(monitor.name), areSet ? "set" : "observed");
    const meaning = areSet
      ? "Interventions take the arrows as causal."
      : `These findings have a probability of ${percent(answer.evidence_probability)}.`;
    const marks = "Ticks mark the values without them, and ▲▼ the change in points.";
    fill(
      this.#note,
      baseline
        ? `${meaning} ${marks}`
        : "The bars are averaged over the candidates, and follow new rows and answers.",
    );
    fill(this.#warnings, ...(answer.warnings ?? []).map((text) => notice("warning", text)));
  }

  /**
   * @param {string} name
   * @param {string} state
   */
  #toggle(name, state) {
    this.#change(() =>
      this.#findings.get(name) === state ? this.#findings.delete(name) : this.#findings.set(name, state),
    );
  }
}

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
export async function probabilitiesView(signal, id) {
  const session = await LiveSession.open(id, signal);
  const { dataset } = session.state;
  if (!dataset)
    return sessionFrame(
      session,
      notice("warning", "Probabilities come from rows, and this session has no dataset."),
    );
  const { element, picture } = new Inquiry(session, dataset);
  return sessionFrame(session, element, picture.scene);
}
