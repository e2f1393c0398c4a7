import { api } from "../../lib/api.js";
import { moment, number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t, tc, tn } from "../../lib/i18n.js";
import { useResource } from "../../lib/resource.js";
import { Check, Field, Form, Select } from "../../ui/forms.js";
import { isActive, JobProgress, useJob } from "../../ui/job.js";
import { Card } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/** @typedef {import("../../lib/types.js").Job} Job */

const SHOWN = 3;

/** @param {number} bytes */
const size = (bytes) =>
  bytes < 1e6 ? `${number(Math.ceil(bytes / 1e3))} kB` : `${number(bytes / 1e6, 1)} MB`;

/** @param {{slug: string, gold: number, formats: import("../../lib/types.js").Schemas["Format"][], releases: import("./releases.js").Release[]}} props */
export function Downloads({ slug, gold, formats, releases }) {
  const recent = useResource(`projects/${slug}/jobs/?kind=export`, {
    every: (jobs) => (jobs.some(isActive) ? 1000 : 0),
  });
  const [started, setStarted] = useState(/** @type {number | null} */ (null));
  const [source, setSource] = useState("gold");
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const chooseSource = (event) => setSource(event.currentTarget.value);
  const job = useJob(started, ({ result }) => {
    recent.reload();
    if (result)
      Object.assign(document.createElement("a"), { href: result.url, download: result.name }).click();
  });

  /** @param {{labels: string, format: string, with_images: boolean}} values */
  async function start({ labels, ...values }) {
    const release = releases.find(({ id }) => `release ${id}` === labels)?.name;
    setStarted((await api.post(`projects/${slug}/exports/`, { ...values, release })).id);
  }

  const sources = {
    gold: tn("The gold set as it is now ({count} image)", "The gold set as it is now ({count} images)", gold),
    ...Object.fromEntries(
      releases.map(({ id, name, facts }) => [
        `release ${id}`,
        tn("Release {name} ({count} image)", "Release {name} ({count} images)", facts.images, { name }),
      ]),
    ),
  };
  /** @type {Job[]} */
  const jobs = recent.data ?? [];
  const ready = jobs.filter(({ result }) => result && new Date(result.expires) > new Date()).slice(0, SHOWN);
  return html`<${Card}
    title=${t("Download")}
    lead=${t("A zip, which is kept here for a day. Only releases are divided into splits.")}
  >
    <${Form} onSubmit=${start} submit=${tc("verb", "Export")}>
      <div class="row">
        <${Field} label=${t("Labels")}
          ><${Select} name="labels" options=${sources} value=${source} onChange=${chooseSource}
        /><//>
        <${Field} label=${t("Format")}>
          <${Select}
            name="format"
            options=${Object.fromEntries(formats.map(({ name, title }) => [name, title]))}
          />
        <//>
      </div>
      <${Check} label=${t("Include the images")} name="with_images" defaultChecked />
    <//>
    <${JobProgress} job=${job ?? jobs.find(isActive)} label=${t("Export")} />
    ${ready.map(
      ({ id, result, finished_at }) =>
        html`<div class="row spread" key=${id}>
          <a class="truncate" href=${result.url} download=${result.name}>${result.name}</a>
          <span class="muted small">${size(result.bytes)} · ${moment(finished_at)}</span>
        </div>`,
    )}
  <//>`;
}
