#include "base/dictionary.h"

#include "base/hash.h"

enum {
    CHUNK_SIZE = 64 * 1024
};

// Strings whose hashes collide take the following keys. Leaves *key at the first free one.
static uint32_t probe(const struct dictionary *dictionary, const void *bytes, size_t size,
                      uint64_t *key) {
    for (*key = hash_bytes(bytes, size);; ++*key) {
        uint32_t id = id_map_find(&dictionary->by_hash, *key);
        if (id == NO_ID)
            return NO_ID;
        const struct dictionary_entry *entry = &dictionary->entries.items[id];
        if (entry->size == size && (!size || !memcmp(entry->bytes, bytes, size)))
            return id;
    }
}

static const char *store(struct dictionary *dictionary, const void *bytes, size_t size) {
    if (size >= dictionary->spare_size) {
        dictionary->spare_size = size < CHUNK_SIZE ? CHUNK_SIZE : size + 1;
        dictionary->spare = reallocate(NULL, dictionary->spare_size, 1);
        VECTOR_PUSH(dictionary->chunks, dictionary->spare);
    }
    char *copy = dictionary->spare;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    dictionary->spare += size + 1;
    dictionary->spare_size -= size + 1;
    return copy;
}

uint32_t dictionary_find(const struct dictionary *dictionary, const void *bytes, size_t size) {
    uint64_t key;
    return probe(dictionary, bytes, size, &key);
}

uint32_t dictionary_intern(struct dictionary *dictionary, const void *bytes, size_t size) {
    uint64_t key;
    uint32_t id = probe(dictionary, bytes, size, &key);
    if (id != NO_ID)
        return id;
    id = id_map_intern(&dictionary->by_hash, key, (uint32_t)dictionary->entries.count);
    VECTOR_PUSH(dictionary->entries,
                (struct dictionary_entry){store(dictionary, bytes, size), size});
    return id;
}

void dictionary_free(struct dictionary *dictionary) {
    for (size_t i = 0; i < dictionary->chunks.count; i++)
        free(dictionary->chunks.items[i]);
    VECTOR_FREE(dictionary->chunks);
    VECTOR_FREE(dictionary->entries);
    id_map_free(&dictionary->by_hash);
    *dictionary = (struct dictionary){0};
}
