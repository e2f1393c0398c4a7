/**
 * The copies of drafts that this browser keeps until the server has them.
 *
 * @typedef {import("../work/types.js").Work} Work
 * @typedef {import("../work/types.js").Task} Task
 */

import { api } from "../../lib/api.js";

const PREFIX = "platemark.draft.1.";
const KEPT_MS = 30 * 24 * 3600 * 1000;

const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

/** @type {(key: string) => [version: number, unconfirmed: Work | null, unsent: Work | null, time: number]} */
const read = (key) => JSON.parse(localStorage.getItem(key) ?? "[]");

// A copy stays behind when its image is never opened again, and the browser's storage is small.
for (const key of keys()) if (Date.now() - read(key)[3] > KEPT_MS) localStorage.removeItem(key);

/**
 * Seat numbers repeat between installations that are served at one address.
 * @param {Task} task
 */
export const keyOf = ({ id, image }) => `${PREFIX}${id}.${image.id}.${image.name}`;

/**
 * Work that never reached the server, on seats that can no longer take it.
 * @param {number} [inHand] A seat that is known to be open.
 * @returns {Promise<import("../work/queue.js").Lost[]>}
 */
export async function strandedDrafts(inHand) {
  const stranded = [];
  for (const key of keys()) {
    const id = parseInt(key.slice(PREFIX.length));
    // Someone else who uses this browser may have left it. Then the server knows no such seat.
    const task = id !== inHand && (await api.get(`seats/${id}/`).catch(() => null));
    const [, unconfirmed, unsent] = read(key);
    const draft = unsent ?? unconfirmed;
    if (draft && task && keyOf(task) === key && task.status === "closed") {
      stranded.push({ id, name: task.image.name, draft, forget: () => localStorage.removeItem(key) });
    }
  }
  return stranded;
}
