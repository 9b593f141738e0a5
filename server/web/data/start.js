/** The form that starts a session, on a dataset or on stored candidates alone. */
import { runJob } from "../api/jobs.js";
import { call, freeId, listAll, path } from "../api/request.js";
import { field, form, h, panel, select } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice, Outcome } from "../ui/notice.js";
import { isLearned } from "./column.js";
import { edgeEditor, tierEditor } from "./knowledge.js";
/** @import { Dataset, SetItem } from "../api/types.js" */

/** @param {string} placeholder The server's default. */
const numberInput = (placeholder) => h("input", { type: "number", step: "any", placeholder });

/** @param {HTMLInputElement} input */
const numberIn = (input) => (input.value ? input.valueAsNumber : undefined);

/**
 * @param {string} title
 * @param {string} hint
 * @param {HTMLElement} editor
 */
const topic = (title, hint, editor) =>
  h("div", { class: "topic" }, h("div", {}, h("h3", {}, title), h("small", {}, hint)), editor);

/**
 * What shapes the candidates that a session makes for itself.
 * @param {string[]} names
 */
function recipeEditor(names) {
  const tiers = tierEditor(names);
  const forbidden = edgeEditor(names, "Forbidden", "cannot affect");
  const required = edgeEditor(names, "Required", "affects");
  const [count, parents] = [numberInput("100"), numberInput("any number")];
  const sizes = h(
    "div",
    { class: "fields" },
    field("Candidates, at least", count),
    field("Causes of a variable, at most", parents),
  );
  const element = panel(
    "What you already know",
    h("small", {}, "All optional"),
    topic(
      "Order in time",
      "Nothing affects a variable of an earlier tier. One in no tier is free.",
      tiers.element,
    ),
    topic("Forbidden links", "Each bans one direction.", forbidden.element),
    topic("Required links", "Every candidate will have them.", required.element),
    topic("Size", "More candidates cover more doubt.", sizes),
  );
  const read = () => ({
    tiers: tiers.read(),
    forbidden: forbidden.read(),
    required: required.read(),
    count: numberIn(count),
    max_parents: numberIn(parents),
  });
  return { element, read };
}

/**
 * @param {Dataset | null} dataset
 * @param {SetItem[]} sets
 */
function sourcePicker(dataset, sets) {
  const stored = sets
    .filter((set) => !set.transient)
    .map((set) => [
      set.id,
      `Stored set ${set.id}: ${counted(set.count, "graph")} on ${counted(set.node_count, "variable")}`,
    ]);
  return select({}, dataset ? [["", "Find them in the data"], ...stored] : stored);
}

/**
 * @param {AbortSignal} signal
 * @param {string} id Of the dataset, or empty.
 */
export async function startView(signal, id) {
  /** @type {[Dataset | null, SetItem[], string]} */
  const [dataset, sets, suggestion] = await Promise.all([
    id ? call("GET", path`v1/datasets/${id}`, { signal }) : null,
    listAll("v1/candidate-sets", signal),
    freeId("v1/sessions", id || "session", signal),
  ]);
  const name = h("input", { value: suggestion, required: true });
  const source = sourcePicker(dataset, sets);
  const [cost, sources] = [numberInput("0.01"), numberInput("1")];
  const recipe = recipeEditor(dataset?.variables.filter(isLearned).map((variable) => variable.name) ?? []);
  const outcome = new Outcome();
  const showRecipe = () => (recipe.element.hidden = !dataset || source.value !== "");
  source.addEventListener("change", showRecipe);
  showRecipe();

  const start = () =>
    outcome.track("Finding candidates and planning the questions", signal, async (work) => {
      const candidates = source.value ? { candidate_set: source.value } : recipe.read();
      const body = {
        dataset: dataset?.id,
        evaluation_cost: numberIn(cost),
        sources: numberIn(sources),
        ...candidates,
      };
      const state = await runJob(path`v1/sessions?id=${name.value.trim()}`, body, work);
      if (!signal.aborted) location.hash = path`/sessions/${state.id}`;
    });

  const basics = h(
    "div",
    { class: "fields wide padded" },
    field("Name", name, "Letters, digits, dots, hyphens and underscores."),
    field("Candidate graphs", source, "The explanations to choose among."),
    field("Cost of a question", cost, "Where a wrong graph costs 1. The lower, the more it asks."),
    field("People to ask", sources, "How many may be asked the same question."),
  );
  const lead = dataset
    ? ["On the ", counted(dataset.rows, "row"), " of ", h("a", { href: path`#/datasets/${id}` }, id), "."]
    : ["On answers alone. To use rows too, start from a dataset."];
  const submit = h(
    "button",
    { class: "primary", disabled: !source.length },
    "Start the session",
    icon("forward"),
  );
  return form(
    { class: "page narrow" },
    start,
    h("div", {}, h("h1", {}, "New session"), h("p", { class: "muted" }, lead)),
    !source.length && notice("warning", "No candidate sets are stored. POST /v1/candidate-sets makes one."),
    panel("The session", null, basics),
    recipe.element,
    h("div", { class: "launch" }, outcome.element, submit),
  );
}
