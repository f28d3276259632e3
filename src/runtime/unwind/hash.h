// Hashes for the unwinder's lock-free tables.
#ifndef NESTPROF_RUNTIME_UNWIND_HASH_H
#define NESTPROF_RUNTIME_UNWIND_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t mix_word(uint64_t hash, uint64_t word) {
    uint64_t product = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 32;
}

static inline uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size) {
    size_t i = 0;
    for (uint64_t word; size - i >= sizeof word; i += sizeof word) {
        __builtin_memcpy(&word, (const uint8_t *)bytes + i, sizeof word);
        hash = mix_word(hash + 1, word); // else zeros would leave a hash of 0 as it is
    }
    for (; i < size; i++)
        hash = mix_word(hash, ((const uint8_t *)bytes)[i] + 1U);
    return hash;
}

#endif
