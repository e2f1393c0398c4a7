import { LimitSettings } from "../limits.js";
import { ResultCard, Verdict } from "../result.js";
import { upload } from "../../../lib/api.js";
import { html } from "../../../lib/html.js";
import { useAction, useResource } from "../../../lib/resource.js";
import { Dropzone } from "../../../ui/dropzone.js";
import { ErrorNotice, Page } from "../../../ui/layout.js";
import { useRef, useState } from "../../../vendor/hooks.js";

/** @typedef {{name: string, result?: import("../result.js").Result, error?: Error, csv?: string}} Outcome */

// Every overlay stays in the page's memory.
const MAX_FILES = 100;

/** @param {import("../../../lib/types.js").PageProps} props */
export default function Inspect({ project }) {
  const base = `projects/${project.slug}`;
  const state = useResource(project.role === "admin" ? `${base}/learning/` : null);
  const [outcomes, setOutcomes] = useState(/** @type {Outcome[]} */ ([]));
  const [dropped, setDropped] = useState(/** @type {import("../../../ui/dropzone.js").Picked[]} */ ([]));
  const latest = useRef({});
  const [chosen, setChosen] = useState(0);

  const inspect = useAction(async (/** @type {import("../../../ui/dropzone.js").Picked[]} */ files) => {
    if (files.length > MAX_FILES)
      throw new Error(`Drop at most ${MAX_FILES} files here. For more, use platemark predict.`);
    const run = (latest.current = {});
    setDropped(files);
    setOutcomes([]);
    if (files !== dropped) setChosen(0);
    for (const { file, path } of files) {
      for await (const outcome of pagesOf(base, file, path)) {
        if (latest.current !== run) return;
        setOutcomes((earlier) => [...earlier, outcome]);
      }
    }
  });

  function judgeAgain() {
    state.reload();
    inspect.run(dropped);
  }

  const shown = outcomes[chosen];
  const tables = outcomes.flatMap((outcome) => outcome.csv ?? []);
  const csv = tables.map((table, index) => (index ? table.slice(table.indexOf("\n") + 1) : table)).join("");
  return html`<${Page}
    title="Inspect"
    lead="Measure images with the project's model. They are not added to the project."
    actions=${csv &&
    html`<a class="button" href="data:text/csv,${encodeURIComponent(csv)}" download="inspection.csv"
      >Save CSV</a
    >`}
  >
    <${Dropzone} onFiles=${inspect.run} disabled=${inspect.busy} slim=${outcomes.length > 0}>
      <strong role="status">${inspect.busy ? "Inspecting…" : "Drop images here"}</strong>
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
    ${shown?.result && html`<${ResultCard} name=${shown.name} result=${shown.result} />`}
    ${state.data && html`<${LimitSettings} base=${base} learning=${state.data} onSaved=${judgeAgain} />`}
  <//>`;
}

/**
 * @param {string} base
 * @param {File} file
 * @param {string} path
 * @returns {AsyncGenerator<Outcome>}
 */
async function* pagesOf(base, file, path) {
  const form = new FormData();
  form.set("file", file);
  form.set("name", path);
  try {
    for (let page = 1, pages = 1; page <= pages; page++) {
      const result = await upload(`${base}/inspect/?attach=true&error_as_row=true&page=${page}`, form);
      pages = result.pages;
      const name = pages > 1 ? `${path} (page ${page})` : path;
      const outcome = result.error ? { error: new Error(`${name}: ${result.error}`) } : { result };
      yield { name, csv: result.csv, ...outcome };
    }
  } catch (error) {
    yield { name: path, error: /** @type {Error} */ (error) };
  }
}
