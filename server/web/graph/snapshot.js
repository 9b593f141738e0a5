/** The picture on screen as a file that needs no style sheet. */
import { h, set, svg } from "../ui/dom.js";

const PROPERTIES = [
  ...["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor"],
];
const MARGIN = 16;
/** Browsers refuse a much larger canvas. */
const LONGEST_SIDE = 4096;

/** @param {SVGGElement} scene */
export function sceneAsSvg(scene) {
  if (!scene.querySelector(".node")) throw new Error("The graph has not been drawn yet.");
  const originals = scene.querySelectorAll("*");
  const copy = svg("g", {}, ...[...scene.children].map((layer) => layer.cloneNode(true)));
  copy.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    for (const name of PROPERTIES) element.setAttribute(name, style.getPropertyValue(name));
  });
  copy.querySelectorAll("title, .halo").forEach((element) => element.remove());
  const box = scene.getBBox();
  const [x, y, width, height] = [
    box.x - MARGIN,
    box.y - MARGIN,
    box.width + 2 * MARGIN,
    box.height + 2 * MARGIN,
  ];
  const paper = svg("rect", {
    x,
    y,
    width,
    height,
    fill: getComputedStyle(scene).getPropertyValue("--surface"),
  });
  const picture = svg("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` }, paper, copy);
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

/**
 * @param {SVGGElement} scene
 * @returns {Promise<Blob>}
 */
export async function sceneAsPng(scene) {
  const image = h("img", { src: URL.createObjectURL(sceneAsSvg(scene)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(3, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = set(h("canvas"), {
    width: Math.ceil(image.width * scale),
    height: Math.ceil(image.height * scale),
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("The browser could not make a PNG.")))),
  );
}
