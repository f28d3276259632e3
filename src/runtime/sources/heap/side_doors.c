#include "runtime/sources/heap/side_doors.h"

#include "runtime/core/dynamic_object.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/calls.h"

#include <string.h>

// Each takes a block or a size first, and then at most two whole numbers or pointers.
// clang-format off
#define WAYS_OUT(X)                                                                                \
    X(_ZdlPv) X(_ZdaPv) X(_ZdlPvm) X(_ZdaPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdaPvRKSt9nothrow_t)      \
    X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t) X(_ZdlPvmSt11align_val_t)                    \
    X(_ZdaPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t)                               \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t) X(cfree) X(free_sized) X(free_aligned_sized)            \
    X(dallocx) X(sdallocx) X(tc_free) X(tc_free_sized) X(tc_cfree) X(tc_delete)                    \
    X(tc_delete_sized) X(tc_deletearray) X(tc_deletearray_sized) X(mi_free) X(mi_free_size)
#define WAYS_THROUGH(X) X(rallocx) X(tc_realloc) X(mi_realloc)
#define WAYS_IN(X)                                                                                 \
    X(_Znwm) X(_Znam) X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t) X(_ZnwmSt11align_val_t)        \
    X(_ZnamSt11align_val_t) X(_ZnwmSt11align_val_tRKSt9nothrow_t)                                  \
    X(_ZnamSt11align_val_tRKSt9nothrow_t) X(mallocx) X(tc_malloc)
// clang-format on

#define WAY_OUT(name)                                                                              \
    static void (*real_##name)(void *, size_t, size_t);                                            \
    static void watch_##name(void *block, size_t second, size_t third) {                           \
        if (heap_may_know(block))                                                                  \
            heap_forget(block, NULL);                                                              \
        real_##name(block, second, third);                                                         \
    }
#define WAY_THROUGH(name)                                                                          \
    static void *(*real_##name)(void *, size_t, size_t);                                           \
    static void *watch_##name(void *block, size_t size, size_t third) {                            \
        HEAP_REALLOCATE(block, size, real_##name(block, size, third));                             \
    }
#define WAY_IN(name)                                                                               \
    static void *(*real_##name)(size_t, size_t, size_t);                                           \
    static void *watch_##name(size_t size, size_t second, size_t third) {                          \
        HEAP_ALLOCATE(size, real_##name(size, second, third));                                     \
    }
WAYS_OUT(WAY_OUT)
WAYS_THROUGH(WAY_THROUGH)
WAYS_IN(WAY_IN)

// A library that was loaded ahead of us keeps even libc's names from our wrappers.
#define ALIGNED_WAY_IN(name)                                                                       \
    static void *(*real_##name)(size_t, size_t);                                                   \
    static void *watch_##name(size_t alignment, size_t size) {                                     \
        HEAP_ALLOCATE(size, real_##name(alignment, size));                                         \
    }
WAY_OUT(free)
WAY_THROUGH(realloc)
WAY_IN(malloc)
WAY_IN(valloc)
WAY_IN(pvalloc)
ALIGNED_WAY_IN(aligned_alloc)
ALIGNED_WAY_IN(memalign)

static void *(*real_calloc)(size_t, size_t);
static void *watch_calloc(size_t count, size_t size) {
    size_t bytes = heap_product(count, size);
    HEAP_ALLOCATE(bytes, real_calloc(count, size));
}

static int (*real_posix_memalign)(void **, size_t, size_t);
static int watch_posix_memalign(void **block, size_t alignment, size_t size) {
    return heap_allocate_into(real_posix_memalign, block, alignment, size);
}

struct door {
    const char *name;
    void **real, *stand_in;
};

#define DOOR(name) {#name, (void **)&real_##name, watch_##name},
static const struct door exits[] = {WAYS_OUT(DOOR) WAYS_THROUGH(DOOR){0}};
static const struct door entries[] = {WAYS_IN(DOOR){0}};
static const struct door front_doors[] = {ALLOCATOR_FUNCTIONS(DOOR){0}};

struct sweep {
    const struct link_map *library;
    const struct door *doors;
    bool *failed;
};

static void rebind_slot(const struct object *object, const char *name, uintptr_t *slot,
                        const void *data) {
    const struct sweep *sweep = data;
    for (const struct door *door = sweep->doors; door->name; door++)
        if (*door->real && *slot == (uintptr_t)*door->real && !strcmp(name, door->name))
            *sweep->failed |= !object_store(object, slot, (uintptr_t)door->stand_in);
}

// The definitions serve whatever is bound later.
static bool rebind_object(const struct object *object, void *data) {
    const struct sweep *sweep = data;
    bool is_library = object_holds(object, sweep->library->l_ld);
    for (const struct door *door = sweep->doors; is_library && door->name; door++) {
        ElfW(Sym) *symbol = object_function(object, door->name);
        if (symbol)
            *sweep->failed |= !object_store(object, (uintptr_t *)&symbol->st_value,
                                            (uintptr_t)door->stand_in - object->image->dlpi_addr);
    }
    object_visit_slots(object, rebind_slot, sweep);
    return true;
}

static bool watch(const struct link_map *library, const struct door *doors) {
    bool failed = false, has_any = false;
    for (const struct door *door = doors; door->name; door++)
        has_any |= (*door->real = allocator_function_in(library, door->name)) != NULL;
    if (has_any)
        objects_visit(0, rebind_object, &(struct sweep){library, doors, &failed});
    return !failed;
}

// For these our wrappers will do, since libc's versions serve any allocator.
static void reclaim_wrappers(const struct link_map *library) {
    static const char *const names[] = {"reallocarray", "mmap", "mmap64", "munmap", "mremap"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *real, *ours = allocator_function_in(allocator_runtime(), names[i]);
        if (ours)
            watch(library, (struct door[]){{names[i], &real, ours}, {0}});
    }
}

static void bind_inward(const struct object *object, const char *name, uintptr_t *slot,
                        const void *data) {
    const struct allocator *inner = data;
    if (!strcmp(name, "malloc") && inner->malloc)
        object_store(object, slot, (uintptr_t)inner->malloc);
    else if (!strcmp(name, "aligned_alloc") && inner->aligned_alloc)
        object_store(object, slot, (uintptr_t)inner->aligned_alloc);
}

struct inner_calls {
    const struct link_map *library;
    struct allocator functions;
};

// jemalloc's operator new calls these two by name, and its blocks must not count twice.
static bool hide_inner_calls(const struct object *object, void *data) {
    const struct inner_calls *inner = data;
    bool is_library = object_holds(object, inner->library->l_ld);
    if (is_library)
        object_visit_slots(object, bind_inward, &inner->functions);
    return !is_library;
}

enum side_doors side_doors_watch(const struct link_map *library) {
    struct inner_calls inner = {library,
                                {.malloc = allocator_function_in(library, "malloc"),
                                 .aligned_alloc = allocator_function_in(library, "aligned_alloc")}};
    bool is_ahead = inner.functions.malloc != allocator.malloc;
    if (!watch(library, exits) || (is_ahead && !watch(library, front_doors)))
        return SIDE_DOORS_HIDE_FREES;
    if (is_ahead)
        reclaim_wrappers(library);
    // Another library's operator new might call malloc in ways that we do not know.
    if (!allocator_is_known(library))
        return allocator_function_in(library, "_Znwm") ? SIDE_DOORS_HIDE_NEW : SIDE_DOORS_WATCHED;
    bool sees_new = watch(library, entries);
    objects_visit(0, hide_inner_calls, &inner);
    return sees_new ? SIDE_DOORS_WATCHED : SIDE_DOORS_HIDE_NEW;
}
