/**
 * Text in the reader's language. Write each text out in its call, so that it can be found for the catalogue.
 *
 * For any language but English, the page loads Django's JavaScript catalogue before this module runs.
 */

/** @typedef {Record<string, unknown>} Params The values of a text's `{name}` parts. */

/** @type {{gettext: Function, ngettext: Function, pgettext: Function} | undefined} */
const catalogue = /** @type {any} */ (globalThis).django;

/** A tag such as "en" or "zh-hans". */
export const LANGUAGE = globalThis.document?.documentElement.lang || "en";

/** @type {(text: string, params?: Params) => unknown[]} */
const partsOf = (text, params) =>
  params ? text.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? params[part] : part)) : [text];

/** @type {(text: string, params?: Params) => string} */
export const t = (text, params) => partsOf(catalogue?.gettext(text) ?? text, params).join("");

/**
 * The form that fits `count`, which is written into `{count}` as the language writes numbers.
 * @type {(singular: string, plural: string, count: number, params?: Params) => string}
 */
export function tn(singular, plural, count, params) {
  const text = catalogue?.ngettext(singular, plural, count) ?? (count === 1 ? singular : plural);
  return partsOf(text, { count: count.toLocaleString(LANGUAGE), ...params }).join("");
}

/**
 * For a word with several meanings, which the context tells apart: `tc("verb", "Label")`.
 * @type {(context: string, text: string, params?: Params) => string}
 */
export const tc = (context, text, params) =>
  partsOf(catalogue?.pgettext(context, text) ?? text, params).join("");

/**
 * As `t`, where a parameter is markup such as a link.
 * @type {(text: string, params: Params) => any[]}
 */
export const rich = (text, params) => partsOf(catalogue?.gettext(text) ?? text, params);
