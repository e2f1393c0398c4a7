import { api } from "../../../lib/api.js";
import { moment, number, percent } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tn } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { useQuery } from "../../../lib/router.js";
import { Choice, Select } from "../../../ui/forms.js";
import { Card, Empty, ErrorNotice, Figure, Loaded, Page } from "../../../ui/layout.js";
import { FigureTable } from "../../../ui/table.js";
import { CellSearch, RecentInspections } from "../inspections.js";
import { OverhangCard } from "../overhang.js";
import { reasonTitle } from "../verdicts.js";

/**
 * @typedef {import("../../../lib/types.js").Reply<"/api/projects/{slug}/line/">} Report
 * @typedef {Report["total"]} Yield
 */

const REFRESH_MS = 15_000;
const PERIODS = { 1: t("24 hours"), 7: t("7 days"), 30: t("30 days") };

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Line({ project }) {
  const { query, change } = useQuery();
  const filters = new URLSearchParams(
    [...query].filter(([name]) => ["days", "station", "product"].includes(name)),
  );
  const base = `projects/${project.slug}`;
  const report = useResource(`${base}/line/?${filters}`, { every: REFRESH_MS });
  /** @type {{id: number, name: string}[]} */
  const stations = useResource(`${base}/stations/`).data ?? [];
  /** @type {string[]} */
  const products = report.data?.products ?? [];

  /** @type {(name: string, label: string, all: string, options: unknown[][]) => unknown} */
  const filter = (name, label, all, options) =>
    options.length > 0 &&
    html`<${Select}
      aria-label=${label}
      options=${{ "": all, ...Object.fromEntries(options) }}
      value=${query.get(name) ?? ""}
      onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
        change({ [name]: event.currentTarget.value })}
    />`;
  const actions = html`<${Choice}
      label=${t("Period")}
      options=${PERIODS}
      value=${query.get("days") ?? "1"}
      onChange=${(/** @type {string} */ days) => change({ days })}
    />
    ${filter(
      "station",
      t("Station"),
      t("All stations"),
      stations.map(({ id, name }) => [id, name]),
    )}
    ${filter(
      "product",
      t("Product"),
      t("All products"),
      products.map((name) => [name, name]),
    )}
    <a class="button" href="/p/${project.slug}/line/setup">${t("Set up")}</a>`;

  return html`<${Page} title=${t("Line")} actions=${actions}>
    ${report.data?.alerts.map(
      (/** @type {Report["alerts"][number]} */ alert) =>
        html`<${Alert} key=${alert.id} base=${base} alert=${alert} onDismissed=${report.reload} />`,
    )}
    <${CellSearch} project=${project} />
    <${Loaded} resource=${report}>
      ${(/** @type {Report} */ data) =>
        framesOf(data.total)
          ? html`<${Figures} project=${project} report=${data} />
              <${RecentInspections} project=${project} filters=${filters} stamp=${data} />`
          : html`<${Empty} title=${t("No inspections in this period")}>
              ${t("Results appear here when a station sends them. Add a station under Set up.")}
            <//>`}
    <//>
  <//>`;
}

/** @param {Yield} counts */
const framesOf = ({ ok, ng, recheck }) => ok + ng + recheck;

/** @param {{project: import("../../../lib/types.js").Project, report: Report}} props */
function Figures({ project, report: { total, stations, shifts, reasons, overhang, truth } }) {
  const frames = framesOf(total);
  const columns = [t("Frames"), t("Yield"), "NG", "RECHECK"];
  /** @param {Yield} counts */
  const cells = (counts) => [
    number(framesOf(counts)),
    ...[counts.ok, counts.ng, counts.recheck].map((count) => percent(count / framesOf(counts), 1)),
  ];
  /** @type {(label: string, head: string[], rows: unknown[][]) => unknown} */
  const table = (label, head, rows) =>
    html`<${Card} title=${label}>
      <div class="measurements" tabindex="0" role="region" aria-label=${label}>
        <${FigureTable} head=${head} rows=${rows} />
      </div>
    <//>`;
  return html`<section class="card">
      <div class="even">
        ${cells(total).map((value, n) => html`<${Figure} label=${columns[n]} value=${value} />`)}
      </div>
    </section>
    ${overhang && html`<${OverhangCard} overhang=${overhang} />`}
    <div class="line-cards">
      ${table(
        t("By shift"),
        [t("Began"), ...columns],
        shifts.map((shift) => [moment(shift.start), ...cells(shift)]),
      )}
      ${table(
        t("By station"),
        [t("Station"), ...columns],
        stations.map((station) => [station.name || t("This server"), ...cells(station)]),
      )}
      ${table(
        t("Reasons"),
        [t("Reason"), t("Frames"), t("Share")],
        reasons.map(({ code, count }) => [reasonTitle(code), number(count), percent(count / frames, 1)]),
      )}
      <${Truth} project=${project} truth=${truth} />
    </div>`;
}

/** @param {{project: import("../../../lib/types.js").Project, truth: Report["truth"]}} props */
function Truth({ project, truth }) {
  /** @type {(label: string, rate: Report["truth"]["bad_passed"]) => unknown} */
  const figure = (label, { hits, cases, low, high }) =>
    html`<${Figure}
      label=${label}
      value=${percent(cases ? hits / cases : null, 1)}
      note=${cases
        ? t("{hits} of {cases}. 95% interval: {low} to {high}", {
            hits: number(hits),
            cases: number(cases),
            low: percent(low, 1),
            high: percent(high, 1),
          })
        : t("No such frame has been labeled yet.")}
    />`;
  return html`<${Card}
    title=${t("Checked against gold")}
    lead=${t("From the OK and NG frames that were picked at random and then labeled.")}
    actions=${html`<a href="/p/${project.slug}/images?tag=line%3D">${t("Open the images")}</a>`}
  >
    <div class="even">
      ${figure(t("Bad cells passed"), truth.bad_passed)}${figure(
        t("Good cells rejected"),
        truth.good_rejected,
      )}
    </div>
    <p class="muted small">
      ${tn(
        "{count} frame came back for labeling. With gold: {labeled}.",
        "{count} frames came back for labeling. With gold: {labeled}.",
        truth.picked,
        { labeled: number(truth.labeled) },
      )}
    </p>
  <//>`;
}

/** @param {{base: string, alert: Report["alerts"][number], onDismissed: () => void}} props */
function Alert({ base, alert, onDismissed }) {
  const dismiss = useAction(() => api.delete(`${base}/line/alerts/${alert.id}/`).then(onDismissed));
  /** @param {(value: number) => string} shown */
  const values = (shown) => ({
    station: alert.station_name,
    usual: shown(alert.usual),
    recent: shown(alert.recent),
    time: moment(alert.raised_at),
  });
  /** @type {Record<string, string>} */
  const texts = {
    recheck_rate: t("{time}: RECHECK at {station} rose from {usual} to {recent}.", values(percent)),
    uncertainty: t(
      "{time}: uncertainty at {station} rose from {usual} to {recent}.",
      values((value) => number(value, 2)),
    ),
    overhang: t(
      "{time}: the shortest overhang at {station} moved from {usual} to {recent} px.",
      values((value) => number(value, 1)),
    ),
  };
  return html`<div class="notice warn row spread" role="alert">
    <span class="prose">${texts[alert.measure]}</span>
    <button disabled=${dismiss.busy} onClick=${dismiss.run}>${t("Dismiss")}</button>
    <${ErrorNotice} error=${dismiss.error} />
  </div>`;
}
