/** The view where findings are set and every variable's probabilities are read. */
import { call, path } from "../api/request.js";
import { pogLegend } from "../graph/legend.js";
import { Picture } from "../graph/picture.js";
import { pogStrokes } from "../graph/strokes.js";
import { button, fill, h, panel, refill, select } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { removableChip } from "../ui/chip.js";
import { notice, Outcome } from "../ui/notice.js";
import { coalesced } from "../ui/timing.js";
import { sessionFrame, sessionWarnings } from "./frame.js";
import { LiveSession } from "./live.js";
import { Monitor } from "./monitor.js";
/** @import { Answer, Dataset } from "../api/types.js" */

const MODES = [
  ["given", "As observations"],
  ["do", "As interventions"],
];

class Inquiry {
  /** @type {Map<string, string>} Not in the address, where a patient's findings would stay in the history. */
  #findings = new Map();
  /** @type {Monitor[]} */
  #monitors = [];
  /** @type {{version: number, dataset: Dataset, answer: Answer} | undefined} */
  #baseline;
  #outcome = new Outcome();
  #refresh = coalesced(() => this.#update(), 100);
  #mode = select({ "aria-label": "Kind of findings", onchange: () => this.#change() }, MODES);
  #intervals = h("input", { type: "checkbox", onchange: () => this.#change() });
  #filter = h("input", {
    type: "search",
    placeholder: "Filter variables",
    "aria-label": "Filter variables",
    oninput: () => this.#applyFilter(),
  });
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
      this.#filter,
      this.#mode,
      h("label", { class: "row" }, this.#intervals, "95% intervals"),
    );
    const controls = h(
      "div",
      { class: "panel padded inquiry" },
      h("div", { class: "stack tight" }, this.#chips, this.#note),
      options,
    );
    this.picture = new Picture(session.state.id, session.signal, { onChoose: (name) => this.#point(name) });
    const graph = h(
      "div",
      { class: "area-graph" },
      sessionWarnings(session),
      panel("Graph", this.picture.tools, this.picture.element, this.#legend),
    );
    const bars = h("div", { class: "stack" }, controls, this.#outcome.element, this.#warnings, this.#grid);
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
    fill(this.#legend, pogLegend(state.pog, false));
  }

  /** @param {string} chosen The variable that was chosen in the graph. */
  #point(chosen) {
    for (const { name, element } of this.#monitors) {
      element.classList.toggle("chosen", name === chosen);
      if (name === chosen) element.scrollIntoView({ block: "center" });
    }
  }

  /**
   * @param {object} body
   * @returns {Promise<Answer>}
   */
  #query(body) {
    return call("POST", `${this.session.address}/query`, { body, signal: this.session.signal });
  }

  /** The answer without findings, and the dataset, which has the order of the states. */
  async #loadBaseline() {
    const { state, signal } = this.session;
    if (this.#baseline?.version === state.version) return this.#baseline;
    const [dataset, answer] = await Promise.all([
      call("GET", path`v1/datasets/${this.dataset}`, { signal }),
      this.#query({}),
    ]);
    return (this.#baseline = { version: state.version, dataset, answer });
  }

  /** Bars that do not answer the findings as they now stand stay greyed. */
  async #update() {
    const asked = this.#request();
    const findings = new Map(this.#findings);
    const answered = await this.#outcome.attempt(async () => {
      const baseline = await this.#loadBaseline();
      const answer = findings.size || asked.interval ? await this.#query(asked) : baseline.answer;
      this.#arrange(baseline.dataset, answer);
      this.#show(answer, findings.size ? baseline.answer : undefined, findings, "do" in asked);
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

  /**
   * @param {Dataset} dataset
   * @param {Answer} answer
   */
  #arrange(dataset, answer) {
    const variables = dataset.variables.filter(({ name }) => Object.hasOwn(answer.marginals, name));
    refill(
      this.#grid,
      variables.map(({ name, states }) => [name, states]),
      () => {
        this.#monitors = variables.map(
          (variable) => new Monitor(variable, (state) => this.#toggle(variable.name, state)),
        );
        this.#applyFilter();
        return this.#monitors.map(({ element }) => element);
      },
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

  #applyFilter() {
    const wanted = this.#filter.value.trim().toLowerCase();
    for (const { name, element } of this.#monitors) element.hidden = !name.toLowerCase().includes(wanted);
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
