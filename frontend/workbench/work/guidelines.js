/** The guidelines, beside the image. They stay open, and keep their place, from one image to the next. */

import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useModule } from "../../lib/resource.js";
import { Store, useStore } from "../../lib/store.js";
import { ErrorNotice } from "../../ui/layout.js";

/** @typedef {import("../../lib/types.js").Project} Project */

class Guidelines extends Store {
  isOpen = false;
  #offered = "";

  toggle() {
    this.set({ isOpen: !this.isOpen });
  }

  /**
   * Open them once for each new version. This is for between images: it moves the one on show.
   * @param {Project} project
   */
  offerChange({ slug, guidelines_version, guidelines_unseen }) {
    const version = `${slug} ${guidelines_version}`;
    if (!guidelines_unseen || version === this.#offered) return;
    this.#offered = version;
    this.set({ isOpen: true });
  }
}

export const guidelines = new Guidelines();

/** @param {{project: Project, reloadProject: () => void}} props */
export function GuidelinesDrawer({ project, reloadProject }) {
  useStore(guidelines);
  if (!guidelines.isOpen) return null;
  return html`<aside class="guidelines-drawer" tabindex="0" aria-label=${t("Guidelines")}>
    <div class="row spread">
      <h2>${t("Guidelines")}</h2>
      <button class="quiet" onClick=${() => guidelines.toggle()}>${t("Close")}</button>
    </div>
    <${Text} project=${project} onSeen=${reloadProject} />
  </aside>`;
}

// Most images are labeled without them, so their code is fetched only when they open.
const loadView = () => import("../../features/projects/guidelines-view.js");

/** @param {{project: Project, onSeen: () => void}} props */
function Text(props) {
  const { module, error } = useModule(loadView);
  return module ? html`<${module.GuidelinesView} ...${props} />` : html`<${ErrorNotice} error=${error} />`;
}
