/** Verdicts and their reason codes, as people read them. */

import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";

/** @type {Record<string, string>} */
export const TONES = { OK: "good", NG: "bad", RECHECK: "warn" };

/** @type {Record<string, string>} */
const REASONS = {
  blank: t("Blank frame"),
  overexposed: t("Overexposed"),
  cut_off: t("Cut off"),
  no_cell: t("No cell"),
  unmeasured_stack: t("Stack not measured"),
  no_skill: t("Model without shown skill"),
  rows_shifted: t("Rows paired wrongly"),
  wound_cell: t("Wound cell"),
  uncertain: t("Model unsure"),
  unreadable: t("Unreadable file"),
  anode_count: t("Wrong anode count"),
  missing_anode: t("Missing anode"),
  missing_cathode: t("Missing cathode"),
  outer_cathode: t("Cathode outermost"),
  doubled_plate: t("Doubled plate"),
  stray_mark: t("Stray plate"),
  short_overhang: t("Short overhang"),
  long_overhang: t("Long overhang"),
  defects: t("Defects"),
};

/**
 * A newer station may send codes that this version does not know.
 * @param {string} code
 */
export const reasonTitle = (code) => REASONS[code] ?? code;

/** @param {{verdict?: string}} props */
export const Verdict = ({ verdict }) =>
  html`<span class=${verdict ? TONES[verdict] : "bad"}>${verdict ?? t("Failed")}</span>`;
