/** Which pair is in question, and the answers given from this page. */
import { keyOf } from "../graph/links.js";
/** @import { Finding, Pair } from "../api/types.js" */
/** @import { LiveSession } from "./live.js" */

/** An answer this soon after someone else changed the question was meant for the one before. */
const REACTION_MS = 600;

export class Interview {
  /** @type {Pair | null} */
  pair = null;
  /** @type {number[]} The numbers of this page's standing reports. */
  given = [];
  /** @type {(() => void)[]} */
  #listeners = [];
  #basis = "";
  #picked = false;
  #busy = false;
  #deafUntil = 0;

  /** @param {LiveSession} session */
  constructor(session) {
    this.session = session;
    session.watch(() => this.#keepUp());
  }

  /**
   * Calls the listener now, and after each change to the session or the question.
   * @param {() => void} listener
   */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /**
   * Puts the user's own choice in question, or with null the session's.
   * @param {Pair | null} pair
   */
  pick(pair) {
    const { next } = this.session.state;
    this.#picked = pair !== null;
    this.pair = pair ?? (next.action === "ask" ? next.between : null);
    this.#announce();
  }

  get isPicked() {
    return this.#picked;
  }

  /** The probabilities of the pair in question, as the session orders it. */
  get dispute() {
    const key = this.pair && keyOf(this.pair);
    return this.session.state.edges.find(({ between }) => keyOf(between) === key);
  }

  /** @param {{finding: Finding, reliability: number, source?: string}} report */
  async answer(report) {
    const between = this.pair;
    if (!between || performance.now() < this.#deafUntil) return;
    await this.#alone(async () => {
      const before = this.session.state.reports;
      const { report: number = 0 } = await this.session.change("POST", "evidence", { between, ...report });
      if (number > before) this.given.push(number);
    });
  }

  /** @param {number | undefined} number Left out, this page's last answer. */
  async undo(number = this.given.at(-1)) {
    if (number === undefined) return;
    await this.#alone(async () => {
      await this.session.change("DELETE", `evidence/${number}`);
      this.given = this.given.filter((other) => other !== number);
    });
  }

  /**
   * Makes one change at a time, and then moves on to the session's question.
   * @param {() => Promise<void>} change
   */
  async #alone(change) {
    if (this.#busy) return;
    this.#busy = true;
    await change().finally(() => (this.#busy = false));
    this.pick(null);
  }

  /** New rows alone do not take a question away from someone who is thinking about it. */
  #keepUp() {
    const { next, reports, candidate_set: set } = this.session.state;
    const basis = `${set} ${reports}`;
    const before = this.pair;
    const holds = this.dispute && (this.#picked || (next.action === "ask" && basis === this.#basis));
    this.#basis = basis;
    if (holds || this.#busy) this.#announce();
    else this.pick(null);
    if (before && String(before) !== String(this.pair)) this.#deafUntil = performance.now() + REACTION_MS;
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }
}
