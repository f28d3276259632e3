// Follows the lists of objects that compilers keep for GDB, and adds their code to the index. All
// needs the lock and is signal safe. The lists are copied through the kernel, since they may
// change.
#ifndef NESTPROF_RUNTIME_GENERATED_OBJECTS_H
#define NESTPROF_RUNTIME_GENERATED_OBJECTS_H

#include "runtime/generated/index.h"

struct listed_object {
    uintptr_t descriptor, entry;
    uintptr_t image, size;
    uintptr_t marks[2];   // in the image: its names, and the header of its first code
    uint64_t fingerprint; // of what was there, since a new object may get the same memory
    uint32_t checked_turn;
    arena_ref saved; // 0 until a stack has touched it

    uintptr_t unwind_address, unwind_in_image; // of its .eh_frame
    struct index_bytes unwind;                 // its size, and a copy once one is needed
};

// Adds the objects at the head of each list, where LLVM puts new ones; with `wholly`, all that are
// new. From then on, each is checked again before it is believed.
void listed_objects_read(bool wholly);

bool listed_object_is_current(index_ref object);

// Its .eh_frame, copied into the index.
struct index_bytes listed_object_unwind(index_ref object);

#endif
