import { fill, h } from "./dom.js";
import { percent } from "./format.js";

/**
 * Rounded to about a pixel, so that a change too small to see starts no animation.
 * @param {number} share
 */
const place = (share) => `${Math.round(200 * share) / 2}%`;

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
    this.#fill.style.width = place(probability);
    this.#mark.hidden = mark === undefined;
    this.#mark.style.left = place(mark ?? 0);
    this.#range.hidden = !range;
    Object.assign(this.#range.style, { left: place(low), width: place(high - low) });
    fill(this.figure, percent(probability));
    return this;
  }
}
