/** The bearer token, which lasts as long as the tab, and the dialog that asks for it. */
import { ask } from "../ui/dialog.js";
import { field, h } from "../ui/dom.js";
import { notice } from "../ui/notice.js";

const KEY = "pogd-token";
const forget = /** @type {HTMLElement} */ (document.getElementById("forget-token"));

/** @type {Promise<boolean> | undefined} */
let asking;

/** @returns {Record<string, string>} */
export function authorization() {
  const token = sessionStorage.getItem(KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** @param {string} refusal */
async function prompt(refusal) {
  const input = h("input", { type: "password", required: true, pattern: " *[!-~]+ *" });
  const given = await ask("This server needs a token", "Continue", [
    h("p", { class: "muted" }, "Whoever runs it can give you one. It is kept until you close this tab."),
    field("Token", input),
    sessionStorage.getItem(KEY) ? notice("error", refusal) : null,
  ]);
  if (given) {
    sessionStorage.setItem(KEY, input.value.trim());
    forget.hidden = false;
  }
  return given;
}

/**
 * Whether there is a new token to try. Requests that were refused together share one dialog.
 * @param {Record<string, string>} sent The headers that were refused.
 * @param {string} refusal
 */
export async function renewToken(sent, refusal) {
  if (sent.Authorization !== authorization().Authorization) return true;
  asking ??= prompt(refusal).finally(() => (asking = undefined));
  return asking;
}

forget.hidden = !sessionStorage.getItem(KEY);
forget.addEventListener("click", () => {
  sessionStorage.removeItem(KEY);
  location.reload();
});
