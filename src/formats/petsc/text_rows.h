// The rows of `-log_view`, whose names hold blanks and whose numbers may touch. NAN is unknown.
#ifndef NESTPROF_FORMATS_PETSC_TEXT_ROWS_H
#define NESTPROF_FORMATS_PETSC_TEXT_ROWS_H

#include <stdbool.h>
#include <stdint.h>

// How one report prints its rows.
struct row_style {
    bool long_exponents; // three digits, as on older Windows
    bool has_memory;     // the columns of -log_view_memory
};

// The largest over ranks, and its ratio to the smallest (0 when that is zero).
struct extreme {
    double max, ratio;
};

enum {
    MEMORY_COLUMNS = 4, // megabytes of all ranks: kept, freed again, new peak, resident
};

enum gpu_column {
    GPU_RATE,      // MFlop/s of all ranks
    GPU_COPIES_TO, // these four are means over ranks
    GPU_VOLUME_TO, // megabytes
    GPU_COPIES_FROM,
    GPU_VOLUME_FROM,
    GPU_PERCENT, // of the event's flops
    GPU_COLUMNS
};

struct event_row {
    struct extreme calls, time, flops;
    double messages, message_length; // of all ranks; the mean of a message
    double reductions;
    double memory[MEMORY_COLUMNS], gpu[GPU_COLUMNS];
};

struct stage_row {
    uint64_t number;
    double time;            // the mean over ranks
    double flops, messages; // of all ranks
    double message_length;  // the stage's bytes over its messages, or over those of the run
    double volume_percent, reductions;
};

// On success these cut the text down to the row's name, which may be blank.
bool parse_event_row(char *text, struct row_style style, struct event_row *row);
char *parse_stage_row(char *text, struct row_style style, struct stage_row *row); // or NULL

#endif
