// Functions are found in the loader's list and not by dlsym, which itself allocates and frees.
#include "runtime/sources/heap/allocator.h"

#include "runtime/core/dynamic_object.h"

#include <string.h>

// Else we would need the loader by name, and a static program could not link the archive.
#pragma weak _r_debug
#pragma weak _DYNAMIC

struct search {
    const char *name;
    void *found;
};

static bool search_object(const struct object *object, void *data) {
    struct search *search = data;
    const ElfW(Sym) *symbol = object_function(object, search->name);
    search->found = symbol ? object_address(object, symbol) : NULL;
    return false;
}

void *allocator_function_in(const struct link_map *link, const char *name) {
    struct search search = {name, NULL};
    object_visit_link(link, search_object, &search);
    return search.found;
}

static bool is_runtime(const struct link_map *link) {
    return link->l_ld == _DYNAMIC;
}

// Any copy of the runtime would lead back here.
static const struct link_map *first_provider(const struct link_map *link, const char *name) {
    while (link &&
           (!allocator_function_in(link, name) || allocator_function_in(link, "nestprof_begin")))
        link = link->l_next;
    return link;
}

const struct link_map *allocator_runtime(void) {
    const struct link_map *own = _r_debug.r_map;
    while (own && !is_runtime(own))
        own = own->l_next;
    return own;
}

// Behind libc we are called only by a library that prefers its own dependencies. It gets libc's.
static const struct link_map *provider_of(const char *name) {
    const struct link_map *next = first_provider(allocator_runtime(), name);
    return next ? next : first_provider(_r_debug.r_map, "__libc_malloc");
}

void *allocator_next_function(const char *name) {
    return allocator_function_in(provider_of(name), name);
}

static void find_functions(void) {
#define FIND(name)                                                                                 \
    __atomic_store_n(&allocator.name, allocator_next_function(#name), __ATOMIC_RELAXED);
    ALLOCATOR_FUNCTIONS(FIND)
}

#define FIRST_CALL(result, name, parameters, arguments)                                            \
    static result first_##name parameters {                                                        \
        find_functions();                                                                          \
        return allocator.name arguments;                                                           \
    }
FIRST_CALL(void *, malloc, (size_t size), (size))
FIRST_CALL(void *, calloc, (size_t count, size_t size), (count, size))
FIRST_CALL(void *, realloc, (void *block, size_t size), (block, size))
FIRST_CALL(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
FIRST_CALL(void *, memalign, (size_t alignment, size_t size), (alignment, size))
FIRST_CALL(int, posix_memalign, (void **block, size_t alignment, size_t size),
           (block, alignment, size))
FIRST_CALL(void *, valloc, (size_t size), (size))
FIRST_CALL(void *, pvalloc, (size_t size), (size))

static void first_free(void *block) {
    find_functions();
    allocator.free(block);
}

#define AT_FIRST(name) .name = first_##name,
struct allocator allocator = {ALLOCATOR_FUNCTIONS(AT_FIRST)};

static bool is_sanitizer(const struct link_map *link) {
    return allocator_function_in(link, "__sanitizer_get_allocated_size") ||
           allocator_function_in(link, "__interceptor_malloc");
}

static bool is_other_tool(const struct link_map *link) {
    static const char *const names[] = {"/vgpreload_", "/libheaptrack_", "/libmemusage."};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (link->l_name && strstr(link->l_name, names[i]))
            return true;
    return false;
}

bool allocator_is_known(const struct link_map *library) {
    return allocator_function_in(library, "mallocx") ||
           allocator_function_in(library, "tc_malloc") ||
           allocator_function_in(library, "mi_malloc");
}

// The first object that takes calls before they reach us, if any.
static const struct link_map *allocator_ahead(void) {
    for (const struct link_map *link = _r_debug.r_map; link && !is_runtime(link);
         link = link->l_next)
        if (allocator_function_in(link, "malloc") || allocator_function_in(link, "free") ||
            allocator_function_in(link, "realloc"))
            return link;
    return NULL;
}

static enum heap_standing find_standing(const struct link_map *ahead) {
    for (const struct link_map *link = _r_debug.r_map; link; link = link->l_next) {
        if (is_sanitizer(link))
            return HEAP_SANITIZER;
        if (is_other_tool(link))
            return HEAP_OTHER_TOOL;
    }
    // The executable's calls of its own functions have no slot that we could rebind.
    bool is_hidden = ahead && (ahead == _r_debug.r_map || !allocator_is_known(ahead));
    return is_hidden ? HEAP_OWN_ALLOCATOR : HEAP_RECORDED;
}

static bool measure_library(const struct object *object, void *data) {
    struct allocator_survey *survey = data;
    if (!object_holds(object, survey->library->l_ld))
        return true;
    survey->start = object->image->dlpi_addr;
    survey->end = survey->start + object_size(object);
    return false;
}

struct allocator_survey allocator_survey(void) {
    if (allocator.malloc == first_malloc)
        find_functions();
    const struct link_map *ahead = allocator_ahead();
    struct allocator_survey survey = {.standing = find_standing(ahead)};
    survey.has_foreign_new = allocator_function_in(_r_debug.r_map, "_Znwm") != NULL;
    const struct link_map *provider = ahead ?: provider_of("malloc");
    if (provider && !allocator_function_in(provider, "gnu_get_libc_version")) {
        survey.library = provider;
        objects_visit(0, measure_library, &survey);
    }
    return survey;
}

static bool show_wrappers(const struct object *object, void *unused) {
    (void)unused;
    if (!object_holds(object, _DYNAMIC))
        return true;
#define NAME(name) #name,
    object_drop_versions(object, (const char *const[]){ALLOCATOR_OLDEST_FUNCTIONS(NAME) NULL});
    return false;
}

void allocator_show_wrappers(void) {
    objects_visit(0, show_wrappers, NULL);
}
