import { api, ApiError, sessionEvents } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { Store } from "../../lib/store.js";
import { isAccessLost } from "../work/seat.js";
import { keyOf } from "./local-drafts.js";

/**
 * @typedef {import("../work/types.js").Work} Work
 * @typedef {{draft: Work, draft_version: number}} Rival
 */

const [PAUSE_MS, RETRY_MS] = [500, 3000];
// Browsers refuse to send more than 64 KiB from a page that is closing.
const KEEPALIVE_LIMIT = 60_000;

/**
 * Keeps unfinished work: in this browser at once, and on the server after a pause.
 *
 * A save whose reply never came may or may not have landed, so it is sent again unchanged before any newer one.
 * That way a version conflict always means another tab.
 */
export class Drafts extends Store {
  /** @type {Rival | null} What another tab saved, until the person chooses between the two. */
  rival = null;
  /** @type {Error | undefined} Why the server does not have the latest work. */
  error;
  isKeptHere = true;
  /** @type {Work | null} */
  #unconfirmed = null;
  /** @type {Work | null} */
  #unsent = null;
  #version;
  #key;
  /** @type {string | null} */
  #stored;
  #saving = Promise.resolve();
  #timer = 0;

  /** @param {import("../work/seat.js").Seat} seat */
  constructor(seat) {
    super();
    const { task } = (this.seat = seat);
    this.#key = keyOf(task);
    this.#version = task.draft_version;
    this.#stored = localStorage.getItem(this.#key);
    if (this.#stored) [this.#version, this.#unconfirmed, this.#unsent] = JSON.parse(this.#stored);
    /** Where the person left off. */
    this.restored = this.#unsent ?? this.#unconfirmed ?? task.draft;
    seat.hasWork = Boolean(this.restored) && !seat.isReopened;
  }

  get isSaved() {
    return !this.#unsent && !this.#unconfirmed;
  }

  get status() {
    if (this.error && !this.isKeptHere) return t("Not saved; keep this tab open");
    if (this.error) return t("Kept in this browser; not on the server yet");
    if (!this.isSaved) return t("Saving…");
    return this.seat.hasWork ? t("Draft saved") : "";
  }

  /** Save in the background until the returned function is called. */
  start() {
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const save = () => this.#saveQuietly();
    addEventListener("online", save, { signal });
    addEventListener("pagehide", save, { signal });
    document.addEventListener("visibilitychange", save, { signal });
    sessionEvents.addEventListener("renewed", save, { signal });
    const retry = setInterval(() => this.error && save(), RETRY_MS);
    const unsubscribe = this.seat.subscribe(() => this.seat.isOver && this.#forget());
    save();
    return () => {
      lifetime.abort();
      clearInterval(retry);
      unsubscribe();
      save();
    };
  }

  /** @param {Work} work */
  keep(work) {
    this.seat.hasWork = true;
    this.#unsent = work;
    this.#store();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#saveQuietly(), PAUSE_MS);
  }

  /** Resolves once the server has everything, and rejects if another tab got there first. */
  save() {
    clearTimeout(this.#timer);
    return (this.#saving = this.#saving.catch(() => {}).then(() => this.#send()));
  }

  /** @param {Work} work What the person chose, which replaces the other tab's draft. */
  settle(work) {
    this.#version = /** @type {Rival} */ (this.rival).draft_version;
    this.rival = this.#unconfirmed = null;
    this.keep(work);
  }

  #saveQuietly() {
    if (!this.rival && !this.seat.lost) this.save().catch(() => {});
  }

  async #send() {
    try {
      while (!this.isSaved) {
        if (!this.#unconfirmed) [this.#unconfirmed, this.#unsent] = [this.#unsent, null];
        this.#store();
        const body = { ...this.#unconfirmed, draft_version: this.#version };
        const keepalive = JSON.stringify(body).length < KEEPALIVE_LIMIT;
        const saved = await api.put(`${this.seat.path}draft/`, body, { keepalive });
        [this.#version, this.#unconfirmed, this.error] = [saved.draft_version, null, undefined];
        this.#store();
      }
    } catch (error) {
      if (error instanceof ApiError) this.#refused(error);
      this.set({ error });
      throw error;
    }
  }

  /** @param {ApiError} error */
  #refused(error) {
    if (error.code === "draft_conflict" && error.body.draft) this.rival = /** @type {any} */ (error.body);
    // A server restored from a backup has an older version, but no draft to choose.
    else if (error.code === "draft_conflict") this.#version = error.body.draft_version;
    // A seat that is being finished learns this from its own request.
    else if ((error.status === 409 || isAccessLost(error)) && !this.seat.busy) this.seat.fail(error);
    // Work that the server calls invalid did not land, and must not hold up its correction.
    else if (error.status === 400 && this.#unsent) this.#unconfirmed = null;
  }

  #forget() {
    this.#unsent = this.#unconfirmed = null;
    this.#store();
  }

  #store() {
    if (!this.isSaved) {
      const copy = JSON.stringify([this.#version, this.#unconfirmed, this.#unsent, Date.now()]);
      try {
        localStorage.setItem(this.#key, copy);
        [this.#stored, this.isKeptHere] = [copy, true];
      } catch {
        // The browser's storage is full. That must not keep the work from the server.
        this.isKeptHere = false;
      }
    } else if (localStorage.getItem(this.#key) === this.#stored) localStorage.removeItem(this.#key);
    this.changed();
  }
}
