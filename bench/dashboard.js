/** The browser's side of bench/dashboard.py: reads a scene as JSON, and prints the times of its steps. */
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, visit } from "../tests/browser/rig.js";
/** @import { Browser, Page } from "playwright-core" */

/**
 * @typedef {object} Scene
 * @property {(keyof typeof TOURS)[]} tours
 * @property {string} url
 * @property {string} file
 * @property {object[]} rows
 * @property {string | null} shots
 *
 * @typedef {{ph: string, name: string, pid: number, tid: number, tdur?: number, args: any}} TraceEvent
 * @typedef {(name: string, act: () => Promise<unknown>, selector: string, text?: string) => Promise<void>} Step
 *   Times `act` until the first element that matches the selector is painted, with this text in it.
 */

const STREAM_RATE = 100;
/** Long enough for what a step sets off, such as a reload of the history, to be counted with it. */
const AFTERMATH_MS = 500;

/**
 * The CPU seconds of each task of the page's main thread. Other programs' load does not change them.
 * @param {TraceEvent[]} events
 */
function mainTasks(events) {
  const mains = events.filter(({ args }) => args?.name === "CrRendererMain");
  return events
    .filter(({ name, pid, tid }) => name === "RunTask" && mains.some((m) => m.pid === pid && m.tid === tid))
    .map(({ tdur = 0 }) => tdur / 1e6);
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
async function painted(page, selector, text) {
  await page.waitForFunction(
    ([where, what]) => document.querySelector(where)?.textContent?.includes(what),
    [selector, text],
    { timeout: 120_000 },
  );
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
}

/**
 * A click without Playwright's checks, whose work would be counted as the page's.
 * @param {Page} page
 * @param {string} selector
 */
const click = (page, selector) => () =>
  page.evaluate((where) => {
    document
      .querySelector(where)
      ?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  }, selector);

/**
 * @param {Page} page
 * @param {string} address
 */
const go = (page, address) => () => page.evaluate((hash) => (location.hash = hash), address);

/**
 * One row and then a stream of them, each until the count on the page includes it.
 * @param {string} view
 * @param {Step} step
 * @param {Scene} scene
 */
async function watchRows(view, step, { url, rows }) {
  const address = `${url}/v1/sessions/s`;
  /** @param {number} count */
  const post = async (count) => {
    const replies = [];
    for (let i = 0, began = performance.now(); i < count; i++) {
      await sleep(began + (1000 * i) / STREAM_RATE - performance.now());
      const body = JSON.stringify(rows[i]);
      replies.push(fetch(`${address}/observations`, { method: "POST", body }).then((r) => r.text()));
    }
    await Promise.all(replies);
  };
  const before = (await (await fetch(address)).json()).rows;
  /** @param {number} added */
  const total = (added) => `${(before + added).toLocaleString("en")} rows`;
  await step(`${view}: a row`, () => post(1), ".figures", total(1));
  const stream = `${view}: ${rows.length} rows at ${STREAM_RATE} a second`;
  await step(stream, () => post(rows.length), ".figures", total(1 + rows.length));
}

/** @satisfies {Record<string, (page: Page, step: Step, scene: Scene) => Promise<void>>} */
const TOURS = {
  async home(page, step) {
    await step("open the front page", () => page.reload({ waitUntil: "commit" }), ".listing li");
  },

  async table(page, step, { file }) {
    await step("upload, to the columns", () => page.setInputFiles("[type=file]", file), ".columns li");
    await step("edit a column", click(page, ".columns li > button"), ".editor");
    await step("leave it out", () => page.selectOption(".columns select", "ignore"), ".column.unused");
    await step("open a new session's form", click(page, ".heading .primary"), ".launch");
  },

  async session(page, step, scene) {
    const address = "/sessions/s";
    await step("structure: open", go(page, address), ".board:has(.node):has(.series + .series)");
    await step("structure: an answer", click(page, ".answers button"), ".log li", "affects");
    await step("structure: a candidate", click(page, ".candidate + .candidate"), ".edge.changed");
    await click(page, ".legend .link")();
    await watchRows("structure", step, scene);
    await step("probabilities: open", go(page, `${address}/probabilities`), ".monitor .figure", "%");
    await step("probabilities: a finding", click(page, ".monitor > button"), ".monitor.found");
    await watchRows("probabilities", step, scene);
  },

  /** Of the largest graph that is drawn whole. */
  async whole(page, step) {
    await step("structure: open", go(page, "/sessions/s"), ".board:has(.node):has(.series + .series)");
    await step("draw all", click(page, ".scope button"), ".node:nth-child(400)");
    await step("zoom in", click(page, "[title='Zoom in']"), ".gliding");
    await step("an answer", click(page, ".answers button"), ".log li", "affects");
  },
};

/**
 * @param {Browser} browser
 * @param {Page} page
 * @param {Scene} scene
 */
async function measure(browser, page, scene) {
  /** @type {[string, number, number, number][]} */
  const results = [];
  /** @type {Step} */
  const step = async (name, act, selector, text = "") => {
    await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
    const began = performance.now();
    await act();
    await painted(page, selector, text);
    const seconds = (performance.now() - began) / 1000;
    await sleep(AFTERMATH_MS);
    const tasks = mainTasks(JSON.parse(String(await browser.stopTracing())).traceEvents);
    results.push([name, seconds, tasks.reduce((a, b) => a + b), tasks.reduce((a, b) => Math.max(a, b))]);
    const file = name.replace(/\W+/g, "-");
    if (scene.shots) await page.screenshot({ path: join(scene.shots, `${file}.png`) });
  };
  for (const tour of scene.tours) await TOURS[tour](page, step, scene);
  return results;
}

const scene = /** @type {Scene} */ (await json(process.stdin));
const browser = await launchBrowser();
const screen = {
  viewport: { width: 1440, height: 900 },
  reducedMotion: /** @type {const} */ ("no-preference"),
};
await visit(browser, scene.url, { ...screen, refusals: /429/ }, async (page) =>
  console.log(JSON.stringify(await measure(browser, page, scene))),
).finally(() => browser.close());
