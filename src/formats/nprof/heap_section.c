// The heap of each process.
#include "formats/nprof/coding.h"
#include "formats/nprof/sections.h"

#include <math.h>

#define HEAP_FIELDS "nnnniii-"
#define LARGEST 1e20

struct stored_heap {
    double began_us, ended_us, peak_us, resident;
    uint32_t leader, state, caveats, padding;
};

static double microseconds(double seconds) {
    return fmin(round(seconds * 1e6), LARGEST);
}

bool encode_heaps(struct buffer *out, const struct profile *profile) {
    AUTO_FREE struct stored_heap *heaps = allocate(profile->threads.count, sizeof *heaps);
    bool needed = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        struct process_heap heap = profile->threads.items[i].heap;
        heaps[i] = (struct stored_heap){.began_us = microseconds(heap.began),
                                        .ended_us = microseconds(heap.ended),
                                        .peak_us = microseconds(heap.peak_time),
                                        .resident = heap.resident,
                                        .leader = heap.leader,
                                        .state = heap.state,
                                        .caveats = heap.caveats};
        needed |= heap.state != HEAP_IS_UNKNOWN;
    }
    if (needed)
        encode_records(out, HEAP_FIELDS, heaps, profile->threads.count);
    return needed;
}

static bool is_possible(double figure) {
    return figure >= 0 && figure <= LARGEST;
}

void decode_heaps(struct cursor *in, struct profile *profile) {
    size_t count;
    AUTO_FREE struct stored_heap *heaps = decode_records(in, HEAP_FIELDS, &count);
    if (count != profile->threads.count) {
        cursor_fail(in, "it does not have one record for each thread");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct stored_heap heap = heaps[i];
        if (!is_possible(heap.began_us) || !is_possible(heap.ended_us) ||
            !is_possible(heap.peak_us) || !is_possible(heap.resident))
            cursor_fail(in, "a heap's moments or size are impossible");
        profile->threads.items[i].heap = (struct process_heap){
            .began = heap.began_us / 1e6,
            .ended = heap.ended_us / 1e6,
            .peak_time = heap.peak_us / 1e6,
            .resident = heap.resident,
            .leader = heap.leader,
            .state = heap.state < HEAP_STATES ? (enum heap_state)heap.state : HEAP_IS_UNKNOWN,
            .caveats = heap.caveats};
    }
}
