// The smallest profiler that can exercise the unwinder, for one thread at a time.
#ifndef NESTPROF_TESTS_UNWIND_SAMPLER_H
#define NESTPROF_TESTS_UNWIND_SAMPLER_H

#include "runtime/unwind/unwind.h"

enum {
    SAMPLER_CAPACITY = 1200
};

struct tally {
    size_t samples, whole, recovered;
};

extern struct unwind_stack last_stack;
extern volatile struct tally tally;
extern size_t modules_named;

// SIGURG and SIGTRAP then each take a sample.
void sampler_install(void);

// Sends SIGURG to this thread at that interval of wall time; 0 stops it.
void sampler_set_interval(long nanoseconds);

const char *frame_path(unwind_frame frame);

// The exported function that holds the frame, or "".
const char *frame_function(unwind_frame frame);

#endif
