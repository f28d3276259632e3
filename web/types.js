// The data that `nestprof html` embeds. Null is unknown; times are seconds.

/** @typedef {number | null} Figure */

/**
 * A row of `top` or `timers` in JSON. `id` joins all parts, and is -1 for a remainder.
 * @typedef {object} Row
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {string | null} module
 * @property {Figure} self
 * @property {Figure} total
 * @property {Figure} calls
 * @property {Figure} min
 * @property {Figure} max
 * @property {Figure} min_rank
 * @property {Figure} max_rank
 * @property {string | null} [stage]
 * @property {string | null} [full_name]
 * @property {string | null} [file]
 * @property {Figure} [line]
 */

/**
 * @typedef {object} TimerFigures
 * @property {number} depth
 * @property {Figure} flops
 * @property {Figure} bytes
 * @property {Figure} cpu_total
 * @property {boolean} inferred
 * @property {Record<string, Figure> | null} counters
 */

/** @typedef {Row & TimerFigures} TimerRow */

/**
 * @typedef {object} GlobalFigure
 * @property {string} name
 * @property {string} unit
 * @property {Figure} max
 * @property {Figure} max_rank
 * @property {Figure} min
 * @property {Figure} mean
 * @property {Figure} total
 */

/**
 * @typedef {object} Timers
 * @property {Figure} total
 * @property {string | null} sampled_metric
 * @property {GlobalFigure[]} globals
 * @property {TimerRow[]} rows
 */

/**
 * Columns, parent first. The first `trunk` rows are shown as one.
 * @typedef {{id: number[], depth: number[], total: Figure[], self: Figure[], trunk: number}} Tree
 */

/** @typedef {{caller: number[], callee: number[], total: Figure[], calls: Figure[]}} Calls */

/**
 * @typedef {object} Rank
 * @property {number} rank
 * @property {string | null} host
 * @property {Figure} wall
 * @property {Figure} cpu
 * @property {Figure} mpi
 * @property {Figure} useful
 */

/** @typedef {{name: string, kind: string, rank: number, excess: Figure, mean: Figure}} Cause */

/**
 * @typedef {object} Heat
 * @property {string} unit
 * @property {{first: number, last: number}[]} bins
 * @property {{id: number, name: string, values: Figure[]}[]} rows
 */

/**
 * @typedef {object} Ranks
 * @property {Figure} load_balance
 * @property {Figure} communication_efficiency
 * @property {Figure} parallel_efficiency
 * @property {Figure} late_rank
 * @property {Figure} recoverable
 * @property {string} unit
 * @property {string[]} findings
 * @property {Rank[]} ranks
 * @property {Cause[]} causes
 * @property {Heat} [heat]
 */

/**
 * @typedef {object} Run
 * @property {string} format
 * @property {Figure} ranks
 * @property {Figure} threads
 * @property {Figure} wall
 * @property {Figure} cpu
 * @property {Figure} peak_memory
 */

/**
 * @typedef {object} ProfileData
 * @property {string} title
 * @property {Run} run
 * @property {{name: string, value: string}[]} details
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {string[]} pruned
 * @property {Source} [source]
 * @property {string | null} metric_words
 * @property {string | null} unit
 * @property {Figure} total
 * @property {Figure} samples
 * @property {string | null} stat
 * @property {TimerRow[]} outline
 * @property {Row[]} [hottest] the report's ranking, where an MPI call includes its insides
 * @property {Row[]} functions
 * @property {Calls | null} calls
 * @property {Tree | null} tree
 * @property {Tree | null} inverted
 * @property {string | null} graph
 * @property {Timers | null} timers
 * @property {Ranks | null} ranks
 */

/**
 * A view is built once. `update` runs, with its parts in the document, at each change of state.
 * @typedef {{parts: Child[], update: (state: PageState) => void}} View
 */
