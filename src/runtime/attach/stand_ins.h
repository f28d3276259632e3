// A library that came by dlopen is not in front of libc. This puts it there for the three calls
// without which it would miss threads, or keep the unwind rules of a library that has gone.
#ifndef NESTPROF_RUNTIME_ATTACH_STAND_INS_H
#define NESTPROF_RUNTIME_ATTACH_STAND_INS_H

// For good: between recordings the calls are passed on. Takes the loader's lock.
void stand_ins_install(void);

#endif
