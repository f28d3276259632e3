// Sums over cells must not depend on their order, which differs between a run directory and its
// file.
#ifndef NESTPROF_ANALYSIS_ENGINE_ADDEND_H
#define NESTPROF_ANALYSIS_ENGINE_ADDEND_H

#include <math.h>

// To a quarter of a nanosecond, so that sums of up to 24 days are exact.
static inline double addend_seconds(double seconds) {
    return rint(seconds * 0x1p32) * 0x1p-32;
}

#endif
