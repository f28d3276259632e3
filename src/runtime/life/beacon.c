#include "runtime/life/beacon.h"

#include "runtime/core/arena.h"
#include "runtime/python/discovery.h"
#include "runtime/unwind/walk.h"

__attribute__((used))
const struct beacon watchers_beacon = {.version = NESTPROF_VERSION,
                                       .thread_size = sizeof(struct thread),
                                       .arena = &arena,
                                       .threads = &all_threads,
                                       .coroutine_return = &walk_coroutine_return,
                                       .python = &python_found};

// The sizes of the owner and the content, the type, and then those two.
__asm__(".pushsection .note.nestprof, \"a\", %note\n"
        ".balign 4\n"
        ".long 4, 4, 1\n"
        ".asciz \"" MAPPING_BEACON_NOTE "\"\n"
        ".long watchers_beacon - .\n"
        ".popsection");
