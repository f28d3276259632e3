// One profile, whichever reader filled it: shared dictionaries, tables of values, facts of the run.
// The profile owns everything that it points to. An unknown number is NAN, never zero.
#ifndef NESTPROF_MODEL_PROFILE_H
#define NESTPROF_MODEL_PROFILE_H

#include "base/dictionary.h"
#include "base/error.h"
#include "base/team.h"
#include "model/heap.h"
#include "model/metric.h"
#include "model/notes.h"
#include "model/summaries.h"
#include "model/table.h"

// An index into the profile's strings, which hold any bytes but NUL.
typedef uint32_t text_id;
#define NO_TEXT 0U // the empty string

enum module_symbols {
    SYMBOLS_FOUND,   // a full symbol table, or names that came with the file
    SYMBOLS_PARTIAL, // stripped: exported names only
    SYMBOLS_MISSING, // the file is gone or unreadable
    SYMBOLS_CHANGED, // the file was rebuilt after the run, so its names were not used
};

struct module {
    text_id path;
    text_id build_id; // hexadecimal
    enum module_symbols symbols;
};

enum function_kind {
    KIND_FUNCTION,
    KIND_TIMER,
    KIND_STAGE,
    KIND_MPI,
    KIND_LOSS,     // stands for what could not be recorded, such as "[truncated]"
    KIND_NAMELESS, // a function without a symbol, called "library+0xoffset"
    KIND_STATE,    // what the kernel did at the end of a path; see states.h
    KIND_FILE,     // below a state: the file that the call was on
};

// Anything that can be a step of a path. Equal records are one function.
struct function {
    text_id name;      // no argument list, unless the source had it so
    text_id full_name; // with arguments; NO_TEXT when the same as the name
    text_id file;      // set only for file-local functions, and Python's
    uint32_t module;   // or NO_ID
    enum function_kind kind;
};

enum frame_flags {
    FRAME_INLINED = 1, // the function was inlined into the frame above it
    FRAME_INFERRED =
        2, // over a sample: a timer of the thread that started the work, not of its own
};

// A place in a function: the running line in a leaf, the call site elsewhere.
struct frame {
    uint32_t function;
    text_id file;
    uint32_t line; // 0 when unknown
    uint32_t flags;
};

// A run without MPI is one rank. Child processes belong to their rank.
struct rank {
    uint32_t number;
    text_id host;
    double wall, cpu;   // seconds; cpu covers every thread and child process
    double peak_memory; // bytes resident, in the largest process
    // Seconds of the wall time that are no part of the parallel work: until MPI_Init returned, from
    // the call of MPI_Finalize on, and paused by MPI_Pcontrol. Unknown without MPI.
    double startup, shutdown, paused;
};

struct thread {
    uint32_t rank;   // an index into the ranks
    uint32_t number; // from 0 within the rank, in order of creation
    uint32_t pid, tid;
    text_id name;
    // The rest is 0 when unknown.
    uint32_t allowed_cores, first_core, last_core; // its affinity: how many, and the ends
    uint32_t cores_seen; // distinct processors on which it was sampled; at most 64
    uint32_t host_cores; // logical processors online
    double start, end;   // seconds since the run began, to the microsecond
    struct process_heap heap;
};

// Facts are text about the run. Their keys are below; a user's labels have LABEL_PREFIX.
struct fact {
    text_id key, value;
};

#define FACT_COMMAND "command"
#define FACT_PROGRAM "program"
#define FACT_DATE "date" // ISO 8601, UTC
#define FACT_USER "user"
#define FACT_ARCHITECTURE "architecture"
#define FACT_VERSION "version" // of the tool that recorded
#define FACT_ENDING "ending"   // "exit status 0", "killed by SIGTERM", "still running"
#define FACT_SAMPLER "sampler" // the clock, in words
#define LABEL_PREFIX "label."

#define NEW_THREAD "[new thread]" // leads from the call that created a thread to its stack
#define OWN_FUNCTION "[nestprof]" // stands for all the code of the runtime

// A figure of the whole run.
struct counter {
    text_id name, unit;
    double value;
};

#define COUNTER_RATE_ASKED "rate-asked"       // Hz
#define COUNTER_RATE_ACHIEVED "rate-achieved" // Hz
#define COUNTER_RECOVERED "recovered-stacks"  // samples whose stack needed a scan
#define COUNTER_TIMER_COST "timer-cost"       // seconds for one begin and end
#define COUNTER_TIMER_SETUP "timer-setup" // seconds for new names and paths; the most of any rank
#define COUNTER_PROCESSES "processes"
// The kernel's counts, on any kind of descriptor, over all processes and without the runtime's own.
#define COUNTER_READ_CALLS "read-calls"
#define COUNTER_READ_BYTES "read-bytes"
#define COUNTER_WRITE_CALLS "write-calls"
#define COUNTER_WRITE_BYTES "write-bytes"
#define COUNTER_MEMORY_ERRORS "memory-errors" // memcheck's distinct ones, without leaks

struct profile {
    text_id format; // what it was read from: "nprof", "run-directory", ...
    bool complete;  // false when the run or the file was cut short
    struct dictionary strings;
    VECTOR(struct module) modules;
    VECTOR(struct function) functions;
    VECTOR(struct frame) frames;
    VECTOR(struct metric) metrics; // the first is the default
    VECTOR(struct rank) ranks;
    VECTOR(struct thread) threads;
    VECTOR(struct table *) tables; // a metric's values are in the first table that has it
    VECTOR(struct fact) facts;
    VECTOR(struct counter) counters;
    VECTOR(struct note) notes;
    VECTOR(char *) warnings;               // what diagnose_notes makes of the notes; never stored
    VECTOR(const char *) warnings_of_time; // those of them that bear on times alone
    struct extra_set *extras;              // one for each kind; see extras.h
    struct summaries *summaries;
    // Each member has the cells of its own share of the ranks alone. Borrowed, and mostly of one.
    struct team *team;
    void *source; // what the tables' stores read, or NULL
    void (*free_source)(void *source);
    struct dictionary module_ids, function_ids, frame_ids, note_ids;
};

struct profile *profile_new(const char *format); // complete, and empty
void profile_free(struct profile *profile);      // accepts NULL

// Checks every index and invariant, so that no later code has to. Run it after any reader.
bool profile_validate(const struct profile *profile, struct error *error);

// The same for the cells of one series, which in a table with a store it does not see. Returns what
// is wrong, or NULL. It does not look for a node that has two cells.
const char *series_problem(const struct table *table, const struct series *series);

// These return the id of an equal record, adding one if there is none.
text_id profile_text(struct profile *profile, const char *text);                // NULL is ""
text_id profile_bytes(struct profile *profile, const char *bytes, size_t size); // up to any NUL
text_id profile_take_text(struct profile *profile, char *text); // and frees the text
uint32_t profile_module(struct profile *profile, struct module module);
uint32_t profile_function(struct profile *profile, struct function function);
// A reader that knows its frames to be distinct may push them itself.
uint32_t profile_frame(struct profile *profile, struct frame frame);
uint32_t profile_bare_frame(struct profile *profile, struct function function); // of no line
// The frame of a timer, stage, loss or function of which only the name is known.
uint32_t profile_named_frame(struct profile *profile, enum function_kind kind, const char *name);
// Metrics are equal when their names are.
uint32_t profile_metric(struct profile *profile, const char *name, enum meaning meaning,
                        enum unit unit, double scale, uint32_t flags);

uint32_t profile_add_rank(struct profile *profile, uint32_t number); // with all figures unknown
uint32_t profile_add_thread(struct profile *profile, struct thread thread);
struct table *profile_add_table(struct profile *profile, enum table_shape shape); // with its root

void profile_set_fact(struct profile *profile, const char *key, const char *value);
void profile_set_counter(struct profile *profile, const char *name, const char *unit, double value);
// Each is kept once. A sentence only states what could not be read: it gives no advice.
void profile_note(struct profile *profile, struct note note);
void profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2);

const char *profile_fact(const struct profile *profile, const char *key);      // NULL when absent
double profile_counter(const struct profile *profile, const char *name);       // NAN when absent
uint32_t profile_find_metric(const struct profile *profile, const char *name); // or NO_ID
uint32_t profile_metric_for(const struct profile *profile, enum meaning meaning);     // or NO_ID
const struct table *profile_table_of(const struct profile *profile, uint32_t metric); // or NULL

static inline const char *text_of(const struct profile *profile, text_id id) {
    return dictionary_text(&profile->strings, id);
}

static inline const struct function *function_of(const struct profile *profile, uint32_t frame) {
    return &profile->functions.items[profile->frames.items[frame].function];
}

static inline const char *frame_name(const struct profile *profile, uint32_t frame) {
    return text_of(profile, function_of(profile, frame)->name);
}

// Both are NULL for NO_ID. The name is the last part of the path.
const char *module_path(const struct profile *profile, uint32_t module);
const char *module_name(const struct profile *profile, uint32_t module);

static inline bool is_code(const struct function *function) {
    return function->kind == KIND_FUNCTION || function->kind == KIND_NAMELESS;
}

// A Python function is one whose module is its own source file.
static inline bool is_python(const struct profile *profile, const struct function *function) {
    return function->file != NO_TEXT && function->module != NO_ID &&
           profile->modules.items[function->module].path == function->file;
}

static inline bool has_python(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (is_python(profile, &profile->functions.items[i]))
            return true;
    return false;
}

// Stages, timers and MPI calls, as opposed to the frames of a sampled stack.
static inline bool is_timed(enum function_kind kind) {
    return kind == KIND_TIMER || kind == KIND_STAGE || kind == KIND_MPI;
}

#endif
