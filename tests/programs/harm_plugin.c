/* A library whose one working function is called NAME. */
#ifdef TIMED
#include <nestprof.h>
#endif

__attribute__((noinline)) void NAME(long steps) {
    for (long step = 0; step < steps; step++)
        __asm__ volatile("");
}

void run(long steps) {
#ifdef TIMED
    nestprof_begin("plugin");
#endif
    NAME(steps);
#ifdef TIMED
    nestprof_end("plugin");
#endif
    __asm__ volatile("");
}
