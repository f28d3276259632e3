// perf cannot unwind through the stubs of `python -X perf`, which lie in anonymous memory. So it is
// given a copy of its data in which they are mapped from ELF files, with names and unwind data.
#ifndef NESTPROF_FORMATS_PERF_TRAMPOLINES_H
#define NESTPROF_FORMATS_PERF_TRAMPOLINES_H

#include "base/vector.h"

#include <stdint.h>
#include <stdio.h>

struct trampolines {
    FILE *data;           // the copy; NULL when none is needed, or none could be made
    VECTOR(char *) paths; // temporary folders and files, in the order of their making
};

// Takes any bytes. The maps of the recorded processes must still be in /tmp.
struct trampolines trampolines_describe(const uint8_t *perf_data, size_t size);
void trampolines_remove(struct trampolines *trampolines);

#endif
