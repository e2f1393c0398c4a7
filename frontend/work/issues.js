/** Places that deserve a look, and going from one to the next. */

import { following } from "../geometry/series.js";
import { html } from "../lib/html.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { drawPin } from "../viewer/ink.js";
import { Key } from "./controls.js";

/**
 * @typedef {{text: string, where?: string, at: number[], settled?: boolean}} Issue `at` is a point or a rectangle.
 * @typedef {ReturnType<typeof useIssues>} Issues
 */

/**
 * @param {import("../viewer/viewer.js").Viewer} viewer
 * @param {Issue[]} all
 */
export function useIssues(viewer, all) {
  // By place, since mending one warning renumbers the rest.
  const [chosen, choose] = useState("");
  /** @param {Issue} issue */
  const nameOf = (issue) => `${issue.at} ${issue.text}`;
  const index = all.findIndex((issue) => nameOf(issue) === chosen);
  /** @param {number} n */
  function go(n) {
    choose(nameOf(all[n]));
    viewer.goTo(all[n].at);
  }
  /** @param {number} way */
  const step = (way) => () => all.length && go(following(index, way, all.length));
  return {
    all,
    index,
    go,
    commands: { nextIssue: step(1), previousIssue: step(-1) },
    /** @type {import("../viewer/pane.js").Draw} */
    draw(context, camera) {
      all.forEach(({ at, text, settled }, n) => {
        if (settled && n !== index) return;
        drawPin(context, camera.toScreen(at), n === index ? text : "", n === index ? 22 : 14);
      });
    },
  };
}

/** @param {{title: string, issues: Issues, none: string}} props */
export function IssueList({ title, issues: { all, index, go }, none }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => list.current?.children[index]?.scrollIntoView({ block: "nearest" }), [index]);
  const open = all.filter((issue) => !issue.settled).length;
  return html`<section>
    <h2>${title} <span>${all.length ? html`${open} to see <${Key} of="J" />` : none}</span></h2>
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
              html`<span class="visually-hidden">, settled</span>`}
            </button>`,
        )}
    </div>
  </section>`;
}
