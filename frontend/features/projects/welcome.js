/** What a project's first page offers besides its queues: an admin's first steps, and a newcomer's practice. */

import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Card, ErrorNotice } from "../../ui/layout.js";

/**
 * @typedef {import("../../lib/types.js").Project} Project
 * @typedef {import("../../lib/types.js").Reply<"/api/projects/{slug}/first-steps/">[number]} Step
 */

const POLL_MS = 10_000;

/** @type {Record<Step["key"], {title: string, purpose: string, path: string}>} */
// prettier-ignore
const STEPS = {
  images: { title: t("Add some images"), purpose: t("Spoiled frames and copies are set aside for you."), path: "/upload" },
  guidelines: { title: t("Read or write the guidelines"), purpose: t("They settle doubts before people disagree."), path: "/guidelines" },
  team: { title: t("Add your team"), purpose: t("The policy in Settings says how many people label each image."), path: "/team" },
  gold: { title: t("Label the first image"), purpose: t("It becomes gold when the answers agree."), path: "/label" },
  train: { title: t("Train a model"), purpose: t("It marks the next images, and people only correct it."), path: "/models" },
  release: { title: t("Make a release"), purpose: t("It freezes the gold set, to export or to compare with."), path: "/export" },
};

/** @param {{project: Project}} props */
export const Welcome = ({ project }) =>
  html`<${FirstSteps} project=${project} /><${Newcomer} project=${project} />`;

/** @param {{project: Project}} props */
function FirstSteps({ project }) {
  const path = `projects/${project.slug}/first-steps/`;
  const resource = useResource(project.role === "admin" ? path : null, {
    every: (steps) => (steps.length ? POLL_MS : 0),
  });
  const hide = useAction(() => api.delete(path).then(resource.reload));
  /** @type {Step[]} */
  const steps = resource.data ?? [];
  const next = steps.find((step) => !step.is_done);
  if (!next) return null;

  /** @param {Step} step */
  function item(step) {
    const { title, purpose, path } = STEPS[step.key];
    return html`<li class=${step.is_done ? "done" : ""} aria-current=${step === next ? "step" : undefined}>
      <a href="/p/${project.slug}${path}">${title}</a>
      <span class="muted small">${step.is_done ? t("Done") : purpose}</span>
    </li>`;
  }
  const actions = html`<button class="quiet" onClick=${hide.run}>${t("Hide")}</button>`;
  return html`<${Card} title=${t("First steps")} actions=${actions}>
    <ol class="first-steps">
      ${steps.map(item)}
    </ol>
    <${ErrorNotice} error=${hide.error} />
  <//>`;
}

/** @param {{project: Project}} props */
function Newcomer({ project }) {
  const base = `/p/${project.slug}`;
  const isNew = !project.practice_done;
  const actions = html`${project.guidelines &&
    html`<a class="button" href="${base}/guidelines">${t("Read the guidelines")}</a>`}
    <a class="button ${isNew ? "primary" : ""}" href="${base}/practice">${t("Practise")}</a>`;
  return html`<${Card}
    title=${isNew ? t("New here?") : t("In doubt?")}
    lead=${t("Two minutes on simulated frames teach you the keys. Nothing that you draw there is kept.")}
    actions=${actions}
  />`;
}
