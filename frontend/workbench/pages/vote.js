import { classStyle, marksOf } from "../editor/marks.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useStore } from "../../lib/store.js";
import { Answer, Counts } from "../review/answers.js";
import { drawDisputed, issueOf, Letter, letterOf } from "../review/conflicts.js";
import { toolFor } from "../tools/tools.js";
import { useMemo } from "../../vendor/hooks.js";
import { preferences } from "../viewer/preferences.js";
import { Viewer } from "../viewer/viewer.js";
import { ActionButton } from "../work/controls.js";
import { IssueList, useIssues } from "../work/issues.js";
import { QueuePage } from "../work/screen.js";
import { Workbench } from "../work/workbench.js";

/**
 * @typedef {import("../work/types.js").Review} Review
 * @typedef {import("../viewer/pane.js").Draw} Draw
 */

/** @param {import("../../lib/types.js").PageProps} props */
export default function Vote(props) {
  return html`<${QueuePage}
    ...${props}
    kind="vote"
    title=${t("Vote")}
    nothing=${t("Nothing to vote on")}
    Screen=${Voting}
  />`;
}

/** @param {import("../work/types.js").ScreenProps} screen */
function Voting(screen) {
  const { project, seat, picture } = screen;
  const { candidates, conflicts, agreed } = /** @type {Review} */ (seat.task.review);
  const tool = toolFor(project);
  const isRefinement = candidates.length === 1;
  const { answers, viewer, common } = useMemo(() => {
    const answers = candidates.map((candidate) => marksOf(candidate));
    const shapes = answers.flat().map((mark) => mark.shape);
    return {
      answers,
      viewer: new Viewer(picture, seat.task.image.region, shapes),
      common: marksOf({ shapes: agreed }),
    };
  }, []);
  useStore(preferences);
  const issues = useIssues(
    viewer,
    isRefinement
      ? tool.warnings(answers[0], project.ignored_rules)
      : conflicts.map((conflict) => issueOf(project, conflict)),
  );

  /** @param {number | null} candidate */
  const vote = (candidate) => () => seat.finish("vote", { candidate, active_seconds: seat.activeSeconds });
  const commands = {
    ...issues.commands,
    ...(isRefinement
      ? { accept: vote(0), reject: vote(null) }
      : {
          vote: candidates.map((_, n) => vote(n)),
          voteNone: vote(null),
          overlay: () => preferences.toggle("overlaid"),
        }),
  };

  /** @type {(n: number) => Draw} */
  const drawOne = (n) => (context, camera) => {
    const disputed = new Set(conflicts.map(({ label, marks }) => `${label} ${marks[n]}`));
    /** @param {import("../editor/marks.js").Mark} mark */
    const styleOf = (mark) => ({
      ...classStyle(project, mark),
      dim: disputed.size > 0 && !disputed.has(`${mark.key} ${mark.shape}`),
    });
    tool.draw(context, camera, answers[n], styleOf, preferences.guides);
    issues.draw(context, camera);
  };
  /** @type {Draw} */
  const drawAll = (context, camera) => {
    issues.draw(context, camera);
    tool.draw(context, camera, common, (mark) => ({ ...classStyle(project, mark), dim: true }), false);
    drawDisputed(context, camera, project, conflicts);
  };
  const focus = conflicts[issues.index]?.at;
  const panes =
    preferences.overlaid && !isRefinement
      ? [{ label: t("All answers"), layer: { draw: drawAll, focus } }]
      : candidates.map((_, n) => ({
          label: t("Answer {letter}", { letter: letterOf(n) }),
          layer: { draw: drawOne(n), focus },
          heading:
            !isRefinement &&
            html`<h2>
              <${Letter} n=${n} /><${Counts} project=${project} shapes=${candidates[n].shapes} />
            </h2>`,
        }));

  return html`<${Workbench}
    screen=${screen}
    viewer=${viewer}
    commands=${commands}
    panes=${panes}
    hint=${isRefinement
      ? t("One expert refined the model's marks. Accept them only if all are right.")
      : t("Look at each disagreement, then vote for the answer that is right throughout.")}
    answer=${isRefinement
      ? html`<div class="pair">
          <${ActionButton} class="primary" commands=${commands} action="accept" />
          <${ActionButton} commands=${commands} action="reject" />
        </div>`
      : html`<div class="pair">
            ${candidates.map(
              (_, n) =>
                html`<${ActionButton} class="primary" commands=${commands} action="vote" n=${n}
                  ><span class="visually-hidden">${t("Vote for")}${" "}</span>${letterOf(n)}<//
                >`,
            )}
          </div>
          <${ActionButton} commands=${commands} action="voteNone" />`}
  >
    <section>
      <h2>${isRefinement ? t("The refinement") : t("Answers")}</h2>
      ${candidates.map(
        (answer, n) =>
          html`<${Answer} project=${project} answer=${answer} n=${isRefinement ? undefined : n} />`,
      )}
    </section>
    <${IssueList}
      title=${isRefinement ? t("Warnings") : t("Disagreements")}
      issues=${issues}
      none=${t("None")}
    />
    ${isRefinement &&
    html`<${tool.Figures}
      marks=${answers[0]}
      onPick=${(/** @type {{shape: number[]}} */ mark) => viewer.goTo(mark.shape)}
    />`}
  <//>`;
}
