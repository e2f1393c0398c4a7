/** The overview's first half: where the images are, how fast they move, and what holds them up. */

import { number, percent } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { Card, Figure } from "../../ui/layout.js";
import { STATES, UNITS, Value } from "./parts.js";

/** @typedef {{base: string, data: import("./types.js").Overview}} Props */

/** @type {Record<string, string>} */
const STAGE_NOTES = {
  screening: t("Being checked"),
  pool: t("Waiting their turn"),
  labeling: t("With annotators"),
  voting: t("With reviewers"),
  adjudication: t("With an admin"),
  gold: t("Finished"),
  set_aside: t("Out of the work"),
};

/** @param {Props} props */
export function Flow({ base, data: { stages, pace, overall } }) {
  const total = stages.gold + pace.remaining;
  const done = tn("{gold} of {count} image is gold", "{gold} of {count} images are gold", total, {
    gold: number(stages.gold),
  });
  /** @param {string} state */
  const stage = (state) =>
    html`<a class="flow-step ${state}" href="${base}/images?state=${state}">
      <span>${STATES[state]}</span><strong>${number(stages[state])}</strong>
      <span class="muted small">${STAGE_NOTES[state]}</span>
    </a>`;
  const share = percent(total && Math.floor((100 * stages.gold) / total) / 100);
  return html`<${Card} title=${t("Pipeline")} lead=${t("{done} ({share}).", { done, share })}>
    <progress class="to-gold" aria-label=${done} max=${total || 1} value=${stages.gold} />
    <nav class="flow" aria-label=${t("Stages")}>${Object.keys(STATES).map(stage)}</nav>
    <div class="pace">
      <${Figure}
        label=${t("Gold a day")}
        value=${html`<${Value}
          figure=${pace.gold_a_day}
          unit=${(/** @type {number} */ n) => number(n, n < 10 ? 1 : 0)}
        />`}
        note=${t("Over the last week. {count} today.", { count: number(pace.gold_today) })}
      />
      <${Figure}
        label=${t("Time to finish")}
        value=${timeLeft(pace)}
        note=${pace.remaining
          ? tn("{count} image to go, at that pace.", "{count} images to go, at that pace.", pace.remaining)
          : t("Nothing is waiting.")}
      />
      <${Figure}
        label=${t("Expert hours to finish")}
        value=${number(pace.expert_hours_left, (pace.expert_hours_left ?? 0) < 10 ? 1 : 0)}
        note=${t("At the last week's effort for each.")}
      />
      <${Figure}
        label=${t("Expert time a gold image")}
        value=${html`<${Value} figure=${overall.minutes_per_gold} unit=${UNITS.minutes} />`}
        note=${t("Every answer, vote, ruling and check.")}
      />
    </div>
  <//>`;
}

/** @param {import("./types.js").Overview["pace"]} pace */
function timeLeft({ remaining, days_left, gold_a_day }) {
  if (!remaining) return t("Done");
  if (days_left === null) return "–";
  const text = days_left < 1 ? t("Under a day") : tn("{count} day", "{count} days", Math.ceil(days_left));
  return gold_a_day.is_small ? html`<span class="few">${text} <small>${t("rough")}</small></span>` : text;
}

const ADJUDICATE = { page: "adjudicate", link: t("Adjudicate") };

/**
 * By cause or impasse: what is wrong, what would unblock it, and the page for that with its link's words.
 * @type {Record<string, {what: (count: number) => string, remedy?: string, page?: string, link?: string}>}
 */
const BLOCKERS = {
  flagged: {
    what: (n) => tn("{count} image flagged for an admin", "{count} images flagged for an admin", n),
    remedy: t("Read the note and rule on it."),
    ...ADJUDICATE,
  },
  disagreement: {
    what: (n) =>
      tn(
        "{count} image disputed, with no voters in the policy",
        "{count} images disputed, with no voters in the policy",
        n,
      ),
    remedy: t("An admin decides between the answers."),
    ...ADJUDICATE,
  },
  depth_limit: {
    what: (n) =>
      tn("{count} image on which every vote was split", "{count} images on which every vote was split", n),
    remedy: t("An admin decides between the answers."),
    ...ADJUDICATE,
  },
  round_limit: {
    what: (n) => tn("{count} image rejected in every round", "{count} images rejected in every round", n),
    remedy: t("Label them yourself, or set them aside."),
    ...ADJUDICATE,
  },
  too_few_people: {
    what: (n) =>
      tn(
        "{count} image with too few people left to label or vote",
        "{count} images with too few people left to label or vote",
        n,
      ),
    remedy: t(
      "Add members or shrink the panels in Settings, and they go on by themselves. Or adjudicate them.",
    ),
    page: "team",
    link: t("Team"),
  },
  stalled_labeling: {
    what: (n) =>
      tn(
        "{count} image begun over a day ago and still short of answers",
        "{count} images begun over a day ago and still short of answers",
        n,
      ),
    remedy: t("Each needs an annotator who has not answered it yet."),
    page: "images?state=labeling",
    link: t("See images"),
  },
  stalled_voting: {
    what: (n) =>
      tn(
        "{count} image begun over a day ago and still short of votes",
        "{count} images begun over a day ago and still short of votes",
        n,
      ),
    remedy: t("Each needs a reviewer who did not label it."),
    page: "images?state=voting",
    link: t("See images"),
  },
  flagged_gold: {
    what: (n) => tn("{count} image of the gold set flagged", "{count} images of the gold set flagged", n),
    remedy: t("Read the note, then edit the gold or mark it as right."),
    page: "images?suspect=flagged",
    link: t("See images"),
  },
  unscreened: {
    what: (n) =>
      tn(
        "{count} image waiting for screening, which is not running",
        "{count} images waiting for screening, which is not running",
        n,
      ),
    remedy: t("Start screening again."),
    page: "screening",
    link: t("Screening"),
  },
  no_worker: {
    what: (n) => tn("{count} job waiting with no worker", "{count} jobs waiting with no worker", n),
    remedy: t("Run platemark serve, or platemark worker if you use Redis."),
  },
  failed_job: {
    what: () => t("A background job failed"),
  },
  failing_checks: {
    what: (n) =>
      tn(
        "{count} person is failing their checks on known gold",
        "{count} people are failing their checks on known gold",
        n,
      ),
    page: "people",
    link: t("People"),
  },
  learning_paused: {
    what: (n) =>
      tn(
        "Training is paused after {count} run without gain",
        "Training is paused after {count} runs without gain",
        n,
      ),
    remedy: t("Add more varied gold, then resume it."),
    page: "models",
    link: t("Models"),
  },
};

/** @param {import("./types.js").Blocker} blocker */
function explained({ cause, count, detail }) {
  const { what, remedy = detail, page, link } = BLOCKERS[cause === "impasse" ? detail : cause];
  return { what: what(count), remedy, page, link };
}

/** @param {Props} props */
export function Blockers({ base, data: { blockers } }) {
  if (!blockers.length) return html`<p class="notice good">${t("Nothing is blocked.")}</p>`;
  return html`<${Card} title=${t("Blocked")}>
    <ul class="blockers">
      ${blockers.map(explained).map(
        ({ what, remedy, page, link }) =>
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
