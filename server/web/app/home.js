/** The front page: a place to drop a table, and what is stored. */
import { call, listAll, path } from "../api/request.js";
import { uploader } from "../data/upload.js";
import { ask } from "../ui/dialog.js";
import { button, fill, h, panel } from "../ui/dom.js";
import { counted, moment } from "../ui/format.js";
import { icon, iconOnly } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
/** @import { DatasetItem, SessionItem } from "../api/types.js" */

const LOSSES = { session: "Its answers go with it.", dataset: "Its rows are erased." };

/**
 * @param {"session" | "dataset"} kind
 * @param {{id: string, created: string}} item
 * @param {string} summary
 */
function entry(kind, { id, created }, summary) {
  const outcome = new Outcome();
  const address = path`${kind}s/${id}`;
  const remove = async () => {
    const warning = h("p", {}, `${LOSSES[kind]} This cannot be undone.`);
    if (!(await ask(`Delete the ${kind} ${id}?`, "Delete", [warning]))) return;
    if (await outcome.attempt(() => call("DELETE", `v1/${address}`))) element.remove();
  };
  const element = h(
    "li",
    {},
    h("a", { href: `#/${address}` }, h("strong", {}, id), h("small", {}, summary)),
    h("time", { datetime: created }, moment(created)),
    button(icon("trash"), remove, iconOnly(`Delete the ${kind} ${id}`)),
    outcome.element,
  );
  return element;
}

/**
 * @param {HTMLElement[]} entries
 * @param {string} whenEmpty
 */
const listing = (entries, whenEmpty) => fill(h("ul", { class: "listing", "data-empty": whenEmpty }), entries);

function introduction() {
  const steps = [
    ["Bring a table", "One row a case, one column a variable."],
    ["Answer what the rows cannot", "pogd asks only what is worth your time."],
    ["Use the network", "Set findings, read probabilities, download it."],
  ];
  return h(
    "div",
    {},
    h("h1", {}, "Find out what affects what"),
    h(
      "ol",
      { class: "steps" },
      steps.map(([title, text]) => h("li", {}, h("strong", {}, title), h("span", { class: "muted" }, text))),
    ),
  );
}

/** @param {AbortSignal} signal */
export async function homeView(signal) {
  /** @type {[SessionItem[], DatasetItem[]]} */
  const [sessions, datasets] = await Promise.all([
    listAll("v1/sessions", signal),
    listAll("v1/datasets", signal),
  ]);
  const sessionEntries = sessions.map((item) =>
    entry("session", item, item.dataset ? `on ${item.dataset}` : "on answers alone"),
  );
  const datasetEntries = datasets.map((item) =>
    entry("dataset", item, `${counted(item.rows, "row")}, ${counted(item.columns, "column")}`),
  );
  const stored = h("a", { href: "#/start" }, "Start from stored candidates");
  return h(
    "div",
    { class: "page" },
    h("div", { class: "halves welcome" }, introduction(), uploader(signal)),
    h(
      "div",
      { class: "halves" },
      panel("Sessions", stored, listing(sessionEntries, "No sessions yet. Open a dataset to start one.")),
      panel(
        "Datasets",
        null,
        listing(datasetEntries, "No datasets yet. Drop a CSV above, or load the example."),
      ),
    ),
  );
}
