// Parses the two kinds of file in which a compiler announces its code. Pure functions, safe on any
// bytes. Each returns how many bytes it is done with: the rest is not yet complete.
#ifndef NESTPROF_RUNTIME_GENERATED_ANNOUNCEMENT_H
#define NESTPROF_RUNTIME_GENERATED_ANNOUNCEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const uint8_t *bytes;
    size_t size;
};

// The spans lie in the parser's input.
struct announcement {
    uint64_t start, size; // the size is not 0, and the end does not wrap around
    uint64_t moved_from;  // if it is not 0, the rest is as it was for the code at that address
    struct span name;     // holds no NUL
    struct span lines;    // as layout/generated.h has them
    struct span unwind;   // an .eh_frame that is written as if it followed the code
};

typedef void announcement_taker(const struct announcement *announcement);

// Lines of "START SIZE NAME". Any other line is skipped.
size_t perf_map_parse(struct span text, bool at_start, announcement_taker *take);
size_t jitdump_parse(struct span bytes, bool at_start, announcement_taker *take);

static inline bool announcement_is_sound(const struct announcement *announcement) {
    return announcement->start + announcement->size > announcement->start &&
           (announcement->name.size || announcement->moved_from);
}

#endif
