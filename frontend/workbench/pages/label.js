import { EditorScreen, useEditor } from "../editor/screen.js";
import { html } from "../../lib/html.js";
import { t, tc } from "../../lib/i18n.js";
import { IssueList, useIssues } from "../work/issues.js";
import { QueuePage } from "../work/screen.js";

/** @param {import("../../lib/types.js").PageProps} props */
export default function Label(props) {
  return html`<${QueuePage}
    ...${props}
    kind="label"
    title=${tc("verb", "Label")}
    nothing=${t("Nothing to label")}
    Screen=${Labeling}
  />`;
}

/** @param {import("../work/types.js").ScreenProps} screen */
function Labeling(screen) {
  const { prelabel } = screen.seat.task;
  const editor = useEditor(screen, {
    shapes: prelabel?.shapes ?? {},
    attributes: prelabel?.attributes ?? [],
  });
  const warnings = useIssues(editor.viewer, editor.tool.warnings(editor.marks, screen.project.ignored_rules));
  const hint = prelabel ? t("These marks are a suggestion. Correct what is wrong, and submit.") : undefined;
  return html`<${EditorScreen} screen=${screen} editor=${editor} issues=${warnings} hint=${hint}>
    ${warnings.all.length > 0 && html`<${IssueList} title=${t("Warnings")} issues=${warnings} />`}
  <//>`;
}
