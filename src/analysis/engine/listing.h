// The result of an analysis: rows with their final numbers, ready for any view.
#ifndef NESTPROF_ANALYSIS_ENGINE_LISTING_H
#define NESTPROF_ANALYSIS_ENGINE_LISTING_H

#include "analysis/engine/query.h"

enum row_kind {
    ROW_FUNCTION,
    ROW_TIMER,
    ROW_STAGE,
    ROW_MPI,
    ROW_OTHER, // a remainder or a loss
};

// Text belongs to the listing or its profile, and is NULL where it does not apply.
struct label {
    const char *name;
    const char *full_name; // with arguments
    const char *module, *stage, *file;
    uint32_t line;
    uint32_t function; // or NO_ID, when the row is not one function
    enum row_kind kind;
    bool nameless; // stands for the functions of its module that have no symbols
    bool is_python;
};

enum relation {
    RELATION_NONE,
    RELATION_CALLER,
    RELATION_CALLEE,
};

// The table's other metrics, such as flops or a user's counters: like total, with children.
struct amounts {
    const struct row_column *columns; // the listing's
    const double *values;             // one for each column; NULL where all are unknown
};

// What the samples in a row's own code fell on; see mix.h. NAN is unknown.
struct mix {
    double samples;
    double vector;                        // the packed share of those on floating point
    double vector_bits;                   // the commonest width of the packed ones
    double memory, division, scalar_loop; // shares of all
};

#define MIX_UNKNOWN ((struct mix){NAN, NAN, NAN, NAN, NAN, NAN})

#define OUTSIDE_TIMERS "[outside timers]"

// Values are in the metric's unit, reduced over ranks by the listing's statistic. NAN is unknown.
struct row {
    struct label label;
    uint32_t depth; // rows come parent first
    enum relation relation;
    bool inlined;   // on every path of the row
    bool inferred;  // holds work of threads whose place under it, or under its parent, is inferred
    bool recursive; // stands for direct calls of itself too
    bool waits;     // among hot spots: all its self is MPI, waiting, or the profiler's own
    bool only_starts;  // starts transfers that it does not wait for, so its time gives no rate
    uint32_t position; // from 1, in the whole ranking
    double self, total;
    double running; // self, added up along the whole ranking
    double self_samples, total_samples;
    double self_variance, total_variance; // from sampling, where the table states it
    double calls;
    double longest;    // single call, on any rank
    double thread_sum; // total, with threads added up even where the metric takes the longest
    double overlap;    // by how much children that ran side by side exceed the total
    double sampled_self, sampled_total;  // only for a function in a tree of timers
    double min, max, min_rank, max_rank; // of total
    double ranks_present;
    double parent_total, parent_calls; // where its depth is not 0
    struct amounts amounts;
    struct mix mix;
};

struct listing {
    const char *metric, *unit_name;
    const char *metric_words; // for a sentence: "CPU time"
    enum meaning meaning;
    enum unit unit;
    enum statistic statistic;
    enum grouping grouping;
    size_t rank_count;
    const char *selection;      // the ranks, threads and paths that count, in words; NULL for all
    double total;               // of the selected data
    double samples;             // behind it, over all chosen ranks
    double variance;            // of the total, as in a row
    double overlap;             // as in a row, for the outermost rows
    double threshold;           // the share under which a tree's branches were gathered
    const char *sampled_metric; // behind the rows' sampled values, or NULL
    const struct row_column *amounts; // those of the rows, ended by a NULL name; or NULL
    const char *mix_unknown;          // what the profile lacks for the rows' mix, or NULL
    VECTOR(struct row) rows;
    size_t rows_left_out; // by a limit on their number
    VECTOR(const char *) warnings;
    struct dictionary texts;
    VECTOR(void *) blocks; // hold the amounts
};

// Starts an empty listing with the query's metric and warnings. It borrows the profile.
void listing_start(struct listing *listing, const struct query *query);
void listing_free(struct listing *listing);

// Adds the profile's warnings. Those of how time was sampled say nothing of the heap.
void listing_add_warnings(struct listing *listing, const struct profile *profile, bool of_heap);

// Whether a rank's value adds up the heap's peaks of several processes, which need not coincide.
bool ranks_sum_peaks(const struct query *query);

// Sets the words for its selection; see selection_in_words.
void listing_name_selection(struct listing *listing, const struct selection *selection,
                            const struct profile *run);

// Text that lives as long as the listing.
const char *listing_text(struct listing *listing, const char *format, ...) PRINTF_LIKE(2);
const char *listing_copy(struct listing *listing, const char *text); // NULL stays NULL
const char *listing_take(struct listing *listing, char *text);       // the same, and frees the text

const char *listing_short_name(struct listing *listing, const char *name); // for a sentence
// "remesh (mesh.c:12)", or the name alone for line 0.
const char *function_at_line(struct listing *texts, const char *name, const char *file,
                             uint32_t line);

// Whether rows are sums of other rows, as they are not for extremes over ranks.
bool listing_adds_up(const struct listing *listing);

struct label label_of_remainder(const char *name);
struct row row_unknown(struct label label);                    // with every number unknown
void row_put_under(struct row *row, const struct row *parent); // NULL for the top

#endif
