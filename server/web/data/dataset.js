/** A dataset: each column as it was understood. */
import { call, path } from "../api/request.js";
import { fill, h, panel, reusing } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice, Outcome } from "../ui/notice.js";
import { Shortlist } from "../ui/shortlist.js";
import { columnRow, isLearned } from "./column.js";
import { fileWarnings } from "./transfer.js";
import { rowAdder } from "./upload.js";
/** @import { Dataset, Variable } from "../api/types.js" */

const SHOWN = 80;

/**
 * The warnings by the column that each quotes first, and under "" those about none.
 * @param {Dataset} dataset
 */
function warningsByColumn({ variables, warnings }) {
  /** @type {Map<string, string[]>} */
  const about = new Map(["", ...variables.map(({ name }) => name)].map((name) => [name, []]));
  for (const warning of warnings) {
    // A name may hold quotes itself.
    const pieces = /column "(.*)/s.exec(warning)?.[1].split('"') ?? [];
    const name = pieces.map((_, i) => pieces.slice(0, i + 1).join('"')).find((text) => about.has(text));
    about.get(name ?? "")?.push(warning);
  }
  return about;
}

/**
 * @param {AbortSignal} signal
 * @param {string} id
 */
export async function datasetView(signal, id) {
  const address = path`v1/datasets/${id}`;
  const summary = h("p", { class: "muted" });
  const general = h("div", { class: "outcome" });
  const columns = h("ul", { class: "columns" });
  const outcome = new Outcome();

  /** @param {object} declaration */
  const declare = async (declaration) =>
    show(await call("PATCH", address, { body: { variables: [declaration] } }));
  const reload = async () => show(await call("GET", address, { signal }));

  /** @type {Set<string>} In a long list these come first, and stay there once their warnings are settled. */
  const warned = new Set();
  /** @type {[Variable, number, string[]][]} */
  let entries = [];
  /** @type {Shortlist<(typeof entries)[0]>} */
  const shortlist = new Shortlist({
    noun: "columns",
    step: SHOWN,
    nameOf: ([{ name }]) => name,
    onChange: list,
  });
  const rowsOf = reusing((/** @type {(typeof entries)[0]} */ entry) => columnRow(...entry, declare));

  function list() {
    fill(columns, rowsOf(shortlist.pick(entries)));
  }

  /** @param {Dataset} dataset */
  function show(dataset) {
    const { rows, variables, total_weight: weight } = dataset;
    const about = warningsByColumn(dataset);
    const learned = variables.filter(isLearned).length;
    fill(
      summary,
      `${counted(rows, "row")} · ${learned.toLocaleString("en")} of ${counted(variables.length, "column")} used for learning`,
    );
    fill(
      general,
      [...(fileWarnings.get(id) ?? []), ...(about.get("") ?? [])].map((text) => notice("warning", text)),
    );
    for (const [name, texts] of about) if (texts.length && variables.length > SHOWN) warned.add(name);
    entries = variables.map((variable) => [variable, weight, about.get(variable.name) ?? []]);
    entries.sort(([a], [b]) => Number(warned.has(b.name)) - Number(warned.has(a.name)));
    list();
  }

  await reload();
  const start = h(
    "a",
    { class: "button primary", href: path`#/datasets/${id}/start` },
    "Start a session",
    icon("forward"),
  );
  const headings = ["Column", "Read as", "Values", "Missing"].map((text) => h("span", {}, text));
  return h(
    "div",
    { class: "page" },
    h(
      "div",
      { class: "heading" },
      h("div", {}, h("h1", {}, id), summary),
      h("div", { class: "row" }, rowAdder(id, outcome, signal, reload), start),
    ),
    outcome.element,
    general,
    panel(
      "Check the columns",
      h("small", {}, "Changes apply at once, and the stored rows stay as they were sent."),
      entries.length > SHOWN && h("div", { class: "finder" }, shortlist.filter),
      h("div", { class: "column headings", "aria-hidden": "true" }, headings),
      columns,
      shortlist.footer,
    ),
  );
}
