/** Errors, warnings and progress, shown beside what caused them. */
import { button, fill, h, set } from "./dom.js";
import { icon } from "./icons.js";
/** @import { Child } from "./dom.js" */

/**
 * @param {"error" | "warning" | "check"} kind
 * @param {Child[]} content
 */
export const notice = (kind, ...content) =>
  h(
    "div",
    { class: `notice ${kind}`, role: kind === "error" ? "alert" : "note" },
    icon(kind),
    h("div", {}, content),
  );

/** @typedef {(refusal: string) => Child | Child[]} Advice Controls that would settle an error. */

/** A place for what became of some work. It is empty while all is well. */
export class Outcome {
  element = h("div", { class: "outcome" });

  /**
   * Runs `work` and shows its error, unless that is only its cancellation.
   * @param {() => Promise<unknown>} work
   * @param {Advice} [advise]
   */
  async attempt(work, advise) {
    try {
      await work();
      fill(this.element);
      return true;
    } catch (error) {
      const failed = error instanceof Error && error.name !== "AbortError";
      fill(this.element, failed && notice("error", error.message), failed && advise?.(error.message));
      return false;
    }
  }

  /**
   * As `attempt`, with a progress bar and a way to cancel. Leaving the view cancels it too.
   * @param {string} label
   * @param {AbortSignal} view
   * @param {(work: {signal: AbortSignal, onProgress: (share: number) => void}) => Promise<unknown>} work
   * @param {Advice} [advise]
   */
  async track(label, view, work, advise) {
    if (this.element.querySelector("progress")) return false;
    const controller = new AbortController();
    const cancel = () => controller.abort();
    const bar = h("progress", { "aria-label": label });
    /** @param {number} share */
    const onProgress = (share) => set(bar, { value: share > 0 && share < 1 && share });
    view.addEventListener("abort", cancel);
    fill(this.element, h("div", { class: "working" }, h("span", {}, label), bar, button("Cancel", cancel)));
    this.element.scrollIntoView({ block: "nearest" });
    const done = await this.attempt(() => work({ signal: controller.signal, onProgress }), advise);
    view.removeEventListener("abort", cancel);
    return done;
  }
}
