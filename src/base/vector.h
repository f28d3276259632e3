// A growing array. Zero is the empty vector; growth moves the items.
#ifndef NESTPROF_BASE_VECTOR_H
#define NESTPROF_BASE_VECTOR_H

#include "base/memory.h"

#include <stdlib.h>

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity)
        return items;
    *capacity = needed > 2 * *capacity ? needed + 4 : 2 * *capacity;
    return reallocate(items, *capacity, item_size);
}

#define VECTOR_RESERVE(vector, needed)                                                             \
    ((vector).items = vector_grow((vector).items, &(vector).capacity, (needed),                    \
                                  sizeof(__typeof__(*(vector).items))))

// The item must not refer into the vector.
#define VECTOR_PUSH(vector, ...)                                                                   \
    (VECTOR_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__),   \
     (void)(vector).count++)

#define VECTOR_FREE(vector)                                                                        \
    (free((vector).items), (vector).items = NULL, (void)((vector).count = (vector).capacity = 0))

#endif
