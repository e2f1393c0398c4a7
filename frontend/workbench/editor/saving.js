/** What the person is told about their draft. */

import { moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useModule } from "../../lib/resource.js";
import { useStore } from "../../lib/store.js";
import { Dialog } from "../../ui/dialog.js";

/** @typedef {{editor: import("./editor.js").Editor, drafts: NonNullable<import("./editor.js").Editor["drafts"]>}} Props */

/** @param {Props} props */
export function SaveStatus({ drafts }) {
  const { error, seat, status } = drafts;
  useStore(drafts);
  useStore(seat);
  return html`<span class="save-status ${error ? "warn" : "muted"}" title=${error?.message}
    >${!seat.busy && !seat.lost && status}</span
  >`;
}

const loadPicture = () => import("../../ui/picture.js");

/** @param {Props} props */
export function RivalDraft({ editor, drafts }) {
  useStore(drafts);
  const theirs = drafts.rival?.draft;
  const Picture = useModule(theirs && loadPicture).module?.Picture;
  if (!theirs) return null;
  const { project, tool, seat, viewer } = editor;

  /** @type {(name: string, work: import("../work/types.js").Work, choose: () => void) => unknown} */
  const choice = (name, { shapes, edited_at }, choose) =>
    html`<div class="stack">
      ${Picture &&
      html`<${Picture}
        project=${project}
        image=${seat.task.image}
        layers=${[{ shapes }]}
        view=${viewer.home}
        large
      />`}
      <p class="muted small">${edited_at && t("Last changed {time}", { time: moment(edited_at) })}</p>
      <button onClick=${choose}>${name} (${tool.counted(Object.values(shapes).flat().length)})</button>
    </div>`;
  // The focus starts on the words, so that an Enter meant for the image does not choose.
  return html`<${Dialog} title=${t("This image was edited somewhere else")} wide>
    <p class="muted" tabindex="-1" autofocus>
      ${t("Different marks were saved while you worked. Which do you want to go on with?")}
    </p>
    <div class="rival-drafts">
      ${choice(t("The other"), theirs, () => editor.settleRival(theirs))}
      ${choice(t("This one"), editor.work, () => editor.settleRival(null))}
    </div>
  <//>`;
}
