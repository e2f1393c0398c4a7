/** Sending any number of files, a part to a request, and adding up what became of them. */

import { api, ApiError, upload } from "../../lib/api.js";
import { t } from "../../lib/i18n.js";
import { jobPause } from "../../lib/polling.js";
import { isActive } from "../../ui/job.js";

/**
 * @typedef {import("../../ui/dropzone.js").Picked} Picked
 *
 * @typedef {object} Tally
 * @property {number} [batch] The id of its lasting report.
 * @property {boolean} busy
 * @property {number} files
 * @property {number} bytes
 * @property {number} sentBytes
 * @property {number} readBytes How much of what was sent the server has taken in.
 * @property {number} added
 * @property {number} known
 * @property {number} ignored
 * @property {number} refused
 * @property {{file: string, reason: string}[]} errors
 * @property {Picked[]} unsent Files that may go in if they are sent again.
 */

const PART_FILES = 200;
const PART_BYTES = 64e6;
// The server's limits, checked here too so that the refusal comes before the wait.
const MAX_GB = { image: 1, zip: 50 };
const RETRY_MS = [500, 2000];

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
/** @param {Picked[]} files */
const weight = (files) => files.reduce((sum, { file }) => sum + file.size + 1, 0);
/** @param {Picked} picked */
const limitFor = ({ path }) => MAX_GB[/\.zip$/i.test(path) ? "zip" : "image"];
/** @param {Picked} picked */
const fits = (picked) => picked.file.size <= limitFor(picked) * 1e9;

/** @param {Picked[]} files */
function* partsOf(files) {
  /** @type {Picked[]} */
  let part = [];
  for (const picked of files) {
    if (part.length === PART_FILES || (part.length && weight(part) + picked.file.size > PART_BYTES)) {
      yield part;
      part = [];
    }
    part.push(picked);
  }
  if (part.length) yield part;
}

/**
 * Repeating a call is safe, since images are known by their bytes.
 * @template T
 * @param {() => Promise<T>} call
 */
async function patiently(call) {
  for (const wait of RETRY_MS) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ApiError) || !error.isPassing) throw error;
      await pause(wait);
    }
  }
  return call();
}

/**
 * @param {string} slug
 * @param {Picked[]} picked
 * @param {{tags: string, batch?: number}} destination
 * @param {(tally: Tally) => void} onChange
 */
export async function sendFiles(slug, picked, { tags, batch }, onChange) {
  const files = picked.filter(fits);
  const errors = picked
    .filter((one) => !fits(one))
    .map((one) => ({
      file: one.path,
      reason: t("The file is larger than the limit of {most} GB.", { most: limitFor(one) }),
    }));
  const counts = { added: 0, known: 0, ignored: 0, refused: errors.length, sentBytes: 0, readBytes: 0 };
  /** @type {Tally} */
  const tally = {
    ...counts,
    batch,
    busy: true,
    files: picked.length,
    bytes: weight(files),
    errors,
    unsent: [],
  };
  const show = () => onChange({ ...tally });

  /**
   * @param {Picked[]} part
   * @param {string} reason
   */
  function fail(part, reason) {
    tally.unsent.push(...part);
    tally.refused += part.length;
    tally.errors.push(...part.map(({ path }) => ({ file: path, reason })));
  }

  /**
   * @param {Picked[]} part
   * @param {import("../../lib/types.js").Job} job
   */
  async function follow(part, job) {
    const [before, since] = [tally.readBytes, performance.now()];
    for (;;) {
      job = await patiently(() => api.get(`jobs/${job.id}/`));
      tally.readBytes = before + weight(part) * (isActive(job) ? job.done / (job.total || 1) : 1);
      if (!isActive(job)) break;
      show();
      await pause(jobPause(since));
    }
    if (job.status !== "done") throw new Error(job.error || t("The job was cancelled."));
    for (const key of /** @type {const} */ (["added", "known", "ignored", "refused"]))
      tally[key] += job.result[key];
    tally.errors.push(...job.result.errors);
    show();
  }

  show();
  let reading = Promise.resolve();
  const parts = partsOf(files);
  for (const part of parts) {
    const form = new FormData();
    form.append("paths", part.map(({ path }) => path.replace(/[\r\n]/g, "_")).join("\n"));
    for (const { file } of part) form.append("files", file, "file");
    form.append("tags", tags);
    if (tally.batch) form.append("batch", String(tally.batch));
    const before = tally.sentBytes;
    try {
      const job = await patiently(() =>
        upload(`projects/${slug}/uploads/`, form, (sent, total) => {
          tally.sentBytes = before + (weight(part) * sent) / total;
          show();
        }),
      );
      tally.batch = job.batch;
      reading = reading.then(() => follow(part, job)).catch((error) => fail(part, error.message));
    } catch (error) {
      // Whatever stopped this part would stop the rest.
      fail([part, ...parts].flat(), /** @type {Error} */ (error).message);
    }
  }
  await reading;
  tally.busy = false;
  show();
}
