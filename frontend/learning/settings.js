/** The form for a project's learning settings. */

import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Check, Field, Form, Select } from "../ui/forms.js";
import { Card } from "../ui/layout.js";
import { toast } from "../ui/toast.js";

/** @typedef {{base: string, learning: import("./types.js").Learning, reload: () => void}} Props */

/**
 * @param {Props} props
 * @param {object} change
 */
async function save({ base, reload }, change) {
  await api.patch(`${base}/learning/`, change);
  reload();
  toast("Saved", "good");
}

/** @param {Props} props */
export function LearningSettings(props) {
  const { settings, network } = props.learning;
  /** @param {Record<string, any>} values */
  function submit(values) {
    const options = Object.fromEntries(network.options.map(({ key }) => [key, JSON.parse(values[key])]));
    return save(props, { ...values, options, confident_target: values.confident_percent / 100 });
  }
  /** @param {string} name */
  const numeric = (name) => ({ name, type: "number", min: 1, defaultValue: settings[name] });

  return html`<${Card} title="Learning settings" lead="The network's settings hold for the next model.">
    <${Form} onSubmit=${submit} submit="Save">
      <${Check}
        label="Start rounds by themselves"
        name="is_automatic"
        defaultChecked=${settings.is_automatic}
      />
      ${network.has_starter &&
      html`<${Check}
        label="Pre-label with the starter model, and train on from it"
        name="uses_starter"
        defaultChecked=${settings.uses_starter}
      />`}
      <div class="tiles">
        <${Field} label="New gold images for a round" ...${numeric("min_new_gold")} required />
        <${Field} label="Rounds without gain before a pause" ...${numeric("patience")} required />
        <${Field}
          label="Right among confident images, %"
          hint="A confident image gets one expert and a vote."
          name="confident_percent"
          type="number"
          min="50"
          max="100"
          step="any"
          defaultValue=${Number((settings.confident_target * 100).toPrecision(6))}
          required
        />
        <${Field}
          label="Training steps"
          hint="Empty: by the gold set and the device."
          ...${numeric("steps")}
        />
        <${Field} label="Preset">
          <${Select} name="preset" options=${named(network.presets)} initial=${settings.preset} />
        <//>
        ${network.options.map(
          ({ key, name, choices }) =>
            html`<${Field} label=${name}>
              <${Select}
                name=${key}
                options=${named(choices)}
                initial=${String(settings.options[key] ?? choices[0])}
              />
            <//>`,
        )}
      </div>
    <//>
  <//>`;
}

/** @param {(string | number | boolean)[]} choices */
const named = (choices) =>
  Object.fromEntries(
    choices.map((choice) => [choice, choice === true ? "On" : choice === false ? "Off" : choice]),
  );
