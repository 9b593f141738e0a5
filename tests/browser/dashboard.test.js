/** The dashboard in Chromium, against the real daemon. What the page shows is checked against the API. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { Daemon, eventually, launchBrowser, press, region, visit } from "./rig.js";
import { alert, asked, choose, download, drop, picture, places, texts } from "./screen.js";
/** @import { Browser, Page } from "playwright-core" */

const CLINIC = readFileSync(new URL("../../examples/clinic.csv", import.meta.url), "utf8");
const [HEADER, ...ROWS] = CLINIC.trim().split("\n");
/** The edges of examples/clinic.bif, from which the rows were drawn. */
const TRUTH = [
  ...["Apnoea → Hypertension", "Apnoea → Snoring", "Hypertension → Stroke", "Inactivity → Weight"],
  ...["Salt → Hypertension", "Weight → Apnoea", "Weight → Diabetes"],
];
const HOSTILE = "<img src=x onerror=alert(1)>";

/** @param {number} probability */
const percent = (probability) => `${(100 * probability).toFixed(1)}%`;

/** @param {{posterior: number[]}} state */
const leaders = ({ posterior }) =>
  [...posterior]
    .sort((a, b) => b - a)
    .slice(0, 5)
    .map(percent);

describe("the dashboard", () => {
  const daemon = new Daemon();
  /** @type {Browser} */
  let browser;

  before(async () => {
    [browser] = await Promise.all([launchBrowser(), daemon.start()]);
    await daemon.api("POST", "/v1/datasets?id=ward", CLINIC);
  });
  after(() => Promise.all([browser?.close(), daemon.remove()]));

  /**
   * @param {string} address
   * @param {Parameters<typeof visit>[2]} options
   * @param {(page: Page) => Promise<void>} steps
   */
  const at = (address, options, steps) => visit(browser, `${daemon.url}/#${address}`, options, steps);

  it("leads from the example to the true graph, its probabilities and its files", () =>
    at("/", {}, async (page) => {
      await press(page, "Load the example");
      await eventually(texts(page, ".columns .name"), HEADER.split(","));
      await page.getByRole("link", { name: "Start a session" }).click();
      await press(page, "Start the session");

      const session = "/v1/sessions/clinic";
      await page.locator(".edge.undirected.askable").first().waitFor({ state: "attached" });
      const placed = await places(page);
      let state = await daemon.api("GET", session);
      for (let answers = 1; state.next.action === "ask"; answers++) {
        const [a, b] = state.next.between;
        await eventually(asked(page), [a, b]);
        assert.deepEqual((await texts(page, ".node.marked")()).sort(), [a, b].sort());
        const edge = [`${a} → ${b}`, `${b} → ${a}`].find((text) => TRUTH.includes(text));
        await press(page, edge?.replace("→", "affects") ?? "No direct link");
        await eventually(() => page.locator(".log li").count(), answers);
        state = await daemon.api("GET", session);
      }
      await page.getByText("Nothing more is worth asking").waitFor();
      assert.equal(state.next.reason, "not_worth_the_cost");
      await eventually(picture(page), TRUTH);
      await eventually(texts(page, ".candidate .figure"), leaders(state));
      assert.deepEqual(await places(page), placed);

      assert.match(await download(page, "svg"), /^<svg[^]*>Hypertension</);
      assert.match(await download(page, "png"), /^.PNG/);
      assert.match(await download(page, "csv"), /Weight,Apnoea/);
      assert.match(await download(page, "bif"), /probability \( Stroke \| Hypertension \)/);
      assert.deepEqual((await daemon.api("GET", "/v1/networks")).items, []);

      await page.getByRole("link", { name: "Read the probabilities" }).click();
      await press(region(page, "Snoring"), /^yes/);
      for (const kind of ["given", "do"]) {
        await page.getByLabel("Kind of findings").selectOption(kind);
        const { marginals } = await daemon.api("POST", `${session}/query`, { [kind]: { Snoring: "yes" } });
        await eventually(
          texts(region(page, "Apnoea"), ".figure"),
          Object.values(marginals.Apnoea).map(percent),
        );
      }
      assert.deepEqual(await texts(page, ".node.marked")(), ["Snoring"]);
      await page.getByLabel("95% intervals").check();
      await region(page, "Apnoea").getByText(/% to /).first().waitFor();
    }));

  it("takes answers from the keyboard, undoes them, and moves the camera", async () => {
    const { next } = await daemon.api("POST", "/v1/sessions?id=keys", { dataset: "ward" });
    const log = async () => (await daemon.api("GET", "/v1/sessions/keys/evidence")).items;
    await at("/sessions/keys", { colorScheme: "dark" }, async (page) => {
      await page.getByLabel("Your name").pressSequentially("Dr 1");
      await page.getByLabel("Your name").blur();
      for (const key of "c2") await page.keyboard.press(key);
      await page.getByText("99% sure · Dr 1").waitFor();
      const [{ between, finding, reliability }, ...others] = await log();
      assert.deepEqual([between, finding, reliability, others], [next.between, "backward", 0.99, []]);
      await page.keyboard.press("u");
      await page.locator(".log .withdrawn").waitFor();
      await eventually(asked(page), next.between);

      await page.getByText("Choose another question").click();
      await press(page, /^Inactivity and Weight/);
      await page.keyboard.press("4");
      await page.getByText("Not known for Inactivity and Weight").waitFor();
      await press(page, "Withdraw answer 2");
      await eventually(async () => (await log())[1].status, "withdrawn");

      const salt = async () =>
        (await page.locator(".node", { hasText: "Salt" }).boundingBox()) ?? assert.fail();
      const fitted = await salt();
      await page.mouse.move(fitted.x + 9, fitted.y + 9);
      await page.mouse.down();
      await page.mouse.move(fitted.x + 69, fitted.y + 9);
      await page.mouse.up();
      assert.equal(Math.round((await salt()).x - fitted.x), 60);
      await page.mouse.wheel(0, -100);
      await eventually(async () => (await salt()).width > 1.1 * fitted.width, true);
      await page.keyboard.press("0");
      await eventually(salt, fitted);
    });
  });

  it("shows how a dropped file was read, and takes corrections", () =>
    at("/", { refusals: /40[09]|422/ }, async (page) => {
      await drop(page, "broken.csv", "A,B\n1,2\n1,2,3\n");
      assert.match(await alert(page.locator(".dropzone")), /line 3/i);

      const lines = ROWS.slice(0, 200).map(
        (_, i) => `P${i},${i % 50 ? i % 70 : 999},${["yes", "no", "Y", "refused", "NA"][i % 5]}`,
      );
      await drop(page, "Visites médicales.csv", ["patient_id,Age,Smoker", ...lines].join("\n"));
      const [id, age, smoker] = [0, 1, 2].map((i) => page.locator(".columns > li").nth(i));
      await id.getByText("looks like an identifier. It is stored").waitFor();
      assert.match(page.url(), /#\/datasets\/Visites-medicales$/);

      for (const [spelling, reading, left] of [
        ["refused", "", "no Y yes"],
        ["Y", "yes", "no yes"],
        ["NA", "NA", "NA no yes"],
      ]) {
        await press(page, "Edit Smoker");
        await smoker.locator(`select[name=${spelling}]`).selectOption(reading);
        await press(smoker, "Apply");
        await eventually(texts(smoker, ".chip"), left.split(" "));
      }
      await press(page, "Edit Age");
      await age.getByLabel("Cut points").fill("60 18");
      await press(age, "Apply");
      assert.match(await alert(age), /cut/);
      await age.getByLabel("Cut points").fill("18 60");
      await age.getByLabel("Codes that mean missing").fill("999");
      await press(age, "Apply");
      await eventually(texts(age, ".chip, .missing"), ["<18", "18 to <60", ">=60", "4 (2.0%)"]);
      await page.getByLabel("Read Age as").selectOption("ignore");
      await page.getByText("1 of 3 columns used").waitFor();

      await page.getByRole("link", { name: "pogd" }).click();
      await press(page, "Delete the dataset Visites-medicales");
      await press(page, "Delete");
      await page.getByRole("link", { name: "Visites-medicales" }).waitFor({ state: "detached" });
    }));

  it("settles each refusal of a messy file with a click, and for that column alone", () =>
    at("/", { refusals: /4\d\d/ }, async (page) => {
      const header = "id;Age, in years;Gene;Smoker;Blood";
      const lines = Array.from({ length: 120 }, (_, i) =>
        [
          `P${i}`,
          ["unknown", "refused", "NA", ""][i] ?? 20 + (i % 60),
          ["AA", "Aa", "aa"][i % 3],
          ["yes", "no", "yes", "no", "Yes"][i % 5],
          ["A", "B"][i % 2],
        ].join(";"),
      );
      await drop(page, "messy.csv", ["Ward 7", "", header, ...lines].join("\n"));
      for (const remedy of ["“unknown” means missing", "They differ", "“refused” means missing"])
        await press(page, remedy);
      const [id, age, gene, smoker, blood] = [0, 1, 2, 3, 4].map((i) => page.locator(".columns > li").nth(i));
      await eventually(async () => (await texts(gene, ".chip")()).sort(), ["AA", "Aa", "aa"]);
      assert.deepEqual(await texts(smoker, ".chip")(), ["no", "yes"]);
      assert.deepEqual(await texts(age, ".missing")(), ["4 (3.3%)"]);
      assert.match(page.url(), /#\/datasets\/messy$/);
      await page.getByRole("note").getByText(/title/).waitFor();

      await press(smoker, "Edit the values");
      await smoker.locator("select[name=Yes]").waitFor();
      await press(id, "Use it anyway");
      await page.getByText("5 of 5 columns used").waitFor();

      const buffer = Buffer.from(`${header}\nPé;30;AA;no;b\n`, "latin1");
      await page
        .locator("input[type=file]")
        .setInputFiles({ name: "more.csv", mimeType: "text/csv", buffer });
      for (const remedy of ["It is Excel's CSV", "They are the same"]) await press(page, remedy);
      await page.getByText("121 rows").waitFor();
      assert.deepEqual(await texts(blood, ".chip")(), ["A", "B"]);
    }));

  it("has a button for every other refusal that an option settles", () =>
    at("/", { refusals: /4\d\d/ }, async (page) => {
      const lines = Array.from({ length: 60 }, (_, i) => `w${i % 3};${(i % 30) + 1}`);
      const table = ["Ward;Dose", ...lines].join("\n");
      /** @type {[string | Buffer, string, number][]} A file, the button, and the rows that it then has. */
      const cases = [
        [`${table}\nTotal;930`, "It is a record: keep it", 61],
        [table.replace(/;\d+/g, "$&.250"), "Numbers are like 1.234,5", 60],
        [table.replace(";7\n", ";7 mg\n"), "Leave the column out", 60],
        [Buffer.from(`\ufeff${table}`, "utf16le"), "It is Excel's Unicode Text", 60],
      ];
      for (const [content, remedy, rows] of cases) {
        const file = { name: "odd.csv", mimeType: "text/csv", buffer: Buffer.from(content) };
        await page.locator(".dropzone input[type=file]").setInputFiles(file);
        await press(page, remedy);
        await page.getByText(`${rows} rows ·`).waitFor();
        await page.getByRole("link", { name: "pogd" }).click();
      }

      await page.getByText("How to read the file").click();
      await page.getByLabel("Encoding").fill("excel");
      await drop(page, "mistyped.csv", table);
      await press(page, "It is Excel's CSV");
      await page.getByText("60 rows ·").waitFor();
    }));

  it("says how many rows count, and enlarges a graph that is too small to read", async () => {
    const rows = ROWS.slice(0, 500).map((row, i) =>
      i < 40 ? row.replace(/[^,]*/g, "").replace(/^/, "no") : row,
    );
    await daemon.api("POST", "/v1/datasets?id=gaps", [HEADER, ...rows].join("\n"));
    await daemon.api("POST", "/v1/sessions?id=gaps", { dataset: "gaps" });
    await at("/sessions/gaps", {}, async (page) => {
      await page.getByText("500 rows (at least 460 used)").waitFor();
      const salt = page.locator(".node", { hasText: "Salt" });
      const width = async () => (await salt.boundingBox())?.width ?? assert.fail();
      const fitted = await width();
      await press(page, "Full screen");
      await eventually(async () => (await width()) > fitted, true);
      await page.keyboard.press("1");
      await press(page, "Full screen");
      await eventually(width, fitted);
      for (let i = 0; i < 3; i++) await press(page, "Zoom out");
      const small = await width();
      await salt.hover();
      await eventually(async () => (await width()) > 1.1 * small, true);
      assert.equal((await daemon.api("GET", "/v1/sessions/gaps")).reports, 0);
    });
  });

  it("calls a beaten leader by its name on the page", async () => {
    const candidates = [{ model: "[Apnoea][Snoring][Weight]" }];
    await daemon.api("POST", "/v1/candidate-sets?id=poor", { candidates });
    await daemon.api("POST", "/v1/sessions?id=beaten", { dataset: "ward", candidate_set: "poor" });
    await daemon.api("POST", "/v1/sessions/beaten/check");
    await at("/sessions/beaten", {}, async (page) => {
      await page.getByText('better than the leading candidate, "G1"').waitFor();
      await eventually(texts(page, ".words"), ["G1 The chosen graph"]);
    });
    await daemon.api("DELETE", "/v1/sessions/beaten");
    await daemon.api("DELETE", "/v1/candidate-sets/poor");
  });

  it("starts with tiers and forbidden links, and shows a contradiction in the API's words", () =>
    at("/datasets/ward/start", { refusals: /422/ }, async (page) => {
      await page.getByLabel(/^Name/).fill("known");
      await choose(page, { "Add to tier 1": "Inactivity", "Add to tier 2": "Weight" });
      await choose(page, { "Forbidden cause": "Stroke", "Forbidden effect": "Salt" });
      await choose(page, { "Required cause": "Stroke", "Required effect": "Salt" });
      await press(page, "Start the session");
      assert.match(await alert(page), /Stroke.*Salt.*forbidden/);
      await press(page, "Remove Stroke affects Salt");
      await press(page, "Start the session");
      await eventually(picture(page), TRUTH);
      const { tiers, forbidden, required } = await daemon.api("GET", "/v1/sessions/known/settings");
      assert.deepEqual(
        [tiers, forbidden, required],
        [[["Inactivity"], ["Weight"]], [["Stroke", "Salt"]], []],
      );
    }));

  it("settles a stored set on answers alone", async () => {
    const candidates = [
      { name: "mine", model: "[A][B|A]" },
      { name: "yours", model: "[B][A|B]" },
    ];
    await daemon.api("POST", "/v1/candidate-sets?id=rivals", { candidates });
    await at("/start", {}, async (page) => {
      await press(page, "Start the session");
      await eventually(picture(page), ["A — B"]);
      await page.getByLabel("Certain").check();
      await press(page, "B affects A");
      await page.getByText("The graph is settled").waitFor();
      await eventually(texts(page, ".words"), ["yours The chosen graph", "mine flips to A → B"]);
      assert.deepEqual(await picture(page)(), ["B → A"]);
      await press(page, /^mine/);
      await eventually(picture(page), ["A → B"]);
    });
  });

  it("cancels long work on the server too", async () => {
    const wide = [HEADER, ...ROWS].map((line, row) =>
      Array.from({ length: 40 }, (_, copy) =>
        row ? ROWS[(row + copy) % ROWS.length] : line.replace(/\w+/g, `$&${copy}`),
      ).join(),
    );
    await daemon.api("POST", "/v1/datasets?id=wide", wide.join("\n"));
    await at("/datasets/wide/start", {}, async (page) => {
      await page.getByLabel("Candidates, at least").fill("4096");
      await press(page, "Start the session");
      await page.getByRole("progressbar").waitFor();
      await press(page, "Cancel");
      await page.getByRole("progressbar").waitFor({ state: "detached" });
      await eventually(async () => (await daemon.api("GET", "/v1/jobs")).items.at(-1).status, "cancelled");
      assert.equal(await page.getByRole("alert").count(), 0);
    });
  });

  it("shows a hostile name as text everywhere, at a phone's width", async () => {
    const names = [HOSTILE, "__proto__", "Blood_pressure_".repeat(4)];
    const header = HEADER.replace("Inactivity", names[0])
      .replace("Weight", names[1])
      .replace("Salt", names[2]);
    const table = [header, ...ROWS].join("\n").replaceAll("obese", HOSTILE);
    await at("/", { viewport: { width: 360, height: 720 }, hasTouch: true }, async (page) => {
      /** @param {string[]} selectors */
      const showsAsText = async (...selectors) => {
        for (const selector of selectors)
          await page.locator(selector, { hasText: HOSTILE }).first().waitFor();
        assert.equal(await page.locator("main img").count(), 0);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      };
      await drop(page, "hostile.csv", table);
      await showsAsText(".columns .name", ".chip");
      await page.getByRole("link", { name: "Start a session" }).click();
      await choose(page, { "Add to tier 1": HOSTILE });
      await showsAsText(".topic .chip");
      await press(page, "Start the session");
      await page.getByText("Choose another question").click();
      await page.getByLabel("Your name").fill(HOSTILE);
      await page.locator(".others button", { hasText: HOSTILE }).first().click();
      await showsAsText(".node", ".prompt", ".answers button");
      await page.locator(".answers button").first().click();
      await showsAsText(".log .name", ".log small");
      assert.match(await download(page, "svg"), />&lt;img src=x onerror=alert\(1\)&gt;</);

      await page.getByRole("link", { name: "Probabilities", exact: true }).click();
      await press(region(page, "__proto__"), /^<img/);
      await region(page, "__proto__").getByText("observed").waitFor();
      await showsAsText(".monitor h2", ".monitor .state", ".findings .chip");
    });
  });

  it("runs nothing but its own files", async () => {
    const page = await browser.newPage();
    const policy = (await page.goto(daemon.url))?.headers()["content-security-policy"] ?? "";
    assert.match(policy, /^default-src 'none'; script-src 'self'; style-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|http|\*/);
    await assert.rejects(
      page.evaluate(() => document.write("<b>")),
      /TrustedHTML/,
    );
    await assert.rejects(page.addStyleTag({ content: "body { display: none }" }), /Content Security Policy/);
    await page.close();
  });

  it("asks for a token, and follows others' rows and answers through a restart", async (test) => {
    const guarded = await new Daemon(
      "writer-0123456789abcdef ward\nreader-0123456789abcdef wall read\n",
    ).start();
    test.after(() => guarded.remove());
    await guarded.api("POST", "/v1/datasets?id=ward", [HEADER, ...ROWS.slice(0, 1800)].join("\n"));
    const { next } = await guarded.api("POST", "/v1/sessions?id=live", { dataset: "ward" });
    await visit(browser, `${guarded.url}/#/sessions/live`, { refusals: /40[134]|net::ERR/ }, async (page) => {
      await page.getByLabel("Token", { exact: true }).fill("wrong");
      await press(page, "Continue");
      assert.equal(await alert(page.getByRole("dialog")), "The token is not one of this server's.");
      await page.getByLabel("Token", { exact: true }).fill("reader-0123456789abcdef");
      await press(page, "Continue");
      await press(page, "No direct link");
      assert.match(await alert(region(page, "Question")), /read/);

      const rows = [HEADER, ...ROWS.slice(1800)].join("\n");
      const grown = await guarded.api("POST", "/v1/sessions/live/observations", rows);
      await eventually(texts(page, ".candidate .figure"), leaders(grown));
      await page.locator(".plot").getByText("2K rows").waitFor();
      assert.deepEqual(await asked(page)(), next.between);

      await guarded.stop();
      await page.getByText("Reconnecting").waitFor();
      await guarded.start();
      const answered = await guarded.api("POST", "/v1/sessions/live/evidence", {
        between: next.between,
        finding: "absent",
      });
      await eventually(asked(page), answered.next.between);
      await page.getByText("90% sure · ward").waitFor();

      await guarded.api("DELETE", "/v1/sessions/live");
      await page.getByText("Offline").waitFor();
      await press(page, "Forget token");
      await page.getByRole("dialog").waitFor();
    });
  });
});
