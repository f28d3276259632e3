// Works out, without running it, whether the runtime can live under a seccomp filter.
#ifndef NESTPROF_RUNTIME_CORE_SECCOMP_FILTER_H
#define NESTPROF_RUNTIME_CORE_SECCOMP_FILTER_H

#include <linux/filter.h>
#include <stdbool.h>

// True only if that holds whatever the arguments of our calls. Signal safe.
bool seccomp_filter_spares_us(const struct sock_fprog *filter);

#endif
