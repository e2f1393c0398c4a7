/** The cards for the patterns that read serial numbers and metadata from names. */

import { api, ApiError } from "../../lib/api.js";
import { listed } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tn } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Confirm } from "../../ui/confirm.js";
import { EditForm } from "../../ui/edit-form.js";
import { Field } from "../../ui/forms.js";
import { Card, Loaded } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Schemas} Schemas */
/** @typedef {import("../../ui/edit-form.js").Values} Values */
/** @typedef {{pattern: string, was: Values}} Change */

/** For a request that goes through all of a project's images. */
export const LONG_WRITE = { timeLimit: 300_000 };

/** @param {{pattern: string, hint: string, examples: [string, string][], onSave: (change: Change) => unknown}} props */
const PatternForm = ({ pattern, hint, examples, onSave }) =>
  html`<${EditForm}
      saved=${{ pattern }}
      onSave=${(/** @type {Values} */ changes, /** @type {Values} */ was) =>
        onSave({ pattern: changes.pattern, was })}
      submit=${t("Save")}
    >
      <${Field} label=${t("Pattern")} hint=${hint} name="pattern" spellcheck=${false} />
    <//>
    ${examples.map(
      ([name, read]) =>
        html`<div class="name-example small">
          <span class="muted truncate" title=${name}>${name}</span
          ><span>${pattern && (read || t("No match"))}</span>
        </div>`,
    )}`;

/** @param {{slug: string, added: number}} props */
export function SerialPattern({ slug, added }) {
  const path = `projects/${slug}/serial-pattern/`;
  const serials = useResource(path, { stamp: added });
  const [doubt, setDoubt] = useState(/** @type {{change: Change, effect: string} | null} */ (null));

  /** @param {Change} change */
  async function save(change, confirm = false) {
    try {
      const { found } = await api.put(path, { ...change, confirm }, LONG_WRITE);
      toast(
        tn("Saved. {count} image has a serial number.", "Saved. {count} images have a serial number.", found),
      );
      serials.reload();
    } catch (error) {
      if (error instanceof ApiError && error.code === "ties_splits")
        setDoubt({ change, effect: error.message });
      throw error;
    }
  }

  /** @param {Schemas["SerialPattern"]} data */
  const body = ({ pattern, examples }) =>
    html`<${PatternForm}
      key=${pattern}
      pattern=${pattern}
      hint=${t("A regular expression whose first group is the number: {example}", {
        example: "_SN([0-9A-Z]+)",
      })}
      examples=${examples.map(({ name, serial }) => [name, serial])}
      onSave=${save}
    />`;

  return html`<${Card}
    title=${t("Serial numbers")}
    lead=${t("Read from file names, so that one cell's images share a split.")}
  >
    <${Loaded} resource=${serials}>${body}<//>
    ${doubt &&
    html`<${Confirm}
      title=${t("Is this the serial number?")}
      confirm=${t("Save it anyway")}
      danger
      onConfirm=${() => save(doubt.change, true)}
      onClose=${() => setDoubt(null)}
    >
      <p>${doubt.effect}</p>
    <//>`}
  <//>`;
}

/** @param {{slug: string, onSaved: () => void}} props */
export function MetadataPattern({ slug, onSaved }) {
  const path = `projects/${slug}/tags/pattern/`;
  const saved = useResource(path);

  /** @param {Change} change */
  async function save(change) {
    await api.put(path, change, LONG_WRITE);
    toast(t("Saved"), "good");
    saved.reload();
    onSaved();
  }

  /** @param {Schemas["MetadataPattern"]} data */
  const body = ({ pattern, examples }) =>
    html`<${PatternForm}
      pattern=${pattern}
      hint=${t("A regular expression with a named group for each key: {example}", {
        example: "(?P<line>L\\d)_(?P<lot>\\d+)",
      })}
      examples=${examples.map(({ name, tags }) => [name, listed(tags)])}
      onSave=${save}
    />`;

  return html`<${Card}
    title=${t("From file names")}
    lead=${t("It reads the images that are here, and every new one.")}
  >
    <${Loaded} resource=${saved}>${body}<//>
  <//>`;
}
