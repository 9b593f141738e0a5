/** A session's latest state, from its event stream and from the replies to this page's changes. */
import { follow } from "../api/events.js";
import { call, path } from "../api/request.js";
/** @import { Graph, State } from "../api/types.js" */

/**
 * @param {Graph} old
 * @param {Graph} fresh
 */
const keep = (old, fresh) => (JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh);

export class LiveSession {
  /** @type {(() => void)[]} */
  #listeners = [];

  /**
   * @param {State} state
   * @param {AbortSignal} signal
   */
  constructor(state, signal) {
    this.state = state;
    this.signal = signal;
    this.address = path`v1/sessions/${state.id}`;
  }

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  static async open(id, signal) {
    return new LiveSession(await call("GET", path`v1/sessions/${id}`, { signal }), signal);
  }

  /**
   * Calls the listener now, and after each change.
   * @param {() => void} listener
   */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /**
   * Takes a state, unless a newer one has overtaken it.
   * @param {State} state
   */
  accept(state) {
    if (state.version < this.state.version) return;
    // Rows seldom change a graph, and one that stays the same object need not be read again.
    state.pog = keep(this.state.pog, state.pog);
    state.decision.graph = keep(this.state.decision.graph, state.decision.graph);
    this.state = state;
    for (const listener of this.#listeners) listener();
  }

  /**
   * Follows the stream until the view is left. Rejects if the session is gone.
   * @param {(connected: boolean) => void} onConnection
   */
  follow(onConnection) {
    /** @param {State} state */
    const onData = (state) => {
      onConnection(true);
      this.accept(state);
    };
    return follow(`${this.address}/events`, this.signal, { onData, onLost: () => onConnection(false) });
  }

  /** @param {string} part */
  get(part) {
    return call("GET", `${this.address}/${part}`, { signal: this.signal });
  }

  /**
   * Makes a change whose reply is the new state.
   * @param {string} method
   * @param {string} part
   * @param {object} [body]
   * @returns {Promise<State>}
   */
  async change(method, part, body) {
    const state = await call(method, `${this.address}/${part}`, { body });
    this.accept(state);
    return state;
  }
}
