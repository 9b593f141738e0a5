/** Shows the view that the address names. */
import { datasetView } from "../data/dataset.js";
import { startView } from "../data/start.js";
import { probabilitiesView } from "../session/probabilities.js";
import { structureView } from "../session/structure.js";
import { fill, h } from "../ui/dom.js";
import { Outcome } from "../ui/notice.js";
import { homeView } from "./home.js";

/** @typedef {(signal: AbortSignal, id: string) => Promise<HTMLElement>} View `signal` aborts when it is left. */

/** @type {[RegExp, View, string][]} An address, its view, and the view's name. */
const ROUTES = [
  [/^\/?$/, homeView, ""],
  [/^\/start$/, startView, "New session"],
  [/^\/datasets\/([\w.-]+)$/, datasetView, "Columns"],
  [/^\/datasets\/([\w.-]+)\/start$/, startView, "New session"],
  [/^\/sessions\/([\w.-]+)$/, structureView, "Structure"],
  [/^\/sessions\/([\w.-]+)\/probabilities$/, probabilitiesView, "Probabilities"],
];

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const trail = /** @type {HTMLElement} */ (document.getElementById("trail"));
let visit = new AbortController();

/**
 * @param {string} id
 * @param {string} name
 */
function showTrail(id, name) {
  const href = location.hash.split("/").slice(0, 3).join("/");
  document.title = [name, id, "pogd"].filter(Boolean).join(" · ");
  fill(trail, id && h("span", {}, h("a", { href }, id)), name && h("span", {}, name));
}

/** @param {AbortSignal} signal */
async function open(signal) {
  for (const [pattern, view, name] of ROUTES) {
    const [matched, id = ""] = pattern.exec(location.hash.slice(1)) ?? [];
    if (matched === undefined) continue;
    showTrail(id, name);
    const element = await view(signal, id);
    signal.throwIfAborted();
    return fill(main, element);
  }
  showTrail("", "");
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
