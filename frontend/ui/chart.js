import { moment } from "../lib/format.js";
import { html } from "../lib/html.js";
import { PALETTE } from "../lib/project.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import uPlot from "../vendor/uplot.js";

/**
 * @typedef {object} ChartProps
 * @property {string} label What the chart shows, for screen readers.
 * @property {number[]} x Ascending whole numbers; days, in seconds since 1970, if `time` is set.
 * @property {string} xLabel
 * @property {{label: string, values: (number | null)[]}[]} series
 * @property {boolean} [bars]
 * @property {boolean} [time]
 * @property {number} [height]
 */

const AXIS = {
  font: "12px Inter, system-ui, sans-serif",
  stroke: "#9ba8b8",
  grid: { stroke: "#232b36", width: 1 },
  ticks: { show: false },
};
const DAY = 86400;
const DAY_STEPS = [1, 2, 7, 15, 30, 60, 90, 180, 365].map((days) => days * DAY);
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));

/** @type {(seconds: number | null, style: Intl.DateTimeFormatOptions) => string} */
const date = (seconds, style) => moment(seconds && seconds * 1000, style);

/** @param {ChartProps} props */
export function Chart({ label, x, xLabel, series, bars = false, time = false, height = 200 }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    const host = /** @type {HTMLDivElement} */ (ref.current);
    const margin = (x.length > 1 ? (x[x.length - 1] - x[0]) / (x.length - 1) : time ? DAY : 1) / 2;
    const padded = bars || x.length === 1;
    const plot = new uPlot(
      {
        width: host.clientWidth,
        height,
        cursor: { drag: { x: false } },
        scales: {
          x: {
            time,
            range: (_, low, high) => (padded ? [x[0] - margin, x[x.length - 1] + margin] : [low, high]),
          },
          y: { range: (_, low, high) => [Math.min(low, 0), high * 1.08 || 1] },
        },
        axes: [
          time
            ? {
                ...AXIS,
                incrs: DAY_STEPS,
                space: 70,
                values: (_, days) => days.map((day) => date(day, { month: "short", day: "numeric" })),
              }
            : { ...AXIS, incrs: WHOLE_STEPS },
          // Bars are counts.
          bars ? { ...AXIS, incrs: WHOLE_STEPS } : AXIS,
        ],
        series: [
          { label: xLabel, ...(time && { value: (_, day) => date(day, { dateStyle: "medium" }) }) },
          ...series.map(({ label }, index) => seriesStyle(label, index, bars)),
        ],
      },
      [x, ...series.map(({ values }) => values)],
      host,
    );
    const observer = new ResizeObserver(() => plot.setSize({ width: host.clientWidth, height }));
    observer.observe(host);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify([x, series])]);
  return html`<div class="chart" ref=${ref} role="img" aria-label=${label} />`;
}

/**
 * @param {string} label
 * @param {number} index
 * @param {boolean} bars
 */
function seriesStyle(label, index, bars) {
  const stroke = PALETTE[(index + 1) % PALETTE.length];
  return bars
    ? {
        label,
        stroke,
        fill: `${stroke}66`,
        paths: uPlot.paths.bars?.({ size: [0.85, 48] }),
        points: { show: false },
      }
    : { label, stroke, width: 2, spanGaps: true };
}
