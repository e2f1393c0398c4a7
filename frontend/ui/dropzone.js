import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useRef, useState } from "../vendor/hooks.js";

/** @typedef {{file: File, path: string}} Picked A file, and its name with the folders it was chosen in. */

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Picked[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((done, fail) =>
      /** @type {FileSystemFileEntry} */ (entry).file(done, fail),
    );
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    // Each call gives the next hundred at most.
    /** @type {FileSystemEntry[]} */
    const children = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!children.length) return found.flat();
    found.push(...(await Promise.all(children.map(filesUnder))));
  }
}

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  // The items are gone after the first await.
  const reads = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesUnder(entry);
    return file ? [{ file, path: file.name }] : [];
  });
  return (await Promise.all(reads)).flat();
}

/**
 * A place to drop files and folders, or to choose them. The children say what belongs there.
 * @param {{onFiles: (files: Picked[]) => void, disabled?: boolean, slim?: boolean, children?: import("../lib/html.js").Children}} props
 */
export function Dropzone({ onFiles, disabled = false, slim = false, children }) {
  const [hovering, setHovering] = useState(false);
  const [problem, setProblem] = useState("");
  const fileInput = useRef(/** @type {HTMLInputElement | null} */ (null));
  const folderInput = useRef(/** @type {HTMLInputElement | null} */ (null));

  /** @param {Picked[]} files */
  function hand(files) {
    setProblem(files.length ? "" : t("There are no files in that."));
    if (files.length) onFiles(files.sort((a, b) => (a.path < b.path ? -1 : 1)));
  }

  /** @param {DragEvent} event */
  function hover(event) {
    event.preventDefault();
    setHovering(event.type === "dragover" && !disabled);
  }

  /** @param {DragEvent} event */
  function drop(event) {
    hover(event);
    if (disabled || !event.dataTransfer) return;
    droppedFiles(event.dataTransfer).then(hand, (error) =>
      setProblem(t("That cannot be read: {cause}", { cause: error.message })),
    );
  }

  /** @param {Event & {currentTarget: HTMLInputElement}} event */
  function pick({ currentTarget: input }) {
    hand([...(input.files ?? [])].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
    // Choosing the same file again must count as a change.
    input.value = "";
  }

  return html`<div
    class="dropzone ${slim ? "slim" : ""} ${hovering ? "hovering" : ""}"
    onDragOver=${hover}
    onDragLeave=${hover}
    onDrop=${drop}
  >
    ${children}
    <div class="row">
      <button type="button" disabled=${disabled} onClick=${() => fileInput.current?.click()}>
        ${t("Choose files")}
      </button>
      <button type="button" disabled=${disabled} onClick=${() => folderInput.current?.click()}>
        ${t("Choose a folder")}
      </button>
    </div>
    ${problem && html`<p class="bad" role="alert">${problem}</p>`}
    <input ref=${fileInput} type="file" name="files" multiple hidden onChange=${pick} />
    <input ref=${folderInput} type="file" name="folder" webkitdirectory hidden onChange=${pick} />
  </div>`;
}
