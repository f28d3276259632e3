// Gives each distinct byte string a dense id, from 0. Zero is the empty dictionary.
#ifndef NESTPROF_BASE_DICTIONARY_H
#define NESTPROF_BASE_DICTIONARY_H

#include "base/id_map.h"
#include "base/vector.h"

#include <stdbool.h>
#include <string.h>

struct dictionary_entry {
    const char *bytes; // owned by the dictionary, never moved, followed by a NUL
    size_t size;
};

struct dictionary {
    VECTOR(struct dictionary_entry) entries;
    struct dictionary_slot *slots;
    size_t slot_count;
    VECTOR(char *) chunks;
    char *spare;
    size_t spare_size;
};

uint32_t dictionary_intern(struct dictionary *dictionary, const void *bytes, size_t size);
uint32_t dictionary_find(const struct dictionary *dictionary, const void *bytes,
                         size_t size); // NO_ID when absent
void dictionary_free(struct dictionary *dictionary);

static inline const char *dictionary_text(const struct dictionary *dictionary, uint32_t id) {
    return dictionary->entries.items[id].bytes;
}

static inline bool dictionary_matches(const struct dictionary *dictionary, uint32_t id,
                                      const void *bytes, size_t size) {
    const struct dictionary_entry *entry = &dictionary->entries.items[id];
    return entry->size == size && (!size || !memcmp(entry->bytes, bytes, size));
}

#endif
