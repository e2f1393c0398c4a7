/** One person's figures over time, and what to tell them. */

import { html } from "../../lib/html.js";
import { t, tc } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Chart } from "../../ui/chart.js";
import { Dialog } from "../../ui/dialog.js";
import { Choice } from "../../ui/forms.js";
import { Empty, Loaded } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";
import { Definitions, UNITS, Value } from "./parts.js";
import { charted, daySeconds, SmallPeriods } from "./periods.js";

/** @typedef {import("./types.js").Person} Person */

/** @type {Record<string, {title: string, ways: string[]}>} A direction of bias, and its opposite. */
const DIRECTIONS = {
  outward: { title: t("Outward bias"), ways: [tc("direction", "out"), tc("direction", "in")] },
  rightward: { title: t("Rightward bias"), ways: [tc("direction", "right"), tc("direction", "left")] },
  downward: { title: t("Downward bias"), ways: [tc("direction", "down"), tc("direction", "up")] },
};

/** @type {Record<string, {title: string, unit: import("./parts.js").Unit}>} */
const TRENDS = {
  miscounted: { title: t("Count errors, %"), unit: UNITS.share },
  distance: { title: t("Distance, px"), unit: UNITS.pixels },
  minutes: { title: t("Minutes an image"), unit: UNITS.minutes },
  checks_passed: { title: t("Checks passed, %"), unit: UNITS.share },
};

/**
 * @param {string} direction
 * @param {number} value
 */
const towards = (direction, value) => DIRECTIONS[direction].ways[value < 0 ? 1 : 0];

/** @param {string} direction */
const leaning = (direction) => (/** @type {number} */ value) =>
  `${UNITS.pixels(Math.abs(value))}${Math.abs(value) < 0.05 ? "" : ` ${towards(direction, value)}`}`;

/**
 * The largest of a person's leans, or the one named.
 * @param {{bias: import("./types.js").Measures, direction?: string}} props
 */
export function Bias({ bias, direction }) {
  const size = (/** @type {string} */ key) => Math.abs(bias[key].value ?? 0);
  const shown =
    direction ?? Object.keys(bias).reduce((best, key) => (size(key) > size(best) + 0.05 ? key : best));
  return html`<${Value} figure=${bias[shown]} unit=${leaning(shown)} />`;
}

/**
 * What a coach would say, a sentence for each concern.
 * @param {Person} person
 */
export function advice({ work, concerns, standing }) {
  /** @param {import("./types.js").Figure} figure */
  const share = ({ value }) => ({ share: UNITS.share(value ?? 0) });
  /** @type {Record<string, string>} */
  const said = {
    miscounts: t("Miscounts {share} of images, clearly more than the others.", share(work.miscounted)),
    leaves_prelabels: t(
      "Leaves {share} of wrong pre-labels untouched, clearly more than the others.",
      share(work.prelabels_left),
    ),
    failing: t("Passes too few checks on known gold."),
    drifting: t("Used to pass checks on known gold, but has not in the last two weeks."),
  };
  for (const [direction, { value }] of Object.entries(work.bias))
    said[direction] = t("Steadily marks {length} further {way} than the others.", {
      length: UNITS.pixels(Math.abs(value ?? 0)),
      way: towards(direction, value ?? 0),
    });
  return [...concerns, standing].flatMap((key) => said[key] ?? []);
}

/** @param {{slug: string, person: Person, search: string, onClose: () => void}} props */
export function PersonDialog({ slug, person, search, onClose }) {
  const [shown, setShown] = useState("miscounted");
  const trend = useResource(`projects/${slug}/people/${person.id}/trend/${search}`);
  const images = `/p/${slug}/images?annotator=${person.id}`;
  const { title, unit } = TRENDS[shown];

  /** @param {{start: string, work: import("./types.js").Measures}[]} periods */
  function chart(periods) {
    const figures = periods.map(({ work }) => work[shown]);
    const values = figures.map((figure) => charted(figure, unit));
    if (values.every((value) => value === null)) return html`<${Empty} title=${t("Nothing to chart yet")} />`;
    const days = periods.map(({ start }) => start);
    return html`<${Chart}
        label=${t("{figure} over time", { figure: title })}
        x=${days.map(daySeconds)}
        xLabel=${t("From")}
        series=${[{ label: title, values }]}
        time
      />
      <${SmallPeriods} days=${days} series=${[{ label: title, figures }]} />`;
  }
  const leans = Object.keys(DIRECTIONS).map((direction) => [
    DIRECTIONS[direction].title,
    html`<${Bias} bias=${person.work.bias} direction=${direction} />`,
  ]);
  return html`<${Dialog} title=${person.username} onClose=${onClose} wide>
    ${advice(person).length > 0 && html`<p class="notice warn">${advice(person).join(" ")}</p>`}
    <${Choice}
      label=${t("Figure")}
      options=${Object.fromEntries(Object.entries(TRENDS).map(([key, { title }]) => [key, title]))}
      value=${shown}
      onChange=${setShown}
    />
    <${Loaded} resource=${trend}>${chart}<//>
    <${Definitions} terms=${Object.fromEntries(leans)} />
    <div class="row">
      <a class="button primary" href="${images}&mistakes=true">${t("Images with their mistakes")}</a>
      <a class="button" href=${images}>${t("All their images")}</a>
      <button onClick=${onClose}>${t("Close")}</button>
    </div>
  <//>`;
}
