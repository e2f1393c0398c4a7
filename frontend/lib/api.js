/** The public API, as the browser calls it. Paths are relative to /api/. */

import { connection, sessionEvents } from "./connection.js";
import { LANGUAGE, t } from "./i18n.js";

export { sessionEvents };

/** @typedef {RequestInit & {timeLimit?: number}} Options `timeLimit` is the longest silence, in milliseconds. */

const TIME_LIMIT_MS = 30_000;
// The server may read or inspect a file before it answers.
const UPLOAD_TIME_LIMIT_MS = 180_000;
const SIGN_IN_PATHS = ["session/", "setup/"];

export class ApiError extends Error {
  /**
   * @param {number} status 0 when no answer came.
   * @param {{code: string, detail: string} & Record<string, any>} body
   */
  constructor(status, body) {
    super(body.detail);
    this.status = status;
    this.code = body.code;
    this.body = body;
    this.time = performance.now();
  }

  /** Whether the server was away, so that the same call may work in a moment. */
  get isPassing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

let isExpired = false;
sessionEvents.addEventListener("expired", () => (isExpired = true));
sessionEvents.addEventListener("renewed", () => (isExpired = false));

let shownUser = "";

/**
 * Tabs share one cookie. Each says whose name it shows, and the server refuses to act as anyone else.
 * @param {number} userId
 */
export const actAs = (userId) => void (shownUser = String(userId));

/** @param {string} path */
function ownHeaders(path) {
  const csrfToken = document.cookie.match(/(?:^|; )platemark_csrf=([^;]*)/)?.[1] ?? "";
  return {
    "Accept-Language": LANGUAGE,
    "X-CSRFToken": csrfToken,
    "X-Platemark-User": SIGN_IN_PATHS.includes(path) ? "" : shownUser,
  };
}

/** @param {boolean} hasTimedOut */
function noAnswer(hasTimedOut) {
  connection.report(true);
  return hasTimedOut
    ? new ApiError(0, { code: "timeout", detail: t("The server did not answer in time.") })
    : new ApiError(0, { code: "offline", detail: t("The server cannot be reached.") });
}

/**
 * @param {string} path
 * @param {number} status
 * @param {string} text
 */
function failure(path, status, text) {
  if (status === 401) sessionEvents.dispatchEvent(new Event("expired"));
  if (status === 403 || status === 404)
    sessionEvents.dispatchEvent(new CustomEvent("denied", { detail: path }));
  try {
    return new ApiError(status, JSON.parse(text));
  } catch {
    return new ApiError(status, {
      code: "server_error",
      detail: t("The server answered with error {status}.", { status }),
    });
  }
}

/**
 * The response, and `awaited`, which holds each later wait for its body to the same time limit.
 * @param {string} path
 * @param {Options} options
 */
async function send(path, { timeLimit = TIME_LIMIT_MS, signal, ...options }) {
  // A refusal of the old login that arrived just after the new one would sign us out again.
  if (isExpired && !SIGN_IN_PATHS.includes(path)) {
    throw new ApiError(401, { code: "signed_out", detail: t("You were signed out.") });
  }
  signal?.throwIfAborted();
  const call = new AbortController();
  signal?.addEventListener("abort", () => call.abort());

  /** @type {<T>(step: Promise<T>) => Promise<T>} */
  const awaited = (step) =>
    connection
      .watch(step, timeLimit, () => call.abort())
      .catch((error) => {
        throw signal?.aborted ? error : noAnswer(call.signal.aborted);
      });

  const headers = { ...ownHeaders(path), ...options.headers };
  const response = await awaited(fetch(`/api/${path}`, { ...options, headers, signal: call.signal }));
  // These two come from a proxy that cannot reach the server.
  connection.report([502, 504].includes(response.status));
  if (!response.ok) throw failure(path, response.status, await awaited(response.text()));
  return { response, awaited };
}

/**
 * The raw response, for pixels and files. Throws an ApiError unless it is a success, and so does its body.
 * @param {string} path
 * @param {Options} [options]
 */
export async function request(path, options = {}) {
  const { response, awaited } = await send(path, options);
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream({
    async pull(stream) {
      const { done, value } = await awaited(reader.read());
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}

/**
 * @param {string} method
 * @returns {(path: string, body?: unknown, options?: Options) => Promise<any>}
 */
const jsonCall = (method) => async (path, body, options) => {
  const headers = { "Content-Type": "application/json" };
  const { response, awaited } = await send(path, { method, headers, body: JSON.stringify(body), ...options });
  return response.status === 204 ? null : JSON.parse(await awaited(response.text()));
};

export const api = {
  get: jsonCall("GET"),
  post: jsonCall("POST"),
  put: jsonCall("PUT"),
  patch: jsonCall("PATCH"),
  delete: jsonCall("DELETE"),
};

/**
 * Post files. This is XMLHttpRequest because fetch cannot report an upload's progress.
 * @param {string} path
 * @param {FormData} form
 * @param {(sentBytes: number, totalBytes: number) => void} [onProgress]
 * @returns {Promise<any>}
 */
export function upload(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    let silence = 0;
    function restartTimeLimit() {
      clearTimeout(silence);
      silence = setTimeout(() => call.abort(), UPLOAD_TIME_LIMIT_MS);
    }
    call.open("POST", `/api/${path}`);
    for (const [name, value] of Object.entries(ownHeaders(path))) call.setRequestHeader(name, value);
    call.upload.onprogress = (event) => {
      restartTimeLimit();
      onProgress?.(event.loaded, event.total);
    };
    call.onloadend = () => clearTimeout(silence);
    call.onabort = () => reject(noAnswer(true));
    call.onerror = () => reject(noAnswer(false));
    call.onload = () => {
      connection.report(false);
      if (call.status < 300) resolve(JSON.parse(call.responseText || "null"));
      else reject(failure(path, call.status, call.responseText));
    };
    restartTimeLimit();
    call.send(form);
  });
}
