/** Elements from parts. A string always becomes a text node or an attribute, never markup. */

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 *   A function listens: `onclick` for "click". True sets an empty attribute, and false none.
 */

const FEW_OPTIONS = 30;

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
 * Makes these the children. Those that stay are not moved, which would cost their layout and focus.
 * @param {Element} element
 * @param {(Node | string)[]} children
 */
function arrange(element, children) {
  const former = [...element.childNodes];
  const nodes = children.map((child, i) => {
    if (typeof child !== "string") return child;
    return former[i] instanceof Text && former[i].data === child ? former[i] : new Text(child);
  });
  const kept = new Set(nodes);
  for (const node of former) if (!kept.has(node)) node.remove();
  let next = element.firstChild;
  for (const node of nodes)
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
}

/**
 * Replaces the children. If the focus was on one with a `data-key`, its successor takes it.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = element.isConnected && element.contains(document.activeElement) && document.activeElement;
  const key = focused && focused.getAttribute("data-key");
  arrange(element, present(children));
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
 * A function that gives what `build` makes of each of some facts. It keeps what its last call made,
 * and builds only for facts that are new.
 * @template F, P
 * @param {(facts: F) => P} build
 * @returns {(all: F[]) => P[]}
 */
export function reusing(build) {
  /** @type {Map<string, P>} */
  let made = new Map();
  return (all) => {
    const former = made;
    made = new Map();
    for (const facts of all) {
      const key = JSON.stringify(facts);
      made.set(key, former.get(key) ?? build(facts));
    }
    return [...made.values()];
  };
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
 * A long list of options is built only once it is needed, since a page may have many such lists.
 * @param {Attributes} attributes
 * @param {string[][]} options Each a value and its label.
 * @param {string} [chosen]
 */
export function select(attributes, options, chosen = options[0]?.[0]) {
  /** @param {string[][]} some */
  const built = (some) =>
    some.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  if (options.length <= FEW_OPTIONS) return h("select", attributes, built(options));
  const element = h("select", attributes, built(options.filter(([value]) => value === chosen)));
  const complete = () => element.length < options.length && fill(element, built(options));
  return set(element, { onfocus: complete, onpointerdown: complete });
}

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
