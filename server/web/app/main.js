/** Shows the view that the address names. */
import { datasetView } from "../data/dataset.js";
import { startView } from "../data/start.js";
import { probabilitiesView } from "../session/probabilities.js";
import { structureView } from "../session/structure.js";
import { fill, h } from "../ui/dom.js";
import { Outcome } from "../ui/notice.js";
import { homeView } from "./home.js";

/** @typedef {(signal: AbortSignal, id: string) => Promise<HTMLElement>} View `signal` aborts when it is left. */

/** @type {[RegExp, View, (id: string) => string[]][]} An address, its view, and the trail that leads there. */
const ROUTES = [
  [/^\/?$/, homeView, () => []],
  [/^\/start$/, startView, () => ["New session"]],
  [/^\/datasets\/([\w.-]+)$/, datasetView, (id) => ["Datasets", id]],
  [/^\/datasets\/([\w.-]+)\/start$/, startView, (id) => [id, "New session"]],
  [/^\/sessions\/([\w.-]+)$/, structureView, (id) => ["Sessions", id]],
  [/^\/sessions\/([\w.-]+)\/probabilities$/, probabilitiesView, (id) => [id, "Probabilities"]],
];

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const trail = /** @type {HTMLElement} */ (document.getElementById("trail"));
let visit = new AbortController();

/** @param {string[]} steps */
function showTrail(steps) {
  document.title = ["pogd", ...steps].reverse().join(" · ");
  fill(trail, ...steps.map((step) => h("span", {}, step)));
}

/** @param {AbortSignal} signal */
async function open(signal) {
  for (const [pattern, view, steps] of ROUTES) {
    const [matched, id = ""] = pattern.exec(location.hash.slice(1)) ?? [];
    if (matched === undefined) continue;
    showTrail(steps(id));
    const element = await view(signal, id);
    signal.throwIfAborted();
    return fill(main, element);
  }
  showTrail([]);
  throw new Error("There is no page at this address.");
}

async function navigate() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const outcome = new Outcome();
  fill(main, h("p", { class: "loading" }, "Loading…"));
  if ((await outcome.attempt(() => open(signal))) || signal.aborted) return;
  fill(
    main,
    h("div", { class: "page narrow" }, outcome.element, h("a", { href: "#/" }, "Go to the front page")),
  );
}

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  navigate();
});
// A file dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
navigate();
