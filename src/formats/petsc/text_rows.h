// The rows of `-log_view`, whose names hold blanks and whose numbers may touch.
#ifndef NESTPROF_FORMATS_PETSC_TEXT_ROWS_H
#define NESTPROF_FORMATS_PETSC_TEXT_ROWS_H

#include <stdbool.h>

// The largest over ranks, and its ratio to the smallest (0 when that is zero).
struct extreme {
    double max, ratio;
};

struct event_row {
    struct extreme calls, time, flops;
    double messages, message_length; // of all ranks; the mean of a message
    double reductions;
};

struct stage_row {
    double time;            // the mean over ranks
    double flops, messages; // of all ranks
    double message_length, reductions;
};

// On success these cut the text down to the row's name.
bool parse_event_row(char *text, struct event_row *row);
char *parse_stage_row(char *text, struct stage_row *row); // returns the name, or NULL

#endif
