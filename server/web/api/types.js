/**
 * The parts of the API's replies that the dashboard reads. schema/ is the reference.
 *
 * @typedef {[string, string]} Pair
 * @typedef {{nodes: string[], directed: Pair[], undirected: Pair[]}} Graph
 * @typedef {"forward" | "backward" | "absent" | "present" | "unknown"} Finding
 * @typedef {{between: Pair, absent: number, forward: number, backward: number}} Dispute
 * @typedef {Dispute & {worth: number}} Question
 *
 * @typedef {object} Variable
 * @property {string} name
 * @property {"category" | "number" | "ignore" | "key" | "weight" | "interventions"} role
 * @property {string[]} states
 * @property {number} missing
 * @property {boolean} declared
 * @property {number[]} [cuts]
 * @property {"identifier" | "timestamp" | "text"} [reason]
 * @property {Record<string, number>} [missing_words]
 * @property {Record<string, string>} [read_as]
 *
 * @typedef {object} Dataset
 * @property {string} id
 * @property {number} rows
 * @property {number} total_weight
 * @property {Variable[]} variables
 * @property {string[]} warnings
 *
 * @typedef {{id: string, created: string, rows: number, columns: number}} DatasetItem
 * @typedef {{id: string, created: string, dataset: string | null}} SessionItem
 * @typedef {{id: string, count: number, node_count: number, transient: boolean}} SetItem
 *
 * @typedef {"settled" | "not_worth_the_cost" | "no_questions_left"} StopReason
 * @typedef {{action: "ask", between: Pair, expected_questions: number}
 *   | {action: "stop", reason: StopReason}} Next
 *
 * @typedef {object} State
 * @property {string} id
 * @property {number} version
 * @property {string | null} dataset
 * @property {string} candidate_set
 * @property {number} reports
 * @property {number} rows
 * @property {number} rows_used
 * @property {number[]} posterior
 * @property {{candidate: number, tied: number[], graph: Graph}} decision
 * @property {Next} next
 * @property {Graph} pog
 * @property {Dispute[]} edges
 * @property {string[]} warnings
 * @property {{leader: number}} [challenger]
 * @property {number} [report]
 *
 * @typedef {object} Report
 * @property {number} number
 * @property {Pair} between
 * @property {Finding} finding
 * @property {number} reliability
 * @property {string | null} source
 * @property {string | null} actor
 * @property {"standing" | "replaced" | "withdrawn"} status
 *
 * @typedef {{rows: number, report: number | null, posterior: number[]}} HistoryPoint
 * @typedef {{candidates: {candidate: number, name: string}[], points: HistoryPoint[]}} History
 *
 * @typedef {object} Answer
 * @property {Record<string, Record<string, number>>} marginals
 * @property {number} evidence_probability
 * @property {{bounds: Record<string, Record<string, [number, number]>>}} [interval]
 * @property {string[]} [warnings]
 *
 * @typedef {object} Job
 * @property {string} id
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} status
 * @property {number} progress
 * @property {any} [result]
 * @property {Problem} [error]
 *
 * @typedef {{status: number, detail: string}} Problem
 */
export {};
