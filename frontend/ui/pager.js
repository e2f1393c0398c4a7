import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t, tc } from "../lib/i18n.js";

/** @param {{page: number, pages: number, onTurn: (page: number) => void}} props */
export const Pager = ({ page, pages, onTurn }) =>
  pages > 1 &&
  html`<nav class="row end" aria-label=${t("Pages")}>
    <button disabled=${page === 1} onClick=${() => onTurn(page - 1)}>${tc("page", "Previous")}</button>
    <span class="muted">${t("Page {page} of {pages}", { page: number(page), pages: number(pages) })}</span>
    <button disabled=${page === pages} onClick=${() => onTurn(page + 1)}>${tc("page", "Next")}</button>
  </nav>`;
