/** An admin edits an image's gold, or gives it its first. With a gallery's query, image follows image. */

import { BrowserDraft } from "../editor/browser-draft.js";
import { EditorScreen, useEditor } from "../editor/screen.js";
import { api, ApiError } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { t } from "../../lib/i18n.js";
import { navigate } from "../../lib/router.js";
import { Dialog } from "../../ui/dialog.js";
import { Field, Form } from "../../ui/forms.js";
import { toast } from "../../ui/toast.js";
import { useMemo, useState } from "../../vendor/hooks.js";
import { fetchPicture } from "../viewer/pixels.js";
import { ActionButton } from "../work/controls.js";
import { Question } from "../work/dialogs.js";
import { Opened } from "../work/interlude.js";
import { IssueList, useIssues } from "../work/issues.js";
import { Seat } from "../work/seat.js";

/**
 * @typedef {import("../../lib/types.js").Reply<"/api/samples/{sample_id}/editable/">} Editable
 *
 * @typedef {object} Tour The images that the gallery's filter held when the admin began.
 * @property {number[]} ids
 * @property {string} reason The last one given, which is often the next one too.
 * @property {{id: number, picture: Promise<import("../viewer/pixels.js").Picture>}} [ahead]
 */

/** @type {Promise<Tour> | null} Handed from one image's page to the next. */
let handedOn = null;

/** @param {import("../../lib/types.js").PageProps} props */
export default function EditGold({ project, user, reloadProject, params }) {
  const id = Number(params.id);
  const images = `/p/${project.slug}/images`;
  const title = t("Edit the gold");

  const touring = useMemo(() => handedOn ?? beginTour(project.slug, id), []);
  handedOn = null;

  /** @param {1 | -1} way */
  async function go(way) {
    const tour = await touring;
    const to = tour.ids[tour.ids.indexOf(id) + way];
    if (!to) return navigate(location.search ? `${images}${location.search}` : `${images}/${id}`);
    handedOn = Promise.resolve(tour);
    navigate(`${images}/${to}/edit${location.search}`, { replace: true });
  }
  const next = () => go(1);

  async function open() {
    const tour = await touring;
    const { ids, ahead } = tour;
    tour.ahead = undefined;
    const [editable, picture] = await Promise.all([
      api.get(`samples/${id}/editable/`),
      ahead?.id === id ? ahead.picture : fetchPicture({ id }),
    ]);
    const following = ids[ids.indexOf(id) + 1];
    if (following) tour.ahead = { id: following, picture: fetchPicture({ id: following }) };
    // It is fetched again, and the failure shown, when the image is due.
    tour.ahead?.picture.catch(() => (tour.ahead = undefined));
    const seat = new Seat({ ...editable, can_suggest: project.geometry === "point" }, next, `samples/${id}/`);
    const drafts = new BrowserDraft(
      seat,
      `${user.id}.${id}.${editable.image.name}`,
      editable.label?.id ?? null,
    );
    return { seat, picture, editable, tour, drafts, back: ids[0] === id ? undefined : () => go(-1) };
  }

  return html`<${Opened} ...${{ project, reloadProject, title, open }} onPass=${next}>
    ${(/** @type {object} */ opened) =>
      html`<${Editing} ...${{ project, reloadProject, title, next, ...opened }} />`}
  <//>`;
}

/** @type {(slug: string, id: number) => Promise<Tour>} */
async function beginTour(slug, id) {
  const { ids = [] } = location.search
    ? await api.get(`projects/${slug}/samples/ids/${location.search}`)
    : {};
  return { ids: ids.includes(id) ? ids : [id, ...ids], reason: "" };
}

/** @param {import("../work/types.js").ScreenProps & {editable: Editable, tour: Tour, drafts: BrowserDraft, next: () => void}} screen */
function Editing(screen) {
  const { project, seat, editable, tour, drafts, next } = screen;
  const { image, label, prelabel, in_round } = editable;
  const editor = useEditor(
    screen,
    label ?? { shapes: prelabel?.shapes ?? {}, attributes: seat.task.prelabel?.attributes ?? [] },
  );
  const warnings = useIssues(editor.viewer, editor.tool.warnings(editor.marks, project.ignored_rules));
  const [dialog, setDialog] = useState("");
  const close = () => setDialog("");

  /** @param {string} reason */
  async function save(reason) {
    const { shapes, attributes, active_seconds, edits, assists } = editor.work;
    const isSaved = await seat.attempt(async () => {
      try {
        await api.post(`${seat.path}gold/`, {
          shapes,
          attributes,
          active_seconds,
          edits,
          assists,
          reason,
          replaces: drafts.basis,
        });
      } catch (error) {
        if (error instanceof ApiError && error.code === "stale_label") await showNewerGold();
        throw error;
      }
    });
    if (!isSaved) return;
    tour.reason = reason;
    toast(t("{name} has its new gold.", image), "good");
    seat.end(true);
  }

  async function showNewerGold() {
    const { label } = await api.get(`${seat.path}editable/`);
    drafts.set({ basis: label?.id ?? null, rival: { draft: label ?? { shapes: {}, attributes: [] } } });
  }

  const isUnchanged = label && !seat.hasWork;
  const commands = {
    submit: () => (isUnchanged ? next() : setDialog("save")),
    nextImage: tour.ids.length > 1 ? next : undefined,
    discard: () => (seat.hasWork ? setDialog("discard") : seat.end(false)),
    skip: undefined,
    flag: undefined,
  };
  const place = { place: number(tour.ids.indexOf(image.id) + 1), total: number(tour.ids.length) };
  const notices = [
    in_round && t("People are working on this image. Saving ends their round."),
    drafts.restored && t("These are your unsaved changes from before."),
  ].filter(Boolean);
  const explanations = notices.map((text) => html`<p class="notice warn">${text}</p>`);

  return html`<${EditorScreen}
      screen=${{ ...screen, title: label ? t("Edit the gold") : t("Label this image") }}
      editor=${editor}
      issues=${warnings}
      commands=${commands}
      submit=${isUnchanged ? t("Keep as it is") : t("Save as gold")}
      hint=${label ? t("The gold that you replace stays in the image's history.") : undefined}
      moreAnswers=${html`<div class="pair">
        <${ActionButton} commands=${commands} action="discard" />
        <${ActionButton} commands=${commands} action="nextImage">${t("Next ({place} of {total})", place)}<//>
      </div>`}
    >
      ${notices.length > 0 && html`<section>${explanations}</section>`}
      ${warnings.all.length > 0 && html`<${IssueList} title=${t("Warnings")} issues=${warnings} />`}
    <//>
    ${dialog === "save" &&
    html`<${Dialog} title=${t("Save as gold")} onClose=${close}>
      ${explanations} ${!editor.marks.length && html`<p class="notice warn">${editor.tool.emptyQuestion}</p>`}
      <${Form}
        submit=${t("Save")}
        onCancel=${close}
        onSubmit=${(/** @type {{reason: string}} */ { reason }) => {
          close();
          save(reason);
        }}
      >
        <${Field}
          label=${t("Reason")}
          hint=${t("Kept in the image's history.")}
          name="reason"
          maxlength="500"
          autocomplete="off"
          defaultValue=${tour.reason}
          required=${drafts.basis !== null}
        />
      <//>
    <//>`}
    ${dialog === "discard" &&
    html`<${Question}
      title=${t("Discard your changes?")}
      confirm=${t("Discard")}
      onConfirm=${() => seat.end(false)}
      onClose=${close}
    >
      ${t("The image stays as it was.")}
    <//>`}`;
}
