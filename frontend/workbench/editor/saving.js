/** What the person is told about their draft. */

import { counted, moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useStore } from "../../lib/store.js";
import { Dialog } from "../../ui/dialog.js";
import { Picture } from "../../ui/picture.js";

/** @param {{drafts: import("./drafts.js").Drafts}} props */
export function SaveStatus({ drafts }) {
  useStore(drafts);
  useStore(drafts.seat);
  const { error } = drafts;
  return html`<span class="save-status ${error ? "warn" : "muted"}" title=${error?.message}
    >${statusOf(drafts)}</span
  >`;
}

/** @param {import("./drafts.js").Drafts} drafts */
function statusOf({ error, isSaved, isKeptHere, seat }) {
  if (seat.busy || seat.lost) return "";
  if (error)
    return isKeptHere ? "Kept in this browser; not on the server yet" : "Not saved; keep this tab open";
  if (!isSaved) return "Saving…";
  return seat.hasWork ? "Draft saved" : "";
}

/** @param {{editor: import("./editor.js").Editor}} props */
export function RivalDraft({ editor }) {
  useStore(editor.drafts);
  const theirs = editor.drafts.rival?.draft;
  if (!theirs) return null;
  const { project, tool, seat, viewer } = editor;

  /** @type {(name: string, work: import("../work/types.js").Work, choose: () => void) => unknown} */
  const choice = (name, { shapes, edited_at }, choose) =>
    html`<div class="stack">
      <${Picture}
        project=${project}
        image=${seat.task.image}
        layers=${[{ shapes }]}
        view=${viewer.home}
        large
      />
      <p class="muted small">${edited_at && `Last changed ${moment(edited_at)}`}</p>
      <button onClick=${choose}>
        ${name} (${counted(Object.values(shapes).flat().length, tool.noun, tool.plural)})
      </button>
    </div>`;
  // The focus starts on the words, so that an Enter meant for the image does not choose.
  return html`<${Dialog} title="This image was edited somewhere else" wide>
    <p class="muted" tabindex="-1" autofocus>
      Another tab or computer of yours saved a different draft. Which do you want to go on with?
    </p>
    <div class="rival-drafts">
      ${choice("The other", theirs, () => editor.settleRival(theirs))}
      ${choice("This one", editor.work, () => editor.settleRival(null))}
    </div>
  <//>`;
}
