import { request } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Field } from "../../ui/forms.js";
import { Card, ErrorNotice } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";
import { EncodingChoice, FileList } from "./parts.js";
import { LONG_WRITE } from "./patterns.js";

/** @typedef {import("../../lib/types.js").Schemas["TagTableReport"]} Report */

/** @param {{slug: string, onApplied: () => void}} props */
export function TagTable({ slug, onApplied }) {
  const [held, hold] = useState(/** @type {{file: File, encoding: string, report: Report} | null} */ (null));
  const send = useAction(
    /** @type {(file: File, encoding: string, dryRun: boolean) => Promise<void>} */
    async (file, encoding, dryRun) => {
      const body = new FormData();
      body.append("file", file);
      body.append("encoding", encoding);
      body.append("dry_run", String(dryRun));
      const reply = await request(`projects/${slug}/tags/table/`, { method: "POST", body, ...LONG_WRITE });
      /** @type {Report} */
      const report = await reply.json();
      hold(report.is_applied ? null : { file, encoding, report });
      if (!report.is_applied) return;
      toast(tn("Tagged {count} image.", "Tagged {count} images.", report.images), "good");
      onApplied();
    },
  );

  /** @param {{currentTarget: HTMLInputElement}} event */
  function pick({ currentTarget: input }) {
    const [file] = input.files ?? [];
    hold(null);
    if (file) send.run(file, "", true);
    // Choosing the same file again must count as a change.
    input.value = "";
  }

  /** @param {NonNullable<typeof held>} held */
  const preview = ({ file, encoding, report }) =>
    html`<strong class="prose">${file.name}</strong>
      ${(report.guessed_encoding || encoding) &&
      html`<${EncodingChoice}
        guess=${report.guessed_encoding}
        value=${encoding}
        onChoose=${(/** @type {string} */ chosen) => send.run(file, chosen, true)}
      />`}
      <div class="row tag-values">
        ${report.examples.map((tag) => html`<span class="badge">${tag}</span>`)}
      </div>
      ${report.problem_count > 0 &&
      html`<p class="warn">
          ${tn("{count} row is left out.", "{count} rows are left out.", report.problem_count)}
        </p>
        <${FileList} title=${t("Problems")} files=${report.problems} />`}
      <div class="row">
        <button
          class="primary"
          disabled=${send.busy || !report.images}
          onClick=${() => send.run(file, encoding || report.guessed_encoding, false)}
        >
          ${tn("Tag {count} image", "Tag {count} images", report.images)}
        </button>
        <button onClick=${() => hold(null)}>${t("Cancel")}</button>
      </div>`;

  return html`<${Card}
    title=${t("From a spreadsheet")}
    lead=${t("A value replaces the one that its key had. An empty cell changes nothing.")}
  >
    <${Field}
      label=${t("CSV file")}
      hint=${t("A column named image, and one for each key. A column named tags holds free tags.")}
      type="file"
      accept=".csv,.tsv,.txt"
      disabled=${send.busy}
      onChange=${pick}
    />
    <${ErrorNotice} error=${send.error} />
    ${held && preview(held)}
  <//>`;
}
