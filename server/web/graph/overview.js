/** A small map of the whole graph, which shows the part on screen. A click moves there. */
import { fill, set, svg } from "../ui/dom.js";
import { rectOf } from "./layout.js";
/** @import { Box, Point } from "./layout.js" */

export class Overview {
  #nodes = svg("g");
  #window = svg("rect", { class: "window" });
  element = svg("svg", { class: "overview", "aria-hidden": "true" }, this.#nodes, this.#window);

  /** @param {(point: Point) => void} onPoint */
  constructor(onPoint) {
    this.element.addEventListener("click", ({ clientX, clientY }) =>
      onPoint(new DOMPoint(clientX, clientY).matrixTransform(this.element.getScreenCTM()?.inverse())),
    );
  }

  /**
   * @param {Box} whole
   * @param {Box[]} boxes
   */
  map(whole, boxes) {
    set(this.element, { viewBox: Object.values(rectOf(whole)).join(" ") });
    fill(
      this.#nodes,
      boxes.map((box) => svg("rect", rectOf(box))),
    );
  }

  /** @param {Box} seen */
  frame(seen) {
    set(this.#window, rectOf(seen));
  }
}
