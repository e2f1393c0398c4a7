/** The page around a task's screen: takes work from the queue, and shows the states between images. */

import { api } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useAction } from "../../lib/resource.js";
import { useStore } from "../../lib/store.js";
import { Empty, ErrorNotice, useTitle } from "../../ui/layout.js";
import { useEffect, useLayoutEffect, useMemo, useState } from "../../vendor/hooks.js";
import { TopBar } from "./bars.js";
import { LostWork } from "./dialogs.js";
import { Queue } from "./queue.js";
import { accessLostText, isAccessLost } from "./seat.js";

const PREVIEW_AFTER_MS = 1000;

/** @param {import("../../lib/types.js").PageProps & {kind: string, title: string, nothing: string, Screen: any}} props */
export function QueuePage({ project, reloadProject, kind, title, nothing, Screen }) {
  const queue = useMemo(() => new Queue(project.slug, kind), []);
  useTitle(title);
  useStore(queue);
  useLayoutEffect(() => {
    queue.open();
    return () => queue.close();
  }, []);

  const { state, seat, picture, done } = queue;
  const [lost] = queue.lost;
  return html`${state === "ready"
    ? html`<${Screen} key=${seat} ...${{ project, reloadProject, seat, picture, title, done }} />`
    : html`<${Interlude} ...${{ project, queue, title, nothing }} />`}
  ${lost &&
  html`<${LostWork}
    title="An unfinished image is no longer yours"
    name=${lost.name}
    work=${lost.draft}
    onNext=${() => queue.acknowledgeLoss()}
  >
    ${`While you were away, ${lost.name} was taken over or settled by others. Your draft was not used.`}
  <//>`}`;
}

/** @param {{project: import("../../lib/types.js").Project, queue: Queue, title: string, nothing: string}} props */
function Interlude({ project, queue, title, nothing }) {
  const { state, seat, done } = queue;
  const states = {
    loading: html`<${Loading} image=${seat?.task.image} />`,
    preparing: html`<${Empty} title="Images are being prepared"
      >The first one opens here as soon as it is ready.<//
    >`,
    failed: html`<${Failure} queue=${queue} />`,
    empty: html`<${Empty} title=${nothing}>
      <p>${done > 0 && `You finished ${counted(done, "image")}. `}New work opens here by itself.</p>
      <a class="button" href="/p/${project.slug}">Back to the queues</a>
    <//>`,
  };
  return html`<div class="workbench" data-state=${state}>
    <${TopBar} project=${project} title=${title} done=${done} />
    <main class="interlude">${states[/** @type {keyof states} */ (state)]}</main>
  </div>`;
}

/**
 * On a slow network, a small preview comes long before the exact pixels.
 * @param {{image?: {id: number}}} props
 */
function Loading({ image }) {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), PREVIEW_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  return html`${isSlow && image && html`<img src="/api/samples/${image.id}/preview/" alt="" />`}
    <p class="muted late" role="status">Loading the image…</p>`;
}

/** @param {{queue: Queue}} props */
function Failure({ queue }) {
  const task = queue.seat?.task;
  const isAdmins = queue.kind === "adjudicate";
  const pass = useAction(async () => {
    const note = `The image did not open. ${queue.error?.message}`;
    if (isAdmins) await api.post(`seats/${task?.id}/ruling/`, { action: "set_aside", note });
    else await api.post(`seats/${task?.id}/flag/`, { note });
    await queue.advance();
  });
  if (isAccessLost(queue.error) && !task) {
    return html`<${Empty} title=${accessLostText(/** @type {any} */ (queue.error))}>
      <a class="button" href="/">Go to your projects</a>
    <//>`;
  }
  return html`<${Empty} title=${task ? `${task.image.name} did not open` : "No work could be fetched"}>
    <${ErrorNotice} error=${pass.error ?? queue.error} />
    <div class="row">
      <button class="primary" onClick=${() => queue.advance()}>Try again</button>
      ${task &&
      html`<button onClick=${pass.run}>${isAdmins ? "Set it aside" : "Pass it to an admin"}</button>`}
    </div>
  <//>`;
}
