/** The page around a task's screen: takes work from the queue, and shows the states between images. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { useStore } from "../../lib/store.js";
import { Dialog } from "../../ui/dialog.js";
import { Empty, ErrorNotice, useTitle } from "../../ui/layout.js";
import { useLayoutEffect, useMemo } from "../../vendor/hooks.js";
import { useKeys } from "./actions.js";
import { ActionButton } from "./controls.js";
import { LostWork } from "./dialogs.js";
import { GuidelinesDrawer } from "./guidelines.js";
import { Interlude, Loading } from "./interlude.js";
import { Queue } from "./queue.js";
import { accessLostText, isAccessLost } from "./seat.js";

/** @typedef {import("../../lib/types.js").Project} Project */

/** @param {import("../../lib/types.js").PageProps & {kind: string, title: string, nothing: string, Screen: any}} props */
export function QueuePage({ project, reloadProject, kind, title, nothing, Screen }) {
  const queue = useMemo(() => Queue.open(project.slug, kind), []);
  useTitle(title);
  useStore(queue);
  useLayoutEffect(() => () => queue.close(), []);

  const { state, seat, picture, done } = queue;
  const [lost] = queue.lost;
  const back = () => queue.back();
  return html`${state === "ready"
      ? html`<${Screen} key=${seat} ...${{ project, reloadProject, seat, picture, title, done, back }} />`
      : html`<${Waiting} ...${{ project, queue, title, nothing }} />`}
    <${GuidelinesDrawer} project=${project} reloadProject=${reloadProject} />
    ${queue.finalAnswer && html`<${FinalAnswer} project=${project} queue=${queue} />`}
    ${lost &&
    html`<${LostWork}
      title=${t("An unfinished image is no longer yours")}
      name=${lost.name}
      work=${lost.draft}
      onNext=${() => queue.acknowledgeLoss()}
    >
      ${t("While you were away, {name} was taken over or settled by others. Your draft was not used.", lost)}
    <//>`}`;
}

/** @param {{project: Project, queue: Queue, title: string, nothing: string}} props */
function Waiting({ project, queue, title, nothing }) {
  const { state, seat, done } = queue;
  const commands = state === "empty" || state === "preparing" ? { back: () => queue.back() } : {};
  useKeys(commands);
  const states = {
    loading: html`<${Loading} image=${seat?.task.image} />`,
    preparing: html`<${Empty} title=${t("Images are being prepared")}>
      ${t("The first one opens here as soon as it is ready.")}
    <//>`,
    failed: html`<${Failure} queue=${queue} />`,
    empty: html`<${Empty} title=${nothing}>
      <p>
        ${done > 0 && tn("You finished {count} image.", "You finished {count} images.", done)}${" "}
        ${t("New work opens here by itself.")}
      </p>
      <a class="button" href="/p/${project.slug}">${t("Back to the queues")}</a>
    <//>`,
  };
  const actions = html`<${ActionButton} class="quiet" commands=${commands} action="back" />`;
  return html`<${Interlude} ...${{ project, title, state, done, actions }}>
    ${states[/** @type {keyof states} */ (state)]}
  <//>`;
}

/** @param {{project: Project, queue: Queue}} props */
function FinalAnswer({ project, queue }) {
  const close = () => queue.set({ finalAnswer: null });
  return html`<${Dialog} title=${t("Your last answer can no longer be changed")} onClose=${close}>
    <p class="muted">${queue.finalAnswer?.reason}</p>
    <div class="row">
      <a class="button" href="/p/${project.slug}/answers/${queue.finalAnswer?.id}"
        >${t("See it, or flag it")}</a
      >
      <button autofocus onClick=${close}>${t("Close")}</button>
    </div>
  <//>`;
}

/** @param {{queue: Queue}} props */
function Failure({ queue }) {
  const task = queue.seat?.task;
  const isAdmins = queue.kind === "adjudicate";
  const pass = useAction(async () => {
    const note = t("The image did not open. {cause}", { cause: queue.error?.message });
    if (isAdmins) await api.post(`seats/${task?.id}/ruling/`, { action: "set_aside", note });
    else await api.post(`seats/${task?.id}/flag/`, { note });
    await queue.advance();
  });
  if (isAccessLost(queue.error) && !task) {
    return html`<${Empty} title=${accessLostText(/** @type {any} */ (queue.error))}>
      <a class="button" href="/">${t("Go to your projects")}</a>
    <//>`;
  }
  return html`<${Empty} title=${task ? t("{name} did not open", task.image) : t("No work could be fetched")}>
    <${ErrorNotice} error=${pass.error ?? queue.error} />
    <div class="row">
      <button class="primary" onClick=${() => queue.advance()}>${t("Try again")}</button>
      ${task &&
      html`<button onClick=${pass.run}>${isAdmins ? t("Set it aside") : t("Pass it to an admin")}</button>`}
    </div>
  <//>`;
}
