/** How much work waits for this person, by task. The sidebar and the page beside it share one request. */

import { html } from "../lib/html.js";
import { useResource } from "../lib/resource.js";
import { useContext } from "../vendor/hooks.js";
import { createContext } from "../vendor/preact.js";

/** @typedef {import("../lib/resource.js").Resource<Record<string, number>>} Waiting */

const POLL_MS = 5000;
const Counts = createContext(/** @type {Waiting} */ ({}));

/** @param {{slug?: string, children: import("../lib/html.js").Children}} props */
export function CountWaiting({ slug, children }) {
  const waiting = useResource(slug ? `projects/${slug}/queues/` : null, { every: POLL_MS });
  return html`<${Counts.Provider} value=${waiting}>${children}<//>`;
}

export const useWaiting = () => useContext(Counts);
