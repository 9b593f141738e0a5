/** Editors for what is known beforehand: tiers, and lists of edges. */
import { removableChip } from "../ui/chip.js";
import { fill, h, select } from "../ui/dom.js";

/**
 * @param {string} label
 * @param {string} prompt
 * @param {string[]} names
 */
const picker = (label, prompt, names) =>
  select({ "aria-label": label, "data-key": label }, [["", prompt], ...names.map((name) => [name, name])]);

/**
 * There is always one empty tier at the end, to start the next.
 * @param {string[]} names
 */
export function tierEditor(names) {
  /** @type {string[][]} */
  let tiers = [];
  const element = h("div", { class: "stack tight" });

  /**
   * @param {string[]} tier
   * @param {number} index
   */
  function tierRow(tier, index) {
    const placed = new Set(tiers.flat());
    const adder = picker(
      `Add to tier ${index + 1}`,
      "Add a variable…",
      names.filter((name) => !placed.has(name)),
    );
    adder.addEventListener("change", () => change(index, [...tier, adder.value]));
    const chips = tier.map((name) =>
      removableChip(name, () =>
        change(
          index,
          tier.filter((other) => other !== name),
        ),
      ),
    );
    return h("div", { class: "chips" }, h("strong", { class: "tier" }, `Tier ${index + 1}`), chips, adder);
  }

  /**
   * @param {number} index
   * @param {string[]} members
   */
  function change(index, members) {
    tiers[index] = members;
    tiers = tiers.filter((tier) => tier.length);
    fill(element, [...tiers, []].map(tierRow));
  }

  change(0, []);
  return { element, read: () => tiers };
}

/**
 * An edge is added as soon as both its ends are chosen, so none is lost half entered.
 * @param {string[]} names
 * @param {string} kind
 * @param {string} verb
 */
export function edgeEditor(names, kind, verb) {
  /** @type {Map<string, string[]>} */
  const edges = new Map();
  const chips = h("div", { class: "chips" });
  const from = picker(`${kind} cause`, "This variable…", names);
  const to = picker(`${kind} effect`, "that one…", names);

  function show() {
    const list = [...edges].map(([key, [cause, effect]]) =>
      removableChip(`${cause} ${verb} ${effect}`, () => {
        edges.delete(key);
        show();
      }),
    );
    fill(chips, list);
  }

  function add() {
    if (!from.value || !to.value) return;
    edges.set(JSON.stringify([from.value, to.value]), [from.value, to.value]);
    from.value = to.value = "";
    show();
  }

  const entry = h("div", { class: "row", onchange: add }, from, h("span", { class: "muted" }, verb), to);
  return { element: h("div", { class: "stack tight" }, entry, chips), read: () => [...edges.values()] };
}
