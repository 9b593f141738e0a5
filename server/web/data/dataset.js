/** A dataset: each column as it was understood. */
import { call, path } from "../api/request.js";
import { fill, h, panel } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice, Outcome } from "../ui/notice.js";
import { columnRow, isLearned } from "./column.js";
import { fileWarnings } from "./transfer.js";
import { rowAdder } from "./upload.js";
/** @import { Dataset } from "../api/types.js" */

/**
 * The column that a warning is about: the first thing that it quotes.
 * @param {string} warning
 * @param {Dataset} dataset
 */
const subjectOf = (warning, { variables }) =>
  variables.find(({ name }) => warning.startsWith(`column "${name}"`, warning.indexOf('column "')));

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

  /** @param {Dataset} dataset */
  function show(dataset) {
    const { rows, variables, warnings } = dataset;
    const subjects = warnings.map((warning) => subjectOf(warning, dataset));
    /** @param {unknown} subject */
    const about = (subject) => warnings.filter((_, i) => subjects[i] === subject);
    const learned = variables.filter(isLearned).length;
    fill(
      summary,
      `${counted(rows, "row")} · ${learned} of ${counted(variables.length, "column")} used for learning`,
    );
    fill(
      general,
      [...(fileWarnings.get(id) ?? []), ...about(undefined)].map((text) => notice("warning", text)),
    );
    fill(columns, ...variables.map((variable) => columnRow(variable, dataset, about(variable), declare)));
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
      h("div", { class: "column headings", "aria-hidden": "true" }, headings),
      columns,
    ),
  );
}
