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

static inline uint64_t load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// The words are added too, so that a factor of zero loses neither of them.
static inline uint64_t hash_pair(uint64_t hash, uint64_t first, uint64_t second) {
    first ^= 0x2d358dccaa6c78a5U;
    second ^= hash;
    __uint128_t product = (__uint128_t)first * second;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + (first + second);
}

// Two lanes, as the latency of multiplying sets the pace. The last words overlap those before.
static inline uint64_t hash_bytes(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = 0x8bb84b93962eacc9U * (size + 1), other = 0x4b33a62ed433d4a3U;
    if (size < 8) {
        for (size_t i = 0; i < size; i++)
            other = other << 8 | (uint8_t)next[i];
        return hash_word(hash ^ other);
    }
    const char *end = next + size;
    if (size <= 16)
        return hash_word(hash_pair(hash, load_word(next), load_word(end - 8)));
    for (; end - next > 32; next += 32) {
        hash = hash_pair(hash, load_word(next), load_word(next + 8));
        other = hash_pair(other, load_word(next + 16), load_word(next + 24));
    }
    next = size > 32 ? end - 32 : next;
    hash = hash_pair(hash, load_word(next), load_word(next + 8));
    return hash_word(hash ^ hash_pair(other, load_word(end - 16), load_word(end - 8)));
}

#endif
