/** The overview's first half: where the images are, how fast they move, and what holds them up. */

import { counted, number, percent, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card, Figure } from "../../ui/layout.js";
import { STATES, UNITS, Value } from "./parts.js";

/** @typedef {{base: string, data: import("./types.js").Overview}} Props */

/** @type {Record<string, string>} */
const STAGE_NOTES = {
  screening: "Being checked",
  pool: "Waiting their turn",
  labeling: "With annotators",
  voting: "With reviewers",
  adjudication: "With an admin",
  gold: "Finished",
  set_aside: "Out of the work",
};

/** @param {Props} props */
export function Flow({ base, data: { stages, pace, overall } }) {
  const total = stages.gold + pace.remaining;
  const done = `${number(stages.gold)} of ${counted(total, "image")} are gold`;
  /** @param {string} state */
  const stage = (state) =>
    html`<a class="flow-step ${state}" href="${base}/images?state=${state}">
      <span>${words(state)}</span><strong>${number(stages[state])}</strong>
      <span class="muted small">${STAGE_NOTES[state]}</span>
    </a>`;
  const share = total ? ` (${percent(Math.floor((100 * stages.gold) / total) / 100)})` : "";
  return html`<${Card} title="Pipeline" lead="${done}${share}.">
    <progress class="to-gold" aria-label=${done} max=${total || 1} value=${stages.gold} />
    <nav class="flow" aria-label="Stages">${STATES.map(stage)}</nav>
    <div class="pace">
      <${Figure}
        label="Gold a day"
        value=${html`<${Value}
          figure=${pace.gold_a_day}
          unit=${(/** @type {number} */ n) => number(n, n < 10 ? 1 : 0)}
        />`}
        note="Over the last week. ${number(pace.gold_today)} today."
      />
      <${Figure}
        label="Time to finish"
        value=${timeLeft(pace)}
        note=${pace.remaining
          ? `${counted(pace.remaining, "image")} to go, at that pace.`
          : "Nothing is waiting."}
      />
      <${Figure}
        label="Expert hours to finish"
        value=${number(pace.expert_hours_left, (pace.expert_hours_left ?? 0) < 10 ? 1 : 0)}
        note="At the last week's effort for each."
      />
      <${Figure}
        label="Expert time a gold image"
        value=${html`<${Value} figure=${overall.minutes_per_gold} unit=${UNITS.minutes} />`}
        note="Every answer, vote, ruling and check."
      />
    </div>
  <//>`;
}

/** @param {import("./types.js").Overview["pace"]} pace */
function timeLeft({ remaining, days_left, gold_a_day }) {
  if (!remaining) return "Done";
  if (days_left === null) return "–";
  const text = days_left < 1 ? "Under a day" : counted(Math.ceil(days_left), "day");
  return gold_a_day.is_small ? html`<span class="few">${text} <small>rough</small></span>` : text;
}

const ADJUDICATE = ["adjudicate", "Adjudicate"];

/**
 * By cause or impasse: what is wrong, what would unblock it, and the page for that with its link's words.
 * @type {Record<string, string[]>}
 */
// prettier-ignore
const BLOCKERS = {
  flagged: ["flagged for an admin", "Read the note and rule on it.", ...ADJUDICATE],
  disagreement: ["disputed, with no voters in the policy", "An admin decides between the answers.", ...ADJUDICATE],
  depth_limit: ["on which every vote was split", "An admin decides between the answers.", ...ADJUDICATE],
  round_limit: ["rejected in every round", "Label them yourself, or set them aside.", ...ADJUDICATE],
  too_few_people: ["with too few people left to label or vote", "Add members or shrink the panels in Settings, and they go on by themselves. Or adjudicate them.", "team", "Team"],
  stalled_labeling: ["begun over a day ago and still short of answers", "Each needs an annotator who has not answered it yet.", "images?state=labeling", "See images"],
  stalled_voting: ["begun over a day ago and still short of votes", "Each needs a reviewer who did not label it.", "images?state=voting", "See images"],
  flagged_gold: ["of the gold set flagged during a check", "Read the note, then reopen the image or mark its gold as right.", "images?suspect=flagged", "See images"],
  unscreened: ["waiting for screening, which is not running", "Start screening again.", "screening", "Screening"],
};

/**
 * @param {import("./types.js").Blocker} blocker
 * @returns {string[]} As in BLOCKERS.
 */
function explained({ cause, count, detail }) {
  if (cause === "no_worker")
    return [
      `${counted(count, "job")} waiting with no worker`,
      "Run platemark serve, or platemark worker if you use Redis.",
    ];
  if (cause === "failed_job") return ["A background job failed", words(detail)];
  if (cause === "failing_checks")
    return [
      `${counted(count, "person is", "people are")} failing their checks on known gold`,
      detail,
      "people",
      "People",
    ];
  if (cause === "learning_paused")
    return [
      `Training is paused after ${counted(count, "round")} without gain`,
      "Add more varied gold, then resume it.",
      "models",
      "Models",
    ];
  const [what, ...rest] = BLOCKERS[detail || cause];
  return [`${counted(count, "image")} ${what}`, ...rest];
}

/** @param {Props} props */
export function Blockers({ base, data: { blockers } }) {
  if (!blockers.length) return html`<p class="notice good">Nothing is blocked.</p>`;
  return html`<${Card} title="Blocked">
    <ul class="blockers">
      ${blockers.map(explained).map(
        ([what, remedy, page, link]) =>
          html`<li>
            <div>
              <strong>${what}</strong>
              <p class="muted prose">${remedy}</p>
            </div>
            ${page && html`<a class="button" href="${base}/${page}">${link}</a>`}
          </li>`,
      )}
    </ul>
  <//>`;
}
