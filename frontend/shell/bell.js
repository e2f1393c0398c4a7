import { api } from "../lib/api.js";
import { moment, number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t, tn } from "../lib/i18n.js";
import { useResource } from "../lib/resource.js";
import { Dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { Empty, Loaded } from "../ui/layout.js";
import { useState } from "../vendor/hooks.js";
import { ICONS } from "./icons.js";

/** @typedef {import("../lib/types.js").Schemas["Notice"]} Notice */

const POLL_MS = 15_000;

/** What needs this person, in all of their projects. */
export function Bell() {
  const notices = useResource("notices/", { every: POLL_MS });
  const [isOpen, setOpen] = useState(false);
  /** @type {Notice[]} */
  const all = notices.data ?? [];
  const unread = all.filter((notice) => !notice.is_read).length;

  function open() {
    setOpen(true);
    notices.reload();
  }
  // They are marked on closing, so that the new ones stand out while they are read. If it fails, they stay new.
  function close() {
    setOpen(false);
    if (unread) api.post("notices/read/", { up_to: all[0].id }).then(notices.reload, () => {});
  }

  /** @param {Notice} notice */
  const entry = (notice) =>
    html`<a
      key=${notice.id}
      class="bell-entry ${notice.is_read ? "" : "unread"}"
      href=${notice.link}
      onClick=${close}
    >
      <span class="prose">${notice.text}</span>
      <span class="muted small">${notice.project} · ${moment(notice.created_at)}</span>
    </a>`;
  const list = () =>
    all.length ? html`<div>${all.map(entry)}</div>` : html`<${Empty} title=${t("Nothing needs you.")} />`;
  const title = unread ? tn("{count} new notice", "{count} new notices", unread) : t("Notices");
  return html`<button class="quiet icon-only bell" title=${title} aria-label=${title} onClick=${open}>
      <${Icon} size=${16} path=${ICONS.bell} />
      ${unread > 0 && html`<span class="badge">${number(unread)}</span>`}
    </button>
    ${isOpen &&
    html`<${Dialog} title=${t("Notices")} onClose=${close}>
      <${Loaded} resource=${notices}>${list}<//>
      <div class="row end"><button onClick=${close}>${t("Close")}</button></div>
    <//>`}`;
}
