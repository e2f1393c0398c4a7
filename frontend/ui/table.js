import { html } from "../lib/html.js";

/** @typedef {import("../lib/html.js").Children} Children */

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
