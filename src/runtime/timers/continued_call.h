// For adapters to logs whose intervals may cross, which a tree can hold only in pieces.
#ifndef NESTPROF_RUNTIME_TIMERS_CONTINUED_CALL_H
#define NESTPROF_RUNTIME_TIMERS_CONTINUED_CALL_H

// The timer that the calling thread has just begun continues a call that is already counted.
__attribute__((visibility("default"))) void nestprof_private_continue_call(void);

#endif
