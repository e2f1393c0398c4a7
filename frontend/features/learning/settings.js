/** The form for a project's learning settings. */

import { api, ApiError } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { EditForm } from "../../ui/edit-form.js";
import { Check, Field, Select } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { toast } from "../../ui/toast.js";

/** @typedef {import("../../ui/edit-form.js").Values} Values */

const WHOLE = { type: "number", min: 1 };

/** @param {{base: string, learning: import("./types.js").Learning, reload: () => void}} props */
export function LearningSettings({ base, learning: { settings, network }, reload }) {
  const defaults = Object.fromEntries(network.options.map(({ key, choices }) => [key, choices[0]]));

  /** @param {Values} fields */
  function asSettings({ confident_percent, ...fields }) {
    const own = Object.entries(fields).filter(([name]) => !(name in defaults));
    const options = Object.entries(fields)
      .filter(([name]) => name in defaults)
      .map(([name, value]) => [name, JSON.parse(value)]);
    return {
      ...Object.fromEntries(own),
      ...(confident_percent && { confident_target: confident_percent / 100 }),
      ...(options.length && { options: Object.fromEntries(options) }),
    };
  }

  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    try {
      await api.patch(`${base}/learning/`, { ...asSettings(changes), was: asSettings(was) });
    } catch (error) {
      if (error instanceof ApiError && error.body.current) error.body.current = asFields(error.body.current);
      throw error;
    } finally {
      reload();
    }
    toast(t("Saved"), "good");
  }

  return html`<${Card}
    title=${t("Learning settings")}
    lead=${t("The network's settings hold for the next model.")}
  >
    <${EditForm} saved=${{ ...defaults, ...asFields(settings) }} onSave=${save} submit=${t("Save")}>
      <${Check} label=${t("Train automatically")} name="is_automatic" />
      ${network.has_starter &&
      html`<${Check}
        label=${t("Pre-label with the starter model, and train on from it")}
        name="uses_starter"
      />`}
      <div class="tiles">
        <${Field} label=${t("New gold images for a training run")} name="min_new_gold" ...${WHOLE} required />
        <${Field} label=${t("Runs without gain before a pause")} name="patience" ...${WHOLE} required />
        <${Field}
          label=${t("Right among confident images, %")}
          hint=${t("A confident image gets one expert and a vote.")}
          name="confident_percent"
          type="number"
          min="50"
          max="100"
          step="any"
          required
        />
        <${Field}
          label=${t("Training steps")}
          hint=${t("Empty: by the gold set and the device.")}
          name="steps"
          ...${WHOLE}
        />
        <${Field} label=${t("Preset")}><${Select} name="preset" options=${named(network.presets)} /><//>
        ${network.options.map(
          ({ key, name, choices }) =>
            html`<${Field} label=${name}><${Select} name=${key} options=${named(choices)} /><//>`,
        )}
      </div>
    <//>
  <//>`;
}

/** @type {(settings: Values) => Values} */
const asFields = ({ confident_target, options, limits, ...rest }) => ({
  ...rest,
  ...options,
  ...(confident_target && { confident_percent: Number((confident_target * 100).toPrecision(12)) }),
});

/** @param {unknown[]} choices */
const named = (choices) =>
  Object.fromEntries(
    choices.map((choice) => [choice, choice === true ? t("On") : choice === false ? t("Off") : choice]),
  );
