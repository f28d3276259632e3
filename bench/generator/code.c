#include "code.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>

// clang-format off
#define EACH_KIND(X, name) X(name##_cells) X(name##_faces) X(name##_edges) X(name##_nodes) \
    X(name##_ghosts) X(name##_block) X(name##_level) X(name##_patch)
#define EACH_VERB(X, part) EACH_KIND(X, part##_update) EACH_KIND(X, part##_assemble) \
    EACH_KIND(X, part##_gather) EACH_KIND(X, part##_scatter) EACH_KIND(X, part##_apply) \
    EACH_KIND(X, part##_smooth) EACH_KIND(X, part##_project) EACH_KIND(X, part##_check)
#define EACH_FUNCTION(X) X(refine_mesh) X(poll_network) EACH_VERB(X, mesh) EACH_VERB(X, solver) \
    EACH_VERB(X, matrix) EACH_VERB(X, particle) EACH_VERB(X, halo) EACH_VERB(X, flux) \
    EACH_VERB(X, chemistry) EACH_VERB(X, output)

// Each returns its own name, so that no two are merged.
#define DEFINE(name) static const char *name(void) { return #name; }
#define LIST(name) name,
// clang-format on

EACH_FUNCTION(DEFINE)

static const char *(*const functions[])(void) = {EACH_FUNCTION(LIST)};
_Static_assert(sizeof functions / sizeof *functions == FIRST_PLAIN_FUNCTION + PLAIN_FUNCTIONS,
               "code.h counts the functions");

static int take_bias(struct dl_phdr_info *object, size_t size, void *bias) {
    (void)size;
    *(uintptr_t *)bias = object->dlpi_addr;
    return 1;
}

struct unwind_module code_module(void) {
    static char path[PATH_MAX];
    struct unwind_module module = {.path = realpath("/proc/self/exe", path)};
    dl_iterate_phdr(take_bias, &module.bias);
    return module;
}

uintptr_t code_address(unsigned function) {
    return (uintptr_t)functions[function];
}
