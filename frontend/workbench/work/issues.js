/** Places that deserve a look, and going from one to the next. */

import { range } from "../geometry/series.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";
import { drawPin } from "../viewer/ink.js";
import { ACTIONS } from "./actions.js";
import { Key } from "./controls.js";

/**
 * @typedef {object} Issue
 * @property {string} text
 * @property {number[]} at A point or a rectangle.
 * @property {string} [where]
 * @property {boolean} [settled] Only a disagreement has this. Any other issue can be dismissed.
 *
 * @typedef {ReturnType<typeof useIssues>} Issues
 */

/**
 * Names go by place, since mending one warning renumbers the rest.
 * @param {Issue[]} issues
 */
function namesOf(issues) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return issues.map(({ at, text }) => {
    const name = `${at} ${text}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `${name} ${seen.get(name)}`;
  });
}

/**
 * @param {import("../viewer/viewer.js").Viewer} viewer
 * @param {Issue[]} found
 */
export function useIssues(viewer, found) {
  // The chosen issue comes last, after those that were before it. They keep the place when it is mended.
  const [trail, setTrail] = useState(/** @type {string[]} */ ([]));
  const [dismissed, setDismissed] = useState(/** @type {string[]} */ ([]));
  const names = namesOf(found);
  const all = found.map((issue, n) => ({
    ...issue,
    isDismissible: issue.settled === undefined,
    settled: issue.settled ?? dismissed.includes(names[n]),
  }));
  const index = names.indexOf(trail.at(-1) ?? "");

  /** @param {number} n */
  function go(n) {
    setTrail(names.slice(0, n + 1));
    viewer.goTo(all[n].at);
  }

  /** @param {1 | -1} way */
  function step(way) {
    const place = index >= 0 ? index : names.findLastIndex((name) => trail.includes(name)) + 0.5;
    const stops = range(0, all.length).filter((n) => !dismissed.includes(names[n]));
    if (way < 0) stops.reverse();
    if (stops.length) go(stops.find((n) => way * (n - place) > 0) ?? stops[0]);
  }

  /** @param {number} n */
  function toggleDismissed(n) {
    if (!all[n]?.isDismissible) return;
    setDismissed(all[n].settled ? dismissed.filter((name) => name !== names[n]) : [...dismissed, names[n]]);
  }

  return {
    all,
    index,
    go,
    toggleDismissed,
    commands: {
      nextIssue: () => step(1),
      previousIssue: () => step(-1),
      dismissIssue: () => toggleDismissed(index),
    },
    /** @type {import("../viewer/pane.js").Draw} */
    draw(context, camera) {
      all.forEach(({ at, text, settled, isDismissible }, n) => {
        if (settled && (isDismissible || n !== index)) return;
        drawPin(context, camera.toScreen(at), n === index ? text : "", n === index ? 22 : 14);
      });
    },
  };
}

/** @param {{title: string, issues: Issues, none: string}} props */
export function IssueList({ title, issues: { all, index, go, toggleDismissed }, none }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => list.current?.children[index]?.scrollIntoView({ block: "nearest" }), [index]);
  const open = all.filter((issue) => !issue.settled).length;
  const current = all[index];
  return html`<section>
    <h2>
      ${title}
      <span>${all.length ? html`${t("{count} to see", { count: open })} <${Key} of="J" />` : none}</span>
    </h2>
    <div class="issues" ref=${list}>
      ${all
        .slice(0, Math.max(50, index + 10))
        .map(
          ({ text, where, settled }, n) =>
            html`<button
              class="quiet ${settled ? "settled" : ""}"
              aria-pressed=${n === index}
              onClick=${() => go(n)}
            >
              <span class="truncate">${text}</span>${where && html`<small>${where}</small>`}${settled &&
              html`<span class="visually-hidden">${t(", settled")}</span>`}
            </button>`,
        )}
    </div>
    ${current?.isDismissible &&
    html`<div class="chips">
      <button onClick=${() => toggleDismissed(index)}>
        ${current.settled ? t("Bring this warning back") : t("Dismiss this warning")}
        <${Key} of=${ACTIONS.dismissIssue.keys[0]} />
      </button>
    </div>`}
  </section>`;
}
