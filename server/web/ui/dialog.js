import { button, form, h } from "./dom.js";
/** @import { Child } from "./dom.js" */

/**
 * Shows a modal dialog, and tells whether the user went ahead.
 * @param {string} title
 * @param {string} action
 * @param {Child[]} content
 * @returns {Promise<boolean>}
 */
export function ask(title, action, content) {
  const dialog = h("dialog", { "aria-label": title });
  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("div", { class: "row end" }, cancel, h("button", { class: "primary" }, action));
  dialog.append(form({ class: "stack" }, () => dialog.close("yes"), h("h2", {}, title), content, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
