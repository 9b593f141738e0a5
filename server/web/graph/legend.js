/** The key to the picture's lines. */
import { h, svg } from "../ui/dom.js";
/** @import { Graph } from "../api/types.js" */

/**
 * @param {string} look The classes of the edge that it explains.
 * @param {string} text
 */
export function legendEntry(look, text) {
  const sample = svg(
    "g",
    { class: `edge ${look}` },
    svg("path", { class: "halo", d: "M6 7h18" }),
    svg("path", { class: "line", d: look.startsWith("directed") ? "M1 7h21" : "M1 7h28" }),
    look.startsWith("directed") && svg("polygon", { points: "30,7 21,3.2 21,10.8" }),
  );
  return h("span", {}, svg("svg", { viewBox: "0 0 30 14", "aria-hidden": "true" }, sample), text);
}

/**
 * @param {Graph} pog
 * @param {boolean} isAsking
 */
export const pogLegend = (pog, isAsking) => [
  legendEntry("directed", `Direction settled (${pog.directed.length.toLocaleString("en")})`),
  legendEntry("undirected", `Direction open (${pog.undirected.length.toLocaleString("en")})`),
  isAsking && legendEntry("absent asked", "In question"),
];
