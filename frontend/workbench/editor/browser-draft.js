import { t } from "../../lib/i18n.js";
import { Store } from "../../lib/store.js";

/** @typedef {import("../work/types.js").Work} Work */

/** Keeps unfinished work that has no seat on the server, in this browser alone. It stands in for `Drafts`. */
export class BrowserDraft extends Store {
  /** @type {{draft: Work} | null} What someone else saved meanwhile, until the person chooses between the two. */
  rival = null;
  /** @type {Error | undefined} */
  error;

  /**
   * @param {import("../work/seat.js").Seat} seat
   * @param {string} name
   * @param {number | null} basis The label that the work starts from.
   */
  constructor(seat, name, basis) {
    super();
    this.seat = seat;
    this.key = `platemark.edit.1.${name}`;
    /** @type {{basis: number | null, work?: Work}} */
    const stored = JSON.parse(localStorage.getItem(this.key) ?? "null") ?? { basis };
    this.basis = stored.basis;
    this.restored = stored.work;
    seat.hasWork = Boolean(stored.work);
  }

  get status() {
    if (this.error) return t("Not saved; keep this tab open");
    return this.seat.hasWork ? t("Kept in this browser until you save") : "";
  }

  start() {
    return this.seat.subscribe(() => this.seat.isOver && localStorage.removeItem(this.key));
  }

  /** @param {Work} work */
  keep(work) {
    this.seat.hasWork = true;
    try {
      localStorage.setItem(this.key, JSON.stringify({ basis: this.basis, work }));
      this.set({ error: undefined });
    } catch (error) {
      this.set({ error });
    }
  }

  /** @param {Work} work What the person chose. */
  settle(work) {
    this.rival = null;
    this.keep(work);
  }
}
