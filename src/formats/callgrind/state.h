// Where a reader stands in a callgrind file, whose every line depends on those before it.
#ifndef NESTPROF_FORMATS_CALLGRIND_STATE_H
#define NESTPROF_FORMATS_CALLGRIND_STATE_H

#include "formats/callgrind/graph.h"
#include "formats/callgrind/names.h"

// The tools whose files need more than the format's description says.
enum callgrind_writer {
    BY_OTHER,
    BY_VALGRIND, // ends every part with its totals
    BY_XDEBUG,   // writes a summary last, in which memory is the peak and no sum
    BY_GO_PPROF, // counts no calls, and does not say in which object a callee is
};

enum {
    MOST_POSITIONS = 3,
    MOST_EVENTS = 200
};

struct event {
    uint32_t self, total; // columns
    double declared;      // by this part's summary, or else its totals
    double counted;       // in this part
};

struct named_function {
    uint32_t module, function; // the function is NO_ID while there is none
};

struct callgrind {
    struct profile *profile;
    struct table *table;
    struct callgrind_graph graph;
    uint32_t calls_column;
    struct id_map thread_of;
    uint32_t thread_number, series; // the series is NO_ID until the thread has a cost

    VECTOR(struct event) events;
    bool has_summary, has_totals, has_costs; // of this part
    enum callgrind_writer writer;
    size_t position_count, line_position;
    uint64_t positions[MOST_POSITIONS];

    struct callgrind_names names;
    VECTOR(struct named_function) named; // by name: the first function to have it
    struct id_map functions;             // the others, by name and module
    text_id function_file, file, callee_name, callee_path;
    uint32_t module, function, callee_module;
    bool has_callee_module;
    bool in_call, in_jump; // the next cost line is of that
    double calls;
    struct frame place;
    uint32_t place_node; // of `place`, or NO_ID
};

uint32_t callgrind_series(struct callgrind *state);

// These return the problem, or NULL.
const char *callgrind_costs(struct callgrind *state, const char *text);
// `key` is what comes before "=". Sets *known to false for a key that callgrind does not have.
const char *callgrind_setting(struct callgrind *state, const char *key, const char *value,
                              bool *known);

#endif
