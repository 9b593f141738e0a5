import { button, h } from "./dom.js";
import { icon, iconOnly } from "./icons.js";

/**
 * @param {string} text
 * @param {() => void} onRemove
 */
export const removableChip = (text, onRemove) =>
  h(
    "span",
    { class: "chip" },
    h("bdi", {}, text),
    button(icon("close"), onRemove, iconOnly(`Remove ${text}`)),
  );
