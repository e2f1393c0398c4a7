import { number, words } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { useWaiting } from "../../../shell/waiting.js";
import { Card, Figure, Loaded, Page } from "../../../ui/layout.js";

/** @type {Record<string, {title: string, purpose: string}>} */
const QUEUES = {
  label: { title: "To label", purpose: "Mark an image, or correct the model's marks." },
  vote: { title: "To vote on", purpose: "Choose between answers that differ, or check a refinement." },
  adjudicate: { title: "To adjudicate", purpose: "Settle flagged images, and those that a vote could not." },
};

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Queues({ project }) {
  const base = `/p/${project.slug}`;
  const waiting = useWaiting();

  /** @param {Record<string, number>} counts */
  const content = (counts) =>
    html`<div class="queues">
        ${Object.entries(counts).map(
          ([task, count]) =>
            html`<a class="card" href="${base}/${task}">
              <${Figure} label=${QUEUES[task].title} value=${number(count)} note=${QUEUES[task].purpose} />
              <span class="button ${count ? "primary" : ""}">${words(task)}</span>
            </a>`,
        )}
      </div>
      ${project.role === "admin" &&
      !Object.values(counts).some(Boolean) &&
      html`<p class="muted">
        Nothing waits for you. <a href="${base}/upload">Add images</a>, or see the${" "}
        <a href="${base}/overview">overview</a>.
      </p>`}`;
  return html`<${Page} title=${project.name} lead="What is waiting for you.">
    <${Loaded} resource=${waiting}>${content}<//>
    ${project.guidelines && html`<${Card} title="Guidelines"><p class="prose">${project.guidelines}</p><//>`}
  <//>`;
}
