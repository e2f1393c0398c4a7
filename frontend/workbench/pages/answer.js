/** One of a person's own past answers, against the gold once there is any. */

import { classStyle, marksOf } from "../editor/marks.js";
import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { navigate } from "../../lib/router.js";
import { Answer } from "../review/answers.js";
import { differences, drawReference } from "../review/differences.js";
import { toolFor } from "../tools/tools.js";
import { toast } from "../../ui/toast.js";
import { useMemo, useState } from "../../vendor/hooks.js";
import { fetchPicture } from "../viewer/pixels.js";
import { preferences } from "../viewer/preferences.js";
import { Viewer } from "../viewer/viewer.js";
import { Opened } from "../work/interlude.js";
import { IssueList, useIssues } from "../work/issues.js";
import { Seat } from "../work/seat.js";
import { Workbench } from "../work/workbench.js";

/** @param {import("../../lib/types.js").PageProps} props */
export default function PastAnswer({ project, reloadProject, params }) {
  const title = t("Your answer");
  const [turn, setTurn] = useState(0);
  const refresh = () => setTurn(turn + 1);
  function flagged() {
    toast(t("Your note has gone to the admins."), "good");
    navigate(`/p/${project.slug}/answers`);
  }
  async function open() {
    const task = await api.get(`seats/${params.id}/`);
    return { seat: new Seat(task, flagged), picture: await fetchPicture(task.image) };
  }
  return html`<${Opened} key=${turn} ...${{ project, reloadProject, title, open }}>
    ${(/** @type {object} */ opened) =>
      html`<${Viewing} ...${{ project, reloadProject, title, refresh, ...opened }} />`}
  <//>`;
}

/** @param {import("../work/types.js").ScreenProps & {refresh: () => void}} screen */
function Viewing(screen) {
  const { project, seat, picture } = screen;
  const { task, image, answer, gold, has_gold, can_reopen } = seat.task;
  const { own, right, viewer, found } = useMemo(() => {
    const [own, right] = [answer, gold].map((work) => (work ? marksOf(work) : []));
    const shapes = [...own, ...right].map((mark) => mark.shape);
    const found = answer && gold ? differences(project, own, right) : [];
    return { own, right, found, viewer: new Viewer(picture, image.region, shapes) };
  }, []);
  const issues = useIssues(viewer, found);

  /** @type {import("../viewer/pane.js").Draw} */
  function draw(context, camera) {
    drawReference(project, right)(context, camera);
    toolFor(project).draw(context, camera, own, (mark) => classStyle(project, mark), preferences.guides);
    issues.draw(context, camera);
  }
  async function showGold() {
    if (await seat.attempt(() => api.post(`${seat.path}final/`))) screen.refresh();
  }
  async function reopen() {
    if (await seat.attempt(() => api.post(`${seat.path}reopen/`))) navigate(`/p/${project.slug}/${task}`);
  }
  return html`<${Workbench}
    screen=${screen}
    viewer=${viewer}
    commands=${{ ...issues.commands, skip: undefined }}
    panes=${[{ label: t("Your answer"), layer: { draw } }]}
    hint=${gold
      ? t("The gold is drawn in green, around your marks.")
      : !has_gold && t("This image has no gold yet.")}
    answer=${html`<a class="button" href="/p/${project.slug}/answers">${t("All my work")}</a> ${can_reopen &&
      html`<button onClick=${reopen}>${t("Change my answer")}</button>`}`}
  >
    <section>
      <h2>${task === "vote" ? t("You voted for") : t("Your answer")}</h2>
      ${answer ? html`<${Answer} project=${project} answer=${answer} />` : t("No marks")}
    </section>
    ${has_gold &&
    !gold &&
    html`<section>
      <p class="muted">
        ${t("This image has its gold. Once you have seen that, you cannot change your answer.")}
      </p>
      <button onClick=${showGold}>${t("Show the gold")}</button>
    </section>`}
    ${gold &&
    html`<section>
      <h2>${t("Gold")}</h2>
      <${Answer} project=${project} answer=${gold} />
    </section>`}
    ${gold && answer && html`<${IssueList} title=${t("Differences")} issues=${issues} none=${t("None")} />`}
  <//>`;
}
