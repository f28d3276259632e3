#include "adapters/petsc/library.h"

#include "nestprof.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

// Every release has it and the shim does not, so it tells one PETSc from another.
#define LANDMARK "PetscInitialize"

static void *recorded_scope; // the handle of a PETSc outside the global scope; never closed

static void *find(void *scope, const char *name) {
    void *symbol = dlsym(scope, name);
    if (!symbol)
        dlerror(); // the program must not see our failure as its own
    return symbol;
}

struct object_query {
    uintptr_t address; // or 0 to go by position
    int position;
    const char *path;
};

static int match_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct object_query *query = data;
    bool matches = !query->address && query->position-- == 0;
    for (int i = 0; query->address && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        matches |= segment->p_type == PT_LOAD &&
                   query->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    }
    if (matches)
        query->path = object->dlpi_name;
    return matches;
}

static const char *path_of(struct object_query query) {
    dl_iterate_phdr(match_object, &query);
    return query.path;
}

// A handle on an object that is PETSc or depends on it, else NULL.
static void *open_scope(const char *path) {
    void *scope = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (scope && find(scope, LANDMARK))
        return scope;
    if (scope)
        dlclose(scope);
    dlerror();
    return NULL;
}

static void *open_scope_for(const void *caller) {
    void *scope = open_scope(path_of((struct object_query){.address = (uintptr_t)caller}));
    // A tail call hides the caller.
    for (int position = 0; !scope; position++) {
        const char *path = path_of((struct object_query){.position = position});
        if (!path)
            return NULL;
        scope = open_scope(path);
    }
    return scope;
}

static struct callee callee_outside_global_scope(const char *name, const void *caller) {
    void *scope = open_scope_for(caller);
    if (!scope)
        return (struct callee){0};
    void *landmark = find(scope, LANDMARK);
    // The caller may depend on this shim too, so ask PETSc's own object.
    void *petsc = open_scope(path_of((struct object_query){.address = (uintptr_t)landmark}));
    dlclose(scope);
    if (!petsc)
        return (struct callee){0};
    void *function = find(petsc, name);
    if (recorded_scope)
        dlclose(petsc);
    else
        recorded_scope = petsc;
    return (struct callee){function, petsc == recorded_scope};
}

struct callee library_callee(const char *name, void **cache, const void *caller) {
    int saved_errno = errno;
    void *linked = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!linked) {
        linked = find(RTLD_NEXT, name);
        __atomic_store_n(cache, linked, __ATOMIC_RELAXED);
    }
    struct callee callee =
        linked ? (struct callee){linked, true} : callee_outside_global_scope(name, caller);
    callee.recorded &= callee.function && nestprof_may_record;
    errno = saved_errno;
    return callee;
}

// The global scope comes first, because a program holds its own copy of the variables it uses.
void *library_symbol(const char *name) {
    return find(RTLD_DEFAULT, name) ?: recorded_scope ? find(recorded_scope, name) : NULL;
}
