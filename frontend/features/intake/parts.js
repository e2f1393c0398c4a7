/** Small parts that the pages for images, batches and imports share. */

import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { Field, Select } from "../../ui/forms.js";

/** @typedef {import("../../lib/html.js").Children} Children */
/** @typedef {import("../../lib/types.js").Schemas["Batch"]} Batch */

/** @type {Record<string, string>} */
const ENCODINGS = {
  gb18030: t("Simplified Chinese (GBK)"),
  cp950: t("Traditional Chinese (Big5)"),
  cp949: t("Korean"),
  cp932: t("Japanese (Shift JIS)"),
  cp1252: t("Western European"),
  cp1250: t("Central European"),
  cp1251: t("Cyrillic"),
};

/** @type {Record<string, string>} */
export const SOURCES = { upload: t("Upload"), watch: t("Watched folder"), import: t("Import") };

/** @param {Batch} batch */
export const authorOf = ({ user, source }) => user ?? (source === "watch" ? "–" : t("Command line"));

/** @param {{title: string, files: {file: Children, reason: string}[]}} props */
export const FileList = ({ title, files }) =>
  html`<div class="file-list" tabindex="0" role="group" aria-label=${title}>
    <table>
      <tbody>
        ${files.map(
          ({ file, reason }) =>
            html`<tr>
              <th scope="row" class="prose">${file}</th>
              <td class="prose">${reason}</td>
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;

/** @param {{slug: string, tag: string, children?: Children}} props */
export const TagLink = ({ slug, tag, children }) =>
  html`<a class="badge tag" href="/p/${slug}/images?tag=${encodeURIComponent(tag)}">${children ?? tag}</a>`;

/** @param {Record<string, unknown>} props */
export const TagsField = (props) =>
  html`<${Field}
    label=${t("Tags")}
    hint=${t("Optional. Words or key=value, with commas between: night, lot=A12")}
    name="tags"
    spellcheck=${false}
    ...${props}
  />`;

/** @param {{guess: string, value: string, warn?: boolean, onChoose: (encoding: string) => void}} props */
export function EncodingChoice({ guess, value, warn, onChoose }) {
  const guessed = ENCODINGS[guess] ? t("A guess: {encoding}", { encoding: ENCODINGS[guess] }) : t("Guess it");
  return html`<div class="notice ${warn ? "warn" : ""}">
    <${Field}
      label=${t("Text encoding")}
      hint=${t("The files do not state it. Check that the text below reads right.")}
    >
      <${Select}
        options=${{ "": guessed, ...ENCODINGS }}
        value=${value}
        onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
          onChoose(event.currentTarget.value)}
      />
    <//>
  </div>`;
}
