import { api } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { useAction } from "../../lib/resource.js";
import { isActive, JobProgress, useJob } from "../../ui/job.js";
import { ErrorNotice } from "../../ui/layout.js";
import { useState } from "../../vendor/hooks.js";

/**
 * A button that downloads a model for a station, after exporting it if nobody has yet, and the export's progress.
 * @param {string} modelPath
 */
export function useStationFile(modelPath) {
  const path = `${modelPath}station-file/`;
  const [started, setStarted] = useState(/** @type {{path: string, id: number} | null} */ (null));
  const download = () =>
    Object.assign(document.createElement("a"), { href: `/api/${path}`, download: "" }).click();
  const job = useJob(
    started?.path === path ? started.id : null,
    ({ status }) => status === "done" && download(),
  );
  const start = useAction(async () => {
    const queued = await api.post(path);
    if (queued) setStarted({ path, id: queued.id });
    else download();
  });
  return {
    button: html`<button disabled=${start.busy || (job && isActive(job))} onClick=${start.run}>
      ${t("Download for a station")}
    </button>`,
    progress: html`<${ErrorNotice} error=${start.error} /><${JobProgress} job=${job} label=${t("Export")} />`,
  };
}
