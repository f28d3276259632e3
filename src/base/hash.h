// Fast hashes for tables in memory. The keys of stored summaries use them too, so after a change
// here older files are read more slowly.
#ifndef NESTPROF_BASE_HASH_H
#define NESTPROF_BASE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t word) {
    __uint128_t product = (__uint128_t)(word ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_bytes(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_word(hash ^ word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (uint8_t)next[size - 1];
    return hash_word(hash ^ word);
}

#endif
