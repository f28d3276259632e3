#include "analysis/memory/absence.h"

#include "base/text.h"

static const char *const reasons[HEAP_STATES] = {
    [HEAP_IS_OFF] = "that was turned off. Run again without --no-heap and --no-sample.",
    [HEAP_HAS_OWN_ALLOCATOR] =
        ("it has an allocator of its own, inside the executable or in LD_PRELOAD. Link that as a "
         "shared library, or use libc's, jemalloc, tcmalloc or mimalloc."),
    [HEAP_HAS_SANITIZER] = "a sanitizer has taken over its allocator. Use a build without one.",
    [HEAP_HAS_OTHER_TOOL] = "another tool was measuring it.",
    [HEAP_WAS_ATTACHED] = "recording began inside the process. Start it with `nestprof run`.",
    [HEAP_HAD_NO_MEMORY] = "there was no memory for nestprof's table of blocks."};

char *heap_left_out(const struct profile *profile) {
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        if (!reasons[thread->heap.state])
            continue;
        AUTO_FREE char *name = text_printable(text_of(profile, thread->name));
        return format_text("The heap of %s was not recorded: %s", *name ? name : "a process",
                           reasons[thread->heap.state]);
    }
    return NULL;
}

char *heap_absence(const struct profile *profile) {
    for (size_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].heap.state == HEAP_IS_A_SUM)
            return copy_text("Several runs added up have no one peak. Give one profile, or use "
                             "--as-ranks; `nestprof diff --metric heap-peak` compares them.");
    return heap_left_out(profile)
               ?: copy_text("This profile has no heap. Unless the program allocated next to "
                            "nothing, record it again with `nestprof run`.");
}
