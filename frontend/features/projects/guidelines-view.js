/** Guidelines as people read them. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Loaded } from "../../ui/layout.js";
import { Picture } from "../../ui/picture.js";
import { useEffect, useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { render } from "../../vendor/preact.js";

/**
 * @typedef {import("../../lib/types.js").Project} Project
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 */

/**
 * The project's current guidelines. Showing them marks that version as seen.
 * @param {{project: Project, onSeen?: () => void}} props
 */
export function GuidelinesView({ project, onSeen }) {
  const path = `projects/${project.slug}/guidelines/`;
  const guidelines = useResource(path, { stamp: project.guidelines_version });
  const version = guidelines.data?.version;
  useEffect(() => {
    // If this fails, they are only shown once more.
    if (version && project.guidelines_unseen) api.post(`${path}seen/`, { version }).then(onSeen, () => {});
  }, [version]);

  /** @param {Schemas["Guidelines"]} current */
  const content = (current) =>
    current.html
      ? html`<${Rendered} project=${project} rendered=${current} />`
      : html`<p class="muted">${t("This project has no guidelines yet. An admin can write them.")}</p>`;
  return html`<${Loaded} resource=${guidelines}>${content}<//>`;
}

/**
 * The server's HTML, which it has made safe, with each illustration drawn into its place.
 * @param {{project: Project, rendered: Schemas["RenderedGuidelines"]}} props
 */
export function Rendered({ project, rendered }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    const host = /** @type {HTMLDivElement} */ (ref.current);
    host.innerHTML = rendered.html;
    for (const place of host.querySelectorAll("[data-source]")) {
      const illustration = rendered.illustrations[place.getAttribute("data-source") ?? ""];
      const caption = place.nextElementSibling?.textContent || t("Image");
      render(html`<${Illustration} ...${{ project, illustration, caption }} />`, place);
    }
  }, [rendered]);
  return html`<div class="markdown" ref=${ref} />`;
}

/** @param {{project: Project, illustration?: Schemas["Illustration"], caption: string}} props */
function Illustration({ project, illustration, caption }) {
  if (!illustration)
    return html`<span class="muted">${t("This picture is gone, or is no longer gold.")}</span>`;
  const { href, marks } = illustration;
  if (!marks) return html`<img src=${href} alt="" />`;
  const [left, top, right, bottom] = marks.view;
  return html`<${Picture}
    project=${project}
    image=${{ id: 0, name: caption, width: right, height: bottom }}
    layers=${[{ shapes: marks.shapes, outline: project.geometry === "point" }]}
    view=${[left, top, right, bottom]}
    href=${href}
  />`;
}
