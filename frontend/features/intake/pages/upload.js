import { number, percent } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { rich, t, tn } from "../../../lib/i18n.js";
import { useWaiting } from "../../../shell/waiting.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { Card, ErrorNotice, Figure, Page } from "../../../ui/layout.js";
import { useState } from "../../../vendor/hooks.js";
import { FileList, TagsField } from "../parts.js";
import { SerialPattern } from "../patterns.js";
import { sendFiles } from "../sending.js";
import { ScreeningStatus, setAsideCount, useScreening } from "../status.js";
import { Watches } from "../watches.js";

/** @typedef {import("../sending.js").Tally} Tally */
/** @typedef {import("../../../ui/dropzone.js").Picked} Picked */

const SHOWN_ERRORS = 500;

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Upload({ project: { slug }, user }) {
  const [tally, setTally] = useState(/** @type {Tally | undefined} */ (undefined));
  const [tags, setTags] = useState("");
  const { data: screening, error, reload } = useScreening(slug, tally?.added || 0);
  const toLabel = useWaiting().data?.label;

  /**
   * @param {Picked[]} files
   * @param {number} [batch] The one that they belong to, if they are sent again.
   */
  async function send(files, batch) {
    /** @param {Event} event */
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    await sendFiles(slug, files, { tags, batch }, setTally).finally(() =>
      removeEventListener("beforeunload", warn),
    );
  }

  return html`<${Page}
    title=${t("Add images")}
    lead=${t("Spoiled frames and duplicates are set aside, never deleted.")}
    actions=${Boolean(toLabel) &&
    html`<a class="button primary" href="/p/${slug}/label">${t("Start labeling")}</a>`}
  >
    <${TagsField}
      value=${tags}
      disabled=${tally?.busy}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) =>
        setTags(event.currentTarget.value)}
    />
    <${Dropzone} onFiles=${send} disabled=${tally?.busy}>
      <strong>${t("Drop files, folders or zips here")}</strong>
      <span class="muted">
        ${t("PNG, JPEG, TIFF, DICOM and others, at full bit depth. Up to 150 megapixels and 1 GB each.")}
      </span>
    <//>
    ${tally &&
    html`<${Result} slug=${slug} tally=${tally} resend=${() => send(tally.unsent, tally.batch)} />`}
    <${ErrorNotice} error=${error} />
    ${screening &&
    html`<${ScreeningStatus} slug=${slug} screening=${screening} reload=${reload} />
      <p class="muted">
        ${rich("This project has {accepted} and {aside}.", {
          accepted: html`<a href="/p/${slug}/images"
            >${tn("{count} accepted image", "{count} accepted images", screening.accepted)}</a
          >`,
          aside: html`<a href="/p/${slug}/screening"
            >${t("{count} set aside", { count: number(setAsideCount(screening)) })}</a
          >`,
        })}
      </p>`}
    <div class="columns">
      <${Watches} slug=${slug} mayEdit=${user.is_site_admin} />
      <${SerialPattern} slug=${slug} added=${tally?.added || 0} />
    </div>
  <//>`;
}

/** @param {{slug: string, tally: Tally, resend: () => void}} props */
function Result({ slug, tally, resend }) {
  const { busy, files, bytes, sentBytes, readBytes, errors, unsent, batch } = tally;
  const share = percent(sentBytes / (bytes || 1));
  const step =
    sentBytes < bytes - 1
      ? t("{share} sent. Keep this page open.", { share })
      : t("{share} sent. The server is reading them.", { share });
  const actions = html`${batch &&
  html`<a class="button" href="/p/${slug}/batches/${batch}">${t("Report and undo")}</a>`}
  ${unsent.length > 0 &&
  html`<button class="primary" onClick=${resend}>
    ${tn("Send {count} file again", "Send {count} files again", unsent.length)}
  </button>`}`;
  return html`<${Card}
    title=${busy
      ? tn("Sending {count} file", "Sending {count} files", files)
      : tn("Finished with {count} file", "Finished with {count} files", files)}
    lead=${busy && step}
    actions=${!busy && actions}
  >
    ${busy &&
    html`<progress aria-label=${t("Upload")} max=${2 * bytes || 1} value=${sentBytes + readBytes} />`}
    <div class="batch-figures" role="status">
      <${Figure} label=${t("Added")} value=${number(tally.added)} />
      <${Figure} label=${t("Already here")} value=${number(tally.known)} />
      <${Figure} label=${t("Not images")} value=${number(tally.ignored)} />
      <${Figure} label=${t("Refused")} value=${number(tally.refused)} />
    </div>
    ${errors.length > 0 &&
    html`<${FileList} title=${t("Refused files")} files=${errors.slice(0, SHOWN_ERRORS)} />`}
    ${tally.refused > SHOWN_ERRORS &&
    html`<p class="muted">${t("And {count} more.", { count: number(tally.refused - SHOWN_ERRORS) })}</p>`}
  <//>`;
}
