// Puts a wrapper in front of a library's function without defining the function's name, so that
// the program finds just the names that it would find alone, in the same scopes.
//
// The library's own symbol is pointed at the wrapper, which serves all later binding and dlsym.
// References that are already bound to the function are then bound again. Where any of that fails,
// calls go straight to the library. For shim_objects_loaded alone, which the loader serialises.
#ifndef NESTPROF_ADAPTERS_REDIRECT_REDIRECT_H
#define NESTPROF_ADAPTERS_REDIRECT_REDIRECT_H

#include "runtime/core/dynamic_object.h"

// Starts as zeros. Shims fill in the first two only once they meet their library, because a table
// of addresses would have to be relocated in every process.
struct redirect {
    const char *name;
    void *wrapper;
    void *next; // what the wrapper calls; set before anything can reach the wrapper
    struct redirect *following;
    const uintptr_t *changed; // a word that holds `written` while the redirection is in force
    uintptr_t written;
};

static inline void redirect_list(struct redirect **list, struct redirect *redirect,
                                 const char *name, void *wrapper) {
    *redirect = (struct redirect){.name = name, .wrapper = wrapper, .following = *list};
    *list = redirect;
}

// Wraps the object's `symbol`, which has the redirect's name. A wrapper serves one function, so
// this returns false while it stands in front of another.
bool redirect_definition(struct redirect *redirect, const struct object *object,
                         ElfW(Sym) * symbol);

// Call once after a batch of those.
void redirect_bound_references(const struct redirect *list);

// Wraps only this object's own calls of `name`, whose definition is `function`.
void redirect_calls(struct redirect *redirect, const struct object *object, const char *name,
                    void *function);

#endif
