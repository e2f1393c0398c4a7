/** A line's stations, and the model that they run. */

import { api } from "../../lib/api.js";
import { moment } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { Field, Form, Select } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";
import { FigureTable } from "../../ui/table.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas} Schemas */

const REFRESH_MS = 5000;

/** @param {{base: string}} props */
export function Stations({ base }) {
  const stations = useResource(`${base}/stations/`, { every: REFRESH_MS });
  const [made, setMade] = useState(/** @type {Schemas["NewStation"] | null} */ (null));
  const [revoking, setRevoking] = useState(/** @type {Schemas["Station"] | null} */ (null));

  /** @type {(values: object, form: HTMLFormElement) => Promise<void>} */
  async function add(values, form) {
    setMade(await api.post(`${base}/stations/`, values));
    form.reset();
    stations.reload();
  }
  async function revoke() {
    await api.delete(`${base}/stations/${revoking?.id}/`);
    setMade(null);
    stations.reload();
  }
  /** @param {Schemas["Station"]} station */
  const row = (station) => [
    station.name,
    moment(station.seen_at),
    station.model,
    station.is_revoked
      ? t("Revoked")
      : html`<button onClick=${() => setRevoking(station)}>${t("Revoke")}</button>`,
  ];
  return html`<${Card}
    title=${t("Stations")}
    lead=${t("A station's token lets it fetch its model and send results, and nothing else.")}
  >
    <${Loaded} resource=${stations}>
      ${(/** @type {Schemas["Station"][]} */ all) =>
        all.length > 0 &&
        html`<${FigureTable}
          head=${[t("Station"), t("Last seen"), t("Model of its last result"), t("Token")]}
          rows=${all.map(row)}
        />`}
    <//>
    ${made &&
    html`<p class="notice good prose">
      ${t("Run this at {station}. The token is not shown again.", { station: made.name })}<br />
      <code>platemark-station link ${location.origin} ${made.token}</code>
    </p>`}
    <${Form} onSubmit=${add} submit=${t("Add a station")}>
      <${Field} label=${t("Name of the station")} name="name" maxlength="100" required />
    <//>
    ${revoking &&
    html`<${Confirm}
      title=${t("Revoke the token of {station}?", { station: revoking.name })}
      confirm=${t("Revoke")}
      danger
      onConfirm=${revoke}
      onClose=${() => setRevoking(null)}
    >
      ${t(
        "The station can no longer send results. Its inspections stay. Add a station of the same name to give it a new token.",
      )}
    <//>`}
  <//>`;
}

/** @param {{project: import("../../lib/types.js").Project}} props */
export function PublishedModel({ project }) {
  const path = `projects/${project.slug}/line/model/`;
  const publication = useResource(path, { every: (data) => (data.is_ready ? 0 : REFRESH_MS) });
  const models = useResource(`projects/${project.slug}/models/`);
  const [choice, setChoice] = useState(/** @type {{model: number | null} | null} */ (null));
  if (!publication.data || !models.data)
    return html`<${ErrorNotice} error=${publication.error ?? models.error} />`;

  /** @type {Schemas["Publication"]} */
  const { model, previous, is_ready, error } = publication.data;
  /** @type {{number: number, name: string, is_finished: boolean}[]} */
  const all = models.data;
  const names = {
    ...Object.fromEntries(all.filter((each) => each.is_finished).map(({ number, name }) => [number, name])),
    "": project.geometry === "point" ? t("The station's own starter") : t("No model"),
  };
  /** @param {number | null} number */
  const named = (number) => ({ model: names[/** @type {""} */ (number ?? "")] });
  const back =
    model !== null &&
    html`<button onClick=${() => setChoice({ model: previous })}>
      ${t("Go back to: {model}", named(previous))}
    </button>`;
  return html`<${Card}
    title=${t("Model at the stations")}
    lead=${t("A new model reaches the line only when an admin publishes it.")}
    actions=${back}
  >
    <p role="status">
      ${is_ready
        ? t("Published: {model}", named(model))
        : t("{model} is being prepared. Until then, stations keep the model that they have.", named(model))}
    </p>
    ${error &&
    html`<p class="notice bad" role="alert">
      ${t("Its file for the stations could not be made: {error} Publish it again to try once more.", {
        error,
      })}
    </p>`}
    <${Form}
      onSubmit=${(/** @type {{model: string}} */ { model }) =>
        setChoice({ model: model ? Number(model) : null })}
      submit=${t("Publish")}
    >
      <${Field} label=${t("Model")}
        ><${Select} key=${model} name="model" options=${names} initial=${String(model ?? "")}
      /><//>
    <//>
    ${choice &&
    html`<${Confirm}
      title=${t("Publish this model?")}
      confirm=${t("Publish")}
      onConfirm=${() => api.put(path, choice).then(publication.reload)}
      onClose=${() => setChoice(null)}
    >
      ${t("Every station will judge cells with: {model}. You can go back at any time.", named(choice.model))}
    <//>`}
  <//>`;
}
