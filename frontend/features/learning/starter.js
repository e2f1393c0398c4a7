/** The offer to move to the starter of this version. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Confirm } from "../../ui/confirm.js";
import { useState } from "../../vendor/hooks.js";

/** @param {{base: string, disabled: boolean, reload: () => void}} props */
export function NewStarter({ base, disabled, reload }) {
  const [asking, setAsking] = useState(false);
  return html`<p class="notice row spread">
      ${t("This version of Platemark has a newer starter than this project's copy.")}
      <button disabled=${disabled} onClick=${() => setAsking(true)}>${t("Use the new starter")}</button>
    </p>
    ${asking &&
    html`<${Confirm}
      title=${t("Use the new starter?")}
      confirm=${t("Use it")}
      onConfirm=${() => api.post(`${base}/models/starter/`).then(reload)}
      onClose=${() => setAsking(false)}
    >
      <p>
        ${t(
          "It replaces the model in use for pre-labels and verdicts, and later training continues from it.",
        )}
      </p>
      <p>
        ${t(
          "Your other models stay as they are. Its page compares it with the one in use now, and you can go back to that at any time.",
        )}
      </p>
    <//>`}`;
}
