/** Values as people read them. A missing one is a dash. */

/** @typedef {number | null | undefined} Maybe */

const MISSING = "–";

/** @param {Maybe} value */
export const number = (value, decimals = 0) =>
  value?.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ??
  MISSING;

/** @param {Maybe} share */
export const percent = (share, decimals = 0) =>
  share == null ? MISSING : `${number(share * 100, decimals)}%`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** @param {string | null | undefined} timestamp */
export const moment = (timestamp) =>
  timestamp
    ? new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
    : MISSING;

/** @param {Maybe} seconds */
export function duration(seconds) {
  if (seconds == null) return MISSING;
  if (seconds < 90) return `${number(seconds)} s`;
  if (seconds < 5400) return `${number(seconds / 60, 1)} min`;
  return seconds < 172800 ? `${number(seconds / 3600, 1)} h` : `${number(seconds / 86400, 1)} days`;
}

/**
 * "set_aside" as "Set aside".
 * @param {string} key
 */
export const words = (key) => key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
