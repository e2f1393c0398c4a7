import { number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { rich, t, tc } from "../../../lib/i18n.js";
import { useWaiting } from "../../../shell/waiting.js";
import { Figure, Loaded, Page } from "../../../ui/layout.js";
import { Welcome } from "../../projects/welcome.js";

/** @type {Record<string, {title: string, verb: string, purpose: string}>} */
const QUEUES = {
  label: {
    title: t("To label"),
    verb: tc("verb", "Label"),
    purpose: t("Mark an image, or correct the model's marks."),
  },
  vote: {
    title: t("To vote on"),
    verb: tc("verb", "Vote"),
    purpose: t("Choose between answers that differ, or check a refinement."),
  },
  adjudicate: {
    title: t("To adjudicate"),
    verb: t("Adjudicate"),
    purpose: t("Settle flagged images, and those that a vote could not."),
  },
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Queues({ project }) {
  const base = `/p/${project.slug}`;
  const waiting = useWaiting();
  const isIdle = project.role === "admin" && !Object.values(waiting.data ?? {}).some(Boolean);

  /** @param {Record<string, number>} counts */
  const content = (counts) =>
    html`<div class="queues">
        ${Object.entries(counts).map(
          ([task, count]) =>
            html`<a class="card" href="${base}/${task}">
              <${Figure} label=${QUEUES[task].title} value=${number(count)} note=${QUEUES[task].purpose} />
              <span class="button ${count ? "primary" : ""}">${QUEUES[task].verb}</span>
            </a>`,
        )}
      </div>
      ${isIdle &&
      html`<p class="muted">
        ${rich("Nothing waits for you. {add}, or see the {overview}.", {
          add: html`<a href="${base}/upload">${t("Add images")}</a>`,
          overview: html`<a href="${base}/overview">${t("overview")}</a>`,
        })}
      </p>`}`;
  if (project.is_archived) {
    return html`<${Page} title=${project.name}>
      <p class="notice warn">${t("This project is archived, so nothing in it can be changed.")}</p>
    <//>`;
  }
  // A new project has only empty queues, which must not push its first steps out of sight.
  const welcome = html`<${Welcome} project=${project} />`;
  return html`<${Page} title=${project.name} lead=${t("What is waiting for you.")}>
    ${waiting.data && isIdle && welcome}
    <${Loaded} resource=${waiting}>${content}<//>
    ${waiting.data && !isIdle && welcome}
  <//>`;
}
