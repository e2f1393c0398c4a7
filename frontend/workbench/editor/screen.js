/** The editor on the workbench. Labeling uses it as it is, and adjudication adds to it. */

import { centreOf } from "../geometry/plane.js";
import { html } from "../../lib/html.js";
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

/**
 * @param {import("../work/types.js").ScreenProps} screen
 * @param {import("../work/types.js").Work} start
 */
export function useEditor(screen, start) {
  const editor = useMemo(() => new Editor(screen, start), []);
  useStore(editor);
  useLayoutEffect(() => editor.drafts.start(), []);
  return editor;
}

/**
 * @param {object} props
 * @param {import("../work/types.js").ScreenProps} props.screen
 * @param {Editor} props.editor
 * @param {import("../work/issues.js").Issues} props.issues
 * @param {Children} props.children Sections for the side panel.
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
  hint,
  submit = "Submit",
  doubt,
  commands: more,
  drawMore,
  moreAnswers,
}) {
  const { tool, viewer, project, seat, selected } = editor;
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
      panes=${[{ label: "The image. Press ? for the keys, and Escape to leave it.", layer }]}
      hint=${hint ?? tool.hint}
      status=${html`<${SaveStatus} drafts=${editor.drafts} />`}
      work=${() => editor.work}
      answer=${html`<${ActionButton}
          class=${isEmpty ? "" : "primary"}
          commands=${commands}
          action="submit"
          disabled=${seat.busy}
          >${isEmpty ? tool.emptyAnswer : submit}<//
        >${moreAnswers}`}
    >
      <${Classes} editor=${editor} commands=${commands} />
      ${children}
      <${tool.Figures} marks=${editor.marks} onPick=${show} />
      <${Attributes} editor=${editor} commands=${commands} />
    <//>
    ${asking &&
    html`<${Question}
      title=${isEmpty ? `${tool.emptyAnswer} in this image?` : `${submit}?`}
      confirm=${isEmpty ? tool.emptyAnswer : submit}
      onConfirm=${() => editor.submit()}
      onClose=${() => setAsking(false)}
    >
      ${doubt || "Your answer will say that there is nothing to mark."}
    <//>`}
    <${RivalDraft} editor=${editor} />`;
}
