/** The top candidates' probabilities over time: first as the rows came, then answer by answer. */
import { fill, h, svg } from "../ui/dom.js";
import { counted, percent } from "../ui/format.js";
/** @import { HistoryPoint } from "../api/types.js" */

/** @typedef {{label: string, slot: number, column: number}} Series `column` is its place in each point. */

const EDGE = { left: 42, right: 16, top: 10, bottom: 24 };
const CEILINGS = [0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1];
const MARKERS = [
  "M-4 0a4 4 0 1 0 8 0 4 4 0 1 0-8 0",
  "M-3.5-3.5h7v7h-7z",
  "M0-5 4.5 3.5h-9z",
  "M0-5 5 0 0 5-5 0z",
  "M0 5 4.5-3.5h-9z",
];
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/**
 * A series' line, which its dashes and its marker tell apart as well as its colour.
 * @param {number} slot
 * @param {number[][]} points
 */
export function seriesLine(slot, points) {
  const marker = svg("path", { d: MARKERS[slot], transform: `translate(${points.at(-1)})` });
  return svg("g", { class: `series slot-${slot}` }, svg("polyline", { points: points.join(" ") }), marker);
}

/**
 * Places across the plot, from 0 to 1: rows by their logarithm, and answers evenly after them.
 * @param {HistoryPoint[]} points
 */
function timeline(points) {
  const answers = points.filter(({ report }) => report !== null).length;
  const rows = points.at(-1)?.rows ?? 0;
  const split = rows && 1 - Math.min(0.5, 0.1 * answers);
  /** @param {number} count */
  const ofRows = (count) => rows && (split * Math.log1p(count)) / Math.log1p(rows);
  const places = points.map((point, i) =>
    point.report === null ? ofRows(point.rows) : 1 - ((1 - split) * (points.length - 1 - i)) / answers,
  );
  const powers = Array.from({ length: String(rows).length }, (_, i) => 10 ** i).filter(
    (power) => power > 1 && power < rows,
  );
  const ticks = powers.map((power) => ({ place: ofRows(power), label: compact.format(power) }));
  return { places, split, answers, rows, ticks };
}

/**
 * @param {ReturnType<typeof timeline>} time
 * @param {(place: number) => number} x
 * @param {number} bottom
 */
function timeAxis({ split, answers, rows, ticks }, x, bottom) {
  const y = bottom + 16;
  const roomy = ticks.filter(({ place }) => x(split) - x(place) > 78);
  const spaced = roomy.filter(({ place }, i) => i % 2 === 0 || x(place) - x(roomy[i - 1].place) > 30);
  return [
    answers > 0 &&
      svg("rect", {
        class: "band",
        x: x(split),
        y: EDGE.top,
        width: x(1) - x(split),
        height: bottom - EDGE.top,
      }),
    ...spaced.map(({ place, label }) => svg("text", { x: x(place), y, "text-anchor": "middle" }, label)),
    rows > 0 && svg("text", { x: x(split) - 4, y, "text-anchor": "end" }, `${compact.format(rows)} rows`),
    answers > 0 && svg("text", { x: x(split) + 4, y }, x(1) - x(split) > 50 ? "answers →" : "ans."),
  ];
}

export class Plot {
  #chart = svg("svg", { role: "img", "aria-label": "The leading candidates' probabilities over time" });
  #cursor = svg("line", { class: "cursor" });
  #tip = h("div", { class: "tip", hidden: true });
  element = h("div", { class: "plot" }, this.#chart, this.#tip);
  /** @type {HistoryPoint[]} */
  #points = [];
  /** @type {Series[]} */
  #series = [];
  /** @type {number[]} */
  #xs = [];

  constructor() {
    new ResizeObserver(() => this.show(this.#points, this.#series)).observe(this.element);
    this.element.addEventListener("pointermove", ({ clientX }) =>
      this.#point(clientX - this.element.getBoundingClientRect().left),
    );
    this.element.addEventListener("pointerleave", () => {
      this.#tip.hidden = true;
      this.#cursor.remove();
    });
  }

  /**
   * @param {HistoryPoint[]} points
   * @param {Series[]} series
   */
  show(points, series) {
    [this.#points, this.#series] = [points, series];
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!points.length || !width) return;
    const highest = Math.max(...points.flatMap(({ posterior }) => posterior));
    const ceiling = CEILINGS.find((value) => value >= highest) ?? 1;
    /** @param {number} place */
    const x = (place) => EDGE.left + place * (width - EDGE.left - EDGE.right);
    /** @param {number} probability */
    const y = (probability) => EDGE.top + (1 - probability / ceiling) * (height - EDGE.top - EDGE.bottom);
    const time = timeline(points);
    this.#xs = time.places.map(x);
    const grid = [0, ceiling / 2, ceiling].flatMap((level) => [
      svg("line", { x1: x(0), x2: x(1), y1: y(level), y2: y(level) }),
      svg("text", { x: x(0) - 7, y: y(level) + 4, "text-anchor": "end" }, `${Math.round(100 * level)}%`),
    ]);
    const lines = series.map(({ slot, column }) =>
      seriesLine(
        slot,
        points.map(({ posterior }, i) => [this.#xs[i], y(posterior[column])]),
      ),
    );
    fill(this.#chart, timeAxis(time, x, y(0)), grid, lines.reverse());
  }

  /**
   * Shows the values nearest to the pointer.
   * @param {number} at
   */
  #point(at) {
    const gaps = this.#xs.map((x) => Math.abs(x - at));
    const index = gaps.indexOf(Math.min(...gaps));
    if (index < 0) return;
    const { rows, report, posterior } = this.#points[index];
    const x = this.#xs[index];
    const values = this.#series.map(({ label, column }) =>
      h("div", {}, label, h("strong", {}, percent(posterior[column]))),
    );
    fill(
      this.#tip,
      h("small", {}, report === null ? `After ${counted(rows, "row")}` : `After answer ${report}`),
      values,
    );
    this.#tip.hidden = false;
    this.#tip.style.left = `${x > this.element.clientWidth / 2 ? x - this.#tip.offsetWidth - 10 : x + 10}px`;
    this.#cursor.remove();
    this.#cursor = this.#chart.appendChild(
      svg("line", {
        class: "cursor",
        x1: x,
        x2: x,
        y1: EDGE.top,
        y2: this.element.clientHeight - EDGE.bottom,
      }),
    );
  }
}
