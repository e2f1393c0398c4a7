import { marksOf } from "../editor/marks.js";
import { EditorScreen, useEditor } from "../editor/screen.js";
import { mean } from "../geometry/plane.js";
import { html } from "../../lib/html.js";
import { t, tc, tn } from "../../lib/i18n.js";
import { Answer } from "../review/answers.js";
import { colourOf, drawDisputed, issueOf, Letter, letterOf, marksIn } from "../review/conflicts.js";
import { settle, settledIn } from "../review/settling.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { useMemo, useState } from "../../vendor/hooks.js";
import { ActionButton } from "../work/controls.js";
import { IssueList, useIssues } from "../work/issues.js";
import { QueuePage } from "../work/screen.js";

/** @type {Record<string, string>} */
const IMPASSES = {
  flagged: t("Someone flagged this image."),
  disagreement: t("The answers differ, and this project has no voters."),
  depth_limit: t("The votes stayed split."),
  round_limit: t("The voters rejected every round."),
  no_voters: t("Nobody is left to vote, so you decide."),
  too_few_people: t("Too few people are left who may answer or vote."),
};
/** @type {Record<string, {title: string, effect: string}>} */
const RULINGS = {
  set_aside: {
    title: tc("verb", "Set aside"),
    effect: t("The image leaves the queues. It can be restored."),
  },
  relabel: { title: t("Label afresh"), effect: t("These answers are dropped, and a new round begins.") },
  resume: { title: t("Dismiss the flag"), effect: t("The round goes on where it stopped.") },
};

/** @param {import("../../lib/types.js").PageProps} props */
export default function Adjudicate(props) {
  return html`<${QueuePage}
    ...${props}
    kind="adjudicate"
    title=${t("Adjudicate")}
    nothing=${t("Nothing to adjudicate")}
    Screen=${Adjudication}
  />`;
}

/** @param {import("../work/types.js").ScreenProps} screen */
function Adjudication(screen) {
  const { project, seat } = screen;
  const review = /** @type {import("../work/types.js").Review} */ (seat.task.review);
  const { candidates, conflicts, flags, attributes } = review;
  const editor = useEditor(screen, {
    shapes: candidates.length ? review.agreed : (seat.task.prelabel?.shapes ?? {}),
    attributes: candidates.length ? attributes : (seat.task.prelabel?.attributes ?? []),
  });
  const [ruling, setRuling] = useState("");
  // Kept here, so that it is still there if the ruling could not be sent.
  const [reason, setReason] = useState("");
  const [shown, setShown] = useState(-1);
  const shownMarks = useMemo(() => marksOf(candidates[shown] ?? { shapes: {} }), [review, shown]);

  const settled = useMemo(() => settledIn(editor, review), [editor.state, review]);
  const open = conflicts.flatMap((_, n) => (settled[n] ? [] : n));
  const issues = useIssues(editor.viewer, [
    ...conflicts.map((conflict, n) => ({ ...issueOf(project, conflict), settled: settled[n] })),
    ...flags.flatMap(({ at, by }) => (at ? { text: t("Flag by {name}", { name: by }), at } : [])),
    // Open conflicts leave gaps of their own.
    ...(open.length ? [] : editor.tool.warnings(editor.marks, project.ignored_rules)),
  ]);
  const current = conflicts[issues.index];

  /** @type {(choose: (conflict: typeof current) => number[] | null) => () => void} */
  const take = (choose) => () => {
    if (!current) return issues.commands.nextIssue();
    settle(editor, review, new Map([[issues.index, choose(current)]]));
    const next = open.find((n) => n > issues.index) ?? open.find((n) => n < issues.index);
    if (next !== undefined) issues.go(next);
  };
  /** @param {number} answer */
  const takeAll = (answer) =>
    settle(editor, review, new Map(conflicts.map(({ marks }, n) => [n, marks[answer]])));
  const commands = {
    flag: undefined,
    // The image comes back to an admin, so the draft is worth keeping.
    skip: () => seat.finish("skip", undefined, () => editor.saveDraft()),
    setAside: () => setRuling("set_aside"),
    relabel: () => setRuling("relabel"),
    resume: review.impasse === "flagged" ? () => setRuling("resume") : undefined,
    ...(conflicts.length > 0 && {
      takeMark: candidates.map((_, n) => take((conflict) => conflict.marks[n])),
      takeMean: take((conflict) => mean(marksIn(conflict))),
      takeNone: take(() => null),
    }),
  };
  /** @type {import("../viewer/pane.js").Draw} */
  const drawAnswers = (context, camera) => {
    const disputed = open.map((n) => conflicts[n]);
    if (shown < 0) drawDisputed(context, camera, project, disputed);
    else editor.tool.draw(context, camera, shownMarks, () => ({ colour: colourOf(shown), rank: 1 }), false);
  };

  return html`<${EditorScreen}
      screen=${screen}
      editor=${editor}
      issues=${issues}
      commands=${commands}
      drawMore=${drawAnswers}
      submit=${t("Make gold")}
      hint=${open.length
        ? t("You start from the marks that all agree on. Press J, and settle each disagreement.")
        : t("What you submit becomes gold.")}
      doubt=${open.length
        ? tn(
            "{count} open disagreement will be left without a mark.",
            "{count} open disagreements will be left without a mark.",
            open.length,
          )
        : ""}
      moreAnswers=${html`<div class="pair">
        <${ActionButton} commands=${commands} action="setAside" /><${ActionButton}
          commands=${commands}
          action="relabel"
        />
      </div>`}
    >
      <section>
        <p class="muted">${IMPASSES[review.impasse]}</p>
        ${flags.map(({ note, by }) => html`<p class="notice warn prose"><b>${by}:</b> ${note}</p>`)}
      </section>
      ${issues.all.length > 0 && html`<${IssueList} title=${t("To settle")} issues=${issues} />`}
      ${conflicts.length > 0 &&
      html`<section>
        <div class="chips" role="group" aria-label=${t("Settle this one")}>
          ${candidates.map(
            (_, n) =>
              html`<${ActionButton} commands=${commands} action="takeMark" n=${n} disabled=${!current}
                ><span class="visually-hidden">${t("Take")}${" "}</span><${Letter} n=${n}
              /><//>`,
          )}
          <${ActionButton} commands=${commands} action="takeMean" disabled=${!current}>${t("Average")}<//>
          <${ActionButton} commands=${commands} action="takeNone" disabled=${!current}>${t("No mark")}<//>
        </div>
        <div class="chips">
          ${candidates.map(
            (_, n) =>
              html`<button onClick=${() => takeAll(n)}>
                ${t("All as {letter}", { letter: letterOf(n) })}
              </button>`,
          )}
        </div>
      </section>`}
      ${candidates.length > 0 &&
      html`<section>
        <h2>${t("Answers")}</h2>
        ${candidates.map(
          (answer, n) =>
            html`<${Answer} project=${project} answer=${answer} n=${n}>
              <button
                class="quiet"
                aria-label=${t("Show answer {letter}", { letter: letterOf(n) })}
                aria-pressed=${n === shown}
                onClick=${() => setShown(n === shown ? -1 : n)}
              >
                ${t("Show")}
              </button>
            <//>`,
        )}
      </section>`}
    <//>
    <${NewAnswers} editor=${editor} review=${review} />
    ${ruling &&
    html`<${Ruling}
      seat=${seat}
      action=${ruling}
      reason=${reason}
      onReason=${setReason}
      onClose=${() => setRuling("")}
    />`}`;
}

/**
 * People who held the image when it was flagged can still answer.
 * @param {{editor: import("../editor/editor.js").Editor, review: import("../work/types.js").Review}} props
 */
function NewAnswers({ editor, review: { candidates, agreed, attributes } }) {
  const arrived = candidates.length - (editor.answersSeen ?? 0);
  if (arrived <= 0) return null;
  const keep = () => editor.sawAnswers(candidates.length);
  function startAgain() {
    editor.replace({ shapes: agreed, attributes });
    keep();
  }
  return html`<${Dialog}
    title=${tn("{count} answer arrived after you began", "{count} answers arrived after you began", arrived)}
    onClose=${keep}
  >
    <p class="muted" tabindex="-1" autofocus>
      ${t(
        "You can keep your marks and compare them with each answer, or start from the marks that the answers agree on. Undo brings yours back.",
      )}
    </p>
    <div class="row">
      <button class="primary" onClick=${keep}>${t("Keep my marks")}</button>
      <button onClick=${startAgain}>${t("Start from the answers")}</button>
    </div>
  <//>`;
}

/** @param {{seat: import("../work/seat.js").Seat, action: string, reason: string, onReason: (text: string) => void, onClose: () => void}} props */
function Ruling({ seat, action, reason, onReason, onClose }) {
  const { title, effect } = RULINGS[action];
  /** @param {{note?: string}} values */
  function rule({ note }) {
    onReason(note ?? "");
    onClose();
    seat.finish("ruling", { action, note, active_seconds: seat.activeSeconds });
  }
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <p class="muted">${effect}</p>
    <${Form} submit=${title} onSubmit=${rule} onCancel=${onClose}>
      <${Field}
        label=${t("Reason")}
        name="note"
        defaultValue=${reason}
        maxlength="2000"
        hint=${t("Kept in the image's history, and shown to whoever flagged it.")}
      />
    <//>
  <//>`;
}
