import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

/** Markup as a template literal. Interpolated values are always text, never HTML. */
export const html = htm.bind(h);

/** @typedef {import("../vendor/preact.js").ComponentChildren} Children */
