import { navigate } from "../../../lib/router.js";
import { DeleteImages } from "../../trash/buttons.js";
import { useActions } from "../actions.js";
import { EarlierGold } from "../earlier-gold.js";
import { Overlays } from "../overlays.js";
import { Definitions, SPLITS, StateBadge, TERMS, UNITS } from "../parts.js";
import { provenance, RoundCard, Timeline } from "../record.js";
import { doubts } from "../tile.js";
import { moment, number } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { attributeNames } from "../../../lib/project.js";
import { useResource } from "../../../lib/resource.js";
import { Card, Loaded, Page } from "../../../ui/layout.js";

/** @typedef {import("../types.js").History} History */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function ImagePage({ project, params }) {
  const loaded = useResource(`samples/${params.id}/history/`);
  const isElsewhere = loaded.data && loaded.data.project !== project.slug;
  const resource = isElsewhere ? { error: new Error(t("This project has no such image.")) } : loaded;
  const images = loaded.data && !isElsewhere ? [loaded.data.image] : [];
  const actions = useActions(project.slug, { images, ids: images.map(({ id }) => id) }, loaded.reload);

  const state = images[0]?.state;
  const editLink =
    state &&
    state !== "set_aside" &&
    html`<a class="button primary" href="/p/${project.slug}/images/${params.id}/edit"
      >${state === "gold" ? t("Edit the gold") : t("Label now")}</a
    >`;

  const toGallery = () => navigate(`/p/${project.slug}/images`, { replace: true });
  const deleteButton =
    state && html`<${DeleteImages} slug=${project.slug} ids=${[images[0].id]} onDeleted=${toGallery} />`;

  /** @param {History} history */
  function content(history) {
    const { image, rounds, events, is_in_hand } = history;
    return html`${is_in_hand &&
      html`<p class="notice warn">
        ${t("You are labeling this image, so its marks are hidden from you until you submit or skip it.")}
      </p>`}
      ${image.suspicion &&
      html`<p class="notice warn">${doubts(image.suspicion)} ${t("Edit the gold if it is wrong.")}</p>`}
      <${Overlays} project=${project} history=${history}
        ><${Summary} project=${project} history=${history}
      /><//>
      <${EarlierGold} project=${project} history=${history} onChanged=${loaded.reload} />
      ${rounds
        .toReversed()
        .map((round) => html`<${RoundCard} project=${project} history=${history} round=${round} />`)}
      ${events.length > 0 && html`<${Timeline} events=${events} />`}`;
  }
  return html`<${Page}
    title=${images[0]?.name ?? t("Image")}
    actions=${html`${editLink}${actions.buttons}${deleteButton}`}
  >
    ${actions.status}
    <${Loaded} resource=${resource}>${content}<//>
  <//>`;
}

/** @param {{project: import("../../../lib/types.js").Project, history: History}} props */
function Summary({ project, history }) {
  const { image, serial, split, duplicate_of, labels, tags, batch } = history;
  const label = labels.find(({ superseded_at }) => !superseded_at);
  const terms = {
    [t("Reason")]: image.reason,
    [t("Copy of")]:
      duplicate_of && html`<a href="/p/${project.slug}/images/${duplicate_of}">${t("Another image")}</a>`,
    [TERMS[project.geometry].title]: image.count !== null && number(image.count),
    [t("Overhang")]:
      image.overhang !== null && t("{length} at the shortest", { length: UNITS.pixels(image.overhang) }),
    [t("Attributes")]: attributeNames(project, image.attributes),
    [t("Gold since")]: label && moment(label.created_at),
    [t("Confirmed by")]: label?.confirmed_by,
    [t("Split")]: SPLITS[split],
    [t("Serial")]: serial,
    [t("Tags")]:
      tags.length > 0 &&
      html`<span class="row"
        >${tags.map(
          (tag) => html`<a href="/p/${project.slug}/images?${new URLSearchParams({ tag })}">${tag}</a>`,
        )}</span
      >`,
    [t("Batch")]:
      batch &&
      html`<a href="/p/${project.slug}/batches/${batch}">${t("Batch {number}", { number: batch })}</a>`,
    [t("Size")]: `${image.width} × ${image.height} px`,
  };
  return html`<${Card} title=${t("Summary")} actions=${html`<${StateBadge} state=${image.state} />`}>
    ${label && html`<p class="prose">${provenance(history, label)}</p>`}
    <${Definitions} terms=${terms} />
  <//>`;
}
