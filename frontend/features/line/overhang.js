/** The shortest overhang of each measured frame: its capability, its histogram and its control chart. */

import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Card, Figure } from "../../ui/layout.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import uPlot from "../../vendor/uplot.js";

/** @typedef {NonNullable<import("../../lib/types.js").Reply<"/api/projects/{slug}/line/">["overhang"]>} Overhang */

const HEIGHT = 220;
const [DATA, LIMIT, MUTED] = ["#6cb6ff", "#ff8585", "#9ba8b8"];
const AXIS = { stroke: MUTED, grid: { stroke: "#232b36", width: 1 }, ticks: { show: false } };

/** @param {{overhang: Overhang}} props */
export function OverhangCard({ overhang }) {
  const { product, unit, mean, min_overhang: least, max_overhang: most, cp, cpk } = overhang;
  const decimals = unit === "mm" ? 3 : 1;
  /** @param {number | null} value */
  const length = (value) => (value === null ? number(null) : `${number(value, decimals)} ${unit}`);
  return html`<${Card}
    title=${product ? t("Shortest overhang of {product}", { product }) : t("Shortest overhang")}
    lead=${t("One value for each OK or NG frame. Cp and Cpk use the spread within each hour.")}
  >
    <div class="even">
      <${Figure} label=${t("Mean")} value=${length(mean)} />
      <${Figure} label=${t("Lower limit")} value=${length(least)} />
      <${Figure} label=${t("Upper limit")} value=${length(most)} />
      <${Figure} label="Cp" value=${number(cp, 2)} note=${most === null && t("It needs an upper limit.")} />
      <${Figure} label="Cpk" value=${number(cpk, 2)} />
    </div>
    <div class="line-cards">
      <${Plot} label=${t("Histogram of the shortest overhang")} ...${histogram(overhang, length)} />
      <${Plot} label=${t("Control chart of the hourly mean")} ...${controlChart(overhang, length)} />
    </div>
  <//>`;
}

/** @typedef {{options: Partial<uPlot.Options>, data: (number | null)[][]}} Drawing */

/** @type {(overhang: Overhang, length: (value: number | null) => string) => Drawing} */
function histogram({ bars, first_bar, bar_width, min_overhang, max_overhang }, length) {
  const middles = bars.map((_, n) => first_bar + (n + 0.5) * bar_width);
  const limits = [min_overhang, max_overhang ?? min_overhang];
  const ends = [first_bar, first_bar + bars.length * bar_width, ...limits];
  /** @param {uPlot} plot */
  function drawLimits(plot) {
    plot.ctx.fillStyle = LIMIT;
    for (const limit of limits)
      plot.ctx.fillRect(plot.valToPos(limit, "x", true) - 1, plot.bbox.top, 2, plot.bbox.height);
  }
  return {
    data: [middles, bars],
    options: {
      scales: {
        x: { time: false, range: () => [Math.min(...ends) - bar_width, Math.max(...ends) + bar_width] },
        y: { range: (_, low, high) => [0, 1.08 * high] },
      },
      axes: [AXIS, AXIS],
      series: [
        { label: t("Overhang"), value: (_, value) => length(value) },
        {
          label: t("Frames"),
          stroke: DATA,
          fill: `${DATA}66`,
          paths: uPlot.paths.bars?.({ size: [0.9, 48] }),
          points: { show: false },
        },
      ],
      hooks: { draw: [drawLimits] },
    },
  };
}

/** @type {(overhang: Overhang, length: (value: number | null) => string) => Drawing} */
function controlChart({ hours }, length) {
  const times = hours.map(({ start }) => Date.parse(start) / 1000);
  const isLong = times[times.length - 1] - times[0] > 3 * 86400;
  /** @type {Intl.DateTimeFormatOptions} */
  const tick = isLong ? { month: "short", day: "numeric" } : { timeStyle: "short" };
  /** @type {uPlot.Series["value"]} */
  const value = (_, mean) => length(mean);
  const limit = { stroke: MUTED, dash: [4, 4], points: { show: hours.length === 1 }, value };
  const outside = hours.map(({ mean, low, high }) =>
    mean < (low ?? mean) || mean > (high ?? mean) ? mean : null,
  );
  return {
    data: [
      times,
      hours.map(({ mean }) => mean),
      hours.map(({ low }) => low),
      hours.map(({ high }) => high),
      outside,
    ],
    options: {
      scales: { x: { range: () => [times[0] - 1800, times[times.length - 1] + 1800] } },
      axes: [
        { ...AXIS, space: 80, values: (_, ticks) => ticks.map((time) => moment(time * 1000, tick)) },
        AXIS,
      ],
      series: [
        { label: t("Hour"), value: (_, time) => moment(time && time * 1000) },
        { label: t("Mean"), stroke: DATA, width: 2, value },
        { label: "−3σ", ...limit },
        { label: "+3σ", ...limit },
        {
          label: t("Out of control"),
          stroke: LIMIT,
          paths: () => null,
          points: { show: true, size: 7, fill: LIMIT },
          value,
        },
      ],
    },
  };
}

/** @param {{label: string} & Drawing} props */
function Plot({ label, options, data }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    const host = /** @type {HTMLDivElement} */ (ref.current);
    const size = () => ({ width: host.clientWidth, height: HEIGHT });
    const plot = new uPlot(
      { series: [], cursor: { drag: { x: false } }, ...options, ...size() },
      /** @type {any} */ (data),
      host,
    );
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(host);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [data]);
  return html`<div class="chart" ref=${ref} role="img" aria-label=${label} />`;
}
