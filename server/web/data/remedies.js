/** The API's refusals name query options and PATCH fields. These are the same choices, as buttons. */
import { button, h } from "../ui/dom.js";

/**
 * @typedef {{role?: string, case?: string, aliases?: Record<string, null>}} Treatment
 *
 * @typedef {object} Remedy
 * @property {string} label
 * @property {[string, string]} [option] A query option of the upload, and its value.
 * @property {[string, Treatment]} [column] A column's name, and what to declare of it.
 * @property {boolean} [isForNew] Whether only a new dataset can take it.
 */

/** @type {[RegExp, (column: string, value: string) => Remedy[]][]} */
const REFUSALS = [
  [
    /column "(.*?)" holds ".*\?case=keep/s,
    (name) => [
      { label: "They differ", column: [name, { case: "keep" }] },
      { label: "They are the same", column: [name, { case: "fold" }] },
      { label: "Case matters in every column", option: ["case", "keep"], isForNew: true },
    ],
  ],
  [
    /column "(.*?)" holds numbers, but "(.*)" is not a plain one/s,
    (name, value) => [
      { label: `“${value}” means missing`, column: [name, { aliases: { [value]: null } }], isForNew: true },
    ],
  ],
  [
    /\?decimal=/,
    () => [
      { label: "Numbers are like 1,234.5", option: ["decimal", "point"] },
      { label: "Numbers are like 1.234,5", option: ["decimal", "comma"] },
    ],
  ],
  [
    /column "(.*?)" holds numbers.*\?category=/s,
    (name) => [{ label: "Read it as categories", column: [name, { role: "category" }], isForNew: true }],
  ],
  [
    /column "(.*?)" (?:holds numbers.*\?ignore=|would have more than)/s,
    (name) => [{ label: "Leave the column out", column: [name, { role: "ignore" }], isForNew: true }],
  ],
  [/\?charset=utf-8/, () => [{ label: "It is UTF-8", option: ["charset", "utf-8"] }]],
  [/\?charset=utf-16/, () => [{ label: "It is Excel's Unicode Text", option: ["charset", "utf-16"] }]],
  [/windows-1252/, () => [{ label: "It is Excel's CSV", option: ["charset", "windows-1252"] }]],
  [/\?last_row=keep/, () => [{ label: "It is a record: keep it", option: ["last_row", "keep"] }]],
];

/** @param {string} refusal */
export const remediesFor = (refusal) =>
  REFUSALS.flatMap(([pattern, offer]) => {
    const found = pattern.exec(refusal);
    return found ? offer(found[1], found[2]) : [];
  });

/**
 * @param {Treatment} first
 * @param {Treatment} second
 * @returns {Treatment}
 */
export const combined = (first, second) => ({
  ...first,
  ...second,
  aliases: second.aliases ? { ...first.aliases, ...second.aliases } : first.aliases,
});

/**
 * @param {Remedy[]} remedies
 * @param {(remedy: Remedy) => unknown} onChoose
 */
export const remedyButtons = (remedies, onChoose) =>
  remedies.length > 0 &&
  h(
    "div",
    { class: "row remedies" },
    remedies.map((remedy) => button(remedy.label, () => onChoose(remedy))),
  );
