#include "runtime/core/io_counts.h"

#include "runtime/core/arena.h"
#include "runtime/core/kernel.h"

#include <stdlib.h>
#include <string.h>

// A process that ends sooner without a sample is spared /proc. Its parent's counts include it.
#define SHORT_LIFE_NS (10 * MILLISECOND)

static struct arena_io own;

void io_counts_note_own(long number, long result) {
    bool reads = number == SYS_read || number == SYS_pread64;
    if (!reads && number != SYS_write && number != SYS_pwrite64)
        return;
    LIVE_ADD_SHARED(*(reads ? &own.read_calls : &own.write_calls), 1);
    LIVE_ADD_SHARED(*(reads ? &own.read_bytes : &own.write_bytes),
                    result > 0 ? (uint64_t)result : 0);
}

static uint64_t field_of(const char *text, const char *label) {
    const char *field = strstr(text, label);
    return field ? strtoull(field + strlen(label), NULL, 10) : 0;
}

// Zero where the kernel does not say.
static struct arena_io read_counts(void) {
    char text[256];
    size_t length = kernel_read_file("/proc/self/io", text, sizeof text);
    if (!length)
        return (struct arena_io){0};
    // The kernel had not yet counted that very read.
    return (struct arena_io){.read_calls = field_of(text, "syscr:") + 1,
                             .read_bytes = field_of(text, "rchar:") + length,
                             .write_calls = field_of(text, "syscw:"),
                             .write_bytes = field_of(text, "wchar:")};
}

void io_counts_start_late(void) {
    own = read_counts();
}

void io_counts_record(uint64_t now_ns) {
    bool is_short = arena_is_in_slot() && arena->rank == ARENA_UNSET &&
                    now_ns - arena->start_ns < SHORT_LIFE_NS;
    struct arena_io all = is_short ? (struct arena_io){0} : read_counts();
    arena->own_io = own;
    if (all.read_calls)
        arena->io = all;
}

void io_counts_after_fork(void) {
    own = (struct arena_io){0};
}
