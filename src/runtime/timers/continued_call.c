#include "runtime/timers/continued_call.h"

#include "runtime/timers/lifecycle.h"

void nestprof_private_continue_call(void) {
    struct timer *open = this_tree->open;
    if (open && open->stored.calls && !this_tree->hidden_depth)
        LIVE_SET(open->stored.calls, open->stored.calls - 1);
}
