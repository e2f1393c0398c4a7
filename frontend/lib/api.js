/** The public API, as the browser calls it. Paths are relative to /api/. */

export class ApiError extends Error {
  /**
   * @param {number} status 0 when the server could not be reached.
   * @param {{code: string, detail: string} & Record<string, any>} body
   */
  constructor(status, body) {
    super(body.detail);
    this.status = status;
    this.code = body.code;
    this.body = body;
  }

  /** Whether the server was away, so that the same call may work in a moment. */
  get isPassing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** Fires "expired" when the server no longer knows us, and "renewed" once we have signed in again. */
export const sessionEvents = new EventTarget();

const SIGN_IN_PATHS = ["session/", "setup/"];
let isExpired = false;
sessionEvents.addEventListener("expired", () => (isExpired = true));
sessionEvents.addEventListener("renewed", () => (isExpired = false));

const unreachable = () => new ApiError(0, { code: "offline", detail: "The server cannot be reached." });
const csrfToken = () => document.cookie.match(/(?:^|; )platemark_csrf=([^;]*)/)?.[1] ?? "";

/**
 * @param {number} status
 * @param {string} text
 */
function failure(status, text) {
  if (status === 401) sessionEvents.dispatchEvent(new Event("expired"));
  try {
    return new ApiError(status, JSON.parse(text));
  } catch {
    return new ApiError(status, {
      code: "server_error",
      detail: `The server answered with error ${status}.`,
    });
  }
}

/**
 * The raw response, for pixels and files. Throws an ApiError unless it is a success.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  // A refusal of the old login that arrived just after the new one would sign us out again.
  if (isExpired && !SIGN_IN_PATHS.includes(path)) {
    throw new ApiError(401, { code: "signed_out", detail: "You were signed out." });
  }
  const headers = { "X-CSRFToken": csrfToken(), ...options.headers };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

/**
 * @param {string} method
 * @returns {(path: string, body?: unknown, options?: RequestInit) => Promise<any>}
 */
const jsonCall = (method) => async (path, body, options) => {
  const headers = { "Content-Type": "application/json" };
  const response = await request(path, { method, headers, body: JSON.stringify(body), ...options });
  return response.status === 204 ? null : response.json();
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
    call.open("POST", `/api/${path}`);
    call.setRequestHeader("X-CSRFToken", csrfToken());
    call.upload.onprogress = (event) => onProgress?.(event.loaded, event.total);
    call.onerror = () => reject(unreachable());
    call.onload = () =>
      call.status < 300
        ? resolve(JSON.parse(call.responseText || "null"))
        : reject(failure(call.status, call.responseText));
    call.send(form);
  });
}
