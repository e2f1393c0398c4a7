import { useActions } from "../actions.js";
import { Overlays } from "../overlays.js";
import { Definitions, StateBadge, TERMS, UNITS } from "../parts.js";
import { provenance, RoundCard, Timeline } from "../record.js";
import { doubts } from "../tile.js";
import { moment, number, words } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { attributeNames } from "../../../lib/project.js";
import { useResource } from "../../../lib/resource.js";
import { Card, Loaded, Page } from "../../../ui/layout.js";

/** @typedef {import("../types.js").History} History */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function ImagePage({ project, params }) {
  const loaded = useResource(`samples/${params.id}/history/`);
  const isElsewhere = loaded.data && loaded.data.project !== project.slug;
  const resource = isElsewhere ? { error: new Error("This project has no such image.") } : loaded;
  const images = loaded.data && !isElsewhere ? [loaded.data.image] : [];
  const actions = useActions(project.slug, { images, ids: images.map(({ id }) => id) }, loaded.reload);

  /** @param {History} history */
  function content(history) {
    const { image, rounds, events, is_in_hand } = history;
    return html`${is_in_hand &&
      html`<p class="notice warn">
        You are labeling this image, so its marks are hidden from you until you submit or skip it.
      </p>`}
      ${image.suspicion &&
      html`<p class="notice warn">${doubts(image.suspicion)} Reopen it if the gold is wrong.</p>`}
      <${Overlays} project=${project} history=${history}
        ><${Summary} project=${project} history=${history}
      /><//>
      ${rounds
        .toReversed()
        .map((round) => html`<${RoundCard} project=${project} history=${history} round=${round} />`)}
      ${events.length > 0 && html`<${Timeline} events=${events} />`}`;
  }
  return html`<${Page} title=${images[0]?.name ?? "Image"} actions=${actions.buttons}>
    ${actions.status}
    <${Loaded} resource=${resource}>${content}<//>
  <//>`;
}

/** @param {{project: import("../../../lib/types.js").Project, history: History}} props */
function Summary({ project, history }) {
  const { image, serial, split, duplicate_of, labels } = history;
  const label = labels.find(({ superseded_at }) => !superseded_at);
  const terms = {
    Reason: image.reason,
    "Copy of": duplicate_of && html`<a href="/p/${project.slug}/images/${duplicate_of}">Another image</a>`,
    [words(TERMS[project.geometry].plural)]: image.count !== null && number(image.count),
    Overhang: image.overhang !== null && `${UNITS.pixels(image.overhang)} at the shortest`,
    Attributes: attributeNames(project, image.attributes),
    "Gold since": label && moment(label.created_at),
    "Confirmed by": label?.confirmed_by,
    Split: words(split),
    Serial: serial,
    Size: `${image.width} × ${image.height} px`,
  };
  return html`<${Card} title="Summary" actions=${html`<${StateBadge} state=${image.state} />`}>
    ${label && html`<p>${provenance(history, label)}</p>`}
    <${Definitions} terms=${terms} />
  <//>`;
}
