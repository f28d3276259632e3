// Changes what names bind to in loaded objects, where preloading does not reach. Not signal safe.
//
// Writes go through /proc, and where that is refused nothing happens. The loader does not wait for
// us, so changing a page's protection could stop another thread's dlopen.
#ifndef NESTPROF_RUNTIME_INTERPOSE_REBIND_H
#define NESTPROF_RUNTIME_INTERPOSE_REBIND_H

#include <link.h>

struct rebinding {
    const char *name;
    void *from, *to;
};

// NULL when no object holds the address.
struct link_map *rebind_object_at(const void *address);

// Lookups that find the function `from` under this name, in the object that defines it, now give
// `to`. What is bound already stays.
void rebind_definition(struct rebinding rebinding);

// Changes the references that are bound to `from`, or wait to be bound, in every object of
// `member`'s namespace but the runtime.
void rebind_references(const struct link_map *member, struct rebinding rebinding);

#endif
