/** Recorded inspections: the newest, and those of one cell. */

import { ApiError } from "../../lib/api.js";
import { listed, moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { useQuery } from "../../lib/router.js";
import { Choice } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";
import { useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";
import { reasonTitle, Verdict } from "./verdicts.js";

/**
 * @typedef {import("../../lib/types.js").Project} Project
 * @typedef {import("../../lib/types.js").Reply<"/api/projects/{slug}/line/inspections/">} Rows
 */

/** @param {{project: Project}} props */
export function CellSearch({ project }) {
  const { query, change } = useQuery();
  const serial = query.get("serial") ?? "";
  const path = `projects/${project.slug}/line/cell/?${new URLSearchParams({ serial })}`;
  const { data, error, reload } = useResource(serial ? path : null);
  const cell = data?.serial === serial ? data : null;
  const isUnknown = error instanceof ApiError && error.status === 404;
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  // The number stays selected, so that a barcode reader types the next one over it.
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = serial;
    input.current.select();
  }, [serial]);

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function find(event) {
    event.preventDefault();
    change({ serial: String(new FormData(event.currentTarget).get("serial")).trim() });
    reload();
    input.current?.select();
  }
  return html`<form class="row" role="search" onSubmit=${find}>
      <input
        ref=${input}
        name="serial"
        type="search"
        aria-label=${t("Serial number")}
        placeholder=${t("Serial number")}
      />
      <button>${t("Find the cell")}</button>
    </form>
    ${isUnknown
      ? html`<p class="notice warn" role="status">
          ${t("No inspection has the serial number {serial}.", { serial })}
        </p>`
      : html`<${ErrorNotice} error=${error} />`}
    ${cell &&
    html`<${Card}
      title=${html`<span class="prose">${cell.serial}</span> <${Verdict} verdict=${cell.verdict} />`}
    >
      ${cell.missing_views.length > 0 &&
      html`<p class="notice warn">${t("Missing views: {views}", { views: listed(cell.missing_views) })}</p>`}
      <${InspectionTable} project=${project} rows=${cell.inspections} label=${t("The cell's inspections")} />
    <//>`}`;
}

/** @param {{project: Project, filters: URLSearchParams, stamp: unknown}} props */
export function RecentInspections({ project, filters, stamp }) {
  const [verdict, setVerdict] = useState("");
  const path = `projects/${project.slug}/line/inspections/`;
  const query = new URLSearchParams([...filters, ...(verdict ? [["verdict", verdict]] : [])]);
  const rows = useResource(`${path}?${query}`, { stamp });
  const actions = html`<${Choice}
      label=${t("Verdict")}
      options=${{ "": t("All"), OK: "OK", NG: "NG", RECHECK: "RECHECK" }}
      value=${verdict}
      onChange=${setVerdict}
    />
    <a class="button" href="/api/${path}csv/?${query}" download>${t("Download all as CSV")}</a>`;
  return html`<${Card} title=${t("Newest inspections")} actions=${actions}>
    <${Loaded} resource=${rows}>
      ${(/** @type {Rows} */ data) =>
        html`<${InspectionTable} project=${project} rows=${data} label=${t("Newest inspections")} />`}
    <//>
  <//>`;
}

/** @param {{project: Project, rows: Rows, label: string}} props */
function InspectionTable({ project, rows, label }) {
  const hasPlates = project.geometry === "point";
  const measures = hasPlates ? [t("Anodes"), t("Cathodes"), t("Shortest overhang")] : [t("Defects")];
  const head = [
    t("Time"),
    t("Cell"),
    t("View"),
    t("Station"),
    t("Verdict"),
    t("Reasons"),
    ...measures,
    t("Model"),
  ];
  /** @param {Rows[number]} row */
  function cells(row) {
    const scale = Number(row.limits.mm_per_pixel);
    const shortest = scale
      ? `${number(Number(row.shortest_px) * scale, 3)} mm`
      : `${number(row.shortest_px, 1)} px`;
    return [
      moment(row.time, { dateStyle: "short", timeStyle: "medium" }),
      row.serial
        ? html`<a
            href="?${new URLSearchParams({ serial: row.serial })}"
            title=${row.file}
            onClick=${() => scrollTo(0, 0)}
            >${row.serial}</a
          >`
        : row.file,
      row.view,
      row.station,
      html`<${Verdict} verdict=${row.verdict} />`,
      listed(row.codes.map(reasonTitle)),
      ...(hasPlates
        ? [
            number(row.anode_count),
            number(row.cathode_count),
            row.shortest_px === null ? number(null) : shortest,
          ]
        : [number(row.defect_count)]),
      row.model,
    ];
  }
  return html`<div class="measurements" tabindex="0" role="region" aria-label=${label}>
    <table>
      <thead>
        <tr>
          ${head.map((title) => html`<th scope="col">${title}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${cells(row).map((cell) => html`<td class="prose">${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}
