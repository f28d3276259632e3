// Turns PETSc's log, in which events and stages may cross, into properly nested timers.
// Events and stages go by PETSc's numbers. What is open belongs to the calling thread.
// Not signal safe.
#ifndef NESTPROF_ADAPTERS_PETSC_LOG_H
#define NESTPROF_ADAPTERS_PETSC_LOG_H

#include <stdbool.h>

// Names are copied. An event or stage without a name gets no timer.
void log_name_event(int event, const char *name);
void log_name_stage(int stage, const char *name);

void log_begin(int event);
bool log_end(int event); // false if the event was not open
void log_push_stage(int stage);
void log_pop_stage(void);
void log_object_created(void);

// Until it is unmuted, the event gets no timer in the current stage.
void log_mute(int event);
void log_unmute(int event);

// Ends whatever is open.
void log_close(void);

#endif
