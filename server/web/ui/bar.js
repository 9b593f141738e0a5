import { h } from "./dom.js";
import { percent } from "./format.js";

/** A probability as a bar and a figure. It is kept between updates, so that it moves. */
export class Bar {
  #fill = h("span", { class: "fill" });
  #mark = h("span", { class: "mark", hidden: true });
  #range = h("span", { class: "range", hidden: true });
  track = h("span", { class: "track" }, this.#fill, this.#mark, this.#range);
  figure = h("span", { class: "figure" });

  /**
   * @param {number} probability
   * @param {{mark?: number, range?: [number, number]}} [extras] A value to compare with; an interval.
   */
  show(probability, { mark, range } = {}) {
    const [low, high] = range ?? [0, 0];
    this.#fill.style.width = `${100 * probability}%`;
    this.#mark.hidden = mark === undefined;
    this.#mark.style.left = `${100 * (mark ?? 0)}%`;
    this.#range.hidden = !range;
    Object.assign(this.#range.style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
    this.figure.textContent = percent(probability);
    return this;
  }
}
