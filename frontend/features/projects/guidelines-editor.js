/** Writing guidelines, beside a preview of them. */

import { api, ApiError, upload } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { Form } from "../../ui/forms.js";
import { Card, ErrorNotice } from "../../ui/layout.js";
import { useEffect, useRef, useState } from "../../vendor/hooks.js";
import { GoldPicker, VersionPicker } from "./guidelines-pickers.js";
import { Rendered } from "./guidelines-view.js";

/**
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 * @typedef {{text: string, version: number}} Draft With the version that it began from.
 */

const PREVIEW_PAUSE_MS = 300;

/** @param {string} slug */
const draftKey = (slug) => `platemark.guidelines.${slug}`;

/**
 * Unsaved text outlasts a reload, or a visit to another page.
 * @param {string} slug
 * @returns {Draft | null}
 */
export const keptDraft = (slug) => JSON.parse(sessionStorage.getItem(draftKey(slug)) ?? "null");

/** @param {{project: import("../../lib/types.js").Project, saved: Schemas["Guidelines"], onClose: () => void}} props */
export function GuidelinesEditor({ project, saved, onClose }) {
  const path = `projects/${project.slug}/guidelines/`;
  const [first] = useState(saved.text);
  const [draft, setDraft] = useState(keptDraft(project.slug) ?? { text: saved.text, version: saved.version });
  const [theirs, setTheirs] = useState(/** @type {string | null} */ (null));
  const [dialog, setDialog] = useState(/** @type {"gold" | "version" | "discard" | null} */ (null));
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const fileInput = useRef(/** @type {HTMLInputElement | null} */ (null));
  const preview = usePreview(path, draft.text, saved);

  /** @param {Partial<Draft>} change */
  const edit = (change) =>
    setDraft((old) => {
      sessionStorage.setItem(draftKey(project.slug), JSON.stringify({ ...old, ...change }));
      return { ...old, ...change };
    });

  function close() {
    sessionStorage.removeItem(draftKey(project.slug));
    onClose();
  }

  /**
   * Puts illustrations after the cursor, with the first caption selected to be typed over.
   * @param {string[]} sources
   */
  function insert(...sources) {
    const field = /** @type {HTMLTextAreaElement} */ (area.current);
    const [at, caption, opening] = [field.selectionEnd, t("Caption"), "\n\n!["];
    field.setRangeText(`${sources.map((source) => `${opening}${caption}](${source})`).join("")}\n\n`, at, at);
    edit({ text: field.value });
    field.focus();
    field.setSelectionRange(at + opening.length, at + opening.length + caption.length);
  }

  const addPictures = useAction(async (/** @type {File[]} */ files) => {
    const sources = [];
    for (const file of files) {
      const form = new FormData();
      form.append("file", file);
      sources.push(`picture:${(await upload(`${path}pictures/`, form)).id}`);
    }
    if (sources.length) insert(...sources);
  });

  /** @param {ClipboardEvent & DragEvent} event */
  function takeFiles(event) {
    const transfer = event.clipboardData ?? event.dataTransfer;
    // Text copied from a spreadsheet comes with a picture of itself.
    if (!transfer?.files.length || (event.type === "paste" && transfer.types.includes("text/plain"))) return;
    event.preventDefault();
    addPictures.run([...transfer.files]);
  }

  /** @param {Event & {currentTarget: HTMLInputElement}} event */
  function chooseFiles({ currentTarget: input }) {
    addPictures.run([...(input.files ?? [])]);
    input.value = "";
  }

  async function save() {
    try {
      if (draft.text !== first || theirs !== null)
        await api.put(path, { text: draft.text, based_on: draft.version });
      close();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale")) throw error;
      setTheirs(error.body.current.text);
      edit({ version: error.body.current.version });
    }
  }

  const closeDialog = () => setDialog(null);
  return html`<div class="columns guidelines-editor">
    <${Card}
      title=${t("Text")}
      lead=${t("Markdown: ## makes a heading, - a list, and **bold**. Paste or drop pictures into the text.")}
    >
      <div class="row">
        <button disabled=${addPictures.busy} onClick=${() => fileInput.current?.click()}>
          ${t("Add a picture")}
        </button>
        <button onClick=${() => setDialog("gold")}>${t("Pin a gold image")}</button>
        <button onClick=${() => setDialog("version")}>${t("Earlier versions")}</button>
        <input ref=${fileInput} type="file" accept="image/*" multiple hidden onChange=${chooseFiles} />
      </div>
      <${ErrorNotice} error=${addPictures.error} />
      <${Form}
        onSubmit=${save}
        submit=${t("Save")}
        onCancel=${() => (draft.text === first ? close() : setDialog("discard"))}
      >
        <textarea
          ref=${area}
          rows="20"
          aria-label=${t("Guidelines")}
          value=${draft.text}
          onInput=${() => edit({ text: area.current?.value })}
          onPaste=${takeFiles}
          onDrop=${takeFiles}
        />
        ${theirs !== null &&
        html`<div class="notice warn stack" role="alert">
          <p>
            ${t(
              "Nothing was saved, because someone else saved the text below meanwhile. Save again to replace it.",
            )}
          </p>
          <p class="prose">${theirs}</p>
        </div>`}
      <//>
    <//>
    <${Card} title=${t("Preview")}><${Rendered} project=${project} rendered=${preview} /><//>
    ${dialog === "discard" &&
    html`<${Confirm}
      title=${t("Discard your changes?")}
      confirm=${t("Discard")}
      danger
      onConfirm=${close}
      onClose=${closeDialog}
    >
      ${t("The guidelines stay as they were last saved.")}
    <//>`}
    ${dialog === "gold" &&
    html`<${GoldPicker}
      project=${project}
      onClose=${closeDialog}
      onPick=${(/** @type {number} */ id) => setTimeout(insert, 0, `gold:${id}`)}
    />`}
    ${dialog === "version" &&
    html`<${VersionPicker}
      path=${path}
      onClose=${closeDialog}
      onPick=${(/** @type {string} */ text) => edit({ text })}
    />`}
  </div>`;
}

/**
 * @param {string} path
 * @param {string} text
 * @param {Schemas["RenderedGuidelines"]} first
 */
function usePreview(path, text, first) {
  const [preview, setPreview] = useState(first);
  useEffect(() => {
    const lifetime = new AbortController();
    // The last preview stays if this fails. Saving reports whatever is wrong with the text.
    const ask = () =>
      api.post(`${path}preview/`, { text }, { signal: lifetime.signal }).then(setPreview, () => {});
    const timer = setTimeout(ask, PREVIEW_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      lifetime.abort();
    };
  }, [text]);
  return preview;
}
