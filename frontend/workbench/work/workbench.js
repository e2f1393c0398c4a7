/** What labeling, voting and adjudication share: the frame, the view's commands, skipping and flagging. */

import { cheapest, clamp, clipped, DIRECTIONS, distance, sizeOf } from "../geometry/plane.js";
import { range } from "../geometry/series.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useStore } from "../../lib/store.js";
import { toolFor } from "../tools/tools.js";
import { ErrorNotice } from "../../ui/layout.js";
import { useLayoutEffect, useState } from "../../vendor/hooks.js";
import { drawPin } from "../viewer/ink.js";
import { Pane } from "../viewer/pane.js";
import { panning } from "../viewer/pointer.js";
import { preferences } from "../viewer/preferences.js";
import { useKeys } from "./actions.js";
import { StatusBar, Toolbar, TopBar } from "./bars.js";
import { ActionButton } from "./controls.js";
import { FlagForm, KeySheet, LostWork, Question } from "./dialogs.js";
import { guidelines } from "./guidelines.js";

/**
 * @typedef {import("../../lib/html.js").Children} Children
 * @typedef {import("../viewer/viewer.js").Viewer} Viewer
 * @typedef {import("./actions.js").Commands} Commands
 */

// The stage's width over its height, on common screens.
const STAGE_SHAPE = 1.5;
// What an empty place among the panes is worth in size.
const GAP_PRICE = 0.85;
// A shorter drag is a click made in a hurry.
const SLIP_PX = 20;
const ZOOM_STEP = Math.SQRT2;
const [TONE_STEP, GAMMA_STEP] = [0.08, 2 ** 0.125];

/**
 * @param {object} props
 * @param {import("./types.js").ScreenProps} props.screen
 * @param {Viewer} props.viewer
 * @param {Commands} props.commands
 * @param {{label: string, layer: import("../viewer/pane.js").Layer, heading?: Children}[]} props.panes
 * @param {Children} props.hint
 * @param {Children} [props.status]
 * @param {Children} props.children The side panel.
 * @param {Children} props.answer The buttons at its foot.
 * @param {() => object} [props.work] Offered as a file if the seat is lost.
 */
export function Workbench({ screen, viewer, commands: own, panes, hint, status, children, answer, work }) {
  const { project, seat } = screen;
  const [dialog, setDialog] = useState("");
  const close = () => setDialog("");
  useStore(seat);
  useLayoutEffect(() => seat.startClock(), []);
  useLayoutEffect(() => guidelines.offerChange(project), []);

  /** @type {Commands} */
  const commands = {
    ...viewCommands(viewer),
    stretch: toolFor(project).stretches ? () => viewer.cycleStretch() : undefined,
    help: () => setDialog("help"),
    guidelines() {
      screen.reloadProject();
      guidelines.toggle();
    },
    back: screen.back || undefined,
    skip: () => (seat.hasWork ? setDialog("skip") : seat.finish("skip")),
    flag: () => seat.set({ flag: { at: viewer.pointer && clipped(viewer.pointer, viewer.frame) } }),
    ...own,
  };
  useKeys(seat.busy ? {} : commands);

  return html`<div
    class="workbench"
    data-state="ready"
    data-image=${seat.task.image.id}
    onMouseDown=${keepFocusOnImage}
  >
    <${TopBar} ...${screen} name=${seat.task.image.name}>
      <span class="muted late" role="status" hidden=${!seat.busy}>${t("Sending…")}</span>
      ${status}
      <${ActionButton} class="quiet" commands=${commands} action="back" />
      <${ActionButton}
        class=${project.guidelines_unseen ? "primary" : "quiet"}
        commands=${commands}
        action="guidelines"
        >${project.guidelines_unseen ? t("New guidelines") : t("Guidelines")}<//
      >
      <${ActionButton} class="quiet" commands=${commands} action="help" />
    <//>
    <${Toolbar} viewer=${viewer} commands=${commands} />
    <main class="stage" style=${{ "--columns": columnsFor(panes.length, viewer.home) }}>
      ${panes.map(
        ({ label, layer, heading }, n) =>
          html`<div class="bay">
            ${heading}
            <${Pane}
              viewer=${viewer}
              label=${label}
              layer=${seat.flag ? pinning(layer, viewer, seat) : layer}
              hasMinimap=${n === panes.length - 1}
            />
          </div>`,
      )}
    </main>
    <aside class="panel" aria-label=${t("Your answer")} tabindex="-1">
      <div class="sections">${children}</div>
      <div class="answer">
        ${seat.isReopened &&
        html`<p class="notice">
          ${t("You are back at your last answer. If you skip, it stands as it was.")}
        </p>`}
        <${ErrorNotice} error=${seat.error} />
        ${seat.flag
          ? html`<${FlagForm} seat=${seat} />`
          : html`${answer}
              <div class="pair">
                <${ActionButton} commands=${commands} action="skip" />
                <${ActionButton} commands=${commands} action="flag" />
                <${ActionButton} commands=${commands} action="resume" />
              </div>`}
      </div>
    </aside>
    <${StatusBar} viewer=${viewer}>${hint}<//>
    ${dialog === "help" &&
    html`<${KeySheet}
      commands=${commands}
      gestures=${own.add && toolFor(project).gestures}
      onClose=${close}
    />`}
    ${dialog === "skip" &&
    html`<${Question}
      title=${t("Skip this image?")}
      confirm=${t("Skip")}
      onConfirm=${() => seat.finish("skip")}
      onClose=${close}
      >${seat.isReopened ? t("Your changes will not be used.") : t("Your marks on it will not be used.")}<//
    >`}
    ${seat.lost &&
    !seat.isOver &&
    html`<${LostWork}
      title=${t("This image is no longer yours")}
      name=${seat.task.image.name}
      work=${seat.hasWork && work?.()}
      onNext=${() => seat.end(false)}
      >${seat.lost}<//
    >`}
  </div>`;
}

/**
 * The number of panes in a row that shows the zone largest.
 * @param {number} panes
 * @param {number[]} zone
 */
function columnsFor(panes, zone) {
  const [width, height] = sizeOf(zone);
  return cheapest(range(1, panes + 1), (columns) => {
    const zoom = Math.min(STAGE_SHAPE / columns / width, 1 / Math.ceil(panes / columns) / height);
    return -zoom * (panes % columns ? GAP_PRICE : 1);
  });
}

/**
 * A button that took the focus from a click would also take the next Enter and Space.
 * @param {MouseEvent} event
 */
function keepFocusOnImage(event) {
  if (
    event.target instanceof Element &&
    event.target.closest("button") &&
    !event.target.closest("form, dialog")
  ) {
    event.preventDefault();
  }
}

/**
 * While a flag is being written, a click pins it.
 * @param {import("../viewer/pane.js").Layer} layer
 * @param {Viewer} viewer
 * @param {import("./seat.js").Seat} seat
 * @returns {import("../viewer/pane.js").Layer}
 */
const pinning = (layer, viewer, seat) => ({
  cursor: () => "crosshair",
  press(start) {
    const pin = () => seat.set({ flag: seat.flag && { at: clipped(start.at, viewer.frame) } });
    return {
      ...panning(viewer, start),
      click: pin,
      drop: ({ screen }) => distance(screen, start.screen) < SLIP_PX && pin(),
    };
  },
  draw(context, camera) {
    layer.draw(context, camera);
    if (seat.flag?.at) drawPin(context, camera.toScreen(seat.flag.at), t("Flag"));
  },
});

/** @type {(viewer: Viewer) => Commands} */
const viewCommands = (viewer) => ({
  fitZone: () => viewer.fit(viewer.home),
  fitImage: () => viewer.fit(viewer.frame),
  zoomIn: () => viewer.zoomBy(ZOOM_STEP),
  zoomOut: () => viewer.zoomBy(1 / ZOOM_STEP),
  pan: DIRECTIONS.map((direction) => () => viewer.step(direction)),

  hideMarks: () => viewer.set({ marksHidden: !viewer.marksHidden }),
  guides: () => preferences.toggle("guides"),
  loupe: () => preferences.toggle("loupe"),
  minimap: () => preferences.toggle("minimap"),
  fitWindow: () => viewer.fitWindow(),
  localContrast: () => preferences.toggle("localContrast"),
  invert: () => preferences.toggle("inverted"),
  brightness: [-1, 1].map((way) => () => viewer.adjustWindow(way * TONE_STEP, 0)),
  contrast: [-1, 1].map((way) => () => viewer.adjustWindow(0, way * 2 * TONE_STEP)),
  gamma: [-1, 1].map(
    (way) => () => preferences.choose({ gamma: clamp(preferences.gamma * GAMMA_STEP ** way, 0.25, 4) }),
  ),
  resetTone: () => viewer.resetTone(),
});
