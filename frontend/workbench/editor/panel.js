/** The sections of the editor's side panel. */

import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { classColour } from "../../lib/project.js";
import { Icon } from "../../ui/icon.js";
import { ACTIONS } from "../work/actions.js";
import { ActionButton, Key } from "../work/controls.js";

/** @typedef {{editor: import("./editor.js").Editor, commands: import("../work/actions.js").Commands}} Props */

const EYE = "M1 7s2-4 6-4 6 4 6 4-2 4-6 4-6-4-6-4M5.5 7a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0";

/** @param {Props} props */
export function Classes({ editor, commands }) {
  const { project, tool, marks, classes, selected } = editor;
  const rows = project.classes
    .map((entry) => ({ entry, count: marks.filter((mark) => mark.key === entry.key).length }))
    .filter(({ entry, count }) => count || !entry.retired);
  const doubtful = editor.doubtful.length;
  return html`<section>
    <h2>
      ${t("Marks")}
      <span>${doubtful > 0 && html`${t("{count} doubtful", { count: doubtful })} <${Key} of="Tab" />`}</span>
    </h2>
    ${rows.map(({ entry, count }) => {
      const { key, name, retired } = entry;
      return html`<div class="class-row">
        <button
          class="quiet"
          disabled=${retired}
          aria-pressed=${key === editor.activeClass}
          onClick=${() => editor.set({ activeClass: key })}
        >
          <${Key} of=${ACTIONS.chooseClass.keys[classes.indexOf(entry)]} />
          <${Icon} size=${14} path=${tool.symbol(key)} colour=${classColour(project, key)} />
          <span class="truncate">${retired ? t("{name} (retired)", { name }) : name}</span>
          <strong>${count}</strong>
        </button>
        <button
          class="quiet eye"
          aria-label=${t("Hide {name}", { name })}
          title=${t("Hide; they are still submitted")}
          aria-pressed=${editor.hiddenClasses.has(key)}
          onClick=${() => editor.toggleClass(key)}
        >
          <${Icon} size=${14} path=${editor.hiddenClasses.has(key) ? `${EYE}M2 13L12 1` : EYE} />
        </button>
      </div>`;
    })}
    <div class="pair selection">
      <select
        aria-label=${t("Class of the selection")}
        disabled=${!selected.length}
        value=""
        onChange=${reclassify}
      >
        <option value="" hidden>
          ${selected.length ? t("Change class ({count})", { count: selected.length }) : t("No selection")}
        </option>
        ${classes.map(({ key, name }) => html`<option value=${key}>${name}</option>`)}
      </select>
      <button disabled=${!selected.length} onClick=${commands.remove}>${t("Delete")}</button>
    </div>
  </section>`;

  /** @param {{currentTarget: HTMLSelectElement}} event */
  function reclassify({ currentTarget: select }) {
    editor.reclassify(() => select.value);
    select.blur();
  }
}

/** @param {Props} props */
export function Attributes({ editor, commands }) {
  const { attributes } = editor.project;
  const groups = [...new Set(attributes.map((attribute) => attribute.group))];
  if (!groups.length) return null;
  const suggested = editor.seat.task.prelabel?.attributes ?? [];
  const isSuggestion =
    suggested.length > 0 && String(suggested.toSorted()) === String(editor.state.attributes.toSorted());
  return html`<section>
    <h2>${t("Image")} <span>${isSuggestion && t("Suggested; please check")}</span></h2>
    ${groups.map(
      (group) =>
        html`<div class="chips">
          ${attributes.map(
            ({ key, name, group: own }, n) =>
              own === group &&
              html`<${ActionButton}
                commands=${commands}
                action="attribute"
                n=${n}
                aria-pressed=${editor.state.attributes.includes(key)}
                >${name}<//
              >`,
          )}
        </div>`,
    )}
  </section>`;
}
