// jemalloc, tcmalloc and mimalloc have their own operator new and delete, and other ways past
// malloc and free. We must not define those names, so we bind them to stand-ins instead.
// So too their malloc and free, where the user's preload comes ahead of ours.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_SIDE_DOORS_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_SIDE_DOORS_H

#include <link.h>
#include <stdbool.h>

enum side_doors {
    SIDE_DOORS_WATCHED,
    SIDE_DOORS_HIDE_NEW,   // some blocks will be missed
    SIDE_DOORS_HIDE_FREES, // some would look held for ever
};

// Call once, at the start, with the library that provides malloc. Not signal safe.
enum side_doors side_doors_watch(const struct link_map *library);

#endif
