/** Elements from parts. A string always becomes a text node or an attribute, never markup. */

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 *   A function listens: `onclick` for "click". True sets an empty attribute, and false none.
 */

/** @param {(Child | Child[])[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Replaces the children. If the focus was on one with a `data-key`, its successor takes it.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  element.replaceChildren(...present(children));
  const successor = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  return element;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fills the element only if `facts` have changed, so that a live update cannot swallow a click.
 * @param {Element} element
 * @param {unknown} facts
 * @param {() => Child | Child[]} build
 */
export function refill(element, facts, build) {
  const text = JSON.stringify(facts);
  if (shown.get(element) !== text) fill(element, build());
  shown.set(element, text);
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) =>
  fill(set(document.createElement(tag), attributes), ...children);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/**
 * @param {Attributes} attributes
 * @param {string[][]} options Each a value and its label.
 * @param {string} [chosen]
 */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * @param {Child | Child[]} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/**
 * A form that the page handles itself.
 * @param {Attributes} attributes
 * @param {() => unknown} onSubmit
 * @param {(Child | Child[])[]} children
 */
export function form(attributes, onSubmit, ...children) {
  const element = h("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return element;
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {(Child | Child[])[]} children
 */
export const panel = (title, aside, ...children) =>
  h(
    "section",
    { class: "panel", "aria-label": title },
    h("header", {}, h("h2", {}, title), aside),
    ...children,
  );

/**
 * A variable's name within a sentence, kept from reordering its neighbours if it runs right to left.
 * @param {string} text
 */
export const named = (text) => h("bdi", { class: "name" }, text);
