import { api } from "../../../lib/api.js";
import { moment } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tc, tn } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { useQuery, useScrollRestored } from "../../../lib/router.js";
import { Empty, ErrorNotice, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";
import { Picture } from "../../../ui/picture.js";

/** @typedef {import("../../../lib/types.js").Reply<"/api/projects/{slug}/my-work/">} PastAnswers */
/** @typedef {PastAnswers["seats"][number]} PastAnswer */

/** @type {Record<string, string>} */
const TASKS = { vote: tc("noun", "Vote"), adjudicate: t("Adjudication") };

/** @param {import("../../../lib/types.js").PageProps} props */
export default function PastWork({ project }) {
  const { query, change } = useQuery();
  const work = useResource(`projects/${project.slug}/my-work/?page=${Number(query.get("page")) || 1}`);
  const makeFinal = useAction((/** @type {number} */ id) =>
    api.post(`seats/${id}/final/`).finally(work.reload),
  );
  useScrollRestored(work.data !== undefined);

  /** @param {number} page */
  function turn(page) {
    change({ page: page > 1 ? `${page}` : "" });
    scrollTo(0, 0);
  }
  /** @param {PastAnswer} seat */
  function tile(seat) {
    const { id, task, at, image, answer, gold, has_gold, differences } = seat;
    const layers = [gold, answer].flatMap((marks) =>
      marks
        ? { shapes: marks.shapes, outline: marks === answer && Boolean(gold) && project.geometry === "box" }
        : [],
    );
    return html`<li key=${id} class="tile">
      <a href="/p/${project.slug}/answers/${id}" title=${image.name}>
        <${Picture} project=${project} image=${image} layers=${layers} spots=${differences} zone />
      </a>
      <div class="tile-badges">${TASKS[task] && html`<span class="badge">${TASKS[task]}</span>`}</div>
      <p class="truncate" title=${image.name}>${image.name.split("/").pop()}</p>
      <p class="muted small">${moment(at)}</p>
      <p class="small ${differences.length ? "warn" : gold && answer ? "good" : "muted"}">${outcome(seat)}</p>
      ${has_gold &&
      !gold &&
      html`<button onClick=${() => makeFinal.run(id)}>${t("Keep it, and show the gold")}</button>`}
    </li>`;
  }
  /** @param {PastAnswers} data */
  const content = ({ seats, page, pages }) =>
    seats.length
      ? html`<ul class="gallery">
            ${seats.map(tile)}
          </ul>
          <${Pager} page=${page} pages=${pages} onTurn=${turn} />`
      : html`<${Empty} title=${t("You have not answered any image yet")}
          ><a href="/p/${project.slug}/label">${t("Start labeling")}</a><//
        >`;
  return html`<${Page}
    title=${t("My work")}
    lead=${t(
      "Your answers, newest first. Once a round closes, red marks the places where the gold differs from yours.",
    )}
  >
    <${ErrorNotice} error=${makeFinal.error} />
    <${Loaded} resource=${work}>${content}<//>
  <//>`;
}

/** @param {PastAnswer} seat */
function outcome({ answer, gold, can_reopen, differences }) {
  if (!gold) return can_reopen ? t("You can still change this answer.") : t("No gold to compare with yet.");
  if (!answer) return t("You voted for none.");
  if (!differences.length) return t("Agrees with the gold.");
  return tn(
    "Differs from the gold in {count} place.",
    "Differs from the gold in {count} places.",
    differences.length,
  );
}
