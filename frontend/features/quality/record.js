/** An image's history in words: where its gold came from, and each round. */

import { duration, listed, moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { LANGUAGE, t, tn } from "../../lib/i18n.js";
import { attributeNames } from "../../lib/project.js";
import { Card } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { StateBadge, UNITS } from "./parts.js";

/** @typedef {import("./types.js").History} History */
/** @typedef {import("./types.js").Round} Round */
/** @typedef {import("./types.js").Seat} Seat */
/** @typedef {import("../../lib/types.js").Project} Project */

/** @type {Record<string, string>} */
const OUTCOMES = {
  gold: t("Became gold"),
  rejected: t("Rejected"),
  cancelled: t("Cancelled"),
  checked: t("Gold unchanged"),
};

/** @type {Record<string, string>} */
const RULINGS = {
  set_aside: t("Set it aside"),
  relabel: t("Had it labeled afresh"),
  resume: t("Dismissed the flag"),
};

const list = new Intl.ListFormat(LANGUAGE === "en" ? "en-GB" : LANGUAGE);

/** @param {import("./types.js").Prediction} prediction */
export const predictionName = ({ model }) =>
  model ? t("{model}'s prediction", { model }) : t("Imported pre-label");

/**
 * @param {History} history
 * @param {number | null} id
 */
export function roundName({ rounds }, id) {
  const index = rounds.filter(({ is_check }) => !is_check).findIndex((round) => round.id === id);
  return index < 0 ? t("Check on known gold") : t("Round {number}", { number: index + 1 });
}

/**
 * How a label became gold.
 * @param {History} history
 * @param {import("./types.js").Label} label
 */
export function provenance(history, { source, round: id, seats, author, based_on, reason }) {
  const round = history.rounds.find((round) => round.id === id);
  const names = list.format(
    round?.seats.filter((seat) => seats.includes(seat.id)).map(({ by }) => `${by}`) ?? [],
  );
  const votes = round?.votes ?? 0;
  const date = moment(history.labels.find(({ id }) => id === based_on)?.created_at);
  const how = {
    agreement: t("The average of the answers of {names}, who agreed.", { names }),
    vote: tn(
      "The work of {names}, chosen after {count} vote.",
      "The work of {names}, chosen after {count} votes.",
      votes,
      { names },
    ),
    refinement: tn(
      "Refined by {names}, and accepted after {count} vote.",
      "Refined by {names}, and accepted after {count} votes.",
      votes,
      { names },
    ),
    single: t("Labeled by {names} alone.", { names }),
    adjudication: t("Decided by {author} as an admin.", { author }),
    import: author ? t("Imported by {author}.", { author }) : t("Imported."),
    edit: t("Edited by {author}.", { author }),
    revert: t("{author} went back to the gold of {date}.", { author, date }),
  }[source];
  return [how, round && start(history, round), reason && t("Reason: {reason}", { reason })]
    .filter(Boolean)
    .join(" ");
}

/**
 * @param {History} history
 * @param {Round} round
 */
function start({ predictions }, { route, prediction, start_label }) {
  if (start_label) return t("Started from the earlier gold.");
  if (route === "blind")
    return prediction ? t("Labeled from nothing, with the prediction hidden.") : t("Labeled from nothing.");
  const shown = predictions.find(({ id }) => id === prediction);
  const source = shown?.model ? predictionName(shown) : t("a pre-label");
  return route === "confident"
    ? t("Started from {source}, on the confident route.", { source })
    : t("Started from {source}, on the uncertain route.", { source });
}

/** @param {Round} round */
function agreement({ answers, conflicts, deviation }) {
  if (answers < 2) return [];
  const verdict = conflicts.length
    ? tn("The answers differ in {count} place.", "The answers differ in {count} places.", conflicts.length)
    : t("The answers agree.");
  return [
    verdict,
    deviation !== null && t("Their deviation is {length}.", { length: UNITS.pixels(deviation) }),
  ];
}

/**
 * @param {Project} project
 * @param {import("../../lib/types.js").Shapes} shapes
 */
export const tally = (project, shapes) =>
  listed(project.classes.flatMap(({ key, name }) => (shapes[key] ? `${name} ${shapes[key].length}` : []))) ||
  t("No marks");

/**
 * @param {Project} project
 * @param {Round} round
 * @param {Seat} seat
 */
function did(project, { seats }, { task, depth, choice, shapes, attributes, ruling }) {
  if (task === "vote") {
    const name = seats.find((seat) => seat.id === choice)?.by;
    const vote = name ? t("Voted for {name}", { name }) : t("Voted for none");
    return depth > 1 ? t("{vote} (depth {depth})", { vote, depth }) : vote;
  }
  if (!shapes) return RULINGS[ruling] ?? t("Adjudicated");
  const marks = tally(project, shapes);
  return html`${task === "label" ? marks : t("Adjudicated: {marks}", { marks })}<span class="note"
      >${attributeNames(project, attributes)}</span
    >`;
}

/** @param {{project: Project, history: History, round: Round}} props */
function OpenRound({ project, history, round: { id, opened_at, answers, votes, impasse } }) {
  return html`<${Card}
    title=${roundName(history, id)}
    lead=${t("Open since {date}.", { date: moment(opened_at) })}
    actions=${html`<${StateBadge} state=${history.image.state} />`}
  >
    <p>
      ${t("{answers} and {votes} so far.", {
        answers: tn("{count} answer", "{count} answers", answers),
        votes: tn("{count} vote", "{count} votes", votes),
      })}${" "}
      ${impasse && html`<a href="/p/${project.slug}/adjudicate">${t("It needs an admin.")}</a>`}
    </p>
    <p class="muted small">
      ${t(
        "Admins also label, vote and adjudicate, so answers, authors, votes and predictions stay hidden until the round closes.",
      )}
    </p>
  <//>`;
}

/** @param {{project: Project, history: History, round: Round}} props */
export function RoundCard({ project, history, round }) {
  if (!round.closed_at) return html`<${OpenRound} ...${{ project, history, round }} />`;
  const madeGold = history.labels.findLast((label) => label.round === round.id)?.seats ?? [];
  /** @param {Seat} seat */
  const row = (seat) => [
    html`${seat.by}
    ${madeGold.includes(seat.id) && html`<span class="badge state gold">${t("In the gold")}</span>`}`,
    did(project, round, seat),
    seat.shapes ? seat.edits : "",
    duration(seat.seconds),
    moment(seat.at),
  ];
  return html`<${Card}
    title=${roundName(history, round.id)}
    lead=${[start(history, round), ...agreement(round)].filter(Boolean).join(" ")}
    actions=${html`<span class="badge">${OUTCOMES[round.outcome]}</span>`}
  >
    ${round.seats.length > 0 &&
    html`<div class="round-seats">
      <${FigureTable}
        head=${[t("Person"), t("Answer"), t("Edits"), t("Time"), t("When")]}
        rows=${round.seats.map(row)}
      />
    </div>`}
    ${round.flags.map(
      ({ by, note }) => html`<p class="notice warn prose">${t("{by} flagged it: {note}", { by, note })}</p>`,
    )}
  <//>`;
}

/** @param {{events: History["events"]}} props */
export const Timeline = ({ events }) =>
  html`<${Card} title=${t("Timeline")}>
    <ol class="timeline">
      ${events.map(
        ({ state, note, by, at }) =>
          html`<li>
            <span class="muted">${moment(at)}</span><span><${StateBadge} state=${state} /></span>
            <span class="prose"
              >${note}${by &&
              html`<span class="muted">${note && " · "}${t("by {name}", { name: by })}</span>`}</span
            >
          </li>`,
      )}
    </ol>
  <//>`;
