/**
 * What the quality pages are sent. annotation/queries defines each.
 *
 * @typedef {import("../../lib/types.js").Shapes} Shapes
 * @typedef {{value: number | null, cases: number, is_small: boolean}} Figure
 * @typedef {Record<string, Figure>} Measures
 * @typedef {{cause: string, count: number, detail: string}} Blocker
 *
 * @typedef {object} Overview
 * @property {Record<string, number>} stages
 * @property {{remaining: number, gold_today: number, gold_a_day: Figure, days_left: number | null, expert_hours_left: number | null}} pace
 * @property {Blocker[]} blockers
 * @property {Measures} overall
 * @property {Record<string, Measures>} routes
 * @property {number} days_a_period
 * @property {{start: string, gold: number, routes: Record<string, Measures>}[]} trend
 * @property {number} unscored_rounds
 * @property {string} model_metric
 * @property {{number: number, name: string, gold: number, was_promoted: boolean | null, is_in_use: boolean, validation: Figure, test: Figure}[]} models
 *
 * @typedef {Measures & {bias: Measures}} Work
 * @typedef {{id: number, username: string, role: string | null, work: Work, left_by_audit: Figure, standing: string, concerns: string[]}} Person
 *
 * @typedef {{model_shapes: Shapes | null, faults: number, oddities: string[], is_flagged: boolean, spots: number[][]}} Suspicion
 *
 * @typedef {object} Image
 * @property {number} id
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {number[] | null} region
 * @property {string} state
 * @property {string} reason
 * @property {number} priority
 * @property {number | null} count
 * @property {number | null} overhang
 * @property {number | null} uncertainty
 * @property {string[]} attributes
 * @property {Shapes | null} shapes
 * @property {"label" | "prediction" | null} shapes_from
 * @property {Suspicion | null} suspicion
 *
 * @typedef {{id: number, task: string, depth: number, by: string, at: string, seconds: number, edits: number, shapes: Shapes | null, attributes: string[], choice: number | null}} Seat
 * @typedef {{id: number, shapes: Shapes, attributes: string[], source: string, round: number | null, seats: number[], author: string | null, created_at: string, superseded_at: string | null, confirmed_by: string | null}} Label
 * @typedef {{id: number, model: string | null, shapes: Shapes, uncertainty: number | null, is_confident: boolean, created_at: string}} Prediction
 *
 * @typedef {object} Round
 * @property {number} id
 * @property {string} route
 * @property {boolean} is_check
 * @property {string} outcome
 * @property {string} impasse
 * @property {string} opened_at
 * @property {string | null} closed_at
 * @property {number} answers
 * @property {number} votes
 * @property {number | null} prediction
 * @property {Seat[]} seats
 * @property {{by: string, note: string, at: number[] | null}[]} flags
 * @property {number | null} deviation
 * @property {number[][]} conflicts
 *
 * @typedef {object} History
 * @property {string} project
 * @property {Image} image
 * @property {string} serial
 * @property {string} split
 * @property {number | null} duplicate_of
 * @property {boolean} is_in_hand
 * @property {Label[]} labels
 * @property {Round[]} rounds
 * @property {Prediction[]} predictions
 * @property {{state: string, note: string, by: string | null, at: string}[]} events
 */

export {};
