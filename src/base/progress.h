// Tells whoever listens how far long work has come.
#ifndef NESTPROF_BASE_PROGRESS_H
#define NESTPROF_BASE_PROGRESS_H

#include <stdint.h>

// `doing` is a word such as "Reading". `size` is 0 when unknown, and `done` then counts bytes.
// The work has ended when the two are equal.
typedef void progress_listener(const char *doing, uint64_t done, uint64_t size);

void progress_listen(progress_listener *listener); // NULL for nobody, as at first
void progress_report(const char *doing, uint64_t done, uint64_t size);

static inline void progress_end(void) {
    progress_report("", 0, 0);
}

#endif
