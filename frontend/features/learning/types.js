/**
 * What the API sends about models.
 *
 * @typedef {import("../../lib/types.js").Schemas} Schemas
 * @typedef {Schemas["Learning"]} Learning
 * @typedef {Schemas["ModelSummary"]} ModelSummary
 * @typedef {Schemas["ModelDetail"]} Model
 * @typedef {ModelSummary["scores"][string]} Scores
 * @typedef {NonNullable<Model["comparison"]>} Comparison
 * @typedef {NonNullable<Model["breakdown"]["worst"]>[number]} WorstImage
 */

export {};
