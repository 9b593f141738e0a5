/** The dashboard on more than fits a screen: it shows a part, and the rest can be reached. */
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Daemon, eventually, launchBrowser, press, region, visit } from "./rig.js";
import { asked, picture, texts } from "./screen.js";
/** @import { Browser, Page } from "playwright-core" */

/** A chain, V100 → V101 → … → V219. */
const NAMES = Array.from({ length: 120 }, (_, i) => `V${100 + i}`);
const CHAIN = NAMES.slice(1).map((name, i) => [NAMES[i], name]);
const DISPUTED = CHAIN[60];

/** Its last column is a number that never repeats, and so gets a warning. */
function table() {
  const rows = Array.from({ length: 64 }, (_, row) => [
    ...NAMES.map((name, column) => (((row + column) >> (column % 4)) % 3 ? "no" : "yes")),
    100000 + row,
  ]);
  return [[...NAMES, "visit_id"], ...rows].join("\n");
}

describe("the dashboard on large inputs", () => {
  const daemon = new Daemon();
  /** @type {Browser} */
  let browser;

  before(async () => {
    [browser] = await Promise.all([launchBrowser(), daemon.start()]);
    const turned = CHAIN.map((pair) => (pair === DISPUTED ? [pair[1], pair[0]] : pair));
    await daemon.api("POST", "/v1/datasets?id=wide", table());
    await daemon.api("POST", "/v1/candidate-sets?id=chains", {
      candidates: [{ directed: CHAIN }, { directed: turned }],
    });
  });
  after(() => Promise.all([browser?.close(), daemon.remove()]));

  /** @type {(address: string, steps: (page: Page) => Promise<void>) => Promise<void>} */
  const at = (address, steps) => visit(browser, `${daemon.url}/#${address}`, {}, steps);

  it("draws the part around the question, and moves it to any variable", async () => {
    await daemon.api("POST", "/v1/sessions?id=part", { candidate_set: "chains" });
    await at("/sessions/part", async (page) => {
      const drawn = async () => (await texts(page, ".node")()).sort();
      await eventually(asked(page), DISPUTED);
      await eventually(drawn, NAMES.slice(47, 75));
      assert.equal((await picture(page)()).length, 27);
      assert.deepEqual(await texts(page, ".beyond")(), ["+1", "+1"]);

      await page.getByLabel("Find a variable").focus();
      await page.getByLabel("Find a variable").selectOption("V100");
      await eventually(drawn, NAMES.slice(0, 28));
      await page.locator(".node", { hasText: "V127" }).dispatchEvent("click");
      await eventually(async () => (await drawn()).includes("V140"), true);
      assert.deepEqual(await texts(page, ".node.chosen")(), ["V127"]);

      await press(page, "Draw all");
      await eventually(drawn, NAMES);
      assert.deepEqual(await texts(page, ".beyond")(), []);
    });
  });

  it("lists the columns that have warnings first, and finds the others", () =>
    at("/datasets/wide", async (page) => {
      const listed = texts(page, ".columns .name");
      await eventually(listed, ["visit_id", ...NAMES.slice(0, 79)]);
      await press(page, "Show more");
      await eventually(listed, ["visit_id", ...NAMES]);
      await page.getByLabel("Filter columns").fill("v21");
      await eventually(listed, NAMES.slice(110));
    }));

  it("gives the probabilities of a variable that was not on show", async () => {
    await daemon.api("POST", "/v1/sessions?id=bars", { dataset: "wide", candidate_set: "chains" });
    const { marginals } = await daemon.api("POST", "/v1/sessions/bars/query", { given: { V100: "yes" } });
    await at("/sessions/bars/probabilities", async (page) => {
      await press(region(page, "V100"), /^yes/);
      await page.getByText("100 of 120 variables").waitFor();
      await page.getByLabel("Find a variable").focus();
      await page.getByLabel("Find a variable").selectOption("V219");
      await eventually(texts(page, ".monitor.chosen h2"), ["V219"]);
      const expected = Object.values(marginals.V219).map((share) => `${(100 * share).toFixed(1)}%`);
      await eventually(texts(page, ".monitor .figure"), expected);
    });
  });

  it("reaches the first answer of a long log", async () => {
    const reports = NAMES.slice(0, 70).map((source) => ({ between: DISPUTED, finding: "unknown", source }));
    await daemon.api("POST", "/v1/sessions?id=log", { candidate_set: "chains" });
    await daemon.api("POST", "/v1/sessions/log/evidence", reports);
    await at("/sessions/log", async (page) => {
      await page.getByText("The latest 50 of 70").waitFor();
      await press(page, "Show earlier ones");
      await press(page, "Withdraw answer 1");
      await page.getByText("69 standing").waitFor();
      assert.equal((await daemon.api("GET", "/v1/sessions/log/evidence/1")).status, "withdrawn");
    });
  });

  it("asks a busy server again before it shows an error", () =>
    visit(browser, daemon.url, { refusals: /429/ }, async (page) => {
      await page.route("**/v1/datasets/wide", (route) => route.fulfill({ status: 429 }), { times: 2 });
      await page.getByRole("link", { name: /^wide/ }).click();
      await page.getByText("120 of 121 columns used").waitFor();
    }));

  it("lists the latest sessions, and finds an older one", async () => {
    for (const name of NAMES.slice(0, 30))
      await daemon.api("POST", `/v1/sessions?id=${name}`, { candidate_set: "chains" });
    await at("/", async (page) => {
      const listed = texts(region(page, "Sessions"), ".listing strong");
      await eventually(listed, NAMES.slice(10, 30).reverse());
      await page.getByLabel("Filter sessions").fill("V100");
      await press(page, "Delete the session V100");
      await press(page, "Delete");
      await page.getByText("None matches.").waitFor();
    });
  });
});
