/** Findings in plain words. */
import { named } from "../ui/dom.js";
/** @import { Finding, Pair } from "../api/types.js" */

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
