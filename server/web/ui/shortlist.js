/** The start of a long list, with a filter and a way to see more. A page's work then stays bounded. */
import { button, fill, h } from "./dom.js";

/**
 * @template T
 * @typedef {object} Options
 * @property {string} noun What is listed, in the plural.
 * @property {number} step How many items show at first, and how many more each time.
 * @property {(item: T) => string} nameOf
 * @property {(item: T) => number} [sizeOf] How many items one counts as, if not as one.
 * @property {() => unknown} onChange Of what `pick` would give.
 */

/** @template T */
export class Shortlist {
  #most;
  #remark = h("small");
  #more = button("Show more", () => this.#resize(this.#most + this.options.step), { class: "link" });
  footer = h("footer", { class: "more", hidden: true }, this.#remark, this.#more);

  /** @param {Options<T>} options */
  constructor(options) {
    const label = `Filter ${options.noun}`;
    this.options = options;
    this.#most = options.step;
    this.filter = h("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      oninput: () => this.#resize(options.step),
    });
  }

  /**
   * The items to show now.
   * @param {T[]} items
   */
  pick(items) {
    const wanted = this.filter.value.trim().toLowerCase();
    const matches = items.filter((item) => this.options.nameOf(item).toLowerCase().includes(wanted));
    const shown = [];
    for (let room = this.#most; room > 0 && shown.length < matches.length;) {
      room -= this.options.sizeOf?.(matches[shown.length]) ?? 1;
      shown.push(matches[shown.length]);
    }
    const counts = [shown, wanted ? matches : items].map(({ length }) => length.toLocaleString("en"));
    this.#more.hidden = shown.length === matches.length;
    this.footer.hidden = this.#more.hidden && (shown.length > 0 || !wanted);
    fill(this.#remark, shown.length ? `${counts.join(" of ")} ${this.options.noun}` : "None matches.");
    return shown;
  }

  /** @param {string} name */
  find(name) {
    this.filter.value = name;
    this.#resize(this.options.step);
  }

  /** @param {number} most */
  #resize(most) {
    this.#most = most;
    this.options.onChange();
  }
}
