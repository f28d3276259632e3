/* A library with a timer, for linked_timers.c to load. */
#include <nestprof.h>

void plugin(void) {
    NESTPROF_SCOPE("plugin");
}
