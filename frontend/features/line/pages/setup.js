import { api, ApiError } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { EditForm } from "../../../ui/edit-form.js";
import { Field } from "../../../ui/forms.js";
import { Card, Loaded, Page } from "../../../ui/layout.js";
import { toast } from "../../../ui/toast.js";
import { Products } from "../products.js";
import { PublishedModel, Stations } from "../stations.js";
import { Webhooks } from "../webhooks.js";

/** @typedef {import("../../../ui/edit-form.js").Values} Values */

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Setup({ project, user }) {
  const base = `projects/${project.slug}`;
  return html`<${Page}
    title=${t("Set up the line")}
    actions=${html`<a class="button" href="/p/${project.slug}/line">${t("Back to the line")}</a>`}
  >
    <${Stations} base=${base} />
    <${PublishedModel} project=${project} />
    <${Products} project=${project} />
    <${Settings} path="${base}/line/settings/" />
    ${user.is_site_admin && html`<${Webhooks} path="${base}/webhooks/" />`}
  <//>`;
}

/** @param {string} text */
const itemsOf = (text) =>
  text
    .normalize("NFKC")
    .split(/[,;、]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** @type {Record<string, {shown: (value: any) => unknown, sent: (typed: any) => unknown}>} */
const CONVERSIONS = {
  views: { shown: (views) => views.join(", "), sent: itemsOf },
  shifts: {
    shown: (hours) => hours.join(", "),
    sent: (text) =>
      itemsOf(text.replaceAll(":00", "")).map((hour) => (/^\d+$/.test(hour) ? Number(hour) : hour)),
  },
  random_share: {
    shown: (share) => Number((share * 100).toPrecision(6)),
    sent: (typed) => Number((typed / 100).toPrecision(6)),
  },
};

/** @type {(values: Values, way: "shown" | "sent") => Values} */
const converted = (values, way) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, CONVERSIONS[name]?.[way](value) ?? value]),
  );

/** @param {{path: string}} props */
function Settings({ path }) {
  const settings = useResource(path);
  /** @type {(changes: Values, was: Values) => Promise<void>} */
  async function save(changes, was) {
    const days = changes.retention_days;
    if (
      days < was.retention_days &&
      !confirm(t("Inspections older than {days} days will be deleted for good.", { days }))
    ) {
      throw new Error(t("Nothing was saved."));
    }
    try {
      await api.patch(path, { ...converted(changes, "sent"), was: converted(was, "sent") });
    } catch (error) {
      if (error instanceof ApiError && error.body.current)
        error.body.current = converted(error.body.current, "shown");
      throw error;
    }
    settings.reload();
    toast(t("Saved"), "good");
  }
  const whole = { type: "number", required: true };
  return html`<${Card} title=${t("Records and labeling")}>
    <${Loaded} resource=${settings}>
      ${(/** @type {Values} */ saved) =>
        html`<${EditForm} saved=${converted(saved, "shown")} onSave=${save} submit=${t("Save")}>
          <div class="tiles">
            <${Field}
              name="views"
              label=${t("Views of a cell")}
              hint=${t("Such as 1, 2. A cell that lacks one is RECHECK.")}
            />
            <${Field}
              name="shifts"
              label=${t("Shifts begin at")}
              hint=${t("Whole hours, in the server's time zone.")}
              required
            />
            <${Field} name="retention_days" ...${whole} min="1" label=${t("Days to keep inspections")} />
            <${Field}
              name="daily_cap"
              ...${whole}
              min="0"
              label=${t("Frames a day for labeling")}
              hint=${t("With 0, none come back.")}
            />
            <${Field}
              name="random_share"
              ...${whole}
              min="0"
              max="100"
              step="any"
              label=${t("Random share of OK and NG, %")}
              hint=${t("They show the true error rates.")}
            />
          </div>
        <//>`}
    <//>
  <//>`;
}
