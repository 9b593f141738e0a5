/** Event streams, read with fetch because EventSource cannot send a token. */
import { coalesced, sleep, visible } from "../ui/timing.js";
import { ApiError } from "./request.js";
import { authorization, renewToken } from "./token.js";

/** The server writes at least every 15 seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;
/** Nobody reads faster. Each event is a whole state, so those in between are skipped unparsed. */
const LEAST_GAP_MS = 100;

/**
 * @param {ReadableStream<BufferSource>} body
 * @param {AbortController} connection
 * @param {(data: any) => void} onData
 */
async function readEvents(body, connection, onData) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let latest = "";
  const deliver = coalesced(async () => {
    if (!connection.signal.aborted) onData(JSON.parse(latest.slice("data:".length)));
  }, LEAST_GAP_MS);
  for (let rest = ""; ;) {
    const watchdog = setTimeout(() => connection.abort(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    const data = lines.filter((line) => line.startsWith("data:"));
    latest = data.at(-1) ?? latest;
    if (data.length) deliver();
  }
}

/**
 * One connection. A hidden tab gives its up, since a browser allows only six to a host.
 * @param {string} address
 * @param {AbortSignal} signal
 * @param {(data: any) => void} onData
 */
async function connect(address, signal, onData) {
  await visible();
  signal.throwIfAborted();
  const connection = new AbortController();
  const close = () => connection.abort();
  signal.addEventListener("abort", close, { signal: connection.signal });
  document.addEventListener("visibilitychange", close, { signal: connection.signal });
  try {
    const headers = authorization();
    const reply = await fetch(address, { headers, signal: connection.signal });
    if (reply.ok && reply.body) return await readEvents(reply.body, connection, onData);
    const error = ApiError.ofReply(reply.status, reply.headers.get("Content-Type"), await reply.text());
    if (reply.status !== 401 || !(await renewToken(headers, error.message))) throw error;
  } finally {
    close();
  }
}

/**
 * Follows a stream until `signal` aborts, through lost connections. Rejects if it is refused.
 * @param {string} address
 * @param {AbortSignal} signal
 * @param {{onData: (data: any) => void, onLost: () => void}} listener
 */
export async function follow(address, signal, { onData, onLost }) {
  for (let pause = 250; !signal.aborted; pause = Math.min(2 * pause, 5000)) {
    try {
      await connect(address, signal, (data) => {
        pause = 250;
        onData(data);
      });
    } catch (error) {
      if (error instanceof ApiError && error.status < 500 && error.status !== 429) throw error;
    }
    onLost();
    await sleep(pause);
  }
}
