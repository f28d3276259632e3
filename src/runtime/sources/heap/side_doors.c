#include "runtime/sources/heap/side_doors.h"

#include "runtime/core/dynamic_object.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/calls.h"

#include <string.h>

// Each takes a block or a size first, and then at most two whole numbers or pointers.
#define WAYS_OUT(X)                                                                                \
    X(_ZdlPv)                                                                                      \
    X(_ZdaPv)                                                                                      \
    X(_ZdlPvm) X(_ZdaPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdaPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
        X(_ZdaPvSt11align_val_t) X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t)               \
            X(_ZdlPvSt11align_val_tRKSt9nothrow_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t) X(cfree) \
                X(free_sized) X(free_aligned_sized) X(dallocx) X(sdallocx) X(tc_free)              \
                    X(tc_free_sized) X(tc_cfree) X(tc_delete) X(tc_delete_sized) X(tc_deletearray) \
                        X(tc_deletearray_sized) X(mi_free) X(mi_free_size)
#define WAYS_THROUGH(X) X(rallocx) X(tc_realloc) X(mi_realloc)
#define WAYS_IN(X)                                                                                 \
    X(_Znwm)                                                                                       \
    X(_Znam)                                                                                       \
    X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t) X(_ZnwmSt11align_val_t) X(_ZnamSt11align_val_t)  \
        X(_ZnwmSt11align_val_tRKSt9nothrow_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) X(mallocx)     \
            X(tc_malloc)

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

struct door {
    const char *name;
    void **real, *stand_in;
};

#define DOOR(name) {#name, (void **)&real_##name, watch_##name},
static const struct door exits[] = {WAYS_OUT(DOOR) WAYS_THROUGH(DOOR){0}};
static const struct door entries[] = {WAYS_IN(DOOR){0}};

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

// Another library's operator new might call malloc, and each block would then count twice.
static bool is_known(const struct link_map *library) {
    return allocator_function_in(library, "mallocx") ||
           allocator_function_in(library, "tc_malloc") ||
           allocator_function_in(library, "mi_malloc");
}

enum side_doors side_doors_watch(const struct link_map *library) {
    if (!watch(library, exits))
        return SIDE_DOORS_HIDE_FREES;
    bool sees_new =
        is_known(library) ? watch(library, entries) : !allocator_function_in(library, "_Znwm");
    return sees_new ? SIDE_DOORS_WATCHED : SIDE_DOORS_HIDE_NEW;
}
