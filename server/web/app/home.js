/** The front page: a place to drop a table, and what is stored. */
import { call, listAll, path } from "../api/request.js";
import { uploader } from "../data/upload.js";
import { ask } from "../ui/dialog.js";
import { button, fill, h, panel, reusing, set } from "../ui/dom.js";
import { counted, moment } from "../ui/format.js";
import { icon, iconOnly } from "../ui/icons.js";
import { Outcome } from "../ui/notice.js";
import { Shortlist } from "../ui/shortlist.js";
/** @import { DatasetItem, SessionItem } from "../api/types.js" */

const LOSSES = { session: "Its answers go with it.", dataset: "Its rows are erased." };
const SHOWN = 20;

/**
 * @param {"session" | "dataset"} kind
 * @param {{id: string, created: string}} item
 * @param {string} summary
 * @param {() => void} onDeleted
 */
function entry(kind, { id, created }, summary, onDeleted) {
  const outcome = new Outcome();
  const address = path`${kind}s/${id}`;
  const remove = async () => {
    const warning = h("p", {}, `${LOSSES[kind]} This cannot be undone.`);
    if (!(await ask(`Delete the ${kind} ${id}?`, "Delete", [warning]))) return;
    if (await outcome.attempt(() => call("DELETE", `v1/${address}`))) onDeleted();
  };
  return h(
    "li",
    {},
    h("a", { href: `#/${address}` }, h("strong", {}, id), h("small", {}, summary)),
    h("time", { datetime: created }, moment(created)),
    button(icon("trash"), remove, iconOnly(`Delete the ${kind} ${id}`)),
    outcome.element,
  );
}

/**
 * @template {{id: string, created: string}} T
 * @param {"session" | "dataset"} kind
 * @param {T[]} items
 * @param {(item: T) => string} summarise
 * @param {string} whenEmpty
 */
function listing(kind, items, summarise, whenEmpty) {
  const list = h("ul", { class: "listing" });
  /** @type {Shortlist<T>} */
  const shortlist = new Shortlist({ noun: `${kind}s`, step: SHOWN, nameOf: ({ id }) => id, onChange: show });
  /** @param {string} id */
  const forget = (id) => {
    items = items.filter((item) => item.id !== id);
    show();
  };
  const entries = reusing((/** @type {T} */ item) =>
    entry(kind, item, summarise(item), () => forget(item.id)),
  );
  function show() {
    fill(set(list, { "data-empty": !items.length && whenEmpty }), entries(shortlist.pick(items)));
  }
  show();
  return [items.length > SHOWN && h("div", { class: "finder" }, shortlist.filter), list, shortlist.footer];
}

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
  const sessionList = listing(
    "session",
    sessions,
    ({ dataset }) => (dataset ? `on ${dataset}` : "on answers alone"),
    "No sessions yet. Open a dataset to start one.",
  );
  const datasetList = listing(
    "dataset",
    datasets,
    ({ rows, columns }) => `${counted(rows, "row")}, ${counted(columns, "column")}`,
    "No datasets yet. Drop a CSV above, or load the example.",
  );
  const stored = h("a", { href: "#/start" }, "Start from stored candidates");
  return h(
    "div",
    { class: "page" },
    h("div", { class: "halves welcome" }, introduction(), uploader(signal)),
    h(
      "div",
      { class: "halves" },
      panel("Sessions", stored, sessionList),
      panel("Datasets", null, datasetList),
    ),
  );
}
