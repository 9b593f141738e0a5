/** Numbers and times as words. */

/**
 * Never rounds to 0% or 100%, which would claim a certainty.
 * @param {number} probability
 */
export function percent(probability) {
  if (probability <= 0 || probability >= 1) return probability <= 0 ? "0%" : "100%";
  if (probability < 0.001) return "<0.1%";
  return probability > 0.999 ? ">99.9%" : `${(100 * probability).toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time */
export const moment = (time) => CLOCK.format(new Date(time));
