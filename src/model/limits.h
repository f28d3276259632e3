// The size of a profile, far above any real one. docs/formats.md states every limit on input.
#ifndef NESTPROF_MODEL_LIMITS_H
#define NESTPROF_MODEL_LIMITS_H

enum {
    DEEPEST_PATH = 200000,
    MOST_NAMED = 10000, // metrics, facts and counters, which are looked up by name
};

#define TOO_DEEP "a path is over 200,000 levels deep"

// Far enough from the end of a double that no sum or product of a few values is infinite.
#define MAX_MAGNITUDE 1e60

#endif
