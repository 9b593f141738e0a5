/** The menu of files that a session can be saved as. */
import { runJob } from "../api/jobs.js";
import { call, path, send } from "../api/request.js";
import { MOST_DRAWN } from "../graph/scope.js";
import { sceneAsPng, sceneAsSvg } from "../graph/snapshot.js";
import { button, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
/** @import { Outcome } from "../ui/notice.js" */
/** @import { LiveSession } from "./live.js" */

/**
 * @typedef {{signal: AbortSignal, onProgress: (share: number) => void}} Work
 * @typedef {[label: string, extension: string, make: (work: Work) => Blob | Promise<Blob>]} Offer
 */

/**
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {LiveSession} session
 * @param {string} format
 * @param {Work} work
 */
async function graphFile(session, format, { signal }) {
  const reply = await send("POST", path`v1/graphs/convert?format=${format}`, {
    body: { graph: session.state.pog },
    signal,
  });
  return new Blob([reply.responseText]);
}

/**
 * Fits a network to the session's decision, and leaves none behind on the server.
 * @param {LiveSession} session
 * @param {string} format
 * @param {Work} work
 */
async function networkFile(session, format, work) {
  const { id } = await runJob("v1/networks", { session: session.state.id }, work);
  try {
    return new Blob([
      (await send("GET", path`v1/networks/${id}?format=${format}`, { signal: work.signal })).responseText,
    ]);
  } finally {
    await call("DELETE", path`v1/networks/${id}`);
  }
}

/**
 * @param {LiveSession} session
 * @param {SVGGElement} [scene]
 */
function offers(session, scene) {
  /** @type {Offer[]} */
  const list = [];
  if (scene)
    list.push(["Picture", "svg", () => sceneAsSvg(scene)], ["Picture", "png", () => sceneAsPng(scene)]);
  if (session.state.pog.nodes.length > MOST_DRAWN)
    list.push(["Picture of the whole graph", "svg", (work) => graphFile(session, "svg", work)]);
  list.push(
    ["Graph for Graphviz", "dot", (work) => graphFile(session, "dot", work)],
    ["List of links", "csv", (work) => graphFile(session, "csv", work)],
  );
  for (const format of session.state.dataset ? ["bif", "net", "json"] : [])
    list.push(["Network with its tables", format, (work) => networkFile(session, format, work)]);
  return list;
}

/**
 * @param {LiveSession} session
 * @param {Outcome} outcome
 * @param {SVGGElement} [scene]
 */
export function downloadMenu(session, outcome, scene) {
  const items = offers(session, scene).map(([label, extension, make]) =>
    button([label, h("small", {}, `.${extension}`)], () => {
      const name = `${session.state.id}.${extension}`;
      outcome.track(`Making ${name}`, session.signal, async (work) => save(await make(work), name));
    }),
  );
  const opener = h(
    "summary",
    { class: "button" },
    icon("download"),
    h("span", { class: "label" }, "Download"),
  );
  const menu = h("details", { class: "menu" }, opener, h("div", {}, items));
  const { signal } = session;
  addEventListener("click", ({ target }) => (menu.open &&= opener.contains(/** @type {Node} */ (target))), {
    signal,
  });
  addEventListener("keydown", ({ key }) => (menu.open &&= key !== "Escape"), { signal });
  return menu;
}
