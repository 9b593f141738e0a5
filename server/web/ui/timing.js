/** Waiting, and keeping up with a stream of changes. */

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function visible() {
  if (!document.hidden) return;
  await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

/**
 * A trigger for `work`, which runs one at a time and once more after the last trigger. It rests
 * for three times as long as it took, up to ten least rests, to leave the server to others.
 * @param {() => Promise<unknown>} work It must not reject.
 * @param {number} [leastRest] In milliseconds.
 */
export function coalesced(work, leastRest = 200) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      const began = performance.now();
      await work();
      await sleep(Math.min(Math.max(leastRest, 3 * (performance.now() - began)), 10 * leastRest));
    }
    running = false;
  };
}
