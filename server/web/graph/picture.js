/** The graph on screen. Its nodes stay put until it has changed much, or the user has it tidied. */
import { button, fill, h, refill, select, svg } from "../ui/dom.js";
import { icon, iconOnly } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
import { coalesced } from "../ui/timing.js";
import { Camera } from "./camera.js";
import { drawEdge, drawNodes } from "./drawing.js";
import { boxAround, cornersOf, curveOf, fetchLayout, places, suits } from "./layout.js";
import { keyOf } from "./links.js";
import { Overview } from "./overview.js";
/** @import { Graph, Pair } from "../api/types.js" */
/** @import { Stroke } from "./drawing.js" */
/** @import { Layout, Point } from "./layout.js" */

/** The scale below which names are hard to read. */
const READABLE = 0.8;

/** @type {Map<string, Layout>} By subject, so that a layout outlasts its view. */
const layouts = new Map();

export class Picture {
  #edgeLayer = svg("g");
  #nodeLayer = svg("g");
  scene = svg("g", { class: "scene" }, this.#edgeLayer, this.#nodeLayer);
  #screen = svg("svg", { class: "graph", tabindex: 0, role: "group", "aria-label": "The graph" }, this.scene);
  /** @type {Overview} */
  #overview = new Overview((point) => this.#camera.centreOn(point));
  #camera = new Camera(this.#screen, this.scene, (seen) => this.#overview.frame(seen));
  #finder = h("span");
  #outcome = new Outcome();
  /** @type {Map<string, SVGGElement>} */
  #nodes = new Map();
  /** @type {Map<string, {element: SVGGElement, look: string}>} */
  #edges = new Map();
  /** @type {Stroke[]} */
  #strokes = [];
  /** @type {Graph} */
  #dag = { nodes: [], directed: [], undirected: [] };
  /** @type {Layout | undefined} */
  #layout;
  /** @type {string[]} */
  #marked = [];
  #chosen = "";
  #revealed = "";

  /**
   * @param {string} subject
   * @param {AbortSignal} signal
   * @param {{onAsk?: (pair: Pair) => void, onChoose?: (name: string) => void}} listener Of the
   *   user's choice of an askable edge, and of a variable or ("") none.
   */
  constructor(subject, signal, listener) {
    this.subject = subject;
    this.listener = listener;
    this.layOut = coalesced(() =>
      this.#outcome.attempt(async () => this.#adopt(await fetchLayout(this.#dag, signal))),
    );
    this.#screen.addEventListener("click", ({ target }) => target === this.#screen && this.#choose(""));
    this.tools = h(
      "div",
      { class: "row tools" },
      this.#finder,
      button(icon("minus"), () => this.#camera.zoom(1 / 1.4), iconOnly("Zoom out")),
      button(icon("plus"), () => this.#camera.zoom(1.4), iconOnly("Zoom in")),
      button(icon("fit"), () => this.#camera.fit(), iconOnly("Show the whole graph")),
      button(icon("tidy"), this.layOut, iconOnly("Tidy the layout")),
      document.fullscreenEnabled &&
        button(icon("enlarge"), () => this.#toggleFullScreen(), iconOnly("Full screen")),
    );
    this.element = h("div", { class: "canvas" }, this.#screen, this.#overview.element, this.#outcome.element);
  }

  /**
   * @param {Graph} dag What to lay out, should that be needed.
   * @param {Stroke[]} strokes
   * @param {string[]} marked The nodes to pick out. The pair in question comes into view, or else the last of these.
   */
  show(dag, strokes, marked) {
    const isNew = JSON.stringify(dag) !== JSON.stringify(this.#dag);
    [this.#dag, this.#strokes, this.#marked] = [dag, strokes, marked];
    const kept = layouts.get(this.subject);
    if (isNew && !(kept && suits(kept, dag))) this.layOut();
    // The camera needs the screen's size, so this waits until the view is on the page.
    else if (isNew && kept && !this.#layout) requestAnimationFrame(() => this.#adopt(kept));
    this.#draw();
  }

  async #toggleFullScreen() {
    if (document.fullscreenElement) return document.exitFullscreen();
    await this.element.closest(".panel")?.requestFullscreen();
    this.#camera.fit();
  }

  /** @param {Layout} layout */
  #adopt(layout) {
    layouts.set(this.subject, (this.#layout = layout));
    this.#nodes = drawNodes(layout);
    this.#edges.clear();
    this.#revealed = "";
    fill(this.#edgeLayer);
    fill(this.#nodeLayer, [...this.#nodes.values()]);
    for (const [name, node] of this.#nodes) {
      node.addEventListener("click", () => this.#choose(name === this.#chosen ? "" : name));
      // It grows under the mouse, and must not slip behind its neighbours.
      node.addEventListener("pointerenter", ({ pointerType }) => {
        if (pointerType === "mouse" && node.nextSibling) this.#nodeLayer.append(node);
      });
    }
    const points = [...[...layout.boxes.values()].flatMap(cornersOf), ...[...layout.curves.values()].flat()];
    this.#overview.map(boxAround(points), [...layout.boxes.values()]);
    this.#camera.fit(boxAround(points), false);
    this.#draw();
  }

  #draw() {
    const layout = this.#layout;
    if (!layout || !places(layout, this.#dag)) return;
    const former = this.#edges;
    this.#edges = new Map(
      this.#strokes.map((stroke) => [keyOf(stroke.ends), this.#edgeFor(layout, stroke, former)]),
    );
    for (const [key, { element }] of former) if (this.#edges.get(key)?.element !== element) element.remove();
    const asked = this.#strokes.find(({ accent }) => accent === "asked")?.ends;
    for (const [name, node] of this.#nodes) node.classList.toggle("marked", this.#marked.includes(name));
    const marked = JSON.stringify(this.#marked);
    if (this.#marked.length && marked !== this.#revealed) {
      this.#choose("");
      if (asked) this.#reveal(asked, curveOf(layout, asked));
      else this.#reveal(this.#marked.slice(-1));
    }
    this.#revealed = marked;
    this.#choose(this.#chosen);
  }

  /**
   * The edge's former element if it still looks the same, or else a new one in the picture.
   * @param {Layout} layout
   * @param {Stroke} stroke
   * @param {Map<string, {element: SVGGElement, look: string}>} former
   */
  #edgeFor(layout, stroke, former) {
    const look = JSON.stringify([stroke.ends, stroke.kind, stroke.accent, stroke.askable]);
    const kept = former.get(keyOf(stroke.ends));
    if (kept?.look === look) {
      refill(/** @type {Element} */ (kept.element.lastElementChild), stroke.title, () => stroke.title);
      return kept;
    }
    const element = this.#edgeLayer.appendChild(drawEdge(layout, stroke));
    if (stroke.askable) element.addEventListener("click", () => this.listener.onAsk?.(stroke.ends));
    return { element, look };
  }

  /**
   * @param {string[]} names
   * @param {Point[]} [also]
   */
  #reveal(names, also = [], scale = READABLE) {
    const boxes = names.flatMap((name) => this.#layout?.boxes.get(name) ?? []);
    this.#camera.reveal(boxAround([...boxes.flatMap(cornersOf), ...also]), scale);
  }

  /**
   * Dims all but a variable and its neighbours, and returns their names.
   * @param {string} name Empty for none.
   */
  #choose(name) {
    const chosen = this.#nodes.has(name) ? name : "";
    if (chosen !== this.#chosen) this.listener.onChoose?.(chosen);
    this.#chosen = chosen;
    const touching = this.#strokes.filter(({ ends }) => ends.includes(this.#chosen)).map(({ ends }) => ends);
    const [near, keys] = [new Set([this.#chosen, ...touching.flat()]), new Set(touching.map(keyOf))];
    for (const [other, node] of this.#nodes) {
      node.classList.toggle("dim", this.#chosen !== "" && !near.has(other));
      node.classList.toggle("chosen", other === this.#chosen);
    }
    for (const [key, { element }] of this.#edges)
      element.classList.toggle("dim", this.#chosen !== "" && !keys.has(key));
    refill(this.#finder, [this.#dag.nodes, this.#chosen], () => this.#newFinder());
    return [...near];
  }

  #newFinder() {
    const options = [["", "Find a variable…"], ...this.#dag.nodes.map((name) => [name, name])];
    const finder = select({ "aria-label": "Find a variable", "data-key": "finder" }, options, this.#chosen);
    finder.addEventListener("change", () => {
      const near = this.#choose(finder.value);
      if (finder.value) this.#reveal(near, [], 1);
      else this.#camera.fit();
    });
    return finder;
  }
}
