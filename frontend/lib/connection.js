/** How the server is answering, for whatever shows it. */

import { Store } from "./store.js";

const SLOW_MS = 3000;

/**
 * - "expired": the server no longer knows us, or this browser is now signed in as someone else.
 * - "renewed": we have signed in again.
 * - "reachable": the server answers again after a failure.
 * - "denied": the path in `detail` was refused or not found, so our place in the project may have changed.
 */
export const sessionEvents = new EventTarget();

class Connection extends Store {
  isDown = false;
  /** When the server last came back, by `performance.now()`. */
  lastRecovery = 0;
  /** Requests that have had no answer for some seconds. */
  slowRequests = 0;

  /** @param {boolean} isDown */
  report(isDown) {
    if (isDown === this.isDown) return;
    if (!isDown) this.lastRecovery = performance.now();
    this.set({ isDown });
    if (!isDown) sessionEvents.dispatchEvent(new Event("reachable"));
  }

  /**
   * Await one step of a request. It counts as slow after some seconds, and `giveUp` is called at its limit.
   * @template T
   * @param {Promise<T>} step
   * @param {number} timeLimit In milliseconds.
   * @param {() => void} giveUp
   */
  async watch(step, timeLimit, giveUp) {
    let isSlow = false;
    const timers = [
      setTimeout(giveUp, timeLimit),
      setTimeout(() => {
        isSlow = true;
        this.set({ slowRequests: this.slowRequests + 1 });
      }, SLOW_MS),
    ];
    try {
      return await step;
    } finally {
      timers.forEach(clearTimeout);
      if (isSlow) this.set({ slowRequests: this.slowRequests - 1 });
    }
  }
}

export const connection = new Connection();
