import { api } from "../lib/api.js";
import { connection } from "../lib/connection.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { whenWatched } from "../lib/polling.js";
import { useStore } from "../lib/store.js";
import { useEffect, useState } from "../vendor/hooks.js";

const PROBE_MS = 3000;

/** Says on every page when the server is slow or away, and keeps asking until it is back. */
export function ConnectionStatus() {
  useStore(connection);
  const { isDown, slowRequests } = connection;
  const [failedProbes, setFailedProbes] = useState(0);
  useEffect(() => {
    const probe = () => api.get("session/").catch(() => setFailedProbes(failedProbes + 1));
    return isDown ? whenWatched(PROBE_MS, probe) : undefined;
  }, [isDown, failedProbes]);
  const text = isDown ? t("No connection. Trying again…") : slowRequests > 0 && t("Waiting for the server…");
  return html`<div class="connection" aria-live="polite">
    ${text && html`<span class=${isDown ? "warn" : ""}>${text}</span>`}
  </div>`;
}
