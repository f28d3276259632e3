// What a running job did between two readings of its profile.
#ifndef NESTPROF_MODEL_INTERVAL_H
#define NESTPROF_MODEL_INTERVAL_H

#include "model/profile.h"

// A new profile with the values that `later` gained since `earlier`, and the ranks' wall and CPU
// time in between. The longest call is unknown in it. The caller frees it; NULL on failure.
struct profile *profile_interval(const struct profile *earlier, const struct profile *later,
                                 struct error *error);

#endif
