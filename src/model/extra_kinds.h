// Every kind of extra record that this version knows.
#ifndef NESTPROF_MODEL_EXTRA_KINDS_H
#define NESTPROF_MODEL_EXTRA_KINDS_H

#include "model/extras.h"

// In the order of their sections in a file, and ended by NULL.
extern const struct extra_kind *const extra_kinds[];

#endif
