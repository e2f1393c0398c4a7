import { strandedDrafts } from "../editor/local-drafts.js";
import { api, ApiError, sessionEvents } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { whenWatched } from "../../lib/polling.js";
import { Store } from "../../lib/store.js";
import { toast } from "../../ui/toast.js";
import { askForTask, FRESH_MS, takeHeadStart } from "../head-start.js";
import { fetchPicture } from "../viewer/pixels.js";
import { isAccessLost, Seat } from "./seat.js";

/**
 * @typedef {import("./types.js").Task} Task
 * @typedef {{id: number, name: string, draft: import("./types.js").Work, forget?: () => void}} Lost
 * @typedef {{task: Task, picture: Promise<import("../viewer/pixels.js").Picture>, takenAt: number, isReopened?: boolean}} Taken
 */

const LINGER_MS = 200;
const POLL_MS = { preparing: 2000, empty: 10_000, failed: 5000 };

/** One person's way through one kind of task: the image in hand, and the next one fetched ahead. */
export class Queue extends Store {
  /** @type {"loading" | "ready" | "empty" | "preparing" | "failed"} */
  state = "loading";
  /** @type {Seat | null} */
  seat = null;
  /** @type {import("../viewer/pixels.js").Picture | null} */
  picture = null;
  /** @type {Error | undefined} */
  error;
  done = 0;
  /** @type {Lost[]} Drafts whose images went to others while this person was away, until they have been told. */
  lost = [];
  /** @type {{id: number, reason: string} | null} The answer that "Back" could not reopen. */
  finalAnswer = null;

  /** @type {Taken | null} */
  #ahead = null;
  /** @type {Taken | null} What was in hand when the person went back. */
  #putAside = null;
  #asking = Promise.resolve();
  #isGoingBack = false;
  #lifetime = new AbortController();
  #stopPolling = () => {};

  /**
   * @param {string} slug
   * @param {string} kind label, vote or adjudicate.
   */
  constructor(slug, kind) {
    super();
    this.slug = slug;
    this.kind = kind;
  }

  /** @type {(slug: string, kind: string) => Queue} */
  static open(slug, kind) {
    const queue = new Queue(slug, kind);
    queue.#start();
    return queue;
  }

  #start() {
    const { signal } = this.#lifetime;
    addEventListener("pagehide", () => this.#handBack(), { signal });
    sessionEvents.addEventListener("renewed", () => this.state === "failed" && this.advance(), { signal });
    this.advance();
  }

  close() {
    this.#lifetime.abort();
    this.#stopPolling();
    this.#handBack();
  }

  /** @param {boolean} [isPolling] Nobody asked, so the screen changes only when there is news. */
  async advance(isPolling = false) {
    this.#stopPolling();
    /** @type {Seat | null} */
    let seat = null;
    // The last screen stays up if the next image comes quickly.
    const slow = setTimeout(() => this.state === "ready" && this.set({ state: "loading", seat }), LINGER_MS);
    if (this.state === "failed" && !isPolling) this.set({ state: "loading", seat });
    try {
      await this.#asking;
      const taken = await this.#next();
      if (!taken) return;
      seat = new Seat(taken.task, (answered) => this.#leave(answered));
      seat.isReopened = Boolean(taken.isReopened);
      if (this.state !== "ready") this.set({ state: "loading", seat });
      const picture = await taken.picture;
      this.set({ state: "ready", seat, picture });
      if (!taken.isReopened) this.#asking = this.#fetchAhead(taken.task);
    } catch (error) {
      this.set({ state: "failed", seat, picture: null, error });
      if (!seat && !isAccessLost(error)) this.#poll("failed");
    } finally {
      clearTimeout(slow);
      if (this.#lifetime.signal.aborted) this.#handBack();
    }
  }

  /** Take back the last answer. The image in hand stays held, and comes again after it. */
  async back() {
    const { seat, picture } = this;
    if (this.#isGoingBack || seat?.busy) return;
    this.#isGoingBack = true;
    this.#stopPolling();
    seat?.set({ busy: true });
    const task = await this.#reopenLast();
    await this.#asking;
    if (task) {
      if (this.#ahead) release(this.#ahead.task);
      this.#ahead = { ...this.#take(task, null), isReopened: true };
      // It is asked for again when it is due, since its draft may have changed.
      this.#putAside = seat && picture && { task: seat.task, picture: Promise.resolve(picture), takenAt: 0 };
      this.done = Math.max(this.done - 1, 0);
    } else seat?.set({ busy: false });
    if (task || !seat) await this.advance();
    this.#isGoingBack = false;
  }

  /** @returns {Promise<Task | undefined>} */
  async #reopenLast() {
    let last;
    try {
      const { seats } = await api.get(`projects/${this.slug}/my-work/?task=${this.kind}`);
      [last] = seats;
      if (last) return await api.post(`seats/${last.id}/reopen/`);
      toast(t("You have no answer to go back to."));
    } catch (error) {
      if (last && error instanceof ApiError && error.status === 409) {
        this.set({ finalAnswer: { id: last.id, reason: error.message } });
      } else toast(/** @type {Error} */ (error).message, "warn");
    }
  }

  /** The person has been told of the first lost draft. */
  acknowledgeLoss() {
    this.lost.shift()?.forget?.();
    this.changed();
  }

  /** @param {boolean} answered */
  #leave(answered) {
    if (answered) this.done++;
    if (!this.#lifetime.signal.aborted) this.advance();
  }

  async #next() {
    const ahead = this.#ahead;
    [this.#ahead, this.#putAside] = [this.#putAside, null];
    // The server reports each loss once. One that was seen as it happened is collected now, and not shown again.
    const seen = this.seat?.lost && this.seat.task.id;
    if (ahead && !seen && Date.now() - ahead.takenAt < FRESH_MS) return ahead;
    /** @type {import("../head-start.js").HeadStart} */
    const { task, preparing, lost, picture } =
      (await takeHeadStart(this.slug, this.kind)) ?? (await askForTask(this.slug, this.kind, []));
    // This browser's copy of a draft comes first, since it is newer than the server's.
    for (const draft of [...(await strandedDrafts(task?.id)), ...lost]) {
      if (draft.id !== seen && !this.lost.some(({ id }) => id === draft.id)) this.lost.push(draft);
    }
    if (task) return this.#take(task, picture ? { task, picture } : ahead);
    const state = preparing ? "preparing" : "empty";
    this.set({ state, seat: null, picture: null });
    this.#poll(state);
    return null;
  }

  /** @param {keyof POLL_MS} state */
  #poll(state) {
    if (!this.#lifetime.signal.aborted)
      this.#stopPolling = whenWatched(POLL_MS[state], () => this.advance(true));
  }

  /** @param {Task} current */
  async #fetchAhead(current) {
    if (this.#lifetime.signal.aborted) return;
    // Whatever fails here is tried again, and shown, when the image is due.
    const { task } = await askForTask(this.slug, this.kind, [current.id]).catch(() => ({ task: null }));
    if (!task) return;
    const ahead = (this.#ahead = this.#take(task, null));
    ahead.picture.catch(() => this.#ahead === ahead && (this.#ahead = null));
    if (this.#lifetime.signal.aborted) release(task);
  }

  /** @type {(task: Task, known: Omit<Taken, "takenAt"> | null) => Taken} */
  #take = (task, known) => ({
    task,
    picture:
      known?.task.image.id === task.image.id
        ? known.picture
        : fetchPicture(task.image, this.#lifetime.signal),
    takenAt: Date.now(),
  });

  #handBack() {
    if (this.#ahead) release(this.#ahead.task);
    if (this.seat && !this.seat.hasWork) release(this.seat.task);
    this.#ahead = null;
  }
}

/**
 * If this never arrives, the lease runs out instead.
 * @param {Task} task
 */
const release = (task) =>
  api.post(`seats/${task.id}/release/`, undefined, { keepalive: true }).catch(() => {});
