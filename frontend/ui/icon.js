import { html } from "../lib/html.js";

/** @param {{path: string, colour?: string, size?: number}} props */
export const Icon = ({ path, colour, size = 20 }) =>
  html`<svg
    class="icon"
    aria-hidden="true"
    width=${size}
    height=${size}
    viewBox="0 0 ${size} ${size}"
    style=${{ color: colour }}
  >
    <path d=${path} />
  </svg>`;
