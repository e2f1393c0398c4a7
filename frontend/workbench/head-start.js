/**
 * A page that loads on a queue asks for its first image at once. The server then unpacks and sends that while the
 * rest of the app is still arriving.
 */

import { api } from "../lib/api.js";

/**
 * @typedef {import("../lib/types.js").Schemas["NextTask"]} Next
 * @typedef {Next & {picture?: Promise<import("./viewer/pixels.js").Picture>}} HeadStart
 */

// A task fetched longer ago than this is asked for again: its lease, or its draft, may have moved on.
export const FRESH_MS = 45_000;

/** @type {(slug: string, task: string, holding: number[]) => Promise<Next>} */
export const askForTask = (slug, task, holding) => api.post(`projects/${slug}/next/`, { task, holding });

/** @type {(slug: string, task: string) => Promise<HeadStart>} */
async function begin(slug, task) {
  const [next, { fetchPicture }] = await Promise.all([
    askForTask(slug, task, []),
    import("./viewer/pixels.js"),
  ]);
  const picture = next.task ? fetchPicture(next.task.image) : undefined;
  // The queue shows the failure, if it comes for this picture.
  picture?.catch(() => {});
  return { ...next, picture };
}

const [, openedSlug, openedTask] =
  location.pathname.match(/^\/p\/([\w-]+)\/(label|vote|adjudicate)\/?$/) ?? [];
let begun = openedSlug ? begin(openedSlug, openedTask) : undefined;
begun?.catch(() => {});

/**
 * What was asked for as the page loaded, given once. After a refusal, the queue asks for itself.
 * @type {(slug: string, task: string) => Promise<HeadStart | undefined>}
 */
export async function takeHeadStart(slug, task) {
  const asked = slug === openedSlug && task === openedTask ? begun : undefined;
  begun = undefined;
  const start = await asked?.catch(() => undefined);
  return start && (start.lost.length || performance.now() < FRESH_MS) ? start : undefined;
}
