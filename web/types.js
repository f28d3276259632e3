// The data that the pages embed. Null is unknown; times are seconds.

/** @typedef {number | null} Figure */

/**
 * A row of a listing. `id` joins all parts, and is -1 for a remainder.
 * @typedef {object} Row
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {number} depth
 * @property {Figure} self
 * @property {Figure} total
 * @property {Figure} min_rank
 * @property {Figure} max_rank
 * @property {Figure[]} figures one for each column of the listing
 * @property {string} [module]
 * @property {string} [stage]
 * @property {string} [full_name]
 * @property {string} [file]
 * @property {string} [mix] its instruction mix, in words
 * @property {number} line or 0
 * @property {boolean} [waits] of a hot spot: it is MPI or waiting, and not work
 */

/** @typedef {{key: string, title: string, unit: string | null, minor: boolean}} Described */

/**
 * @typedef {object} GlobalFigure
 * @property {string} name
 * @property {string} unit
 * @property {Figure} max
 * @property {Figure} max_rank
 * @property {Figure} min
 * @property {Figure} max_over_min
 * @property {Figure} mean
 * @property {Figure} total
 */

/**
 * @typedef {object} Timers
 * @property {Figure} total
 * @property {GlobalFigure[]} globals
 * @property {Row[]} rows
 * @property {Described[]} rows_columns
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

/** @typedef {Record<"rank" | "excess" | "total" | "mean", Figure>} CauseFigures */
/** @typedef {{name: string, kind: string} & CauseFigures} Cause */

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
 * @property {Figure} thread_efficiency
 * @property {Figure} parallel_efficiency
 * @property {boolean} is_time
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
 * @property {string} format of the file that the figures first came from
 * @property {Figure} ranks those selected
 * @property {Figure} run_ranks
 * @property {Figure} threads
 * @property {Figure} wall
 * @property {Figure} cpu
 * @property {Figure} peak_memory of the largest process
 * @property {Figure} job_peak_memory
 */

/**
 * @typedef {object} Budget
 * @property {number} wall
 * @property {number} threads the most that work in any rank
 * @property {{name: string, words: string, seconds: number}[]} parts
 */

/**
 * @typedef {object} Wait
 * @property {string} part of the budget
 * @property {string | null} name
 * @property {string | null} call
 * @property {string | null} cause
 * @property {string | null} line with its file
 * @property {number} seconds
 */

/**
 * @typedef {object} Diagnosis
 * @property {string} kind
 * @property {Figure} seconds
 * @property {string} text
 * @property {string | null} advice
 * @property {string | null} name of the function to look at
 * @property {Figure} rank
 * @property {string} view the command that has the evidence
 */

/**
 * Means over some ranks, by bin, in steps. Zeros at the end are left out.
 * @typedef {object} Lane
 * @property {number} first rank
 * @property {number} last
 * @property {number[]} work
 * @property {number[][]} budget by part
 * @property {number[][]} named of the work, by function
 */

/**
 * @typedef {object} Timeline
 * @property {number} bins
 * @property {number} origin where the first bin would begin, were it whole
 * @property {number} width
 * @property {number} end
 * @property {number} steps in a bin's width
 * @property {string[]} names
 * @property {Figure[]} resident
 * @property {Lane[]} lanes the first is of all ranks
 * @property {{start: number, end: number, name: string}[]} phases
 * @property {{text: string, time: number, until: number}[]} changes
 */

/**
 * @typedef {object} ProfileData
 * @property {string} title
 * @property {string | null} selection in words; null for the whole run
 * @property {Run} run
 * @property {{name: string, value: string}[]} details
 * @property {Budget} [budget]
 * @property {Wait[]} [waits]
 * @property {Timeline} [timeline]
 * @property {Diagnosis[]} diagnoses
 * @property {Diagnosis[]} remarks verdicts and caveats
 * @property {boolean} job_memory_at_least a higher peak may have been missed
 * @property {string | null} memory_kill says so, if the run was killed for memory
 * @property {string | null} own_cost
 * @property {string[]} warnings
 * @property {string[]} pruned
 * @property {Source} [source]
 * @property {string | null} why_no_source though it was asked for
 * @property {Choices} [choices]
 * @property {Figure} [rank] of a slice
 * @property {string | null} metric
 * @property {string} [metric_words]
 * @property {string | null} unit
 * @property {Figure} total
 * @property {Figure} samples
 * @property {string | null} stat
 * @property {Row[]} outline
 * @property {Described[]} outline_columns
 * @property {boolean} outline_of_timers and so not of the page's metric
 * @property {Row[]} hottest the report's ranking, where an MPI call includes its insides
 * @property {Described[]} hottest_columns
 * @property {Row[]} functions
 * @property {Described[]} functions_columns
 * @property {boolean} [all_functions] none was left out to keep the page small
 * @property {Palette} by_library present if there is a tree
 * @property {Palette} by_kind
 * @property {Calls} [calls]
 * @property {Tree} [tree]
 * @property {Tree} [inverted]
 * @property {string | null} [graph]
 * @property {string | null} [why_no_graph]
 * @property {Timers} [timers]
 * @property {Ranks} [ranks]
 * @property {ThreadUse} [thread_use]
 * @property {Memory} [memory]
 * @property {FileCosts} [io]
 * @property {Standings} [stacks]
 * @property {Traffic & Lateness} [messages]
 */

/**
 * A view is built once. `update` runs, with its parts in the document, at each change of state.
 * @typedef {{parts: Child[], update: (state: PageState) => void}} View
 */

/** @typedef {{name: string, title: string, build: () => View}} Tab */

/**
 * What the shell frames.
 * @typedef {object} Page
 * @property {string} title
 * @property {Tab[]} tabs
 * @property {MissingView[]} missing
 * @property {string[]} warnings
 * @property {Map<number, string>} names of the functions that can be selected
 * @property {Context} [context] of a profile
 */

/**
 * A row of `diff` in JSON. In a tree, `old` and `new` are totals.
 * @typedef {object} Change
 * @property {string} name
 * @property {number} depth
 * @property {Figure} old
 * @property {Figure} new
 * @property {Figure} delta
 * @property {Figure} relative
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
 * @property {boolean} of_totals the rows' figures are totals, as the files have no self
 * @property {boolean} timers_of_totals
 * @property {string} unit
 * @property {Figure} old
 * @property {Figure} new
 * @property {Figure} delta
 * @property {Figure} relative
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
