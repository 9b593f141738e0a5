/** The graph on screen. Its nodes stay put until it has changed much, or the user has it tidied. */
import { button, fill, h, refill, select, svg } from "../ui/dom.js";
import { icon, iconOnly } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
import { coalesced, sleep } from "../ui/timing.js";
import { Camera } from "./camera.js";
import { drawBeyond, drawEdge, drawNodes } from "./drawing.js";
import { boxAround, cornersOf, fetchLayout, places, suits } from "./layout.js";
import { keyOf } from "./links.js";
import { Overview } from "./overview.js";
import { Scope } from "./scope.js";
/** @import { Graph, Pair } from "../api/types.js" */
/** @import { Stroke } from "./drawing.js" */
/** @import { Layout } from "./layout.js" */

/** The scale below which names are hard to read. */
const READABLE = 0.8;

/** @type {Map<string, Layout>} By subject and scope, so that a layout outlasts its view. */
const layouts = new Map();

export class Picture {
  #edgeLayer = svg("g");
  #nodeLayer = svg("g");
  #markLayer = svg("g");
  scene = svg("g", { class: "scene" }, this.#edgeLayer, this.#nodeLayer, this.#markLayer);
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
  #whole = { nodes: [], directed: [], undirected: [] };
  /** As much of it as is drawn. */
  #dag = this.#whole;
  #scope;
  /** @type {Layout | undefined} */
  #layout;
  /** @type {string[]} */
  #marked = [];
  #chosen = "";
  /** @type {string[]} */
  #focus = [];
  /** @type {(() => void) | undefined} Moves the camera, once what it is to show has been laid out. */
  #move;

  /**
   * @param {string} subject
   * @param {AbortSignal} signal
   * @param {number} room How many variables are drawn at once, unless the user asks for all.
   * @param {{onAsk?: (pair: Pair) => void, onChoose?: (name: string) => void}} listener Of the
   *   user's choice of an askable edge, and of a variable or ("") none.
   */
  constructor(subject, signal, room, listener) {
    this.subject = subject;
    this.listener = listener;
    this.#scope = new Scope(room, () => this.#update());
    this.caption = this.#scope.element;
    this.layOut = coalesced(() => this.#outcome.attempt(() => this.#fetchLayout(signal)));
    this.#screen.addEventListener("click", ({ target }) => target === this.#screen && this.#visit(""));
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
    this.element = h(
      "div",
      { class: "canvas" },
      this.#screen,
      this.#overview.element,

      this.#outcome.element,
    );
  }

  /**
   * @param {Graph} dag What to lay out, should that be needed.
   * @param {Stroke[]} strokes
   * @param {string[]} marked The nodes to pick out. The accented strokes come into view, or else the last of these.
   */
  show(dag, strokes, marked) {
    if (dag !== this.#whole) {
      this.#scope.take((this.#whole = dag));
      refill(this.#finder, dag.nodes, () => this.#newFinder());
    }
    [this.#strokes, this.#marked] = [strokes, marked];
    const accented = strokes.filter(({ accent }) => accent).flatMap(({ ends }) => ends);
    const focus = accented.length ? accented : marked.slice(-1);
    if (focus.length && JSON.stringify(focus) !== JSON.stringify(this.#focus)) {
      this.#choose("");
      this.#scope.aim(focus);
      this.#move = () => this.#reveal(focus);
    }
    this.#focus = focus;
    this.#update();
  }

  #update() {
    const dag = this.#scope.drawn();
    const isNew = dag !== this.#dag && JSON.stringify(dag) !== JSON.stringify(this.#dag);
    const kept = layouts.get(this.#layoutKey);
    this.#dag = dag;
    if (isNew && !(kept && suits(kept, dag))) this.layOut();
    // The camera needs the screen's size, so this waits until the view is on the page.
    else if (isNew && kept && kept !== this.#layout) requestAnimationFrame(() => this.#adopt(kept));
    this.#draw();
  }

  get #layoutKey() {
    return `${this.subject} ${this.#scope.isPartial}`;
  }

  /** @param {AbortSignal} signal */
  async #fetchLayout(signal) {
    const key = this.#layoutKey;
    const layout = await fetchLayout(this.#dag, signal);
    layouts.set(key, layout);
    // Reading a large layout and drawing it are each long enough for a task of their own.
    await sleep(0);
    if (places(layout, this.#dag)) this.#adopt(layout);
  }

  async #toggleFullScreen() {
    if (document.fullscreenElement) return document.exitFullscreen();
    await this.element.closest(".panel")?.requestFullscreen();
    this.#camera.fit();
  }

  /** @param {Layout} layout */
  #adopt(layout) {
    this.#layout = layout;
    this.#nodes = drawNodes(layout);
    this.#edges.clear();
    this.#move ??= () => this.#reveal(this.#focus);
    fill(this.#edgeLayer);
    fill(this.#nodeLayer, [...this.#nodes.values()]);
    for (const [name, node] of this.#nodes) {
      node.addEventListener("click", () => this.#visit(name === this.#chosen ? "" : name));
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
    const strokes = this.#strokes.filter(({ ends }) => ends.every((name) => layout.boxes.has(name)));
    this.#edges = new Map(
      strokes.map((stroke) => [keyOf(stroke.ends), this.#edgeFor(layout, stroke, former)]),
    );
    for (const [key, { element }] of former) if (this.#edges.get(key)?.element !== element) element.remove();
    this.#highlight(layout);
    this.#move?.();
    this.#move = undefined;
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
    // Only changes fade in. To animate all of a large picture would stall the page.
    element.classList.toggle("fresh", former.size > 0);
    if (stroke.askable) element.addEventListener("click", () => this.listener.onAsk?.(stroke.ends));
    return { element, look };
  }

  /**
   * Brings variables into view, and with a pair of them the line between.
   * @param {string[]} names
   */
  #reveal(names, scale = READABLE) {
    const boxes = names.flatMap((name) => this.#layout?.boxes.get(name) ?? []);
    const line = (names.length === 2 && this.#layout?.curves.get(keyOf([names[0], names[1]]))) || [];
    if (boxes.length) this.#camera.reveal(boxAround([...boxes.flatMap(cornersOf), ...line]), scale);
  }

  /** @param {string} name Empty for none. */
  #choose(name) {
    if (name !== this.#chosen) this.listener.onChoose?.(name);
    this.#chosen = name;
  }

  /**
   * Chooses a variable, and draws any of its neighbours that were left out.
   * @param {string} name
   */
  #visit(name) {
    this.#choose(name);
    if (name) this.#scope.aim([name]);
    if (name) this.#move ??= () => this.#reveal([name], 0);
    this.#update();
  }

  /** The chosen variable's links. */
  #touching() {
    return this.#strokes.map(({ ends }) => ends).filter((ends) => ends.includes(this.#chosen));
  }

  /**
   * Outlines the marked variables, and dims all but the chosen one and its neighbours.
   * @param {Layout} layout
   */
  #highlight({ boxes }) {
    if (!this.#nodes.has(this.#chosen)) this.#choose("");
    const chosen = this.#chosen;
    const touching = chosen ? this.#touching() : [];
    const [near, keys] = [new Set([chosen, ...touching.flat()]), new Set(touching.map(keyOf))];
    for (const [name, node] of this.#nodes) {
      node.classList.toggle("marked", this.#marked.includes(name));
      node.classList.toggle("dim", chosen !== "" && !near.has(name));
      node.classList.toggle("chosen", name === chosen);
    }
    for (const [key, { element }] of this.#edges)
      element.classList.toggle("dim", chosen !== "" && !keys.has(key));
    const rim = [...boxes]
      .map(([name, box]) => ({ box, count: !chosen || near.has(name) ? this.#scope.beyond(name) : 0 }))
      .filter(({ count }) => count);
    refill(this.#markLayer, rim, () => rim.map(({ box, count }) => drawBeyond(box, count)));
  }

  #newFinder() {
    const options = [["", "Find a variable…"], ...this.#whole.nodes.map((name) => [name, name])];
    const finder = select({ "aria-label": "Find a variable", "data-key": "finder" }, options);
    finder.addEventListener("change", () => {
      const name = finder.value;
      this.#move = () => (name ? this.#reveal([name, ...this.#touching().flat()], 1) : this.#camera.fit());
      this.#visit(name);
    });
    // So that the same variable can be found again.
    finder.addEventListener("blur", () => (finder.value = ""));
    return finder;
  }
}
