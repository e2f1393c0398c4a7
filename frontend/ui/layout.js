/** The parts that pages are laid out with. */

import { ApiError } from "../lib/api.js";
import { connection } from "../lib/connection.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useStore } from "../lib/store.js";
import { useEffect } from "../vendor/hooks.js";

/** @typedef {import("../lib/html.js").Children} Children */

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Platemark`;
  }, [title]);
}

/** @param {{title: string, lead?: Children, actions?: Children, children: Children}} props */
export function Page({ title, lead, actions, children }) {
  useTitle(title);
  return html`<main class="page">
    <header class="row spread">
      <div>
        <h1 class="prose">${title}</h1>
        ${lead && html`<p class="muted">${lead}</p>`}
      </div>
      <div class="row">${actions}</div>
    </header>
    ${children}
  </main>`;
}

/** @param {{title: string, lead?: Children, actions?: Children, children: Children}} props */
export function Card({ title, lead, actions, children }) {
  return html`<section class="card">
    <div class="row spread">
      <div>
        <h2>${title}</h2>
        ${lead && html`<p class="muted small">${lead}</p>`}
      </div>
      <div class="row">${actions}</div>
    </div>
    ${children}
  </section>`;
}

/** @param {{label: string, value: Children, note?: Children}} props */
export const Figure = ({ label, value, note }) =>
  html`<div class="figure">
    <span class="muted">${label}</span><strong>${value}</strong>
    ${note && html`<span class="muted small">${note}</span>`}
  </div>`;

/** @param {{title: string, children?: Children}} props */
export const Empty = ({ title, children }) =>
  html`<div class="empty"><strong>${title}</strong>${children}</div>`;

/** @param {{error?: Error}} props */
export function ErrorNotice({ error }) {
  useStore(connection);
  if (!error) return null;
  const isOver = error instanceof ApiError && error.status === 0 && connection.lastRecovery > error.time;
  return isOver
    ? html`<p class="notice warn" role="alert">${t("The connection failed, and is back now. Try again.")}</p>`
    : html`<p class="notice bad" role="alert">${error.message}</p>`;
}

/**
 * Shows its child, a function of the data, once a resource has arrived.
 * @template T
 * @param {{resource: import("../lib/resource.js").Resource<T>, children: (data: T) => Children}} props
 */
export function Loaded({ resource: { data, error }, children }) {
  return html`${error && html`<p class="notice bad" role="alert">${error.message}</p>`}
  ${data !== undefined
    ? children(data)
    : !error && html`<p class="muted late" role="status">${t("Loading…")}</p>`}`;
}
