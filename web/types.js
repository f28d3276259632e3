// The data that the pages embed. Null is unknown; times are seconds.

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
 * @property {string | null} [note] how a hot spot's self differs from that among the functions
 */

/**
 * @typedef {object} TimerFigures
 * @property {number} depth
 * @property {Figure} flops
 * @property {Figure} bytes
 * @property {Figure} cpu_total
 * @property {boolean} inferred
 * @property {boolean} only_starts it starts transfers and does not wait for them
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
 * @typedef {object} Tree
 * @property {number[]} id
 * @property {number[]} depth
 * @property {Figure[]} total
 * @property {Figure[]} self
 * @property {number} trunk
 * @property {string | null} [outside] the name of the row with OUTSIDE_ID
 */

/**
 * The last swatch is for all that has no other. `of_function` runs beside the profile's functions.
 * @typedef {{swatches: {family: string, colour: string}[], of_function: number[]}} Palette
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
 * @property {Figure} ranks those selected
 * @property {Figure} run_ranks
 * @property {Figure} threads
 * @property {Figure} wall
 * @property {Figure} cpu
 * @property {Figure} peak_memory
 */

/**
 * @typedef {object} ProfileData
 * @property {string} title
 * @property {string | null} selection in words; null for the whole run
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
 * @property {boolean} [all_functions] none was left out to keep the page small
 * @property {Palette} by_library present if there is a tree
 * @property {Palette} by_kind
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

/** @typedef {{name: string, title: string, build: () => View}} Tab */

/**
 * What the shell frames. `names` are those of the functions that can be selected.
 * @typedef {{title: string, tabs: Tab[], warnings: string[], names: Map<number, string>}} Page
 */

/**
 * A row of `diff` in JSON. In a tree, `old` and `new` are totals.
 * @typedef {object} Change
 * @property {string} name
 * @property {number} depth
 * @property {Figure} old
 * @property {Figure} new
 * @property {Figure} delta
 * @property {Figure} self_delta
 * @property {Figure} noise
 * @property {boolean} significant
 * @property {"new" | "vanished" | null} status
 * @property {Figure} old_calls
 * @property {Figure} new_calls
 * @property {Figure} from_calls
 * @property {Figure} from_speed
 */

/**
 * @typedef {object} DiffData
 * @property {string} title
 * @property {string} metric_words
 * @property {string} unit
 * @property {Figure} old
 * @property {Figure} new
 * @property {Figure} delta
 * @property {boolean} significant
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {Change[]} rows
 * @property {Change[]} timers
 * @property {Change[]} tree parent first
 */

/**
 * @typedef {object} ScaledRun
 * @property {string} name
 * @property {Figure} ranks
 * @property {Figure} threads
 * @property {Figure} workers
 * @property {Figure} time
 * @property {Figure} speedup
 * @property {Figure} efficiency
 * @property {Figure} serial_fraction
 * @property {Figure} imbalance
 * @property {Figure} communication
 * @property {Figure} extra_work
 * @property {Figure} size
 * @property {Figure} throughput
 */

/** @typedef {{name: string, times: Figure[], lost: Figure}} Loss */

/**
 * @typedef {object} ScaleData
 * @property {string} title
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {ScaledRun[]} runs
 * @property {Loss[]} rows
 * @property {string} plots SVG
 */
