/** Line icons on a grid of 20. */
import { svg } from "./dom.js";

const OUTLINES = {
  forward: "M3 10h14m-5-5 5 5-5 5",
  backward: "M17 10H3m5-5-5 5 5 5",
  absent: "M2 10h4m8 0h4M12 5l-4 10",
  present: "M3 10h14",
  unknown: "M7 7.5a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.1-1.5 2.2M10 15.5v.1",
  check: "m4 10.5 4 4 8-9",
  close: "m5.5 5.5 9 9m0-9-9 9",
  plus: "M4 10h12M10 4v12",
  minus: "M4 10h12",
  fit: "M3 7V3h4m6 0h4v4m0 6v4h-4m-6 0H3v-4",
  enlarge: "M12 3h5v5m0-5-5.5 5.5M8 17H3v-5m0 5 5.5-5.5",
  tidy: "M8 3h4v4H8zM3 13h4v4H3zm10 0h4v4h-4zM10 7v3m-5 3v-3h10v3",
  undo: "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
  upload: "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4",
  download: "M10 3v10M6 9l4 4 4-4M3 13v4h14v-4",
  trash: "M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11",
  warning: "M10 3 2 17h16zM10 8.5v3.5m0 2.4v.1",
  error: "M10 2a8 8 0 1 0 0 16 8 8 0 0 0 0-16m0 4v5m0 2.9v.1",
};

/** @param {keyof typeof OUTLINES} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("path", { d: OUTLINES[name] }),
  );

/**
 * The attributes of a button that shows only an icon.
 * @param {string} label
 */
export const iconOnly = (label) => ({ class: "quiet square", title: label, "aria-label": label });
