/** Findings and candidates in plain words. */
import { named } from "../ui/dom.js";
/** @import { Finding, Pair, State } from "../api/types.js" */

/**
 * @param {Pair} pair
 * @param {Finding} finding
 */
export function sentence(pair, finding) {
  const [a, b] = pair.map(named);
  return {
    forward: [a, " affects ", b],
    backward: [b, " affects ", a],
    absent: ["No direct link between ", a, " and ", b],
    present: [a, " and ", b, " are linked"],
    unknown: ["Not known for ", a, " and ", b],
  }[finding];
}

/**
 * A name that its author gave, or else a number: a digest means nothing to a reader.
 * @param {number} index
 * @param {string} name
 */
export const labelOf = (index, name) => (/^dag-[0-9a-f]{16}$/.test(name) ? `G${index + 1}` : name);

/**
 * A state's warnings, with the leading candidate called what the rest of the page calls it.
 * @param {State} state
 */
export const warningsOf = ({ warnings, challenger }) =>
  warnings.map((text) =>
    challenger
      ? text.replace(
          /(leading candidate, ")([^"]*)/,
          (_, lead, name) => lead + labelOf(challenger.leader, name),
        )
      : text,
  );
