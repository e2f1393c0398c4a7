/** Small parts that the quality pages share. */

import { counted, number, percent, words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { navigate, useLocation } from "../lib/router.js";
import { Select } from "../ui/forms.js";

/** @typedef {import("../lib/html.js").Children} Children */
/** @typedef {(value: number) => string} Unit */

/** @type {Record<string, Unit>} */
export const UNITS = {
  minutes: (value) => `${number(value, value > 0 && value < 0.095 ? 2 : 1)} min`,
  seconds: (minutes) => `${number(minutes * 60)} s`,
  pixels: (value) => `${number(value, 1)} px`,
  share: (value) => percent(value, value > 0 && value < 0.095 ? 1 : 0),
  score: (value) => number(value, 3),
};

/** By geometry: what an image's count is a count of, and the other figures that its gold has. */
export const TERMS = {
  point: { counted: "anode", plural: "anodes", ranges: ["count", "overhang", "uncertainty"] },
  box: { counted: "box", plural: "boxes", ranges: ["count", "uncertainty"] },
};

export const STATES = ["screening", "pool", "labeling", "voting", "adjudication", "gold", "set_aside"];

/**
 * A figure. One from a small sample is dimmed, and says how small.
 * @param {{figure?: import("./types.js").Figure, unit: Unit}} props
 */
export function Value({ figure, unit }) {
  if (figure?.value == null) return html`<span class="muted">–</span>`;
  const text = unit(figure.value);
  return figure.is_small
    ? html`<span class="few" title="A small sample">${text} <small>n=${figure.cases}</small></span>`
    : html`<span title=${counted(figure.cases, "case")}>${text}</span>`;
}

export const SmallSampleNote = () =>
  html`<p class="muted small">
    A dimmed figure is from a small sample, of n cases. Do not act on it alone.
  </p>`;

/** @param {{state: string}} props */
export const StateBadge = ({ state }) => html`<span class="badge state ${state}">${words(state)}</span>`;

/** @param {{terms: Record<string, Children>}} props */
export const Definitions = ({ terms }) =>
  html`<dl class="definitions">
    ${Object.entries(terms).map(
      ([term, text]) =>
        text &&
        html`<dt>${term}</dt>
          <dd>${text}</dd>`,
    )}
  </dl>`;

/**
 * A table whose first column names each row, and whose other columns are figures.
 * @param {{head: Children[], rows: Children[][], foot?: Children[]}} props
 */
export function FigureTable({ head, rows, foot }) {
  /** @param {Children[]} cells */
  const row = ([name, ...cells]) =>
    html`<tr>
      <th scope="row">${name}</th>
      ${cells.map((cell) => html`<td>${cell}</td>`)}
    </tr>`;
  return html`<table class="figures">
    <thead>
      <tr>
        ${head.map((title) => html`<th scope="col">${title}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${rows.map(row)}
    </tbody>
    ${foot &&
    html`<tfoot>
      ${row(foot)}
    </tfoot>`}
  </table>`;
}

/** The address's query, and a way to change parts of it. An empty value removes its part. */
export function useQuery() {
  const query = useLocation().searchParams;
  /** @param {Record<string, string | string[]>} changes */
  function change(changes) {
    const url = new URL(location.href);
    for (const [name, values] of Object.entries(changes)) {
      url.searchParams.delete(name);
      for (const value of [values].flat()) if (value) url.searchParams.append(name, value);
    }
    if (url.href !== location.href) navigate(url.href);
  }
  return { query, change };
}

const PERIODS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", "": "All time" };

/** The span of days in the address: as a query for the API, and as a control. */
export function usePeriod() {
  const { query, change } = useQuery();
  const days = query.get("days") ?? "";
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const choose = (event) => change({ days: event.currentTarget.value });
  return {
    search: days && `?${new URLSearchParams({ days })}`,
    control: html`<${Select} aria-label="Period" options=${PERIODS} value=${days} onChange=${choose} />`,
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
 * @param {Unit} unit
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
    const when = points.every(({ is_small }) => is_small) ? "every point" : spans.join(", ");
    return series.length > 1 ? `${label}, ${when}` : when;
  });
  return notes.length
    ? html`<p class="muted small">Small samples, not to be acted on alone: ${notes.join("; ")}.</p>`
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
  const dates = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
  return runs.map(([first, last]) => dates.formatRange(first, last));
}

/**
 * Buttons of which one is pressed.
 * @param {{label: string, options: Record<string, string>, value: string, onChange: (value: string) => void}} props
 */
export const Choice = ({ label, options, value, onChange }) =>
  html`<div class="row choice" role="group" aria-label=${label}>
    ${Object.entries(options).map(
      ([key, text]) =>
        html`<button type="button" class="quiet" aria-pressed=${key === value} onClick=${() => onChange(key)}>
          ${text}
        </button>`,
    )}
  </div>`;
