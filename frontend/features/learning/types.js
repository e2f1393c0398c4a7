/**
 * What the API sends about models.
 *
 * @typedef {import("../../lib/types.js").Job} Job
 * @typedef {import("../../lib/types.js").Shapes} Shapes
 * @typedef {{images: number, faults: number | null, metrics: Record<string, number | null>}} Scores
 *
 * @typedef {object} Learning
 * @property {Record<string, any>} settings
 * @property {Network} network
 * @property {number | null} active
 * @property {boolean} is_paused
 * @property {number} gold
 * @property {number} new_gold
 * @property {{confident: number, uncertain: number, unpredicted: number}} pool
 * @property {Job | null} job
 * @property {Job | null} prediction_job
 *
 * @typedef {object} Network
 * @property {string[]} presets
 * @property {{key: string, name: string, choices: (boolean | number)[]}[]} options
 * @property {string[]} limits
 * @property {boolean} has_starter
 * @property {string[]} published_files
 * @property {string} headline_metric
 *
 * @typedef {object} ModelSummary
 * @property {number} number
 * @property {string} name
 * @property {"starter" | "trained" | "uploaded"} origin
 * @property {string} preset
 * @property {string} created_at
 * @property {Job | null} job
 * @property {boolean} is_finished
 * @property {number} gold_count
 * @property {number} train_count
 * @property {boolean | null} was_promoted
 * @property {boolean} was_chosen
 * @property {boolean} has_skill
 * @property {string[]} missing_classes
 * @property {string} decision
 * @property {{validation?: Scores, test?: Scores}} scores
 * @property {number | null} threshold
 *
 * @typedef {object} WorstImage
 * @property {number} sample
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {number} faults
 * @property {number} uncertainty
 * @property {number[][]} places
 * @property {Shapes} truth
 * @property {Shapes} predicted
 *
 * @typedef {object} Breakdown
 * @property {string} split
 * @property {(Scores & {name: string})[]} difficulty
 * @property {(Scores & {name: string})[]} attribute
 * @property {[string, number | null][]} masks
 * @property {WorstImage[]} worst
 *
 * @typedef {object} ModelDetails
 * @property {number | null} parent
 * @property {Record<string, boolean | number>} options
 * @property {[number, number][]} losses
 * @property {[number, boolean][]} calibration
 * @property {Partial<Breakdown>} breakdown
 *
 * @typedef {ModelSummary & ModelDetails} Model
 */

export {};
