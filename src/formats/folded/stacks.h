// Finds the cell of a stack such as "main;solve;dot", in a table whose columns are all there.
#ifndef NESTPROF_FORMATS_FOLDED_STACKS_H
#define NESTPROF_FORMATS_FOLDED_STACKS_H

#include "formats/foreign.h"

// Zero but for the profile and the table is new.
struct folded_stacks {
    struct profile *profile;
    struct table *table;
    const char *excess; // once the table is past the limits; else NULL

    struct dictionary names;
    VECTOR(uint32_t) name_frames;

    struct dictionary kept; // whole stacks, for files that repeat them
    VECTOR(struct kept_cell) kept_cells;
    size_t kept_bytes, found_bytes;

    struct buffer last; // the stack that was split last, as the next often starts alike
    VECTOR(struct folded_step) steps;
};

// Valid until the next call.
double *folded_stack_cell(struct folded_stacks *stacks, uint32_t series, const char *text,
                          size_t size);
void folded_stacks_free(struct folded_stacks *stacks);

#endif
