/** The workbench while it has no image. */

import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Empty, ErrorNotice, useTitle } from "../../ui/layout.js";
import { useEffect, useLayoutEffect, useState } from "../../vendor/hooks.js";
import { TopBar } from "./bars.js";
import { GuidelinesDrawer } from "./guidelines.js";

/**
 * @typedef {import("../../lib/html.js").Children} Children
 * @typedef {import("../../lib/types.js").Project} Project
 */

const PREVIEW_AFTER_MS = 1000;

/** @param {{project: Project, title: string, state: string, done?: number, actions?: Children, children: Children}} props */
export const Interlude = ({ project, title, state, done, actions, children }) =>
  html`<div class="workbench" data-state=${state}>
    <${TopBar} project=${project} title=${title} done=${done}>${actions}<//>
    <main class="interlude">${children}</main>
  </div>`;

/**
 * On a slow network, a small preview comes long before the exact pixels.
 * @param {{image?: {id: number}}} props
 */
export function Loading({ image }) {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), PREVIEW_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  return html`${isSlow && image && html`<img src="/api/samples/${image.id}/preview/" alt="" />`}
    <p class="muted late" role="status">${t("Loading the image…")}</p>`;
}

/**
 * A screen outside the queues: shows its child, a function of what `open` fetches, once that has arrived.
 * @template T
 * @param {{project: Project, reloadProject: () => void, title: string, open: () => Promise<T>, onPass?: () => void, children: (opened: T) => Children}} props
 */
export function Opened({ project, reloadProject, title, open, onPass, children }) {
  const [opened, setOpened] = useState(/** @type {T | null} */ (null));
  const { run, error } = useAction(async () => setOpened(await open()));
  useTitle(title);
  useLayoutEffect(() => void run(), []);
  if (opened)
    return [
      children(opened),
      html`<${GuidelinesDrawer} project=${project} reloadProject=${reloadProject} />`,
    ];
  return html`<${Interlude} project=${project} title=${title} state=${error ? "failed" : "loading"}>
    ${error
      ? html`<${Empty} title=${t("The image did not open")}>
          <${ErrorNotice} error=${error} />
          <div class="row">
            <button onClick=${run}>${t("Try again")}</button>${onPass &&
            html`<button onClick=${onPass}>${t("Go on")}</button>`}
          </div>
        <//>`
      : html`<${Loading} />`}
  <//>`;
}
