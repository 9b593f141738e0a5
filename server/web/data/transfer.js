/** Sending a file of rows, and sending it again with what settles a refusal. */
import { call, freeId, path } from "../api/request.js";
import { button, field, h, select } from "../ui/dom.js";
import { combined, remediesFor, remedyButtons } from "./remedies.js";
/** @import { Dataset } from "../api/types.js" */
/** @import { Remedy, Treatment } from "./remedies.js" */

/** @typedef {{signal: AbortSignal, onProgress: (share: number) => void}} Work */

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
export function readingOptions() {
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
  const inputs = [...element.querySelectorAll("select"), ...element.querySelectorAll("input")];
  return {
    element,
    read: () => Object.fromEntries(inputs.flatMap(({ name, value }) => (value ? [[name, value]] : []))),
    /** @param {string} option */
    clear(option) {
      for (const input of inputs) if (input.name === option) input.value = "";
    },
  };
}

/** @type {Map<string, string[]>} By dataset: what its upload said of the file, which no later reply repeats. */
export const fileWarnings = new Map();

export class Transfer {
  /** @type {Record<string, string>} */
  #options = {};
  /** @type {Map<string, Treatment>} */
  #columns = new Map();

  /**
   * @param {File} file
   * @param {ReturnType<typeof readingOptions>} reading
   */
  constructor(file, reading) {
    this.file = file;
    this.reading = reading;
  }

  /**
   * Makes a dataset and returns its id. A file cannot carry declarations, so the columns that need
   * one are left out of the upload and declared after it. If that fails, nothing stays.
   * @param {Work} work
   */
  async create(work) {
    const id = await freeId("v1/datasets", this.file.name.replace(/(\.\w+)?(\.gz)?$/, ""), work.signal);
    const ignore = [...this.#columns.keys()].join();
    /** @type {Dataset} */
    const { warnings } = await this.#post("v1/datasets", ignore ? { id, ignore } : { id }, work);
    /** @type {Dataset} */
    const stored = await call("GET", path`v1/datasets/${id}`);
    fileWarnings.set(
      id,
      warnings.filter((text) => !stored.warnings.includes(text)),
    );
    try {
      await this.#declare(id, { role: "auto" });
    } catch (error) {
      await call("DELETE", path`v1/datasets/${id}`);
      throw error;
    }
    return id;
  }

  /**
   * @param {string} id
   * @param {Work} work
   * @returns {Promise<{added: number, warnings: string[]}>}
   */
  async append(id, work) {
    await this.#declare(id, {});
    return this.#post(path`v1/datasets/${id}/rows`, {}, work);
  }

  /**
   * The controls that settle a refusal.
   * @param {string} refusal
   * @param {boolean} isNew Whether the file is to make a dataset.
   * @param {() => unknown} retry
   */
  advice(refusal, isNew, retry) {
    /** @param {Remedy} remedy */
    const take = ({ option, column }) => {
      if (option) {
        this.#options[option[0]] = option[1];
        this.reading.clear(option[0]);
      }
      if (column) this.#columns.set(column[0], combined(this.#columns.get(column[0]) ?? {}, column[1]));
      retry();
    };
    const remedies = remediesFor(refusal).filter(({ isForNew }) => isNew || !isForNew);
    const { element } = this.reading;
    const needsFields = /\?(header|separator|charset)=/.test(refusal);
    element.open ||= needsFields && !remedies.length;
    return [
      remedyButtons(remedies, take),
      needsFields && !isNew && element,
      needsFields && h("div", { class: "row" }, button("Read it again", retry)),
    ];
  }

  /**
   * @param {string} address
   * @param {Record<string, string>} options
   * @param {Work} work
   */
  #post(address, options, work) {
    const query = Object.entries({ ...this.#options, ...this.reading.read(), ...options });
    const pairs = query.map(([name, value]) => path`${name}=${value}`);
    return call("POST", `${address}?${pairs.join("&")}`, { ...payload(this.file), ...work });
  }

  /**
   * @param {string} id
   * @param {Treatment} usual
   */
  async #declare(id, usual) {
    const variables = [...this.#columns].map(([name, treatment]) => ({ name, ...usual, ...treatment }));
    if (variables.length) await call("PATCH", path`v1/datasets/${id}`, { body: { variables } });
  }
}
