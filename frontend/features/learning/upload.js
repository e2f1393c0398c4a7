import { upload } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { useState } from "../../vendor/hooks.js";

/** @param {{base: string, published: string[], onClose: () => void}} props */
export function UploadDialog({ base, published, onClose }) {
  const [sent, setSent] = useState(0);
  /**
   * @param {unknown} _
   * @param {HTMLFormElement} form
   */
  async function send(_, form) {
    await upload(`${base}/models/upload/`, new FormData(form), (bytes, total) =>
      setSent(bytes / total),
    ).finally(() => setSent(0));
    onClose();
  }
  return html`<${Dialog} title=${t("Upload a model")} onClose=${onClose}>
    <${Form} onSubmit=${send} submit=${t("Upload")} onCancel=${onClose}>
      <p class="muted">
        ${published.length
          ? t(
              "A .safetensors file from another Platemark project, or the authors' {first} and {second} together.",
              { first: published[0], second: published[1] },
            )
          : t("A .safetensors file from another Platemark project.")}
        ${" "}${t(
          "It takes over if it knows every class and does better on your gold. No code in it is run.",
        )}
      </p>
      <${Field} label=${t("Files")} name="files" type="file" accept=".safetensors,.pth" multiple required />
      ${sent > 0 && html`<progress aria-label=${t("Upload")} value=${sent} />`}
    <//>
  <//>`;
}
