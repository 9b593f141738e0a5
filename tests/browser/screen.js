/** Reading and working the dashboard's parts. A reader is a function, for `eventually` to call again. */
import { readFile } from "node:fs/promises";
/** @import { Locator, Page } from "playwright-core" */

/**
 * @param {Page | Locator} scope
 * @param {string} selector
 */
export const texts = (scope, selector) => () => scope.locator(selector).allTextContents();

/** @param {Page} page */
export const asked = (page) => texts(page, ".prompt .name");

/** @param {Page | Locator} scope */
export const alert = (scope) => scope.getByRole("alert").innerText();

/** @param {Page} page */
export const places = (page) =>
  page
    .locator(".node rect")
    .evaluateAll((all) => all.map((rect) => rect.getAttribute("x") + " " + rect.getAttribute("y")));

/**
 * The edges as the eye would read them: by the boxes that each line touches, and where its head is.
 * @param {Page} page
 */
export const picture = (page) => () =>
  page.evaluate(() => {
    const nodes = [...document.querySelectorAll(".node")].map((node) => ({
      name: node.textContent,
      box: node.querySelector("rect")?.getBBox(),
    }));
    /** @param {DOMPoint} point */
    const nameAt = ({ x, y }) =>
      nodes.find(
        ({ box }) =>
          box && x > box.x - 3 && x < box.x + box.width + 3 && y > box.y - 3 && y < box.y + box.height + 3,
      )?.name;
    return [...document.querySelectorAll(".scene .edge:not(.absent)")]
      .map((edge) => {
        const line = /** @type {SVGPathElement} */ (edge.querySelector(".line"));
        const tip = edge.querySelector("polygon")?.points[0];
        const [from, to] = [
          line.getPointAtLength(0),
          tip ?? line.getPointAtLength(line.getTotalLength()),
        ].map(nameAt);
        return `${from} ${tip ? "→" : "—"} ${to}`;
      })
      .sort();
  });

/**
 * @param {Page} page
 * @param {Record<string, string>} values By the label of their select.
 */
export async function choose(page, values) {
  for (const [label, value] of Object.entries(values)) await page.getByLabel(label).selectOption(value);
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} content
 */
export async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([text, title]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], title));
      return transfer;
    },
    [content, name],
  );
  await page.dispatchEvent(".dropzone", "drop", { dataTransfer });
}

/**
 * The content of the file that the Download menu gives.
 * @param {Page} page
 * @param {string} extension
 */
export async function download(page, extension) {
  await page.locator(".menu summary").click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.locator(".menu").getByText(`.${extension}`).click(),
  ]);
  return readFile(await file.path(), "latin1");
}
