/** What the person is told about their draft. */

import { counted } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useStore } from "../lib/store.js";
import { Dialog } from "../ui/dialog.js";

/** @param {{drafts: import("./drafts.js").Drafts}} props */
export function SaveStatus({ drafts }) {
  useStore(drafts);
  const { error } = drafts;
  return html`<span class="save-status ${error ? "warn" : "muted"}" title=${error?.message}
    >${statusOf(drafts)}</span
  >`;
}

/** @param {import("./drafts.js").Drafts} drafts */
function statusOf({ error, isSaved, isKeptHere, seat }) {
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
  /** @param {number} count */
  const marks = (count) => counted(count, editor.tool.noun, editor.tool.plural);
  return html`<${Dialog} title="This image was edited somewhere else">
    <p class="muted">
      Another tab or computer of yours saved a different draft. Which do you want to go on with?
    </p>
    <div class="row">
      <button onClick=${() => editor.settleRival(theirs)}>
        The other (${marks(Object.values(theirs.shapes).flat().length)})
      </button>
      <button onClick=${() => editor.settleRival(null)}>This one (${marks(editor.marks.length)})</button>
    </div>
  <//>`;
}
