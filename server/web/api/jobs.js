/** Long work, as a job that reports its progress. */
import { sleep } from "../ui/timing.js";
import { ApiError, call, path } from "./request.js";
/** @import { Job } from "./types.js" */

/**
 * Posts as a job and waits for its result. Aborting `signal` cancels the job.
 * @param {string} address
 * @param {object} body
 * @param {{signal: AbortSignal, onProgress: (share: number) => void}} work
 */
export async function runJob(address, body, { signal, onProgress }) {
  /** @type {Job} */
  let job = await call("POST", address, { body, headers: { Prefer: "respond-async" } });
  const own = path`v1/jobs/${job.id}`;
  for (
    let pause = 30;
    job.status === "queued" || job.status === "running";
    pause = Math.min(2 * pause, 300)
  ) {
    onProgress(job.progress);
    await sleep(pause);
    job = await call("GET", own);
    if (signal.aborted && job.status !== "done") {
      await call("DELETE", own);
      throw signal.reason;
    }
  }
  if (job.error) throw new ApiError(job.error);
  return job.result;
}
