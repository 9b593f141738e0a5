/** Files of rows: as a new dataset, or added to one. */
import { call, freeId, path, send } from "../api/request.js";
import { button, field, fill, h, select } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice, Outcome } from "../ui/notice.js";

/**
 * A button that opens the file chooser.
 * @param {string} label
 * @param {(file: File) => unknown} onFile
 * @param {string} [look]
 */
function chooser(label, onFile, look) {
  const input = h("input", { type: "file", hidden: true, accept: ".csv,.tsv,.txt,.gz,.json,.ndjson" });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    input.value = "";
    if (file) onFile(file);
  });
  return [
    button([icon("upload"), h("span", { class: "label" }, label)], () => input.click(), { class: look }),
    input,
  ];
}

/**
 * A file as a request's body. The server tells the format better than the file's name does.
 * @param {File} file
 */
function payload(file) {
  /** @type {Record<string, string>} */
  const headers = file.name.endsWith(".gz") ? { "Content-Encoding": "gzip" } : {};
  return { body: file.slice(), headers };
}

/** How to read a file, for the few that the server will not guess at. */
function readingOptions() {
  /** @type {(name: string, ...values: string[]) => HTMLElement} */
  const choice = (name, ...values) =>
    select({ name }, [["", "as found"], ...values.map((value) => [value, value])]);
  const controls = [
    field("Separator", choice("separator", "comma", "semicolon", "tab", "bar")),
    field("Decimal mark", choice("decimal", "point", "comma")),
    field("Line of the names", h("input", { name: "header", type: "number", placeholder: "as found" })),
    field("Encoding", h("input", { name: "charset", placeholder: "utf-8" })),
    field(
      "A last row like totals",
      select({ name: "last_row" }, [
        ["", "refuse"],
        ["keep", "keep"],
      ]),
    ),
  ];
  const element = h(
    "details",
    {},
    h("summary", {}, "How to read the file"),
    h("div", { class: "fields" }, controls),
  );
  const chosen = () =>
    [...element.querySelectorAll("select"), ...element.querySelectorAll("input")].filter(
      ({ value }) => value,
    );
  return {
    element,
    query: () =>
      chosen()
        .map(({ name, value }) => path`&${name}=${value}`)
        .join(""),
  };
}

/**
 * @param {HTMLElement} zone
 * @param {(file: File) => unknown} onFile
 */
function acceptDrops(zone, onFile) {
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (dataTransfer?.files[0]) onFile(dataTransfer.files[0]);
  });
  return zone;
}

/**
 * The drop zone that makes a dataset, and then goes to it.
 * @param {AbortSignal} view
 */
export function uploader(view) {
  const outcome = new Outcome();
  const reading = readingOptions();
  /**
   * @param {File} file
   * @param {string} query
   */
  const create = (file, query = reading.query()) =>
    outcome.track(`Reading ${file.name}`, view, async (work) => {
      const id = await freeId("v1/datasets", file.name.replace(/(\.\w+)?(\.gz)?$/, ""), work.signal);
      await call("POST", path`v1/datasets?id=${id}` + query, { ...payload(file), ...work });
      location.hash = path`/datasets/${id}`;
    });
  const loadExample = async () => {
    let table = "";
    const fetched = await outcome.attempt(
      async () => (table = (await send("GET", "examples/clinic.csv")).response),
    );
    if (fetched) await create(new File([table], "clinic.csv"), "");
  };
  const zone = h(
    "div",
    { class: "dropzone" },
    h("h2", {}, "Drop a CSV here"),
    h(
      "div",
      { class: "row" },
      chooser("Choose a file", create, "primary"),
      button("Load the example", loadExample),
    ),
    h("small", {}, "The example is a synthetic table of patients."),
    reading.element,
    outcome.element,
  );
  return acceptDrops(zone, create);
}

/**
 * A button that adds a file's rows to a dataset.
 * @param {string} dataset
 * @param {Outcome} outcome
 * @param {AbortSignal} view
 * @param {() => Promise<unknown>} [onAdded]
 */
export function rowAdder(dataset, outcome, view, onAdded) {
  return chooser("Add rows", async (file) => {
    let reply = { added: 0, warnings: /** @type {string[]} */ ([]) };
    const done = await outcome.track(`Reading ${file.name}`, view, async (work) => {
      reply = await call("POST", path`v1/datasets/${dataset}/rows`, { ...payload(file), ...work });
      await onAdded?.();
    });
    if (!done) return;
    const warnings = reply.warnings.map((text) => notice("warning", text));
    fill(outcome.element, notice("check", `Added ${counted(reply.added, "row")}.`), warnings);
  });
}
