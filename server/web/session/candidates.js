/** The most probable candidates, each told by how it differs from the chosen one, and their history. */
import { call, path } from "../api/request.js";
import { differences } from "../graph/links.js";
import { Bar } from "../ui/bar.js";
import { button, fill, h, named, panel, refill, set, svg } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { Outcome } from "../ui/notice.js";
import { coalesced } from "../ui/timing.js";
import { Plot, seriesLine } from "./plot.js";
import { labelOf } from "./wording.js";
/** @import { Graph, History } from "../api/types.js" */
/** @import { LiveSession } from "./live.js" */

/** @typedef {{label: string, graph: Graph}} Preview */

const TOP = 5;
const TOLD_CHANGES = 12;
const VERBS = { added: "adds ", reversed: "flips to ", removed: "drops " };

/** @param {ReturnType<typeof differences>} changes From the chosen graph. */
function description(changes) {
  if (!changes.length) return ["The chosen graph"];
  changes.sort((a, b) => a.change.localeCompare(b.change));
  const words = changes.slice(0, TOLD_CHANGES).flatMap(({ ends, change }, i) => {
    const lead = change === changes[i - 1]?.change ? ", " : `${i ? "; " : ""}${VERBS[change]}`;
    return [lead, named(ends[0]), " → ", named(ends[1])];
  });
  return changes.length > TOLD_CHANGES ? [...words, ` and ${changes.length - TOLD_CHANGES} more`] : words;
}

/** One of the places in the list. A candidate keeps its slot, and so its colour, while it stays on top. */
class Slot {
  bar = new Bar();
  #words = h("span", { class: "words" });
  /** @type {(Preview & {index: number}) | undefined} */
  candidate;
  /** @type {[Preview, Graph] | []} What the words compare. */
  #told = [];

  /**
   * @param {number} number
   * @param {() => void} onClick
   */
  constructor(number, onClick) {
    const key = svg(
      "svg",
      { class: "key", viewBox: "0 0 32 12" },
      seriesLine(number, [
        [0, 6],
        [26, 6],
      ]),
    );
    this.element = button([key, this.#words, this.bar.track, this.bar.figure], onClick, {
      class: `candidate slot-${number}`,
    });
  }

  /** @param {Graph} chosen */
  describe(chosen) {
    const { candidate } = this;
    if (!candidate || (candidate === this.#told[0] && chosen === this.#told[1])) return;
    this.#told = [candidate, chosen];
    fill(
      this.#words,
      h("strong", {}, candidate.label),
      " ",
      description(differences(chosen, candidate.graph)),
    );
    this.element.title = this.#words.textContent ?? "";
  }
}

export class Candidates {
  #slots = Array.from({ length: TOP }, (_, number) => new Slot(number, () => this.#toggle(number)));
  #list = h("div", { class: "candidates" });
  #rest = h("small");
  #plot = new Plot();
  #outcome = new Outcome();
  #set = "";
  /** @type {Preview | undefined} The one to show in place of the pog. */
  preview;

  /**
   * @param {LiveSession} session
   * @param {() => void} onPreview
   */
  constructor(session, onPreview) {
    this.session = session;
    this.onPreview = onPreview;
    this.panels = [
      panel("Leading candidates", this.#rest, this.#outcome.element, this.#list),
      panel("History", h("small", {}, "Rows on a log scale, then answers"), this.#plot.element),
    ];
    session.watch(() => this.#showProbabilities());
    session.watch(coalesced(() => this.#outcome.attempt(() => this.#load())));
  }

  endPreview() {
    this.preview = undefined;
    this.#markPreview();
  }

  /** @param {number} number */
  #toggle(number) {
    const { candidate } = this.#slots[number];
    this.preview = this.preview === candidate ? undefined : candidate;
    this.#markPreview();
  }

  #markPreview() {
    for (const { element, candidate } of this.#slots)
      set(element, { "aria-pressed": String(Boolean(candidate) && candidate === this.preview) });
    this.onPreview();
  }

  /** @param {number} index */
  #slotOf(index) {
    return this.#slots.findIndex(({ candidate }) => candidate?.index === index);
  }

  async #load() {
    const { session } = this;
    const setId = session.state.candidate_set;
    /** @type {History} */
    const { candidates, points } = await session.get(`history?top=${TOP}&points=40`);
    const loading = candidates.map(async ({ candidate: index, name }) => {
      const kept = setId === this.#set ? this.#slots[this.#slotOf(index)]?.candidate : undefined;
      if (kept || setId !== session.state.candidate_set) return kept;
      const graph = await call("GET", path`v1/candidate-sets/${setId}/candidates/${index}`, {
        signal: session.signal,
      });
      return { index, label: labelOf(index, name), graph };
    });
    const top = (await Promise.all(loading)).flatMap((candidate) => candidate ?? []);
    // A renewal came meanwhile, and with it another load.
    if (setId !== session.state.candidate_set) return;
    this.#set = setId;
    this.#seat(top);
    this.#showProbabilities();
    this.#plot.show(
      points,
      top.map(({ index, label }, column) => ({ label, column, slot: this.#slotOf(index) })),
    );
  }

  /** @param {(Preview & {index: number})[]} top */
  #seat(top) {
    const newcomers = top.filter((candidate) => !this.#slots.some((slot) => slot.candidate === candidate));
    for (const slot of this.#slots)
      if (!slot.candidate || !top.includes(slot.candidate)) slot.candidate = newcomers.shift();
    if (this.preview && !top.some((candidate) => candidate === this.preview)) this.endPreview();
    const order = top.map(({ index }) => this.#slotOf(index));
    refill(this.#list, order, () => order.map((number) => this.#slots[number].element));
  }

  #showProbabilities() {
    const { posterior, decision, candidate_set: setId } = this.session.state;
    if (setId !== this.#set) return;
    for (const slot of this.#slots) {
      slot.bar.show(slot.candidate ? posterior[slot.candidate.index] : 0);
      slot.describe(decision.graph);
    }
    const rest = posterior.filter((_, index) => this.#slotOf(index) < 0);
    fill(
      this.#rest,
      rest.length > 0 &&
        `The other ${rest.length.toLocaleString("en")}: ${percent(rest.reduce((a, b) => a + b))}`,
    );
  }
}
