import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { Page } from "../../../ui/layout.js";
import { Entries } from "../entries.js";
import { RetireProject } from "../retire-project.js";

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Trash({ project, reloadProject }) {
  return html`<${Page}
    title=${t("Trash")}
    lead=${t("What is in the trash can be restored for 30 days, and is then removed for good.")}
  >
    <${Entries} path="projects/${project.slug}/trash/" empty=${t("The trash is empty.")} />
    <${RetireProject} project=${project} reloadProject=${reloadProject} />
  <//>`;
}
