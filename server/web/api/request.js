/** Requests. They use XMLHttpRequest, which unlike fetch tells how far an upload has got. */
import { sleep } from "../ui/timing.js";
import { authorization, renewToken } from "./token.js";
/** @import { Problem } from "./types.js" */

/**
 * @typedef {object} Options
 * @property {object} [body] A Blob is sent as it is, and anything else as JSON.
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {(share: number) => void} [onProgress] Of the upload.
 */

/** Before each repeat of a request that found the server busy, and so changed nothing. */
const PAUSES_MS = [100, 400];

export class ApiError extends Error {
  /** @param {Problem} problem Its status is 0 if the server was not reached. */
  constructor({ status, detail }) {
    super(detail);
    this.status = status;
  }

  /**
   * @param {number} status
   * @param {string | null} type
   * @param {string} body
   */
  static ofReply(status, type, body) {
    const isProblem = type?.startsWith("application/problem+json");
    return new ApiError(isProblem ? JSON.parse(body) : { status, detail: `The server answered ${status}.` });
  }
}

/**
 * A template tag that escapes what it inserts.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * @param {string} method
 * @param {string} address
 * @param {Options} options
 * @returns {Promise<XMLHttpRequest>}
 */
function transmit(method, address, { body, headers = {}, signal, onProgress }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open(method, address);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onabort = () => reject(signal?.reason);
    request.onerror = () => reject(new ApiError({ status: 0, detail: "The server cannot be reached." }));
    request.onloadend = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    const isJson = body && !(body instanceof Blob);
    request.send(isJson ? new Blob([JSON.stringify(body)], { type: "application/json" }) : body);
  });
}

/**
 * The finished request, if it succeeded. Asks for a token where one is needed, and tries a
 * busy server again, except with a file.
 * @param {string} method
 * @param {string} address Relative to the page, so that a proxy may serve both under a prefix.
 * @param {Options} [options]
 */
export async function send(method, address, options = {}) {
  for (const pauses = options.body instanceof Blob ? [] : [...PAUSES_MS]; ;) {
    const headers = { ...options.headers, ...authorization() };
    const reply = await transmit(method, address, { ...options, headers });
    if (reply.status < 400) return reply;
    const error = ApiError.ofReply(reply.status, reply.getResponseHeader("Content-Type"), reply.responseText);
    const pause = reply.status === 429 && pauses.shift();
    if (pause) await sleep(pause);
    else if (reply.status !== 401 || !(await renewToken(headers, error.message))) throw error;
  }
}

/**
 * The parsed reply, or null if it is empty.
 * @param {string} method
 * @param {string} address
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function call(method, address, options) {
  return JSON.parse((await send(method, address, options)).responseText || "null");
}

/**
 * Every item of a paged list, the newest first.
 * @param {string} address
 * @param {AbortSignal} signal
 * @param {number} [start] The `after` to begin with.
 * @returns {Promise<any[]>}
 */
export async function listAll(address, signal, start = 0) {
  const items = [];
  for (let after = start; after !== null;) {
    const page = await call("GET", `${address}?limit=1000&after=${after}`, { signal });
    items.push(...page.items);
    after = page.next;
  }
  return items.reverse();
}

/**
 * An id made from `wish` that no item of the list has.
 * @param {string} address
 * @param {string} wish
 * @param {AbortSignal} signal
 */
export async function freeId(address, wish, signal) {
  const taken = new Set((await listAll(address, signal)).map((item) => item.id));
  const stem = wish.normalize("NFKD").replace(/\p{M}/gu, "").match(/\w+/g)?.join("-").slice(0, 56) ?? "table";
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
  return id;
}
