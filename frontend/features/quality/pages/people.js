import { Definitions, SmallSampleNote, UNITS, Value } from "../parts.js";
import { usePeriod } from "../periods.js";
import { advice, Bias, PersonDialog } from "../person.js";
import { number, percent } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { Card, Empty, Loaded, Page } from "../../../ui/layout.js";
import { FigureTable } from "../../../ui/table.js";
import { useState } from "../../../vendor/hooks.js";

/** @typedef {import("../types.js").Person} Person */
/** @typedef {import("../types.js").Work} Work */

// prettier-ignore
const MEANINGS = {
  [t("Time")]: t("Active time on one image."),
  [t("Count errors")]: t("Images on which most of the others found the same number of marks, and this person did not."),
  [t("Distance")]: t("From their marks to the average of the other people's marks on the same objects."),
  [t("Bias")]: t("The steady part of that distance. “Out” is past the others' plate tips, or outside their boxes."),
  [t("Votes won")]: t("Of their answers that were voted on, those that were chosen or that agree with the gold."),
  [t("Wrong pre-labels left")]: t("Of the pre-labels that the others showed to be wrong, those that this person left as they were."),
  [t("By audit")]: t("The same, estimated from how often predictions prove wrong in the blind audit. It also catches what a whole panel missed."),
  [t("Checks passed")]: t("Answers on known gold that agreed with it. Four in five qualifies, after at least five checks. While checks are on, only qualified people refine a confident pre-label alone."),
};

/** @type {Record<string, {title: string, tone: string}>} */
const STANDINGS = {
  qualified: { title: t("Qualified"), tone: "good" },
  qualifying: { title: t("Qualifying"), tone: "muted" },
  failing: { title: t("Failing"), tone: "bad" },
  drifting: { title: t("Drifting"), tone: "warn" },
};

/**
 * @param {import("../types.js").Figure | undefined} figure
 * @param {string} unit
 */
const value = (figure, unit) => html`<${Value} figure=${figure} unit=${UNITS[unit]} />`;

/**
 * @param {Work} work
 * @param {Person} [person] None for the whole team.
 */
const labelingCells = (work, person) => [
  number(work.minutes.cases),
  value(work.minutes, "minutes"),
  value(work.miscounted, "share"),
  value(work.distance, "pixels"),
  person && html`<${Bias} bias=${work.bias} />`,
  value(work.votes_won, "share"),
  value(work.prelabels_left, "share"),
  person && value(person.left_by_audit, "share"),
  html`${value(work.checks_passed, "share")}
  ${person &&
  STANDINGS[person.standing] &&
  html`<span class="note ${STANDINGS[person.standing].tone}">${STANDINGS[person.standing].title}</span>`}`,
];

/** @param {Work} work */
const votingCells = (work) => [
  number(work.votes_upheld.cases),
  value(work.vote_minutes, "seconds"),
  value(work.votes_upheld, "share"),
];

/** @param {import("../../../lib/types.js").PageProps} props */
export default function People({ project }) {
  const { search, control } = usePeriod();
  const resource = useResource(`projects/${project.slug}/people/${search}`, { every: 15000 });
  const [opened, setOpened] = useState(/** @type {Person | null} */ (null));

  /** @param {Person} person */
  const name = (person) =>
    html`<button class="as-link" onClick=${() => setOpened(person)}>${person.username}</button>
      ${!person.role && html`<span class="note">${t("No longer a member")}</span>`}`;

  /** @param {{team: Work, people: Person[]}} data */
  function content({ team, people }) {
    const annotators = people.filter(({ work, role }) => work.minutes.cases || role === "annotator");
    const voters = people.filter(({ work }) => work.votes_upheld.cases);
    const coached = people.filter((person) => advice(person).length);
    if (!team.minutes.cases)
      return html`<${Empty} title=${t("No finished rounds in this period")}
        >${t("An answer is counted once its round has closed.")}<//
      >`;
    return html`${coached.length
        ? html`<${Card} title=${t("Could use coaching")}>
            <ul class="blockers">
              ${coached.map(
                (person) =>
                  html`<li>
                    <div>
                      <strong>${person.username}</strong>
                      <p class="muted">${advice(person).join(" ")}</p>
                    </div>
                    <button
                      aria-label=${t("Details on {name}", { name: person.username })}
                      onClick=${() => setOpened(person)}
                    >
                      ${t("Details")}
                    </button>
                  </li>`,
              )}
            </ul>
          <//>`
        : html`<p class="notice muted">
            ${t("Nobody stands out as needing coaching on the evidence so far.")}
          </p>`}
      <${Card} title=${t("Labeling")} lead=${html`<${Checks} project=${project} />`}>
        <${FigureTable}
          head=${[t("Person"), t("Answers"), ...Object.keys(MEANINGS)]}
          rows=${annotators.map((person) => [name(person), ...labelingCells(person.work, person)])}
          foot=${[t("Everyone"), ...labelingCells(team)]}
        />
        <${SmallSampleNote} />
      <//>
      <div class="columns">
        <${Card} title=${t("What the figures mean")}><${Definitions} terms=${MEANINGS} /><//>
        ${voters.length > 0 &&
        html`<${Card}
          title=${t("Voting")}
          lead=${t("A vote is upheld when the round ends the way that it chose.")}
        >
          <${FigureTable}
            head=${[t("Person"), t("Votes"), t("Time"), t("Upheld")]}
            rows=${voters.map((person) => [person.username, ...votingCells(person.work)])}
            foot=${[t("Everyone"), ...votingCells(team)]}
          />
        <//>`}
      </div>`;
  }
  return html`<${Page}
    title=${t("People")}
    lead=${t("Each person's answers, measured against the other people's.")}
    actions=${control}
  >
    <${Loaded} resource=${resource}>${content}<//>
    ${opened &&
    html`<${PersonDialog}
      slug=${project.slug}
      person=${opened}
      search=${search}
      onClose=${() => setOpened(null)}
    />`}
  <//>`;
}

/** @param {{project: import("../../../lib/types.js").Project}} props */
const Checks = ({ project: { slug, policy } }) =>
  html`${policy.check_share
      ? t("{share} of tasks are known gold, mixed in unannounced.", { share: percent(policy.check_share) })
      : t("No tasks are known gold. Mix some in to qualify newcomers and catch drift.")}${" "}
    <a href="/p/${slug}/settings">${t("Change the share")}</a>`;
