/** What an admin can do to one image, or to many. */

import { api } from "../../lib/api.js";
import { counted, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useAction } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { JobProgress, useJob } from "../../ui/job.js";
import { ErrorNotice } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("./types.js").Image} Image */

/** @param {Image} image */
const isWaiting = ({ state }) => state === "pool" || state === "screening";

/** @type {Record<string, {title: string, done: string, suits: (image: Image) => boolean, effect: string, needsReason?: boolean}>} */
const ACTIONS = {
  prioritise: {
    title: "Prioritise",
    done: "moved to the front of the queue",
    suits: (image) => isWaiting(image) && !image.priority,
    effect: "Images that wait in the pool are labeled before the rest.",
  },
  deprioritise: {
    title: "Remove priority",
    done: "back in the usual order",
    suits: (image) => isWaiting(image) && image.priority > 0,
    effect: "Prioritised images go back to their usual place in the queue.",
  },
  confirm: {
    title: "Gold is right",
    done: "taken off the suspect list",
    suits: (image) => image.suspicion !== null,
    effect: "Suspect gold leaves the list. Its label stays as it is.",
  },
  reopen: {
    title: "Reopen",
    done: "reopened",
    suits: ({ state }) => state === "gold",
    effect:
      "Gold is labeled again from nothing. The old label leaves the gold set, but stays in the history and in past releases.",
    needsReason: true,
  },
  set_aside: {
    title: "Set aside",
    done: "set aside",
    suits: ({ state }) => state !== "set_aside",
    effect: "Nothing is deleted, and you can restore an image later. A round under way is cancelled.",
    needsReason: true,
  },
  restore: {
    title: "Restore",
    done: "restored",
    suits: ({ state }) => state === "set_aside",
    effect: "Images that were set aside return to the pool, or to gold if they had a label.",
  },
};

/**
 * @typedef {object} Target
 * @property {number[]} ids
 * @property {Image[]} images Those of them that are on show.
 */

/**
 * The buttons that suit a target, and the dialog, progress or error that goes with them.
 * @param {string} slug
 * @param {Target} target
 * @param {() => void} onChanged
 */
export function useActions(slug, { ids, images }, onChanged) {
  const count = ids.length;
  const [asking, setAsking] = useState("");
  const [running, setRunning] = useState(
    /** @type {{id: number, action: string, count: number} | null} */ (null),
  );
  const job = useJob(
    running?.id,
    (job) => running && report(running.action, job.result?.changed ?? 0, running.count),
  );

  /**
   * @param {string} action
   * @param {number} changed
   * @param {number} asked
   */
  function report(action, changed, asked) {
    const passed = asked > changed ? ` ${number(asked - changed)} left unchanged.` : "";
    toast(`${counted(changed, "image")} ${ACTIONS[action].done}.${passed}`, changed ? "good" : "warn");
    onChanged();
  }

  /** @param {string} action */
  async function send(action, reason = "") {
    const reply = await api.post(`projects/${slug}/samples/actions/`, { action, reason, ids });
    setAsking("");
    if ("changed" in reply) report(action, reply.changed, count);
    else setRunning({ id: reply.id, action, count });
  }
  const atOnce = useAction(send);

  const isBeyondPage = count > images.length;
  const buttons = Object.entries(ACTIONS)
    .filter(([, { suits }]) => isBeyondPage || images.some(suits))
    .map(
      ([action, { title, needsReason }]) =>
        html`<button
          disabled=${atOnce.busy}
          onClick=${() => (needsReason || isBeyondPage ? setAsking(action) : atOnce.run(action))}
        >
          ${title}
        </button>`,
    );
  const asked = ACTIONS[asking];
  const status = html`<${ErrorNotice} error=${atOnce.error} />
    <${JobProgress} job=${job} label=${running && ACTIONS[running.action].title} />
    ${asked &&
    html`<${Dialog} title="${asked.title}: ${counted(count, "image")}" onClose=${() => setAsking("")}>
      <${Form}
        submit=${asked.title}
        onSubmit=${(/** @type {{reason?: string}} */ { reason }) => send(asking, reason)}
        onCancel=${() => setAsking("")}
      >
        <p class="muted">${asked.effect}</p>
        ${asked.needsReason &&
        html`<${Field} label="Reason" hint="Kept in the history." name="reason" maxlength="500" required />`}
      <//>
    <//>`}`;
  return { buttons, status };
}
