/** The bars around the image. */

import { contains } from "../geometry/plane.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useStore } from "../../lib/store.js";
import { Icon } from "../../ui/icon.js";
import { preferences } from "../viewer/preferences.js";
import { ACTIONS } from "./actions.js";
import { labelOf } from "./keyboard.js";

/**
 * @typedef {import("../../lib/html.js").Children} Children
 * @typedef {import("../viewer/viewer.js").Viewer} Viewer
 */

/** @type {Partial<Record<import("./actions.js").Action, string>>[]} */
const TOOLBAR = [
  { undo: "M7 4L3 8l4 4M3 8h9a4 4 0 0 1 0 8H8", redo: "M13 4l4 4-4 4M17 8H8a4 4 0 0 0 0 8h4" },
  {
    nextMark: "M2 10a3 3 0 1 0 6 0a3 3 0 1 0-6 0M11 10h7M15 7l3 3-3 3",
    findZone: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M10 7v6M7 10h6",
    snap: "M4 3v7a6 6 0 0 0 12 0V3h-4v7a2 2 0 0 1-4 0V3zM4 6.5h4M12 6.5h4",
    overlay: "M3 3h10v10H3zM7 7h10v10H7z",
    hideMarks: "M2 10s3-5 8-5 8 5 8 5-3 5-8 5-8-5-8-5M4 17L16 3",
    guides: "M5 3l3 5-3 4 2 5M12 5l2-2v6M12 12h4l-4 5h4",
  },
  {
    fitZone: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M8 7v6h4V7z",
    fitImage: "M3 3h14v14H3zM3 14l4-5 4 4 2-2 4 4",
    stretch: "M3 8h14M3 12h14M8 4l2-2 2 2M8 16l2 2 2-2",
    loupe: "M3 9a6 6 0 1 0 12 0A6 6 0 1 0 3 9M13.5 13.5L18 18",
    minimap: "M2 4h16v12H2zM11 10h7v6h-7z",
  },
  {
    fitWindow: "M2 17h16M4 17v-4M7 17V7M10 17V3M13 17V9M16 17v-3",
    localContrast: "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0M10 3v14M10 6h5M10 9h7M10 12h6.5M10 15h4",
    invert: "M3 3h14v14H3zM17 3L3 17M17 7L7 17M17 11l-6 6",
    resetTone: "M4 3v4h4M4 7a7 7 0 1 1-1 4",
  },
];

/** @param {{project: import("../../lib/types.js").Project, title: string, done?: number, name?: string, children?: Children}} props */
export const TopBar = ({ project, title, done = 0, name, children }) =>
  html`<header class="top-bar">
    <a class="truncate" href="/p/${project.slug}" title=${t("Back to the queues")}>
      <img src="/static/icon.svg" alt="" width="20" height="20" />${project.name}
    </a>
    <h1>${title}</h1>
    <span class="image-name muted truncate" title=${name}>${name}</span>
    ${done > 0 && html`<span class="badge">${t("{count} done", { count: number(done) })}</span>`} ${children}
  </header>`;

/** @param {{viewer: Viewer, commands: import("./actions.js").Commands}} props */
export function Toolbar({ viewer, commands }) {
  useStore(viewer);
  useStore(preferences);
  const { snap, guides, loupe, minimap, localContrast, inverted: invert, overlaid: overlay } = preferences;
  const stretch = Math.max(...viewer.camera.stretch) > 1;
  /** @type {Record<string, boolean>} */
  const pressed = {
    snap,
    guides,
    loupe,
    minimap,
    localContrast,
    invert,
    overlay,
    stretch,
    hideMarks: viewer.marksHidden,
  };

  /** @param {[string, string]} entry */
  function button([name, path]) {
    const action = /** @type {import("./actions.js").Action} */ (name);
    const [command, { title, keys }] = [commands[action], ACTIONS[action]];
    return (
      typeof command === "function" &&
      html`<button
        class="quiet"
        aria-label=${title}
        data-tip="${title} · ${labelOf(keys[0])}"
        aria-pressed=${pressed[name]}
        onClick=${() => command()}
      >
        <${Icon} path=${path} />
      </button>`
    );
  }
  return html`<nav class="toolbar" aria-label=${t("Tools")}>
    ${TOOLBAR.map((group) => html`<div>${Object.entries(group).map(button)}</div>`)}
  </nav>`;
}

/** @param {{currentTarget: HTMLInputElement}} event */
const setGamma = ({ currentTarget }) => preferences.choose({ gamma: 2 ** currentTarget.valueAsNumber });

/** @param {{currentTarget: HTMLElement}} event The arrow keys go back to the marks. */
const letGo = ({ currentTarget }) => currentTarget.blur();

/** @param {{viewer: Viewer, children: Children}} props */
export function StatusBar({ viewer, children }) {
  useStore(viewer);
  useStore(preferences);
  const { pointer, picture, camera, window } = viewer;
  let probe = "";
  if (pointer && contains([0, 0, picture.width - 0.01, picture.height - 0.01], pointer)) {
    const at = (Math.floor(pointer[1]) * picture.width + Math.floor(pointer[0])) * picture.channels;
    const [x, y] = pointer.map((coordinate) => coordinate.toFixed(1));
    const value = picture.levels[0].data.subarray(at, at + picture.channels).join(" ");
    probe = t("x {x}  y {y}  value {value}", { x, y, value });
  }
  return html`<footer class="status-bar">
    <span class="truncate">${children}</span>
    <span class="probe">${probe}</span>
    <span title=${t("Drag with the right button to change it")}
      >${t("Window {range}", { range: window.map(Math.round).join(" – ") })}</span
    >
    <label
      >${t("Gamma")}<input
        type="range"
        min="-2"
        max="2"
        step="0.125"
        value=${Math.log2(preferences.gamma)}
        onInput=${setGamma}
        onPointerUp=${letGo}
      />
      ${preferences.gamma.toFixed(2)}
    </label>
    <span>${Math.round(camera.zoom * 100)}%</span>
  </footer>`;
}
