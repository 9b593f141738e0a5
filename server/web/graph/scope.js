/** How much of a graph is drawn: all of one that can be read at a glance, and else a part. */
import { button, fill, h } from "../ui/dom.js";
import { around, busiest, neighboursOf, within } from "./part.js";
/** @import { Graph } from "../api/types.js" */

const PART = 28;
/** Past so many variables a whole picture is a tangle, and would stall the page. */
export const MOST_DRAWN = 400;

export class Scope {
  /** @type {Graph} */
  #dag = { nodes: [], directed: [], undirected: [] };
  #neighbours = neighboursOf(this.#dag);
  /** @type {Set<string>} */
  #part = new Set();
  #wantsAll = false;
  #count = h("span");
  #toggle;

  /**
   * @param {number} room How many variables the view can show so that they can be read.
   * @param {() => void} onToggle
   */
  constructor(room, onToggle) {
    this.room = room;
    const toggle = () => {
      this.#wantsAll = !this.#wantsAll;
      onToggle();
    };
    this.#toggle = button(null, toggle, { class: "link" });
    this.element = h("div", { class: "scope", hidden: true }, this.#count, this.#toggle);
  }

  get isPartial() {
    const count = this.#dag.nodes.length;
    return count > (this.#wantsAll ? MOST_DRAWN : this.room);
  }

  /** @param {Graph} dag */
  take(dag) {
    this.#dag = dag;
    this.#neighbours = neighboursOf(dag);
  }

  /** @param {string} name */
  has(name) {
    return this.#neighbours.has(name);
  }

  /**
   * Moves the part to these variables, unless it holds them and their neighbours already.
   * @param {string[]} focus
   */
  aim(focus) {
    if ([...around(this.#neighbours, focus, 0)].some((name) => !this.#part.has(name)))
      this.#part = around(this.#neighbours, focus, PART);
  }

  /**
   * How many of a variable's neighbours are not drawn.
   * @param {string} name
   */
  beyond(name) {
    const others = (this.isPartial && this.#neighbours.get(name)) || [];
    return others.filter((other) => !this.#part.has(other)).length;
  }

  /** The DAG to draw. */
  drawn() {
    const all = this.#dag.nodes.length;
    if (this.isPartial && ![...this.#part].some((name) => this.has(name)))
      this.aim([busiest(this.#neighbours)]);
    const dag = this.isPartial ? within(this.#dag, this.#part) : this.#dag;
    this.element.hidden = all <= this.room;
    this.#toggle.hidden = all > MOST_DRAWN;
    fill(this.#toggle, this.isPartial ? "Draw all" : "Draw a part");
    fill(
      this.#count,
      `${this.isPartial ? `${dag.nodes.length} of` : "All"} ${all.toLocaleString("en")} variables`,
    );
    return dag;
  }
}
