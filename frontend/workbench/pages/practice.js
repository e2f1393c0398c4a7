/** Two minutes on simulated frames, with feedback. Nothing is kept but that it was done. */

import { marksOf, workOf } from "../editor/marks.js";
import { EditorScreen, useEditor } from "../editor/screen.js";
import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { navigate } from "../../lib/router.js";
import { differences, drawReference } from "../review/differences.js";
import { EXERCISES } from "../review/exercises.js";
import { toast } from "../../ui/toast.js";
import { useMemo, useState } from "../../vendor/hooks.js";
import { fetchPicture } from "../viewer/pixels.js";
import { ACTIONS } from "../work/actions.js";
import { Key } from "../work/controls.js";
import { Opened } from "../work/interlude.js";
import { IssueList, useIssues } from "../work/issues.js";
import { Seat } from "../work/seat.js";

/** @typedef {import("../../lib/types.js").Reply<"/api/projects/{slug}/practice/">["frames"][number]} Frame */

/** @param {import("../../lib/types.js").PageProps} props */
export default function Practice({ project, reloadProject }) {
  const [place, setPlace] = useState(0);
  const exercises = EXERCISES[project.geometry];
  const path = `projects/${project.slug}/practice/`;
  const title = t("Practice {place} of {total}", { place: place + 1, total: exercises.length });

  async function open() {
    /** @type {Frame} */
    const frame = (await api.get(path)).frames[place];
    const right = marksOf(frame);
    const start = exercises[place].start(right);
    const { shapes } = workOf(start);
    const scores = Object.fromEntries(
      Object.keys(shapes).map((key) => [
        key,
        start.filter((mark) => mark.key === key).map(({ score }) => score ?? 1),
      ]),
    );
    const task = { image: { ...frame, id: place + 1 }, prelabel: { shapes, scores } };
    const seat = new Seat(task, () => setPlace(place + 1));
    async function finish() {
      if (place + 1 < exercises.length) return seat.end(true);
      if (!(await seat.attempt(() => api.post(path)))) return;
      reloadProject();
      toast(t("You have finished the practice."), "good");
      navigate(`/p/${project.slug}`);
    }
    return { seat, right, finish, exercise: exercises[place], picture: await fetchPicture(frame) };
  }
  return html`<${Opened} key=${place} ...${{ project, reloadProject, title, open }}>
    ${(/** @type {object} */ opened) =>
      html`<${Exercising} ...${{ project, reloadProject, title, drafts: null, ...opened }} />`}
  <//>`;
}

/**
 * @param {import("../work/types.js").ScreenProps & {
 *   exercise: import("../review/exercises.js").Exercise,
 *   right: import("../editor/marks.js").Mark[],
 *   finish: () => void,
 * }} screen
 */
function Exercising(screen) {
  const { project, seat, exercise, right, finish } = screen;
  const editor = useEditor(screen, { shapes: seat.task.prelabel?.shapes ?? {}, attributes: [] });
  const [isChecked, setChecked] = useState(false);
  const { marks } = editor.state;
  const found = useMemo(
    () => (isChecked ? differences(project, marks, right) : editor.tool.warnings(marks, [])),
    [marks, isChecked],
  );
  const issues = useIssues(editor.viewer, found);
  const steps = [...exercise.steps, /** @type {const} */ ([t("Check your marks."), "submit", 0])];
  const feedback = found.length
    ? html`<p class="notice warn" role="status">
        ${t("The right marks are drawn in green. Mend the differences, or go on.")}
      </p>`
    : html`<p class="notice good" role="status">${t("All your marks are right.")}</p>`;

  return html`<${EditorScreen}
    screen=${screen}
    editor=${editor}
    issues=${issues}
    commands=${{ submit: isChecked ? finish : () => setChecked(true), skip: undefined, flag: undefined }}
    submit=${isChecked ? t("Go on") : t("Check")}
    hint=${t("This is a simulated frame. Nothing that you do here is recorded.")}
    drawMore=${isChecked && found.length > 0 ? drawReference(project, right) : undefined}
    first=${html`<section>
      <h2>${exercise.title}</h2>
      <ol class="practice-steps">
        ${steps.map(
          ([text, action, key = 0]) =>
            html`<li>${text} <${Key} of=${action && ACTIONS[action].keys[key]} /></li>`,
        )}
      </ol>
      ${isChecked && feedback}
    </section>`}
  >
    ${found.length > 0 &&
    html`<${IssueList} title=${isChecked ? t("Differences") : t("Warnings")} issues=${issues} />`}
  <//>`;
}
