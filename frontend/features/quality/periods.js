/** Figures over time: the span that a page covers, and what its charts need. */

import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { LANGUAGE, t } from "../../lib/i18n.js";
import { useQuery } from "../../lib/router.js";
import { Select } from "../../ui/forms.js";
import { UNITS } from "./parts.js";

const PERIODS = { 7: t("Last 7 days"), 30: t("Last 30 days"), 90: t("Last 90 days"), "": t("All time") };

/** The span of days in the address: as a query for the API, and as a control. */
export function usePeriod() {
  const { query, change } = useQuery();
  const days = query.get("days") ?? "";
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const choose = (event) => change({ days: event.currentTarget.value });
  return {
    search: days && `?${new URLSearchParams({ days })}`,
    control: html`<${Select}
      aria-label=${t("Period")}
      options=${PERIODS}
      value=${days}
      onChange=${choose}
    />`,
  };
}

/**
 * A day as a chart's time axis wants it.
 * @param {string} day
 */
export const daySeconds = (day) => new Date(`${day}T00:00`).getTime() / 1000;

/**
 * A figure as a chart shows it: shares in percent.
 * @param {import("./types.js").Figure | undefined} figure
 * @param {import("./parts.js").Unit} unit
 */
export const charted = (figure, unit) =>
  figure?.value == null ? null : figure.value * (unit === UNITS.share ? 100 : 1);

/**
 * Under a chart over time: which of its points are from small samples.
 * @param {{days: string[], series: {label: string, figures: (import("./types.js").Figure | undefined)[]}[]}} props
 */
export function SmallPeriods({ days, series }) {
  const notes = series.flatMap(({ label, figures }) => {
    const points = days.flatMap((day, at) => (figures[at]?.value == null ? [] : { day, ...figures[at] }));
    const spans = smallSpans(points);
    if (!spans.length) return [];
    const when = points.every(({ is_small }) => is_small) ? t("every point") : listed(spans);
    return series.length > 1 ? listed([label, when]) : when;
  });
  return notes.length
    ? html`<p class="muted small">
        ${t("Small samples, not to be acted on alone: {points}.", { points: notes.join(t("; ")) })}
      </p>`
    : null;
}

/**
 * Each run of small samples, as "Jan 3" or "Jan 3 – 5".
 * @param {{day: string, is_small?: boolean}[]} points
 */
function smallSpans(points) {
  /** @type {number[][]} */
  const runs = [];
  points.forEach(({ day, is_small }, at) => {
    if (!is_small) return;
    const time = daySeconds(day) * 1000;
    if (points[at - 1]?.is_small) runs[runs.length - 1][1] = time;
    else runs.push([time, time]);
  });
  const dates = new Intl.DateTimeFormat(LANGUAGE, { month: "short", day: "numeric" });
  return runs.map(([first, last]) => dates.formatRange(first, last));
}
