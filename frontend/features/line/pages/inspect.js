import { ApiError, upload } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { t } from "../../../lib/i18n.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { Select } from "../../../ui/forms.js";
import { ErrorNotice, Page } from "../../../ui/layout.js";
import { useRef, useState } from "../../../vendor/hooks.js";
import { LimitSettings } from "../limits.js";
import { ResultCard } from "../result.js";
import { Verdict } from "../verdicts.js";

/**
 * @typedef {import("../../../ui/dropzone.js").Picked} Picked
 * @typedef {{name: string, picked: Picked, result?: import("../result.js").Result, error?: Error, csv?: string}} Outcome
 */

// Every overlay stays in the page's memory.
const MAX_FILES = 100;
const [BUSY_TRIES, BUSY_PAUSE_MS] = [30, 1000];

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Inspect({ project }) {
  const [base, isAdmin] = [`projects/${project.slug}`, project.role === "admin"];
  const learning = useResource(isAdmin ? `${base}/learning/` : null);
  /** @type {{name: string}[]} */
  const products = useResource(`${base}/products/`).data ?? [];
  const [asked, setAsked] = useState({ files: /** @type {Picked[]} */ ([]), product: "" });
  const [outcomes, setOutcomes] = useState(/** @type {Outcome[]} */ ([]));
  const [chosen, setChosen] = useState(0);
  const latest = useRef({});

  const inspect = useAction(async (/** @type {Partial<typeof asked>} */ change) => {
    const { files, product } = (latest.current = { ...asked, ...change });
    const run = latest.current;
    if (files.length > MAX_FILES) {
      throw new Error(
        t("Drop at most {most} files here. For more, use platemark predict.", { most: MAX_FILES }),
      );
    }
    setAsked({ files, product });
    setOutcomes([]);
    if (change.files) setChosen(0);
    for (const picked of files) {
      for await (const outcome of pagesOf(base, picked, product)) {
        if (latest.current !== run) return;
        setOutcomes((earlier) => [...earlier, outcome]);
      }
    }
  });

  function judgeAgain() {
    learning.reload();
    inspect.run({});
  }

  const shown = outcomes[chosen];
  const tables = outcomes.flatMap((outcome) => outcome.csv ?? []);
  const csv = tables.map((table, index) => (index ? table.slice(table.indexOf("\n") + 1) : table)).join("");
  // A table that lacked a file whose request failed would look complete.
  const isWhole = !inspect.busy && tables.length === outcomes.length;
  const actions = html`${products.length > 0 &&
  html`<${Select}
    aria-label=${t("Product")}
    options=${{
      "": t("Product by file name"),
      ...Object.fromEntries(products.map(({ name }) => [name, name])),
    }}
    value=${asked.product}
    onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
      inspect.run({ product: event.currentTarget.value })}
  />`}
  ${csv && !isWhole && html`<button disabled>${t("Save CSV")}</button>`}
  ${csv &&
  isWhole &&
  html`<a class="button" href="data:text/csv,${encodeURIComponent(csv)}" download="inspection.csv"
    >${t("Save CSV")}</a
  >`}`;
  return html`<${Page}
    title=${t("Inspect")}
    lead=${t("Measure images with the project's model. They are not added to the project.")}
    actions=${actions}
  >
    <${Dropzone}
      onFiles=${(/** @type {Picked[]} */ files) => inspect.run({ files })}
      disabled=${inspect.busy}
      slim=${outcomes.length > 0}
    >
      <strong role="status">${inspect.busy ? t("Inspecting…") : t("Drop images here")}</strong>
    <//>
    <${ErrorNotice} error=${inspect.error} />
    ${outcomes.length > 1 &&
    html`<div class="row outcomes">
      ${outcomes.map(
        ({ name, result }, index) =>
          html`<button aria-pressed=${index === chosen} title=${name} onClick=${() => setChosen(index)}>
            <${Verdict} verdict=${result?.verdict} />
            <span class="truncate">${name}</span>
          </button>`,
      )}
    </div>`}
    <${ErrorNotice} error=${shown?.error} />
    ${shown?.result &&
    html`<${ResultCard}
      name=${shown.name}
      result=${shown.result}
      actions=${isAdmin && html`<${SendToLabeling} key=${shown} slug=${project.slug} outcome=${shown} />`}
    />`}
    ${learning.data &&
    html`<${LimitSettings} project=${project} learning=${learning.data} onSaved=${judgeAgain} />`}
  <//>`;
}

/** @param {{slug: string, outcome: Outcome}} props */
function SendToLabeling({ slug, outcome: { picked, result } }) {
  const [sample, setSample] = useState(/** @type {{id: number} | null} */ (null));
  const send = useAction(async () => {
    const form = formOf(picked, { page: String(result?.page) });
    setSample(await uploadInTurn(`projects/${slug}/inspect/to-labeling/`, form));
  });
  return sample
    ? html`<a class="button" href="/p/${slug}/images/${sample.id}">${t("Sent. Open the image")}</a>`
    : html`<button disabled=${send.busy} onClick=${send.run}>${t("Send to labeling")}</button>
        <${ErrorNotice} error=${send.error} />`;
}

/** @type {(picked: Picked, fields: Record<string, string>) => FormData} */
function formOf({ file, path }, fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...fields, name: path, file })) form.set(name, value);
  return form;
}

/**
 * The server turns callers away while it has too many.
 * @type {(path: string, form: FormData) => Promise<any>}
 */
async function uploadInTurn(path, form) {
  for (let tries = 1; ; tries++) {
    try {
      return await upload(path, form);
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 429) || tries === BUSY_TRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, BUSY_PAUSE_MS));
    }
  }
}

/** @type {(base: string, picked: Picked, product: string) => AsyncGenerator<Outcome>} */
async function* pagesOf(base, picked, product) {
  const form = formOf(picked, { product });
  try {
    for (let page = 1, pages = 1; page <= pages; page++) {
      const result = await uploadInTurn(`${base}/inspect/?attach=true&error_as_row=true&page=${page}`, form);
      pages = result.pages;
      const name = pages > 1 ? t("{file} (page {page})", { file: picked.path, page }) : picked.path;
      const error = result.error && new Error(t("{file}: {cause}", { file: name, cause: result.error }));
      yield { name, picked, csv: result.csv, ...(error ? { error } : { result }) };
    }
  } catch (error) {
    yield { name: picked.path, picked, error: /** @type {Error} */ (error) };
  }
}
