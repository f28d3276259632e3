// Memcheck's errors other than leaks. It prints each distinct one once, and counts the repeats.
#ifndef NESTPROF_FORMATS_MEMCHECK_ERRORS_H
#define NESTPROF_FORMATS_MEMCHECK_ERRORS_H

#include "base/buffer.h"
#include "formats/valgrind_stack.h"

// Those of one process. Zero but for the first three is new.
struct memcheck_errors {
    struct table *table; // of one column
    uint32_t series;
    uint64_t pid;
    text_id heading; // of the error whose stack is being read, or NO_TEXT
    size_t distinct;
    double repeats;
    bool summed_up;       // any that follow were printed before
    struct buffer places; // of the first few
};

bool memcheck_is_error(const char *text); // whether the line, after its prefix, starts one
void memcheck_start_error(struct memcheck_errors *errors, struct profile *profile,
                          const char *text);
// Does nothing unless one was started.
void memcheck_end_error(struct memcheck_errors *errors, struct profile *profile,
                        const struct valgrind_stack *stack);
// Warns of them, and frees what they hold.
void memcheck_finish_errors(struct memcheck_errors *errors, struct profile *profile);

#endif
