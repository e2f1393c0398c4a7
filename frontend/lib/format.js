/** Values as people read them, in their language. A missing one is a dash. */

import { LANGUAGE, t } from "./i18n.js";

/** @typedef {number | null | undefined} Maybe */

const MISSING = "–";
// English dates follow the browser's own region, since the order of day and month differs between them.
const DATE_LOCALE =
  globalThis.navigator?.languages?.find((tag) => tag.split("-")[0] === LANGUAGE) ?? LANGUAGE;

/** @param {number} decimals */
const digits = (decimals) => ({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });

/** @param {Maybe} value */
export const number = (value, decimals = 0) => value?.toLocaleString(LANGUAGE, digits(decimals)) ?? MISSING;

/** @param {Maybe} share */
export const percent = (share, decimals = 0) =>
  share?.toLocaleString(LANGUAGE, { style: "percent", ...digits(decimals) }) ?? MISSING;

/**
 * @param {string | number | Date | null | undefined} timestamp
 * @param {Intl.DateTimeFormatOptions} [style]
 */
export const moment = (timestamp, style = { dateStyle: "medium", timeStyle: "short" }) =>
  timestamp ? new Date(timestamp).toLocaleString(DATE_LOCALE, style) : MISSING;

/** @param {Maybe} seconds */
export function duration(seconds) {
  if (seconds == null) return MISSING;
  if (seconds < 90) return t("{time} s", { time: number(seconds) });
  if (seconds < 5400) return t("{time} min", { time: number(seconds / 60, 1) });
  if (seconds < 172800) return t("{time} h", { time: number(seconds / 3600, 1) });
  return t("{time} days", { time: number(seconds / 86400, 1) });
}

/**
 * "a, b, c", with the language's own comma.
 * @param {string[]} items
 */
export const listed = (items) => items.join(t(", "));
