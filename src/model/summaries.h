// Results of passes over all ranks, kept with a large profile so that its usual views need no pass.
// Each is known by a key that stands for the question; any other question is answered from the
// cells.
#ifndef NESTPROF_MODEL_SUMMARIES_H
#define NESTPROF_MODEL_SUMMARIES_H

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct summary {
    uint64_t key;
    uint32_t fields; // numbers in each of its records
    size_t count;    // of numbers
    double *numbers; // NULL until loaded
};

struct summaries {
    VECTOR(struct summary) list;
    bool making;           // new results are added to the list
    size_t added;          // numbers, since the list was loaded or cleared
    bool team_has_samples; // agreed before that, so that all members query the same metric
    // Fills in all but the key of the list's entry, if it can.
    void (*load)(void *source, size_t index, struct summary *summary);
    void *source;
};

// NULL unless there is a summary of that key and size.
const double *summaries_find(struct summaries *summaries, uint64_t key, size_t count);
// Copies the numbers.
void summaries_add(struct summaries *summaries, struct summary summary);
void summaries_clear(struct summaries *summaries);

#endif
