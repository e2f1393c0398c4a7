import { number } from "../lib/format.js";
import { html } from "../lib/html.js";

/** @param {{page: number, pages: number, onTurn: (page: number) => void}} props */
export const Pager = ({ page, pages, onTurn }) =>
  pages > 1 &&
  html`<nav class="row end" aria-label="Pages">
    <button disabled=${page === 1} onClick=${() => onTurn(page - 1)}>Previous</button>
    <span class="muted">Page ${number(page)} of ${number(pages)}</span>
    <button disabled=${page === pages} onClick=${() => onTurn(page + 1)}>Next</button>
  </nav>`;
