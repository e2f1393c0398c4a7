import { moment } from "../../../lib/format.js";
import { html } from "../../../lib/html.js";
import { t, tn } from "../../../lib/i18n.js";
import { useResource } from "../../../lib/resource.js";
import { useQuery } from "../../../lib/router.js";
import { Field, Select } from "../../../ui/forms.js";
import { Card, Empty, Loaded, Page } from "../../../ui/layout.js";
import { Pager } from "../../../ui/pager.js";

/** @typedef {import("../../../lib/types.js").Schemas["AuditPage"]} Log */
/** @typedef {Log["entries"][number]} Entry */

const SHORT_TEXT = 80;

/** @param {{project?: import("../../../lib/types.js").Project}} props */
export default function Audit({ project }) {
  const { query, change } = useQuery();
  const path = project ? `projects/${project.slug}/audit/` : "audit/";
  const log = useResource(`${path}?${query}`);

  /** @param {string} name */
  const filter = (name) => ({
    defaultValue: query.get(name) ?? "",
    onChange: (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
      change({ [name]: event.currentTarget.value.trim(), page: "" }),
  });
  const { defaultValue: action, onChange } = filter("action");

  /** @param {Log} found */
  const list = ({ entries, count, page, pages, actions }) =>
    count
      ? html`<${Card} title=${tn("{count} entry", "{count} entries", count)}>
          <table>
            <thead>
              <tr>
                <th>${t("When")}</th>
                <th>${t("Who")}</th>
                <th>${t("What")}</th>
                <th>${t("Before and after")}</th>
              </tr>
            </thead>
            <tbody>
              ${entries.map(
                (entry) =>
                  html`<${Row}
                    key=${entry.id}
                    entry=${entry}
                    title=${actions[entry.action]}
                    withProject=${!project}
                  />`,
              )}
            </tbody>
          </table>
          <${Pager}
            page=${page}
            pages=${pages}
            onTurn=${(/** @type {number} */ to) => change({ page: String(to) })}
          />
        <//>`
      : html`<${Empty} title=${t("No entry fits these filters.")} />`;

  return html`<${Page}
    title=${t("Audit log")}
    lead=${t("Who changed what, and when. Entries cannot be changed or deleted.")}
    actions=${html`<a class="button" href="/api/${path}download/?${query}" download>${t("Download CSV")}</a>`}
  >
    <div class="row bottom">
      <${Field} label=${t("Action")}>
        <${Select} options=${{ "": t("Any"), ...log.data?.actions }} value=${action} onChange=${onChange} />
      <//>
      <${Field} label=${t("Who")} type="search" ...${filter("user")} />
      <${Field} label=${t("Subject")} type="search" ...${filter("search")} />
      <${Field} label=${t("First day")} type="date" ...${filter("since")} />
      <${Field} label=${t("Last day")} type="date" ...${filter("until")} />
    </div>
    <${Loaded} resource=${log}>${list}<//>
  <//>`;
}

/** @param {{entry: Entry, title: string, withProject: boolean}} props */
function Row({ entry: { at, user, project, subject, before, after }, title, withProject }) {
  /** @param {string} name */
  const difference = (name) =>
    html`<div class="row">
      <code class="muted">${name}</code>
      ${name in before && html`<${Value} value=${before[name]} />`} ${name in before && name in after && "→"}
      ${name in after && html`<${Value} value=${after[name]} />`}
    </div>`;
  return html`<tr>
    <td>${moment(at)}</td>
    <td>${user ?? html`<span class="muted">${t("A command, or Platemark")}</span>`}</td>
    <td>
      ${title} ${withProject && project && html`<span class="badge">${project}</span>`}
      <div class="prose muted">${subject}</div>
    </td>
    <td>${Object.keys({ ...before, ...after }).map(difference)}</td>
  </tr>`;
}

/** @param {{value: unknown}} props */
function Value({ value }) {
  const text =
    value === null || value === "" ? "–" : typeof value === "string" ? value : JSON.stringify(value);
  return text.length <= SHORT_TEXT
    ? html`<code class="prose">${text}</code>`
    : html`<details>
        <summary><code class="prose">${text.slice(0, SHORT_TEXT / 2)}…</code></summary>
        <code class="prose">${text}</code>
      </details>`;
}
