import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction, useResource } from "../../lib/resource.js";
import { Select } from "../../ui/forms.js";
import { Card, ErrorNotice, Loaded } from "../../ui/layout.js";

export function LanguageCard() {
  const preferences = useResource("preferences/");
  const choose = useAction(async (/** @type {{currentTarget: HTMLSelectElement}} */ event) => {
    await api.put("preferences/", { language: event.currentTarget.value });
    location.reload();
  });
  /** @param {import("../../lib/types.js").Schemas["Preferences"]} chosen */
  const select = ({ language, languages }) =>
    html`<${Select}
      aria-label=${t("Language")}
      options=${{ "": t("The same as the browser"), ...languages }}
      value=${language}
      onChange=${choose.run}
    />`;
  return html`<${Card}
    title=${t("Language")}
    lead=${t("It follows you to every computer that you sign in on.")}
  >
    <${Loaded} resource=${preferences}>${select}<//>
    <${ErrorNotice} error=${choose.error} />
  <//>`;
}
