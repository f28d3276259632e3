// Measured values: nodes say where, columns say what, series say on which thread or rank.
#ifndef NESTPROF_MODEL_TABLE_H
#define NESTPROF_MODEL_TABLE_H

#include "base/id_map.h"
#include "base/vector.h"

#include <stdbool.h>

// The numbers of every enum in the model are stored in files: add at the end, never renumber.

// Every shape is kept as a tree under ROOT_NODE; the shape says what its levels mean.
enum table_shape {
    // Whole call paths. A sample's path starts with the stages and timers that were open.
    SHAPE_TREE,
    // Two levels: a place with its self cost, and under it each function called from there, with
    // the total cost and the count of those calls.
    SHAPE_GRAPH,
    // Rows that may overlap, directly under the root or under a stage.
    SHAPE_FLAT,
};

enum column_role {
    COLUMN_SELF,     // without children
    COLUMN_TOTAL,    // with children; at ROOT_NODE, the whole run
    COLUMN_SAMPLES,  // how many samples are behind the metric's self value
    COLUMN_CALLS,    // how often the node was entered
    COLUMN_LONGEST,  // the longest single call; combined by maximum, not by sum
    COLUMN_INFERRED, // those calls whose parent was open on another thread
    COLUMN_VARIANCE, // of a self value that is an estimate, in raw units squared
    // The rest go with the heap's peak. All add up, since moments are weighted by COLUMN_HIGH.
    COLUMN_MAPPED,     // the part of it that came from mmap
    COLUMN_HIGH,       // KiB: the most that the path ever held, if that rose more than once
    COLUMN_HIGHS,      // how often it rose
    COLUMN_FIRST_HIGH, // COLUMN_HIGH times the milliseconds into the run at which it first did,
    COLUMN_LAST_HIGH,  // and last
    COLUMN_HIGH_AREA,  // its integral between those moments, in KiB times milliseconds
    COLUMN_ROLES
};

struct column {
    uint32_t metric;
    enum column_role role;
};

// The rank detail of a table: threads, or figures that the source already reduced over ranks.
enum series_kind {
    SERIES_THREAD,
    SERIES_MEAN,
    SERIES_MIN,
    SERIES_MAX,
    SERIES_MIN_RANK, // the values are rank numbers
    SERIES_MAX_RANK,
};

// A sparse matrix. A node without a cell is zero in a thread, and unknown in a reduced series.
// NAN is unknown everywhere.
struct series {
    enum series_kind kind;
    uint32_t thread;        // NO_ID unless SERIES_THREAD
    VECTOR(uint32_t) nodes; // one per cell, each once, in any order
    VECTOR(double) values;  // per cell, one value for each column, in the metric's raw units
    struct id_map cell_of;  // a cache for table_cell
};

#define ROOT_NODE 0U

struct node {
    uint32_t parent; // always less than the node's own id; NO_ID at the root
    uint32_t frame;  // NO_ID at the root
};

// Something for each of the first `count` nodes.
struct node_facts {
    uint64_t key;
    size_t count;
    void *items;
};

struct table {
    enum table_shape shape;
    VECTOR(struct node) nodes;
    VECTOR(struct column) columns;
    VECTOR(struct series) series;
    struct store *store;             // or NULL, when every cell is in memory
    struct id_map child_of;          // a cache for table_child
    uint32_t nodes_seen;             // by that cache
    struct id_map series_of;         // a cache for table_series
    VECTOR(struct node_facts) facts; // a cache for the analysis
};

// The series with its cells. In a table with a store, they last only until the next call.
const struct series *table_values(const struct table *table, uint32_t series);

// These four find what is asked for, and add it if it is new. A column may be added at any time,
// but a table with a store takes no new column, series or cell.
uint32_t table_child(struct table *table, uint32_t parent, uint32_t frame);
uint32_t table_column(struct table *table, uint32_t metric, enum column_role role);
uint32_t table_series(struct table *table, enum series_kind kind, uint32_t thread);
// The node's values, one per column, zero when new. Valid until the table next changes.
double *table_cell(struct table *table, uint32_t series, uint32_t node);
// The same for a node that is known to have no cell in the series yet.
double *table_add_cell(struct table *table, uint32_t series, uint32_t node);

// A way down the tree: the node reached, and the frames that are still to go.
struct descent {
    uint32_t node;
    const uint32_t *frames;
    size_t count;
};

// Moves each down through nodes that exist, and leaves the rest to table_child. In a large tree
// every step waits for memory, so it is quicker for a few dozen paths to wait together.
void table_descend(const struct table *table, struct descent *descents, size_t count);

// Frees the cache of a series that is unlikely to grow again. A reader that knows its nodes and
// cells to be distinct may push them itself: the caches catch up on their next use.
void table_rest_series(struct table *table, uint32_t series);

void series_clear(struct series *series);                       // frees its cells
void table_forget_column(struct table *table, uint32_t column); // makes its values unknown

static inline bool table_is_reduced(const struct table *table) {
    return table->series.count && table->series.items[0].kind != SERIES_THREAD;
}

uint32_t table_find_column(const struct table *table, uint32_t metric,
                           enum column_role role); // NO_ID when absent
void table_free(struct table *table);

#endif
