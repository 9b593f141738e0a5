/** One column of a dataset, with the means to change how it is read. */
import { button, field, fill, form, h, named, select } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { notice, Outcome } from "../ui/notice.js";
import { combined, remediesFor, remedyButtons } from "./remedies.js";
/** @import { Variable } from "../api/types.js" */

/** @typedef {{fields: HTMLElement[], read: () => object}} Editor `read` gives a declaration. */

const ROLES = [
  ["category", "Categories"],
  ["number", "Numbers, in bins"],
  ["ignore", "Left out"],
  ["key", "Record id"],
  ["weight", "Row weight"],
  ["interventions", "Interventions"],
  ["auto", "Let pogd decide"],
];
const REASONS = {
  identifier: "Looks like an identifier",
  timestamp: "Looks like dates or times",
  text: "Looks like free text",
};
const SHOWN_STATES = 10;

/** @param {Variable} variable */
export const isLearned = ({ role }) => role === "category" || role === "number";

/**
 * @param {Variable} variable
 * @returns {Editor}
 */
function binEditor({ cuts = [], read_as: merged = {}, missing_words: words = {} }) {
  const codes = h("input", { value: Object.keys(words).join("; ") });
  const points = h("input", { value: cuts.join(" ") });
  const bins = h("input", { type: "number" });
  bins.addEventListener("input", () => (points.disabled = bins.value !== ""));
  // What is not a number goes as it was typed, for the server to name.
  const typed = () =>
    points.value
      .split(/,?\s+|;/)
      .filter(Boolean)
      .map((word) => (isFinite(+word) ? +word : word));
  const blanked = () =>
    Object.fromEntries(codes.value.split(";").flatMap((code) => (code.trim() ? [[code.trim(), null]] : [])));
  /** @param {HTMLInputElement} input */
  const isEdited = (input) => input.value !== input.defaultValue;
  return {
    fields: [
      field("Cut points", points, "Rising, with spaces between them."),
      field("Or a number of bins", bins, "Each gets about as many rows."),
      field("Codes that mean missing", codes, "Such as 999; -1"),
    ],
    read: () => ({
      bins: bins.value ? bins.valueAsNumber : undefined,
      cuts: !bins.value && isEdited(points) ? typed() : undefined,
      aliases: isEdited(codes) ? { ...merged, ...blanked() } : undefined,
    }),
  };
}

/**
 * Each spelling can be itself, another state, or no value.
 * @param {Variable} variable
 * @returns {Editor}
 */
function spellingEditor({ states, read_as: merged = {}, missing_words: words = {} }) {
  const blanks = Object.keys(words);
  const readings = [
    ...states.map((state) => [state, state]),
    ...Object.entries(merged),
    ...blanks.map((word) => [word, ""]),
  ];
  const controls = readings.map(([spelling, reading]) => {
    const others = states
      .filter((state) => state !== spelling)
      .map((state) => [state, `The same as ${state}`]);
    return select(
      { name: spelling },
      [[spelling, "A value of its own"], ["", "Missing"], ...others],
      reading,
    );
  });
  const read = () => {
    const own = controls.filter(({ name, value }) => name === value).map(({ name }) => name);
    const changed = controls.filter(({ name, value }) => name !== value);
    // Aliases do not chain, so a spelling follows its state to wherever that now goes.
    const targets = new Map(changed.map(({ name, value }) => [name, value]));
    const folded = own.map((spelling) => spelling.toLowerCase());
    return {
      aliases: Object.fromEntries(
        changed.map(({ name, value }) => [name, (targets.get(value) ?? value) || null]),
      ),
      missing: blanks.some((word) => own.includes(word))
        ? blanks.filter((word) => !own.includes(word))
        : undefined,
      case: new Set(folded).size < own.length ? "keep" : undefined,
    };
  };
  return { fields: controls.map((control) => field(control.name, control)), read };
}

/** @param {Variable} variable */
function values({ states, reason }) {
  const rest = states.length - SHOWN_STATES;
  return h(
    "div",
    { class: "chips" },
    states.slice(0, SHOWN_STATES).map((state) => h("bdi", { class: "chip" }, state)),
    rest > 0 && h("small", {}, `and ${rest} more`),
    reason && h("small", {}, REASONS[reason]),
  );
}

/**
 * @param {Variable} variable
 * @param {number} weight Of all the rows.
 * @param {string[]} warnings
 * @param {(declaration: object) => Promise<void>} declare
 */
export function columnRow(variable, weight, warnings, declare) {
  const { name, missing } = variable;
  const outcome = new Outcome();
  const editing = h("div", { class: "outcome" });
  /** @type {(change: object) => Promise<boolean>} */
  const apply = (change) =>
    outcome.attempt(
      () => declare({ name, ...change }),
      (refusal) =>
        remedyButtons(
          remediesFor(refusal).filter(({ column }) => column?.[0] === name),
          ({ column }) => apply(combined(change, column?.[1] ?? {})),
        ),
    );

  const role = select({ "aria-label": `Read ${name} as`, "data-key": `role ${name}` }, ROLES, variable.role);
  role.addEventListener("change", async () => {
    await apply({ role: role.value });
    // If that changed the column, another row has taken this one's place.
    role.value = variable.role;
  });

  const edit = () => {
    const { fields, read } = (variable.role === "number" ? binEditor : spellingEditor)(variable);
    const buttons = h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Apply"),
      button("Cancel", () => fill(editing)),
    );
    fill(
      editing,
      form(
        { class: "editor stack" },
        async () => (await apply(read())) && fill(editing),
        h("div", { class: "fields" }, fields),
        buttons,
      ),
    );
  };

  /** @param {string} warning */
  const settler = (warning) => {
    if (variable.reason) return button("Use it anyway", () => apply({ role: "learn" }), { class: "link" });
    return /PATCH|case=/.test(warning) && button("Edit the values", edit, { class: "link" });
  };
  const share = missing ? `${missing.toLocaleString("en")} (${percent(missing / weight)})` : "none";
  return h(
    "li",
    { class: isLearned(variable) ? "column" : "column unused" },
    named(name),
    role,
    values(variable),
    h("span", { class: missing ? "missing" : "missing muted" }, share),
    isLearned(variable) && button("Edit", edit, { class: "quiet", "aria-label": `Edit ${name}` }),
    h(
      "div",
      { class: "outcome" },
      warnings.map((text) => notice("warning", text, " ", settler(text))),
    ),
    editing,
    outcome.element,
  );
}
