#include "runtime/sources/cpu/resident.h"

#include "runtime/core/descriptors.h"
#include "runtime/core/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define OLDEST_READING_NS (5 * SECOND)

enum {
    PARTS = 64 // a change of less than one is not worth a reading
};

static uint64_t difference(uint64_t a, uint64_t b) {
    return a > b ? a - b : b - a;
}

// Only /proc has the figure. Where the program has threads, reading that would take one of our own,
// so it is left to the watcher, and only a new peak is known here. The first may be the parent's.
void resident_refresh(struct resident *resident, uint64_t now_ns, uint64_t heap_bytes) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    struct resident now = {.read_ns = now_ns,
                           .faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt),
                           .peak_bytes = (uint64_t)usage.ru_maxrss * 1024,
                           .heap_bytes = heap_bytes};
    if (descriptors_are_shared()) {
        now.bytes = resident->read_ns && now.peak_bytes > resident->peak_bytes ? now.peak_bytes : 0;
        *resident = now;
        return;
    }
    uint64_t page = (uint64_t)getpagesize(), notable = resident->bytes / PARTS;
    if (resident->read_ns && now_ns - resident->read_ns < OLDEST_READING_NS &&
        (now.faults - resident->faults) * page <= notable &&
        difference(now.peak_bytes, resident->peak_bytes) <= notable &&
        difference(heap_bytes, resident->heap_bytes) <= notable)
        return;
    char text[128];
    kernel_read_file("/proc/thread-self/statm", text, sizeof text);
    const char *field = strchr(text, ' ');
    now.bytes = field ? strtoull(field, NULL, 10) * page : 0;
    *resident = now;
}
