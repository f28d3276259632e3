// Generated code in an arena: what the program announced of the code that a stack has touched.
#ifndef NESTPROF_LAYOUT_GENERATED_H
#define NESTPROF_LAYOUT_GENERATED_H

#include "layout/arena.h"

enum {
    GENERATED_MODULE = UINT16_MAX - 1, // as the module of a frame; no ARENA_MODULE has this id
    GENERATED_OFFSET_BITS = 23,
    GENERATED_PIECE = 4096, // bytes, at most
};

// Later ones say more, and are preferred.
enum generated_origin {
    GENERATED_PERF_MAP, // the content is a name and a NUL
    GENERATED_JITDUMP,  // a name, a NUL, and then the entries of its JIT_CODE_DEBUG_INFO
    GENERATED_OBJECT,   // an ELF file from GDB's list
    GENERATED_ORIGINS
};

// A piece of a content. The pieces are written from the last to the first.
struct arena_generated_piece {
    struct arena_record record;
    arena_ref next; // the piece that continues it, which is an earlier record; or 0
    uint32_t size;
    uint8_t bytes[];
};

// One function, or one section of an object. Several may have had the same addresses, in turn.
struct arena_generated {
    struct arena_record record;
    arena_ref content; // its first piece; the sections of an object share it
    uint64_t start, size;
    uint32_t origin; // enum generated_origin
};

// `offset` is from the code's start. A frame that cannot hold it is an absolute address instead.
static inline uint64_t generated_frame_of(arena_ref code, uint32_t offset) {
    return (uint64_t)GENERATED_MODULE << 48 |
           (uint64_t)(code / ARENA_ALIGNMENT) << GENERATED_OFFSET_BITS | offset;
}

static inline arena_ref generated_frame_code(uint64_t frame) {
    return (arena_ref)(arena_frame_address(frame) >> GENERATED_OFFSET_BITS) * ARENA_ALIGNMENT;
}

static inline uint32_t generated_frame_offset(uint64_t frame) {
    return (uint32_t)frame & ((1U << GENERATED_OFFSET_BITS) - 1);
}

#endif
