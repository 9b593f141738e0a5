/** One variable's probabilities as bars. A click on a state makes it a finding. */
import { Bar } from "../ui/bar.js";
import { button, fill, h, named, set } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { icon } from "../ui/icons.js";
/** @import { Answer, Variable } from "../api/types.js" */

/** @param {number} change */
function shift(change) {
  const points = Math.abs(100 * change).toFixed(1);
  return points === "0.0" ? "" : `${change > 0 ? "▲" : "▼"} ${points}`;
}

export class Monitor {
  #tag = h("small", { class: "tag" });

  /**
   * @param {Pick<Variable, "name" | "states">} variable
   * @param {(state: string) => void} onToggle
   */
  constructor({ name, states }, onToggle) {
    this.name = name;
    this.rows = states.map((state) => {
      const [bar, change, bounds] = [
        new Bar(),
        h("small", { class: "shift" }),
        h("small", { class: "bounds" }),
      ];
      const content = [h("bdi", { class: "state" }, state), bar.track, bar.figure, change, bounds];
      return {
        state,
        bar,
        change,
        bounds,
        element: button(content, () => onToggle(state), { class: "quiet" }),
      };
    });
    const heading = h("header", {}, h("h2", {}, named(name)), this.#tag);
    this.element = h(
      "section",
      { class: "panel monitor", "aria-label": name },
      heading,
      ...this.rows.map(({ element }) => element),
    );
  }

  /**
   * @param {Answer} answer
   * @param {Answer | undefined} baseline The answer without findings, if there are any.
   * @param {string | undefined} finding
   * @param {string} how The word for a finding.
   */
  show(answer, baseline, finding, how) {
    const isFound = finding !== undefined;
    this.element.classList.toggle("found", isFound);
    fill(this.#tag, isFound && [icon("check"), how]);
    for (const { state, bar, change, bounds, element } of this.rows) {
      const probability = answer.marginals[this.name][state] ?? 0;
      const mark = isFound ? undefined : baseline?.marginals[this.name][state];
      const range = isFound ? undefined : answer.interval?.bounds[this.name][state];
      const moved = mark === undefined ? "" : shift(probability - mark);
      bar.show(probability, { mark: moved ? mark : undefined, range });
      fill(change, moved);
      fill(bounds, range?.map(percent).join(" to "));
      const title = mark !== undefined && `Without findings: ${percent(mark)}`;
      set(element, { "aria-pressed": String(state === finding), title });
    }
  }
}
