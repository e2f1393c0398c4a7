/**
 * Short names for what the quality pages are sent.
 *
 * @typedef {import("../../lib/types.js").Reply<"/api/projects/{slug}/overview/">} Overview
 * @typedef {Overview["blockers"][number]} Blocker
 * @typedef {Overview["overall"]["minutes"]} Figure
 * @typedef {Record<string, Figure>} Measures
 *
 * @typedef {import("../../lib/types.js").Reply<"/api/projects/{slug}/people/">["people"][number]} Person
 * @typedef {Person["work"]} Work
 *
 * @typedef {import("../../lib/types.js").Reply<"/api/samples/{sample_id}/history/">} History
 * @typedef {History["image"]} Image
 * @typedef {NonNullable<Image["suspicion"]>} Suspicion
 * @typedef {History["labels"][number]} Label
 * @typedef {History["predictions"][number]} Prediction
 * @typedef {History["rounds"][number]} Round
 * @typedef {Round["seats"][number]} Seat
 */

export {};
