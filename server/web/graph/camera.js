/** Panning and zooming, by mouse, touch and keyboard. */
import { between, distance } from "./layout.js";
/** @import { Box, Point } from "./layout.js" */

const MARGIN = 22;
/** Lets a corner of the scene come out from under the small map. */
const OVERSHOOT = 120;
const LARGEST_FIT = 1.7;
const LARGEST = 5;
const DRAG_THRESHOLD = 4;
/** @type {Record<string, [number, number]>} */
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Camera {
  /** The point of the scene that is in the middle of the screen. */
  #centre = { x: 0, y: 0 };
  #scale = 1;
  /** @type {Box} */
  #whole = { x: 0, y: 0, width: 1, height: 1 };
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #showsWhole = true;

  /**
   * @param {SVGSVGElement} screen
   * @param {SVGGElement} scene
   * @param {(seen: Box) => void} onMove
   */
  constructor(screen, scene, onMove) {
    this.onMove = onMove;
    this.screen = screen;
    this.scene = scene;
    screen.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    screen.addEventListener("keydown", (event) => this.#onKey(event));
    screen.addEventListener("pointerdown", (event) =>
      this.#pointers.set(event.pointerId, this.#pointOf(event)),
    );
    screen.addEventListener("pointermove", (event) => this.#onMove(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"]))
      screen.addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    new ResizeObserver(() => (this.#showsWhole ? this.fit(this.#whole, false) : this.#apply(false))).observe(
      screen,
    );
  }

  /** Shows the whole scene, and goes on doing so as the screen changes size. */
  fit(whole = this.#whole, glide = true) {
    this.#whole = this.#centre = whole;
    this.#scale = this.#scaleFor(whole);
    this.#apply(glide, true);
  }

  /**
   * Brings a part into view, moving only if it is off the screen or smaller than `scale`.
   * @param {Box} part
   * @param {number} scale
   */
  reveal(part, scale) {
    const wanted = Math.min(Math.max(this.#scale, scale), this.#scaleFor(part));
    const isInside =
      (2 * Math.abs(part.x - this.#centre.x) + part.width) * this.#scale <= this.screen.clientWidth &&
      (2 * Math.abs(part.y - this.#centre.y) + part.height) * this.#scale <= this.screen.clientHeight;
    if (isInside && wanted <= this.#scale) return;
    this.#scale = wanted;
    this.centreOn(part);
  }

  /**
   * Goes as near to a point as it can without wasting the screen on what lies outside the scene.
   * @param {Point} point
   */
  centreOn(point) {
    /** @type {(wanted: number, middle: number, size: number, room: number) => number} */
    const within = (wanted, middle, size, room) => {
      const excess = size * this.#scale - (room - 2 * MARGIN);
      const slack = excess > 0 ? (excess / 2 + OVERSHOOT) / this.#scale : 0;
      return Math.min(Math.max(wanted, middle - slack), middle + slack);
    };
    const { x, y, width, height } = this.#whole;
    this.#centre = {
      x: within(point.x, x, width, this.screen.clientWidth),
      y: within(point.y, y, height, this.screen.clientHeight),
    };
    this.#apply(true);
  }

  /**
   * @param {number} factor
   * @param {Point} [about] From the middle of the screen. Left out, it glides.
   */
  zoom(factor, about) {
    const scale = Math.min(Math.max(this.#scale * factor, this.#scaleFor(this.#whole) / 2), LARGEST);
    const shift = 1 / this.#scale - 1 / scale;
    if (about) this.#centre = { x: this.#centre.x + about.x * shift, y: this.#centre.y + about.y * shift };
    this.#scale = scale;
    this.#apply(!about);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    this.#centre = { x: this.#centre.x - x / this.#scale, y: this.#centre.y - y / this.#scale };
    this.#apply(false);
  }

  /** @param {Box} box */
  #scaleFor({ width, height }) {
    /** @param {number} size */
    const room = (size) => Math.max(size - 2 * MARGIN, 1);
    return Math.min(
      room(this.screen.clientWidth) / width,
      room(this.screen.clientHeight) / height,
      LARGEST_FIT,
    );
  }

  /** @param {boolean} glide */
  #apply(glide, showsWhole = false) {
    const x = this.screen.clientWidth / 2 - this.#centre.x * this.#scale;
    const y = this.screen.clientHeight / 2 - this.#centre.y * this.#scale;
    this.#showsWhole = showsWhole;
    this.screen.classList.toggle("whole", showsWhole);
    this.scene.classList.toggle("gliding", glide);
    this.scene.style.transform = `translate(${x}px, ${y}px) scale(${this.#scale})`;
    this.scene.style.setProperty("--scale", String(this.#scale));
    this.onMove({
      ...this.#centre,
      width: this.screen.clientWidth / this.#scale,
      height: this.screen.clientHeight / this.#scale,
    });
  }

  /** @param {MouseEvent} event */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.screen.getBoundingClientRect();
    return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    // A pinch on a touchpad comes as small steps with the control key.
    this.zoom(
      Math.exp(-Math.max(-120, Math.min(pixels * (event.ctrlKey ? 5 : 1), 120)) / 500),
      this.#pointOf(event),
    );
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PAN_KEYS) this.#pan(...PAN_KEYS[event.key]);
    else if (event.key === "+" || event.key === "=") this.zoom(1.3);
    else if (event.key === "-") this.zoom(1 / 1.3);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    const [before, now] = [this.#pointers.get(event.pointerId), this.#pointOf(event)];
    if (!before) return;
    // Capturing takes the click from what is under the pointer, so it waits for a real drag.
    if (!this.screen.hasPointerCapture(event.pointerId) && distance(before, now) < DRAG_THRESHOLD) return;
    this.screen.setPointerCapture(event.pointerId);
    const other = [...this.#pointers.values()].find((point) => point !== before);
    this.#pointers.set(event.pointerId, now);
    this.#pan((now.x - before.x) / this.#pointers.size, (now.y - before.y) / this.#pointers.size);
    if (other)
      this.zoom(distance(now, other) / Math.max(distance(before, other), 1), between(now, other, 0.5));
  }
}
