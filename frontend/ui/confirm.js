import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useAction } from "../lib/resource.js";
import { Dialog } from "./dialog.js";
import { ErrorNotice } from "./layout.js";

/**
 * Asks before something that is hard to undo. The focus starts on Cancel, and it closes once `onConfirm` succeeds.
 * @param {{title: string, confirm: string, danger?: boolean, onConfirm: () => unknown, onClose: () => void, children: import("../lib/html.js").Children}} props
 */
export function Confirm({ title, confirm, danger, onConfirm, onClose, children }) {
  const action = useAction(async () => {
    await onConfirm();
    onClose();
  });
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <div class="stack muted prose">${children}</div>
    <${ErrorNotice} error=${action.error} />
    <div class="row">
      <button class=${danger ? "danger" : "primary"} disabled=${action.busy} onClick=${action.run}>
        ${confirm}
      </button>
      <button autofocus onClick=${onClose}>${t("Cancel")}</button>
    </div>
  <//>`;
}
