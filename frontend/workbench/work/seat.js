import { api, ApiError } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { Store } from "../../lib/store.js";

// A longer silence than this is a break, of which only this much counts as looking.
const IDLE_SECONDS = 20;
// After these refusals, the person is shown the other version and chooses.
const SETTLED_BY_CHOICE = ["draft_conflict", "stale_label"];

/** One task, from when it opens until it is answered, skipped or lost. */
export class Seat extends Store {
  busy = false;
  hasWork = false;
  isOver = false;
  isReopened = false;
  activeSeconds = 0;
  /** @type {Error | undefined} Why the last attempt failed; it can be made again. */
  error;
  /** Why this seat can take no answer. */
  lost = "";
  /** @type {{at: number[] | null} | null} A flag that is being written. */
  flag = null;
  #lastInput = performance.now();

  /**
   * @param {Partial<import("./types.js").Task>} task Work outside the queues has only an image and a pre-label.
   * @param {(answered: boolean) => void} leave
   */
  constructor(task, leave, path = `seats/${task.id}/`) {
    super();
    this.task = /** @type {import("./types.js").Task} */ (task);
    this.path = path;
    this.leave = leave;
  }

  /** Count active time until the returned function is called. */
  startClock() {
    const lifetime = new AbortController();
    this.#lastInput = performance.now();
    const tick = () => {
      const now = performance.now();
      this.activeSeconds += Math.min((now - this.#lastInput) / 1000, IDLE_SECONDS);
      this.#lastInput = now;
    };
    for (const type of ["pointermove", "pointerdown", "wheel", "keydown"]) {
      addEventListener(type, tick, { capture: true, passive: true, signal: lifetime.signal });
    }
    addEventListener("focus", () => (this.#lastInput = performance.now()), { signal: lifetime.signal });
    return () => lifetime.abort();
  }

  /**
   * Act on the seat and go on to the next image.
   * @param {"answer" | "vote" | "ruling" | "skip" | "flag"} verb
   * @param {object} [body]
   * @param {() => Promise<void>} [prepare]
   */
  async finish(verb, body, prepare) {
    const isDone = await this.attempt(async () => {
      await prepare?.();
      await api.post(`${this.path}${verb}/`, body);
    });
    if (isDone) this.end(verb !== "skip" && verb !== "flag");
  }

  /**
   * Hold the screen still for a request, and say whether it succeeded. If it did, the screen stays held.
   * @param {() => Promise<unknown>} request
   */
  async attempt(request) {
    if (this.busy) return false;
    this.set({ busy: true, error: undefined });
    try {
      await request();
      return true;
    } catch (error) {
      this.set({ busy: false });
      this.fail(/** @type {Error} */ (error));
      return false;
    }
  }

  /** @param {Error} error */
  fail(error) {
    if (!(error instanceof ApiError)) this.set({ error });
    else if (isAccessLost(error)) this.set({ lost: accessLostText(error) });
    else if (error.code === "new_answers") this.#showNewAnswers();
    else if (error.status !== 409) this.set({ error });
    else if (!SETTLED_BY_CHOICE.includes(error.code)) this.set({ lost: error.message });
  }

  /** @param {boolean} answered */
  end(answered) {
    this.set({ busy: true, isOver: true });
    this.leave(answered);
  }

  #showNewAnswers() {
    api.get(this.path).then(
      ({ review }) => this.set({ task: { ...this.task, review: review ?? this.task.review } }),
      (error) => this.fail(error),
    );
  }
}

/**
 * To someone who has left a team, its project and its seats do not exist.
 * @param {unknown} error
 */
export const isAccessLost = (error) =>
  error instanceof ApiError && (error.status === 404 || error.code === "permission_denied");

/** @param {ApiError} error */
export const accessLostText = (error) =>
  error.status === 404
    ? t("You are no longer on this project's team, or this work has been deleted.")
    : error.message;
