/** What an admin can do to one image, or to many. */

import { api } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { JobProgress, useJob } from "../../ui/job.js";
import { ErrorNotice } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";
import { imageCount } from "./parts.js";

/** @typedef {import("./types.js").Image} Image */

/** @param {Image} image */
const isWaiting = ({ state }) => state === "pool" || state === "screening";

/** @param {Image} image */
const isGold = ({ state }) => state === "gold";

const REASON = { name: "reason", label: t("Reason"), hint: t("Kept in the history."), maxlength: 500 };

/**
 * @typedef {object} Action
 * @property {string} title
 * @property {(count: number) => string} done
 * @property {(image: Image) => boolean} suits
 * @property {string} effect
 * @property {object} [asks] The field that must be filled in first.
 * @property {boolean} [isFinal] No other action takes it back, so it is always confirmed.
 */

/** @type {Record<string, Action>} */
const ACTIONS = {
  prioritise: {
    title: t("Prioritise"),
    done: (n) =>
      tn(
        "{count} image moved to the front of the queue.",
        "{count} images moved to the front of the queue.",
        n,
      ),
    suits: (image) => isWaiting(image) && !image.priority,
    effect: t("Images that wait in the pool are labeled before the rest."),
  },
  deprioritise: {
    title: t("Remove priority"),
    done: (n) => tn("{count} image back in the usual order.", "{count} images back in the usual order.", n),
    suits: (image) => isWaiting(image) && image.priority > 0,
    effect: t("Prioritised images go back to their usual place in the queue."),
  },
  withdraw: {
    title: t("Withdraw pre-labels"),
    done: (n) => tn("{count} imported pre-label withdrawn.", "{count} imported pre-labels withdrawn.", n),
    // Only a model's pre-label has an uncertainty.
    suits: (image) => isWaiting(image) && image.shapes_from === "prediction" && image.uncertainty === null,
    effect: t("Images that nobody has opened lose their imported pre-label, and get the model's instead."),
    isFinal: true,
  },
  confirm: {
    title: t("Gold is right"),
    done: (n) =>
      tn("{count} image taken off the suspect list.", "{count} images taken off the suspect list.", n),
    suits: (image) => image.suspicion !== null,
    effect: t("Suspect gold leaves the list. Its label stays as it is."),
  },
  review: {
    title: t("Send to a panel"),
    done: (n) => tn("{count} image sent to a panel.", "{count} images sent to a panel.", n),
    suits: isGold,
    effect: t(
      "Each expert starts from the gold, and corrects it alone. The image is out of the gold set until they finish.",
    ),
    asks: REASON,
  },
  reopen: {
    title: t("Reopen"),
    done: (n) => tn("{count} image reopened.", "{count} images reopened.", n),
    suits: isGold,
    effect: t(
      "Gold is labeled again from nothing. The old label leaves the gold set, but stays in the history and in past releases.",
    ),
    asks: REASON,
  },
  set_aside: {
    title: t("Set aside"),
    done: (n) => tn("{count} image set aside.", "{count} images set aside.", n),
    suits: ({ state }) => state !== "set_aside",
    effect: t("Nothing is deleted, and you can restore an image later. A round under way is cancelled."),
    asks: REASON,
  },
  restore: {
    title: t("Restore"),
    done: (n) => tn("{count} image restored.", "{count} images restored.", n),
    suits: ({ state }) => state === "set_aside",
    effect: t("Images that were set aside return to the pool, or to gold if they had a label."),
  },
  tag: {
    title: t("Add tags"),
    done: (n) => tn("{count} image tagged.", "{count} images tagged.", n),
    suits: () => true,
    effect: t("A tag with a key, such as lot=A12, replaces any other value of that key."),
    asks: { name: "tags", label: t("Tags"), hint: t("Separate them with commas."), maxlength: 2000 },
  },
  untag: {
    title: t("Remove tags"),
    done: (n) => tn("Tags removed from {count} image.", "Tags removed from {count} images.", n),
    suits: () => true,
    effect: t("To remove a key whatever its value, end it with the equals sign: lot="),
    asks: { name: "tags", label: t("Tags"), hint: t("Separate them with commas."), maxlength: 2000 },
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
    const passed =
      asked > changed ? ` ${t("{count} left unchanged.", { count: number(asked - changed) })}` : "";
    toast(ACTIONS[action].done(changed) + passed, changed ? "good" : "warn");
    onChanged();
  }

  /** @param {string} action */
  async function send(action, details = {}) {
    const reply = await api.post(`projects/${slug}/samples/actions/`, { action, ids, ...details });
    setAsking("");
    if ("changed" in reply) report(action, reply.changed, count);
    else setRunning({ id: reply.id, action, count });
  }
  const atOnce = useAction(send);

  const isBeyondPage = count > images.length;
  const buttons = Object.entries(ACTIONS)
    .filter(([, { suits }]) => isBeyondPage || images.some(suits))
    .map(
      ([action, { title, asks, isFinal }]) =>
        html`<button
          disabled=${atOnce.busy}
          onClick=${() => (asks || isFinal || isBeyondPage ? setAsking(action) : atOnce.run(action))}
        >
          ${title}
        </button>`,
    );
  const asked = ACTIONS[asking];
  const status = html`<${ErrorNotice} error=${atOnce.error} />
    <${JobProgress} job=${job} label=${running && ACTIONS[running.action].title} />
    ${asked &&
    html`<${Dialog}
      title=${t("{action}: {images}", { action: asked.title, images: imageCount(count) })}
      onClose=${() => setAsking("")}
    >
      <${Form}
        submit=${asked.title}
        onSubmit=${(/** @type {object} */ details) => send(asking, details)}
        onCancel=${() => setAsking("")}
      >
        <p class="muted">${asked.effect}</p>
        ${asked.asks && html`<${Field} ...${asked.asks} autocomplete="off" required />`}
      <//>
    <//>`}`;
  return { buttons, status };
}
