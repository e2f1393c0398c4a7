import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { EditForm, fillForm } from "../../ui/edit-form.js";
import { Field, valuesOf } from "../../ui/forms.js";
import { Card } from "../../ui/layout.js";
import { useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";

export const POLICY_PRESETS = {
  paper: t("Three experts and three voters"),
  small_team: t("Two experts and one voter"),
  one_person: t("One person"),
};

/** @type {{name: string, label: string, hint: string, geometry?: string}[]} */
// prettier-ignore
const FIELDS = [
  { name: "experts", label: t("Experts"), hint: t("Label each image, blind to each other.") },
  { name: "voters", label: t("Voters"), hint: t("With none, disputes go to an admin.") },
  { name: "max_depth", label: t("Votes per round"), hint: t("A split vote goes to new voters.") },
  { name: "max_rounds", label: t("Rounds per image"), hint: t("Rejected answers start a new round.") },
  { name: "across_tolerance", label: t("Tolerance across the plates"), hint: t("In plate pitches."), geometry: "point" },
  { name: "along_tolerance", label: t("Tolerance along the plates"), hint: t("In plate pitches."), geometry: "point" },
  { name: "box_tolerance", label: t("Tolerance of box edges"), hint: t("As a share of the box's size."), geometry: "box" },
  { name: "tolerance_floor_px", label: t("Least tolerance"), hint: t("In pixels.") },
  { name: "audit_share", label: t("Blind audit"), hint: t("Share labeled without the pre-label, 0 to 1.") },
  { name: "check_share", label: t("Known-gold checks"), hint: t("Share of tasks, 0 to 0.5. Newcomers get more.") },
  { name: "lease_minutes", label: t("Lease"), hint: t("Idle minutes before an image is passed on.") },
];

/** @param {{project: import("../../lib/types.js").Project, save: import("../projects/pages/settings.js").Save}} props */
export function PolicyCard({ project, save }) {
  const { data: presets } = useResource("policy-presets/");
  const tiles = useRef(/** @type {HTMLElement | null} */ (null));
  const form = () => /** @type {HTMLFormElement} */ (tiles.current?.closest("form"));
  const [typed, setTyped] = useState(/** @type {Record<string, number>} */ (project.policy));
  useLayoutEffect(() => form().addEventListener("input", () => setTyped(valuesOf(form()))), []);

  const presetButtons = Object.entries(POLICY_PRESETS).map(([name, title]) => {
    const { experts, voters, max_depth } = presets?.[name] ?? {};
    const chosen = experts === typed.experts && voters === typed.voters;
    const choose = () => fillForm(form(), { experts, voters, max_depth });
    return html`<button disabled=${!presets} aria-pressed=${chosen} onClick=${choose}>${title}</button>`;
  });
  const fields = FIELDS.filter(({ geometry = project.geometry }) => geometry === project.geometry).map(
    ({ name, label, hint }) =>
      html`<${Field} ...${{ name, label, hint }} type="number" step="any" required />`,
  );
  /** @type {import("../projects/pages/settings.js").Save} */
  const savePolicy = (policy, was) =>
    save({ policy }, { policy: was }).catch((error) => Promise.reject(inTheFormsTerms(error)));
  return html`<${Card}
    title=${t("Policy")}
    lead=${t("How answers become gold. Open rounds follow a change too.")}
    actions=${presetButtons}
  >
    <${EditForm} saved=${project.policy} onSave=${savePolicy} submit=${t("Save policy")}>
      <div class="tiles" ref=${tiles}>${fields}</div>
    <//>
  <//>`;
}

/** @param {import("../../lib/api.js").ApiError} error The API has these fields under `policy`. */
function inTheFormsTerms(error) {
  if (error.body?.current) error.body.current = error.body.current.policy;
  return error;
}
