/**
 * Do something after a pause, or as soon after it as the tab is in view: a forgotten tab asks for nothing.
 * @param {number} milliseconds
 * @param {() => void} action
 * @returns {() => void} Calls it off.
 */
export function whenWatched(milliseconds, action) {
  const timer = setTimeout(() => {
    if (document.hidden) document.addEventListener("visibilitychange", action, { once: true });
    else action();
  }, milliseconds);
  return () => {
    clearTimeout(timer);
    document.removeEventListener("visibilitychange", action);
  };
}

/**
 * The pause before asking about a job again: short at first, since most jobs are, and longer as it goes on.
 * @param {number} since When the wait began, by `performance.now()`.
 */
export const jobPause = (since) => Math.min(Math.max((performance.now() - since) / 5, 80), 1000);
