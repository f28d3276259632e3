#include "adapters/mpi/attach.h"

#include "adapters/mpi/library.h"
#include "adapters/redirect/arrivals.h"

#include <stdio.h>

static struct redirect *wrappers;
static const void *attached;
static bool is_only_mpi; // a second one's functions would be given handles that they do not know

const void *attached_library(void) {
    return attached;
}

struct search {
    const char *name;
    void *first;
    int count;
};

static bool count_definition(const struct object *object, void *data) {
    struct search *search = data;
    const ElfW(Sym) *symbol = object->is_executable ? NULL : object_function(object, search->name);
    if (symbol && !search->count++)
        search->first = object_address(object, symbol);
    return true;
}

static struct search search_libraries(size_t first, const char *name) {
    struct search search = {.name = name};
    objects_visit(first, count_definition, &search);
    return search;
}

// Serial builds of LAMMPS and MUMPS bring stubs with their own handles, and any library, even one
// that uses MPI, may have a subroutine named mpi_start. Tools and Fortran bindings call the
// profiling names or dlsym, unless they are a whole binding over the C functions.
static bool leads_to_mpi(const struct object *object) {
    if (object_function(object, LIBRARY_LANDMARK) || object_imports(object, "PMPI_") ||
        object_imports(object, "pmpi_"))
        return true;
    bool knows_rank = object_function(object, "MPI_Comm_rank") ||
                      object_function(object, "mpi_comm_rank_") ||
                      object_function(object, "mpi_comm_rank_f08_");
    return knows_rank ? object_imports(object, "MPI_") || object_imports(object, "ompi_")
                      : object_imports(object, "dlsym");
}

static bool defines_any(const struct object *object) {
    const struct redirect *wrapper = wrappers;
    while (wrapper && !object_function(object, wrapper->name))
        wrapper = wrapper->following;
    return wrapper;
}

// For a tool that we cannot get in front of, as in the executable, whose calls to it are direct.
static void stand_behind(const struct object *tool, struct redirect *wrapper) {
    char twin[64];
    snprintf(twin, sizeof twin, "%c%s", wrapper->name[0] == 'M' ? 'P' : 'p', wrapper->name);
    void *function = object_function(tool, twin) ? NULL : search_libraries(0, twin).first;
    if (function)
        redirect_calls(wrapper, tool, twin, function);
}

struct progress {
    bool met_library, redirected;
};

static bool wrap_definitions(const struct object *object, void *data) {
    struct progress *progress = data;
    if (!object->is_executable && object_function(object, LIBRARY_LANDMARK)) {
        if (progress->met_library)
            return false;
        progress->met_library = true;
    }
    if (!defines_any(object) || !leads_to_mpi(object))
        return true;
    for (struct redirect *wrapper = wrappers; wrapper; wrapper = wrapper->following) {
        ElfW(Sym) *symbol = object_function(object, wrapper->name);
        if (!symbol || object_address(object, symbol) == wrapper->wrapper)
            continue;
        if (!object->is_executable && redirect_definition(wrapper, object, symbol))
            progress->redirected = true;
        else
            stand_behind(object, wrapper);
    }
    return true;
}

static void wrap_from(size_t first) {
    if (!wrappers) {
        list_c_wrappers(&wrappers);
        list_fortran_wrappers(&wrappers);
        list_file_wrappers(&wrappers);
    }
    struct progress progress = {0};
    objects_visit(first, wrap_definitions, &progress);
    if (progress.redirected)
        redirect_bound_references(wrappers);
}

void shim_objects_loaded(size_t first) {
    if (!search_libraries(first, LIBRARY_LANDMARK).count) {
        if (is_only_mpi) // its Fortran bindings may come later
            wrap_from(first);
        return;
    }
    struct search libraries = search_libraries(0, LIBRARY_LANDMARK);
    is_only_mpi = libraries.count == 1;
    if (is_only_mpi || !attached) {
        attached = libraries.first;
        wrap_from(0);
    }
}
