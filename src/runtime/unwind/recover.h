// Gets past a frame that has no usable unwind data. Signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_RECOVER_H
#define NESTPROF_RUNTIME_UNWIND_RECOVER_H

#include "runtime/unwind/walk.h"

// Looks for the caller of the frame at `position`, and walks on from it as walk_follow does, which
// gives `end`. False, with `position` unchanged, if no caller is credible.
bool recover(struct walk *walk, struct position *position, enum walk_end *end);

#endif
