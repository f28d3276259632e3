#include "base/dictionary.h"

#include "base/hash.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    MOST_SPARSE_SLOTS = 32 * 1024
};

struct dictionary_slot {
    uint32_t hash;
    uint32_t id_plus_one; // 0 marks a free slot
};

// The string's slot, or the free one that it would take.
static inline struct dictionary_slot *slot_for(const struct dictionary *dictionary,
                                               const void *bytes, size_t size, uint32_t hash) {
    size_t mask = dictionary->slot_count - 1;
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        struct dictionary_slot *slot = &dictionary->slots[index];
        if (!slot->id_plus_one ||
            (slot->hash == hash &&
             dictionary_matches(dictionary, slot->id_plus_one - 1, bytes, size)))
            return slot;
    }
}

// A collision costs a mispredicted branch, so a table that fits the processor's cache stays sparse.
static bool is_crowded(const struct dictionary *dictionary) {
    size_t count = dictionary->entries.count, slots = dictionary->slot_count;
    return slots < MOST_SPARSE_SLOTS ? 6 * count >= slots : 3 * count >= 2 * slots;
}

static void grow(struct dictionary *dictionary) {
    size_t count = dictionary->slot_count ? 2 * dictionary->slot_count : 16;
    struct dictionary_slot *slots = allocate(count, sizeof *slots);
    for (size_t i = 0; i < dictionary->slot_count; i++) {
        struct dictionary_slot slot = dictionary->slots[i];
        if (!slot.id_plus_one)
            continue;
        size_t index = slot.hash & (count - 1);
        while (slots[index].id_plus_one)
            index = (index + 1) & (count - 1);
        slots[index] = slot;
    }
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = count;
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
    if (!dictionary->slot_count)
        return NO_ID;
    return slot_for(dictionary, bytes, size, (uint32_t)hash_bytes(bytes, size))->id_plus_one - 1;
}

uint32_t dictionary_intern(struct dictionary *dictionary, const void *bytes, size_t size) {
    if (is_crowded(dictionary))
        grow(dictionary);
    uint32_t hash = (uint32_t)hash_bytes(bytes, size);
    struct dictionary_slot *slot = slot_for(dictionary, bytes, size, hash);
    if (!slot->id_plus_one) {
        VECTOR_PUSH(dictionary->entries,
                    (struct dictionary_entry){store(dictionary, bytes, size), size});
        *slot = (struct dictionary_slot){hash, (uint32_t)dictionary->entries.count};
    }
    return slot->id_plus_one - 1;
}

void dictionary_free(struct dictionary *dictionary) {
    for (size_t i = 0; i < dictionary->chunks.count; i++)
        free(dictionary->chunks.items[i]);
    VECTOR_FREE(dictionary->chunks);
    VECTOR_FREE(dictionary->entries);
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
