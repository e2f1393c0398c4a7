import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { Page } from "../../../ui/layout.js";
import { Entries } from "../entries.js";

export default function DeletedProjects() {
  return html`<${Page}
    title=${t("Trash")}
    lead=${t("Deleted projects. Images and models are in their own project's trash.")}
  >
    <${Entries} path="trash/" empty=${t("The trash is empty.")} />
  <//>`;
}
