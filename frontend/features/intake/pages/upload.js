import { sendFiles } from "../sending.js";
import { SerialPattern, Watches } from "../sources.js";
import { ScreeningStatus, setAsideCount, useScreening } from "../status.js";
import { counted, number, percent } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { useWaiting } from "../../../shell/waiting.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { Card, ErrorNotice, Figure, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../sending.js").Tally} Tally */
/** @typedef {import("../../../ui/dropzone.js").Picked} Picked */

const SHOWN_ERRORS = 500;

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Upload({ project: { slug }, user }) {
  const [tally, setTally] = useState(/** @type {Tally | undefined} */ (undefined));
  const { data: screening, error, reload } = useScreening(slug, tally?.added || 0);
  const toLabel = useWaiting().data?.label;

  /** @param {Picked[]} files */
  async function send(files) {
    /** @param {Event} event */
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    await sendFiles(slug, files, setTally).finally(() => removeEventListener("beforeunload", warn));
  }

  return html`<${Page}
    title="Add images"
    lead="Spoiled frames and duplicates are set aside, never deleted."
    actions=${Boolean(toLabel) && html`<a class="button primary" href="/p/${slug}/label">Start labeling</a>`}
  >
    <${Dropzone} onFiles=${send} disabled=${tally?.busy}>
      <strong>Drop files, folders or zips here</strong>
      <span class="muted"
        >PNG, JPEG, BMP, TIFF and DICOM, at full bit depth. Up to 150 megapixels and 1 GB each.</span
      >
    <//>
    ${tally && html`<${Result} tally=${tally} resend=${send} />`}
    <${ErrorNotice} error=${error} />
    ${screening &&
    html`<${ScreeningStatus} slug=${slug} screening=${screening} reload=${reload} />
      <p class="muted">
        This project has${" "}<a href="/p/${slug}/images">${counted(screening.accepted, "accepted image")}</a>
        ${" and "}<a href="/p/${slug}/screening">${number(setAsideCount(screening))} set aside</a>.
      </p>`}
    <div class="columns">
      <${Watches} slug=${slug} mayEdit=${user.is_site_admin} />
      <${SerialPattern} slug=${slug} added=${tally?.added || 0} />
    </div>
  <//>`;
}

/** @param {{tally: Tally, resend: (files: Picked[]) => void}} props */
function Result({ tally, resend }) {
  const { busy, bytes, sentBytes, readBytes, errors, unsent } = tally;
  const files = counted(tally.files, "file");
  const step = sentBytes < bytes - 1 ? "Keep this page open" : "The server is reading them";
  const again = html`<button class="primary" onClick=${() => resend(unsent)}>
    Send ${counted(unsent.length, "file")} again
  </button>`;
  return html`<${Card}
    title=${busy ? `Sending ${files}` : `Finished with ${files}`}
    lead=${busy && `${percent(sentBytes / (bytes || 1))} sent. ${step}.`}
    actions=${!busy && unsent.length > 0 && again}
  >
    ${busy && html`<progress aria-label="Upload" max=${2 * bytes || 1} value=${sentBytes + readBytes} />`}
    <div class="upload-figures" role="status">
      <${Figure} label="Added" value=${number(tally.added)} />
      <${Figure} label="Already here" value=${number(tally.known)} />
      <${Figure} label="Not images" value=${number(tally.ignored)} />
      <${Figure} label="Refused" value=${number(tally.refused)} />
    </div>
    ${errors.length > 0 &&
    html`<div class="upload-errors" tabindex="0" role="region" aria-label="Refused files">
      <table>
        <tbody>
          ${errors.slice(0, SHOWN_ERRORS).map(
            ({ file, reason }) =>
              html`<tr>
                <th scope="row" class="bad prose">${file}</th>
                <td>${reason}</td>
              </tr>`,
          )}
        </tbody>
      </table>
      ${tally.refused > SHOWN_ERRORS &&
      html`<p class="muted">And ${number(tally.refused - SHOWN_ERRORS)} more.</p>`}
    </div>`}
  <//>`;
}
