/** The editor on the workbench. Labeling uses it as it is, and adjudication adds to it. */

import { centreOf } from "../geometry/plane.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useStore } from "../../lib/store.js";
import { useLayoutEffect, useMemo, useState } from "../../vendor/hooks.js";
import { polyline, SELECTED, trace } from "../viewer/ink.js";
import { preferences } from "../viewer/preferences.js";
import { ActionButton } from "../work/controls.js";
import { Question } from "../work/dialogs.js";
import { Workbench } from "../work/workbench.js";
import { editingCommands } from "./commands.js";
import { Editor } from "./editor.js";
import { handlersFor } from "./gestures.js";
import { classStyle } from "./marks.js";
import { Attributes, Classes } from "./panel.js";
import { RivalDraft, SaveStatus } from "./saving.js";
import { Walk } from "./walk.js";

/** @typedef {import("../../lib/html.js").Children} Children */

/** @type {Record<string, string>} */
const ZONE_HINTS = {
  drawing: t("Drag a box round the zone that was missed. Escape cancels."),
  asking: t("The model is looking at that zone…"),
};

/**
 * @param {import("../work/types.js").ScreenProps} screen
 * @param {import("../work/types.js").Work} start
 */
export function useEditor(screen, start) {
  const editor = useMemo(() => new Editor(screen, start), []);
  useStore(editor);
  useStore(screen.seat);
  useLayoutEffect(() => editor.drafts?.start(), []);
  return editor;
}

/**
 * @param {object} props
 * @param {import("../work/types.js").ScreenProps} props.screen
 * @param {Editor} props.editor
 * @param {import("../work/issues.js").Issues} props.issues
 * @param {Children} props.children Sections for the side panel.
 * @param {Children} [props.first] A section above all others.
 * @param {string} [props.hint]
 * @param {string} [props.submit]
 * @param {string} [props.doubt] Asked before submitting.
 * @param {import("../work/actions.js").Commands} [props.commands]
 * @param {import("../viewer/pane.js").Draw} [props.drawMore]
 * @param {Children} [props.moreAnswers]
 */
export function EditorScreen({
  screen,
  editor,
  issues,
  children,
  first,
  hint,
  submit = t("Submit"),
  doubt,
  commands: more,
  drawMore,
  moreAnswers,
}) {
  const { tool, viewer, project, seat, selected, drafts } = editor;
  const walk = useMemo(() => new Walk(editor), []);
  const [asking, setAsking] = useState(false);
  const isEmpty = !editor.marks.length;
  const commands = {
    ...editingCommands(editor, walk),
    ...issues.commands,
    submit: () => (doubt || isEmpty ? setAsking(true) : editor.submit()),
    ...more,
  };

  /** @type {import("../viewer/pane.js").Layer} */
  const layer = {
    ...handlersFor(editor),
    focus: selected.length === 1 ? centreOf(selected[0].shape) : undefined,
    draw(context, camera) {
      const { sketch, selection } = editor;
      const doubtful = new Set(editor.doubtful);
      drawMore?.(context, camera);
      tool.draw(
        context,
        camera,
        editor.visible,
        (mark) => ({
          ...classStyle(project, mark),
          selected: selection.has(mark.id),
          doubtful: doubtful.has(mark),
        }),
        preferences.guides,
      );
      issues.draw(context, camera);
      if (!sketch?.path) return;
      polyline(
        context,
        sketch.path.map((at) => camera.toScreen(at)),
      );
      if (sketch.closed) context.closePath();
      trace(context, SELECTED, 1.5, sketch.closed ? [4, 4] : []);
    },
  };

  /** @param {import("./marks.js").Mark} mark */
  function show(mark) {
    editor.select([mark]);
    viewer.goTo(mark.shape);
  }

  return html`<${Workbench}
      screen=${screen}
      viewer=${viewer}
      commands=${commands}
      panes=${[{ label: t("The image. Press ? for the keys, and Escape to leave it."), layer }]}
      hint=${hint ?? tool.hint}
      status=${drafts && html`<${SaveStatus} drafts=${drafts} />`}
      work=${() => editor.work}
      answer=${html`<${ActionButton}
          class=${isEmpty ? "" : "primary"}
          commands=${commands}
          action="submit"
          disabled=${seat.busy}
          >${isEmpty && !more?.submit ? tool.emptyAnswer : submit}<//
        >${moreAnswers}`}
    >
      ${first}
      <${Classes} editor=${editor} commands=${commands} />
      ${editor.zoneSearch &&
      html`<section><p class="notice" role="status">${ZONE_HINTS[editor.zoneSearch]}</p></section>`}
      ${children}
      <${tool.Figures} marks=${editor.marks} onPick=${show} />
      <${Attributes} editor=${editor} commands=${commands} />
    <//>
    ${asking &&
    html`<${Question}
      title=${isEmpty ? tool.emptyQuestion : t("Are you sure?")}
      confirm=${isEmpty ? tool.emptyAnswer : submit}
      onConfirm=${() => editor.submit()}
      onClose=${() => setAsking(false)}
    >
      ${doubt || t("Your answer will say that there is nothing to mark.")}
    <//>`}
    ${drafts && html`<${RivalDraft} editor=${editor} drafts=${drafts} />`}`;
}
