/** An image's history in words: where its gold came from, and each round. */

import { counted, duration, moment, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { attributeNames } from "../../lib/project.js";
import { Card } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { StateBadge, UNITS } from "./parts.js";

/** @typedef {import("./types.js").History} History */
/** @typedef {import("./types.js").Round} Round */
/** @typedef {import("../../lib/types.js").Project} Project */

/** @type {Record<string, string>} */
const OUTCOMES = {
  gold: "Became gold",
  rejected: "Rejected",
  cancelled: "Cancelled",
  checked: "Gold unchanged",
};

const list = new Intl.ListFormat("en-GB");

/** @param {import("./types.js").Prediction} prediction */
export const predictionName = ({ model }) => (model ? `${model}'s prediction` : "Imported pre-label");

/**
 * @param {History} history
 * @param {number | null} id
 */
export function roundName({ rounds }, id) {
  const index = rounds.filter(({ is_check }) => !is_check).findIndex((round) => round.id === id);
  return index < 0 ? "Check on known gold" : `Round ${index + 1}`;
}

/**
 * How a label became gold.
 * @param {History} history
 * @param {import("./types.js").Label} label
 */
export function provenance(history, { source, round: id, seats, author }) {
  const round = history.rounds.find((round) => round.id === id);
  const names = list.format(round?.seats.filter((seat) => seats.includes(seat.id)).map(({ by }) => by) ?? []);
  const votes = counted(round?.votes ?? 0, "vote");
  const how = {
    agreement: `The average of the answers of ${names}, who agreed.`,
    vote: `The work of ${names}, chosen after ${votes}.`,
    refinement: `Refined by ${names}, and accepted after ${votes}.`,
    single: `Labeled by ${names} alone.`,
    adjudication: `Decided by ${author} as an admin.`,
    import: author ? `Imported by ${author}.` : "Imported.",
  }[source];
  return round ? `${how} ${start(history, round)}` : how;
}

/**
 * @param {History} history
 * @param {Round} round
 */
function start({ predictions }, { route, prediction }) {
  if (route === "blind") return `Labeled from nothing${prediction ? ", with the prediction hidden" : ""}.`;
  const shown = predictions.find(({ id }) => id === prediction);
  return `Started from ${shown?.model ? predictionName(shown) : "a pre-label"}, on the ${route} route.`;
}

/**
 * @param {Project} project
 * @param {import("../../lib/types.js").Shapes} shapes
 */
const tally = (project, shapes) =>
  project.classes
    .flatMap(({ key, name }) => (shapes[key] ? `${name} ${shapes[key].length}` : []))
    .join(", ") || "No marks";

/** @param {{project: Project, history: History, round: Round}} props */
export function RoundCard({ project, history, round }) {
  const { id, outcome, impasse, closed_at, seats, flags, deviation, conflicts } = round;
  const title = roundName(history, id);
  if (!closed_at)
    return html`<${Card}
      title=${title}
      lead="Open since ${moment(round.opened_at)}."
      actions=${html`<${StateBadge} state=${history.image.state} />`}
    >
      <p>
        ${counted(round.answers, "answer")} and ${counted(round.votes, "vote")} so far.
        ${impasse &&
        html` It <a href="/p/${project.slug}/adjudicate">needs an admin</a>: ${words(impasse).toLowerCase()}.`}
      </p>
      <p class="muted small">
        Admins also label, vote and adjudicate, so answers, authors, votes and predictions stay hidden until
        the round closes.
      </p>
    <//>`;

  const madeGold = history.labels.flatMap((label) => label.seats);
  /** @param {import("./types.js").Seat} seat */
  function did({ task, depth, choice, shapes, attributes }) {
    if (task === "vote") {
      const chosen = seats.find((seat) => seat.id === choice);
      return `${chosen ? `Voted for ${chosen.by}` : "Voted for none"}${depth > 1 ? ` (depth ${depth})` : ""}`;
    }
    const marks =
      shapes &&
      html`${tally(project, shapes)}<span class="note">${attributeNames(project, attributes)}</span>`;
    return task === "label" ? marks : html`Adjudicated${shapes && ": "}${marks}`;
  }
  /** @param {import("./types.js").Seat} seat */
  const row = (seat) => [
    html`${seat.by} ${madeGold.includes(seat.id) && html`<span class="badge state gold">In the gold</span>`}`,
    did(seat),
    seat.shapes ? seat.edits : "",
    duration(seat.seconds),
    moment(seat.at),
  ];
  const verdict = conflicts.length ? `differ in ${counted(conflicts.length, "place")}` : "agree";
  const agreement =
    round.answers > 1
      ? ` The answers ${verdict}${deviation === null ? "" : `, with a deviation of ${UNITS.pixels(deviation)}`}.`
      : "";
  return html`<${Card}
    title=${title}
    lead="${start(history, round)}${agreement}"
    actions=${html`<span class="badge">${OUTCOMES[outcome]}</span>`}
  >
    ${seats.length > 0 &&
    html`<div class="round-seats">
      <${FigureTable} head=${["Person", "Answer", "Edits", "Time", "When"]} rows=${seats.map(row)} />
    </div>`}
    ${flags.map(({ by, note }) => html`<p class="notice warn prose">${by} flagged it: ${note}</p>`)}
  <//>`;
}

/**
 * An admin's own words stay as typed. The workflow notes a route, an impasse or a source by its key.
 * @param {string} state
 * @param {string} note
 * @param {string | null} by
 */
function remark(state, note, by) {
  if (!/^[a-z_]+$/.test(note) || (by && state !== "gold")) return note;
  return (
    { labeling: `On the ${note} route`, gold: `Through ${note === "single" ? "a single answer" : note}` }[
      state
    ] ?? words(note)
  );
}

/** @param {{events: History["events"]}} props */
export const Timeline = ({ events }) =>
  html`<${Card} title="Timeline">
    <ol class="timeline">
      ${events.map(
        ({ state, note, by, at }) =>
          html`<li>
            <span class="muted">${moment(at)}</span><span><${StateBadge} state=${state} /></span>
            <span class="prose"
              >${remark(state, note, by)}${by && html`<span class="muted"> by ${by}</span>`}</span
            >
          </li>`,
      )}
    </ol>
  <//>`;
