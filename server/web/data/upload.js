/** Files of rows: as a new dataset, or added to one. */
import { path, send } from "../api/request.js";
import { button, fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { notice, Outcome } from "../ui/notice.js";
import { readingOptions, Transfer } from "./transfer.js";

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
  /** @param {Transfer} transfer */
  const submit = (transfer) => {
    outcome.track(
      `Reading ${transfer.file.name}`,
      view,
      async (work) => {
        const id = await transfer.create(work);
        if (!view.aborted) location.hash = path`/datasets/${id}`;
      },
      (refusal) => transfer.advice(refusal, true, () => submit(transfer)),
    );
  };
  /** @param {File} file */
  const create = (file) => submit(new Transfer(file, reading));
  const loadExample = async () => {
    let table = "";
    const fetched = await outcome.attempt(
      async () => (table = (await send("GET", "examples/clinic.csv")).response),
    );
    if (fetched) submit(new Transfer(new File([table], "clinic.csv"), readingOptions()));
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
  /** @param {Transfer} transfer */
  const submit = async (transfer) => {
    let reply = { added: 0, warnings: /** @type {string[]} */ ([]) };
    const done = await outcome.track(
      `Reading ${transfer.file.name}`,
      view,
      async (work) => {
        reply = await transfer.append(dataset, work);
        await onAdded?.();
      },
      (refusal) => [
        ...transfer.advice(refusal, false, () => submit(transfer)),
        h(
          "div",
          { class: "row" },
          button("Add nothing", () => fill(outcome.element), { class: "link" }),
        ),
      ],
    );
    if (!done) return;
    const warnings = reply.warnings.map((text) => notice("warning", text));
    fill(outcome.element, notice("check", `Added ${counted(reply.added, "row")}.`), warnings);
  };
  return chooser("Add rows", (file) => submit(new Transfer(file, readingOptions())));
}
