// Tells a shim of objects that have been loaded, at start-up and by dlopen.
#ifndef NESTPROF_ADAPTERS_REDIRECT_ARRIVALS_H
#define NESTPROF_ADAPTERS_REDIRECT_ARRIVALS_H

#include <stddef.h>

// Each shim defines it. The objects from position `first` on are new, or a few of them were seen
// before. They are relocated, and as a rule their constructors have not run. It may change errno.
void shim_objects_loaded(size_t first);

#endif
