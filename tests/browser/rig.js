/** The real daemon on a free loopback port, and Chromium pages that fail on any console error. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */

const PATIENCE_MS = 20_000;
const BINARY = process.env.POGD ?? fileURLToPath(new URL("../../build/pogd", import.meta.url));

export class Daemon {
  folder = mkdtempSync(join(tmpdir(), "pogd-"));
  url = "";
  /** @type {string[]} */
  #flags = [];
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;

  /** @param {string} [tokens] A token file's text, whose first token `api` uses. */
  constructor(tokens) {
    this.token = tokens?.split(/\s/)[0];
    if (!tokens) return;
    writeFileSync(join(this.folder, "tokens"), tokens, { mode: 0o600 });
    this.#flags = ["--token-file", join(this.folder, "tokens")];
  }

  /** A second start takes the same port. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const flags = ["--db", join(this.folder, "pogd.db"), "--listen", listen, ...this.#flags];
    const child = (this.#process = spawn(BINARY, flags, { stdio: ["ignore", "ignore", "pipe"] }));
    this.url = await new Promise((resolve, reject) => {
      child.on("error", reject).on("exit", (code) => reject(new Error(`pogd exited with ${code}`)));
      createInterface(child.stderr).on("line", (line) => {
        const address = /http:\/\/[\d.]+:\d+/.exec(line);
        if (address) resolve(address[0]);
      });
    });
    return this;
  }

  async stop() {
    if (this.#process?.kill()) assert.deepEqual(await once(this.#process, "exit"), [0, null]);
  }

  async remove() {
    await this.stop().finally(() => rmSync(this.folder, { recursive: true }));
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {string | object} [body]
   * @returns {Promise<any>}
   */
  async api(method, path, body) {
    const reply = await fetch(this.url + path, {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: this.token ? { Authorization: `Bearer ${this.token}` } : {},
    });
    const text = await reply.text();
    assert.ok(reply.ok, text);
    return text && JSON.parse(text);
  }
}

export function launchBrowser() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((file) => existsSync(file));
  assert.ok(executablePath, "Put chromium on PATH, or name a browser in CHROMIUM.");
  const args = ["gpu", "quic", "background-networking", "component-update", "sync"].map(
    (name) => `--disable-${name}`,
  );
  return chromium.launch({ executablePath, args });
}

/**
 * Runs `steps` on a new page, which must log no error, open no alert and call no other host.
 * @param {Browser} browser
 * @param {string} url
 * @param {BrowserContextOptions & {refusals?: RegExp}} options `refusals` are the failed requests that the test provokes.
 * @param {(page: Page) => Promise<void>} steps
 */
export async function visit(browser, url, { refusals, ...options }, steps) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    ...options,
  });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`));
  page.on("console", (message) => {
    const isProvoked = message.text().startsWith("Failed to load resource") && refusals?.test(message.text());
    if (message.type() === "error" && !isProvoked) faults.push(`${message.text()} ${message.location().url}`);
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`foreign: ${request.url()}`);
  });
  try {
    await page.goto(url);
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * @param {Page | Locator} scope
 * @param {string | RegExp} name
 */
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} name
 */
export const region = (page, name) => page.getByRole("region", { name, exact: true });
