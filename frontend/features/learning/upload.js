import { upload } from "../../lib/api.js";
import { html } from "../../lib/html.js";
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
  return html`<${Dialog} title="Upload a model" onClose=${onClose}>
    <${Form} onSubmit=${send} submit="Upload" onCancel=${onClose}>
      <p class="muted">
        A .safetensors file from another Platemark
        project${published.length > 0 && `, or the authors' ${published.join(" and ")} together`}. It takes
        over if it knows every class and is no worse on validation gold. No code in it is run.
      </p>
      <${Field} label="Files" name="files" type="file" accept=".safetensors,.pth" multiple required />
      ${sent > 0 && html`<progress aria-label="Upload" value=${sent} />`}
    <//>
  <//>`;
}
